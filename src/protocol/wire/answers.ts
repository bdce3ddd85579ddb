import type { Reader, Writer } from "../../base/bytes.ts";

/** An answer's status on the wire is an index into this list. */
const STATUSES = ["ok", "failed", "refused", "gone", "timed_out", "too_many", "quarantined"] as const;

/** In a frame's events section, an answer has the index that is this much above the number of the own type's events. */
export const ANSWER_INDEX = 1;

/** The outcome of a client's request, as the events section of a frame has it. */
export interface WireAnswer {
  /** That of the request's command. */
  readonly number: number;
  readonly status: (typeof STATUSES)[number];
  /** For `ok`, the answer. For `refused`, the milliseconds to wait. */
  readonly value: Uint8Array;
}

export function writeAnswer(out: Writer, { number, status, value }: WireAnswer): void {
  out.uint(number);
  out.uint(STATUSES.indexOf(status));
  out.blob(value);
}

export function readAnswer(from: Reader): WireAnswer {
  return { number: from.uint(), status: STATUSES[from.uint()] ?? "failed", value: from.blob() };
}
