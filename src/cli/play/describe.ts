import type { Client, Entity, RoomDetails } from "../../client/types.ts";

interface Offset {
  readonly east: number;
  readonly north: number;
}

export function nameOf({ state, type }: Entity): string {
  return typeof state.name === "string" && state.name ? state.name : type;
}

/** How many rooms east and north of the given room an entity is. */
export function offsetOf({ latest }: Entity, { x, y, size }: RoomDetails): Offset {
  return { east: Math.floor(latest.x / size) - x, north: Math.floor(latest.y / size) - y };
}

export function othersInView({ entities, me }: Client): Entity[] {
  return [...entities.values()].filter(({ id }) => id !== me.id);
}

export function othersInRoom(client: Client): Entity[] {
  const { room } = client;
  if (!room) return [];
  return othersInView(client).filter((entity) => {
    const { east, north } = offsetOf(entity, room);
    return east === 0 && north === 0;
  });
}

function counted(name: string, count: unknown): string {
  return typeof count === "number" && count !== 1 ? `${name} (${count})` : name;
}

/** Things of one name are counted together. A thing with a `count` is a heap of that many. */
export function listThings(things: readonly Entity[]): string {
  const counts = new Map<string, number>();
  for (const thing of things) {
    const { count } = thing.state;
    counts.set(nameOf(thing), (counts.get(nameOf(thing)) ?? 0) + (typeof count === "number" ? count : 1));
  }
  return Array.from(counts, ([name, count]) => counted(name, count)).join(", ");
}

/** A bag is a list of names, or a map or record from names to counts. */
export function describeBag(bag: unknown): string {
  if (typeof bag !== "object" || bag === null) return "You have no bag in this world.";
  const items = Array.isArray(bag)
    ? bag.map((item) => (typeof item === "string" ? item : JSON.stringify(item)))
    : [...(bag instanceof Map ? bag : Object.entries(bag))]
        .filter(([, count]) => count !== 0)
        .map(([name, count]) => counted(name, count));
  return items.length > 0 ? `You carry: ${items.join(", ")}.` : "You carry nothing.";
}

/** A line for each player in view, the nearest first. */
export function listPlayers(client: Client): string[] {
  const { me, room } = client;
  const distance = ({ latest }: Entity): number => Math.hypot(latest.x - me.latest.x, latest.y - me.latest.y);
  const others = othersInView(client)
    .filter(({ player }) => player)
    .sort((a, b) => distance(a) - distance(b))
    .map((other) => (room ? `${nameOf(other)}, ${describeOffset(offsetOf(other, room))}` : nameOf(other)));
  return [`${nameOf(me)} (you)`, ...others];
}

function describeOffset({ east, north }: Offset): string {
  const along = (rooms: number, more: string, less: string): string[] =>
    rooms === 0 ? [] : [`${Math.abs(rooms)} ${rooms > 0 ? more : less}`];
  return [...along(north, "north", "south"), ...along(east, "east", "west")].join(" and ") || "here";
}
