// Waiting, and saying how long is left.

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Asks often at first, since tags usually take a moment, and less often the longer nothing happens. */
export const pollDelay = (quietSince) => Math.min(2000, Math.max(25, (performance.now() - quietSince) / 8));

/** Gives a function from the work done and the total to a phrase such as ", about 2 min left". */
export function estimator() {
  let start;
  return (done, total) => {
    start ??= { done, time: performance.now() };
    const elapsed = (performance.now() - start.time) / 1000;
    if (elapsed < 2 || done <= start.done || done >= total) return "";
    const left = ((total - done) * elapsed) / (done - start.done);
    return `, about ${left < 90 ? `${Math.ceil(left)} s` : `${Math.round(left / 60)} min`} left`;
  };
}
