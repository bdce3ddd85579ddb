import type { EntityType } from "../../game/catalog.ts";
import type { Rules } from "../../game/rules.ts";
import { byKey, type Row } from "../../ports/store.ts";
import type { ZoneEdit } from "../../protocol/rows/rows.ts";
import type { Plain } from "../../schema/field.ts";
import type { Space } from "../space.ts";
import { type Area, compileAreas, compileZone, featuresOf, isFor, isZone, keyOfZone } from "./area.ts";
import { Layout } from "./layout.ts";

/** The zones and doors of a space at one moment. */
export class ZoneSnapshot {
  readonly areas: readonly Area[];
  /** The space's own features. */
  readonly defaults: Readonly<Plain>;
  /** Highest priority first, and of equals the first in the map. */
  readonly zones: Layout<Area>;
  /** Those of them that have features. */
  readonly featured: Layout<Area>;
  /** The spherical doors. No layout has them, since layouts lie on the ground. */
  readonly spheres: readonly Area[];
  readonly #watched = new Map<EntityType, Layout<Area>>();
  #byKey: Map<string, Area> | undefined;

  constructor(areas: readonly Area[], defaults: Readonly<Plain>) {
    const zones = areas.filter(isZone).sort((a, b) => b.zone.priority - a.zone.priority);
    this.areas = areas;
    this.defaults = defaults;
    this.spheres = areas.filter(({ door }) => door?.sphere);
    this.zones = new Layout(zones);
    this.featured = new Layout(zones.filter(({ features }) => Object.keys(features).length > 0));
  }

  area(key: string): Area | undefined {
    this.#byKey ??= new Map(this.areas.map((area) => [area.key, area]));
    return this.#byKey.get(key);
  }

  /** The areas that do something when an entity of this type passes. */
  watchedBy(type: EntityType): Layout<Area> {
    const matters = ({ door, guard, capacity, onEnter, onLeave }: Area): boolean =>
      (type.player && (door ?? guard ?? capacity) !== null) ||
      [...onEnter, ...onLeave].some(([, trigger]) => isFor(trigger, type));
    let layout = this.#watched.get(type);
    if (!layout) {
      layout = new Layout(this.areas.filter((area) => !area.door?.sphere && matters(area)));
      this.#watched.set(type, layout);
    }
    return layout;
  }
}

/** Warnings were given when the world was loaded, or when the zone was set. */
const ignore = (): void => {};

/** A space's zones as its map has them. Its instances can share this. */
export function planOfMap(rules: Rules, space: Space): ZoneSnapshot {
  return new ZoneSnapshot(compileAreas(rules, space, ignore), featuresOf(rules, space.map, ignore));
}

/**
 * The zones of one space as one member knows them. Each change while the world runs is a row of its own, which a
 * region can insert with no fear of a conflict. Of the rows for one name, the latest counts.
 */
export class ZoneSet {
  plan: ZoneSnapshot;
  /** Whether the store has been asked yet, and whether it should be asked again at once. */
  loaded = false;
  stale = true;
  /** The time of the latest change. */
  asOfMs = 0;
  /** Whether anyone has used it lately. */
  used = true;
  readonly #rules: Rules;
  #map: ZoneSnapshot;
  #edits = new Map<string, { readonly key: string; readonly area: Area | null }>();

  constructor(rules: Rules, map: ZoneSnapshot) {
    this.#rules = rules;
    this.#map = map;
    this.plan = map;
  }

  get editCount(): number {
    return this.#edits.size;
  }

  /** Makes the plan anew, from the map's and the changes to it. */
  rebase(map: ZoneSnapshot): void {
    const kept = map.areas.filter((area) => !isZone(area) || !this.#edits.has(area.zone.name));
    const set = [...this.#edits.values()].flatMap(({ area }) => area ?? []);
    this.#map = map;
    this.plan = new ZoneSnapshot([...kept, ...set], map.defaults);
  }

  /** Takes all the rows of changes, and gives those that no longer matter. */
  update(rows: readonly Row[]): Row[] {
    const editOf = (row: Row): ZoneEdit => row.value as ZoneEdit;
    const ordered = rows.toSorted((a, b) => editOf(a).ms - editOf(b).ms || byKey(a, b));
    const latest = new Map(ordered.map((row) => [editOf(row).name, row]));
    const before = this.#edits;
    this.loaded = true;
    this.asOfMs = ordered.length > 0 ? editOf(ordered.at(-1)!).ms : 0;
    this.#edits = new Map();
    for (const [name, row] of [...latest].sort(([a], [b]) => (a < b ? -1 : 1))) {
      const { zone } = editOf(row);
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
