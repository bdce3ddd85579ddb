import { createHash, randomUUID } from "node:crypto";
import { InputError, quote } from "../../base/errors.ts";
import type { Rules } from "../../game/rules.ts";
import type { Store } from "../../ports/store.ts";
import { INSPECTION_LIMITS } from "../../protocol/cluster/inspection.ts";
import { type CapacityRecord, indexKeyOf } from "../../protocol/rows/rows.ts";
import type { InspectedSpace, MapPlace, Overview, PlaceKind, PlaceValues } from "../../protocol/wire/inspector.ts";
import type { SpaceMap, Zone } from "../../space/map.ts";
import { portalLinksOf } from "../../space/portals/links.ts";
import type { Space } from "../../space/space.ts";
import { isZone } from "../../space/zones/area.ts";
import { snapshotOfMap, ZoneSet } from "../../space/zones/zone-set.ts";
import type { Regions } from "./registry.ts";

/** The static part of what the inspector shows. It comes from the rules and the store, so no region needs to wake. */
export class Charts {
  readonly #runs = new WeakMap<SpaceMap, string>();
  readonly #rules: Rules;
  readonly #store: Store;
  readonly #regions: Regions;

  constructor(rules: Rules, store: Store, regions: Regions) {
    this.#rules = rules;
    this.#store = store;
    this.#regions = regions;
  }

  /** The store cannot list persistent instances, so those show only while they are `awake`. */
  async spaces(awake: () => Promise<readonly string[]>): Promise<Overview["spaces"]> {
    const spaces = [...this.#rules.atlas.spaces.values()];
    const hasTemplates = spaces.some(({ isTemplate }) => isTemplate);
    const [rows, held] = hasTemplates
      ? await Promise.all([this.#store.list([indexKeyOf.instances]), awake()])
      : [[], []];
    const open = [...new Set([...held, ...rows.map(({ value }) => (value as CapacityRecord).space)])].sort();
    return spaces.flatMap(({ name, isTemplate }) => [
      { name, label: isTemplate ? `${name} (template)` : name },
      ...open
        .filter((instance) => instance.startsWith(`${name}#`))
        .slice(0, INSPECTION_LIMITS.instances)
        .map((instance) => ({ name: instance, label: `${name} · ${this.#rules.atlas.space(instance).key}` })),
    ]);
  }

  /** Null if the chart still has the version that the caller already has, which is `known`. */
  async chart(name: string, known?: string): Promise<InspectedSpace | null> {
    const space = this.#rules.atlas.declared(name.split("#")[0]!);
    if (name.includes("#") && !space.isTemplate) throw new InputError(`there is no instance ${quote(name)}`);
    const [rows, grid] = await Promise.all([
      this.#store.list([indexKeyOf.zoneEdits(name)]),
      this.#regions.grid(space.name),
    ]);
    const regions = grid.regions?.map((region) => ({ name: region.name, box: region.box })) ?? null;
    const run = this.#runs.get(space.map) ?? randomUUID();
    this.#runs.set(space.map, run);
    const changing = [run, name, rows.map(({ key }) => key).sort(), regions];
    const version = createHash("sha256").update(JSON.stringify(changing)).digest("hex").slice(0, 16);
    if (version === known) return null;

    const zoneSet = new ZoneSet(this.#rules, snapshotOfMap(this.#rules, space));
    zoneSet.update(rows);
    const zones = Array.from(zoneSet.snapshot.areas.filter(isZone), ({ zone }) => zone);
    const { rooms, bounds } = space.map;
    const colors = Object.entries(rooms?.biomes ?? {}).map(([biome, { color }]) => [biome, color]);
    return {
      version,
      run,
      template: space.name,
      unit: grid.unit,
      bounds,
      entry: space.entry,
      regions,
      rooms: rooms ? { size: rooms.size, colors: Object.fromEntries(colors) } : null,
      places: this.#placesOf(space, zones),
    };
  }

  #placesOf(space: Space, zones: readonly Zone[]): MapPlace[] {
    const { map, options } = space;
    const doors = [...map.doors, ...(map.sphericalDoors ?? [])];
    // A portal's key is another world's secret.
    const portals = portalLinksOf(this.#rules.atlas, space).map(({ key: _key, far: _far, ...portal }) => portal);
    return [
      ...placesOf("zone", zones, map.zones, options.zones),
      ...placesOf("door", doors, doors, options.doors),
      ...placesOf("boundary", map.boundaries ?? [], map.boundaries ?? [], options.boundaries),
      ...placesOf("portal", portals, portals, options.portals),
      ...placesOf("marker", map.markers, map.markers, options.markers),
    ];
  }
}

/**
 * Labels each place with its source: the map file, the code, or an edit while the world runs. In `loaded`, the places
 * from the code come after any places of the same name from the map file.
 */
export function placesOf<Kind extends PlaceKind>(
  kind: Kind,
  present: readonly PlaceValues[Kind][],
  loaded = present,
  coded: readonly { readonly name?: string }[] = [],
): MapPlace<Kind>[] {
  const sources = new Map<object, "map" | "code">();
  const names = coded.map(({ name }) => name);
  for (const value of loaded.toReversed()) {
    // Code need not name a boundary.
    const index = Math.max(names.lastIndexOf(value.name), names.at(-1) === undefined ? names.length - 1 : -1);
    if (index >= 0) names.splice(index, 1);
    sources.set(value, index >= 0 ? "code" : "map");
  }
  const counts = new Map<string, number>();
  return present.map((value) => {
    const rank = counts.get(value.name) ?? 0;
    counts.set(value.name, rank + 1);
    return { kind, key: `${kind} ${value.name}#${rank}`, source: sources.get(value) ?? "running", value };
  });
}
