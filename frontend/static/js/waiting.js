// Waiting for photos to be tagged. One poll serves them all, however many there are.

import { call } from "./api.js";
import { pollDelay, sleep } from "./time.js";

const AT_ONCE = 100;
// After so many milliseconds with no photo done, the document gets a "stalled" event at each poll.
const STALLED = 5000;
const waiting = new Map();
let lastChange = 0;
let polling = false;
let interrupt = () => {};

/** Resolves when the photo is ready, has failed or is gone. */
export function whenSettled(id) {
  if (!waiting.has(id)) {
    const entry = {};
    entry.promise = new Promise((resolve) => (entry.resolve = resolve));
    waiting.set(id, entry);
  }
  lastChange = performance.now();
  if (polling) interrupt();
  else poll();
  return waiting.get(id).promise;
}

async function poll() {
  polling = true;
  while (waiting.size) {
    await new Promise((resolve) => {
      interrupt = resolve;
      sleep(pollDelay(lastChange)).then(resolve);
    });
    // The oldest are tagged first, and the newest are the ones being watched.
    const all = [...waiting.keys()].sort((a, b) => a - b);
    const ids = [...new Set([...all.slice(0, AT_ONCE / 2), ...all.slice(-AT_ONCE / 2)])];
    const page = await call("GET", `/photos?${ids.map((id) => `id=${id}`).join("&")}`).catch(() => null);
    if (!page) continue;
    for (const id of ids) {
      if (page.results.some((photo) => photo.id === id && photo.status === "waiting")) continue;
      waiting.get(id).resolve();
      waiting.delete(id);
      lastChange = performance.now();
    }
    if (performance.now() - lastChange > STALLED) document.dispatchEvent(new Event("stalled"));
    if (all.length > 3) await sleep(250); // In a long queue, asking less leaves more time for tagging.
  }
  polling = false;
}
