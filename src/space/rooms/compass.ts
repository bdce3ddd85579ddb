/** The directions of a room's exits. North is +y. */
export const compass = Object.freeze(["n", "ne", "e", "se", "s", "sw", "w", "nw", "up", "down"] as const);
export type Direction = (typeof compass)[number];

/** The integer coordinates of a room in its space. */
export interface Cell {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export const OFFSETS: Readonly<Record<Direction, Cell>> = {
  n: { x: 0, y: 1, z: 0 },
  ne: { x: 1, y: 1, z: 0 },
  e: { x: 1, y: 0, z: 0 },
  se: { x: 1, y: -1, z: 0 },
  s: { x: 0, y: -1, z: 0 },
  sw: { x: -1, y: -1, z: 0 },
  w: { x: -1, y: 0, z: 0 },
  nw: { x: -1, y: 1, z: 0 },
  up: { x: 0, y: 0, z: 1 },
  down: { x: 0, y: 0, z: -1 },
};

export function beyond({ x, y, z }: Cell, direction: Direction): Cell {
  const offset = OFFSETS[direction];
  return { x: x + offset.x, y: y + offset.y, z: z + offset.z };
}

export function nameOfCell({ x, y, z }: Cell): string {
  return `${x},${y},${z}`;
}

export function isWithin(center: Cell | null, reach: number, { x, y, z }: Cell): boolean {
  return center !== null && z === center.z && Math.abs(x - center.x) <= reach && Math.abs(y - center.y) <= reach;
}

/** The cells within reach of `to` that were not within reach of `from`, from south to north, and then from west to east. */
export function cellsGained(from: Cell | null, to: Cell, reach: number): Cell[] {
  const cells: Cell[] = [];
  for (let y = to.y - reach; y <= to.y + reach; y++) {
    for (let x = to.x - reach; x <= to.x + reach; x++) {
      const cell = { x, y, z: to.z };
      if (!isWithin(from, reach, cell)) cells.push(cell);
    }
  }
  return cells;
}
