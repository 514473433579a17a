// @ts-check
// The list of words, the toolbar's state and the hint.

import { $, el } from "../dom.js";
import { chooseWord, cleanWord, finishPending, toggleAbsent, toggleHidden } from "./commands.js";
import { colour, svg } from "./svg.js";

/** @import {Drawing} from "./drawing.js" */
/** @import {Editor} from "./editor.js" */

/** The words that match what is typed, an exact match first. @param {Drawing} drawing */
export function matchingWords(drawing) {
  const typed = cleanWord($("#find").value);
  const matches = drawing.words.filter((word) => ` ${word}`.includes(` ${typed}`));
  return matches.includes(typed) ? [typed, ...matches.filter((word) => word !== typed)] : matches;
}

/** @param {Editor} editor */
export function drawPanel(editor) {
  const { drawing } = editor;
  const focused = document.activeElement?.closest("#words button")?.id;
  const [typed, words] = [cleanWord($("#find").value), matchingWords(drawing)];
  const before = $("#words [aria-current] .word")?.textContent;
  $("#words").replaceChildren(...words.map((word) => wordRow(editor, word)));
  if (before !== drawing.word) $("#words [aria-current]")?.scrollIntoView({ block: "nearest" });
  if (focused) document.getElementById(focused)?.focus();
  $("#find").placeholder = drawing.addWords ? "Find or add a word" : "Find a word";
  $("#add-word").hidden = !typed || !drawing.addWords || words.includes(typed);
  $("#add-word").textContent = `Add “${typed}”`;
  $("#no-match").hidden = !typed || drawing.addWords || words.length > 0;
  $("#hint").textContent = hint(drawing);

  for (const button of document.querySelectorAll("[data-tool]")) {
    button.ariaPressed = String(button.getAttribute("data-tool") === drawing.tool);
  }
  const { busy, assistant } = drawing;
  const usable = { undo: busy || drawing.past.length, redo: drawing.future.length, copy: drawing.selected, remove: busy || drawing.selected };
  for (const [name, can] of Object.entries(usable)) $(`[data-command=${name}]`).disabled = !can;
  $("#closing").hidden = !busy;
  $("[data-command=close]").textContent = assistant.active ? "Keep" : "Close shape";
  Object.assign($("[data-command=subtract]"), { hidden: !assistant.active, ariaPressed: assistant.subtracts });
}

/** @param {Editor} editor @param {string} word */
function wordRow(editor, word) {
  const { drawing } = editor;
  const [index, shapes, absent] = [drawing.words.indexOf(word), drawing.layer(word), drawing.sheet.absent.includes(word)];
  /** @type {(name: string, properties: object, action: () => void, ...children: any[]) => HTMLElement} */
  const button = (name, properties, action, ...children) =>
    el(`button.${name}`, { type: "button", id: `${name}-${index}`, onclick: () => editor.attempt(action), ...properties }, ...children);
  const eye = svg("svg", { "aria-hidden": "true" });
  eye.append(svg("use", { href: drawing.hidden.has(word) ? "#i-hidden" : "#i-shown" }));
  const regions = shapes.map((shape, number) => {
    const properties = { id: `region-${shape.id}`, ariaLabel: `Select ${word} ${number + 1}`, ariaPressed: shape.id === drawing.selectedId };
    const select = () => {
      finishPending(drawing);
      drawing.select(drawing.layer(word)[number]);
    };
    return button("region", properties, select, `${number + 1}`);
  });
  const drawn = shapes.length > drawing.proposals(word).length;
  const count = shapes.length && el("span.pill", {}, `${shapes.length} ${drawn ? "drawn" : "proposed"}`);
  return el(
    `li.layer.${colour(index)}${absent ? ".absent" : ""}`,
    { ariaCurrent: word === drawing.word ? "true" : null },
    button("choose", {}, () => chooseWord(drawing, word), el("span.swatch", {}, index < 9 && `${index + 1}`), el("span.word", {}, word), count),
    drawn
      ? button("icon", { ariaLabel: `Hide ${word}`, title: "Hide or show", ariaPressed: drawing.hidden.has(word) }, () => toggleHidden(drawing, [word]), eye)
      : button("unseen", { ariaLabel: `Not visible: ${word}`, ariaPressed: absent }, () => toggleAbsent(drawing, word), "Not visible"),
    word === drawing.word && shapes.length && el("div.regions", {}, ...regions),
  );
}

/** @param {Drawing} drawing */
function hint({ word, tool, pending, selected, unanswered, assistant, sheet }) {
  if (word === undefined) return "Add a word for something in the photo.";
  if (assistant.active && !selected) return "Outlining…";
  if (assistant.active && assistant.subtracts) return "Click what to leave out.";
  if (assistant.active) return `Click what is missing.${matchMedia("(width > 760px) and (pointer: fine)").matches ? " Right-click what is too much." : ""}`;
  if (pending.length) return pending.length < 3 ? "Keep clicking along the edge." : "Click the first point to close the shape.";
  if (sheet.absent.includes(word)) return `“${word}” is marked as not visible. Outline it if it is there after all.`;
  if (selected?.made === "accepted" && ["polygon", "assist", "select"].includes(tool)) {
    return `Is this “${word}”? Leave it, ${tool === "assist" ? "click it to redo it" : "drag its points"}, or delete it.`;
  }
  if (selected && (tool === "polygon" || tool === "assist")) {
    return `Drag a point to adjust it, outline another, or ${unanswered.length ? `go on to “${unanswered[0]}”` : "finish"}.`;
  }
  return {
    select: "Click a shape to select it, and drag to move it.",
    assist: `Click on “${word}”, or drag a box around it.`,
    polygon: `Click around the edge of “${word}”.`,
    rectangle: `Drag a box around “${word}”.`,
    trace: `Hold down and trace around “${word}”.`,
    hole: `Click around a gap inside “${word}”.`,
    part: `Click around another piece of the selected “${word}”.`,
  }[tool];
}
