// Sliders for a formulation's parameters and a kernel's settings.

import { el } from "../shared/dom.js";

const LOGARITHMIC = { min: -3, max: 3, step: 0.02, isLogarithmic: true };
const GAMMA = { name: "gamma", label: "γ", default: 1, range: LOGARITHMIC };
const DEGREE = { name: "degree", label: "degree", default: 3, range: { min: 1, max: 8, step: 1 } };
const COEF0 = { name: "coef0", label: "coef0", default: 1, range: { min: -3, max: 3, step: 0.05 } };

export const KERNEL_SETTINGS = { linear: [], rbf: [GAMMA], laplacian: [GAMMA], poly: [GAMMA, DEGREE, COEF0], sigmoid: [GAMMA, COEF0] };

/** The value of each of these settings: as chosen, or else its default, or else 1, which its slider shows. */
export const valuesOf = (settings, chosen) =>
  Object.fromEntries(settings.map(({ name, default: usual }) => [name, chosen[name] ?? usual ?? 1]));

/** A slider, with a field for any other number. Both write to `chosen`. */
export function slider(setting, chosen, onChange) {
  const { name, label } = setting;
  const { isLogarithmic, ...range } = setting.range ?? (setting.is_capped ? { min: 0.01, max: 1, step: 0.01 } : LOGARITHMIC);
  const bar = el("input", { type: "range", ...range, "aria-label": `${label}, slider` });
  const field = el("input", { type: "number", step: "any", required: true, "aria-label": label, value: valuesOf([setting], chosen)[name] });
  const moveBar = () => {
    bar.value = isLogarithmic ? Math.log10(Math.max(field.valueAsNumber, 1e-9)) : field.value;
    bar.ariaValueText = field.value;
  };
  const choose = () => {
    chosen[name] = field.valueAsNumber;
    onChange();
  };
  bar.addEventListener("input", () => {
    bar.ariaValueText = field.value = isLogarithmic ? +(10 ** bar.valueAsNumber).toPrecision(3) : bar.value;
    choose();
  });
  field.addEventListener("input", () => {
    if (!field.validity.valid) return;
    moveBar();
    choose();
  });
  moveBar();
  const [letter, ...below] = label.split("_");
  return el("div", { class: "slider" }, el("span", {}, letter, el("sub", {}, below.join(""))), bar, field);
}
