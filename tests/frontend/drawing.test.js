import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";

import * as commands from "../../frontend/static/js/editor/commands.js";
import { Drawing, Refusal } from "../../frontend/static/js/editor/drawing.js";
import { bounds, rectangle } from "../../frontend/static/js/editor/geometry.js";
import { begin } from "../../frontend/static/js/editor/tools/index.js";

const TASK = { words: ["cow", "grass"], size: [200, 100] };
const SQUARE = rectangle([10, 10], [60, 60]);
let drawing;
beforeEach(() => (drawing = new Drawing(TASK)));

const click = (point, keys) => begin(drawing, { point, reach: 3, ...keys }).click?.();
const outline = (ring) => [...ring, ring[0]].forEach((point) => click(point));
const shapes = () => drawing.sheet.shapes.map((shape) => shape.parts);

function drag([point, ...rest], keys) {
  const gesture = begin(drawing, { point, reach: 3, ...keys });
  rest.forEach(gesture.drag);
  gesture.drop();
}

test("a polygon closes at its first point or on a double click, and is kept on the photo", () => {
  outline(SQUARE);
  [[100, -9], [250, 50], [100, 90], [100, 90]].forEach((point) => click(point));
  assert.deepEqual(shapes(), [[[SQUARE]], [[[[100, 0], [200, 50], [100, 90]]]]]);
});

test("each word keeps its layer, and switching keeps the polygon under way", () => {
  SQUARE.forEach((point) => click(point));
  commands.chooseWord(drawing, "grass");
  assert.deepEqual([drawing.layer("cow").length, drawing.unanswered], [1, ["grass"]]);
});

test("undo takes back points, then whole steps, and redo returns them", () => {
  outline(SQUARE);
  drag([[60, 60], [65, 65], [70, 75]]);
  click([150, 50]);
  drawing.undo();
  assert.deepEqual([drawing.pending, shapes()[0][0][0][2]], [[], [70, 75]]);
  drawing.undo();
  assert.deepEqual(shapes(), [[[SQUARE]]]);
  drawing.undo();
  drawing.redo();
  drawing.redo();
  assert.deepEqual(shapes()[0][0][0][2], [70, 75]);
});

test("a click on the edge of a shape that was just closed starts its neighbour", () => {
  const neighbour = [[60, 20], [90, 20], [90, 50], [60, 50]];
  outline(SQUARE);
  outline(neighbour);
  assert.deepEqual(shapes(), [[[SQUARE]], [[neighbour]]]);
});

test("a click on an edge of a shape that the user selected inserts a vertex, and Alt+click deletes one", () => {
  outline(SQUARE);
  click([60, 60]);
  click([30, 11]);
  assert.deepEqual(shapes()[0][0][0], SQUARE.toSpliced(1, 0, [30, 10]));
  click([10, 10], { alt: true });
  assert.deepEqual(shapes()[0][0][0], [[30, 10], ...SQUARE.slice(1)]);
});

test("a box stays a box when a corner or a side is dragged", () => {
  commands.chooseTool(drawing, "rectangle");
  drag([[60, 60], [10, 10]]);
  drag([[60, 60], [80, 70]]);
  drag([[10, 40], [5, 90]]);
  assert.deepEqual([drawing.selected.box, shapes()], [true, [[[rectangle([5, 10], [80, 70])]]]]);
});

test("a trace keeps only its corners", () => {
  drag([[10, 10], [35, 10], [60, 10], [60, 35], [60, 60], [10, 60], [10, 12]], { shift: true });
  assert.deepEqual(shapes(), [[[[...SQUARE, [10, 12]]]]]);
});

test("holes and parts belong to one shape, and a hole outside is refused with its points kept", () => {
  const [hole, part] = [rectangle([20, 20], [30, 30]), rectangle([100, 20], [130, 50])];
  outline(SQUARE);
  commands.chooseTool(drawing, "hole");
  assert.throws(() => outline(part), Refusal);
  assert.deepEqual(drawing.pending, part);
  commands.cancel(drawing);
  outline(hole);
  commands.chooseTool(drawing, "part");
  outline(part);
  assert.deepEqual(shapes(), [[[SQUARE, hole], [part]]]);
  for (const point of hole.slice(0, 2)) click(point, { alt: true });
  assert.deepEqual(shapes(), [[[SQUARE], [part]]]);
});

test("the smallest visible shape under the pointer is picked and moved", () => {
  outline(SQUARE);
  commands.chooseWord(drawing, "grass");
  outline(rectangle([0, 0], [200, 100]));
  commands.chooseTool(drawing, "select");
  click([30, 30]);
  drag([[30, 30], [40, 35]]);
  assert.deepEqual([drawing.word, bounds(drawing.selected.parts)], ["cow", [20, 15, 70, 65]]);
  commands.toggleHidden(drawing, ["cow"]);
  click([30, 30]);
  assert.equal(drawing.word, "grass");
});

test("a paste lands beside its twin, in place in another layer, and inside a smaller photo", () => {
  outline(SQUARE);
  commands.copy(drawing);
  commands.paste(drawing);
  commands.chooseWord(drawing, "grass");
  commands.paste(drawing);
  assert.deepEqual(shapes().map(bounds), [[10, 10, 60, 60], [14, 14, 64, 64], [10, 10, 60, 60]]);
  drawing = new Drawing({ ...TASK, size: [25, 25] });
  commands.paste(drawing);
  assert.deepEqual(shapes().map(bounds), [[0, 0, 25, 25]]);
});

test("a word is either outlined or not visible", () => {
  outline(SQUARE);
  commands.toggleAbsent(drawing, "cow");
  assert.deepEqual([shapes(), drawing.sheet.absent, drawing.word], [[], ["cow"], "grass"]);
  commands.chooseWord(drawing, "cow");
  outline(SQUARE);
  assert.deepEqual(drawing.sheet.absent, []);
});

test("words are added only where that is allowed, in the server's spelling", () => {
  assert.throws(() => commands.addWord(drawing, "hut"), Refusal);
  drawing = new Drawing({ ...TASK, addWords: true });
  commands.addWord(drawing, "  Red  Hut ");
  assert.deepEqual([drawing.word, drawing.words], ["red hut", ["cow", "grass", "red hut"]]);
});

test("a draft brings back everything, even a part that was half drawn", () => {
  outline(SQUARE);
  commands.toggleAbsent(drawing, "grass");
  commands.chooseTool(drawing, "part");
  click([100, 20]);
  const draft = drawing.toDraft();
  drawing = new Drawing({ ...TASK, draft: JSON.parse(JSON.stringify(draft)) });
  assert.deepEqual(drawing.toDraft(), draft);
  [[130, 20], [130, 50], [100, 20]].forEach((point) => click(point));
  assert.equal(shapes()[0].length, 2);
});

test("a word is spelled as the server spells it, whatever its width", () => {
  assert.deepEqual(["Ｔ－ｓｈｉｒｔ\u3000２", "ﾊﾟﾝﾀﾞ", "m²"].map(commands.cleanWord), ["t-shirt 2", "パンダ", "m²"]);
});
