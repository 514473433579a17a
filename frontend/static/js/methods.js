// The page that shows every method's tags for one photo.

import { call } from "./api.js";
import { $, el } from "./dom.js";
import { drawSource } from "./source.js";
import { drawEvidence, drawScore } from "./tag-list.js";
import { sleep } from "./time.js";

const { id, said } = $("#methods").dataset;
const people = new Map(Object.entries(JSON.parse(said)));
const cards = [...document.querySelectorAll("[data-method]")];
let chosen = null;

const markChosen = (row) => (row.ariaCurrent = row.dataset.word === chosen ? "true" : null);

function choose(row, tag) {
  const again = $(".evidence", row) !== null;
  for (const each of document.querySelectorAll(".evidence")) each.remove();
  chosen = again ? null : tag.tag;
  document.querySelectorAll(".tag").forEach(markChosen);
  if (!again) row.append(drawEvidence(tag, true) || el("p.evidence"));
  drawSource($("#source"), again ? null : tag.geometry);
}

function drawTag(tag) {
  const answer = people.get(tag.tag);
  const [kind, mark] = answer === undefined ? ["", ""] : answer ? [".confirmed", "✓ "] : [".rejected", "✕ "];
  const word = el("button.word", { onclick: () => choose(row, tag) }, mark + tag.tag);
  const row = el(`li.tag${kind}`, {}, word, ...drawScore(tag));
  row.dataset.word = tag.tag;
  markChosen(row);
  return row;
}

/** Resolves to whether the method should be asked again. */
async function load(card) {
  const address = `/photos/${id}/suggestions?method=${card.dataset.method}`;
  const found = await call("GET", address).catch((error) => ({ results: [], failure: error.message }));
  if ($(".evidence", card)) return true; // Redrawing would close what is being read.
  const { results, pending, notice, error, failure } = found;
  const nothing = pending ? "Waiting for the photo to be read…" : "No labelled photo is like enough.";
  const parts = [
    el("ul", {}, ...results.map(drawTag)),
    !results.length && !notice && !failure && el("p.quiet", {}, error || nothing),
    notice && el("p.quiet", {}, notice),
    failure && el("p.banner.bad", {}, failure),
    failure && el("button", { onclick: () => follow([card]) }, "Try again"),
  ];
  $("div", card).replaceChildren(...parts.filter(Boolean));
  return Boolean(pending);
}

/** One at a time, so that the page never occupies the server. */
async function follow(waiting) {
  while (waiting.length) {
    const left = [];
    for (const card of waiting) if (await load(card)) left.push(card);
    waiting = left;
    await sleep(2000);
  }
}

follow(cards);
