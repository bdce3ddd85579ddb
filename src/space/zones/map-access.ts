// Who may fetch a space's map: its scene, pictures, sounds and grid.

import { isWorldUrl } from "../../base/urls.ts";
import type { Rules } from "../../game/rules.ts";
import type { EntityRecord } from "../../protocol/rows/entities.ts";
import type { SpaceMap, Zone } from "../map.ts";
import { Guards } from "./access.ts";
import { type Area, compileAreas } from "./area.ts";
import { entrancesOf } from "./entrances.ts";

type Admits = (guard: string | null | undefined, zone: Zone | null) => boolean;

interface DoorGraph {
  /** The doors that lead into each space from another. */
  readonly doorsInto: ReadonlyMap<string, readonly { readonly from: string; readonly door: Area }[]>;
  /** The spaces that a player can come to without a door. */
  readonly starts: ReadonlySet<string>;
  /** The answers of `isPublicSpace` so far. */
  readonly publicity: Map<string, boolean>;
}

/** Keyed by the first space's map, since `marchland dev` replaces all the maps of a running world at once. */
const graphs = new WeakMap<SpaceMap, DoorGraph>();

const spaceOf = (place: string): string => place.split("#")[0]!;

function graphOf(rules: Rules): DoorGraph {
  const { atlas } = rules;
  const known = graphs.get(atlas.first.map);
  if (known) return known;
  const doorsInto = new Map([...atlas.spaces.keys()].map((name) => [name, [] as { from: string; door: Area }[]]));
  const exits = new Map<string, string[]>();
  for (const [from, space] of atlas.spaces) {
    exits.set(from, []);
    for (const door of compileAreas(rules, space, () => {})) {
      const to = door.door && !isWorldUrl(door.door.to) && spaceOf(door.door.to);
      if (!to || to === from) continue;
      doorsInto.get(to)?.push({ from, door });
      exits.get(from)!.push(to);
    }
  }
  const starts = new Set([atlas.first.name, ...Array.from(entrancesOf(atlas).values(), spaceOf)]);
  // Only game code leads to a space that no door does.
  for (const [name, doors] of doorsInto) if (doors.length === 0) starts.add(name);
  const reached = new Set(starts);
  for (const name of reached) for (const to of exits.get(name) ?? []) reached.add(to);
  // The rest have doors only to each other, and game code may lead to any that is not behind a guard.
  for (const [name, doors] of doorsInto) {
    if (!reached.has(name) && doors.some(({ door }) => door.guard === null)) starts.add(name);
  }
  const graph: DoorGraph = { doorsInto, starts, publicity: new Map() };
  graphs.set(atlas.first.map, graph);
  return graph;
}

/** Whether some way into the space has only guards that admit. It is searched backwards, from the space. */
function hasWayInto(rules: Rules, target: string, admits: Admits, here?: string): boolean {
  const { doorsInto, starts } = graphOf(rules);
  const found = new Set(rules.atlas.spaces.has(target) ? [target] : []);
  for (const name of found) {
    if (name === here) return true;
    if (!admits(rules.atlas.declared(name).options.guard, null)) continue;
    if (starts.has(name)) return true;
    for (const { from, door } of doorsInto.get(name)!) if (admits(door.guard, door.zone)) found.add(from);
  }
  return false;
}

/** Whether anybody could log in and go there. It takes a space's declared name, not that of an instance. */
export function isPublicSpace(rules: Rules, space: string): boolean {
  if (rules.world.setup.auth || !rules.atlas.spaces.has(space)) return false;
  const { publicity } = graphOf(rules);
  if (!publicity.has(space))
    publicity.set(
      space,
      hasWayInto(rules, space, (guard) => (guard ?? null) === null),
    );
  return publicity.get(space)!;
}

/** Whether a player is in the space, or would be let in. A guard that throws refuses. */
export function mayFetchMap(rules: Rules, { id, player, state, space: here }: EntityRecord, space: string): boolean {
  // A broken guard is logged when a player meets it. A request must not be able to fill the log.
  const doorkeeper = new Guards(rules, id, player!.user, state, () => {});
  return hasWayInto(rules, space, (guard, zone) => doorkeeper.admits(guard, zone), spaceOf(here));
}
