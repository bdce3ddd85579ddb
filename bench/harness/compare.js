import { medians } from "./statistics.js";

/**
 * Measures each contender `runs` times, taking turns and starting each round one further on, so that a machine
 * that speeds up or slows down favours nobody. Returns each one's runs and their medians, by name.
 */
export async function compare(contenders, { runs, only }, measure) {
  const chosen = contenders.filter(({ name }) => only.length === 0 || only.includes(name));
  const results = Object.fromEntries(chosen.map(({ name, about }) => [name, { about, runs: [] }]));
  for (let round = 0; round < runs; round++) {
    for (let turn = 0; turn < chosen.length; turn++) {
      const contender = chosen[(round + turn) % chosen.length];
      const label = `${contender.name}, run ${round + 1} of ${runs}`;
      console.error(label);
      try {
        results[contender.name].runs.push(await measure(contender));
      } catch (error) {
        throw new Error(`${label}: ${error.message}`, { cause: error });
      }
    }
  }
  for (const result of Object.values(results)) result.median = medians(result.runs);
  return results;
}

/** One contender's median of a figure over another's. Null when either was left out. */
export function ratio(figure, over, under) {
  return over && under ? over.median[figure] / under.median[figure] : null;
}
