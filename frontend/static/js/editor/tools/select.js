// @ts-check
// Picking a shape and moving it.

import { contains, nearest, shifted, signedArea } from "../geometry.js";
import { reshaping } from "./handles.js";

/** @import {Drawing, Shape} from "../drawing.js" */
/** @import {Gesture, Press} from "./index.js" */

/** @param {Drawing} drawing @param {Press} press @returns {Gesture} */
export function pressSelect(drawing, { point, reach }) {
  const shown = drawing.sheet.shapes.filter((shape) => !drawing.hidden.has(shape.tag));
  const hit = shown.filter(({ parts }) => contains(parts, point) || nearest(parts, point, reach / 2, "edge"));
  // The smallest, or a shape that lies inside another could never be picked.
  const [smallest] = hit.sort((a, b) => size(a) - size(b));
  if (!smallest) return { click: () => drawing.select() };
  const shape = hit.find((each) => each.id === drawing.selectedId) ?? smallest;
  drawing.select(shape);
  return {
    ...reshaping(drawing, ([x, y]) => ({ ...shape, parts: shifted(shape.parts, [x - point[0], y - point[1]], drawing.size) })),
    click: () => drawing.select(smallest),
  };
}

/** @param {Shape} shape */
const size = (shape) => shape.parts.reduce((sum, [outer]) => sum + Math.abs(signedArea(outer)), 0);
