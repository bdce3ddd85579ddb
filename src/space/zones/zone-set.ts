import { LIMITS } from "../../base/limits.ts";
import { Quota } from "../../base/quota.ts";
import type { EntityType } from "../../game/catalog.ts";
import type { Rules } from "../../game/rules.ts";
import { Partition } from "../../ports/partition.ts";
import { byKey, type Row } from "../../ports/store.ts";
import type { ZoneEdit } from "../../protocol/rows/rows.ts";
import type { Plain } from "../../schema/field.ts";
import type { Space } from "../space.ts";
import { type Area, compileAreas, compileZone, featuresOf, isFor, isZone, keyOfZone } from "./area.ts";
import { ShapeIndex } from "./shape-index.ts";

/** The zones and doors of a space at one moment. */
export class ZoneSnapshot {
  readonly areas: readonly Area[];
  /** The space's own features. */
  readonly defaults: Readonly<Plain>;
  /** Highest priority first. Zones of equal priority keep the map's order. */
  readonly zones: ShapeIndex<Area>;
  /** The zones that have features. */
  readonly featured: ShapeIndex<Area>;
  /** The spherical doors. They are in no `Layout`, since a layout is two-dimensional. */
  readonly spheres: readonly Area[];
  readonly #watched = new Map<EntityType, ShapeIndex<Area>>();
  #byKey: Map<string, Area> | undefined;

  constructor(areas: readonly Area[], defaults: Readonly<Plain>) {
    const zones = areas.filter(isZone).sort((a, b) => b.zone.priority - a.zone.priority);
    this.areas = areas;
    this.defaults = defaults;
    this.spheres = areas.filter(({ door }) => door?.sphere);
    this.zones = new ShapeIndex(zones);
    this.featured = new ShapeIndex(zones.filter(({ features }) => Object.keys(features).length > 0));
  }

  area(key: string): Area | undefined {
    this.#byKey ??= new Map(this.areas.map((area) => [area.key, area]));
    return this.#byKey.get(key);
  }

  /** The areas that do something when an entity of this type passes. */
  watchedBy(type: EntityType): ShapeIndex<Area> {
    const matters = ({ door, guard, capacity, onEnter, onLeave }: Area): boolean =>
      (type.player && (door ?? guard ?? capacity) !== null) ||
      [...onEnter, ...onLeave].some(([, trigger]) => isFor(trigger, type));
    let layout = this.#watched.get(type);
    if (!layout) {
      layout = new ShapeIndex(this.areas.filter((area) => !area.door?.sphere && matters(area)));
      this.#watched.set(type, layout);
    }
    return layout;
  }
}

/** Warnings were given when the world was loaded, or when the zone was set. */
const ignore = (): void => {};

/** A space's zones as its map has them. The space's instances can share the result. */
export function snapshotOfMap(rules: Rules, space: Space): ZoneSnapshot {
  return new ZoneSnapshot(compileAreas(rules, space, ignore), featuresOf(rules, space.map, ignore));
}

/**
 * The zones of one space as one member knows them. Each edit made while the world runs is stored as a new row, so the
 * edits of two regions never conflict. Of the rows for one zone name, the latest wins.
 */
export class ZoneSet extends Partition {
  snapshot: ZoneSnapshot;
  /** The time of the latest edit. */
  asOfMs = 0;
  /** How many of the edited names each originator was the last to edit. */
  names = new Quota(LIMITS.zoneEditsPerSpace);
  readonly #rules: Rules;
  #map: ZoneSnapshot;
  #edits = new Map<string, { readonly key: string; readonly area: Area | null }>();

  constructor(rules: Rules, map: ZoneSnapshot) {
    super();
    this.#rules = rules;
    this.#map = map;
    this.snapshot = map;
  }

  /** Rebuilds the snapshot from the map's zones and the edits. */
  rebase(map: ZoneSnapshot): void {
    const kept = map.areas.filter((area) => !isZone(area) || !this.#edits.has(area.zone.name));
    const set = [...this.#edits.values()].flatMap(({ area }) => area ?? []);
    this.#map = map;
    this.snapshot = new ZoneSnapshot([...kept, ...set], map.defaults);
  }

  /** Takes all the stored edits of the space, and returns the rows that are obsolete and can be deleted. */
  update(rows: readonly Row[]): Row[] {
    const editOf = (row: Row): ZoneEdit => row.value as ZoneEdit;
    const ordered = rows.toSorted((a, b) => editOf(a).ms - editOf(b).ms || byKey(a, b));
    const latest = new Map(ordered.map((row) => [editOf(row).name, row]));
    const before = this.#edits;
    this.asOfMs = ordered.length > 0 ? editOf(ordered.at(-1)!).ms : 0;
    this.#edits = new Map();
    this.names = new Quota(LIMITS.zoneEditsPerSpace);
    for (const [name, row] of [...latest].sort(([a], [b]) => (a < b ? -1 : 1))) {
      const { zone, originator = "" } = editOf(row);
      this.names.add(originator, 1);
      const known = before.get(name);
      const compile = (): Area | null => zone && compileZone(this.#rules, keyOfZone(name), zone, ignore);
      this.#edits.set(name, known?.key === row.key ? known : { key: row.key, area: compile() });
    }
    if (before.size !== latest.size || [...this.#edits].some(([name, edit]) => before.get(name) !== edit)) {
      this.rebase(this.#map);
    }
    // The very last row stays, whatever it says, so that `asOfMs` never goes back.
    return ordered.slice(0, -1).filter((row) => {
      const { name, zone } = editOf(row);
      return latest.get(name) !== row || (!zone && !this.#map.area(keyOfZone(name)));
    });
  }
}
