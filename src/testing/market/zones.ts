import type { DoorOptions, ZoneOptions } from "../../game/places.ts";
import { boxOutline, type Shape } from "../../geometry/shapes.ts";
import { type game, UNIT } from "./game.ts";

export const BOOTH_CAPACITY = 1;
export const VAULT_CAPACITY = 2;

type Zones = readonly ZoneOptions<typeof game>[];

const box = (minX: number, minY: number, maxX: number, maxY: number): Shape => ({
  kind: "polygon",
  points: boxOutline({ minX, minY, maxX, maxY }),
});
const watched = (zones: Zones): Zones => zones.map((zone) => ({ ...zone, class: "watched" }));

/** They overlap, share edges with each other and with regions, and one is thinner than a step. */
export const ZONES = watched([
  { name: "west", shape: box(-6, -6, 0, 6), features: { toll: 1 } },
  { name: "east", shape: box(0, -6, 6, 6), features: { toll: 2, voice: "stage" } },
  { name: "wire", shape: box(8, -12, 8.05, UNIT + 12) },
  {
    name: "hook",
    shape: { kind: "polygon", points: [-3, 3, 20, 3, 20, 20, 12, 20, 12, 7, -3, 7] },
    features: { voice: "room" },
  },
  { name: "booth", shape: box(UNIT - 4, -4, UNIT + 4, 2), properties: { capacity: BOOTH_CAPACITY } },
  { name: "club", shape: { kind: "circle", x: 0, y: UNIT, radius: 4 }, properties: { guard: "even" } },
]);

export const VAULT_ZONES = watched([{ name: "hoard", shape: { kind: "circle", x: 1, y: 1, radius: 4 } }]);

const PAINTED_VOICE = ["room", "silent", "stage", "room", "open", "mediaServer"] as const;

/** Two zones that heroes move about and remove. */
export const PAINTED = watched(
  [0, 1, 2, 3, 4, 5].map((n) => ({
    name: `paint ${n % 2}`,
    shape: { kind: "circle", x: (n % 3) * 8, y: n * 3, radius: 7 },
    priority: 1,
    features: { toll: 10 + n, voice: PAINTED_VOICE[n] },
  })),
);

export const DOORS: readonly DoorOptions<"vault">[] = [
  { name: "stairs", shape: box(-12, -12, -4, 0), to: "vault", guard: "muleless" },
];
