// The library page.

import { call } from "./api.js";
import { $, el, refreshParts, reporting } from "./dom.js";
import { Grid, tile } from "./grid.js";
import { watchModel } from "./model.js";
import "./search/box.js";
import { listenForFiles } from "./sources.js";
import { offerUndo } from "./undo.js";
import { Uploads } from "./uploads.js";
import { whenSettled } from "./waiting.js";

// How far down the grid a return goes.
const MOST_PAGES = 20;

const { name, dataset, target, maxBytes } = $("#library").dataset;
const grid = new Grid((photo) => {
  const badge = photo.status !== "ready" && el("span.pill", {}, photo.status);
  if (photo.status === "waiting") whenSettled(photo.id).then(() => badge.remove());
  return tile(photo, `/photos/${photo.id}${dataset ? "?dataset" : ""}`, badge);
});
grid.show(`/photos${dataset ? `?dataset=${encodeURIComponent(dataset)}` : ""}`).then(returnToPhoto);
const uploads = new Uploads({
  dataset: target,
  maxBytes: Number(maxBytes),
  suffixes: $("#files").accept.split(","),
  onStored: (photo) => (!dataset || target) && grid.prepend(photo),
  onIdle: () => refreshParts().catch(() => {}), // Only the counts depend on it.
});
listenForFiles((files, inFolder) => uploads.add(files, inFolder));
watchModel();
document.addEventListener("stalled", () => watchModel());

/** A photo's page links back to its place in the grid. The newest come first, so it is among the higher ids. */
async function returnToPhoto() {
  const id = Number(location.hash.slice(1));
  if (!id) return;
  history.replaceState(null, "", location.pathname + location.search);
  for (let pages = 0; pages < MOST_PAGES && grid.items.at(-1)?.id > id; pages++) await grid.more();
  const found = grid.tileOf({ id });
  found?.scrollIntoView({ block: "center" });
  found?.querySelector("a").focus({ preventScroll: true });
}

$("#delete")?.addEventListener(
  "click",
  reporting(async ({ target: button }) => {
    await call("DELETE", `/datasets/${button.dataset.id}`);
    offerUndo(`“${name}” is in the bin.`, { datasets: [button.dataset.id] }, { onNextPage: true });
    location.assign("/");
  }),
);
