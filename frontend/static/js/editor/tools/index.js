// @ts-check
// A tool turns a press into a gesture. A new tool is one file and one line here.

import { pressAssist } from "./assist.js";
import { pressHandle } from "./handles.js";
import { pressPolygon, pressTrace } from "./polygon.js";
import { pressRectangle } from "./rectangle.js";
import { pressSelect } from "./select.js";

/** @import {Box} from "../assistant.js" */
/** @import {Drawing, Tool} from "../drawing.js" */
/** @import {Point} from "../geometry.js" */
/**
 * `reach` is in the photo's pixels, and `view` is the part of it that is zoomed in on.
 * @typedef {{point: Point, reach: number, view?: Box, shift?: boolean, alt?: boolean}} Press
 */
/**
 * A press ends in `click` or, if the pointer has moved, in `drop`. With no `drag`, moving pans the photo.
 * @typedef {{click?: () => void, drag?: (to: Point) => void, drop?: () => void, cancel?: () => void}} Gesture
 */

/** @type {Record<Tool, (drawing: Drawing, press: Press) => Gesture>} */
const TOOLS = {
  select: pressSelect,
  assist: pressAssist,
  polygon: pressPolygon,
  rectangle: pressRectangle,
  trace: pressTrace,
  hole: pressPolygon,
  part: pressPolygon,
};

/** The selected shape can be reshaped without changing tools. @param {Drawing} drawing @param {Press} press */
export function begin(drawing, press) {
  const drawsAnew = drawing.busy || press.shift || ["trace", "hole", "part"].includes(drawing.tool);
  const handle = !drawsAnew && pressHandle(drawing, press);
  if (!handle) return TOOLS[drawing.tool](drawing, press);
  // A click on the edge of a shape that was just closed starts its neighbour. Pressing a vertex has selected the shape.
  const startsNeighbour = drawing.justDrawn && ["polygon", "assist"].includes(drawing.tool) && !press.alt;
  return startsNeighbour ? { ...handle, click: TOOLS[drawing.tool](drawing, press).click } : handle;
}
