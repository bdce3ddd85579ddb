import { realpathSync } from "node:fs";
import { InputError, quote } from "../base/errors.ts";
import { isWorldUrl } from "../base/urls.ts";
import { type Progress, readMaps } from "../formats/index.ts";
import { Atlas } from "../world/atlas.ts";
import { furnish } from "../world/furnish.ts";
import type { SpaceMap } from "../world/map.ts";
import type { SpaceOptions } from "../world/places.ts";
import { makeRules, type Rules } from "../world/rules.ts";
import type { World } from "../world/setup.ts";
import { openGround, Space } from "../world/space.ts";
import { checkZones } from "../zones/check.ts";
import { entrancesOf, spotsOf } from "../zones/entrances.ts";
import { settingOf } from "../zones/settings.ts";
import { pathOf, withGround, withRooms } from "./ground.ts";
import { Sounds } from "./sounds.ts";

export interface LoadOptions {
  /** The folder that relative map paths start from: the working directory unless given. */
  readonly base?: string;
  /** In metres, in place of each space's own. */
  readonly unit?: number;
}

export interface Loaded {
  readonly rules: Rules;
  readonly warnings: string[];
  /** The sound files that maps name, by their URLs. */
  readonly sounds: ReadonlyMap<string, string>;
}

/** Reads a world's maps. A map that only doors lead to becomes a space with the sizes of the one that led there. */
export function loadRules(world: World, { base = ".", unit }: LoadOptions = {}, progress?: Progress): Loaded {
  if (!world?.behaviours) throw new InputError(`a world is what setup.world(…) gives, not ${quote(world)}`);
  const declared = Object.entries(world.setup.spaces).map(([name, given]) => {
    const options: SpaceOptions = { ...given, unit: unit ?? given.unit };
    const read = options.map === undefined ? null : readMaps(mapPath(name, options, base), progress);
    return { name, options, maps: read?.maps ?? [openGround(name, options.bounds)], warnings: read?.warnings ?? [] };
  });

  const taken = new Set(declared.map(({ name }) => name));
  const nameOfFile = new Map<string, string>();
  for (const { name, options, maps } of declared.toReversed()) {
    if (options.map !== undefined) nameOfFile.set(realpathSync(maps[0]!.file), name);
  }

  const warnings = declared.flatMap((space) => space.warnings);
  const { catalog } = world.game;
  const sounds = new Sounds();
  const named: Space[] = [];
  const reached: Space[] = [];
  for (const { name, options, maps } of declared) {
    const [own, ...others] = maps;
    const fresh = others.filter(({ file }) => !nameOfFile.has(realpathSync(file)));
    for (const map of fresh) nameOfFile.set(realpathSync(map.file), claimName(map.name, taken));
    const names = new Map(others.map((map) => [map.name, nameOfFile.get(realpathSync(map.file))!]));
    names.set(own!.name, name);
    const spaceOf = (map: SpaceMap, given: SpaceOptions): Space => {
      const grounded = withGround(sounds.publish(renamed(map, names)), given, base, progress);
      const full = furnish(catalog, withRooms(catalog, grounded, given), given, (text) => warnings.push(text));
      return new Space(full.name, full, given);
    };
    const { unit, viewRadius, queryRadius, viewLimit, viewBytesPerSecond } = options;
    named.push(spaceOf(own!, options));
    reached.push(...fresh.map((map) => spaceOf(map, { unit, viewRadius, queryRadius, viewLimit, viewBytesPerSecond })));
  }
  const rules = makeRules(world, new Atlas([...named, ...reached]));
  // These throw now what would otherwise stop only a gateway.
  for (const check of [entrancesOf, spotsOf]) check(rules.atlas);
  return { rules, warnings: [...new Set([...warnings, ...checkZones(rules)])], sounds: sounds.files };
}

function mapPath(name: string, { map, bounds }: SpaceOptions, base: string): string {
  if (bounds) throw new InputError(`the space ${quote(name)} has both a map and bounds; a map has its own edge`);
  return pathOf(map, base, `the map of the space ${quote(name)}`);
}

function claimName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}-${number}`;
  taken.add(name);
  return name;
}

/** A reader names spaces after their files, and the world has the last word. */
function renamed(map: SpaceMap, names: ReadonlyMap<string, string>): SpaceMap {
  const redirect = <D extends { readonly to: string }>(door: D): D => {
    return isWorldUrl(door.to) ? door : { ...door, to: door.to.replace(/^[^#]*/, (to) => names.get(to) ?? to) };
  };
  const [doors, sphericalDoors] = [map.doors.map(redirect), map.sphericalDoors?.map(redirect)];
  const zones = map.zones.map((zone) => {
    const instanceName = names.get(String(settingOf(zone.properties, "instanceName")));
    const properties = { ...zone.properties };
    for (const key of Object.keys(properties))
      if (instanceName && /^instanceName$/i.test(key)) properties[key] = instanceName;
    return { ...zone, properties };
  });
  return { ...map, name: names.get(map.name)!, doors, sphericalDoors, portals: map.portals?.map(redirect), zones };
}
