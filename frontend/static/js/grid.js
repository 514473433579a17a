// The endless grid of photos.

import { call } from "./api.js";
import { $, el } from "./dom.js";
import { whenSettled } from "./waiting.js";

export class Grid {
  #list = $("#grid");
  #end = $("#grid-end");
  #shown = new Set();
  #next;
  #dataset;
  #observer = new IntersectionObserver(([end]) => end.isIntersecting && this.#load(), { rootMargin: "1500px" });

  constructor(dataset) {
    this.#dataset = dataset;
    this.#next = `/photos${dataset ? `?dataset=${encodeURIComponent(dataset)}` : ""}`;
    this.#load();
  }

  prepend(photo) {
    if (!this.#dataset || this.#dataset === photo.dataset) this.#list.prepend(...this.#tiles([photo]));
    this.#showIfEmpty();
  }

  async #load() {
    this.#observer.disconnect();
    this.#end.textContent = "Loading…";
    try {
      const page = await call("GET", this.#next);
      this.#list.append(...this.#tiles(page.results));
      this.#next = page.next;
      this.#end.hidden = !page.next;
      if (page.next) this.#observer.observe(this.#end);
      this.#showIfEmpty();
    } catch (error) {
      this.#end.replaceChildren(`${error.message} `, el("button", { onclick: () => this.#load() }, "Try again"));
    }
  }

  #showIfEmpty() {
    $("#empty").hidden = Boolean(this.#shown.size || this.#next);
  }

  #tiles(photos) {
    const fresh = photos.filter((photo) => !this.#shown.has(photo.id));
    return fresh.map((photo) => {
      this.#shown.add(photo.id);
      const badge = photo.status !== "ready" && el("span.pill", {}, photo.status);
      if (photo.status === "waiting") whenSettled(photo.id).then(() => badge.remove());
      const image = el("img", { src: photo.thumbnail, alt: photo.file, loading: "lazy", decoding: "async" });
      const href = `/photos/${photo.id}${this.#dataset ? "?dataset" : ""}`;
      const tile = el("li.tile", {}, el("a", { href, title: photo.file }, image), badge);
      tile.style.setProperty("--ratio", Math.min(3, Math.max(0.5, photo.width / photo.height)));
      return tile;
    });
  }
}
