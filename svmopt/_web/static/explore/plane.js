// The plane: axes, a model's regions and lines, and points that a pointer or the keys can move.

import { el, fill } from "../shared/dom.js";

const MARGIN = { left: 46, right: 8, top: 8, bottom: 38 };
const SHAPES = ["M1 0A1 1 0 0 0 -1 0A1 1 0 0 0 1 0", "M-.88 -.88H.88V.88H-.88Z", "M0 -1.2L1.1 .8H-1.1Z", "M0 -1.2L1.2 0L0 1.2L-1.2 0Z"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** A class has a shape as well as a colour, by its place in the list. One that is none has −1. */
export function glyph(group, size) {
  const d = SHAPES[Math.max(group, 0) % SHAPES.length];
  return el("svg:path", { d, class: `glyph group-${group % 6}`, transform: `scale(${size})` });
}

/** `on` has add(x, y), move(index, x, y), remove(index), select(index) and resize(). */
export function plane(svg, on) {
  const [axes, model, dots] = ["axes", "model", "dots"].map((name) => el("svg:g", { class: name }));
  let view = [-1, 1, -1, 1];
  let points = [];
  let dragged, size;
  fill(svg, axes, model, dots);

  const measure = () => (size = [svg.clientWidth - MARGIN.left - MARGIN.right, svg.clientHeight - MARGIN.top - MARGIN.bottom].map((side) => Math.max(side, 1)));
  const across = (x) => MARGIN.left + ((x - view[0]) / (view[1] - view[0])) * size[0];
  const down = (y) => MARGIN.top + ((view[3] - y) / (view[3] - view[2])) * size[1];
  const inView = (x, y) => [clamp(x, view[0], view[1]), clamp(y, view[2], view[3])];
  const path = (lines) => lines.map((line) => `M${line.map(([x, y]) => `${across(x).toFixed(1)} ${down(y).toFixed(1)}`).join("L")}`).join("");
  const indexOf = (event) => [...dots.children].indexOf(event.target.closest(".dot"));

  function placeOf({ clientX, clientY }) {
    const { left, top } = svg.getBoundingClientRect();
    const x = view[0] + ((clientX - left - MARGIN.left) / size[0]) * (view[1] - view[0]);
    return [x, view[3] - ((clientY - top - MARGIN.top) / size[1]) * (view[3] - view[2])];
  }

  svg.addEventListener("pointerdown", (event) => {
    const index = indexOf(event);
    if (index < 0 || event.button) return;
    const [x, y] = placeOf(event);
    dragged = { index, dx: points[index].x - x, dy: points[index].y - y };
    dots.children[index].setPointerCapture(event.pointerId);
    on.select(index);
  });
  svg.addEventListener("pointermove", (event) => {
    if (!dragged) return;
    const [x, y] = placeOf(event);
    on.move(dragged.index, ...inView(x + dragged.dx, y + dragged.dy));
  });
  svg.addEventListener("lostpointercapture", () => (dragged = null));
  // A finger on a point drags it. Anywhere else it scrolls the page.
  dots.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
  svg.addEventListener("click", (event) => event.target.matches(".ground") && on.add(...placeOf(event)));
  dots.addEventListener("dblclick", (event) => on.remove(indexOf(event)));
  dots.addEventListener("keydown", (event) => {
    const index = indexOf(event);
    const [arrow, turn] = [ARROWS[event.key], { n: 1, p: -1 }[event.key.toLowerCase()]];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow) {
      const [{ x, y }, step] = [points[index], event.shiftKey ? 0.05 : 0.01];
      on.move(index, ...inView(x + arrow[0] * step * (view[1] - view[0]), y + arrow[1] * step * (view[3] - view[2])));
    } else if (turn) on.select((index + turn + points.length) % points.length);
    else if (event.key === "Delete" || event.key === "Backspace") on.remove(index);
    else return;
    event.preventDefault();
    dots.querySelector("[tabindex='0']")?.focus();
  });
  measure();
  new ResizeObserver(() => measure() && on.resize()).observe(svg);

  return {
    on,

    /** A view of all the points. A margin is a distance, so like units get one scale. */
    viewOf(all, isEven) {
      const [xs, ys] = [all.map((p) => p.x), all.map((p) => p.y)].map((own) => (own.length ? own : [-2, 2]));
      let [width, height] = [xs, ys].map((own) => 1.25 * (Math.max(...own) - Math.min(...own)) || 2);
      if (isEven && width < 4 * height && height < 4 * width) {
        const unit = Math.max(width / size[0], height / size[1]);
        [width, height] = [unit * size[0], unit * size[1]];
      }
      const [x, y] = [xs, ys].map((own) => (Math.max(...own) + Math.min(...own)) / 2);
      return [x - width / 2, x + width / 2, y - height / 2, y + height / 2];
    },

    drawAxes(newView, names) {
      view = newView;
      const [left, top, right, bottom] = [MARGIN.left, MARGIN.top, MARGIN.left + size[0], MARGIN.top + size[1]];
      const text = (said, attributes) => el("svg:text", { "text-anchor": "middle", ...attributes }, `${said}`.replace(/^-/, "−"));
      model.style.clipPath = `path("M${left} ${top}H${right}V${bottom}H${left}Z") view-box`;
      fill(axes,
        el("svg:rect", { class: "ground", x: left, y: top, width: size[0], height: size[1] }),
        ticks(view[0], view[1], size[0]).map((x) => [el("svg:path", { d: `M${across(x)} ${top}V${bottom}` }), text(x, { x: across(x), y: bottom + 15 })]),
        ticks(view[2], view[3], size[1]).map((y) => [el("svg:path", { d: `M${left} ${down(y)}H${right}` }), text(y, { x: left - 5, y: down(y) + 4, "text-anchor": "end" })]),
        text(names[0], { x: (left + right) / 2, y: bottom + 33 }),
        text(names[1], { transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)` }));
    },

    /** A region has a `group` and `rings`. `hulls` are lists of points. */
    drawModel({ regions = [], margins = [], boundary = [], hulls = [] }) {
      fill(model,
        regions.map(({ group, rings }) => el("svg:path", { class: `region group-${group % 6}`, d: path(rings) })),
        Object.entries({ margins, boundary, hulls }).map(([kind, lines]) => el("svg:path", { class: kind, d: path(lines) })));
    },

    /** Each has x, y, a `group`, a `weight` from 0 to 1, a KKT `kind` and a `title`. The elements last, to keep the focus. */
    drawPoints(all, selected) {
      points = all;
      while (dots.children.length > all.length) dots.lastChild.remove();
      all.forEach(({ x, y, group, weight, kind, title }, index) => {
        const dot = dots.children[index] ?? dots.appendChild(el("svg:g", { role: "button" }, el("svg:circle", { class: "grip", r: 12 }), el("svg:g")));
        const radius = +(4.4 + 2.8 * Math.sqrt(weight)).toFixed(1);
        dot.setAttribute("transform", `translate(${across(x)} ${down(y)})`);
        dot.setAttribute("class", `dot ${kind} ${index === selected ? "selected" : ""}`);
        dot.setAttribute("tabindex", index === (selected ?? 0) ? 0 : -1);
        dot.ariaLabel = title;
        if (dot.looks === `${group} ${radius}`) return;
        dot.looks = `${group} ${radius}`;
        fill(dot.lastChild, el("svg:circle", { class: "halo", r: radius + 4 }), glyph(group, radius));
      });
    },

    focus: (index) => dots.children[index]?.focus(),
  };
}

/** Round numbers, at least 64 pixels apart. */
function ticks(low, high, pixels) {
  const rough = ((high - low) * 64) / pixels;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => +((first + k) * step).toPrecision(12));
}
