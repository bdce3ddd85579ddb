import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createContext, Script } from "node:vm";
import { seededRandom } from "../../src/base/random.ts";
import { mutate, type Sample } from "./mutate.ts";

export type Verdict = "valid" | "refused";

export interface Reader {
  /** Each must be valid. */
  readonly samples: readonly Sample[];
  /** Throws if the outcome is neither a clear refusal nor a valid result. */
  read(input: Sample): Verdict | Promise<Verdict>;
}

const CASE_MS = 10_000;
const CASE_BYTES = 512 * 2 ** 20;
const call = new Script("work()");
const context = createContext({ work: null });

/** Gives "refused" for an error of one of these classes that has a short message, and throws any other. */
export function refusal(error: unknown, ...classes: (new (message: string) => Error)[]): Verdict {
  const clear = classes.some((kind) => error instanceof kind) && /^.{5,1000}$/s.test((error as Error).message);
  if (clear && !/call stack|Invalid (typed )?array|allocation failed/i.test((error as Error).message)) return "refused";
  throw error;
}

export function checkFinite(value: unknown, path = "the result", seen = new Set<unknown>()): void {
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`${path} is ${value}`);
  if (typeof value !== "object" || !value || seen.has(value)) return;
  seen.add(value);
  for (const [key, item] of value instanceof Map ? value : Object.entries(value))
    checkFinite(item, `${path}.${key}`, seen);
}

async function judge(reader: Reader, input: Sample): Promise<Verdict> {
  const peakKiB = process.resourceUsage().maxRSS;
  context.work = () => reader.read(input);
  // Only a script can be stopped in the middle of a loop. What follows its first `await` has the test's own time limit.
  const verdict: Verdict = await call.runInContext(context, { timeout: CASE_MS, displayErrors: false });
  const grown = (process.resourceUsage().maxRSS - peakKiB) * 1024;
  if (grown > CASE_BYTES) throw new Error(`it took ${grown} bytes of memory`);
  if (Object.keys(Object.prototype).length > 0) throw new Error("it changed Object.prototype");
  return verdict;
}

export interface Findings extends Record<Verdict, number> {
  /** One for each kind of failure, with the folder in which its input is kept. */
  readonly failures: string[];
}

/** Each case depends only on the seed and its number. */
export async function fuzz(reader: Reader, seed: string, more: (done: number) => boolean): Promise<Findings> {
  for (const sample of reader.samples) {
    if ((await judge(reader, sample)) !== "valid") throw new Error(`the sample ${Object.keys(sample)} is refused`);
  }
  const findings: Findings = { valid: 0, refused: 0, failures: [] };
  const kinds = new Set<string>();
  for (let number = 0; more(number) && kinds.size < 10; number++) {
    const input = mutate(seededRandom(`${seed} ${number}`), reader.samples[number % reader.samples.length]!);
    try {
      findings[await judge(reader, input)]++;
    } catch (error) {
      const story = String((error as Error).stack ?? error)
        .split("\n", 5)
        .join("\n");
      if (kinds.size === kinds.add(story.replace(/\d+/g, "")).size) continue;
      const folder = mkdtempSync(join(tmpdir(), "marchland-fuzz-"));
      for (const [name, part] of Object.entries(input)) writeFileSync(join(folder, name.replaceAll("/", "-")), part);
      findings.failures.push(`seed ${seed}, case ${number}, kept in ${folder}: ${story}`);
    }
  }
  return findings;
}
