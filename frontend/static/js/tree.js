// The word tree: choosing a word without losing one's place, dragging it onto another, and importing a file.

import { call } from "./api.js";
import { $, refreshParts, reporting, toast } from "./dom.js";

const rowOf = (event) => event.target.closest?.(".tree li");
let dragged;

document.addEventListener(
  "click",
  reporting(async (event) => {
    const link = event.target.closest(".tree a");
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    history.replaceState(null, "", link.href);
    await refreshParts();
    $("#place [name=under]")?.focus();
  }),
);

document.addEventListener("dragstart", (event) => (dragged = rowOf(event)?.dataset.word));
document.addEventListener("dragend", () => (dragged = undefined));
document.addEventListener("dragleave", (event) => rowOf(event)?.classList.remove("target"));
document.addEventListener("dragover", (event) => {
  const row = rowOf(event);
  if (!dragged || !row || row.dataset.word === dragged) return;
  event.preventDefault();
  row.classList.add("target");
});
document.addEventListener(
  "drop",
  reporting(async (event) => {
    const [row, word] = [rowOf(event), dragged];
    if (!word || !row) return;
    event.preventDefault();
    row.classList.remove("target");
    await call("PUT", `/vocabulary/parents/${encodeURIComponent(word)}`, { under: row.dataset.word });
    toast(`“${word}” is now under “${row.dataset.word}”.`);
    await refreshParts();
  }),
);

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.id !== "hierarchy") return;
  event.preventDefault();
  form.ariaBusy = "true";
  try {
    const { words, moved } = await call("POST", "/vocabulary/tree", new FormData(form));
    toast(`Placed ${words} word${words === 1 ? "" : "s"}, of which ${moved} moved.`);
    await refreshParts();
  } catch (error) {
    // The cause names lines of the file, so it stays while the file is mended.
    Object.assign($(".error", form), { textContent: error.message, hidden: false });
  }
  form.ariaBusy = null;
});
