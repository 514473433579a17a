// The review queue: one word at a time, with the photos most worth an answer.

import { call } from "../api.js";
import { $, el } from "../dom.js";
import { Hits } from "./hits.js";
import { Lesson } from "./lesson.js";

const hits = new Hits(() => lesson.paint());
const about = (word) => `/review?word=${encodeURIComponent(word)}`;
const lesson = new Lesson(hits.marks, (word) => ask(about(word), true), (word) => ask(about(word), true));
let nextWord = "/review";

/** Shows the first turn from `path` on that has questions. A word that has run out gives way to the next. */
async function ask(path, isAside = false) {
  hits.marks.clear();
  Object.assign($("#grid-end"), { textContent: "Looking for suggestions worth an answer…", hidden: false });
  $("#next").disabled = true;
  try {
    const turn = path ? await call("GET", path) : { results: [] };
    if (!isAside) nextWord = turn.next;
    if (!turn.word && nextWord) return await ask(nextWord);
    hits.grid.replace(turn.results);
    lesson.propose(turn.word);
    $("#word").textContent = turn.word;
    $("#question").hidden = !turn.word;
    $("#empty").hidden = Boolean(turn.word);
    $("#grid-end").hidden = true;
  } catch (error) {
    const retry = el("button", { onclick: () => ask(path, isAside) }, "Try again");
    $("#grid-end").replaceChildren(el("span.banner.bad", {}, error.message, " ", retry));
  }
  $("#next").disabled = false;
}

const unticked = () => hits.grid.items.filter((hit) => hits.marks.of(hit) === undefined);
$("#rest-right").onclick = () => hits.marks.set(unticked(), true);
$("#rest-wrong").onclick = () => hits.marks.set(unticked(), false);
$("#next").onclick = () => ($("#lesson").hidden || confirm("Go on without saving your ticks?")) && ask(nextWord);

const word = new URLSearchParams(location.search).get("word");
ask(word ? about(word) : nextWord, Boolean(word));
