// @ts-check
// What keys and buttons do to a drawing.

import { changedMade, Refusal } from "./drawing.js";
import { bounds, mapPoints, rectangle, shifted, withRing } from "./geometry.js";
import { closePolygon } from "./tools/polygon.js";

/** @import {Drawing, Shape, Tool} from "./drawing.js" */
/** @import {Place, Point} from "./geometry.js" */

const MAX_WORD = 100;
/** @type {Shape | undefined} It outlasts the photo, for things that stay put from one to the next. */
let clipboard;

/** The spelling that the server will store. @param {string} text */
export const cleanWord = (text) => {
  const usual = text.replaceAll("\u200b", "").replace(/[－０-９Ａ-Ｚａ-ｚｦ-ﾟ]+/g, (found) => found.normalize("NFKC"));
  return usual.toLowerCase().normalize("NFC").trim().replace(/\s+/g, " ");
};

/** Keeps the shape under way, if there is enough of it. @param {Drawing} drawing */
export function finishPending(drawing) {
  if (drawing.tool === "assist") drawing.assistant.finish();
  else if (drawing.pending.length > 2) closePolygon(drawing);
  else if (drawing.pending.length) drawing.setPending([]);
}

/** @param {Drawing} drawing @param {string | undefined} word */
export function chooseWord(drawing, word) {
  if (word === undefined || word === drawing.word) return;
  finishPending(drawing);
  drawing.word = word;
  drawing.hidden.delete(word);
  if (drawing.tool === "hole" || drawing.tool === "part") drawing.tool = "polygon";
  drawing.select(drawing.proposals(word)[0]);
}

/** @param {Drawing} drawing @param {Tool} tool */
export function chooseTool(drawing, tool) {
  if (tool === drawing.tool) return;
  finishPending(drawing);
  if (tool === "part" && !drawing.selected) throw new Refusal("Select the shape that the part belongs to first.");
  drawing.tool = tool;
  drawing.onChange("view");
}

/** @param {Drawing} drawing @param {string} text */
export function addWord(drawing, text) {
  const word = cleanWord(text);
  if (!drawing.words.includes(word)) {
    if (!drawing.addWords) throw new Refusal(`“${word}” is not one of this photo’s words.`);
    if (!/[^.]/.test(word) || word.length > MAX_WORD) throw new Refusal(`A word has from 1 to ${MAX_WORD} characters.`);
    drawing.commit({ added: [...drawing.sheet.added, word] });
  }
  chooseWord(drawing, word);
}

/** Saying that a word is not visible removes its shapes, and moves on. @param {Drawing} drawing @param {string} word */
export function toggleAbsent(drawing, word) {
  finishPending(drawing);
  const { shapes, absent } = drawing.sheet;
  if (absent.includes(word)) return drawing.commit({ absent: absent.filter((each) => each !== word) });
  drawing.commit({ shapes: shapes.filter((shape) => shape.tag !== word), absent: [...absent, word] });
  if (word === drawing.word) chooseWord(drawing, drawing.unanswered[0]);
}

/** Hides the words' layers or, if all are hidden already, shows them. @param {Drawing} drawing @param {string[]} words */
export function toggleHidden(drawing, words) {
  const show = words.every((word) => drawing.hidden.has(word));
  for (const word of words) drawing.hidden[show ? "delete" : "add"](word);
  if (drawing.hidden.has(drawing.selected?.tag ?? "")) drawing.select();
  else drawing.onChange("view");
}

/** Esc backs out of one thing at a time. @param {Drawing} drawing */
export function cancel(drawing) {
  if (drawing.pending.length) drawing.setPending([]);
  else if (drawing.assistant.active) drawing.assistant.cancel();
  else if (drawing.tool === "hole" || drawing.tool === "part") chooseTool(drawing, "polygon");
  else drawing.select(drawing.vertex && drawing.selected);
}

/** @param {Drawing} drawing */
export function removeShape(drawing) {
  drawing.vertex = undefined;
  if (drawing.selected && !drawing.pending.length) drawing.replace({ ...drawing.selected, parts: [] });
}

/** A ring that would be left with two points goes whole. @param {Drawing} drawing @param {Shape} shape @param {Place} place */
export function removeVertex(drawing, shape, place) {
  const rings = shape.parts[place.part];
  const left = rings[place.ring].toSpliced(place.index, 1);
  let parts = withRing(shape.parts, place, left);
  if (left.length < 3) parts = place.ring ? parts.with(place.part, rings.toSpliced(place.ring, 1)) : parts.toSpliced(place.part, 1);
  drawing.vertex = undefined;
  drawing.replace({ ...shape, parts, box: false });
}

/** The last point drawn, or else the selected vertex, or else the selected shape. @param {Drawing} drawing */
export function removeSmallest(drawing) {
  if (drawing.busy) drawing.undo();
  else if (drawing.selected && drawing.vertex) removeVertex(drawing, drawing.selected, drawing.vertex);
  else removeShape(drawing);
}

/** A box stays a box: its opposite corner holds still. @type {(shape: Shape, place: Place, to: Point) => Shape} */
export function withVertex(shape, place, to) {
  const ring = shape.parts[place.part][place.ring];
  const points = shape.box ? rectangle(ring[(place.index + 2) % 4], to) : ring.with(place.index, to);
  return { ...shape, parts: withRing(shape.parts, place, points) };
}

/** @param {Drawing} drawing @param {Point} by */
export function nudge(drawing, by) {
  const { selected: shape, vertex } = drawing;
  if (!shape) return;
  if (!vertex) return drawing.replace({ ...shape, parts: shifted(shape.parts, by, drawing.size) });
  const [x, y] = shape.parts[vertex.part][vertex.ring][vertex.index];
  drawing.replace(withVertex(shape, vertex, drawing.onPhoto([x + by[0], y + by[1]])));
}

/** @param {Drawing} drawing */
export function copy(drawing) {
  clipboard = drawing.selected ?? clipboard;
}

/** Into the current word's layer: in place, or a little aside if that would hide its twin. @param {Drawing} drawing */
export function paste(drawing) {
  if (!clipboard) throw new Refusal("Select a shape and copy it first.");
  finishPending(drawing);
  const [left, top, right, bottom] = bounds(clipboard.parts);
  const shrink = Math.min(1, drawing.size[0] / (right - left), drawing.size[1] / (bottom - top));
  let parts = shifted(mapPoints(clipboard.parts, ([x, y]) => [x * shrink, y * shrink]), [0, 0], drawing.size);
  const step = Math.max(...drawing.size) / 50;
  for (const twin of drawing.layer(drawing.word)) {
    if (bounds(twin.parts).every((side, i) => Math.abs(side - bounds(parts)[i]) < 0.01)) {
      parts = shifted(parts, [step, step], drawing.size);
    }
  }
  drawing.begun = drawing.seconds;
  drawing.add(parts, clipboard.box, changedMade(clipboard.made));
}
