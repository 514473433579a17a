// A grid of hits that can be ticked, by pointer or by key, and opened in the viewer.

import { $, el } from "../dom.js";
import { Grid, tile } from "../grid.js";
import { Marks } from "./marks.js";
import { Viewer } from "./viewer.js";
import { badges } from "./why.js";

export class Hits {
  /** `onMarks()` follows every tick. */
  constructor(onMarks, onPage) {
    this.grid = new Grid((hit) => this.#draw(hit), onPage);
    this.marks = new Marks((hits) => {
      for (const hit of hits) this.#paint(hit, this.grid.tileOf(hit));
      this.viewer.paint();
      onMarks();
    });
    this.viewer = new Viewer(this.grid, this.marks);
    document.addEventListener("keydown", (event) => this.#onKey(event));
  }

  #draw(hit) {
    const tick = (right, sign, verb) => {
      const onclick = (event) => this.marks.toggle(hit, right, event.shiftKey ? this.grid.items : []);
      return el("button", { type: "button", tabIndex: -1, ariaLabel: `${verb}: ${hit.file}`, title: verb, onclick }, sign);
    };
    const ticks = el("p.ticks", {}, tick(true, "✓", "Right"), tick(false, "✕", "Wrong"));
    const made = tile(hit.photo, `/photos/${hit.id}`, badges(hit.why), ticks);
    $("a", made).onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.viewer.open(hit);
    };
    return this.#paint(hit, made);
  }

  #paint(hit, made) {
    const right = this.marks.of(hit);
    made?.classList.toggle("right", right === true);
    made?.classList.toggle("wrong", right === false);
    made?.querySelectorAll("button").forEach((button, place) => (button.ariaPressed = String(right === !place)));
    return made;
  }

  #onKey(event) {
    if (event.target.closest("input, select, textarea, dialog") || event.ctrlKey || event.metaKey || event.altKey) return;
    const { items } = this.grid;
    const at = items.findIndex((hit) => this.grid.tileOf(hit).contains(event.target));
    const key = event.key.toLowerCase();
    const step = { arrowleft: -1, arrowright: 1, y: 1, n: 1 }[key];
    const vertical = { arrowup: -1, arrowdown: 1 }[key];
    // Up and down go on scrolling the page until a tile has the focus.
    if (!(step || (vertical && at >= 0))) return;
    event.preventDefault();
    if (at >= 0 && "yn".includes(key) && !event.repeat) this.marks.toggle(items[at], key === "y");
    const next = at < 0 ? this.#firstInView() : items[vertical ? this.#across(at, vertical) : at + step];
    if (next) $("a", this.grid.tileOf(next)).focus();
  }

  #firstInView() {
    return this.grid.items.find((hit) => this.grid.tileOf(hit).getBoundingClientRect().top >= 0);
  }

  /** The place of the tile above or below. */
  #across(at, step) {
    const box = (place) => this.grid.items[place] && this.grid.tileOf(this.grid.items[place]).getBoundingClientRect();
    const { top, left, width } = box(at);
    let place = at;
    while (box(place)?.top === top) place += step;
    const short = () => (step > 0 ? box(place).right < left + width / 2 : box(place).left > left + width / 2);
    while (box(place) && box(place + step)?.top === box(place).top && short()) place += step;
    return place;
  }
}
