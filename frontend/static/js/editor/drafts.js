// @ts-check
// Keeping work: in the browser at once, and on the server soon after. It knows nothing of the DOM.

/** @import {Draft} from "./drawing.js" */
/**
 * `version` is the server's that the draft grew from. It is `dirty` until the server has it, and `queued` once the
 * user has asked to submit it.
 * @typedef {{draft: Draft, version: number | string, dirty: boolean, queued?: boolean, time?: number}} Kept
 */

const KEPT_DAYS = 90;

/** Whether two drafts show the same. @type {(a: Draft, b: Draft) => boolean} */
export const same = (a, b) => essence(a) === essence(b);

/** Everything that either has. Where one says that a word is not visible, a drawing wins. @type {(a: Draft, b: Draft) => Draft} */
export function combine(a, b) {
  const regions = [...new Map([...a.regions, ...b.regions].map((region) => [regionKey(region), region])).values()];
  const absent = [...new Set([...a.absent, ...b.absent])].filter((word) => !regions.some(({ tag }) => tag === word));
  return { ...b, ...a, regions, absent, added: [...new Set([...(a.added ?? []), ...(b.added ?? [])])] };
}

/**
 * What to open, given this browser's draft and the server's. `rival` is the server's, if the two have diverged.
 * @param {Kept | undefined} kept @param {Draft | null} saved @param {number | string} version
 * @returns {{draft: Draft | null, dirty: boolean, rival?: Draft}}
 */
export function reconcile(kept, saved, version) {
  if (!kept) return { draft: saved, dirty: false };
  if (!saved) return { draft: kept.draft, dirty: true };
  if (!kept.dirty || same(kept.draft, saved)) return { draft: saved, dirty: false };
  return { draft: kept.draft, dirty: true, rival: kept.version === version ? undefined : saved };
}

/** Drafts in the browser's storage. Each tab writes under its own key, so that two never overwrite each other. */
export class Shelf {
  #tab = Math.random().toString(36).slice(2);

  /** @param {Storage | undefined} storage @param {string} prefix */
  constructor(storage, prefix) {
    this.storage = storage;
    this.prefix = `annor/${prefix}/`;
  }

  /** Returns false if the storage is blocked or full. @param {string} name @param {Kept} kept */
  put(name, kept) {
    try {
      this.storage?.setItem(`${this.prefix}${name}/${this.#tab}`, JSON.stringify({ ...kept, time: Date.now() }));
      return Boolean(this.storage);
    } catch {
      return false;
    }
  }

  names() {
    return [...new Set(this.#keys("").map((key) => key.slice(this.prefix.length).split("/")[0]))];
  }

  /** The newest, with whatever else other tabs never got to the server. @param {string} name @returns {Kept | undefined} */
  get(name) {
    /** @type {Required<Kept>[]} */
    const all = this.#keys(`${name}/`).map((key) => JSON.parse(this.storage?.getItem(key) ?? "{}"));
    const fresh = all.filter((kept) => Date.now() - kept.time < KEPT_DAYS * 864e5).sort((a, b) => b.time - a.time);
    const [newest, ...others] = fresh.some((kept) => kept.dirty) ? fresh.filter((kept) => kept.dirty) : fresh.slice(0, 1);
    if (!others.length) return newest;
    return { ...newest, queued: false, draft: others.reduce((draft, other) => combine(draft, other.draft), newest.draft) };
  }

  /** @param {string} name */
  remove(name) {
    for (const key of this.#keys(`${name}/`)) this.storage?.removeItem(key);
  }

  /** @param {string} start */
  #keys(start) {
    const keys = Array.from({ length: this.storage?.length ?? 0 }, (_, i) => this.storage?.key(i) ?? "");
    return keys.filter((key) => key.startsWith(this.prefix + start));
  }
}

/** @param {Draft["regions"][number]} region */
const regionKey = ({ tag, geometry }) => JSON.stringify([tag, geometry.coordinates]);

/** @param {Draft} draft */
const essence = (draft) => JSON.stringify([draft.regions.map(regionKey), draft.absent, draft.pending?.points]);
