// @ts-check
// Drawing a ring, by clicks or by tracing. It becomes a shape, or a hole or part of one.

import { Refusal } from "../drawing.js";
import { distance, encloses, inRing, simplify } from "../geometry.js";

/** @import {Drawing} from "../drawing.js" */
/** @import {Point} from "../geometry.js" */
/** @import {Gesture, Press} from "./index.js" */

/** @param {Drawing} drawing @param {Press} press @returns {Gesture} */
export function pressPolygon(drawing, press) {
  return press.shift ? pressTrace(drawing, press) : { click: () => addPoint(drawing, press) };
}

/** @param {Drawing} drawing @param {Press} press @returns {Gesture} */
export function pressTrace(drawing, press) {
  const before = drawing.pending;
  const line = [drawing.onPhoto(press.point)];
  return {
    click: () => addPoint(drawing, press),
    drag(to) {
      drawing.requireWord();
      line.push(drawing.onPhoto(to));
      drawing.setPending([...before, ...line], "drag");
    },
    drop() {
      const points = [...before, ...simplify(line, press.reach / 8)];
      const closes = drawing.tool === "trace" || distance(points[0], line[line.length - 1]) < 2 * press.reach;
      drawing.setPending(points);
      if (closes && encloses(points)) closePolygon(drawing);
    },
    cancel: () => drawing.setPending(before),
  };
}

/** If it is refused, the points stay. @param {Drawing} drawing */
export function closePolygon(drawing) {
  const ring = drawing.pending;
  if (!ring.length) return;
  if (!encloses(ring)) throw new Refusal("A shape needs three points that are not in a line.");
  const changed = drawing.tool === "hole" ? withHole(drawing, ring) : drawing.tool === "part" && withPart(drawing, ring);
  drawing.pending = [];
  if (drawing.tool === "hole" || drawing.tool === "part") drawing.tool = "polygon";
  if (!changed) return drawing.add([[ring]]);
  [drawing.selectedId, drawing.vertex, drawing.justDrawn] = [changed.id, undefined, true];
  drawing.replace({ ...changed, box: false });
}

/** @param {Drawing} drawing @param {Press} press */
function addPoint(drawing, { point, reach }) {
  drawing.requireWord();
  const [points, at] = [drawing.pending, drawing.onPhoto(point)];
  // The second click of a double click, or tap, lands on the last point.
  const again = points.length > 0 && distance(points[points.length - 1], at) < reach / 3;
  if (points.length > 2 && (again || distance(points[0], at) < reach)) closePolygon(drawing);
  else if (!again) drawing.setPending([...points, at]);
}

/** Cuts the selected shape if the ring is inside it, or else the top one that it is inside. @param {Drawing} drawing @param {Point[]} ring */
function withHole(drawing, ring) {
  for (const shape of [drawing.selected, ...drawing.layer(drawing.word).toReversed()]) {
    const part = shape?.parts.findIndex(([outer]) => ring.every((point) => inRing(outer, point))) ?? -1;
    if (shape && part >= 0) return { ...shape, parts: shape.parts.with(part, [...shape.parts[part], ring]) };
  }
  throw new Refusal(`A hole must lie inside a shape of “${drawing.word}”. Undo its points, or press Esc.`);
}

/** @param {Drawing} drawing @param {Point[]} ring */
function withPart({ selected }, ring) {
  return selected && { ...selected, parts: [...selected.parts, [ring]] };
}
