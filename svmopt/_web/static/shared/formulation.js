// Choosing a formulation from the catalog, or typing one.

import { ask } from "./api.js";
import { el, fill, notice } from "./dom.js";
import { editor, located } from "./editor.js";

const TASKS = { binary: "Two classes", multiclass: "Several classes", regression: "Regression and ranking", outlier: "No labels" };
const EXAMPLE = "minimize 1/2 ||w||^2 + C sum_i xi_i\nsubject to y_i (w^T x_i + b) >= 1 - xi_i, xi_i >= 0";

export const catalog = ask("catalog").then((reply) => reply.formulations);

export function options(entries) {
  const groups = Map.groupBy(entries, (entry) => TASKS[entry.task] ?? entry.task);
  return [...groups].map(([label, own]) => {
    own.sort((a, b) => a.title.localeCompare(b.title));
    return el("optgroup", { label }, own.map(({ name, title }) => el("option", { value: name }, title)));
  });
}

/** `form` is a catalog name, or else the text. `onChange` is told when the user changes it. */
export function chooser(entries, label, onChange) {
  let ownText = "";
  const select = el("select", {}, el("option", { value: "" }, "Your own"), options(entries));
  const problem = el("div", { "aria-live": "polite" });
  const box = editor({ "aria-label": label, rows: 5, placeholder: EXAMPLE }, (text) => {
    [ownText, select.value] = [text, ""];
    onChange();
  });
  const show = () => (box.text = entries.find((e) => e.name === select.value)?.text.trimEnd() ?? ownText);
  select.addEventListener("change", () => {
    show();
    if (!select.value) box.element.closest("details")?.setAttribute("open", "");
    onChange();
  });
  return {
    field: el("label", { class: "field" }, "Formulation", select),
    box: box.element,
    problem,
    get isNamed() {
      return Boolean(select.value);
    },
    get form() {
      return select.value || box.text;
    },
    set form(form) {
      const isNamed = entries.some((entry) => entry.name === form);
      [select.value, ownText] = isNamed ? [form, ownText] : ["", form];
      show();
    },
    report(error) {
      box.mark(error ? [error.place] : []);
      fill(problem, error && notice("bad", located(error)));
    },
  };
}
