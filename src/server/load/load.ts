import { InputError, quote } from "../../base/errors.ts";
import { type OnProgress, readMaps } from "../../formats/index.ts";
import { SpaceNames } from "../../formats/names.ts";
import { lackWarningsOf } from "../../formats/start/additions.ts";
import type { SpaceOptions } from "../../game/places.ts";
import { makeRules, type Rules } from "../../game/rules.ts";
import type { World } from "../../game/setup.ts";
import { Atlas } from "../../space/atlas.ts";
import type { SpaceMap } from "../../space/map.ts";
import { applySpaceOptions } from "../../space/options.ts";
import { openGround, Space } from "../../space/space.ts";
import { checkZones } from "../../space/zones/check.ts";
import { entrancesOf, portalTargetsOf } from "../../space/zones/entrances.ts";
import { withStoreFormat } from "../migrate/format.ts";
import { checkRoutes } from "./routes.ts";
import { Sounds } from "./sounds.ts";
import { checkConventions, pathOf, withRegionsAndTerrain, withRooms, withWallsAndStart } from "./space-options.ts";

export interface LoadOptions {
  /** The folder that the paths of maps and of the page start from: the working directory unless given. */
  readonly base?: string;
  /** In metres, in place of each space's own. */
  readonly unit?: number;
}

export interface Loaded {
  readonly rules: Rules;
  readonly warnings: string[];
  /** The sound files that maps name, by their URLs. */
  readonly sounds: Map<string, string>;
}

/**
 * Reads a world's maps. A map that is reached only through doors becomes a space too, with the unit, the view
 * settings and the conventions of the space that leads to it.
 */
export function loadRules(
  world: World,
  { base = ".", unit }: LoadOptions = {},
  progress?: OnProgress,
  read: typeof readMaps = readMaps,
): Loaded {
  if (!world?.behaviours) throw new InputError(`a world is what setup.world(…) gives, not ${quote(world)}`);
  checkRoutes(world.options.routes ?? {});
  const declared = Object.entries(world.setup.spaces).map(([name, given]) => {
    const options: SpaceOptions = { ...given, unit: unit ?? given.unit };
    const conventions = checkConventions(name, options);
    const set = options.map === undefined ? null : read(mapPath(name, options, base), progress, conventions);
    return { name, options, maps: set?.maps ?? [openGround(name, options.bounds)], warnings: set?.warnings ?? [] };
  });

  const names = new SpaceNames(
    declared.map(({ name, options, maps }) => ({ name, map: options.map === undefined ? undefined : maps[0] })),
  );
  const warnings = declared.flatMap((space) => space.warnings);
  for (const { type } of world.unlisted) {
    warnings.push(`a set of handlers for ${type} never runs, because the world's entities do not list it`);
  }
  const { catalog } = world.game;
  const sounds = new Sounds();
  const named: Space[] = [];
  const reached: Space[] = [];
  for (const { name, options, maps } of declared) {
    const { own, others } = names.adopt(name, maps[0]!, maps);
    const spaceOf = (map: SpaceMap, given: SpaceOptions): Space => {
      const grounded = withRegionsAndTerrain(sounds.publish(map), given, base, progress);
      const applied = applySpaceOptions(catalog, withRooms(catalog, grounded, given), given, (text) =>
        warnings.push(text),
      );
      const full = withWallsAndStart(grounded, applied, given);
      warnings.push(...lackWarningsOf(full));
      return new Space(full.name, full, given);
    };
    const { unit, viewRadius, queryRadius, viewLimit, viewBytesPerSecond, rewindSeconds, conventions, voice } = options;
    named.push(spaceOf(own, options));
    reached.push(
      ...others.map(({ map }) =>
        spaceOf(map, {
          unit,
          viewRadius,
          queryRadius,
          viewLimit,
          viewBytesPerSecond,
          rewindSeconds,
          conventions,
          voice,
        }),
      ),
    );
  }
  const rules = withStoreFormat(makeRules(world, new Atlas([...named, ...reached])));
  // These checks throw now for mistakes that would otherwise show only when a gateway starts.
  for (const check of [entrancesOf, portalTargetsOf]) check(rules.atlas);
  return { rules, warnings: [...new Set([...warnings, ...checkZones(rules)])], sounds: sounds.files };
}

function mapPath(name: string, { map, bounds }: SpaceOptions, base: string): string {
  if (bounds) throw new InputError(`the space ${quote(name)} has both a map and bounds; a map has its own edge`);
  return pathOf(map, base, `the map of the space ${quote(name)}`);
}
