import { medians } from "./statistics.js";

/**
 * Measures each contender `runs` times, taking turns and starting each round one further on, so that a machine
 * that speeds up or slows down favours nobody. Returns each one's runs and their medians, by name.
 * If a contender `mayFail`, a run that does is listed among its `failures`, and the others go on.
 */
export async function compare(contenders, { runs, only }, measure) {
  const chosen = contenders.filter(({ name }) => only.length === 0 || only.includes(name));
  const results = Object.fromEntries(chosen.map(({ name, about }) => [name, { about, runs: [], failures: [] }]));
  for (let round = 0; round < runs; round++) {
    for (let turn = 0; turn < chosen.length; turn++) {
      const contender = chosen[(round + turn) % chosen.length];
      const label = `${contender.name}, run ${round + 1} of ${runs}`;
      console.error(label);
      try {
        results[contender.name].runs.push(await measure(contender));
      } catch (error) {
        if (!contender.mayFail || error.signal) throw new Error(`${label}: ${error.message}`, { cause: error });
        results[contender.name].failures.push(`${label}: ${error.message}`);
      }
    }
  }
  for (const result of Object.values(results)) result.median = medians(result.runs);
  return results;
}

/** One contender's median of a figure over another's. Null when either lacks it. */
export function ratio(figure, over, under) {
  const quotient = (over?.median[figure] ?? NaN) / (under?.median[figure] ?? NaN);
  return Number.isFinite(quotient) ? quotient : null;
}
