import assert from "node:assert/strict";
import { test } from "node:test";

import { Marks } from "../../frontend/static/js/search/marks.js";
import { narrowed, quoted, starts } from "../../frontend/static/js/search/query.js";

test("a tag is quoted only where it must be", () => {
  assert.deepEqual(["café", "or", "polar bear", '5" nail'].map(quoted), ["café", '"or"', '"polar bear"', '"5\\" nail"']);
});

test("completion starts at the last word, the one before it, or an open quote", () => {
  const typed = (text) => starts(text).map((start) => text.slice(start));
  assert.deepEqual(typed("snow polar be"), ["polar be", "be"]);
  assert.deepEqual(typed('"sea ice" -peo'), ["peo"]);
  assert.deepEqual(typed('snow "polar b'), ['"polar b']);
  assert.deepEqual(["", "snow ", '"sea ice"', "snow -"].flatMap(typed), []);
});

test("a related word narrows every alternative", () => {
  assert.equal(narrowed('cat or "this or that"', "sea ice"), 'cat, "sea ice" or "this or that", "sea ice"');
  assert.equal(narrowed("beach without cats or dogs", "sky"), "beach without cats or dogs, sky");
  assert.equal(narrowed("cat without collar OR dog", "sky"), "cat without collar, sky OR dog, sky");
  assert.equal(narrowed("", "sky"), "sky");
});

test("a tick toggles, and runs from the last one", () => {
  const hits = [1, 2, 3, 4].map((id) => ({ id }));
  const marks = new Marks(() => {});
  marks.toggle(hits[3], true);
  marks.toggle(hits[1], true, hits);
  marks.toggle(hits[2], false);
  marks.toggle(hits[3], true);
  assert.deepEqual(hits.map((hit) => marks.of(hit)), [undefined, true, false, undefined]);
});
