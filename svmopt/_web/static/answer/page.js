// The Answer page. The draft is in the browser's own storage, and never on the server.

import { ask, live } from "../shared/api.js";
import { $, badge, download, el, fill, notice, toast } from "../shared/dom.js";
import { editor, located } from "../shared/editor.js";
import { catalog, options } from "../shared/formulation.js";

const VERDICTS = { correct: "right", follows: "follows from a slip", incorrect: "has a slip", undecided: "not decided", missing: "not found" };
const SUMMARIES = {
  correct: ["good", "Every step that you wrote is proved right."],
  incorrect: ["bad", "Something is wrong or missing. See the hints at the steps."],
  undecided: ["doubt", "Part of this could not be decided, and would go to a person."],
};
const { exercise } = $("#bench").dataset;
const boxes = new Map();
const read = live("answer", show, (error, { form }) => {
  fill($("#summary"), notice("bad", error.message));
  if (form !== shownForm) clearSheet();
});
let draft, shownForm;

const draftKey = () => `svmopt answer ${exercise || $("#form").value}`;
const request = () => ({ form: $("#form").value, student: localStorage["svmopt name"] ?? "", steps: { ...draft } });

function open() {
  draft = JSON.parse(localStorage[draftKey()] ?? "{}");
  $("#student").value = request().student;
  boxes.forEach((box, step) => (box.input.text = draft[step] ?? ""));
  refresh();
}

function refresh() {
  fill($("#summary"));
  boxes.forEach(({ hint }) => fill(hint));
  read(request());
}

function clearSheet() {
  boxes.clear();
  fill($("#boxes"));
  fill($("#problem"));
  $("#hints").disabled = $("#download").disabled = true;
}

function show({ problem, needs_name, steps }, { form }) {
  if (form !== shownForm || needs_name) clearSheet();
  shownForm = form;
  if (needs_name) {
    return fill($("#problem"), notice("plain", "Each student has their own numbers. Type your name as in the class list, and press Enter."));
  }
  $("#problem").innerHTML = problem;
  $("#hints").disabled = $("#download").disabled = false;
  for (const [name, step] of Object.entries(steps)) {
    const { input, reading } = boxes.get(name) ?? addBox(name, step);
    input.mark(step.readings.filter((one) => one.message).map((one) => one.place));
    const lines = step.readings.map((one) =>
      one.message ? notice("bad", located(one)) : el("div", { class: "wide", html: one.mathml }));
    const none = input.text.trim() && el("p", { class: "quiet" }, "No formula was found in this.");
    fill(reading, lines.length ? [el("p", { class: "quiet" }, "Read as"), lines] : none);
  }
}

function addBox(name, { title, asked, is_required }) {
  const input = editor({ "aria-label": title, "aria-describedby": `asked-${name}`, rows: 2 }, (text) => {
    draft[name] = text;
    localStorage[draftKey()] = JSON.stringify(draft);
    refresh();
  });
  input.text = draft[name] ?? "";
  const box = { input, reading: el("div", { class: "reading" }), hint: el("div", { class: "hint" }) };
  $("#boxes").append(el("section", { class: "card", "data-step": name },
    el("div", { class: "row" }, el("h2", {}, title), is_required ? badge("asked", "asked for") : el("span", { class: "quiet" }, "optional")),
    el("p", { class: "quiet", id: `asked-${name}` }, asked),
    input.element, box.reading, box.hint));
  boxes.set(name, box);
  return box;
}

async function showHints() {
  const asked = request();
  fill($("#summary"), notice("plain", "Checking…"));
  const { hints } = await ask("answer", { ...asked, hints: true });
  if (JSON.stringify(asked) !== JSON.stringify(request())) return;
  const [tone, summary] = SUMMARIES[hints.verdict];
  fill($("#summary"), notice(tone, hints.message || summary));
  for (const [name, { hint }] of boxes) {
    const { verdict, message } = hints.steps[name] ?? {};
    fill(hint, verdict && notice(verdict, badge(verdict, VERDICTS[verdict]), " ", el("span", { html: message })));
  }
  $(".hint :is(.incorrect, .missing, .undecided)")?.scrollIntoView({ block: "center" });
}

async function handIn() {
  const asked = request();
  const { file, steps } = await ask("answer", asked);
  const name = `${asked.student.match(/[\p{L}\p{M}\p{N}]+/gu)?.join("-") ?? "answer"}.md`;
  download(name, new Blob([file], { type: "text/markdown" }));
  const unread = Object.values(steps).filter((step) => step.readings.some((one) => one.message));
  if (unread.length) fill($("#summary"), notice("doubt", `Saved, but a formula could not be read in: ${unread.map((step) => step.title).join(", ")}.`));
  else toast(`Saved as ${name}. Hand in that file.`);
}

const reporting = (action) => () => action().catch((error) => fill($("#summary"), notice("bad", error.message)));

$("#hints").addEventListener("click", reporting(showHints));
$("#download").addEventListener("click", reporting(handIn));
$("#student").addEventListener("input", ({ target }) => (localStorage["svmopt name"] = target.value));
$("#student").addEventListener("change", refresh);
$("#form").addEventListener("change", ({ target }) => {
  localStorage["svmopt form"] = target.value;
  open();
});
// Another tab has changed the draft.
addEventListener("storage", open);

if (!exercise) {
  fill($("#form"), options(await catalog));
  $("#form").value = localStorage["svmopt form"] ?? "c-svm";
}
open();
