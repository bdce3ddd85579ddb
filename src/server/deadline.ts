import { messageOf } from "../base/errors.ts";
import type { Outcome, Work } from "../ports/host.ts";

/** `Host.run`, for any clock. `setTimer` gives the function that clears the timer. */
export function runWithDeadline(
  work: Work,
  deadlineMs: number,
  setTimer: (run: () => void, ms: number) => () => void,
  done: (outcome: Outcome) => void,
  late: (outcome: Outcome) => void = () => {},
): void {
  const controller = new AbortController();
  const { signal } = controller;
  const clearTimer = setTimer(() => {
    const error = `no answer within ${deadlineMs / 1000} s`;
    controller.abort(new DOMException(error, "TimeoutError"));
    done({ ok: false, error });
  }, deadlineMs);
  const settle = (outcome: Outcome): void => {
    clearTimer();
    (signal.aborted ? late : done)(outcome);
  };
  Promise.resolve(signal)
    .then(work)
    .then(
      (value) => settle({ ok: true, value }),
      (error: unknown) => settle({ ok: false, error: messageOf(error) }),
    );
}
