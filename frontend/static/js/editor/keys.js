// @ts-check
// The keyboard. Plain letters type a word, so commands that are letters take Shift.

import { $ } from "../dom.js";
import { chooseWord, nudge } from "./commands.js";

/** @import {Editor} from "./editor.js" */
/** @import {Point} from "./geometry.js" */

/** @type {Record<string, string>} */
const COMMANDS = {
  "ctrl+z": "undo", "ctrl+shift+z": "redo", "ctrl+y": "redo", "ctrl+c": "copy", "ctrl+v": "paste", "ctrl+enter": "submit",
  escape: "cancel", delete: "removeShape", backspace: "remove", "?": "help", 0: "absent",
  "+": "zoomIn", "-": "zoomOut", "=": "fit", "shift+f": "fit", "shift+h": "hideAll",
  "shift+v": "select", "shift+s": "assist", "shift+p": "polygon", "shift+r": "rectangle", "shift+t": "trace", "shift+o": "hole", "shift+a": "part",
};
/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Shift is part of a sign such as "?", and on some keyboards of a digit. @param {KeyboardEvent} event */
function nameOf({ key, ctrlKey, metaKey, shiftKey }) {
  return `${ctrlKey || metaKey ? "ctrl+" : ""}${shiftKey && /^\p{L}$/u.test(key) ? "shift+" : ""}${key.toLowerCase()}`;
}

/** @param {Editor} editor */
export function listenForKeys(editor) {
  /** @param {boolean} held */
  const holdSpace = (held) => $("#stage").classList.toggle("panning", (editor.pointers.spaceHeld = held));
  addEventListener("keyup", (event) => event.key === " " && holdSpace(false));
  addEventListener("blur", () => holdSpace(false));

  addEventListener("keydown", (event) => {
    if (!event.key || event.isComposing || event.altKey || $("dialog[open]") || $("#editor").inert) return;
    const [{ drawing, viewport }, name] = [editor, nameOf(event)];
    const target = /** @type {Element} */ (event.target);
    if (target.matches("input, textarea") && name !== "ctrl+enter") return;
    if (name === "ctrl+c" && String(getSelection())) return;

    let action;
    const arrow = ARROWS[event.key];
    if (name === " ") action = (!target.matches("button, summary") || $("#stage:hover")) && (() => holdSpace(true));
    else if ((name === "enter" || name === "n") && drawing.busy) action = () => editor.run("close");
    else if (/^[1-9]$/.test(name)) action = () => chooseWord(drawing, drawing.words[Number(name) - 1]);
    else if (Object.hasOwn(COMMANDS, name)) action = () => (event.repeat && !/undo|redo|zoom/.test(COMMANDS[name])) || editor.run(COMMANDS[name]);
    else if (arrow && drawing.selected) {
      const step = (event.shiftKey ? 10 : 1) / viewport.scale;
      action = () => nudge(drawing, [arrow[0] * step, arrow[1] * step]);
    } else if (arrow) action = () => viewport.pan([arrow[0] * -60, arrow[1] * -60]);
    else if (/^(shift\+)?\S$/u.test(name)) $("#find").focus(); // The letter then lands there.
    if (!action) return;
    event.preventDefault();
    editor.attempt(action);
  });
}
