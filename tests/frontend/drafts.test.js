import assert from "node:assert/strict";
import { test } from "node:test";

import { combine, reconcile, Shelf } from "../../frontend/static/js/editor/drafts.js";

const draft = (...tags) => ({ regions: tags.map((tag) => ({ tag, geometry: { coordinates: [] } })), absent: [] });
const tags = ({ regions }) => regions.map(({ tag }) => tag).sort();

class Storage extends Map {
  getItem = this.get;
  setItem = this.set;
  removeItem = this.delete;
  key = (index) => [...this.keys()][index];
  get length() {
    return this.size;
  }
}

test("unsent work wins over the draft that it grew from, and meets a newer one as a conflict", () => {
  const kept = { draft: draft("cow"), version: 1, dirty: true };
  assert.deepEqual(reconcile(kept, draft(), 1), { draft: kept.draft, dirty: true, rival: undefined });
  assert.deepEqual(reconcile(kept, draft("sky"), 2).rival, draft("sky"));
  assert.deepEqual(reconcile(kept, draft("cow"), 2), { draft: kept.draft, dirty: false });
  assert.deepEqual(reconcile({ ...kept, dirty: false }, draft("sky"), 2).draft, draft("sky"));
  assert.deepEqual(reconcile({ ...kept, dirty: false }, null, 2).draft, kept.draft);
});

test("combining keeps each region once, and a drawing beats an absence", () => {
  const both = combine({ ...draft("cow"), absent: ["sky", "hut"] }, draft("cow", "sky"));
  assert.deepEqual([tags(both), both.absent], [["cow", "sky"], ["hut"]]);
});

test("two offline tabs do not overwrite each other, and another user sees neither", () => {
  const storage = new Storage();
  for (const tag of ["cow", "sky"]) new Shelf(storage, "1").put("7", { draft: draft(tag), version: 0, dirty: true });
  const shelf = new Shelf(storage, "1");
  assert.deepEqual([shelf.names(), tags(shelf.get("7").draft)], [["7"], ["cow", "sky"]]);
  assert.deepEqual(new Shelf(storage, "11").names(), []);
  shelf.remove("7");
  assert.equal(storage.size, 0);
});

test("a full or blocked storage is reported, not thrown", () => {
  const full = Object.assign(new Storage(), { setItem: () => assert.fail("full") });
  for (const storage of [full, undefined]) assert.equal(new Shelf(storage, "1").put("7", { draft: draft() }), false);
});
