// @ts-check
// The editor's state: shapes in a layer for each word, the selection, and undo. It knows nothing of the DOM.

import { Assistant } from "./assistant.js";
import { clamp, fromGeoJson, rounded, toGeoJson } from "./geometry.js";

/** @import {Prompt} from "./assistant.js" */
/** @import {GeoJson, Parts, Place, Point} from "./geometry.js" */
/** @typedef {"drawn" | "assisted" | "accepted"} Made An accepted shape is a proposal that has not been changed. */
/** @typedef {{id: number, tag: string, parts: Parts, box: boolean, made?: Made, seconds?: number, prompt?: Prompt}} Shape */
/** @typedef {{shapes: Shape[], absent: string[], added: string[]}} Sheet Never changed in place, so undo is cheap. */
/** @typedef {{tag: string, geometry: GeoJson, box?: boolean, made?: Made, seconds?: number}} Region */
/** @typedef {"select" | "assist" | "polygon" | "rectangle" | "trace" | "hole" | "part"} Tool */
/**
 * What is saved. Its `regions` and `absent` are also what is submitted.
 * @typedef {{regions: Region[], absent: string[], added?: string[], seconds?: number,
 *   pending?: {tag: string, points: Point[], tool: Tool, onto: number}}} Draft
 */
/** @typedef {"edit" | "view" | "drag"} Change Only an edit needs saving, and a drag only needs the live layer redrawn. */

const UNDO_STEPS = 500;

/** Something that the user tried and cannot do. The message says why. */
export class Refusal extends Error {}

/** A proposal that has been changed or copied is no longer as it was proposed. @type {(made?: Made) => Made | undefined} */
export const changedMade = (made) => (made === "accepted" ? "assisted" : made);

/** @type {(sheet: Sheet, word: string) => boolean} */
const answers = ({ shapes, absent }, word) => absent.includes(word) || shapes.some(({ tag }) => tag === word);

export class Drawing {
  /** @type {Sheet} */ sheet = { shapes: [], absent: [], added: [] };
  /** @type {Sheet[]} */ past = [];
  /** @type {Sheet[]} */ future = [];
  /** @type {Point[]} The polygon that is being drawn. */ pending = [];
  /** @type {Tool} */ tool = "polygon";
  /** @type {Shape | undefined} Stands in for the selected shape, or a new one, during a drag. */ dragged;
  /** @type {number | undefined} */ selectedId;
  /** The selected shape is so only because it was just drawn. */ justDrawn = false;
  /** @type {Place | undefined} */ vertex;
  /** @type {Set<string>} */ hidden = new Set();
  /** @type {(change: Change) => void} */ onChange = () => {};
  /** @type {Assistant} */ assistant = new Assistant(this);
  /** Time at work on this photo, and what it was when the current shape was begun. */
  seconds = 0;
  begun = 0;
  #lastId = 0;

  /** @param {{words: string[], size: Point, addWords?: boolean, draft?: Draft | null}} task */
  constructor({ words, size, addWords = false, draft }) {
    this.asked = words;
    this.size = size;
    this.addWords = addWords;
    if (draft) this.sheet = this.#sheetOf(draft);
    this.seconds = this.begun = draft?.seconds ?? 0;
    /** @type {string | undefined} */
    this.word = draft?.pending?.tag ?? this.unanswered[0] ?? this.words[0];
    if (draft?.pending) {
      ({ points: this.pending, tool: this.tool } = draft.pending);
      this.selectedId = this.sheet.shapes[draft.pending.onto]?.id;
    }
  }

  get words() {
    return [...new Set([...this.asked, ...this.sheet.added, ...this.sheet.shapes.map((shape) => shape.tag)])];
  }

  get unanswered() {
    return this.asked.filter((word) => !answers(this.sheet, word));
  }

  get selected() {
    return this.sheet.shapes.find((shape) => shape.id === this.selectedId);
  }

  /** Whether a shape is under way, by hand or with the assistant. @returns {boolean} */
  get busy() {
    return this.pending.length > 0 || this.assistant.active;
  }

  /** @param {string | undefined} word */
  layer(word) {
    return this.sheet.shapes.filter((shape) => shape.tag === word);
  }

  /** Those of a word's shapes that are still as they were proposed. @param {string | undefined} word */
  proposals(word) {
    return this.layer(word).filter((shape) => shape.made === "accepted");
  }

  /** The nearest point that is on the photo. @param {Point} point */
  onPhoto([x, y]) {
    return rounded([clamp(x, 0, this.size[0]), clamp(y, 0, this.size[1])]);
  }

  /** One step that can be undone. @param {Partial<Sheet>} changes @param {Shape} [dragged] A drag that goes on. */
  commit(changes, dragged) {
    this.past = [...this.past.slice(1 - UNDO_STEPS), this.sheet];
    this.future = [];
    this.sheet = { ...this.sheet, ...changes };
    this.dragged = dragged;
    this.onChange("edit");
  }

