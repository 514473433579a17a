// @ts-check
// Painting a drawing. The selected shape has a layer of its own, so a drag repaints one shape however many there are.

import { $ } from "../dom.js";
import { distance, nearest, pathOf, rectangle, spaced } from "./geometry.js";
import { colour, set, svg } from "./svg.js";

/** @import {Click} from "./assistant.js" */
/** @import {Drawing, Shape} from "./drawing.js" */
/** @import {Editor} from "./editor.js" */
/** @import {Point} from "./geometry.js" */
/** @import {Viewport} from "./viewport.js" */

const REACH = 8;
// A shape with more vertices is painted only as finely as the screen can show.
const DENSE = 300;

/** Strokes of no length with round caps: all the handles are one element. @param {(Point | undefined)[]} points */
const dots = (points) => points.map((point) => (point ? `M${point}h0` : "")).join("");

/** @param {Shape | undefined} shape */
const styleOf = (shape) => (shape?.made === "accepted" ? "shape proposed" : "shape");

export class Canvas {
  /** @type {Map<Shape, Element>} */ #painted = new Map();
  /** @type {Point | undefined} */ #cursor;
  #frame = 0;
  #stale = true;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /** @param {Point | undefined} point */
  hover(point) {
    this.#cursor = point;
    this.repaint();
  }

  /** At the next frame, however often it is asked. */
  repaint(everything = false) {
    this.#stale ||= everything;
    if (this.#frame) return;
    this.#frame = requestAnimationFrame(() => {
      const { drawing, viewport } = this.editor;
      const matrix = `matrix(${viewport.scale},0,0,${viewport.scale},${viewport.offset})`;
      const [width, height] = drawing.size.map((side) => `${side * viewport.scale}px`);
      Object.assign($("#picture").style, { width, height, translate: viewport.offset.map((each) => `${each}px`).join(" ") });
      for (const layer of ["#resting", "#live"]) set($(layer), { transform: matrix });
      const zoom = `${Math.round(viewport.zoom * 100)}%`;
      if ($("#zoom").textContent !== zoom) $("#zoom").textContent = zoom;
      if (this.#stale) this.#paintResting(drawing);
      this.#paintLive(drawing, viewport);
      [this.#frame, this.#stale] = [0, false];
    });
  }

  /** @param {Drawing} drawing */
  #paintResting(drawing) {
    const { words, hidden, selectedId } = drawing;
    const wanted = new Set(drawing.sheet.shapes.filter((shape) => shape.id !== selectedId && !hidden.has(shape.tag)));
    for (const [shape, path] of this.#painted) {
      if (!wanted.has(shape) && this.#painted.delete(shape)) path.remove();
    }
    for (const shape of wanted) {
      const path = this.#painted.get(shape) ?? $("#resting").appendChild(svg("path", { d: pathOf(shape.parts) }));
      set(path, { class: `${styleOf(shape)} ${colour(words.indexOf(shape.tag))}${shape.tag === drawing.word ? "" : " faint"}` });
      this.#painted.set(shape, path);
    }
    set($("#live"), { class: colour(words.indexOf(drawing.word ?? "")) });
    this.#paintMarks(drawing);
  }

  /** @param {Drawing} drawing */
  #paintMarks({ assistant }) {
    const { clicks, boxes } = assistant.marks;
    /** @param {Click[]} some */
    const at = (some) => ({ d: dots(some.map(({ x, y }) => [x, y])) });
    set($("#bounds"), { d: pathOf(boxes.map(([left, top, right, bottom]) => [rectangle([left, top], [right, bottom])])) });
    set($("#marks"), at(clicks));
    set($("#inside"), at(clicks.filter(({ inside }) => inside)));
    set($("#outside"), at(clicks.filter(({ inside }) => !inside)));
    $("#stage").ariaBusy = String(assistant.waiting.length > 0);
  }

  /** @param {Drawing} drawing @param {Viewport} viewport */
  #paintLive(drawing, viewport) {
    const reach = REACH / viewport.scale;
    const { pending, vertex, tool } = drawing;
    const parts = (drawing.dragged ?? drawing.selected)?.parts ?? [];
    const cursor = this.#cursor && drawing.onPhoto(this.#cursor);
    const editable = !drawing.busy && ["select", "assist", "polygon", "rectangle"].includes(tool);
    const closing = cursor && pending.length > 2 && distance(cursor, pending[0]) < reach ? pending[0] : undefined;
    const handle = cursor && editable && (nearest(parts, cursor, reach, "vertex") ?? nearest(parts, cursor, reach * 0.6, "edge"));
    const chosen = vertex && parts[vertex.part]?.[vertex.ring]?.[vertex.index];
    const vertices = editable ? parts.flat(2) : pending;
    const handles = dots(vertices.length > DENSE ? spaced(vertices.filter((point) => viewport.shows(point)), 2 * reach) : vertices);
    const outline = parts.map((rings) => rings.map((ring) => (ring.length > DENSE ? spaced(ring, reach / 4) : ring)));

    set($("#selection"), { d: pathOf(outline), class: styleOf(drawing.dragged ?? drawing.selected) });
    set($("#pending"), { d: pending.length ? `M${[...pending, closing ?? cursor ?? []].join(" ")}` : "" });
    set($("#rims"), { d: handles });
    set($("#handles"), { d: handles });
    set($("#chosen"), { d: dots([chosen, closing, handle ? handle.point : undefined]) });
    set($("#stage"), { "data-cursor": handle || closing ? "handle" : tool });
  }
}
