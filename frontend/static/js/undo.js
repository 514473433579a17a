// The Undo that follows a deletion, on this page or on the next.

import { batches, call } from "./api.js";
import { toast } from "./dom.js";

/** `binned` is `{photos}` or `{datasets}`, as ids. After Undo the browser goes to `back`, or else reloads. */
export function offerUndo(message, binned, { onNextPage = false, back = onNextPage ? location.href : "" } = {}) {
  if (onNextPage) return sessionStorage.setItem("undo", JSON.stringify({ message, binned, back }));
  toast(message, async () => {
    let restored = 0;
    for (const some of binned.photos ? batches(binned.photos).map((photos) => ({ photos })) : [binned]) {
      const { photos, datasets } = await call("POST", "/bin/restore", some);
      restored += photos.length + datasets.length;
    }
    if (!restored) throw new Error("It is no longer in the bin.");
    if (back) location.assign(back);
    else location.reload();
  });
}

const carried = JSON.parse(sessionStorage.getItem("undo"));
sessionStorage.removeItem("undo");
if (carried) offerUndo(carried.message, carried.binned, { back: carried.back });
