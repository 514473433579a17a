// The search box: completes the word being typed, and takes the focus on "/".

import { call } from "../api.js";
import { $, el } from "../dom.js";
import { quoted, starts } from "./query.js";

const input = $("#box input");
const list = $("#box [role=listbox]");
let choices = [];
let chosen = -1;

async function complete() {
  const text = input.value;
  const lists = await Promise.all(
    starts(text).map(async (start) => {
      const typed = text.slice(start).replace(/^"/, "");
      const words = await call("GET", `/words?q=${encodeURIComponent(typed)}`).catch(() => null);
      return (words?.results ?? []).map((word) => ({ ...word, start }));
    }),
  );
  if (text !== input.value || document.activeElement !== input) return;
  show(lists.flat().filter((word, place, all) => all.findIndex(({ tag }) => tag === word.tag) === place).slice(0, 8));
}

function show(words, place = -1) {
  [choices, chosen] = [words, place];
  const option = (word, index) =>
    el(
      "li",
      { id: `choice-${index}`, role: "option", ariaSelected: String(index === chosen), onclick: () => take(word) },
      el("span.grow", {}, word.tag),
      word.photos > 0 && el("span.quiet", {}, word.photos.toLocaleString()),
    );
  list.replaceChildren(...words.map(option));
  list.hidden = !words.length;
  input.ariaExpanded = String(!list.hidden);
  input.setAttribute("aria-activedescendant", chosen < 0 ? "" : `choice-${chosen}`);
}

function take({ tag, start }) {
  input.value = `${input.value.slice(0, start)}${quoted(tag)} `;
  input.form.requestSubmit();
}

input.addEventListener("input", complete);
input.addEventListener("blur", () => show([]));
list.addEventListener("mousedown", (event) => event.preventDefault()); // The box keeps the focus.
input.form.addEventListener("submit", () => input.blur());
input.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && choices.length) show(choices, ((chosen + 1 + step + choices.length + 1) % (choices.length + 1)) - 1);
  else if (event.key === "Enter" && chosen >= 0) take(choices[chosen]);
  else if (event.key === "Escape") (choices.length ? show([]) : input.blur());
  else return;
  event.preventDefault();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest("input, select, textarea") || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  input.focus();
  input.select();
});
