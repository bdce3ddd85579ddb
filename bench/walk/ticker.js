import { tickMs } from "./plaza.js";

/** Calls `step` once a tick, without the drift of `setInterval`. Returns a function that stops it. */
export function everyTick(step) {
  let due = performance.now();
  let timer;
  const run = () => {
    due += tickMs;
    timer = setTimeout(run, Math.max(0, due - performance.now()));
    step();
  };
  run();
  return () => clearTimeout(timer);
}
