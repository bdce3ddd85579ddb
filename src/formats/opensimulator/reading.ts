import { refuse } from "../files.ts";
import { Warnings } from "../warnings.ts";
import { MAX_TEXT_BYTES, newTotals, type Totals } from "./limits.ts";

/** Called with the progress of decoding a file, from 0 to 1. */
export type OnProgress = (what: string, fraction: number) => void;

/** What the files that are read together share. */
export interface RegionReading {
  readonly warnings: Warnings;
  readonly totals: Totals;
  readonly progress: OnProgress;
}

export function newReading(progress: OnProgress = () => {}): RegionReading {
  return { warnings: new Warnings(), totals: newTotals(), progress };
}

export function spendText(bytes: number, place: string, { totals }: RegionReading): void {
  if (bytes > MAX_TEXT_BYTES) refuse(place, `it has ${bytes} bytes; the limit is ${MAX_TEXT_BYTES / 2 ** 20} MiB`);
  totals.spend("bytes of text", bytes, place);
}
