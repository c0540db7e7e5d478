// A solution in words: the certificate, and each point's multipliers and KKT case.

import { $, el, fill, notice } from "../shared/dom.js";
import { typedAt } from "./bound.js";

const CASES = {
  inactive: "not a support vector",
  margin: "support vector, on the margin",
  bound: "support vector, at the bound",
  witness: "in the proof that no solution exists",
};
const short = (value) => (value == null ? "" : `${+value.toPrecision(4)}`.replace(/^-/, "−"));

/** What a reply says of the row: its KKT `kind`, its multipliers' `weight` up to 1, and `numbers` by name. */
export function findings(reply) {
  const families = Object.entries(reply.multipliers);
  const size = (row) => families.reduce((sum, [, values]) => sum + Math.abs(values[row]), 0);
  const largest = Math.max(0, ...(families[0]?.[1] ?? []).map((_, row) => size(row)));
  const kinds = { ...reply.support, witness: reply.witness };
  return (row) => ({
    kind: Object.keys(kinds).find((kind) => kinds[kind]?.includes(row)) ?? (reply.support.margin ? "inactive" : ""),
    weight: size(row) / largest || 0,
    numbers: Object.fromEntries([["f(x)", reply.scores], ...families].filter(([, all]) => all).map(([name, all]) => [name, all[row]])),
  });
}

export function described({ x, y, row, kind, numbers = {} }) {
  const values = Object.entries(numbers).filter(([, value]) => value != null).map(([name, value]) => `${name} = ${short(value)}`);
  return [`${row === undefined ? "Point" : `Row ${row}`} at (${short(x)}, ${short(y)})`, ...values, CASES[kind]].filter(Boolean).join(" · ");
}

export function showCertificate({ certified, verdict, warnings, facts }) {
  fill($("#verdict"), notice(certified ? "good" : "bad", el("b", {}, verdict)), warnings.map((text) => notice("plain", text)));
  fill($("#facts"), facts.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))));
}

export function showNoCertificate(tone, message) {
  fill($("#verdict"), notice(tone, message));
  fill($("#facts"));
}

/** `uses` are the names that each point has a value of. The table stays while one is typed. */
export function showTable(shown, { points, axes }, uses, onChange) {
  if (!$("#listing").open) return;
  const names = Object.keys(shown.find((one) => one.numbers)?.numbers ?? {});
  const cells = ({ row, x, y, label, numbers, kind }) => [`${row ?? ""}`, short(x), short(y), label, ...names.map((name) => short(numbers?.[name])), CASES[kind]];
  const body = $("#points tbody");
  if (body?.contains(document.activeElement) && body.rows[0].cells.length === names.length + uses.length + 5) {
    return shown.forEach((one, i) => cells(one).forEach((text, k) => fill(body.rows[i].cells[k], text)));
  }
  const field = (point, row, { name, label }) => {
    const oninput = ({ target }) => {
      point.data = { ...point.data, [name]: target.value };
      onChange();
    };
    return row !== undefined && el("input", { value: typedAt(point, name), "aria-label": `${label} of row ${row}`, oninput });
  };
  fill($("#points"),
    el("thead", {}, el("tr", {}, ["Row", ...axes, "Class", ...names, "KKT case", ...uses.map((use) => use.label)].map((name) => el("th", {}, name)))),
    el("tbody", {}, shown.map((one, i) =>
      el("tr", {}, [...cells(one), ...uses.map((use) => field(points[i], one.row, use))].map((cell) => el("td", {}, cell))))));
}
