// The admin pages: they follow running jobs, and the bin's photos can be chosen.

import "./forms.js";
import { $, refreshParts, toast } from "./dom.js";

const EVERY = 1500;

async function follow() {
  // Swapping a part would take the keyboard's focus out of it, or close what is being edited.
  const inUse = $("[data-refresh] :is(:focus-visible, details[open])");
  if ($("[data-live]") && !document.hidden && !inUse) await refreshParts().catch(() => {});
  setTimeout(follow, EVERY);
}
setTimeout(follow, EVERY);

const photos = (count) => `${count.toLocaleString("en")} photo${count === 1 ? "" : "s"}`;

document.addEventListener("called", ({ detail: job }) => {
  if (job?.kind !== "move" || !job.result) return;
  const { moved, merged, incomplete } = job.result;
  const notes = [
    `Moved ${photos(moved)}.`,
    merged && `Merged ${photos(merged)} with the same file there.`,
    incomplete && `On ${photos(incomplete)}, a missing tag no longer means “no”.`,
  ];
  toast(notes.filter(Boolean).join(" "));
});

document.addEventListener("click", ({ target }) => {
  if (target.id !== "choose-all") return;
  const boxes = [...document.querySelectorAll(".binned input")];
  const checked = !boxes.every((box) => box.checked);
  for (const box of boxes) box.checked = checked;
});
