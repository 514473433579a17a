// Shows the part of the photo that a tag came from, by shading the rest.

import { fromGeoJson, pathOf } from "./editor/geometry.js";
import { svg } from "./editor/svg.js";

export function drawSource(overlay, geometry) {
  if (!geometry) return overlay.replaceChildren();
  const outline = pathOf(fromGeoJson(geometry));
  const { width, height } = overlay.viewBox.baseVal;
  overlay.replaceChildren(
    svg("path", { class: "shade", d: `M0 0H${width}V${height}H0Z${outline}` }),
    svg("path", { class: "edge", d: outline }),
  );
}
