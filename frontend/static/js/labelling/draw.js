// @ts-check
// The editor on a member's own photo, or on a photo that an admin is reviewing.

import { call } from "../api.js";
import { $, el } from "../dom.js";
import { reconcile, same, Shelf } from "../editor/drafts.js";
import { Drawing } from "../editor/drawing.js";
import { Editor } from "../editor/editor.js";
import { browserStorage, guideOnce, resolveConflict, warn, warnIfPassing } from "../editor/page.js";

/** @import {Draft} from "../editor/drawing.js" */
/** @typedef {{draft: Draft, version: number | string, words: string[]}} Stored */

const { photo, task, user, width, height } = $("#editor").dataset;
const shelf = new Shelf(browserStorage(), `${user}/${task ? "task" : "photo"}`);
const name = task || photo;
const editor = new Editor({ onEdit: keep, onSubmit: save });
/** @type {Stored} */
let stored;
let atRisk = false;

/** @returns {Promise<Stored>} */
async function fetchStored() {
  if (task) {
    const { outcome, work, version } = await call("GET", `/tasks/${task}`);
    /** @type {Draft[]} */
    const drafts = [outcome, ...work];
    return { draft: outcome, version, words: drafts.flatMap((each) => [...each.regions.map(({ tag }) => tag), ...each.absent]) };
  }
  const [{ results, version }, { tags }] = await Promise.all([call("GET", `/photos/${photo}/regions`), call("GET", `/photos/${photo}`)]);
  return { draft: { regions: results, absent: [] }, version, words: tags.map((/** @type {{tag: string}} */ { tag }) => tag) };
}

function keep() {
  atRisk = !shelf.put(name, { draft: editor.drawing.toDraft(), version: stored.version, dirty: true });
  $("#saved").textContent = atRisk ? "Not saved yet" : "Draft kept in this browser";
}

async function save() {
  const { regions, absent } = editor.drawing.toDraft();
  const [method, path] = task ? ["POST", `/tasks/${task}/accept`] : ["PUT", `/photos/${photo}/regions`];
  try {
    await call(method, path, { regions, absent, version: stored.version });
    shelf.remove(name);
    atRisk = false;
    location.assign($("#leave").href);
  } catch (/** @type {any} */ error) {
    const newer = error.status === 409 && (await fetchStored().catch(() => null));
    if (newer) {
      const unchanged = same(newer.draft, stored.draft);
      stored = newer;
      await (unchanged ? save() : resolveConflict(editor.drawing, newer.draft));
    } else if (!error.status || !warnIfPassing(error)) {
      warn(error.message);
      editor.pointAt(error.message);
    }
  }
}

async function start() {
  try {
    stored = await fetchStored();
    const { draft, dirty, rival } = reconcile(shelf.get(name), stored.draft, stored.version);
    const drawing = new Drawing({ words: [...new Set(stored.words)], size: [Number(width), Number(height)], addWords: true, draft });
    await editor.open(drawing, { id: photo, url: `/api/v1/photos/${photo}/preview` });
    warn();
    if (rival) await resolveConflict(drawing, rival);
    shelf.remove(name);
    if (dirty) keep();
    await guideOnce(user);
  } catch (/** @type {any} */ error) {
    warn(error.message, el("button", { onclick: start }, "Try again"));
  }
}

$("#leave").addEventListener("click", (/** @type {Event} */ event) => {
  if ((atRisk || shelf.get(name)) && !confirm("Discard your changes to this photo’s regions?")) return event.preventDefault();
  shelf.remove(name);
  atRisk = false;
});
addEventListener("beforeunload", (event) => atRisk && event.preventDefault());
start();
