// @ts-check
// Geometry in pixels of the upright, full-size photo. Rings are open: the last point is not the first again.

/** @typedef {[number, number]} Point */
/** @typedef {Point[][][]} Parts Each part is an outer ring, then its holes. */
/** @typedef {{part: number, ring: number, index: number}} Place A vertex, or the edge that starts at it. */
/** @typedef {{type: string, coordinates: any}} GeoJson */

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** @type {(a: Point, b: Point) => Point[]} */
export function rectangle(a, b) {
  const [left, top, right, bottom] = bounds([[[a, b]]]);
  return [[left, top], [right, top], [right, bottom], [left, bottom]];
}

/** @param {Parts} parts @returns {[number, number, number, number]} Left, top, right and bottom. */
export function bounds(parts) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of parts.flat(2)) {
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  }
  return [left, top, right, bottom];
}

/** Positive if the ring runs clockwise on the screen. @param {Point[]} ring */
export function signedArea(ring) {
  return ring.reduce((sum, a, i) => sum + cross([0, 0], a, ring[(i + 1) % ring.length]), 0) / 2;
}

/** Whether the points enclose anything. A bow-tie does, though its signed area may be zero. @param {Point[]} ring */
export function encloses(ring) {
  return ring.some((point, i) => i > 1 && Math.abs(cross(ring[0], ring[i - 1], point)) > 1e-6);
}

/** By winding number, as the server repairs a ring that crosses itself. @type {(ring: Point[], p: Point) => boolean} */
export function inRing(ring, p) {
  let winding = 0;
  ring.forEach((a, i) => {
    const b = ring[(i + 1) % ring.length];
    if (a[1] <= p[1] && b[1] > p[1] && cross(a, b, p) > 0) winding += 1;
    if (a[1] > p[1] && b[1] <= p[1] && cross(a, b, p) < 0) winding -= 1;
  });
  return winding !== 0;
}

/** @type {(parts: Parts, point: Point) => boolean} */
export const contains = (parts, point) =>
  parts.some(([outer, ...holes]) => inRing(outer, point) && !holes.some((hole) => inRing(hole, point)));

/** @type {(point: Point, a: Point, b: Point) => Point} */
function ontoEdge(point, a, b) {
  const [dx, dy] = [b[0] - a[0], b[1] - a[1]];
  const along = clamp(((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return [a[0] + along * dx, a[1] + along * dy];
}

/**
 * The nearest vertex, or the nearest point of an edge, within `reach`.
 * @param {Parts} parts @param {Point} point @param {number} reach @param {"vertex" | "edge"} kind
 */
export function nearest(parts, point, reach, kind) {
  /** @type {(Place & {point: Point}) | undefined} */
  let best;
  for (const [part, rings] of parts.entries()) {
    for (const [ring, points] of rings.entries()) {
      for (const [index, a] of points.entries()) {
        const on = kind === "vertex" ? a : ontoEdge(point, a, points[(index + 1) % points.length]);
        const away = distance(on, point);
        if (away <= reach) [best, reach] = [{ part, ring, index, point: on }, away];
      }
    }
  }
  return best;
}

/** Ramer–Douglas–Peucker: the fewest points that stay within `tolerance`. @param {Point[]} line @param {number} tolerance */
export function simplify(line, tolerance) {
  const kept = new Set([0, line.length - 1]);
  const spans = [[0, line.length - 1]];
  for (const [first, last] of spans) {
    let [worst, error] = [0, tolerance];
    for (let i = first + 1; i < last; i += 1) {
      const away = distance(line[i], ontoEdge(line[i], line[first], line[last]));
      if (away > error) [worst, error] = [i, away];
    }
    if (!worst) continue;
    kept.add(worst);
    spans.push([first, worst], [worst, last]);
  }
  return line.filter((_, i) => kept.has(i));
}

/** Leaves out each point that is within `gap` of the last one kept. @param {Point[]} points @param {number} gap */
export function spaced(points, gap) {
  let last = points[0];
  return points.filter((point, i) => {
    if (i && Math.abs(point[0] - last[0]) < gap && Math.abs(point[1] - last[1]) < gap) return false;
    last = point;
    return true;
  });
}

/** @type {(parts: Parts, change: (point: Point) => Point) => Parts} */
export const mapPoints = (parts, change) => parts.map((rings) => rings.map((ring) => ring.map(change)));

/** Moves as far as the photo allows. @type {(parts: Parts, by: Point, size: Point) => Parts} */
export function shifted(parts, by, size) {
  const [left, top, right, bottom] = bounds(parts);
  const [dx, dy] = [clamp(by[0], -left, size[0] - right), clamp(by[1], -top, size[1] - bottom)];
  return mapPoints(parts, ([x, y]) => rounded([x + dx, y + dy]));
}

/** @type {(point: Point) => Point} */
export const rounded = ([x, y]) => [Math.round(x * 100) / 100, Math.round(y * 100) / 100];

/** @type {(parts: Parts, place: Place, points: Point[]) => Parts} */
export const withRing = (parts, { part, ring }, points) => parts.with(part, parts[part].with(ring, points));

/** Holes run against their outer ring, so that the non-zero fill rule leaves them empty. @param {Parts} parts */
export function pathOf(parts) {
  const wound = parts.flatMap((rings) => rings.map((ring, i) => (signedArea(ring) > 0 === !i ? ring : ring.toReversed())));
  return wound.map((ring) => `M${ring.join(" ")}Z`).join("");
}

/** @type {(parts: Parts) => GeoJson} */
export function toGeoJson(parts) {
  const closed = parts.map((rings) => rings.map((ring) => [...ring, ring[0]]));
  return closed.length === 1 ? { type: "Polygon", coordinates: closed[0] } : { type: "MultiPolygon", coordinates: closed };
}

/** @param {GeoJson} geometry @returns {Parts} */
export function fromGeoJson({ type, coordinates }) {
  /** @type {Parts} */
  const parts = type === "Polygon" ? [coordinates] : coordinates;
  return parts.map((rings) => rings.map((ring) => (distance(ring[0], ring[ring.length - 1]) ? ring : ring.slice(0, -1))));
}

/** @type {(o: Point, a: Point, b: Point) => number} */
const cross = (o, a, b) => (a[0] - o[0]) * (b[1] - o[1]) - (a[1] - o[1]) * (b[0] - o[0]);
