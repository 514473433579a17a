// @ts-check
// Dragging out a box.

import { Refusal } from "../drawing.js";
import { encloses, rectangle } from "../geometry.js";

/** @import {Drawing} from "../drawing.js" */
/** @import {Gesture, Press} from "./index.js" */

/** @param {Drawing} drawing @param {Press} press @returns {Gesture} */
export function pressRectangle(drawing, { point }) {
  const start = drawing.onPhoto(point);
  let ring = rectangle(start, start);
  drawing.begun = drawing.seconds;
  drawing.select();
  return {
    click() {
      throw new Refusal("Drag from one corner of the box to the other.");
    },
    drag(to) {
      ring = rectangle(start, drawing.onPhoto(to));
      drawing.drag({ id: 0, tag: drawing.requireWord(), parts: [[ring]], box: true });
    },
    drop: () => (encloses(ring) ? drawing.add([[ring]], true) : drawing.drag(undefined)),
    cancel: () => drawing.drag(undefined),
  };
}
