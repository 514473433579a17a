// The account and people pages. A form with `data-reveal` shows that field of its answer, a secret, to be copied.

import "./forms.js";
import { $, reporting, toast } from "./dom.js";

const secret = $("#secret input");

document.addEventListener("called", ({ target: form, detail: result }) => {
  $("#secret").hidden = !form.dataset.reveal;
  if (form.dataset.reveal) {
    secret.value = result[form.dataset.reveal];
    secret.focus();
    secret.select();
  }
});

$("#secret button").addEventListener(
  "click",
  reporting(async () => {
    secret.select();
    // Browsers offer the clipboard only over HTTPS or on localhost.
    await navigator.clipboard?.writeText(secret.value);
    toast(navigator.clipboard ? "Copied." : "Press Ctrl+C to copy it.");
  }),
);
