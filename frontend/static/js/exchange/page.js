// The import and export pages, which the server draws again while a job runs.

import "../forms.js";
import { $, refreshParts } from "../dom.js";
import { pollDelay, sleep } from "../time.js";

let asked = performance.now();
// A button that is replaced between press and release is never clicked.
let pressed = false;
for (const type of ["pointerdown", "pointerup", "pointercancel"]) {
  addEventListener(type, () => (pressed = type === "pointerdown"));
}

document.addEventListener("called", ({ target: form, detail: made }) => {
  asked = performance.now();
  if (form.dataset.opens) location.assign(form.dataset.opens + made.id);
  $("#exports")?.scrollIntoView({ behavior: "smooth" });
});

// One list offers datasets, campaigns and a search, which the API takes under different names.
document.addEventListener("formdata", ({ target: form, formData }) => {
  const option = $("option[data-field]:checked", form);
  if (option) formData.set(option.dataset.field, option.value);
});

async function follow() {
  for (;;) {
    await sleep(Math.min(1000, 100 + pollDelay(asked)));
    const inUse = pressed || document.hidden || $("[data-refresh] :is(button, a, summary):focus-visible");
    if ($("[data-busy]") && !inUse) await refreshParts().catch(() => {}); // The server may be restarting.
  }
}
follow();
