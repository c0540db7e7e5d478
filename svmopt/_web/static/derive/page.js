// The Derive page. Its whole state is in the address, after the #.

import { live } from "../shared/api.js";
import { $, copy, el, fill, notice } from "../shared/dom.js";
import { catalog, chooser } from "../shared/formulation.js";

const entries = await catalog;
const notation = () => $("#notation :checked").value;
const isBeside = () => $("#beside").ariaPressed === "true";
const columns = [column($("#first"), "Primal"), column($("#second"), "Second primal")];
const shown = () => columns.slice(0, isBeside() ? 2 : 1);
const compare = live(
  "compare",
  ({ html }) => showDifferences(el("div", { html }).childNodes),
  (error) => showDifferences([notice("plain", `They cannot be compared. ${error.message}`)]),
);
let addressTimer;

function column(place, label) {
  const choice = chooser(entries, label, () => update([own]));
  const explore = el("a", {}, "Explore it on data");
  const glance = el("section", { hidden: true, "aria-label": "Its dual" }, el("h2", {}, "Its dual"), el("div", { class: "wide display" }));
  const showDual = (steps) => {
    Object.assign(glance, { hidden: !steps?.dual.mathml, className: "card" });
    $(".display", glance).innerHTML = steps?.dual.mathml ?? "";
  };
  const settle = (steps, error) => {
    Object.assign(own, { steps, error });
    choice.report(error);
    render();
  };
  // The dual is asked for by itself too, since it comes in half the time of all the steps.
  const deriveDual = live("derive", ({ steps }) => showDual(steps), () => glance.classList.add("stale"));
  const derive = live("derive", ({ steps }) => settle(steps), (error) => settle(own.steps, error));
  const own = {
    choice,
    refresh() {
      const { form } = choice;
      const request = form.trim() ? { form, notation: notation() } : null;
      explore.href = `/explore#${new URLSearchParams({ form })}`;
      deriveDual(request && !isBeside() ? { ...request, step: "dual" } : null);
      derive(request);
      if (!request || isBeside()) showDual();
      if (!request) settle();
    },
  };
  const help = el("p", { class: "quiet row spread" }, "LaTeX, plain text or Unicode.", explore);
  fill(place, el("div", { class: "card" }, choice.field, choice.box, choice.problem, help), glance);
  return own;
}

function update(changed = shown()) {
  $("#bench").classList.toggle("beside", isBeside());
  $("#second").hidden = !isBeside();
  changed.forEach((one) => one.refresh());
  const forms = columns.map(({ choice }) => choice.form);
  const canCompare = isBeside() && forms.every((form) => form.trim());
  compare(canCompare ? { forms } : null);
  if (!canCompare) $("#differences").hidden = true;
  // Browsers refuse to change the address many times a second.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", address()), 300);
}

function address() {
  const state = new URLSearchParams({ form: columns[0].choice.form, notation: notation() });
  if (isBeside()) state.set("beside", columns[1].choice.form);
  return `${location.origin}${location.pathname}#${state}`;
}

function restore() {
  const state = new URLSearchParams(location.hash.slice(1));
  columns[0].choice.form = state.get("form") ?? "c-svm";
  columns[1].choice.form = state.get("beside") ?? "l2-svm";
  $("#beside").ariaPressed = state.has("beside");
  $(`#notation [value=${state.get("notation") === "matrix" ? "matrix" : "index"}]`).checked = true;
  update();
}

function render() {
  const steps = Object.entries(Object.assign({}, ...shown().map((one) => one.steps)));
  $("#nothing").hidden = steps.length > 0;
  $("#nothing").textContent = "The steps appear here as soon as the primal can be read.";
  fill($("#jumps"), steps.map(([name, { title }]) =>
    el("button", { class: "small", onclick: () => $(`[data-step=${name}]`).scrollIntoView() }, title)));
  fill($("#steps"), steps.map(([name]) => shown().map((one) => card(name, one))));
}

function card(name, { steps, error }) {
  const step = steps?.[name];
  if (!step) return el("div");
  const onclick = () => copy(step.latex, `${step.title} as LaTeX`);
  const button = el("button", { class: "small", "aria-label": `Copy LaTeX of ${step.title}`, onclick }, "Copy LaTeX");
  return el("section", { class: `card ${error ? "stale" : ""}`, "data-step": name },
    el("div", { class: "row spread" }, el("h2", {}, step.title), button),
    el("div", { class: "lecture", html: step.html }));
}

function showDifferences(nodes) {
  fill($("#differences .lecture"), [...nodes]);
  $("#differences").hidden = false;
}

$("#notation").addEventListener("change", () => update());
$("#share").addEventListener("click", () => copy(address(), "the link"));
$("#beside").addEventListener("click", () => {
  $("#beside").ariaPressed = !isBeside();
  update();
  render();
});
addEventListener("hashchange", restore);
restore();
