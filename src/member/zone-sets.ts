import { TIMES } from "../base/limits.ts";
import type { Rules } from "../game/rules.ts";
import { EVERYONE } from "../ports/bus.ts";
import type { Host } from "../ports/host.ts";
import { removeRow } from "../ports/store.ts";
import type { PacketWriter } from "../protocol/cluster/packet-writer.ts";
import { indexKeyOf } from "../protocol/rows/rows.ts";
import type { SpaceMap } from "../space/map.ts";
import { planOfMap, ZoneSet, type ZoneSnapshot } from "../space/zones/zone-set.ts";

/** Keeps the zones of the spaces that one member is using up to date. */
export class ZoneSets {
  /** Rises whenever a plan or a grid may have changed, and at each poll, after which each book must be asked for again. */
  version = 0;
  readonly #rules: Rules;
  readonly #host: Host;
  readonly #packets: PacketWriter;
  readonly #maps = new Map<string, { readonly map: SpaceMap; readonly plan: ZoneSnapshot }>();
  readonly #zoneSets = new Map<string, ZoneSet>();
  #waiting: { readonly zoneSet: ZoneSet; readonly done: (zoneSet: ZoneSet | null) => void }[] = [];
  #reading = false;
  #pollMs = 0;

  constructor(rules: Rules, host: Host, packets: PacketWriter) {
    this.#rules = rules;
    this.#host = host;
    this.#packets = packets;
  }

  /** A book that is not asked for, or marked as used, is dropped after two polls. */
  get(space: string): ZoneSet {
    let zoneSet = this.#zoneSets.get(space);
    if (!zoneSet) {
      zoneSet = new ZoneSet(this.#rules, this.#planOf(this.#rules.atlas.space(space).template));
      this.#zoneSets.set(space, zoneSet);
    }
    zoneSet.used = true;
    return zoneSet;
  }

  /** Gives null if the store did not answer. */
  load(space: string, done: (zoneSet: ZoneSet | null) => void): void {
    const zoneSet = this.get(space);
    if (zoneSet.loaded) done(zoneSet);
    else {
      this.#waiting.push({ zoneSet, done });
      this.#read();
    }
  }

  /** The regions or the map of a space have changed, and so those of its instances. */
  regrid(space: string): void {
    this.version++;
    this.#maps.delete(space);
    for (const [name, zoneSet] of this.#zoneSets) if (name.split("#")[0] === space) zoneSet.rebase(this.#planOf(space));
  }

  announce(space: string): void {
    this.changed(space);
    this.#packets.post(EVERYONE, { kind: "zones", space });
  }

  changed(space: string): void {
    const zoneSet = this.#zoneSets.get(space);
    if (zoneSet) zoneSet.stale = true;
  }

  pump(steadyMs: number): void {
    for (const [name, { map }] of [...this.#maps]) if (map !== this.#rules.atlas.space(name).map) this.regrid(name);
    if (steadyMs - this.#pollMs >= TIMES.zonePollMs && !this.#reading) {
      this.#pollMs = steadyMs;
      this.version++;
      for (const [space, zoneSet] of this.#zoneSets) {
        if (!zoneSet.used) this.#zoneSets.delete(space);
        [zoneSet.used, zoneSet.stale] = [false, true];
      }
    }
    this.#read();
  }

  #planOf(template: string): ZoneSnapshot {
    const space = this.#rules.atlas.space(template);
    const known = this.#maps.get(template) ?? { map: space.map, plan: planOfMap(this.#rules, space) };
    this.#maps.set(template, known);
    return known.plan;
  }

  /** One listing at a time, so that an older answer never follows a newer. */
  #read(): void {
    if (this.#reading) return;
    const due = [...this.#zoneSets].filter(([, zoneSet]) => zoneSet.stale);
    if (due.length === 0) return;
    this.#reading = true;
    for (const [, zoneSet] of due) zoneSet.stale = false;
    const indexKeys = due.map(([space]) => indexKeyOf.zoneEdits(space));
    this.#host.list(indexKeys, (rows) => {
      due.forEach(([, zoneSet], index) => {
        zoneSet.stale ||= !rows;
        const spent = rows ? zoneSet.update(rows.filter(({ indexKey }) => indexKey === indexKeys[index])) : [];
        const changes = spent.map(removeRow);
        if (changes.length > 0) this.#host.commit(changes, () => {});
      });
      this.version++;
      this.#reading = false;
      const waiting = this.#waiting;
      this.#waiting = waiting.filter(({ zoneSet }) => rows && !zoneSet.loaded);
      for (const { zoneSet, done } of waiting) if (zoneSet.loaded || !rows) done(zoneSet.loaded ? zoneSet : null);
      if (this.#waiting.length > 0) this.#read();
    });
  }
}