  /** A new shape, which is not on the sheet yet. @param {Partial<Shape> & {tag: string, parts: Parts}} given @returns {Shape} */
  shape(given, begun = this.begun) {
    return { id: ++this.#lastId, box: false, seconds: Math.round((this.seconds - begun) * 10) / 10, ...given };
  }

  /** Adds a shape to the current word's layer, and selects it. @param {Parts} parts @param {Made} [made] */
  add(parts, box = false, made) {
    const shape = this.shape({ tag: this.requireWord(), parts, box, made });
    [this.selectedId, this.vertex, this.justDrawn, this.dragged] = [shape.id, undefined, true, undefined];
    this.put([shape]);
  }

  /** Puts shapes on the sheet, in place of any with the same ids. The server's may arrive during a drag. @param {Shape[]} given */
  put(given) {
    const shapes = [...new Map([...this.sheet.shapes, ...given].map((shape) => [shape.id, shape])).values()];
    for (const { tag } of given) this.hidden.delete(tag);
    this.commit({ shapes, absent: this.sheet.absent.filter((word) => !given.some(({ tag }) => tag === word)) }, this.dragged);
  }

  /** Starts the layers that have not been begun from these regions. @param {Region[]} regions */
  propose(regions) {
    const busy = this.busy || this.dragged;
    const open = this.unanswered.filter((word) => !(busy && word === this.word));
    const { shapes } = this.#sheetOf({ regions: regions.filter(({ tag }) => open.includes(tag)), absent: [] });
    if (!shapes.length) return;
    // It is no step of the user's, so it goes into every step that Undo and Redo can reach.
    /** @param {Sheet} sheet */
    const started = (sheet) => ({ ...sheet, shapes: [...sheet.shapes, ...shapes.filter(({ tag }) => !answers(sheet, tag))] });
    [this.past, this.sheet, this.future] = [this.past.map(started), started(this.sheet), this.future.map(started)];
    this.onChange("edit");
    if (!busy && !this.selected) this.select(this.proposals(this.word)[0]);
  }

  /** A change by hand. A shape with no parts is removed. @param {Shape} changed */
  replace(changed) {
    const edited = { ...changed, made: changedMade(changed.made), prompt: undefined };
    const shapes = this.sheet.shapes.map((shape) => (shape.id === changed.id ? edited : shape));
    this.commit({ shapes: shapes.filter((shape) => shape.parts.length) });
  }

  /** @param {Shape | undefined} shape */
  drag(shape) {
    this.dragged = shape;
    this.onChange("drag");
  }

  /** @param {Point[]} points @param {Change} change */
  setPending(points, change = "edit") {
    if (!this.pending.length) this.begun = this.seconds;
    this.pending = points;
    this.onChange(change);
  }

  /** @param {Shape} [shape] @param {Place} [vertex] */
  select(shape, vertex) {
    [this.selectedId, this.vertex, this.word] = [shape?.id, vertex, shape?.tag ?? this.word];
    this.justDrawn = false;
    if (shape) this.hidden.delete(shape.tag);
    this.onChange("view");
  }

  requireWord() {
    if (this.word === undefined) throw new Refusal("Add a word first, then outline it.");
    return this.word;
  }

  undo() {
    if (this.pending.length) this.setPending(this.pending.slice(0, -1));
    else if (!this.assistant.withdraw()) this.#step(this.past, this.future);
  }

  redo() {
    if (!this.pending.length) this.#step(this.future, this.past);
  }

  /** Takes another version's place, as one step that can be undone. @param {Draft} draft */
  load(draft) {
    this.pending = [];
    this.commit(this.#sheetOf(draft));
  }

  /** @returns {Draft} */
  toDraft() {
    const { shapes, absent, added } = this.sheet;
    const regions = shapes.map(({ tag, parts, box, made, seconds }) => ({ tag, geometry: toGeoJson(parts), box, made, seconds }));
    const draft = { regions, absent, added, seconds: Math.round(this.seconds * 10) / 10 };
    if (!this.pending.length) return draft;
    const onto = shapes.findIndex((shape) => shape.id === this.selectedId);
    return { ...draft, pending: { tag: this.requireWord(), points: this.pending, tool: this.tool, onto } };
  }

  /** @param {Sheet[]} from @param {Sheet[]} to */
  #step(from, to) {
    const sheet = from.pop();
    if (!sheet) return;
    to.push(this.sheet);
    [this.sheet, this.vertex, this.dragged] = [sheet, undefined, undefined];
    if (!this.words.includes(this.word ?? "")) this.word = this.words[0];
    this.onChange("edit");
  }

  /** @param {Draft} draft @returns {Sheet} */
  #sheetOf({ regions = [], absent = [], added = [] }) {
    const shapes = regions.map(({ tag, geometry, box = false, made, seconds }) => {
      return { id: ++this.#lastId, tag, parts: fromGeoJson(geometry), box, made, seconds };
    });
    return { shapes, absent, added };
  }
}
