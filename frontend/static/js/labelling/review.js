// @ts-check
// The review page: choosing whose shapes and which word to see, and its keys.

import "../accounts.js";
import { $ } from "../dom.js";

/** @type {Record<string, string>} */
const KEYS = { a: "#accept", e: "#edit", arrowright: ".strip li:has([aria-current]) + li a", arrowleft: ".strip li:has(+ li [aria-current]) a" };

document.addEventListener("change", () => {
  const word = $("#word")?.value;
  for (const path of document.querySelectorAll("[data-layer] path")) {
    const shown = $(`[data-shows="${path.parentElement?.dataset.layer}"]`).checked;
    path.toggleAttribute("hidden", !shown || (Boolean(word) && path.getAttribute("data-tag") !== word));
  }
});

document.addEventListener("keydown", (event) => {
  const typing = /** @type {Element} */ (event.target).matches("input:not([type=checkbox]), select, textarea");
  const selector = KEYS[event.key?.toLowerCase()];
  if (selector && !typing && !event.repeat && !event.ctrlKey && !event.metaKey && !event.altKey) $(selector)?.click();
});
