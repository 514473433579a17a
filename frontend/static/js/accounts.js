// The account and people pages. Each form names its API call in `data-call`.

import { call } from "./api.js";
import { $, refreshParts, reporting, toast } from "./dom.js";

const secret = $("#secret input");

document.addEventListener(
  "submit",
  reporting(async (event) => {
    const form = event.target;
    if (!form.dataset.call) return;
    event.preventDefault();
    const result = await call(...form.dataset.call.split(" "), Object.fromEntries(new FormData(form)));
    form.reset();
    if (form.dataset.done) toast(form.dataset.done);
    $("#secret").hidden = !form.dataset.reveal;
    if (form.dataset.reveal) {
      secret.value = result[form.dataset.reveal];
      secret.focus();
      secret.select();
    }
    await refreshParts();
  }),
);

$("#secret button").addEventListener(
  "click",
  reporting(async () => {
    secret.select();
    // Browsers offer the clipboard only over HTTPS or on localhost.
    await navigator.clipboard?.writeText(secret.value);
    toast(navigator.clipboard ? "Copied." : "Press Ctrl+C to copy it.");
  }),
);
