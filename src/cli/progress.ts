import type { OnProgress } from "../formats/index.ts";

/** An import that finishes within this time prints nothing. */
const QUIET_MS = 1000;
const INTERVAL_MS = 500;
const MAX_NAME_LENGTH = 100;

/** Reports a slow import on standard error, in whole lines, which suit a log as well as a terminal. */
export function showProgress(): OnProgress {
  let due: number | undefined;
  let unfinished = false;
  return (what, fraction) => {
    const now = performance.now();
    due ??= now + QUIET_MS;
    if (now < due && !(unfinished && fraction === 1)) return;
    unfinished = fraction < 1;
    due = now + INTERVAL_MS;
    const name = what.length > MAX_NAME_LENGTH ? `…${what.slice(-MAX_NAME_LENGTH)}` : what;
    const safe = name.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, " ");
    process.stderr.write(`Reading ${safe}: ${Math.floor(fraction * 100)}%\n`);
  };
}
