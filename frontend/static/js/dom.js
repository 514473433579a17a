// Small helpers for pages. Text only ever enters a page as text, never as markup.

export const $ = (selector, root = document) => root.querySelector(selector);

/** `el("a.button", {href}, "Open")`. Children that are false or null are left out. */
export function el(spec, properties = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.filter(Boolean));
  return element;
}

let toastTimer;

/** With `undo`, it has a button for that, and stays longer. */
export function toast(message, undo) {
  Object.assign($("#toast"), { textContent: message, hidden: false });
  if (undo) $("#toast").append(el("button", { type: "button", onclick: reporting(undo) }, "Undo"));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").hidden = true), undo ? 15_000 : 6000);
}

/** Wraps an event handler so that its failure is shown. */
export function reporting(handler) {
  return (...args) => handler(...args).catch((error) => toast(error.message));
}

/** Renders the page again on the server, and swaps in the parts marked `data-refresh`. */
export async function refreshParts() {
  const html = await (await fetch(location.href)).text();
  const fresh = new DOMParser().parseFromString(html, "text/html");
  for (const part of fresh.querySelectorAll("[data-refresh]")) $(`#${part.id}`).replaceWith(part);
}
