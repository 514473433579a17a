// @ts-check
// The campaign page keeps itself up to date.

import "../accounts.js";
import { call } from "../api.js";
import { $, refreshParts, reporting } from "../dom.js";

const REFRESH_EVERY = 15_000;

setInterval(() => {
  // Swapping a part would take the focus out of it.
  if (!document.hidden && !document.activeElement?.closest("[data-refresh]")) refreshParts().catch(() => {});
}, REFRESH_EVERY);

document.addEventListener(
  "click",
  reporting(async (/** @type {{target: HTMLElement}} */ { target }) => {
    if (target.id !== "delete") return;
    if (!confirm("Delete this campaign, its submissions and its payment record? Photos keep their regions and tags.")) return;
    await call("DELETE", `/campaigns/${$("main").dataset.id}`);
    location.assign("/campaigns");
  }),
);
