// Sending files for an import. If the connection drops, it goes on from the piece that failed.

import "./page.js";
import { call, sendForm } from "../api.js";
import { $, reporting } from "../dom.js";
import { estimator } from "../time.js";
import { plan } from "./pieces.js";

const card = $("#sending");
let sending = null;

async function begin(chosen) {
  const files = chosen.filter(({ name }) => !name.split("/").some((part) => part.startsWith(".")));
  if (sending) return;
  if (!files.length) throw new Error("There are no files in that.");
  const requests = plan(files);
  sending = { requests, sent: 0, total: requests.reduce((sum, each) => sum + each.size, 0) };
  $("h2", card).textContent = `Sending ${files.length === 1 ? files[0].name : `${files.length.toLocaleString("en")} files`}`;
  [$("#sources").hidden, card.hidden] = [true, false];
  await goOn();
}

async function goOn() {
  const timeLeft = estimator();
  const show = (sent) => {
    Object.assign($("progress", card), { max: sending.total || 1, value: sent });
    $("[role=status]", card).textContent = `${megabytes(sent)} of ${megabytes(sending.total)} MB${timeLeft(sent, sending.total)}`;
  };
  $(".error", card).hidden = $("#again").hidden = true;
  show(sending.sent);
  try {
    sending.id ??= (await call("POST", "/imports", {})).id;
    for (let next; (next = sending.requests[0]); sending.requests.shift()) {
      await sendForm(`/imports/${sending.id}/files`, formOf(next), (share) => show(sending.sent + share * next.size));
      sending.sent += next.size;
    }
    await call("POST", `/imports/${sending.id}/preview`, {});
    leave(`/exchange/imports/${sending.id}`);
  } catch (error) {
    Object.assign($(".error", card), { textContent: error.message, hidden: false });
    $("#again").hidden = false;
  }
}

function formOf({ offset, parts }) {
  const form = new FormData();
  form.append("offset", offset);
  for (const { name, blob } of parts) {
    form.append("name", name);
    form.append("file", blob, "piece");
  }
  return form;
}

function leave(address) {
  removeEventListener("beforeunload", holdOn);
  location.assign(address);
}

const holdOn = (event) => sending && event.preventDefault();
const megabytes = (bytes) => (bytes / 1e6).toLocaleString("en", { maximumFractionDigits: 1 });

async function* under(entry) {
  if (entry.isFile) return yield { name: entry.fullPath.slice(1), file: await new Promise(entry.file.bind(entry)) };
  const reader = entry.createReader();
  for (let entries; (entries = await new Promise(reader.readEntries.bind(reader))).length; ) {
    for (const child of entries) yield* under(child);
  }
}

addEventListener("beforeunload", holdOn);
for (const button of document.querySelectorAll("[data-picks]")) {
  const input = $(button.dataset.picks);
  button.addEventListener("click", () => input.click());
  input.addEventListener(
    "change",
    reporting(() => begin([...input.files].map((file) => ({ name: file.webkitRelativePath || file.name, file })))),
  );
}
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
  });
}
document.addEventListener(
  "drop",
  reporting(async ({ dataTransfer }) => {
    const files = [];
    // The items can be read only until the first await.
    for (const entry of [...dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean)) {
      for await (const file of under(entry)) files.push(file);
    }
    await begin(files);
  }),
);
$("#again").addEventListener("click", goOn);
$("#cancel").addEventListener("click", async () => {
  if (sending.id) await call("DELETE", `/imports/${sending.id}`).catch(() => {}); // It is cleared away in any case.
  leave("/exchange");
});
