// The forms and buttons of the import and export pages, which the server draws again while a job runs.

import { call } from "../api.js";
import { $, refreshParts, reporting } from "../dom.js";
import { pollDelay, sleep } from "../time.js";

let following = false;
// A button that is replaced between press and release is never clicked.
let pressed = false;
for (const type of ["pointerdown", "pointerup", "pointercancel"]) {
  addEventListener(type, () => (pressed = type === "pointerdown"));
}

async function follow() {
  if (following) return;
  following = true;
  for (const since = performance.now(); $("[data-busy]"); ) {
    await sleep(Math.min(1000, 100 + pollDelay(since)));
    if (!pressed) await refreshParts().catch(() => {}); // The server may be restarting; the job goes on.
  }
  following = false;
}

async function redraw() {
  await refreshParts();
  follow();
}

function fieldsOf(form) {
  const fields = Object.fromEntries(new FormData(form));
  for (const box of form.querySelectorAll("[type=checkbox]")) fields[box.name] = box.checked;
  for (const option of form.querySelectorAll("option[data-field]:checked")) fields[option.dataset.field] = option.value;
  return fields;
}

document.addEventListener(
  "submit",
  reporting(async (event) => {
    const { target: form, submitter: button } = event;
    event.preventDefault();
    const problem = $(".error", form);
    button.disabled = true;
    try {
      const made = await call("POST", button.dataset.post ?? form.dataset.post, fieldsOf(form));
      if (form.dataset.then) return location.assign(form.dataset.then + made.id);
      if (problem) problem.hidden = true;
      await redraw();
      $("[data-reveal] li")?.scrollIntoView({ block: "center" });
    } catch (error) {
      if (!problem) throw error;
      Object.assign(problem, { textContent: error.message, hidden: false });
    } finally {
      button.disabled = false;
    }
  }),
);

document.addEventListener(
  "click",
  reporting(async ({ target }) => {
    if (!target.dataset.delete) return;
    await call("DELETE", target.dataset.delete);
    if (target.dataset.then) location.assign(target.dataset.then);
    else await redraw();
  }),
);

follow();
