type Point = { readonly x: number; readonly y: number };

export const TOWN = { x: 10, y: -10, radius: 20 };
export const FOREST = { x: 5, y: 48, radius: 30 };
export const MARSH = { x: -58, y: 5, radius: 34 };
export const DEN_GATE = { x: 44, y: 16 };
export const WATER_LEVEL = 8;

/** Each house faces the square. */
export const HOUSES = [
  { name: "Smithy", x: 2, y: 2, heading: 0 },
  { name: "Inn", x: 19, y: 0, heading: Math.PI },
  { name: "", x: -3, y: -12, heading: 0 },
  { name: "", x: 24, y: -13, heading: Math.PI },
];

export const circle = (place: Point & { readonly radius: number }) => ({ kind: "circle", ...place }) as const;

export function box(x: number, y: number, width: number, depth: number): number[] {
  const [left, right, top, bottom] = [x - width / 2, x + width / 2, y - depth / 2, y + depth / 2];
  return [left, top, right, top, right, bottom, left, bottom];
}

/** From 0 to 1, smoothly, as the value goes from `from` to `to`. */
function ramp(value: number, from: number, to: number): number {
  const part = Math.min(1, Math.max(0, (value - from) / (to - from)));
  return part * part * (3 - 2 * part);
}

/** A rolling valley among mountains, with level ground for the town and pools in the marsh. */
export function heightAt(x: number, y: number): number {
  const within = (place: typeof TOWN): number =>
    ramp(Math.hypot(x - place.x, y - place.y), place.radius + 16, place.radius);
  const hills = 11.5 + 1.6 * Math.sin(x / 17) * Math.cos(y / 21);
  const peaks = 105 + 30 * Math.sin(x / 31 + 1) * Math.cos(y / 37) + 9 * Math.sin(x / 11 + y / 13);
  const wild = hills + peaks * ramp(Math.hypot(x, y), 95, 290);
  const pools = WATER_LEVEL + 0.7 + 1.2 * Math.sin(x / 5) * Math.sin(y / 6);
  return wild + (11.5 - wild) * within(TOWN) + (pools - wild) * within(MARSH);
}
