// The bar that saves the ticked hits as a tag.

import { batches, call } from "../api.js";
import { $, reporting, toast } from "../dom.js";

export const ids = (hits) => hits.map((hit) => hit.id);

export class Lesson {
  #form = $("#lesson");

  /** `onSaved(tag)` follows a save, and `onUndone(tag)` its undoing. */
  constructor(marks, onSaved, onUndone) {
    Object.assign(this, { marks, onSaved, onUndone });
    const save = $("#lesson-save");
    this.#form.onsubmit = reporting(async (event) => {
      event.preventDefault();
      save.disabled = true;
      await this.#save().finally(() => (save.disabled = false));
    });
    $("#lesson-clear").onclick = () => marks.clear();
    document.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || this.#form.hidden) return;
      event.preventDefault();
      $("#lightbox").close();
      save.click();
    });
    addEventListener("beforeunload", (event) => this.#form.hidden || event.preventDefault());
  }

  /** The tag to offer. One that ticks have been made for stays. */
  propose(word) {
    if (this.#form.hidden) this.#form.tag.value = word ?? "";
  }

  paint() {
    const [right, wrong] = [this.marks.hits(true), this.marks.hits(false)];
    this.#form.hidden = !right.length && !wrong.length;
    $("#lesson-count").textContent = `${right.length} right · ${wrong.length} wrong`;
    $("#lesson-shared").hidden = [...right, ...wrong].every((hit) => hit.private);
    for (const control of this.#form.querySelectorAll("[data-on-right]")) control.disabled = !right.length;
  }

  async #save() {
    const [right, wrong] = [this.marks.hits(true), this.marks.hits(false)];
    const [present, absent, saved] = [batches(ids(right)), batches(ids(wrong)), []];
    while (present.length || absent.length) {
      saved.push(await call("POST", "/labels", { tag: this.#form.tag.value, present: present.pop(), absent: absent.pop() }));
    }
    const { tag } = saved[0];
    this.marks.clear();
    const undo = async () => {
      for (const { labels } of saved) await call("POST", "/labels/undo", { labels });
      toast("Undone.");
      this.onUndone(tag);
    };
    toast(`Saved “${tag}”: ${right.length} right, ${wrong.length} wrong.`, undo);
    this.onSaved(tag);
  }
}
