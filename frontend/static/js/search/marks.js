// Which hits have been ticked right or wrong. Knows nothing of the page.

export class Marks {
  #marks = new Map();
  #last;

  constructor(onChange) {
    this.onChange = onChange;
  }

  /** True, false, or undefined if it is not ticked. */
  of(hit) {
    return this.#marks.get(hit.id)?.right;
  }

  hits(right) {
    return [...this.#marks.values()].filter((mark) => mark.right === right).map((mark) => mark.hit);
  }

  set(hits, right) {
    for (const hit of hits) {
      if (right === undefined) this.#marks.delete(hit.id);
      else this.#marks.set(hit.id, { hit, right });
    }
    this.onChange(hits);
  }

  /** The same tick again takes it away. With `among`, the tick runs from the hit that was ticked last. */
  toggle(hit, right, among = []) {
    const ends = [this.#last, hit.id].map((id) => among.findIndex((each) => each.id === id));
    if (ends.includes(-1)) this.set([hit], this.of(hit) === right ? undefined : right);
    else this.set(among.slice(Math.min(...ends), Math.max(...ends) + 1), right);
    this.#last = hit.id;
  }

  clear() {
    this.set([...this.hits(true), ...this.hits(false)], undefined);
  }
}
