import { realpathSync } from "node:fs";
import path from "node:path";
import { isWorldUrl } from "../base/urls.ts";
import type { SpaceMap } from "../space/map.ts";
import { settingOf } from "../space/zones/settings.ts";

/** `name`, or else `name-2`, `name-3` and so on. */
export function unusedName(name: string, isTaken: (name: string) => boolean): string {
  let unused = name;
  for (let count = 2; isTaken(unused); count++) unused = `${name}-${count}`;
  return unused;
}

/** The file name without its extension, made different from the name of every map in `others`. */
export function spaceName(file: string, others: readonly Pick<SpaceMap, "name">[]): string {
  // In an address, "#" ends the space's name.
  const stem = path.parse(file).name.replaceAll("#", "-");
  return unusedName(stem, (taken) => others.some(({ name }) => name === taken));
}

export function identitiesOf(map: SpaceMap): readonly string[] {
  return map.identities ?? [realpathSync(map.file)];
}

/** Names the spaces of a world whose maps were read separately. A map that several others lead to becomes one space. */
export class SpaceNames {
  readonly #taken: Set<string>;
  readonly #byIdentity = new Map<string, string>();

  constructor(declared: readonly { readonly name: string; readonly map?: SpaceMap }[]) {
    this.#taken = new Set(declared.map(({ name }) => name));
    // A space that is a map comes before one that only includes it.
    for (const { name, map } of declared) if (map) this.#register(identitiesOf(map).slice(0, 1), name);
    for (const { name, map } of declared) if (map) this.#register(identitiesOf(map), name);
  }

  /**
   * Returns a declared space's map, and the maps read with it that are not yet spaces, all renamed to the world's space
   * names.
   */
  adopt(
    name: string,
    own: SpaceMap,
    together: readonly SpaceMap[],
  ): { own: SpaceMap; others: { map: SpaceMap; original: SpaceMap }[] } {
    const names = new Map([[own.name, name]]);
    const fresh: SpaceMap[] = [];
    for (const map of together.filter((each) => each !== own)) {
      const identities = identitiesOf(map);
      if (!this.#byIdentity.has(identities[0]!)) {
        const unused = unusedName(map.name, (wanted) => this.#taken.has(wanted));
        this.#taken.add(unused);
        this.#register(identities, unused);
        fresh.push(map);
      }
      names.set(map.name, this.#byIdentity.get(identities[0]!)!);
    }
    return { own: renamed(own, names), others: fresh.map((original) => ({ map: renamed(original, names), original })) };
  }

  #register(identities: readonly string[], name: string): void {
    for (const identity of identities) if (!this.#byIdentity.has(identity)) this.#byIdentity.set(identity, name);
  }
}

/** A reader names spaces after their files, but the world's own names take precedence. */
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
