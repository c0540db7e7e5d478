// A submission as it was handed in: its text line by line, and its PDFs and photos as pictures.

import { ask } from "../shared/api.js";
import { download, el, fill, notice, toast } from "../shared/dom.js";

const PAGES_AT_ONCE = 4;

export function handedIn(card, paper, route) {
  fill(card, el("h2", {}, "As handed in"), paper.files.map((file, number) => {
    const name = file.name.split("/").pop();
    const address = `${route}/files/${number}`;
    const onclick = () => ask(address).then((blob) => download(name, blob), (error) => toast(error.message));
    const save = el("button", { class: "small", "aria-label": `Download ${name}`, onclick }, "Download");
    const isText = number === 0 && paper.lines.length > 0;
    const none = !paper.lines.length && el("p", { class: "quiet" }, "This file cannot be shown here.");
    return el("div", { class: "file" },
      el("div", { class: "row spread" }, el("code", {}, file.name), save),
      isText ? source(paper) : file.has_preview ? pictures(address, name) : none);
  }));
  card.scrollTop = 0;
}

function source({ lines, steps }) {
  const part = ({ file, cell }) => (cell ? `Cell ${cell}` : file);
  return el("table", { class: "source" }, lines.map((line, index) => {
    const verdict = steps.find((step) => step.index === index && step.verdict !== "correct")?.verdict;
    const begins = index ? part(line) !== part(lines[index - 1]) : line.cell;
    return [
      begins && el("tr", {}, el("th", { colspan: 2, class: "part" }, part(line))),
      el("tr", { id: `line-${index}`, class: verdict && `marked ${verdict}` }, el("th", {}, `${line.line}`), el("td", {}, line.text)),
    ];
  }));
}

function pictures(address, name) {
  const holder = el("div");
  async function show(first) {
    const waiting = holder.appendChild(el("p", { class: "quiet" }, "Drawing…"));
    try {
      for (let page = first, pages = Infinity; page < pages; page++) {
        if (page === first + PAGES_AT_ONCE) return waiting.before(more(page, pages));
        const reply = await ask(`${address}/pages/${page}`);
        if (!holder.isConnected) return;
        ({ pages } = reply);
        waiting.before(picture(reply.image, `${name}, page ${page + 1} of ${pages}`));
      }
    } catch (error) {
      waiting.before(notice("doubt", error.message));
    } finally {
      waiting.remove();
    }
  }
  function more(page, pages) {
    const onclick = ({ target }) => {
      target.remove();
      show(page);
    };
    return el("button", { onclick }, `Show more of the ${pages} pages`);
  }
  show(0);
  return holder;
}

function picture(src, alt) {
  const onclick = ({ currentTarget }) => currentTarget.classList.toggle("zoomed");
  return el("div", { class: "wide" }, el("button", { class: "picture", title: "Zoom", onclick }, el("img", { src, alt })));
}
