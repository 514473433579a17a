// @ts-check
// One assignment in the editor: its draft's way to the server, and its submission.

import { call } from "../api.js";
import { $, toast } from "../dom.js";
import { reconcile, same } from "../editor/drafts.js";
import { Drawing } from "../editor/drawing.js";
import { resolveConflict, warn, warnIfPassing } from "../editor/page.js";
import { sleep } from "../time.js";

/** @import {Kept, Shelf} from "../editor/drafts.js" */
/** @import {Draft, Region} from "../editor/drawing.js" */
/**
 * @typedef {{id: number, photo: {id: number, width: number, height: number, url: string}, tags: string[], add_words: boolean,
 *   proposals: Region[] | null, revision: number, note: string, draft: Draft | null, draft_version: number}} Assignment
 */

const SAVE_AFTER = 700;
const RETRY_AFTER = 3000;
const NOT_SUBMITTED = "The drawing has changed, so it has not been submitted. Submit it again when you are ready.";

/** @type {(id: number, revision: number, draft: Draft, version?: number | string) => Promise<unknown>} */
export const send = (id, revision, { regions, absent, seconds }, version) =>
  call("POST", `/assignments/${id}/submit`, { regions, absent, seconds, revision, draft_version: version });

/** @param {Assignment} assignment */
const nameOf = ({ id, revision }) => `${id}.${revision}`;

export class Session {
  /** @type {number | undefined} */ #timer;
  #turn = Promise.resolve();
  #shelved = true;
  #over = false;
  #fresh;
  #refused = false;
  #takenBack = false;
  /** @type {Draft | undefined} The first draft whose call failed. It may have arrived all the same. */ #lastSent;

  /** @param {Assignment} assignment @param {Shelf} shelf @param {{onDone: (counted: boolean) => void, onRefused: (message: string) => void}} handlers */
  constructor(assignment, shelf, handlers) {
    this.assignment = assignment;
    this.shelf = shelf;
    this.handlers = handlers;
    this.name = nameOf(assignment);
    const kept = shelf.get(this.name);
    const { draft, dirty, rival } = reconcile(kept, assignment.draft, assignment.draft_version);
    const { photo, tags: words, add_words: addWords } = assignment;
    this.#fresh = !draft;
    this.drawing = new Drawing({ words, size: [photo.width, photo.height], addWords, draft });
    /** @type {Kept} */
    this.kept = {
      draft: this.drawing.toDraft(),
      // With the old version, the first save is refused, which shows the conflict.
      version: rival && kept ? kept.version : assignment.draft_version,
      dirty,
      queued: Boolean(kept?.queued && !rival && draft && same(kept.draft, draft)),
    };
  }

  /** Work that closing the tab would lose. */
  get atRisk() {
    return !this.#over && !this.#shelved && this.kept.dirty;
  }

