// The banner that follows the model's download, and says when tagging must wait for a server.

import { call } from "./api.js";
import { $, reporting } from "./dom.js";
import { estimator, sleep } from "./time.js";

const megabytes = (bytes) => Math.round(bytes / 1e6).toLocaleString("en");

let watching = false;

/** Ends once all is well. A page that names outages itself turns `outages` off. */
export async function watchModel({ outages = true } = {}) {
  if (watching) return;
  watching = true;
  const banner = $("#model");
  const retry = $("button", banner);
  let timeLeft = estimator();
  if (retry) {
    retry.onclick = reporting(async () => {
      timeLeft = estimator();
      show((await call("POST", "/status/retry")).model);
    });
  }

  function show({ state, done, total, error }, notice = "") {
    const failed = state === "failed";
    const wait = "You can add photos now; they are tagged when it is ready.";
    const messages = {
      starting: () => `Starting the tagging model. ${wait}`,
      downloading: () =>
        `Downloading the tagging model: ${megabytes(done)} of ${megabytes(total)} MB${timeLeft(done, total)}. ${wait}`,
      tuning: () => `Tuning the model to this machine, which takes under a minute. ${wait}`,
      failed: () => `${error} Photos wait until then.`,
      ready: () => notice,
    };
    $("span", banner).textContent = messages[state]();
    const bar = $("progress", banner);
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
    bar.hidden = failed || state === "ready";
    if (retry) retry.hidden = !failed;
    banner.classList.toggle("bad", failed);
    banner.hidden = state === "ready" && !notice;
  }

  for (;;) {
    const status = await call("GET", "/status").catch(() => null);
    if (status) show(status.model, outages ? status.notice : "");
    if (status?.model.state === "ready" && !status.notice) break;
    await sleep(status && !status.notice ? 700 : 5000);
  }
  watching = false;
}
