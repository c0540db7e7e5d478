// A box for mathematics that grows with its text, and marks the places of errors in it.

import { el, fill } from "./dom.js";

const WORD = /^(\\[A-Za-z]+|[\p{L}\p{N}]+|.)/u;

export function editor(attributes, onInput) {
  const behind = el("pre", { "aria-hidden": "true" });
  const box = el("textarea", { spellcheck: "false", autocapitalize: "off", autocorrect: "off", ...attributes });

  /** Each place has a `line` and perhaps a `column`, from 1. */
  function mark(places = []) {
    const lines = box.value.split("\n").map((text, number) => {
      const place = places.find((one) => one?.line === number + 1);
      if (!place) return `${text}\n`;
      const before = [...text].slice(0, (place.column ?? 1) - 1).join("");
      const rest = text.slice(before.length);
      const word = place.column ? (rest.match(WORD)?.[0] ?? "") : rest;
      return [before, el("mark", {}, word || " "), `${rest.slice(word.length)}\n`];
    });
    fill(behind, lines);
    box.ariaInvalid = places.length > 0;
  }

  box.addEventListener("input", () => {
    mark();
    onInput(box.value);
  });
  return {
    element: el("div", { class: "editor" }, behind, box),
    mark,
    get text() {
      return box.value;
    },
    set text(text) {
      box.value = text;
      mark();
    },
  };
}

export function located({ message, place }) {
  const where = [place?.file, place?.line && `line ${place.line}`].filter(Boolean).join(", ");
  return where ? `${place.file ? where : `L${where.slice(1)}`}: ${message}` : message;
}
