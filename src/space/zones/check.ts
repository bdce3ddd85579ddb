import { messageOf, quote } from "../../base/errors.ts";
import { choices } from "../../base/options.ts";
import type { Rules } from "../../game/rules.ts";
import { portalLinksOf } from "../portals/links.ts";
import { compileAreas, featuresOf } from "./area.ts";
import { BUILT_IN_TRIGGERS, instanceEntryOf } from "./built-in.ts";

/** Returns warnings about a world's zones, doors and portals. None of them stops the world from running. */
export function checkZones(rules: Rules): string[] {
  const warnings: string[] = [];
  const guards = Object.keys(rules.world.options.guards ?? {});
  for (const space of rules.atlas.spaces.values()) {
    const warn = (message: string): number => warnings.push(`the space ${quote(space.name)}: ${message}`);
    const { guard } = space.options;
    if (guard !== undefined && !guards.includes(guard)) {
      warn(`nobody can enter, since the world lacks the guard ${quote(guard)}; ${choices(guards)}`);
    }
    featuresOf(rules, space.map, warn);
    portalLinksOf(rules.atlas, space, (message) => warnings.push(message));
    for (const { zone, onEnter } of compileAreas(rules, space, (message) => warnings.push(message))) {
      if (!onEnter.some(([, trigger]) => trigger === BUILT_IN_TRIGGERS.instanceEntry)) continue;
      try {
        rules.atlas.locate(instanceEntryOf(zone), 0, { space: space.name, heading: 0 });
      } catch (error) {
        warn(`the zone ${quote(zone.name)} leads nowhere: ${messageOf(error)}`);
      }
    }
  }
  return warnings;
}
