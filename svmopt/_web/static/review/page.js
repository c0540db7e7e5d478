// The Review page: the class, and the way from one submission to the next.

import { ask } from "../shared/api.js";
import { $, badge, download, el, fill, notice, toast } from "../shared/dom.js";
import { handedIn } from "./handed-in.js";
import { marking, shortened } from "./marking.js";

let papers = [];
let current, leave;

const needsPerson = (paper) => paper.needs_review || paper.decision;
const listed = () => [...papers.keys()].filter((n) => $("#filter :checked").value === "all" || needsPerson(papers[n]));

function fail(error) {
  $("#state").hidden = false;
  fill($("#state"), notice("bad", error.message));
}

async function load(reply) {
  $("#bench").hidden = $("#state").hidden = true;
  for (reply = await reply; !reply.papers; reply = await ask("review")) {
    if (reply.failure) throw new Error(reply.failure);
    const [value, max] = reply.progress;
    $("#state").hidden = false;
    fill($("#state"), el("p", {}, max ? `Marked ${value} of ${max}…` : "Reading the class…"), el("progress", max ? { value, max } : {}));
    await new Promise((resume) => setTimeout(resume, 400));
  }
  [$("#state").hidden, $("#bench").hidden] = [true, false];
  showClass(reply);
  const wanted = papers.findIndex((paper) => `#${encodeURIComponent(paper.file)}` === location.hash);
  await open(wanted >= 0 ? wanted : (nextToReview() ?? listed()[0]));
}

function showClass(reply) {
  ({ papers } = reply);
  const left = papers.filter((paper) => paper.needs_review).length;
  $("#tally").textContent = `${reply.exercise} · ${papers.length} submissions, ${left || "none"} left to review · decisions go to ${reply.kept_in}`;
  document.querySelectorAll("[data-export]").forEach((button) => (button.disabled = false));
  showList();
}

function showList() {
  const hadFocus = $("#papers :focus")?.dataset.number;
  fill($("#papers"), listed().map((number) => {
    const { student, file, points, out_of, verdict, decision, needs_review } = papers[number];
    const state = decision === "changed" ? ["bad", "changed"] : needs_review ? ["doubt", "to review"] : decision ? ["good", "decided"] : [verdict];
    const attributes = { title: file, "data-number": number, "aria-current": number === current && "true", onclick: () => open(number).catch(fail) };
    return el("li", {}, el("button", attributes,
      el("b", {}, student), badge(...state),
      el("span", { class: "quiet" }, file.split("/").pop()), el("span", { class: "quiet" }, `${shortened(points)} / ${shortened(out_of)}`)));
  }));
  $(`#papers [data-number="${hadFocus}"]`)?.focus();
}

function nextToReview() {
  const waiting = [...papers.keys()].filter((number) => papers[number].needs_review);
  return waiting.find((number) => number > current) ?? waiting[0];
}

async function open(number) {
  if (leave && !(await leave())) return;
  current = number;
  showList();
  $("#done").hidden = number !== undefined;
  $("#handed-in").hidden = $("#marking").hidden = number === undefined;
  if (number === undefined) return;
  const route = `review/papers/${number}`;
  const paper = await ask(route);
  if (number !== current) return;
  $("#state").hidden = true;
  history.replaceState(null, "", `#${encodeURIComponent(papers[number].file)}`);
  handedIn($("#handed-in"), paper, route);
  leave = marking($("#marking"), paper, {
    save: async (decision) => showClass(await ask(route, { seen: paper.version, ...decision })),
    reopen: () => open(number).catch(fail),
    async next() {
      const following = nextToReview();
      if (following === undefined) return toast("Nothing is left to review. Export the marks.");
      await open(following).catch(fail);
      $("#marking h2").focus();
    },
  });
}

$("#filter").addEventListener("change", () => (current === undefined ? open(listed()[0]).catch(fail) : showList()));
$("#again").addEventListener("click", async () => {
  if (leave && !(await leave())) return;
  leave = null;
  load(ask("review/again", {})).catch(fail);
});
for (const button of document.querySelectorAll("[data-export]")) {
  const name = button.dataset.export;
  button.addEventListener("click", async () => {
    if (leave && !(await leave())) return;
    ask(`review/export/${name}`).then((blob) => download(name, blob), fail);
  });
}
load(ask("review")).catch(fail);
