import { InputError } from "../base/errors.ts";
import { runSimulations } from "../testing/simulator/runs.ts";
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
    ...violations.flatMap((violation) => [
      `seed ${violation.seed}: ${violation.guarantee}: ${violation.message}`,
      ...violation.history.map((step) => `  ${step}`),
    ]),
    `${runs} runs from seed ${seed}: ${violations.length} violations, ${handoffs} handoffs, ${crashes} crashes, hash ${hash}`,
  ];
  console.log(json ? JSON.stringify(report, null, 2) : lines.join("\n"));
  if (violations[0])
    throw new InputError(`a guarantee was broken: repeat it with --seed ${violations[0].seed} --runs 1`);
}
