// @ts-check
// A photo's regions, drawn over it on its own page.

import { call } from "../api.js";
import { $, el, reporting } from "../dom.js";
import { fromGeoJson, pathOf } from "../editor/geometry.js";
import { colour, svg } from "../editor/svg.js";

/** @import {Region} from "../editor/drawing.js" */

const { photo, width, height } = $("#regions").dataset;
const overlay = svg("svg", { class: "overlay", viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" });
$(".stage img").after(overlay);

async function show() {
  /** @type {{results: Region[]}} */
  const { results } = await call("GET", `/photos/${photo}/regions`);
  overlay.replaceChildren();
  const chips = [...new Set(results.map(({ tag }) => tag))].map((word, index) => {
    const own = results.filter(({ tag }) => tag === word);
    const layer = overlay.appendChild(svg("g", { class: colour(index) }));
    layer.append(...own.map(({ geometry }) => svg("path", { class: "shape", d: pathOf(fromGeoJson(geometry)) })));
    const onclick = () => (chip.ariaPressed = String(!layer.toggleAttribute("hidden")));
    const properties = { type: "button", ariaPressed: "true", title: "Hide or show", onclick };
    const chip = el(`button.legend.${colour(index)}`, properties, own.length > 1 ? `${word} × ${own.length}` : word);
    return chip;
  });
  $("#regions .chips").replaceChildren(...(chips.length ? chips : [el("span.quiet", {}, "Nothing is outlined yet.")]));
}

// Rejecting a tag hides its regions, and undoing that brings them back.
/** @type {string | undefined} */
let rejected;
new MutationObserver(() => {
  const now = [...document.querySelectorAll("#tags .rejected .word")].map((word) => word.textContent).join();
  if (now !== rejected) reporting(show)();
  rejected = now;
}).observe($("#tags"), { childList: true });
