import { sum } from "./statistics.js";

/** The sum of the series of a Marchland server's metric, by its name without `marchland_`. */
export async function metric(url, name) {
  const metrics = await (await fetch(`${url}/metrics`)).text();
  const series = [...metrics.matchAll(new RegExp(`^marchland_${name}(?:\\{.*\\})? (\\S+)$`, "gm"))];
  if (series.length === 0) throw new Error(`/metrics has no marchland_${name}`);
  return sum(series.map(([, value]) => Number(value)));
}
