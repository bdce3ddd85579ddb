// What a deploy changes in the built-in game. Each release renames a field, adds one to its value, and moves a wall.
// The second also resizes regions.

import { typeOfId } from "../../base/ids.ts";
import type { Migration } from "../../game/setup.ts";
import { boxOutline, type Outline } from "../../geometry/shapes.ts";
import { locationOf } from "../../protocol/rows/entities.ts";
import { t } from "../../schema/t.ts";
import type { Sampler } from "../audits/samples.ts";
import type { Cluster } from "../simulator/cluster.ts";
import { game, UNIT } from "./game.ts";

const MARKED = ["hero", "mule", "wolf", "bond", "guild"];
/** By release. The wall begins out of the way, and then moves onto a border and a corner, where entities stand. */
const WALLS = [
  { minX: UNIT + 8, minY: -11, maxX: UNIT + 11, maxY: -8 },
  { minX: 2, minY: -3, maxX: 7, maxY: 3 },
  { minX: -3, minY: 7, maxX: 3, maxY: 14 },
] as const;

export function gameOf(release: number): typeof game {
  if (release === 0) return game;
  const mark = {
    [`mark${release}`]: t
      .u8(release)
      .was(`mark${release - 1}`)
      .server(),
  };
  const marked = <Types extends Record<string, { readonly state: object }>>(types: Types): Types => {
    const entries = Object.entries(types).map(([name, type]) => [
      name,
      MARKED.includes(name) ? { ...type, state: { ...type.state, ...mark } } : type,
    ]);
    return Object.fromEntries(entries);
  };
  return { ...game, entities: marked(game.entities), services: marked(game.services) };
}

export function migrationsOf(release: number): Migration[] {
  return Array.from({ length: Math.max(0, release - 1) }, (_, index) => {
    const field = `mark${index + 1}`;
    const raise: Migration[string] = (old) => ({ ...old, [field]: Number(old[field]) + 1 });
    return Object.fromEntries(MARKED.map((name) => [name, raise]));
  });
}

export function unitOf(release: number): number {
  return release === 2 ? UNIT / 2 + 4 : UNIT;
}

export function wallsOf(release: number): Outline[] {
  return [boxOutline(WALLS[release]!)];
}

/** Checks that each entity in play has been through each migration exactly once, and is not inside the wall that has moved. */
export function watchReleases(cluster: Cluster, sampler: Sampler): void {
  sampler.add(({ residents }) => {
    const { revision, journal } = cluster;
    const { minX, minY, maxX, maxY } = WALLS[revision]!;
    for (const { record } of revision > 0 ? residents : []) {
      const { id, state, whereabouts } = record;
      if (!MARKED.includes(typeOfId(id))) continue;
      if (state[`mark${revision}`] !== revision)
        journal.violate("G12", `${id} has the mark ${state[`mark${revision}`]} in release ${revision}`, id);
      const { space, x, y } = locationOf(record);
      // A seat may hang over the wall, and a rider who gets off there is on its way out.
      if (
        space === "market" &&
        !whereabouts.ride &&
        !whereabouts.journey &&
        x > minX &&
        x < maxX &&
        y > minY &&
        y < maxY
      )
        journal.violate("G14", `${id} is inside the wall of release ${revision}, at (${x}, ${y})`, id);
    }
  });
}
