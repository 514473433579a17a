// The ways that files arrive: pickers, paste, and dropped files or folders.

import { $, reporting } from "./dom.js";

/** Hidden files, and what operating systems leave about. */
const isLitter = (name) => name.startsWith(".") || $("main").dataset.litter?.split(",").includes(name.toLowerCase());

/** Calls `onFiles(files, inFolder)`. */
export function listenForFiles(onFiles) {
  for (const [button, input] of [["#add-files", "#files"], ["#empty", "#files"], ["#add-folder", "#folder"]]) {
    $(button).addEventListener("click", () => $(input).click());
  }
  for (const input of [$("#files"), $("#folder")]) {
    input.addEventListener("change", () => {
      const wanted = (file) => !file.webkitRelativePath.split("/").slice(1).some(isLitter);
      onFiles([...input.files].filter(wanted), input.webkitdirectory);
      input.value = "";
    });
  }
  listenForDrops(onFiles);
}

/** The same for files that are pasted or dropped. */
export function listenForDrops(onFiles) {
  document.addEventListener("paste", (event) => onFiles([...event.clipboardData.files], false));

  // Dragging one of the page's own thumbnails also offers a file.
  let fromPage = false;
  document.addEventListener("dragstart", () => (fromPage = true));
  document.addEventListener("dragend", () => (fromPage = false));
  const hasFiles = (event) => !fromPage && event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    $("#drop").hidden = false;
  });
  document.addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) $("#drop").hidden = true;
  });
  document.addEventListener(
    "drop",
    reporting(async (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      $("#drop").hidden = true;
      // The items can be read only until the first await.
      const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
      const dropped = items.map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
      onFiles(dropped.filter(({ entry }) => !entry?.isDirectory).map(({ file }) => file), false);
      for (const { entry } of dropped) if (entry?.isDirectory) onFiles(await filesUnder(entry), true);
    }),
  );
}

async function filesUnder(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    // Each read gives at most a hundred entries.
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return found.flat();
    for (const child of entries) if (!isLitter(child.name)) found.push(await filesUnder(child));
  }
}
