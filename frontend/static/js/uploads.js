// The upload tray: a card for each file, from its progress to its tags.

import { call, uploadPhoto } from "./api.js";
import { $, el } from "./dom.js";
import { estimator } from "./time.js";
import { whenSettled } from "./waiting.js";

const PARALLEL = 3;

// A folder's files come in the disk's order. Cameras number them, so this is the order in which they were taken.
const pathOf = (file) => file.webkitRelativePath || file.name;
const collator = new Intl.Collator("en", { numeric: true });
const byPath = (one, other) => collator.compare(pathOf(one), pathOf(other));

export class Uploads {
  #tray = $("#uploads");
  #queue = [];
  #sending = 0;
  #counts;
  #timeLeft;

  /** `onStored(photo)` is called for each photo that is taken, and `onIdle()` when no more are being sent. */
  constructor({ dataset, maxBytes, suffixes, onStored, onIdle }) {
    Object.assign(this, { dataset, maxBytes, suffixes, onStored, onIdle });
    this.#clear();
    $("#uploads-clear").addEventListener("click", () => this.#clear());
    addEventListener("beforeunload", (event) => this.#sending && event.preventDefault());
  }

  add(files, inFolder) {
    if (this.#settled()) this.#timeLeft = estimator();
    for (const file of files.toSorted(byPath)) {
      if (inFolder && !this.suffixes.some((suffix) => file.name.toLowerCase().endsWith(suffix))) {
        this.#counts.others.push(file.name);
        continue;
      }
      const card = el("li.upload");
      draw(card, file, null, el("span.quiet", {}, "In the queue"));
      $("ul", this.#tray).append(card);
      this.#counts.total += 1;
      this.#enqueue(file, card);
    }
    this.#summarise();
  }

  #enqueue(file, card) {
    this.#queue.push({ file, card });
    if (this.#sending < PARALLEL) this.#drain();
  }

  async #drain() {
    this.#sending += 1;
    for (let next; (next = this.#queue.shift()); ) await this.#send(next.file, next.card);
    this.#sending -= 1;
    if (!this.#sending) this.onIdle();
  }

  async #send(file, card) {
    try {
      if (file.size > this.maxBytes) {
        throw Object.assign(new Error(`The file is over the limit of ${this.maxBytes / 1e6} MB.`), { status: 400 });
      }
      const bar = el("progress", { value: 0, ariaLabel: `Uploading ${file.name}` });
      draw(card, file, null, bar);
      const photo = await uploadPhoto(file, this.dataset, (share) => (bar.value = share));
      draw(card, file, photo, el("span.quiet", {}, "Tagging…"));
      this.onStored(photo); // Even a duplicate, which may have come back from the bin.
      this.#showTags(file, card, photo).catch((error) => this.#fail(file, card, error));
    } catch (error) {
      this.#fail(file, card, error);
    }
  }

  async #showTags(file, card, photo) {
    if (photo.status === "waiting") await whenSettled(photo.id);
    const { tags, error } = await call("GET", `/photos/${photo.id}`);
    if (error) throw new Error(error);
    const chips = tags.map(({ tag, score }) => el("span.chip", { title: `${Math.round(score * 100)}%` }, tag));
    draw(
      card,
      file,
      photo,
      tags.length ? el("div.chips", {}, ...chips) : el("span.quiet", {}, "No confident tags. Open it to add yours."),
      photo.duplicate && el("span.quiet", {}, `Already here as ${photo.file}`),
    );
    this.#counts.tagged += 1;
    this.#summarise();
  }

  #fail(file, card, error) {
    const retry = () => {
      this.#counts.failed -= 1;
      card.classList.remove("failed");
      draw(card, file, null, el("span.quiet", {}, "In the queue"));
      this.#enqueue(file, card);
      this.#summarise();
    };
    card.classList.add("failed");
    // A file that was refused would only be refused again.
    const button = error.status !== 400 && el("button", { onclick: retry }, "Try again");
    draw(card, file, null, el("span.error", {}, error.message.replace(`${file.name}: `, "")), button);
    this.#counts.failed += 1;
    this.#summarise();
  }

  #settled() {
    return this.#counts.tagged + this.#counts.failed === this.#counts.total;
  }

  #summarise() {
    const { total, tagged, failed, others } = this.#counts;
    const named = `${others.slice(0, 3).join(", ")}${others.length > 3 ? ` and ${others.length - 3} more` : ""}`;
    $("#uploads-summary").textContent = [
      `${tagged} of ${total} tagged${this.#timeLeft?.(tagged + failed, total) ?? ""}`,
      failed && `${failed} failed`,
      others.length && `not photos: ${named}`,
      others.includes("keywords.csv") && "to bring in keywords, use “annor import” or Admin › Import",
    ].filter(Boolean).join(" · ");
    Object.assign($("progress", this.#tray), { max: total || 1, value: tagged + failed, hidden: this.#settled() });
    $("#uploads-clear").hidden = !this.#settled();
    this.#tray.hidden = !total && !others.length;
  }

  #clear() {
    this.#counts = { total: 0, tagged: 0, failed: 0, others: [] };
    $("ul", this.#tray).replaceChildren();
    this.#summarise();
  }
}

function draw(card, file, photo, ...body) {
  // A new tab, or following the link would abandon the rest of the upload.
  const link = photo && { href: `/photos/${photo.id}`, target: card.parentElement.children.length > 1 ? "_blank" : "" };
  const thumb = photo
    ? el("a.thumb", { ...link, tabIndex: -1 }, el("img", { src: photo.thumbnail, alt: file.name, loading: "lazy" }))
    : el("div.thumb", {}, card.classList.contains("failed") && "!");
  card.replaceChildren(thumb, el("div.about", {}, el(photo ? "a.name" : "span.name", link ?? {}, file.name), ...body));
}
