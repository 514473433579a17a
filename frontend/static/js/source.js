// Shows the part of the photo that a tag came from, by shading the rest.

export function drawSource(svg, geometry) {
  if (!geometry) return svg.replaceChildren();
  const rings = geometry.type === "Polygon" ? geometry.coordinates : geometry.coordinates.flat();
  const outline = rings.map((ring) => `M${ring.join(" ")}Z`).join("");
  const { width, height } = svg.viewBox.baseVal;
  svg.replaceChildren(path("shade", `M0 0H${width}V${height}H0Z${outline}`), path("edge", outline));
}

function path(name, d) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", "path");
  element.setAttribute("class", name);
  element.setAttribute("d", d);
  return element;
}
