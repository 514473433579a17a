// Saying why a photo matched.

import { el } from "../dom.js";

const SOURCES = {
  correction: "tagged by a member",
  crowd: "tagged by the crowd",
  import: "an imported tag",
  part: "part of a tag",
  caption: "in its title or caption",
  file: "in its file name",
  suggestion: "suggested",
  description: "going by the look of it",
  likeness: "alike",
  regions: "by its regions",
  layout: "by where they seem to be",
};
const SHORT = { part: "in a tag", caption: "caption", file: "name" };
const GUESSES = ["suggestion", "description", "likeness", "layout"];

const percent = (score) => (score < 0.005 ? "<1%" : `${Math.round(100 * score)}%`);

export function inFull({ text, by, score, note }) {
  const source = GUESSES.includes(by) ? `${SOURCES[by]}, ${percent(score)}` : SOURCES[by];
  if (note) return `${note}: ${source}`;
  return text ? `“${text}”: ${source}` : `${percent(score)} alike`;
}

export function badges(why) {
  const badge = (reason) => {
    const { text, by, score, via } = reason;
    const tagged = !GUESSES.includes(by) && !SHORT[by];
    const word = by === "description" ? "match" : via ? `${via} › ${text}` : text || "alike";
    const label = tagged ? `✓ ${word}` : `${word} · ${SHORT[by] ?? percent(score)}`;
    return el(tagged ? "span.tagged" : "span", { title: inFull(reason) }, label);
  };
  return el("p.why", {}, ...why.map(badge));
}
