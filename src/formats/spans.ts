/** Sorts spans, given as start, end, start, end, …, and joins those that touch or overlap. */
export function unite(spans: readonly number[]): number[] {
  const starts = Array.from({ length: spans.length / 2 }, (_, i) => i * 2).sort((a, b) => spans[a]! - spans[b]!);
  const united: number[] = [];
  for (const i of starts) {
    const last = united.length - 1;
    if (last > 0 && spans[i]! <= united[last]!) united[last] = Math.max(united[last]!, spans[i + 1]!);
    else united.push(spans[i]!, spans[i + 1]!);
  }
  return united;
}
