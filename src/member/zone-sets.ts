import { TIMES } from "../base/limits.ts";
import { EVERYONE } from "../ports/bus.ts";
import { removeRow } from "../ports/store.ts";
import { indexKeyOf } from "../protocol/rows/rows.ts";
import type { SpaceMap } from "../space/map.ts";
import { snapshotOfMap, ZoneSet, type ZoneSnapshot } from "../space/zones/zone-set.ts";
import type { MemberBase } from "./member-base.ts";
import { SyncedTable } from "./synced-table.ts";

/** Keeps the zones of the spaces that one member is using up to date. */
export class ZoneSets {
  readonly #member: MemberBase;
  readonly #table: SyncedTable<ZoneSet>;
  /** The zones that each space has from its map, before any edit. The instances of a template share its entry. */
  readonly #fromMaps = new Map<string, { readonly map: SpaceMap; readonly snapshot: ZoneSnapshot }>();

  constructor(member: MemberBase) {
    this.#member = member;
    this.#table = new SyncedTable(member.store, member.timers, {
      pollMs: TIMES.zonePollMs,
      reduce: (zoneSet, rows) => zoneSet.update(rows).map(removeRow),
    });
  }

  /** Rises whenever zones or a grid may have changed, and at each poll. Then `get` each zone set that is still in use. */
  get version(): number {
    return this.#table.version;
  }

  /** A zone set that is neither asked for nor marked as used is dropped after two polls. */
  get(space: string): ZoneSet {
    const { rules } = this.#member;
    const indexKey = indexKeyOf.zoneEdits(space);
    let zoneSet = this.#table.partitions.get(indexKey);
    if (!zoneSet) {
      zoneSet = new ZoneSet(rules, this.#snapshotOfMap(rules.atlas.space(space).template));
      this.#table.partitions.set(indexKey, zoneSet);
    }
    zoneSet.used = true;
    return zoneSet;
  }

  /** Gives the zone set once its stored edits have been read. */
  load(space: string, done: (zoneSet: ZoneSet) => void): void {
    const zoneSet = this.get(space);
    this.#table.load([zoneSet], () => done(zoneSet));
  }

  /** Tells every member that an edit of the space's zones has been committed. */
  announce(space: string): void {
    this.markStale(space);
    this.#member.packets.post(EVERYONE, { kind: "zones", space });
  }

  markStale(space: string): void {
    this.#table.markStale(indexKeyOf.zoneEdits(space));
  }

  /** Rebuilds the zones of a space and of its instances, after its regions or its map have changed. */
  rebuild(space: string): void {
    this.#table.version++;
    this.#fromMaps.delete(space);
    for (const [indexKey, zoneSet] of this.#table.partitions) {
      if (indexKey.split("#")[0] === indexKeyOf.zoneEdits(space)) zoneSet.rebase(this.#snapshotOfMap(space));
    }
  }

  /** Follows the maps that `marchland dev` has replaced, and reads the zone sets that are stale. */
  sync(): void {
    const { atlas } = this.#member.rules;
    for (const [space, { map }] of [...this.#fromMaps]) if (map !== atlas.space(space).map) this.rebuild(space);
    this.#table.readStale();
  }

  #snapshotOfMap(template: string): ZoneSnapshot {
    const { rules } = this.#member;
    const space = rules.atlas.space(template);
    const known = this.#fromMaps.get(template) ?? { map: space.map, snapshot: snapshotOfMap(rules, space) };
    this.#fromMaps.set(template, known);
    return known.snapshot;
  }
}
