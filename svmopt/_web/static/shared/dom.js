// Making elements, and the few things that every page does with them.

export const $ = (selector, parent = document) => parent.querySelector(selector);

/** An element. Children that are strings stay text. Only `html` is markup, and only the server's. */
export function el(tag, { html, ...attributes } = {}, ...children) {
  const element = tag.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  if (html) element.innerHTML = html;
  else fill(element, children);
  return element;
}

/** Replace the children, leaving out those that are false, null or empty. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

export const notice = (tone, ...said) => el("p", { class: `notice ${tone}` }, said);
export const badge = (tone, text = tone) => el("span", { class: `badge ${tone}` }, text);

let toastTimer;

export function toast(text) {
  $("#toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill($("#toast")), 1500 + 40 * text.length);
}

export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Browsers withhold that from a page that is served over a classroom's network.
    const focused = document.activeElement;
    const holder = document.body.appendChild(el("textarea", { class: "unseen" }, text));
    holder.focus({ preventScroll: true });
    holder.select();
    document.execCommand("copy");
    holder.remove();
    focused.focus();
  }
  toast(`Copied ${what}.`);
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
