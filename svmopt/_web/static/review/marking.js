// The marker's evidence on one submission, with the teacher's points, which are saved as they are typed.

import { $, badge, el, fill, notice } from "../shared/dom.js";

export const shortened = (points) => `${+points.toFixed(2)}`;

/** Returns a function that saves what is unsaved, and says whether the submission may be left. */
export function marking(card, paper, { save, reopen, next }) {
  const { decision } = paper;
  const inputs = new Map(paper.steps.filter((step) => step.out_of).map((step) =>
    [step, pointsInput(`Points for ${step.title}`, step.out_of, decision?.steps[step.step], step.points)]));
  const total = pointsInput("Total points", paper.out_of, decision?.total);
  const comment = el("textarea", { rows: 2, maxlength: 10000 }, decision?.comment);
  const status = el("div", { id: "saved", "aria-live": "polite" });
  const withdraw = el("button", { hidden: !decision, onclick: () => store({ action: "withdraw" }).then(reopen) }, "Withdraw");
  let saving = Promise.resolve(true);
  let timer, isUnsaved;

  const typed = (input) => (input.value === "" ? null : input.valueAsNumber);
  const stepPoints = () => [...inputs].map(([step, input]) => typed(input) ?? step.points);

  function showSum() {
    const points = stepPoints();
    total.placeholder = points.includes(null) ? "?" : shortened(points.reduce((a, b) => a + b, 0));
  }

  function decided() {
    const given = [...inputs].filter(([, input]) => typed(input) !== null);
    const steps = Object.fromEntries(given.map(([{ step }, input]) => [step, typed(input)]));
    return { steps, total: typed(total), comment: comment.value };
  }

  function store(what) {
    timer = clearTimeout(timer);
    const invalid = !what.action && $("input:invalid", card);
    saving = saving.then(async () => {
      try {
        if (invalid) throw new Error(`${invalid.ariaLabel} must be a number from 0 to ${invalid.max}.`);
        await save(what);
        isUnsaved = Boolean(timer);
        withdraw.hidden = false;
        $("#changed", card)?.remove();
        fill(status, el("p", { class: "quiet" }, "Saved."));
        return true;
      } catch (error) {
        fill(status, notice("bad", `Not saved. ${error.message}`));
        return false;
      }
    });
    return saving;
  }

  async function finish() {
    if (typed(total) === null && stepPoints().includes(null)) {
      return fill(status, notice("doubt", "Give points to each undecided step, or give a total."));
    }
    if (await store(decided())) next();
  }

  const oninput = () => {
    isUnsaved = true;
    showSum();
    fill(status);
    clearTimeout(timer);
    timer = setTimeout(() => store(decided()), 400);
  };
  const onkeydown = ({ key, target, ctrlKey, metaKey }) => {
    if (key === "Enter" && (target.tagName === "INPUT" || ctrlKey || metaKey)) finish();
  };
  const remarks = [...paper.notes, ...paper.left_out.map((line) => `Not marked: ${line}`)];
  fill(card, el("div", { oninput, onkeydown, onchange: () => timer && store(decided()) },
    el("h2", { tabindex: -1 }, paper.student),
    paper.is_stale && notice("bad", "These files have changed since they were marked. Choose Mark again."),
    paper.has_changed && el("div", { id: "changed" }, notice("bad", "This submission has changed since your decision, which is shown below and does not count until you confirm it.")),
    paper.message && notice("doubt", paper.message),
    paper.steps.map((step) => evidence(step, inputs.get(step))),
    remarks.length > 0 && el("details", {}, el("summary", {}, `Notes (${remarks.length})`), el("ul", {}, remarks.map((text) => el("li", {}, text)))),
    el("div", { class: "decision" },
      el("div", { class: "row spread" }, el("h3", {}, "Total"), outOf(total, paper.out_of)),
      el("label", { class: "field" }, "Comment for the student", comment),
      el("div", { class: "row" }, el("button", { class: "primary", onclick: finish }, "Confirm and go on"), withdraw),
      status)));
  card.scrollTop = 0;
  showSum();
  onbeforeunload = (event) => void (timer && store(decided()) && event.preventDefault());
  return async () => (await (timer ? store(decided()) : saving)) || !isUnsaved || confirm("Your last change was not saved. Leave it?");
}

/** An empty field leaves the marker's points, which it shows in grey. */
function pointsInput(label, max, given, marked) {
  const value = given && shortened((given.points / given.out_of) * max);
  const placeholder = marked == null ? "?" : shortened(marked);
  return el("input", { type: "number", inputmode: "decimal", step: "any", min: 0, max: shortened(max), value, placeholder, "aria-label": label });
}

const outOf = (input, max) => el("span", { class: "points" }, input, ` / ${shortened(max)}`);

function evidence(step, input) {
  const onclick = () => $(`#line-${step.index}`).scrollIntoView({ block: "center" });
  const place = step.index !== null && el("button", { class: "small", onclick }, step.place);
  return el("div", { class: "step", "data-step": step.step },
    el("div", { class: "row spread" },
      el("div", { class: "row" }, el("h3", {}, step.title), badge(step.verdict), place),
      input && outOf(input, step.out_of)),
    step.mathml.map((html) => el("div", { class: "wide", html })),
    step.message && el("p", { html: step.message }),
    step.evidence && el("p", { class: "quiet", html: step.evidence }));
}
