// @ts-check
// Clicks and boxes on their way to becoming shapes. It knows nothing of the DOM.
//
// Each answer is an ordinary edit of the drawing, and the shape carries the prompt that gave it. So it is saved at
// once, and Undo takes back the click together with its outline.

import { contains, fromGeoJson } from "./geometry.js";

/** @import {Drawing} from "./drawing.js" */
/** @import {GeoJson, Point} from "./geometry.js" */
/** @typedef {[number, number, number, number]} Box Left, top, right and bottom. */
/** @typedef {{x: number, y: number, inside: boolean}} Click */
/** @typedef {{points: Click[], box?: Box, view?: Box}} Prompt */
/** @typedef {{tag: string, begun: number, id?: number}} Target One object. It has an `id` once it has a shape. */
/** @typedef {{target: Target, click?: Click, box?: Box, view?: Box}} Mark */

export class Assistant {
  /** @type {(prompt: Prompt) => Promise<{geometry: GeoJson}>} */ ask = () => Promise.reject(new Error("No photo is open."));
  /** @type {(message: string) => void} */ onRefusal = () => {};
  /** For fingers, which have no right button: a plain click leaves a place out. */ subtracts = false;
  /** @type {Mark[]} Not answered yet. They go one at a time, since each builds on the last. */ waiting = [];
  /** Resolves when every mark so far has its answer. */ idle = Promise.resolve();
  /** @type {Target | undefined} */ #target;

  /** @param {Drawing} drawing */
  constructor(drawing) {
    this.drawing = drawing;
  }

  /** Whether the next click corrects an outline, and does not start one. */
  get active() {
    const { selected, tool, word } = this.drawing;
    if (tool !== "assist" || !this.#target || this.#target.tag !== word) return false;
    return this.#own().length > 0 || Boolean(selected?.prompt && selected.id === this.#target.id);
  }

  /** What to show: the prompt of the outline under way, and every mark that is waiting. */
  get marks() {
    const prompt = this.active ? this.#shapeOf(this.#target)?.prompt : undefined;
    return {
      clicks: [...(prompt?.points ?? []), ...this.waiting.flatMap(({ click }) => (click ? [click] : []))],
      boxes: [prompt?.box, ...this.waiting.map(({ box }) => box)].flatMap((box) => (box ? [box] : [])),
    };
  }

  /** A box always starts another object. @param {Omit<Mark, "target">} given */
  mark(given) {
    const { drawing } = this;
    if (given.box || !this.active || !this.#target) {
      [this.#target, this.subtracts] = [{ tag: drawing.requireWord(), begun: drawing.seconds }, false];
      drawing.select();
    }
    const mark = { ...given, target: this.#target };
    this.waiting.push(mark);
    this.idle = this.idle.then(() => this.#answer(mark));
    drawing.onChange("view");
  }

  /** Keeps the outline. Marks that are waiting still get their answers. */
  finish() {
    [this.#target, this.subtracts] = [undefined, false];
    this.drawing.onChange("view");
  }

  /** Gives up the outline under way. */
  cancel() {
    const [shape, own] = [this.#shapeOf(this.#target), this.#own()];
    this.waiting = this.waiting.filter((mark) => !own.includes(mark));
    this.finish();
    if (shape) this.drawing.replace({ ...shape, parts: [] });
  }

  /** Takes back the last mark, if one is waiting. */
  withdraw() {
    if (!this.waiting.pop()) return false;
    this.drawing.onChange("view");
    return true;
  }

  /** @param {Mark} mark */
  async #answer(mark) {
    const { target, click, box, view } = mark;
    const shape = this.#shapeOf(target);
    // A shape that is deleted or changed by hand meanwhile is left so.
    const wanted = () => this.waiting.includes(mark) && this.#shapeOf(target) === shape && (shape?.prompt || !target.id);
    const before = shape?.prompt ?? { points: [], box, view };
    const prompt = { ...before, points: click ? [...before.points, click] : [], view: around(before.view, view) };
    const answer = wanted() && (await this.ask(prompt).catch((/** @type {Error} */ error) => error));
    const stands = wanted();
    this.waiting = this.waiting.filter((each) => each !== mark);
    if (stands && answer instanceof Error) this.onRefusal(answer.message);
    else if (stands && answer && "geometry" in answer) this.#place(target, prompt, answer.geometry);
    this.drawing.onChange("view");
  }

  /** A new outline takes the place of the proposal that it was started on. @param {Target} target @param {Prompt} prompt @param {GeoJson} geometry */
  #place(target, prompt, geometry) {
    const { drawing } = this;
    const start = startOf(prompt);
    const proposal = drawing.proposals(target.tag).find((shape) => contains(shape.parts, start));
    const old = this.#shapeOf(target) ?? proposal;
    const shape = drawing.shape({ tag: target.tag, parts: fromGeoJson(geometry), made: "assisted", prompt }, target.begun);
    target.id = shape.id = old?.id ?? shape.id;
    const free = drawing.tool === "assist" && drawing.word === target.tag && (target === this.#target || !this.#target);
    if (free) [drawing.selectedId, drawing.vertex, drawing.justDrawn] = [shape.id, undefined, true];
    drawing.put([shape]);
  }

  #own() {
    return this.waiting.filter((mark) => mark.target === this.#target);
  }

  /** @param {Target | undefined} target */
  #shapeOf(target) {
    return this.drawing.sheet.shapes.find((shape) => shape.id === target?.id);
  }
}

/** @param {Prompt} prompt @returns {Point} */
const startOf = ({ box, points }) => (box ? [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2] : [points[0].x, points[0].y]);

/** A view only grows, or zooming in on a detail would cut off the rest. @type {(a?: Box, b?: Box) => Box | undefined} */
const around = (a, b) => a && b && [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[2], b[2]), Math.max(a[3], b[3])];
