/** The levels of detail: concentric square rings, each with squares twice as large as those of the ring inside it. */
const RINGS = [
  { step: 1, reach: 48 },
  { step: 2, reach: 96 },
  { step: 4, reach: 176 },
  { step: 8, reach: 288 },
  { step: 16, reach: 1024 },
] as const;

export const REACH_METRES = 1024;
/**
 * The grid's centre moves in steps of this size, so that every vertex stays on a terrain sample and does not shimmer.
 */
export const STRIDE_METRES = 16;

export interface Square {
  /** The centre of the square. */
  readonly x: number;
  readonly y: number;
  /** The indexes of the square's vertices, in order. Its triangles fan out from the first. */
  readonly loop: readonly number[];
}

/**
 * A disc of squares around the origin. Neighbours share every vertex on their common side, so the mesh has no cracks.
 */
export interface LodGrid {
  /** x and y of each point. */
  readonly points: Int16Array;
  /** The nearest rings first. */
  readonly squares: readonly Square[];
}

/** The side of the squares at an offset from the centre. */
export function stepAt(x: number, y: number): number {
  const away = Math.max(Math.abs(x), Math.abs(y));
  return RINGS.find(({ reach }) => away < reach)?.step ?? STRIDE_METRES;
}

export function buildLodGrid(): LodGrid {
  const points: number[] = [];
  const squares: Square[] = [];
  const numbers = new Map<number, number>();
  const keyOf = (x: number, y: number): number => (y + REACH_METRES) * 4 * REACH_METRES + x + REACH_METRES;
  const pointAt = (x: number, y: number): number => {
    if (!numbers.has(keyOf(x, y))) numbers.set(keyOf(x, y), points.push(x, y) / 2 - 1);
    return numbers.get(keyOf(x, y))!;
  };
  for (const { step, reach } of RINGS) {
    for (let south = -reach; south < reach; south += step) {
      for (let west = -reach; west < reach; west += step) {
        const [x, y, east, north] = [west + step / 2, south + step / 2, west + step, south + step];
        if (stepAt(x, y) !== step || Math.hypot(x, y) > REACH_METRES) continue;
        // Start from the south-west, so that the square is split into triangles as on the server.
        const loop = [pointAt(west, south), pointAt(west, north), pointAt(east, north), pointAt(east, south)];
        // Against a finer ring, one side has a point in its middle, and the fan starts there.
        const middles = step === 1 ? [] : [keyOf(west, y), keyOf(x, north), keyOf(east, y), keyOf(x, south)];
        const side = middles.findIndex((key) => numbers.has(key));
        if (side >= 0) loop.unshift(numbers.get(middles[side]!)!, ...loop.splice(side + 1));
        squares.push({ x, y, loop });
      }
    }
  }
  return { points: Int16Array.from(points), squares };
}
