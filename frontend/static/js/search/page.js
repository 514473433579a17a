// The search page. The address holds the search, and the form follows the address.

import { batches, call } from "../api.js";
import { $, el, reporting, toast } from "../dom.js";
import { callOrAsk } from "../forms.js";
import { watchModel } from "../model.js";
import { listenForDrops } from "../sources.js";
import { offerUndo } from "../undo.js";
import "./box.js";
import { Hits } from "./hits.js";
import { ids, Lesson } from "./lesson.js";
import { narrowed, quoted } from "./query.js";

const form = $("#query");
const hits = new Hits(() => lesson.paint(), showAbout);
const lesson = new Lesson(hits.marks, (tag) => go({ q: quoted(tag), like: "", closest: "" }), load);
const address = () => new URLSearchParams(location.search);

/** Searches for what the form holds, with these changes. */
function go(changes = {}) {
  const wanted = Object.entries({ ...Object.fromEntries(new FormData(form)), ...changes });
  const search = String(new URLSearchParams(wanted.map(([name, value]) => [name, value.trim()]).filter(([, value]) => value)));
  if (search !== String(address())) history.pushState(null, "", search ? `?${search}` : location.pathname);
  scrollTo(0, 0);
  load();
}

function load() {
  for (const field of form.elements) if (field.name) field.value = address().get(field.name) ?? "";
  const [query, like] = [form.q.value, form.like.value];
  document.title = `${query || "Search"} · Annor`;
  $("#like").hidden = !like;
  Object.assign($("#like img"), /^\d+$/.test(like) ? { src: `/api/v1/photos/${like}/thumbnail`, hidden: false } : { hidden: true });
  $("#export").href = `/export?search=${encodeURIComponent(address())}`;
  $("#syntax").hidden = Boolean(query || like);
  for (const part of [$("#related"), $("#summary")]) part.replaceChildren();
  $("#closest").hidden = $("#notice").hidden = true;
  hits.grid.show(`/search?${address()}`);
}

function showAbout({ next, tagged, word, notice }, isFirst) {
  const asked = Boolean(form.q.value || form.like.value);
  $("#closest").hidden = Boolean(next || form.closest.value) || !asked;
  $("#closest button").textContent = hits.grid.items.length ? "Show less likely photos" : "Show the closest anyway";
  $("#empty h2").textContent = address().size ? "Nothing found" : "No photos yet";
  $("#empty-search").hidden = !address().size;
  $("#empty-library").hidden = Boolean(address().size);
  if (!isFirst) return;
  lesson.propose(word ?? (/^[\p{L}\p{M}\p{N} ]+$/u.test(form.q.value) ? form.q.value : ""));
  Object.assign($("#notice"), { textContent: notice, hidden: !notice });
  const more = form.origin.value ? "" : ", then any suggestions";
  if (form.q.value && tagged && !form.like.value) $("#summary").textContent = `${tagged.toLocaleString()} tagged${more}.`;
  if (hits.grid.items.length) showRelated(location.search);
}

async function showRelated(search) {
  const words = await call("GET", `/search/related${search}`).catch(() => null);
  if (!words || search !== location.search) return;
  const chip = (word) => el("button.chip", { type: "button", onclick: () => go({ q: narrowed(form.q.value, word) }) }, word);
  $("#related").replaceChildren(...words.results.map(chip));
}

const searchByFile = reporting(async ([file]) => {
  if (!file) return;
  const body = new FormData();
  body.append("file", file);
  $("#grid").ariaBusy = "true";
  const { like } = await call("POST", "/search?limit=1", body).finally(() => ($("#grid").ariaBusy = null));
  go({ like, q: "", closest: "" });
});

/** Has `send` take the ids of the photos that are ticked right, and searches again. Nothing, if it declined. */
async function withTicked(send) {
  const ticked = ids(hits.marks.hits(true));
  for (const photos of batches(ticked)) if (!(await send(photos))) return;
  hits.marks.clear();
  load();
  return ticked;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  go({ closest: "" });
});
$("#filters").addEventListener("change", (event) => event.target.checkValidity() && go());
$("#like button").onclick = () => go({ like: "" });
$("#closest button").onclick = () => go({ closest: "true" });
$("#by-photo").onclick = () => $("#file").click();
$("#file").onchange = ({ target }) => searchByFile([...target.files]).then(() => (target.value = ""));
listenForDrops(searchByFile);

$("#lesson-bin")?.addEventListener(
  "click",
  reporting(async () => {
    const photos = await withTicked((photos) => call("POST", "/bin", { photos }));
    offerUndo(`Moved to the bin: ${photos.length.toLocaleString()}.`, { photos });
  }),
);
$("#lesson-move")?.addEventListener(
  "change",
  reporting(async ({ target }) => {
    const { value, text, dataset } = target.selectedOptions[0];
    target.value = "";
    const publishes = Boolean(dataset.audience) && hits.marks.hits(true).some((hit) => hit.private);
    if (publishes && !confirm(`${dataset.audience} will see these photos and their tags in “${text}”. Move them?`)) return;
    const photos = await withTicked((photos) => callOrAsk("POST", `/datasets/${value}/photos`, { photos, confirm: publishes }));
    if (photos) toast(`Moved to “${text}”: ${photos.length.toLocaleString()}.`);
  }),
);

addEventListener("popstate", load);
load();
watchModel();
