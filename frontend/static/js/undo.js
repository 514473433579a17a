// The Undo that follows a deletion, on this page or on the next.

import { call } from "./api.js";
import { $, el, reporting, toast } from "./dom.js";

const SHOWN_FOR = 15_000;

/** `binned` is `{photos}` or `{datasets}`, as ids. After Undo the browser goes to `back`, or else reloads. */
export function offerUndo(message, binned, { onNextPage = false, back = onNextPage ? location.href : "" } = {}) {
  if (onNextPage) return sessionStorage.setItem("undo", JSON.stringify({ message, binned, back }));
  const undo = reporting(async () => {
    const { photos, datasets } = await call("POST", "/bin/restore", binned);
    if (!photos.length && !datasets.length) throw new Error("It is no longer in the bin.");
    if (back) location.assign(back);
    else location.reload();
  });
  toast(message, SHOWN_FOR);
  $("#toast").append(el("button", { type: "button", onclick: undo }, "Undo"));
}

const carried = JSON.parse(sessionStorage.getItem("undo"));
sessionStorage.removeItem("undo");
if (carried) offerUndo(carried.message, carried.binned, { back: carried.back });
