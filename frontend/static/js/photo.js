// The photo page: confirm, reject and add tags, by key or by pointer.

import { call } from "./api.js";
import { showCopies } from "./copies.js";
import { $, el, reporting, toast } from "./dom.js";
import { watchModel } from "./model.js";
import { showPlace, wantPlaces } from "./places.js";
import { drawGroups, groupsOf } from "./tag-list.js";
import { offerUndo } from "./undo.js";
import { whenSettled } from "./waiting.js";

const path = `/photos/${$("#photo").dataset.id}`;
const input = $("#add input");
const method = $("#method");
const history = [];
let photo;
let selected;
let poll;
let pending = Promise.resolve();

const allTags = () => (photo ? groupsOf(photo).flatMap((group) => group.tags) : []);
const suggestions = () => allTags().filter((tag) => tag.origin === "suggestion").map((tag) => tag.tag);
const byMethod = (address) => `${address}?method=${method.value}`;
const tagPath = (word) => byMethod(`${path}/tags/${encodeURIComponent(word)}`);

/** Steps run one after another, so that keys typed quickly each act on the result of the last. */
function inTurn(step) {
  pending = pending.then(step).catch((error) => toast(error.message));
}

function draw() {
  const groups = groupsOf(photo);
  const actions = {
    answer: (word, present) => inTurn(() => answer(word, present)),
    undo: (word) => inTurn(() => undo(word)),
    select: choose,
  };
  const retry = reporting(async () => load(await call("POST", byMethod(`${path}/retry`))));
  const isAuto = photo.method === "auto";
  const answered = !photo.pending && !photo.error;
  const nothing = isAuto
    ? "No suggestions. Add a tag to teach Annor one."
    : `No evidence: ${photo.method} goes by labelled photos alone, and none is like enough.`;
  const notes = [
    isAuto && photo.status === "waiting" && el("p.quiet", {}, "Tagging…"),
    photo.notice && el("p.banner", {}, photo.notice),
    photo.error && el("p.banner.bad", {}, photo.error),
    photo.status === "failed" && el("button", { onclick: retry }, "Try again"),
    answered && !suggestions().length && !(isAuto && groups.length) && el("p.quiet", {}, nothing),
  ];
  $("#tags").replaceChildren(...drawGroups(groups, selected, actions), ...notes.filter(Boolean));
  showPlace(photo, allTags().find((tag) => tag.tag === selected));
}

function select(word) {
  selected = word;
  draw();
  $("#tags [aria-current]")?.scrollIntoView({ block: "nearest" });
}

function choose(word) {
  wantPlaces();
  select(word);
}

function move(step) {
  const words = allTags().map((tag) => tag.tag);
  if (words.length) choose(words.at((words.indexOf(selected) + step) % words.length));
}

async function answer(word, present) {
  if (word === undefined) return;
  const before = suggestions();
  const stamp = () => allTags().find((tag) => tag.tag === word)?.time;
  const earlier = stamp();
  photo = await call("PUT", tagPath(word), { present });
  if (!earlier || stamp() !== earlier) history.push(word);
  // On to the next suggestion, so that a run of Y and N goes through them all.
  const left = suggestions();
  selected = before.slice(before.indexOf(word) + 1).find((next) => left.includes(next)) ?? left[0];
  draw();
}

async function undo(word) {
  if (word === undefined) return;
  photo = await call("DELETE", tagPath(word));
  if (history.includes(word)) history.splice(history.lastIndexOf(word), 1);
  select(word);
}

function load(loaded) {
  photo = loaded;
  if (!allTags().some((tag) => tag.tag === selected)) selected = suggestions()[0];
  draw();
  if (photo.method === "auto" && photo.status === "waiting") whenSettled(photo.id).then(() => inTurn(fetchPhoto));
  clearTimeout(poll);
  if (photo.method !== "auto" && photo.pending) poll = setTimeout(() => inTurn(fetchPhoto), 2000);
}

async function fetchPhoto() {
  try {
    load(await call("GET", byMethod(path)));
  } catch (error) {
    const retry = el("button", { onclick: () => inTurn(fetchPhoto) }, "Try again");
    $("#tags").replaceChildren(el("p.banner.bad", {}, error.message), retry);
  }
}

const KEYS = {
  y: () => answer(selected, true),
  n: () => answer(selected, false),
  z: () => undo(history.at(-1)),
  j: () => move(1),
  k: () => move(-1),
  arrowdown: () => move(1),
  arrowup: () => move(-1),
  arrowleft: () => $("#newer")?.click(),
  arrowright: () => $("#older")?.click(),
  escape: () => $("#back").click(),
};

document.addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  if (event.target === input) return key === "escape" && input.blur();
  if (event.target.closest("input, select, textarea") || event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z")) return;
  if (key !== "a" && !Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  if (key === "a") input.focus();
  else if (!event.repeat || key.startsWith("arrow")) inTurn(KEYS[key]); // A held Y must not confirm them all.
});

$("#add").addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = input.value;
  input.value = "";
  inTurn(async () => {
    try {
      for (const word of typed.split(/[,;|，、；]/)) if (word.trim()) await answer(word.trim().toLowerCase(), true);
    } catch (error) {
      input.value ||= typed;
      throw error;
    }
  });
});

input.addEventListener("input", async () => {
  const typed = input.value;
  const words = await call("GET", `/words?q=${encodeURIComponent(typed)}`).catch(() => null);
  if (words && typed === input.value) {
    // Browsers hide an option that does not hold what was typed, as one found by an alias or without its accents.
    const option = ({ tag }) => el("option", { value: tag, label: tag.includes(typed.toLowerCase()) ? tag : `${tag} (${typed})` });
    $("#words").replaceChildren(...words.results.map(option));
  }
});

$("#delete")?.addEventListener(
  "click",
  reporting(async () => {
    await call("DELETE", path);
    offerUndo("The photo is in the bin.", { photos: [$("#photo").dataset.id] }, { onNextPage: true });
    location.replace(($("#older") ?? $("#back")).href);
  }),
);

// The choice of method lasts for the tab, so that it carries over from photo to photo.
method.value = sessionStorage.getItem("method") ?? "auto";
method.value ||= "auto";
method.addEventListener("change", () => {
  sessionStorage.setItem("method", method.value);
  method.blur();
  inTurn(fetchPhoto);
});

inTurn(fetchPhoto);
inTurn(() => void showCopies($("#copies"), `${path}/copies`));
watchModel({ outages: false });
