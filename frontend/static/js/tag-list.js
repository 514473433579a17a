// Drawing a photo's tags, in groups, each with its score and the labelled photos behind it.

import { $, el } from "./dom.js";

const SOURCES = { import: "imported", crowd: "from the crowd" };

/** The groups, in the order shown. */
export function groupsOf(photo) {
  const suggested = (tag) => tag.origin === "suggestion";
  return [
    { title: "Tags", tags: photo.tags.filter((tag) => !suggested(tag)) },
    { title: "Suggested", tags: photo.tags.filter(suggested) },
    { title: "Also possible", tags: photo.maybe },
    { title: "Rejected", tags: photo.rejected },
  ].filter((group) => group.tags.length);
}

/** `actions` has `answer(word, present)`, `undo(word)` and `select(word)`. */
export function drawGroups(groups, selected, actions) {
  return groups.map(({ title, tags }) =>
    el("section", {}, el("h2", {}, title), el("ul", {}, ...tags.map((tag) => drawTag(tag, selected, actions)))),
  );
}

function drawTag(tag, selected, { answer, undo, select }) {
  const word = tag.tag;
  const suggested = tag.origin === "suggestion";
  const rejected = !suggested && !tag.score;
  const button = (sign, verb, action) =>
    el("button", { ariaLabel: `${verb} ${word}`, title: verb, onclick: action }, sign);
  return el(
    rejected ? "li.tag.rejected" : "li.tag",
    { ariaCurrent: word === selected ? "true" : null, onclick: (e) => e.target.closest("a, button") || select(word) },
    el("span.word", {}, word),
    ...(suggested ? drawScore(tag) : []),
    !suggested && el("span.quiet", { title: new Date(tag.time).toLocaleString() }, tag.author ?? SOURCES[tag.origin]),
    tag.origin === "correction" && tag.author === $("#photo").dataset.user && button("↶", "Undo", () => undo(word)),
    (suggested || rejected) && button("✓", "Confirm", () => answer(word, true)),
    !rejected && button("✕", "Reject", () => answer(word, false)),
    suggested && drawEvidence(tag, word === selected),
  );
}

export function drawScore({ score }) {
  const bar = el("span.bar");
  bar.style.setProperty("--score", `${score * 100}%`);
  return [bar, el("span.score.quiet", {}, `${Math.min(99, Math.round(score * 100))}%`)];
}

export function drawEvidence({ tag, evidence, geometry }, isSelected) {
  if (!evidence.length) return isSelected && !geometry && el("p.evidence.quiet", {}, "Going by the meaning of the word.");
  const links = evidence.map(({ photo, present }) => {
    const alt = `A similar photo that ${present ? "has" : "does not have"} “${tag}”`;
    const image = el("img", { src: `/api/v1/photos/${photo}/thumbnail`, alt });
    return el(present ? "a" : "a.against", { href: `/photos/${photo}`, title: alt }, image);
  });
  return el("div.evidence", {}, ...links);
}
