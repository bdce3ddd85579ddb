export const sum = (values) => values.reduce((total, value) => total + value, 0);

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** By nearest rank, so the result is a value that occurred. Null when there are none. */
export function percentile(values, percent) {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? null;
}

/** The median of each figure over several runs. A figure that some run lacks is null. */
export function medians(runs) {
  const entries = Object.keys(runs[0] ?? {}).map((figure) => {
    const values = runs.map((run) => run[figure]);
    return [figure, values.some((value) => value === null || value === undefined) ? null : median(values)];
  });
  return Object.fromEntries(entries);
}

/** Of the least-squares line through `[x, y]` points. */
export function slope(points) {
  const [meanX, meanY] = [0, 1].map((axis) => sum(points.map((point) => point[axis])) / points.length);
  return sum(points.map(([x, y]) => (x - meanX) * (y - meanY))) / sum(points.map(([x]) => (x - meanX) ** 2));
}
