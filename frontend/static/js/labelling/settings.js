// @ts-check
// The form that makes or changes a campaign.

import { call } from "../api.js";
import { $ } from "../dom.js";

/** @type {HTMLFormElement} */
const form = $("#settings");

function showWords() {
  $("#fixed-words").hidden = form.words.disabled = form.word_source.value !== "fixed";
}

/** @param {HTMLInputElement} input */
function valueOf(input) {
  if (input.type === "checkbox") return input.checked;
  if (input.type !== "number") return input.value;
  return input.value ? input.valueAsNumber / Number(input.dataset.per ?? 1) : null;
}

form.addEventListener("change", showWords);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const inputs = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("[name]:enabled")]);
  const id = form.dataset.id;
  $("#settings button").disabled = true;
  try {
    const body = Object.fromEntries(inputs.map((input) => [input.name, valueOf(input)]));
    const campaign = await call(id ? "PATCH" : "POST", id ? `/campaigns/${id}` : "/campaigns", body);
    location.assign(`/campaigns/${campaign.id}`);
  } catch (/** @type {any} */ error) {
    Object.assign($("#problem"), { textContent: error.message, hidden: false });
    $("#settings button").disabled = false;
  }
});
showWords();
