// @ts-check
// Dragging out a box.

import { Refusal } from "../drawing.js";
import { encloses, rectangle } from "../geometry.js";

/** @import {Drawing} from "../drawing.js" */
/** @import {Point} from "../geometry.js" */
/** @import {Gesture, Press} from "./index.js" */

/** @param {Drawing} drawing @param {Press} press @returns {Gesture} */
export function pressRectangle(drawing, press) {
  drawing.begun = drawing.seconds;
  drawing.select();
  return {
    ...draggingBox(drawing, press, (ring) => (encloses(ring) ? drawing.add([[ring]], true) : drawing.drag(undefined))),
    click() {
      throw new Refusal("Drag from one corner of the box to the other.");
    },
  };
}

/** @param {Drawing} drawing @param {Press} press @param {(ring: Point[]) => void} onDrop @returns {Gesture} */
export function draggingBox(drawing, { point }, onDrop) {
  const start = drawing.onPhoto(point);
  let ring = rectangle(start, start);
  return {
    drag(to) {
      ring = rectangle(start, drawing.onPhoto(to));
      drawing.drag({ id: 0, tag: drawing.requireWord(), parts: [[ring]], box: true });
    },
    drop: () => onDrop(ring),
    cancel: () => drawing.drag(undefined),
  };
}
