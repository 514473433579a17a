// @ts-check
// What the pages around the editor share: dialogs, the banner, and the browser's storage.

import { $, el } from "../dom.js";
import { combine } from "./drafts.js";

/** @import {Draft, Drawing} from "./drawing.js" */

/** Reading the property itself throws where site data is blocked. */
export function browserStorage() {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

/** Resolves with the value of the button that closes it, or "" for Esc. @param {string} selector @returns {Promise<string>} */
export function ask(selector) {
  const dialog = $(selector);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

/** @param {string} key */
export async function guideOnce(key) {
  const storage = browserStorage();
  if (storage?.getItem(`annor/guided/${key}`)) return;
  await ask("#guide");
  try {
    storage?.setItem(`annor/guided/${key}`, "yes");
  } catch {
    // With the storage full, the guide only comes again.
  }
}

/** Whichever version is passed over stays one undo away. @param {Drawing} drawing @param {Draft} theirs */
export async function resolveConflict(drawing, theirs) {
  const mine = drawing.toDraft();
  /** @param {Draft} draft */
  const count = ({ regions }) => `${regions.length} region${regions.length === 1 ? "" : "s"}`;
  $("#conflict-counts").textContent = `This tab has ${count(mine)}, and the other version has ${count(theirs)}.`;
  const choice = await ask("#conflict");
  const pending = drawing.pending;
  drawing.load(theirs);
  if (choice === "theirs") return;
  drawing.load(choice === "mine" ? mine : combine(mine, theirs));
  drawing.setPending(pending);
}

/** Shows a problem until it is called with none. @param {string} [message] @param {Node} [remedy] */
export function warn(message, remedy) {
  // Every retry would otherwise have it announced again, and swap its link from under the pointer.
  if (message && $("#problem span")?.textContent === message) return;
  $("#problem").replaceChildren(...(message ? [el("span.grow", {}, message), remedy ?? ""] : []));
  $("#problem").hidden = !message;
}

/** Whether a failed call may work later as it is. If so, this says why it failed. @param {any} error */
export function warnIfPassing({ status }) {
  if (status === 401 || status === 403) {
    // Signing in again, even in another tab, changes the token that forms need.
    $("meta[name=csrf-token]").content = /\bannor_csrf=(\w+)/.exec(document.cookie)?.[1] ?? "";
    warn("You have been signed out. Your work is kept in this browser.", el("a.button", { href: location.pathname }, "Sign in again"));
  } else if (!status || status >= 500 || status === 408 || status === 429) {
    warn("Annor cannot be reached. Your work is kept in this browser, and is sent when the connection is back.");
  } else return false;
  return true;
}
