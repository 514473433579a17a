import assert from "node:assert/strict";
import { test } from "node:test";

import * as geometry from "../../frontend/static/js/editor/geometry.js";
import { Viewport } from "../../frontend/static/js/editor/viewport.js";

const { rectangle } = geometry;
const ring = [[rectangle([0, 0], [10, 10]), rectangle([4, 4], [6, 6])]];
const near = (a, b) => assert.ok(geometry.distance(a, b) < 1e-9, `${a} is not ${b}`);

test("a hole is outside, and both halves of a bow-tie are inside", () => {
  assert.deepEqual([[2, 2], [5, 5], [11, 5]].map((point) => geometry.contains(ring, point)), [true, false, false]);
  const bowTie = [[0, 0], [10, 10], [10, 0], [0, 10]];
  assert.ok(geometry.encloses(bowTie) && geometry.inRing(bowTie, [1, 5]) && geometry.inRing(bowTie, [9, 5]));
  assert.ok(!geometry.encloses([[0, 0], [1, 1], [3, 3]]));
});

test("the nearest vertex or edge is found only within reach", () => {
  assert.deepEqual(geometry.nearest(ring, [6.2, 6], 1, "vertex"), { part: 0, ring: 1, index: 2, point: [6, 6] });
  assert.deepEqual(geometry.nearest(ring, [-0.5, 3], 1, "edge"), { part: 0, ring: 0, index: 3, point: [0, 3] });
  assert.equal(geometry.nearest(ring, [2, 2], 1, "edge"), undefined);
});

test("a simplified trace has few points and stays within the tolerance", () => {
  const circle = Array.from({ length: 1000 }, (_, i) => [100 * Math.cos(i / 160), 100 * Math.sin(i / 160)]);
  const fewer = geometry.simplify(circle, 1);
  assert.ok(fewer.length <= 40);
  assert.ok(circle.every((point) => geometry.nearest([[fewer]], point, 1, "edge")));
});

test("crowded points are thinned, and one that is pulled away is not", () => {
  assert.deepEqual(geometry.spaced([[0, 0], [1, 0], [1, 9], [2, 0], [3, 0], [6, 0]], 3), [[0, 0], [1, 9], [2, 0], [6, 0]]);
});

test("a move stops at the photo's edge without bending the shape", () => {
  assert.deepEqual(geometry.bounds(geometry.shifted(ring, [500, -5], [100, 80])), [90, 0, 100, 10]);
});

test("GeoJSON is closed on the way out and opened on the way in", () => {
  for (const parts of [ring, [...ring, [rectangle([20, 20], [30, 30])]]]) {
    assert.deepEqual(geometry.fromGeoJson(geometry.toGeoJson(parts)), parts);
  }
  assert.equal(geometry.toGeoJson(ring).coordinates[0].length, 5);
});

test("a hole is painted against its outer ring", () => {
  assert.equal(geometry.pathOf(ring), "M0,0 10,0 10,10 0,10ZM4,6 6,6 6,4 4,4Z");
});

test("zooming keeps the point under the cursor, and the photo cannot be lost", () => {
  const view = new Viewport([4000, 3000]);
  view.resize([800, 500]);
  near(view.toPhoto([400, 250]), [2000, 1500]);
  const before = view.toPhoto([300, 120]);
  view.zoomBy(7, [300, 120]);
  near(view.toPhoto([300, 120]), before);
  view.pan([1e6, 1e6]);
  assert.ok(view.toPhoto([800, 500]).every((each) => each > 0));
});
