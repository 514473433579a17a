// @ts-check
// Zoom and pan: a point of the photo is at `point * scale + offset` on the stage.

import { clamp } from "./geometry.js";

/** @import {Box} from "./assistant.js" */
/** @import {Point} from "./geometry.js" */

// Room around the photo, where a click lands exactly on its edge.
const MARGIN = 18;
const MAX_ZOOM = 40;
// This much of the photo always stays on the stage.
const KEPT = 60;

export class Viewport {
  scale = 1;
  /** @type {Point} */ offset = [0, 0];
  /** @type {Point} */ #stage = [1, 1];
  #fitted = true;

  /** @param {Point} size */
  constructor(size) {
    this.size = size;
  }

  /** 1 when the whole photo just fits. */
  get zoom() {
    return this.scale / this.#fitScale();
  }

  /** The part of the photo that is on the stage, unless that is all of it. @returns {Box | undefined} */
  get view() {
    const [from, to] = [this.toPhoto([0, 0]), this.toPhoto(this.#stage)];
    const [left, top] = this.#each((axis) => Math.max(0, Math.floor(from[axis])));
    const [right, bottom] = this.#each((axis) => Math.min(this.size[axis], Math.ceil(to[axis])));
    return this.zoom > 1 && (right - left) * (bottom - top) < this.size[0] * this.size[1] ? [left, top, right, bottom] : undefined;
  }

  /** @param {Point} stage */
  resize(stage) {
    this.#stage = stage;
    if (this.#fitted) this.fit();
    else this.pan([0, 0]);
  }

  fit() {
    this.scale = this.#fitScale();
    this.offset = this.#each((axis) => (this.#stage[axis] - this.size[axis] * this.scale) / 2);
    this.#fitted = true;
  }

  /** The photo's point that is under `at` stays there. @param {number} factor @param {Point} at */
  zoomBy(factor, at = this.#each((axis) => this.#stage[axis] / 2)) {
    const [under, fit] = [this.toPhoto(at), this.#fitScale()];
    this.scale = clamp(this.scale * factor, fit / 2, Math.max(fit * MAX_ZOOM, 8));
    this.offset = this.#each((axis) => at[axis] - under[axis] * this.scale);
    this.pan([0, 0]);
  }

  /** @param {Point} by */
  pan(by) {
    const [stage, { size, scale, offset }] = [this.#stage, this];
    this.offset = this.#each((axis) => clamp(offset[axis] + by[axis], KEPT - size[axis] * scale, stage[axis] - KEPT));
    this.#fitted = false;
  }

  /** @param {Point} at */
  toPhoto(at) {
    return this.#each((axis) => (at[axis] - this.offset[axis]) / this.scale);
  }

  /** Whether a point of the photo is on the stage. @param {Point} point */
  shows(point) {
    return point.every((value, axis) => Math.abs(value * this.scale + this.offset[axis] - this.#stage[axis] / 2) <= this.#stage[axis] / 2);
  }

  #fitScale() {
    return Math.min(...this.#each((axis) => Math.max(1, this.#stage[axis] - 2 * MARGIN) / this.size[axis]));
  }

  /** @param {(axis: number) => number} value @returns {Point} */
  #each(value) {
    return [value(0), value(1)];
  }
}