  /** Call it once the drawing is on the screen. */
  start() {
    this.shelf.remove(this.name);
    this.#showNote();
    $("#saved").textContent = "";
    if (this.kept.dirty || this.kept.queued || this.drawing.sheet.shapes.length) this.#keep({}, 0);
    if (this.#fresh) this.#propose(this.assignment.proposals);
  }

  /** A change to the answer takes back a submission that is still waiting for the network. A stray point does not. */
  edited() {
    if (this.#refused) warn();
    this.#refused = false;
    const draft = this.drawing.toDraft();
    const queued = this.kept.queued && same({ ...draft, pending: undefined }, { ...this.kept.draft, pending: undefined });
    if (this.kept.queued && !queued) {
      this.#takenBack = true;
      warn(NOT_SUBMITTED);
    }
    this.#keep({ draft, dirty: true, queued }, SAVE_AFTER);
  }

  submit() {
    if (this.#takenBack) warn();
    this.#takenBack = false;
    this.#keep({ draft: this.drawing.toDraft(), dirty: true, queued: true }, 0);
  }

  /** @param {string} reason */
  async skip(reason) {
    await call("POST", `/assignments/${this.assignment.id}/skip`, { reason });
    this.#end(false);
  }

  /** Calls go one at a time, or a draft could overtake the submission. */
  sync() {
    clearTimeout(this.#timer);
    this.#turn = this.#turn.then(() => this.#push());
  }

  /** Only on a photo that was opened empty, so that a proposal which was removed stays away. @param {Region[] | null} regions */
  async #propose(regions) {
    for (let pause = 150; !regions && !this.#over; pause = Math.min(1.5 * pause, RETRY_AFTER)) {
      await sleep(pause);
      regions = (await call("GET", `/assignments/${this.assignment.id}`).catch(() => null))?.proposals;
    }
    // Nobody can be said to accept what arrives once they have asked to submit.
    if (regions && !this.#over && !this.kept.queued && !$("#unanswered").open) this.drawing.propose(regions);
  }

  #showNote() {
    $("#note").hidden = !this.assignment.note;
    $("#note span").textContent = this.assignment.note;
  }

  /** @param {Partial<Kept>} changes @param {number} [syncAfter] */
  #keep(changes, syncAfter) {
    if (this.#over) return;
    this.kept = { ...this.kept, ...changes };
    this.#shelved = this.shelf.put(this.name, this.kept);
    const { queued, dirty } = this.kept;
    $("#saved").textContent = queued ? "Sending…" : !dirty ? "Saved" : this.#shelved ? "Saved in this browser" : "Not saved yet";
    if (syncAfter === 0) this.sync();
    else if (syncAfter) this.#timer ??= this.#later(syncAfter);
  }

  /** @param {number} milliseconds */
  #later(milliseconds) {
    return setTimeout(() => this.sync(), milliseconds);
  }

  async #push() {
    this.#timer = undefined;
    const [{ id, revision }, { draft, version, dirty, queued }] = [this.assignment, this.kept];
    if (this.#over || !(dirty || queued)) return;
    try {
      if (queued) {
        $("#editor").inert = true;
        await send(id, revision, draft, version);
        return this.#end(true);
      }
      const saved = await call("PUT", `/assignments/${id}/draft`, { draft, version });
      this.#keep({ version: saved.version, dirty: this.kept.draft !== draft });
      if (this.#lastSent) warn(this.#takenBack ? NOT_SUBMITTED : undefined);
      this.#lastSent = undefined;
    } catch (/** @type {any} */ error) {
      if (this.#over) return;
      $("#editor").inert = false;
      if ((this.#takenBack && !error.status) || warnIfPassing(error)) {
        this.#lastSent ??= draft;
        this.#timer ??= this.#later(RETRY_AFTER);
      } else if (error.status === 409) await this.#conflict(error.message);
      else {
        // The draft stays, here and on the server, for the worker to fix.
        this.#keep({ queued: false }, queued ? 0 : undefined);
        this.#refused = true;
        this.handlers.onRefused(error.message);
      }
    }
  }

  /** @param {string} message */
  async #conflict(message) {
    /** @type {Assignment | {status?: number, revision?: undefined}} */
    const now = await call("GET", `/assignments/${this.assignment.id}`).catch((error) => error);
    if (now.revision === undefined && now.status !== 404) return this.#keep({}, RETRY_AFTER);
    if (now.revision === undefined) {
      toast(`${message} What you drew here is kept for the campaign’s owner.`);
      return this.#end(false);
    }
    // A save whose answer was lost on the way looks like another tab's.
    const rival = now.draft && ![this.kept.draft, this.#lastSent].some((own) => own && now.draft && same(own, now.draft));
    if (rival || now.revision !== this.assignment.revision) {
      // The worker has not seen the other draft, or why the photo came back, so it is theirs to submit again.
      this.#takenBack ||= Boolean(this.kept.queued);
      warn(this.#takenBack ? NOT_SUBMITTED : undefined);
      if (nameOf(now) !== this.name) this.shelf.remove(this.name);
      [this.assignment, this.name] = [now, nameOf(now)];
      this.#keep({ queued: false });
      this.#showNote();
    }
    if (rival && now.draft) await resolveConflict(this.drawing, now.draft);
    this.#lastSent = undefined;
    this.#keep({ version: now.draft_version }, 0);
  }

  /** @param {boolean} counted */
  #end(counted) {
    this.#over = true;
    clearTimeout(this.#timer);
    this.shelf.remove(this.name);
    warn();
    this.handlers.onDone(counted);
  }
}
