// The Explore page: its state, and what each control does to it. A reload keeps the state.

import { ask, live } from "../shared/api.js";
import { $, el, fill, notice } from "../shared/dom.js";
import { located } from "../shared/editor.js";
import { catalog, chooser } from "../shared/formulation.js";
import { boundData, boundFields, isPerPoint, takesBlankPoints, valueAt } from "./bound.js";
import { KERNEL_SETTINGS, slider, valuesOf } from "./controls.js";
import { base64, isCurve, pointsOf } from "./data.js";
import { glyph, plane } from "./plane.js";
import { described, findings, showCertificate, showNoCertificate, showTable } from "./results.js";

const MOST_BYTES = 2 ** 20;
const choice = chooser(await catalog, "Primal", chooseForm);
// A point whose label is null has no class.
const state = {
  form: "c-svm", params: {}, typed: {}, kernel: "linear", settings: {}, scale: false,
  source: "toy:blobs", points: null, classes: [], isCurve: false, axes: ["", ""], view: [-1, 1, -1, 1],
  ...JSON.parse(sessionStorage["svmopt explore"] ?? "{}"),
};
let needs, solution, selected, brush;

const describe = live("formulation", adopt, (error) => {
  needs = null;
  choice.report(error);
  $("#formulation details").open = true;
  giveUp("bad", "The formulation cannot be read.");
});
const explore = live("explore", showSolution, (error) => giveUp("bad", error.message));
const view = plane($("#plane"), {
  add(x, y) {
    selected = state.points.push({ x, y, label: brush }) - 1;
    edited();
  },
  move(index, x, y) {
    Object.assign(state.points[index], { x, y });
    edited();
  },
  remove(index) {
    state.points.splice(index, 1);
    selected = state.points.length ? Math.max(index - 1, 0) : undefined;
    edited();
  },
  select(index) {
    selected = index;
    if (needs?.bound.some(isPerPoint)) solve();
    draw();
  },
  resize: () => state.points && draw(true),
});

const hasClass = (point) => point.label !== null;
const groupOf = (label) => (needs?.task === "outlier" && label !== null ? 0 : state.classes.indexOf(label));
const features = ({ x, y }) => (state.isCurve ? [x] : [x, y]);
const rowsOf = new WeakMap();

function chooseForm() {
  [state.form, state.params] = [choice.form, choice.isNamed ? {} : state.params];
  describe({ form: state.form });
}

/** Set up the controls for a formulation. A toy set gives way to one that suits its task. */
function adopt(description, { form }) {
  if (description.kernels !== $("#kernels").defaultValue) $("#kernels").value = $("#kernels").defaultValue = description.kernels;
  $("#kernels").parentElement.hidden = !description.kernels;
  $("#kernel").parentElement.hidden = $("#settings").hidden = Boolean(description.kernels);
  needs = { ...description, form };
  choice.report();
  fill($("#parameters"), needs.parameters.map((parameter) => slider(parameter, state.params, solve)));
  fill($("#bound"), boundFields(needs, state.typed, solve));
  $("#listing").open ||= needs.bound.some(isPerPoint);
  const suited = { regression: "toy:sine", multiclass: "sklearn:iris" }[needs.task];
  const isUnsuited = suited ? suited !== state.source : state.isCurve;
  if (!state.points || (state.source && isUnsuited && needs.task !== state.task)) {
    load({ source: suited ?? "toy:blobs" });
  } else {
    showBrushes();
    solve();
  }
  state.task = needs.task;
}

async function load(request) {
  try {
    const table = await ask("table", await request);
    // The petals tell irises apart, and a model without a bias needs them centred.
    const isIris = request.source === "sklearn:iris";
    const columns = isIris ? [2, 3] : [0, 1];
    if (request.source) $("#scale").checked = state.scale = isIris;
    const use = () => {
      Object.assign(state, pointsOf(table, columns), { source: request.source ?? "" });
      [$("#source").value, selected, solution] = [state.source];
      showBrushes();
      fit();
    };
    use();
    const pick = (label, place) => {
      const onchange = ({ target }) => use((columns[place] = target.selectedIndex));
      const names = table.names.map((name, k) => el("option", { selected: k === columns[place] }, name));
      return el("label", { class: "field" }, label, el("select", { onchange }, names));
    };
    const axes = isCurve(table) ? ["Across"] : ["Across", "Up"];
    const hasMore = table.names.length > axes.length;
    fill($("#columns"), hasMore && axes.map(pick));
    fill($("#data-notes"), table.notes.map((note) => notice("plain", note)),
      hasMore && el("p", { class: "quiet" }, `Of the ${table.names.length} features, only those in the picture are used.`));
  } catch (error) {
    fill($("#data-notes"), notice("bad", located(error)));
  }
}

async function upload(file) {
  if (file.size > MOST_BYTES) throw new Error("The file is larger than the limit of 1 MiB. Take a sample of its rows.");
  const fields = [...document.querySelectorAll("#uploading input:not(#upload)")];
  const options = fields.map(({ id, type, checked, value }) => [id, type === "checkbox" ? checked : value.trim()]);
  return { name: file.name, content: await base64(file), ...Object.fromEntries(options) };
}

function showBrushes() {
  const own = state.isCurve || needs?.task === "outlier" ? state.classes.slice(0, 1) : state.classes;
  const labels = needs && takesBlankPoints(needs) ? [...own, null] : own;
  brush = labels.includes(brush) && !labels.includes(null) ? brush : labels.at(-1);
  $("#brush").hidden = labels.length < 2;
  fill($("#brush"), $("#brush legend"), labels.map((label) => el("label", {},
    el("input", { type: "radio", name: "brush", checked: label === brush, onchange: () => (brush = label) }),
    el("span", {}, el("svg:svg", { viewBox: "-7 -7 14 14" }, glyph(groupOf(label), 5)), labelText(label)))));
}

