// @ts-check
// Reshaping the selected shape by its vertices and edges.

import { removeVertex, withVertex } from "../commands.js";
import { nearest, withRing } from "../geometry.js";

/** @import {Drawing, Shape} from "../drawing.js" */
/** @import {Point} from "../geometry.js" */
/** @import {Gesture, Press} from "./index.js" */

/** @param {Drawing} drawing @param {Press} press @returns {Gesture | undefined} */
export function pressHandle(drawing, { point, reach, alt }) {
  const shape = drawing.selected;
  if (!shape) return undefined;
  const vertex = nearest(shape.parts, point, reach, "vertex");
  if (vertex && alt) return { click: () => removeVertex(drawing, shape, vertex) };
  if (vertex) {
    drawing.select(shape, vertex);
    // A vertex that is grabbed off centre does not jump to the pointer.
    const [dx, dy] = [vertex.point[0] - point[0], vertex.point[1] - point[1]];
    return reshaping(drawing, ([x, y]) => withVertex(shape, vertex, drawing.onPhoto([x + dx, y + dy])));
  }

  const edge = nearest(shape.parts, point, reach * 0.6, "edge");
  if (!edge) return undefined;
  const ring = shape.parts[edge.part][edge.ring];
  if (shape.box) {
    const corner = ring[edge.index];
    const axis = corner[0] === ring[(edge.index + 1) % 4][0] ? 0 : 1;
    return reshaping(drawing, (to) => withVertex(shape, edge, drawing.onPhoto(axis ? [corner[0], to[1]] : [to[0], corner[1]])));
  }
  const place = { ...edge, index: edge.index + 1 };
  const grown = { ...shape, parts: withRing(shape.parts, edge, ring.toSpliced(place.index, 0, drawing.onPhoto(edge.point))) };
  const gesture = reshaping(drawing, (to) => withVertex(grown, place, drawing.onPhoto(to)));
  const keep = () => {
    drawing.vertex = place;
    drawing.replace(drawing.dragged ?? grown);
  };
  return { ...gesture, click: keep, drop: keep };
}

/** A drag that is one step to undo, however long. @param {Drawing} drawing @param {(to: Point) => Shape} shapeAt @returns {Gesture} */
export function reshaping(drawing, shapeAt) {
  return {
    drag: (to) => drawing.drag(shapeAt(to)),
    drop: () => drawing.dragged && drawing.replace(drawing.dragged),
    cancel: () => drawing.drag(undefined),
  };
}
