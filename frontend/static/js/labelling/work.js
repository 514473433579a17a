// @ts-check
// A worker's page: one assignment after another, until there are none.

import { call } from "../api.js";
import { $, el, reporting } from "../dom.js";
import { Shelf } from "../editor/drafts.js";
import { Editor } from "../editor/editor.js";
import { ask, browserStorage, guideOnce, warn, warnIfPassing } from "../editor/page.js";
import { send, Session } from "./session.js";

/** @import {Assignment} from "./session.js" */

const { campaign, user } = $("#editor").dataset;
const shelf = new Shelf(browserStorage(), `${user}/campaign-${campaign}`);
const editor = new Editor({ onEdit: () => session?.edited(), onSubmit: submit });
/** @type {Session | undefined} */
let session;
/** @type {number | undefined} */
let retry;

/** @param {number[]} holding @returns {Promise<Assignment | null>} */
const next = (holding = []) => call("POST", `/campaigns/${campaign}/next`, { holding });

/** An assignment that this browser has work on, even if its lease has run out. */
async function leftOver() {
  for (const name of shelf.names()) {
    const [kept, [id, revision]] = [shelf.get(name), name.split(".").map(Number)];
    /** @param {{status?: number}} error */
    const unlessFinal = (error) => ([400, 404, 409].includes(error.status ?? 0) ? null : Promise.reject(error));
    /** @type {Assignment | null} */
    const assignment = kept && (await call("GET", `/assignments/${id}`).catch(unlessFinal));
    if (assignment?.revision === revision) return assignment;
    // Work on a revision that has been sent back is refused, but kept for the export.
    if (kept?.queued || (kept?.dirty && assignment)) await send(id, revision, kept.draft).catch(unlessFinal);
    else if (kept?.dirty) await call("PUT", `/assignments/${id}/draft`, kept).catch(unlessFinal);
    shelf.remove(name);
  }
  return null;
}

async function advance() {
  clearTimeout(retry);
  session = retry = undefined;
  $("#editor").inert = true;
  /** @type {Session | undefined} */
  let opened;
  try {
    const assignment = (await leftOver()) ?? (await next());
    if (!assignment) return location.replace(`${location.pathname}?end`);
    opened = new Session(assignment, shelf, { onDone, onRefused });
    await editor.open(opened.drawing, assignment.photo);
    warn();
    (session = opened).start();
    preload(assignment);
    await guideOnce(`${user}/${campaign}`);
  } catch (/** @type {any} */ error) {
    if (warnIfPassing(error)) retry = setTimeout(advance, 3000);
    else if (opened) warn(error.message, el("button", { onclick: reporting(async () => opened?.skip(error.message)) }, "Skip it"));
    else warn(error.message, el("button", { onclick: advance }, "Try again"));
  }
}

/** Leases the following photo now, so that it is in the browser's cache when its turn comes. @param {Assignment} current */
async function preload(current) {
  const following = await next([current.id]).catch(() => null);
  if (following) new Image().src = following.photo.url;
}

async function submit() {
  const { drawing } = editor;
  if (drawing.unanswered.length) {
    $("#unanswered ul").replaceChildren(...drawing.unanswered.map((word) => el("li.chip", {}, word)));
    if ((await ask("#unanswered")) !== "absent") return;
    drawing.commit({ absent: [...drawing.sheet.absent, ...drawing.unanswered] });
  }
  session?.submit();
}

/** @param {boolean} counted */
function onDone(counted) {
  $("#done").textContent = Number($("#done").textContent) + Number(counted);
  advance();
}

/** @param {string} message */
function onRefused(message) {
  warn(message);
  editor.pointAt(message);
}

$("#skip").addEventListener(
  "click",
  reporting(async () => {
    const form = $("#skipping form");
    form.reset();
    if ((await ask("#skipping")) !== "skip") return;
    await session?.skip([form.reason.value, form.more.value.trim()].filter(Boolean).join(": "));
  }),
);
addEventListener("online", () => (session ? session.sync() : retry && advance()));
document.addEventListener("visibilitychange", () => document.hidden && session?.sync());
addEventListener("beforeunload", (event) => session?.atRisk && event.preventDefault());
advance();
