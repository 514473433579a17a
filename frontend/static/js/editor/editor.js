// @ts-check
// The editor: one drawing at a time, joined to the stage, the panel, the keys and the buttons.

import { $, toast } from "../dom.js";
import { Canvas } from "./canvas.js";
import * as commands from "./commands.js";
import { Drawing, Refusal } from "./drawing.js";
import { listenForKeys } from "./keys.js";
import { Outlining } from "./outlining.js";
import { drawPanel, matchingWords } from "./panel.js";
import { Picture } from "./picture.js";
import { Pointers } from "./pointers.js";
import { closePolygon } from "./tools/polygon.js";
import { Viewport } from "./viewport.js";

/** @import {Tool} from "./drawing.js" */

// A longer silence is a break, not work.
const IDLE_SECONDS = 30;

export class Editor {
  drawing = new Drawing({ words: [], size: [1, 1] });
  viewport = new Viewport([1, 1]);
  /** @type {Canvas} */ canvas = new Canvas(this);
  /** @type {Pointers} */ pointers = new Pointers($("#stage"), this);
  /** @type {Outlining} */ #outlining = new Outlining(this);
  /** @type {Picture | undefined} */ #picture;
  #lastInput = performance.now();

  /** @param {{onEdit: () => void, onSubmit: () => void}} handlers */
  constructor(handlers) {
    this.handlers = handlers;
    listenForKeys(this);
    new ResizeObserver(() => this.#fitStage()).observe($("#stage"));
    for (const button of document.querySelectorAll("[data-command], [data-tool]")) {
      const name = button.getAttribute("data-command") ?? button.getAttribute("data-tool") ?? "";
      button.addEventListener("click", () => this.attempt(() => this.run(name)));
    }
    this.#listenForWords();
  }

  /** Resolves when the photo is on the screen. @param {Drawing} drawing @param {{id: number | string, url: string}} photo */
  async open(drawing, photo) {
    this.#picture = await Picture.of(photo); // First, so that new words never show over the last photo.
    this.pointers.cancel();
    $("#picture").replaceWith(this.#picture.preview);
    if (!drawing.pending.length && ["assist", "rectangle", "trace"].includes(this.drawing.tool)) drawing.tool = this.drawing.tool;
    [this.drawing, this.viewport, this.#lastInput] = [drawing, new Viewport(drawing.size), performance.now()];
    drawing.onChange = (change) => {
      if (drawing !== this.drawing) return; // An answer can come after its photo has been left.
      this.canvas.repaint(change !== "drag");
      if (change !== "drag") drawPanel(this);
      if (change === "edit") this.handlers.onEdit();
    };
    $("#find").value = "";
    $("#editor").inert = false;
    $("#loading").hidden = true;
    this.#fitStage();
    drawing.onChange("view");
    this.#outlining.open(photo.id);
  }

  /** Every input comes through here, which counts the time at work and shows refusals. @param {() => unknown} action */
  attempt(action) {
    const now = performance.now();
    this.drawing.seconds += Math.min(IDLE_SECONDS, (now - this.#lastInput) / 1000);
    this.#lastInput = now;
    try {
      action();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      toast(error.message);
    }
    this.canvas.repaint();
    this.#outlining.follow();
    this.#picture?.follow(this.viewport);
  }

  /** @param {string} name A command's, or a tool's. */
  run(name) {
    const { drawing, viewport } = this;
    const interrupted = !name.startsWith("zoom") && this.pointers.cancel();
    /** @type {Record<string, () => unknown>} */
    const actions = {
      undo: () => drawing.undo(),
      redo: () => drawing.redo(),
      copy: () => commands.copy(drawing),
      paste: () => commands.paste(drawing),
      close: () => (drawing.assistant.active ? drawing.assistant.finish() : closePolygon(drawing)),
      subtract: () => {
        drawing.assistant.subtracts = !drawing.assistant.subtracts;
        drawing.onChange("view");
      },
      cancel: () => interrupted || commands.cancel(drawing),
      remove: () => commands.removeSmallest(drawing),
      removeShape: () => commands.removeShape(drawing),
      absent: () => commands.toggleAbsent(drawing, drawing.requireWord()),
      hideAll: () => commands.toggleHidden(drawing, drawing.words),
      zoomIn: () => viewport.zoomBy(1.5),
      zoomOut: () => viewport.zoomBy(1 / 1.5),
      fit: () => viewport.fit(),
      help: () => $("#keys").showModal(),
      guide: () => $("#guide").showModal(),
      submit: () => {
        commands.finishPending(drawing);
        if (drawing.assistant.waiting.length) drawing.assistant.idle.then(() => drawing === this.drawing && this.handlers.onSubmit());
        else this.handlers.onSubmit();
      },
    };
    if (name in actions) actions[name]();
    else commands.chooseTool(drawing, /** @type {Tool} */ (name));
  }

  /** Selects the region that the server's refusal names. @param {string} message */
  pointAt(message) {
    const shape = this.drawing.sheet.shapes[Number(/^Region (\d+)/.exec(message)?.[1]) - 1];
    if (shape) this.drawing.select(shape);
  }

  #fitStage() {
    this.viewport.resize([$("#stage").clientWidth, $("#stage").clientHeight]);
    this.canvas.repaint();
  }

  #listenForWords() {
    const find = $("#find");
    /** @param {string} [word] */
    const leave = (word) => {
      if (word) this.attempt(() => commands.addWord(this.drawing, word));
      find.value = "";
      $("#stage").focus({ preventScroll: true });
      drawPanel(this);
    };
    find.addEventListener("input", () => drawPanel(this));
    find.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => event.key === "Escape" && leave());
    find.form.addEventListener("submit", (/** @type {Event} */ event) => {
      event.preventDefault();
      leave(find.value.trim() && (matchingWords(this.drawing)[0] ?? find.value));
    });
    $("#add-word").addEventListener("click", () => leave(find.value));
    $("#words").addEventListener("click", () => find.value && leave());
  }
}
