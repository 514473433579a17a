// @ts-check
// The photo on the stage: its preview at first, and a close-up once someone zooms past the preview's pixels.

import { $ } from "../dom.js";

/** @import {Viewport} from "./viewport.js" */

/** Decoded aside, so that it can take another's place in one frame. @param {string} url */
async function load(url) {
  const image = Object.assign(new Image(), { src: url, id: "picture", alt: "The photo to label", draggable: false });
  await image.decode();
  return image;
}

export class Picture {
  #asked = false;

  /** @param {number | string} id @param {HTMLImageElement} preview */
  constructor(id, preview) {
    this.id = id;
    this.preview = preview;
  }

  /** @param {{id: number | string, url: string}} photo */
  static async of({ id, url }) {
    const preview = await load(url).catch(async () => {
      // An image does not say why it failed: the network, the login, or the file.
      const status = (await fetch(url).catch(() => null))?.status;
      throw Object.assign(new Error("The photo could not be loaded."), { status });
    });
    return new Picture(id, preview);
  }

  /** Call it after any input. If the close-up fails, the preview stays. @param {Viewport} viewport */
  async follow({ size: [width], scale, zoom }) {
    const { preview } = this;
    if (this.#asked || zoom <= 1 || preview.naturalWidth >= Math.min(width, width * scale * devicePixelRatio)) return;
    this.#asked = true;
    const closeUp = await load(`/api/v1/photos/${this.id}/close-up`).catch(() => null);
    if (!closeUp || preview !== $("#picture")) return;
    closeUp.style.cssText = preview.style.cssText;
    preview.replaceWith(closeUp);
  }
}
