// @ts-check
// Clicking an object, or dragging a box around it, to have it outlined.

import { Refusal } from "../drawing.js";
import { bounds, rounded } from "../geometry.js";
import { draggingBox } from "./rectangle.js";

/** @import {Drawing} from "../drawing.js" */
/** @import {Gesture, Press} from "./index.js" */

/** @param {Drawing} drawing @param {Press} press @returns {Gesture} */
export function pressAssist(drawing, press) {
  const { assistant } = drawing;
  const { point, view, alt } = press;
  return {
    ...draggingBox(drawing, press, (ring) => {
      drawing.drag(undefined);
      const box = bounds([[ring]]);
      if (Math.min(box[2] - box[0], box[3] - box[1]) < 1) throw new Refusal("That box is empty. Drag it around the object.");
      assistant.mark({ box, view });
    }),
    click() {
      const [[x, y], inside] = [rounded(point), !alt && !(assistant.active && assistant.subtracts)];
      if (String(drawing.onPhoto(point)) !== String([x, y])) throw new Refusal("That click is outside the photo.");
      if (!inside && !assistant.active) throw new Refusal("Start with a click inside the object, or a box around it.");
      assistant.mark({ click: { x, y, inside }, view });
    },
  };
}
