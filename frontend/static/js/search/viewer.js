// One hit at a time, large, driven by keys.

import { call } from "../api.js";
import { $, el } from "../dom.js";
import { quoted } from "./query.js";
import { inFull } from "./why.js";

export class Viewer {
  #dialog = $("#lightbox");
  #hit;

  constructor(grid, marks) {
    Object.assign(this, { grid, marks });
    const actions = {
      previous: () => this.#step(-1),
      next: () => this.#step(1),
      right: () => this.#tick(true),
      wrong: () => this.#tick(false),
      close: () => this.#dialog.close(),
    };
    for (const [name, action] of Object.entries(actions)) $(`#lightbox-${name}`).onclick = action;
    this.#dialog.addEventListener("keydown", (event) => {
      const control = $(`[aria-keyshortcuts="${CSS.escape(event.key)}" i]`, this.#dialog);
      if (!control || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      if (!event.repeat || event.key.startsWith("Arrow")) control.click();
    });
    this.#dialog.addEventListener("close", () => grid.tileOf(this.#hit)?.querySelector("a").focus());
  }

  open(hit) {
    this.#hit = hit;
    const { photo } = hit;
    // The thumbnail is at hand, and stands in until the large picture has come.
    const image = el("img", { src: photo.url, alt: photo.file });
    image.style.backgroundImage = `url("${photo.thumbnail}")`;
    image.onload = () => (image.style.backgroundImage = "");
    $("#lightbox-picture").replaceChildren(image);
    $("#lightbox-name").textContent = photo.file;
    $("#lightbox-why").textContent = [photo.dataset, ...hit.why.map(inFull)].join(" · ");
    $("#lightbox-open").href = `/photos/${hit.id}`;
    $("#lightbox-alike").href = `/search?like=${hit.id}`;
    this.paint();
    if (!this.#dialog.open) this.#dialog.showModal();
    this.#showTags(hit);
    const following = this.grid.items[this.grid.items.indexOf(hit) + 1];
    if (following) new Image().src = following.photo.url;
  }

  paint() {
    const right = this.#hit && this.marks.of(this.#hit);
    $("#lightbox-right").ariaPressed = String(right === true);
    $("#lightbox-wrong").ariaPressed = String(right === false);
  }

  async #showTags(hit) {
    $("#lightbox-tags").replaceChildren();
    const photo = await call("GET", `/photos/${hit.id}`).catch(() => null);
    if (!photo || hit !== this.#hit) return;
    const link = ({ tag, origin }) =>
      el(origin === "suggestion" ? "a.pill" : "a.chip", { href: `/search?q=${encodeURIComponent(quoted(tag))}` }, tag);
    $("#lightbox-tags").replaceChildren(...photo.tags.map(link));
  }

  async #step(step) {
    const place = () => this.grid.items.indexOf(this.#hit) + step;
    if (place() === this.grid.items.length) await this.grid.more();
    if (this.grid.items[place()] && this.#dialog.open) this.open(this.grid.items[place()]);
  }

  #tick(right) {
    this.marks.toggle(this.#hit, right);
    if (this.marks.of(this.#hit) === right) this.#step(1);
  }
}
