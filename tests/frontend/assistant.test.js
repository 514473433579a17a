import assert from "node:assert/strict";
import { test } from "node:test";

import { cancel, chooseTool, chooseWord, nudge } from "../../frontend/static/js/editor/commands.js";
import { Drawing, Refusal } from "../../frontend/static/js/editor/drawing.js";
import { rectangle, toGeoJson } from "../../frontend/static/js/editor/geometry.js";
import { begin } from "../../frontend/static/js/editor/tools/index.js";

const square = (side) => toGeoJson([[rectangle([0, 0], [side, side])]]);

/** The server's answer is a square that grows with each click. */
function setUp() {
  const drawing = new Drawing({ words: ["cow", "grass"], size: [100, 80] });
  const [asked, refusals] = [[], []];
  chooseTool(drawing, "assist");
  drawing.assistant.onRefusal = (message) => refusals.push(message);
  drawing.assistant.ask = async (prompt) => {
    asked.push(prompt);
    if (prompt.points.at(-1)?.x === 13) throw new Error("Nothing there.");
    return { geometry: square(30 + 10 * prompt.points.length) };
  };
  const click = (point, more) => begin(drawing, { point, reach: 1, ...more }).click();
  const sides = () => drawing.sheet.shapes.map(({ tag, parts, made }) => `${tag} ${parts[0][0][2][0]} ${made}`);
  return { drawing, assistant: drawing.assistant, asked, refusals, click, sides };
}

test("clicks refine one shape, and undo takes back a click with its outline", async () => {
  const { drawing, assistant, asked, click, sides } = setUp();
  click([5, 5]);
  click([9, 9], { alt: true });
  await assistant.idle;
  assert.deepEqual(sides(), ["cow 50 assisted"]);
  assert.deepEqual(asked[1].points.map(({ inside }) => inside), [true, false]);
  drawing.undo();
  assert.deepEqual(sides(), ["cow 40 assisted"]);
  click([7, 7]);
  await assistant.idle;
  assert.deepEqual(asked[2].points.map(({ x }) => x), [5, 7]);
  assert.equal("prompt" in drawing.toDraft().regions[0], false);
});

test("someone who is quicker than the server loses nothing", async () => {
  const { drawing, assistant, click, sides } = setUp();
  click([5, 5]);
  assistant.finish();
  click([6, 6]);
  click([7, 7]);
  chooseWord(drawing, "grass");
  click([8, 8]);
  await assistant.idle;
  assert.deepEqual(sides(), ["cow 40 assisted", "cow 50 assisted", "grass 40 assisted"]);
  assert.equal(drawing.selected.tag, "grass");
});

test("an answer that comes after undo, cancel or a change by hand is dropped", async () => {
  const { drawing, assistant, click, sides } = setUp();
  for (const back of [() => drawing.undo(), () => cancel(drawing)]) {
    click([5, 5]);
    await Promise.resolve();
    back();
    await assistant.idle;
    assert.deepEqual(sides(), []);
  }
  click([5, 5]);
  await assistant.idle;
  click([6, 6]);
  nudge(drawing, [1, 0]);
  await assistant.idle;
  assert.deepEqual(sides(), ["cow 41 assisted"]);
  assert.equal(assistant.active, false);
});

test("a refusal leaves the drawing as it was", async () => {
  const { drawing, assistant, refusals, click } = setUp();
  assert.throws(() => click([5, 5], { alt: true }), Refusal);
  click([5, 5]);
  await assistant.idle;
  const { sheet } = drawing;
  assert.throws(() => click([101, 5]), /outside the photo/);
  const flat = begin(drawing, { point: [5, 5], reach: 1 });
  flat.drag([50, 5]);
  assert.throws(() => flat.drop(), /box is empty/);
  click([13, 5]);
  await assistant.idle;
  assert.deepEqual(refusals, ["Nothing there."]);
  assert.equal(drawing.sheet, sheet);
  assert.equal(assistant.marks.clicks.length, 1);
});

test("the view grows but never shrinks while one object is outlined", async () => {
  const { assistant, asked, click } = setUp();
  for (const view of [[0, 0, 20, 20], [5, 5, 10, 30], undefined, [5, 5, 10, 10]]) click([6, 6], { view });
  await assistant.idle;
  assert.deepEqual(asked.map(({ view }) => view), [[0, 0, 20, 20], [0, 0, 20, 30], undefined, undefined]);
});

test("proposals fill only empty layers, and are no longer accepted once changed or redone", async () => {
  const { drawing, assistant, click, sides } = setUp();
  const proposed = ["cow", "grass"].map((tag) => ({ tag, geometry: square(20), made: "accepted" }));
  drawing.propose(proposed);
  drawing.propose(proposed);
  assert.deepEqual(sides(), ["cow 20 accepted", "grass 20 accepted"]);
  nudge(drawing, [1, 0]);
  chooseWord(drawing, "grass");
  click([9, 9]);
  await assistant.idle;
  assert.deepEqual(sides(), ["cow 21 assisted", "grass 40 assisted"]);
});

test("proposals that arrive during a drag leave it, and its word, alone", () => {
  const { drawing, sides } = setUp();
  const [cow, grass] = ["cow", "grass"].map((tag) => ({ tag, geometry: square(20), made: "accepted" }));
  const drag = (tool, from, to, arriving) => {
    chooseTool(drawing, tool);
    const gesture = begin(drawing, { point: from, reach: 1 });
    gesture.drag(to);
    drawing.propose(arriving);
    gesture.drop();
  };
  drag("rectangle", [0, 0], [30, 30], [cow]);
  drag("select", [15, 15], [20, 15], [grass]);
  assert.deepEqual(sides(), ["cow 35 undefined", "grass 20 accepted"]);
  assert.equal(drawing.dragged, undefined);
});

test("proposals that arrive late leave undo and redo to the user's own steps", () => {
  const { drawing, sides } = setUp();
  drawing.add([[[[0, 0], [30, 0], [30, 30], [0, 30]]]]);
  drawing.undo();
  drawing.propose(["cow", "grass"].map((tag) => ({ tag, geometry: square(20), made: "accepted" })));
  drawing.redo();
  assert.deepEqual(sides(), ["cow 30 undefined", "grass 20 accepted"]);
  drawing.undo();
  assert.deepEqual([sides(), drawing.past], [["cow 20 accepted", "grass 20 accepted"], []]);
});
