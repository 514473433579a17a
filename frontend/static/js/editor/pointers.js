// @ts-check
// Mouse, touch and pen, turned into gestures, pans and zooms.

import { distance } from "./geometry.js";
import { pressAssist } from "./tools/assist.js";
import { begin } from "./tools/index.js";

/** @import {Editor} from "./editor.js" */
/** @import {Point} from "./geometry.js" */
/** @import {Gesture} from "./tools/index.js" */

// In pixels of the screen: how near counts as on a vertex, and how far a click may slip.
/** @type {Record<string, {reach: number, slip: number}>} */
const FEEL = { mouse: { reach: 8, slip: 4 }, pen: { reach: 10, slip: 6 }, touch: { reach: 18, slip: 9 } };

export class Pointers {
  spaceHeld = false;
  /** @type {Map<number, Point>} */ #down = new Map();
  /** @type {{gesture: Gesture, start: Point, slip: number, moved: boolean, pen: boolean} | undefined} */ #press;

  /** @param {HTMLElement} stage @param {Editor} editor */
  constructor(stage, editor) {
    this.stage = stage;
    this.editor = editor;
    stage.addEventListener("pointerdown", (event) => editor.attempt(() => this.#onDown(event)));
    stage.addEventListener("pointermove", (event) => editor.attempt(() => this.#onMove(event)));
    stage.addEventListener("pointerup", (event) => editor.attempt(() => this.#onUp(event)));
    stage.addEventListener("pointercancel", (event) => this.#down.delete(event.pointerId) && this.cancel());
    stage.addEventListener("pointerleave", () => editor.canvas.hover(undefined));
    stage.addEventListener("contextmenu", (event) => event.preventDefault());
    stage.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
  }

  /** Returns whether there was a gesture to give up. */
  cancel() {
    const press = this.#press;
    this.#press = undefined;
    press?.gesture.cancel?.();
    return Boolean(press);
  }

  /** @param {PointerEvent} event */
  #onDown(event) {
    const { drawing, viewport } = this.editor;
    if (this.#press?.pen && event.pointerType === "touch") return; // The hand that holds the pen.
    event.preventDefault();
    this.stage.focus({ preventScroll: true });
    // With the assistant, a right click leaves a place out.
    const right = event.button === 2;
    if (right && drawing.tool !== "assist") {
      if (drawing.pending.length) drawing.undo();
      return;
    }
    if (event.pointerType !== "touch") this.#down.clear();
    const at = this.#at(event);
    this.stage.setPointerCapture(event.pointerId);
    this.#down.set(event.pointerId, at);
    this.cancel(); // A second finger means a pinch, not a stroke.
    if (this.#down.size > 1) return;
    const { reach, slip } = FEEL[event.pointerType] ?? FEEL.mouse;
    const press = { point: viewport.toPhoto(at), reach: reach / viewport.scale, view: viewport.view, shift: event.shiftKey, alt: event.altKey };
    const begun = () => (right ? { click: pressAssist(drawing, { ...press, alt: true }).click } : begin(drawing, press));
    const gesture = event.button === 1 || this.spaceHeld ? {} : begun();
    this.#press = { gesture, start: at, slip, moved: false, pen: event.pointerType === "pen" };
  }

  /** @param {PointerEvent} event */
  #onMove(event) {
    const { viewport, canvas } = this.editor;
    const [at, last, press] = [this.#at(event), this.#down.get(event.pointerId), this.#press];
    if (!last) return canvas.hover(event.pointerType === "touch" ? undefined : viewport.toPhoto(at));
    if (press && !(press.moved ||= distance(press.start, at) > press.slip)) return;
    this.#down.set(event.pointerId, at);
    canvas.hover(undefined);
    if (press?.gesture.drag) return press.gesture.drag(viewport.toPhoto(at));
    const other = [...this.#down].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      viewport.pan([(at[0] - last[0]) / 2, (at[1] - last[1]) / 2]);
      viewport.zoomBy(distance(at, other) / (distance(last, other) || 1), [(at[0] + other[0]) / 2, (at[1] + other[1]) / 2]);
    } else if (press || event.pointerType === "touch") viewport.pan([at[0] - last[0], at[1] - last[1]]);
  }

  /** @param {PointerEvent} event */
  #onUp(event) {
    if (!this.#down.delete(event.pointerId)) return;
    const press = this.#press;
    this.#press = undefined;
    if (press) press.gesture[press.moved ? "drop" : "click"]?.();
  }

  /** @param {WheelEvent} event */
  #onWheel(event) {
    event.preventDefault();
    // A trackpad's pinch arrives as small steps with Ctrl, and some mice count lines instead of pixels.
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    this.editor.attempt(() => this.editor.viewport.zoomBy(2 ** -Math.max(-1, Math.min(1, pixels / 400)), this.#at(event)));
  }

  /** @param {MouseEvent} event @returns {Point} */
  #at({ clientX, clientY }) {
    const { left, top } = this.stage.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }
}
