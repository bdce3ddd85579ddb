/** The value that would be at `rank` if the first `count` were sorted. It reorders them. */
export function select(values: Float64Array, count: number, rank: number): number {
  let [low, high] = [0, count - 1];
  while (low < high) {
    const pivot = values[rank]!;
    let [up, down] = [low, high];
    while (up <= down) {
      while (values[up]! < pivot) up++;
      while (values[down]! > pivot) down--;
      if (up > down) break;
      const value = values[up]!;
      values[up++] = values[down]!;
      values[down--] = value;
    }
    if (down < rank) low = up;
    if (rank < up) high = down;
  }
  return values[rank]!;
}
