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
  /** The spaces that a player can reach without a door. */
  readonly starts: ReadonlySet<string>;
  /** A cache of the results of `isPublicSpace`. */
  readonly publicSpaces: Map<string, boolean>;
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
  // A space that no door leads to must be reached through game code.
  for (const [name, doors] of doorsInto) if (doors.length === 0) starts.add(name);
  const reached = new Set(starts);
  for (const name of reached) for (const to of exits.get(name) ?? []) reached.add(to);
  // The remaining spaces have doors only to each other. Assume that game code leads to any that has an unguarded door.
  for (const [name, doors] of doorsInto) {
    if (!reached.has(name) && doors.some(({ door }) => door.guard === null)) starts.add(name);
  }
  const graph: DoorGraph = { doorsInto, starts, publicSpaces: new Map() };
  graphs.set(atlas.first.map, graph);
  return graph;
}

/**
 * Whether there is a route into the space on which every guard admits the player. The search runs backwards from the
 * space.
 */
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

/** Whether anybody at all could log in and enter the space. `space` is a declared name, not the name of an instance. */
export function isPublicSpace(rules: Rules, space: string): boolean {
  if (rules.world.setup.auth || !rules.atlas.spaces.has(space)) return false;
  const { publicSpaces } = graphOf(rules);
  if (!publicSpaces.has(space))
    publicSpaces.set(
      space,
      hasWayInto(rules, space, (guard) => (guard ?? null) === null),
    );
  return publicSpaces.get(space)!;
}

/** Whether a player is in the space, or would be admitted to it. A guard that throws counts as refusing. */
export function mayFetchMap(rules: Rules, { id, player, state, space: here }: EntityRecord, space: string): boolean {
  // Errors are not logged here, so that requests cannot flood the log. They are logged when a player meets the guard.
  const guards = new Guards(rules, id, player!.user, state, () => {});
  return hasWayInto(rules, space, (guard, zone) => guards.admits(guard, zone), spaceOf(here));
}
