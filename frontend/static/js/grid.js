// The endless grid of photos.

import { call } from "./api.js";
import { $, el } from "./dom.js";

/** A tile in a photo's proportions, which links to `href`. */
export function tile(photo, href, ...children) {
  const image = el("img", { src: photo.thumbnail, alt: photo.file, loading: "lazy", decoding: "async" });
  const made = el("li.tile", {}, el("a", { href, title: photo.file }, image), ...children);
  made.style.setProperty("--ratio", Math.min(3, Math.max(0.5, photo.width / photo.height)));
  return made;
}

export class Grid {
  /** What is shown, in order. Each has an `id`. */
  items = [];
  #tiles = new Map();
  #list = $("#grid");
  #end = $("#grid-end");
  #next;
  #loading;
  #turn = 0;
  #observer = new IntersectionObserver(([end]) => end.isIntersecting && this.more(), { rootMargin: "1500px" });

  /** `draw(item)` makes a tile. `onPage(page, isFirst)` follows each page that arrives. */
  constructor(draw, onPage = () => {}) {
    Object.assign(this, { draw, onPage });
  }

  /** Shows another list. The old one stays, dimmed, until the new one's first page is here. */
  show(path) {
    this.#next = path;
    this.#list.ariaBusy = "true";
    return (this.#loading = this.#load(++this.#turn, true));
  }

  /** Resolves once the next page, if there is one, has been added. */
  more() {
    return (this.#loading ??= this.#next && this.#load(this.#turn, false));
  }

  tileOf(item) {
    return this.#tiles.get(item.id);
  }

  prepend(item) {
    this.#list.prepend(...this.#add([item], "unshift"));
    this.#showIfEmpty();
  }

  replace(items) {
    this.items = [];
    this.#tiles.clear();
    this.#list.replaceChildren(...this.#add(items, "push"));
  }

  async #load(turn, isFirst) {
    this.#observer.disconnect();
    Object.assign(this.#end, { textContent: "Loading…", hidden: false });
    const page = await call("GET", this.#next).catch((error) => error);
    if (turn !== this.#turn) return;
    this.#loading = this.#list.ariaBusy = null;
    if (isFirst && turn > 1) this.replace([]);
    if (page instanceof Error) {
      const again = () => (this.#loading = this.#load(turn, isFirst));
      const retry = page.status !== 400 && el("button", { onclick: again }, "Try again");
      this.#end.replaceChildren(el("span.banner.bad", {}, page.message, " ", retry));
    } else {
      this.#list.append(...this.#add(page.results, "push"));
      this.#next = page.next;
      this.#end.hidden = !page.next;
      if (page.next) this.#observer.observe(this.#end);
      this.onPage(page, isFirst);
    }
    this.#showIfEmpty();
  }

  #showIfEmpty() {
    $("#empty").hidden = Boolean(this.items.length || this.#next);
  }

  #add(items, where) {
    const fresh = items.filter((item) => !this.#tiles.has(item.id));
    this.items[where](...fresh);
    return fresh.map((item) => this.#tiles.set(item.id, this.draw(item)).get(item.id));
  }
}
