// @ts-check
// The campaign page keeps itself up to date.

import "../accounts.js";
import { refreshParts } from "../dom.js";

const REFRESH_EVERY = 15_000;

setInterval(() => {
  // Swapping a part would take the focus out of it.
  if (!document.hidden && !document.activeElement?.closest("[data-refresh]")) refreshParts().catch(() => {});
}, REFRESH_EVERY);
