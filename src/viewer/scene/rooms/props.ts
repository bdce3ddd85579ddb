import { seededRandom } from "../../../base/random.ts";
import type { BiomeDetails, RoomDetails } from "../../../client/index.ts";
import { nameOfCell, OFFSETS } from "../../../space/rooms/compass.ts";

export type PropKind = "block" | "boulder" | "crag" | "crown" | "trunk" | "tuft" | "stairs" | "pit";

/** Something that stands in a room, in the world's coordinates. */
export interface Prop {
  readonly kind: PropKind;
  readonly x: number;
  readonly y: number;
  readonly heading: number;
  readonly scale: number;
  readonly color: readonly [number, number, number];
}

interface Cover {
  readonly kind: PropKind;
  readonly squareMetresEach: number;
  readonly scale: number;
}

const MASONRY = [0.8, 0.75, 0.66] as const;
const BARK = [0.45, 0.32, 0.22] as const;
const WHITE = [1, 1, 1] as const;
/** The most props of each kind of ground cover in one room, and the most stones in one wall. */
const MOST = 256;
/** Nothing is placed this near the room's centre, where a step arrives. */
const CLEARING_METRES = 3;
const PEBBLES: Cover = { kind: "boulder", squareMetresEach: 45, scale: 0.35 };
/** The ground cover of a biome, chosen by the biome's map symbol. */
const COVERS: readonly (readonly [symbols: string, cover: Cover])[] = [
  ["TYP", { kind: "crown", squareMetresEach: 24, scale: 1 }],
  ["^!n", { kind: "crag", squareMetresEach: 30, scale: 1 }],
  ['"%;', { kind: "tuft", squareMetresEach: 7, scale: 1 }],
  ["H&", { kind: "block", squareMetresEach: 30, scale: 1 }],
];

const shaded = ([red, green, blue]: Prop["color"], by: number): Prop["color"] => [red * by, green * by, blue * by];

/** Returns the props of a room. They are seeded by the room's coordinates, so every client draws the same. */
export function propsOf(room: RoomDetails, biomeAt: (x: number, y: number) => BiomeDetails | null): Prop[] {
  if (room.closed) return [];
  return [...wallsOf(room, biomeAt), ...coverOf(room), ...stairsOf(room)];
}

/** Masonry where an exit is blocked, and a row of boulders before a closed biome. Each stands just inside the room. */
function wallsOf(room: RoomDetails, biomeAt: (x: number, y: number) => BiomeDetails | null): Prop[] {
  const { size, exits, biome } = room;
  const random = seededRandom(`walls ${nameOfCell(room)}`);
  const count = Math.min(size, MOST);
  const scale = size / count;
  return (["n", "e", "s", "w"] as const)
    .filter((way) => !exits.includes(way))
    .flatMap((way) => {
      const { x, y } = OFFSETS[way];
      const natural = biomeAt(room.x + x, room.y + y)?.closed;
      const out = size / 2 - (natural ? 0 : 0.2 * scale);
      return Array.from({ length: count }, (_, i): Prop => {
        const along = (i + 0.5) * scale - size / 2;
        const at = { x: (room.x + 0.5) * size + x * out + y * along, y: (room.y + 0.5) * size + y * out + x * along };
        const shade = 0.82 + 0.2 * random();
        if (!natural)
          return { kind: "block", ...at, heading: x ? Math.PI / 2 : 0, scale, color: shaded(MASONRY, shade) };
        const color = shaded(biome.color, shade * 0.9);
        return { kind: "boulder", ...at, heading: random() * 7, scale: scale * (0.8 + 0.6 * random()), color };
      });
    });
}

function coverOf(room: RoomDetails): Prop[] {
  const { size, biome } = room;
  const random = seededRandom(`cover ${nameOfCell(room)}`);
  const own = COVERS.filter(([symbols]) => [...symbols].includes(biome.symbol)).map(([, cover]) => cover);
  return [PEBBLES, ...own].flatMap(({ kind, squareMetresEach, scale }) =>
    Array.from({ length: Math.min(MOST, Math.round(size ** 2 / squareMetresEach)) }).flatMap((): Prop[] => {
      const [east, north] = [(random() - 0.5) * size * 0.9, (random() - 0.5) * size * 0.9];
      if (Math.hypot(east, north) < CLEARING_METRES) return [];
      const prop: Prop = {
        kind,
        x: (room.x + 0.5) * size + east,
        y: (room.y + 0.5) * size + north,
        heading: random() * 7,
        scale: scale * (0.7 + 0.6 * random()),
        color: shaded(biome.color, kind === "crown" || kind === "tuft" ? 1.1 + 0.3 * random() : 0.8 + 0.3 * random()),
      };
      return kind === "crown" ? [prop, { ...prop, kind: "trunk", color: BARK }] : [prop];
    }),
  );
}

function stairsOf({ x, y, size, exits }: RoomDetails): Prop[] {
  const aside = Math.min(2, size / 4);
  const place = { y: (y + 0.5) * size, heading: 0, scale: aside / 2, color: WHITE };
  const up: Prop = { kind: "stairs", x: (x + 0.5) * size + aside, ...place };
  const down: Prop = { kind: "pit", x: (x + 0.5) * size - aside, ...place };
  return [...(exits.includes("up") ? [up] : []), ...(exits.includes("down") ? [down] : [])];
}
