import type { Catalog } from "../game/catalog.ts";
import { fromExactJson, type StepReport, type StepResult, type StepStart } from "../protocol/wire/step-report.ts";
import type { Movement } from "../space/movement/movement.ts";

/** A smaller correction comes from the rounding of velocities and heights. */
const CORRECTION_METRES = 0.005;
/** The wait between two requests for reports doubles, since a player who is pushed about is corrected all the time. */
const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 16_000;
/** JavaScript engines round `Math.sin` and its like differently. Once, that may even change a branch. */
const TOLERANCE = 1e-6;
const MISMATCHES = 2;

/** Finds out whether the player's corrections come from movement code that differs from the server's. */
export class StepCheck {
  readonly #catalog: Catalog;
  #mismatches = 0;
  #waitMs = FIRST_WAIT_MS;
  #dueMs = -Infinity;

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  /** Whether to ask the server for reports of its steps. */
  wantsReports(correctionMetres: number, nowMs: number): boolean {
    if (correctionMetres < CORRECTION_METRES || nowMs < this.#dueMs) return false;
    this.#dueMs = nowMs + this.#waitMs;
    this.#waitMs = Math.min(2 * this.#waitMs, LONGEST_WAIT_MS);
    return true;
  }

  /** Returns the name of the type whose movement differs, for the one report that settles it. */
  check(report: StepReport, name = ""): string | null {
    const type = this.#catalog.byName.get(name);
    return type?.movement && !agrees(type.movement, report) && ++this.#mismatches === MISMATCHES ? type.name : null;
  }
}

function agrees(movement: Movement, report: StepReport): boolean {
  const { body, input, data } = fromExactJson<StepStart>(report.start);
  const result = fromExactJson<StepResult>(report.result);
  const { slides, heights } = result;
  try {
    movement.step(body, input, {
      ...data,
      slide(moved, ...rest): void {
        const known = slides.find(([call]) => isClose(call, [moved.x, moved.y, ...rest]));
        [moved.x, moved.y] = known ? [known[1], known[2]] : [moved.x + rest[0], moved.y + rest[1]];
      },
      terrain: heights && { heightAt: (...at) => heights.find(([call]) => isClose(call, at))?.[1] ?? Number.NaN },
    });
  } catch {
    return false;
  }
  return isClose([result.body, result.data], [body, data]);
}

function isClose(expected: unknown, found: unknown): boolean {
  if (Object.is(expected, found)) return true;
  if (typeof expected === "number") return Math.abs(expected - (found as number)) < TOLERANCE;
  if (!expected || !found || typeof expected !== "object") return false;
  return Object.entries(expected).every(([key, part]) => isClose(part, found[key as never]));
}
