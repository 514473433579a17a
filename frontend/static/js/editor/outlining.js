// @ts-check
// The assistant's line to the server, which also has the photo encoded before the first click.

import { call } from "../api.js";
import { $, toast } from "../dom.js";

/** @import {Editor} from "./editor.js" */

// How long the view must rest before it is worth encoding.
const SETTLE = 300;

export class Outlining {
  #path = "";
  #prepared = "";
  /** @type {number | undefined} */ #timer;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /** Call it once the editor has the photo's drawing. @param {number | string} photo */
  open(photo) {
    const [path, { assistant }] = [`/photos/${photo}/outline`, this.editor.drawing];
    [this.#path, this.#prepared] = [path, ""];
    assistant.ask = (prompt) => post(path, prompt);
    assistant.onRefusal = toast;
    post(`${path}/prepare`, {}).catch(() => {});
  }

  /** Call it after any input. */
  follow() {
    const { drawing, viewport } = this.editor;
    const { view } = viewport;
    if (drawing.tool !== "assist" || !view || String(view) === this.#prepared) return;
    this.#prepared = String(view);
    clearTimeout(this.#timer);
    const path = `${this.#path}/prepare`;
    this.#timer = setTimeout(() => drawing.assistant.active || post(path, { view }).catch(() => {}), SETTLE);
  }
}

/** While the server has no model, the side panel says why. @param {string} path @param {object} body */
async function post(path, body) {
  try {
    const answer = await call("POST", path, body);
    $("#unassisted").hidden = true;
    return answer;
  } catch (/** @type {any} */ error) {
    if (error.status === 503) Object.assign($("#unassisted"), { textContent: error.message, hidden: false });
    throw error;
  }
}