const labelText = (label) => (label === 1 && state.classes.includes(-1) ? "+1" : `${label ?? "none"}`.replace(/^-/, "−"));

function showSettings() {
  fill($("#settings"), KERNEL_SETTINGS[state.kernel].map((setting) => slider(setting, state.settings, solve)));
}

function fit() {
  state.view = view.viewOf(state.points, !state.isCurve);
  draw(true);
  solve();
}

function edited() {
  $("#source").value = state.source = "";
  draw();
  solve();
}

function solve() {
  if (!needs || !state.points) return;
  const [labelled, blank] = [state.points.filter(hasClass), state.points.filter((point) => !hasClass(point))];
  const problem = { form: needs.form, params: valuesOf(needs.parameters, state.params), ...boundData(needs, state.typed, labelled, blank, features) };
  if (needs.has_samples && !labelled.length) return giveUp("plain", "There are no points. Click in the plane to add some.");
  const further = needs.bound.find(({ holds }) => holds === "points");
  if (further && !blank.length) return giveUp("plain", `This needs points ${further.label}. Click in the plane to add some of the class “none”.`);
  if (needs.has_samples) {
    problem.X = labelled.map(features);
    problem.y = labelled.map((point) => (state.isCurve ? point.y : point.label));
    if (needs.kernels) problem.kernels = $("#kernels").value;
    else problem.kernel = { name: state.kernel, ...valuesOf(KERNEL_SETTINGS[state.kernel], state.settings) };
    problem.scale = state.scale;
  }
  const example = state.points[selected] ?? labelled[0];
  const own = Object.fromEntries(needs.bound.filter(isPerPoint).map((use) => [use.name, valueAt(example ?? {}, use)]));
  const request = { problem, view: state.view, own };
  rowsOf.set(request, needs.has_samples ? labelled : []);
  explore(request);
}

function showSolution(reply, request) {
  solution = { reply, rows: new Map(rowsOf.get(request).map((point, row) => [point, row])) };
  const remark = request.problem.X ? reply.remark : "This problem does not use the points.";
  showCertificate(reply);
  showOverlay(reply.certified ? "plain" : "bad", reply.certified ? remark : reply.verdict);
  drawModel();
  draw();
}

function giveUp(tone, message) {
  explore(null);
  solution = null;
  showNoCertificate(tone, message);
  showOverlay(tone, message);
  if (state.points) draw(true);
}

function showOverlay(tone, text) {
  Object.assign($("#overlay"), { hidden: !text, className: tone, textContent: text });
}

function drawModel() {
  if (!solution) return view.drawModel({});
  const { regions, margins, boundary, witness } = solution.reply;
  const meeting = [...solution.rows].filter(([, row]) => witness.includes(row)).map(([point]) => point);
  const hulls = [...Map.groupBy(meeting, (point) => point.label).values()].map((own) => [...own, own[0]].map(({ x, y }) => [x, y]));
  view.drawModel({ margins, boundary, hulls, regions: regions.map(({ label, rings }) => ({ rings, group: Math.max(groupOf(label), 0) })) });
}

function draw(withAxes) {
  if (withAxes) {
    view.drawAxes(state.view, state.axes);
    drawModel();
  }
  const found = solution && findings(solution.reply);
  const shown = state.points.map((point) => {
    const row = solution?.rows.get(point);
    const label = state.isCurve ? "" : labelText(point.label);
    const one = { x: point.x, y: point.y, label, group: groupOf(point.label), row, kind: "", weight: 0, ...(row !== undefined && found(row)) };
    return { ...one, title: described(one) };
  });
  view.drawPoints(shown, selected);
  $("#chosen").textContent = shown[selected]?.title ?? "Choose a point to see its multiplier and its KKT case.";
  $("#remove").disabled = selected === undefined;
  showTable(shown, state, needs?.bound.filter(isPerPoint) ?? [], solve);
}

function on(selector, type, action) {
  $(selector).addEventListener(type, ({ target }) => action(target));
}

on("#source", "change", ({ value }) => load({ source: value }));
on("#uploading", "change", () => $("#upload").files[0] && load(upload($("#upload").files[0])));
on("#kernel", "change", ({ value }) => {
  state.kernel = value;
  showSettings();
  solve();
});
on("#scale", "change", ({ checked }) => solve((state.scale = checked)));
on("#kernels", "input", solve);
on("#fit", "click", fit);
on("#listing", "toggle", () => state.points && draw());
on("#add", "click", () => {
  const [left, right, bottom, top] = state.view;
  view.on.add((left + right) / 2, (bottom + top) / 2);
  view.focus(selected);
});
on("#remove", "click", () => view.on.remove(selected));
on("#clear", "click", () => {
  [state.points, selected] = [[]];
  edited();
});
addEventListener("pagehide", () => (sessionStorage["svmopt explore"] = JSON.stringify(state)));

const linked = new URLSearchParams(location.hash.slice(1)).get("form");
history.replaceState(null, "", location.pathname);
if (linked && linked !== state.form) Object.assign(state, { form: linked, params: {} });
choice.form = state.form;
fill($("#formulation"), choice.field, el("details", { open: !choice.isNamed }, el("summary", {}, "Edit the primal"), choice.box), choice.problem);
[$("#kernel").value, $("#scale").checked, $("#source").value] = [state.kernel, state.scale, state.source];
showSettings();
describe({ form: state.form });
