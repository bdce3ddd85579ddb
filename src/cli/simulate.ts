import { InputError } from "../base/errors.ts";
import type { Violation } from "../testing/simulator/journal.ts";
import { runSimulations } from "../testing/simulator/runs.ts";
import { sourceLocationOf } from "./error-location.ts";
import { loadWorldFile } from "./world-file.ts";

export interface SimulateFlags {
  readonly seed: number;
  readonly runs: number;
  readonly unit?: number;
  readonly json?: boolean;
}

export async function simulateCommand(file: string | undefined, flags: SimulateFlags): Promise<void> {
  const { seed, runs, unit, json } = flags;
  const rules = file === undefined ? undefined : (await loadWorldFile(file, unit)).rules;
  const report = await runSimulations({ rules, seed, runs });
  const { violations, handoffs, crashes, hash } = report;
  const lines = [
    ...violations.flatMap((violation) => [headlineOf(violation), ...violation.history.map((step) => `  ${step}`)]),
    `${runs} runs from seed ${seed}: ${violations.length} violations, ${handoffs} handoffs, ${crashes} crashes, hash ${hash}`,
  ];
  console.log(json ? JSON.stringify(report, null, 2) : lines.join("\n"));
  // A history is long, so the last line says again what went wrong.
  const [first] = violations;
  if (first) throw new InputError(`${headlineOf(first)}\nRepeat it with --seed ${first.seed} --runs 1`);
}

function headlineOf({ seed, guarantee, message, stack }: Violation): string {
  const location = sourceLocationOf(Object.assign(new Error(), { stack }));
  return [`seed ${seed}`, guarantee, location, message].filter(Boolean).join(": ");
}
