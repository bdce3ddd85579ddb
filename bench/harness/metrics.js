import { sum } from "./statistics.js";

/** It leaves no connection open, to be counted among the server's. */
async function read(url) {
  return (await fetch(`${url}/metrics`, { headers: { connection: "close" } })).text();
}

function total(metrics, name) {
  const series = [...metrics.matchAll(new RegExp(`^marchland_${name}(?:\\{.*\\})? (\\S+)$`, "gm"))];
  if (series.length === 0) throw new Error(`/metrics has no marchland_${name}`);
  return sum(series.map(([, value]) => Number(value)));
}

/** The sum of the series of a Marchland server's metric, by its name without `marchland_`. */
export async function metric(url, name) {
  return total(await read(url), name);
}

/** As `metric`, for every gauge. */
export async function gauges(url) {
  const metrics = await read(url);
  const names = [...metrics.matchAll(/^# TYPE marchland_(\w+) gauge$/gm)];
  return Object.fromEntries(names.map(([, name]) => [name, total(metrics, name)]));
}
