import { TIMES } from "../base/limits.ts";
import { inParallel } from "../base/parallel.ts";
import { checkHolders } from "../member/capacities.ts";
import type { MemberContext } from "../member/member.ts";
import type { Row } from "../ports/store.ts";
import { lastKeyWithPrefix, removeRow } from "../ports/store.ts";
import { ONCE } from "../ports/store-client.ts";
import type { EntityRecord } from "../protocol/rows/entities.ts";
import { removeLogs } from "../protocol/rows/field-logs.ts";
import { isUnmigrated } from "../protocol/rows/revisions.ts";
import type { CapacityRecord } from "../protocol/rows/rows.ts";
import { closeInstance, indexKeyOf, indexKeysOfInstance, nameIn, regionOfIndexKey } from "../protocol/rows/rows.ts";
import { hasClosed, instanceKeyOf } from "../region/loader.ts";
import type { Region } from "../region/region.ts";
import { spaceOfRegion } from "../space/grid/grid.ts";

const INSTANCES_AT_ONCE = 64;
const REGIONS_AT_ONCE = 64;
const ENTITIES_AT_ONCE = 512;

interface Instance {
  readonly row: Row<CapacityRecord>;
  checkedMs: number;
  /** Null until it has been found empty. */
  closesMs: number | null;
}

/** Closes the instances that have been empty for long enough, and clears away what they leave in the store. */
export class InstanceCloser {
  readonly #member: MemberContext;
  /**
   * By key. Whoever enters an instance changes its row's version, which begins the wait again, and so does a restart. No
   * wall clock has a say, so a party never loses its instance early.
   */
  #instances = new Map<string, Instance>();

  constructor(member: MemberContext) {
    this.#member = member;
  }

  /** `awake` has the ids of all the regions that are awake. */
  maintain(
    open: readonly Row<CapacityRecord>[],
    closed: readonly Row<CapacityRecord>[],
    awake: readonly string[],
  ): void {
    const busy = new Set(awake.map(spaceOfRegion));
    for (const row of closed.filter(({ value }) => !busy.has(value.space)).slice(0, INSTANCES_AT_ONCE))
      this.#clearAway(row);
    const steadyMs = this.#member.host.steady();
    const earlier = this.#instances;
    this.#instances = new Map();
    for (const row of open) {
      // An instance whose template is gone stays as it is, in case the template comes back.
      if (!this.#member.rules.atlas.has(row.value.space)) continue;
      const known = earlier.get(row.key);
      this.#instances.set(
        row.key,
        known?.row.version === row.version ? known : { row, checkedMs: steadyMs, closesMs: null },
      );
    }
    const due = [...this.#instances.values()].filter(({ closesMs }) => steadyMs >= (closesMs ?? 0));
    for (const instance of due.sort((a, b) => a.checkedMs - b.checkedMs).slice(0, INSTANCES_AT_ONCE))
      this.#check(instance);
  }

  #check(instance: Instance): void {
    const { host, store, rules } = this.#member;
    const { row } = instance;
    instance.checkedMs = host.steady();
    checkHolders(this.#member, row.value, (checked) => {
      if (checked.live.length !== 0) return;
      const { closeAfterSeconds = TIMES.emptyInstanceMs / 1000 } = rules.atlas.space(row.value.space).options;
      instance.closesMs ??= host.steady() + closeAfterSeconds * 1000;
      if (host.steady() < instance.closesMs) return;
      const changes = [...closeInstance(row), ...checked.changes];
      store.commit(changes, (conflicts) => conflicts.length === 0 && host.count("instances_closed"), ONCE);
    });
  }

  /** A region that wakes in a closed instance despawns all that it has, and deletes its own row. The other rows go last. */
  #clearAway(closed: Row<CapacityRecord>): void {
    const { store } = this.#member;
    const { space } = closed.value;
    const take = (rows: Row[]): void => {
      const regions = rows.flatMap(({ key, indexKey }) =>
        indexKey === indexKeyOf.asleep(space) ? nameIn(key, "region")! : [],
      );
      if (regions.length > 0) this.#wake(regions);
      else this.#clearEntities(space, () => store.commit([closed, ...rows].map(removeRow), undefined, ONCE));
    };
    store.list([indexKeyOf.asleep(space), ...indexKeysOfInstance(space)], take, ONCE);
  }

  /**
   * For the entities that the regions have left behind. No region loads a row that does not fit the game, and a migration
   * may have given a row to a region that has no row of its own. `done` is called only if there are none.
   */
  #clearEntities(space: string, done: () => void): void {
    const { store } = this.#member;
    const left: Row<EntityRecord>[] = [];
    const steps = [indexKeyOf.residents, indexKeyOf.arrivals].map((indexKeyAt) => (finish: () => void) => {
      const first = indexKeyAt(`${space}@`);
      const take = (rows: Row[]): void => {
        // A player leaves by itself, at its next login.
        left.push(...(rows as Row<EntityRecord>[]).filter(({ value }) => value.space === space && !value.player));
        finish();
      };
      store.range({ first, last: lastKeyWithPrefix(first), limit: ENTITIES_AT_ONCE }, take, ONCE);
    });
    inParallel(steps, () => {
      if (left.length === 0) return done();
      this.#wake(left.flatMap((row) => (isUnmigrated(row) ? [] : regionOfIndexKey(row.indexKey)!)));
      const changes = left.filter(isUnmigrated).flatMap((row) => [removeRow(row), ...removeLogs(row.value)]);
      if (changes.length > 0) store.commit(changes, undefined, ONCE);
    });
  }

  #wake(regions: readonly string[]): void {
    for (const id of [...new Set(regions)].sort().slice(0, REGIONS_AT_ONCE)) this.#member.requestHolder(id, false);
  }
}

/** A region learns that its instance has closed when it is claimed. A region that its timers keep awake has to ask. */
export function markClosedInstances({ store }: MemberContext, held: Iterable<Region>): void {
  const regions = [...held].filter(
    ({ space, running, instanceClosed }) => space.key !== null && !running && !instanceClosed,
  );
  if (regions.length === 0) return;
  const take = (rows: (Row | undefined)[]): void => {
    for (const [index, region] of regions.entries()) region.instanceClosed = hasClosed(region.space, rows[index]);
  };
  const keys = regions.map(({ space }) => instanceKeyOf(space));
  store.read(keys, take, ONCE);
}
