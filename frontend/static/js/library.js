// The library page.

import { call } from "./api.js";
import { $, refreshParts, reporting } from "./dom.js";
import { Grid } from "./grid.js";
import { watchModel } from "./model.js";
import { listenForFiles } from "./sources.js";
import { offerUndo } from "./undo.js";
import { Uploads } from "./uploads.js";

const { dataset, target, maxBytes } = $("#library").dataset;
const grid = new Grid(dataset);
const uploads = new Uploads({
  dataset: target,
  maxBytes: Number(maxBytes),
  suffixes: $("#files").accept.split(","),
  onStored: (photo) => grid.prepend(photo),
  onIdle: () => refreshParts().catch(() => {}), // Only the counts depend on it.
});
listenForFiles((files, inFolder) => uploads.add(files, inFolder));
watchModel();

$("#delete")?.addEventListener(
  "click",
  reporting(async ({ target: button }) => {
    await call("DELETE", `/datasets/${button.dataset.id}`);
    offerUndo(`“${dataset}” is in the bin.`, { datasets: [button.dataset.id] }, { onNextPage: true });
    location.assign("/");
  }),
);
