// The further data that a formulation names, such as a task for each point or a graph's Laplacian.

import { el } from "../shared/dom.js";

const NEIGHBOURS = 6;
const DEFAULTS = { groups: "each feature is a group of its own", pairs: "the pairs that the formulation defines" };

export const isPerPoint = ({ holds, axes }) => axes === 1 && holds !== "points";
export const takesBlankPoints = (needs) => needs.has_unlabelled || needs.bound.some(({ holds }) => holds === "points");

/** What is typed for this name at a point. */
export const typedAt = (point, name) => point.data?.[name] ?? "1";

/** Says where each name's values come from. Those that are typed go to `typed`. */
export function boundFields(needs, typed, onChange) {
  const unlabelled = needs.has_unlabelled && el("p", { class: "quiet" }, "The unlabelled rows are the points of the class “none”.");
  return [unlabelled, needs.bound.map((use) => {
    const { name, label } = use;
    if (use.holds === "points") return el("p", { class: "quiet" }, `The points ${label} are those of the class “none”.`);
    if (isPerPoint(use)) return el("p", { class: "quiet" }, `Each point has its own ${label}, which is 1 until you change it in the table of points.`);
    const unless = use.axes === 2 ? `the Laplacian of the graph of each point's ${NEIGHBOURS} nearest` : DEFAULTS[use.holds] ?? "the formulation's default";
    const oninput = ({ target }) => {
      typed[name] = target.value;
      onChange();
    };
    return el("label", { class: "field" }, `${label}: numbers, a row on each line. If empty, ${unless}.`, el("textarea", { rows: 2, oninput }, typed[name]));
  })];
}

/** The keywords `bind` and `unlabelled` of a solve. `features` gives a point's row of X. */
export function boundData(needs, typed, labelled, blank, features) {
  const unlabelled = needs.has_unlabelled ? blank : [];
  const bind = {};
  for (const use of needs.bound) {
    const text = typed[use.name]?.trim();
    if (use.holds === "points") bind[use.name] = blank.map(features);
    else if (isPerPoint(use)) bind[use.name] = labelled.map((point) => valueAt(point, use));
    else if (text) bind[use.name] = use.holds === "pairs" ? rows(text) : squeezed(rows(text).map(squeezed));
    else if (use.holds === "groups") bind[use.name] = features({}).map((_, k) => k);
    else if (use.axes === 2) bind[use.name] = laplacian([...labelled, ...unlabelled].map(features));
  }
  return { bind, unlabelled: unlabelled.length ? unlabelled.map(features) : null };
}

export const valueAt = (point, { name, holds }) => (holds === "groups" ? typedAt(point, name) : squeezed(rows(typedAt(point, name))[0]));

// What is no number is sent as it stands, and the server says so.
const rows = (text) => text.split("\n").map((line) => line.trim().split(/[\s,;]+/).map((cell) => (cell && isFinite(cell) ? +cell : cell)));
const squeezed = (list) => (list.length === 1 ? list[0] : list);

function laplacian(places) {
  const matrix = places.map(() => places.map(() => 0));
  places.forEach((place, i) => {
    const distances = places.map((other) => Math.hypot(...other.map((value, k) => value - place[k])));
    const nearest = [...places.keys()].filter((j) => j !== i).sort((a, b) => distances[a] - distances[b]);
    for (const j of nearest.slice(0, NEIGHBOURS)) matrix[i][j] = matrix[j][i] = -1;
  });
  matrix.forEach((row, i) => (row[i] = row.filter(Boolean).length));
  return matrix;
}
