import { TIMES } from "../base/limits.ts";
import { checkHolders } from "../member/capacities.ts";
import type { MemberContext } from "../member/member.ts";
import type { Host } from "../ports/host.ts";
import { byKey, type Change, type Row, removeRow } from "../ports/store.ts";
import {
  type CapacityRecord,
  indexKeyOf,
  indexKeysOfInstance,
  keyOf,
  nameIn,
  regionOfIndexKey,
} from "../protocol/rows/rows.ts";
import type { Region } from "../region/region.ts";
import type { GridChanges } from "../space/grid/changes.ts";
import { spaceOfRegion } from "../space/grid/grid.ts";
import { capacityNameOfSpace } from "../space/zones/access.ts";

const INSTANCES_AT_ONCE = 64;
const REGIONS_AT_ONCE = 64;

interface Instance {
  readonly row: Row<CapacityRecord>;
  checkedMs: number;
  closesMs: number | null;
}

const regionIn = ({ key }: Pick<Row, "key">): string => nameIn(key, "region")!;

/**
 * Sees to what no player is near enough to ask for: a dead worker's regions, removed ones, and instances that have emptied. One
 * worker does it, but every step is conditional, so two would do no harm.
 */
export class Sweeper {
  readonly #member: MemberContext;
  /**
   * By key: when each instance was last checked, and since when it has been empty. Whoever enters changes its tag. No
   * wall clock has a say, and a restart begins the wait again, so a party never loses its instance early.
   */
  #instances = new Map<string, Instance>();

  constructor(member: MemberContext) {
    this.#member = member;
  }

  sweep(): void {
    const member = this.#member;
    for (const row of member.grids.rows.values()) emptyRetired(member, row as Row<GridChanges>);
    const tidy = (listed: Row[] | null): void => {
      if (!listed) return;
      const on = (wanted: string): Row[] => listed.filter(({ indexKey }) => indexKey === wanted).sort(byKey);
      const awake = on(indexKeyOf.awake).map(regionIn);
      for (const id of awake) if (!member.membership.holders.has(id)) member.summon(id, false);
      const busy = new Set(awake.map(spaceOfRegion));
      const ruins = on(indexKeyOf.ruins).filter(({ value }) => !busy.has((value as CapacityRecord).space));
      for (const row of ruins.slice(0, INSTANCES_AT_ONCE)) clearAway(member, row);
      // An instance whose template is gone stays as it is, in case the template comes back.
      this.#watch(
        (on(indexKeyOf.instances) as Row<CapacityRecord>[]).filter(({ value }) => member.rules.atlas.has(value.space)),
      );
    };
    member.host.list([indexKeyOf.awake, indexKeyOf.instances, indexKeyOf.ruins], tidy);
  }

  #watch(rows: readonly Row<CapacityRecord>[]): void {
    const { host, rules } = this.#member;
    const steadyMs = host.steady();
    const earlier = this.#instances;
    this.#instances = new Map(
      rows.map((row) => {
        const known = earlier.get(row.key);
        return [row.key, known?.row.version === row.version ? known : { row, checkedMs: steadyMs, closesMs: null }];
      }),
    );
    const due = [...this.#instances.values()].filter(({ closesMs }) => steadyMs >= (closesMs ?? 0));
    for (const instance of due.sort((a, b) => a.checkedMs - b.checkedMs).slice(0, INSTANCES_AT_ONCE)) {
      const { row } = instance;
      instance.checkedMs = steadyMs;
      checkHolders(this.#member, row.value, (checked) => {
        if (checked?.live.length !== 0) return;
        const { closeAfterSeconds = TIMES.emptyInstanceMs / 1000 } = rules.atlas.space(row.value.space).options;
        instance.closesMs ??= host.steady() + closeAfterSeconds * 1000;
        if (host.steady() >= instance.closesMs) close(host, row, checked.changes);
      });
    }
  }
}

/** A region learns that its instance has closed when it is claimed. One that its timers keep awake has to ask. */
export function condemnClosed({ host }: MemberContext, held: Iterable<Region>): void {
  const regions = [...held].filter(({ space, running, condemned }) => space.key !== null && !running && !condemned);
  if (regions.length === 0) return;
  const keys = regions.map(({ space }) => keyOf.venue(capacityNameOfSpace(space.template, space.key!)));
  host.read(keys, (rows) => {
    rows?.forEach((row, index) => {
      regions[index]!.condemned = (row?.value as CapacityRecord | undefined)?.space !== regions[index]!.space.name;
    });
  });
}

/** A removed region is woken until it is empty. It is watched for a while, for members that had not heard of it. */
function emptyRetired(member: MemberContext, { key, indexKey, version, value }: Row<GridChanges>): void {
  const { host, rules } = member;
  const ids = value.retired.map(({ id }) => id).slice(0, REGIONS_AT_ONCE);
  if (ids.length === 0) return;
  host.list(
    ids.flatMap((id) => [indexKeyOf.residents(id), indexKeyOf.arrivals(id)]),
    (rows) => {
      if (!rows) return;
      const occupied = new Set(rows.map((row) => regionOfIndexKey(row.indexKey)!).sort());
      const isGone = (id: string): boolean => rules.atlas.region(id).space.grid.lacks(id);
      for (const id of occupied) if (isGone(id)) member.need(id, false);
      const retired = value.retired.filter(({ id, ms }) => {
        return isGone(id) && (!ids.includes(id) || occupied.has(id) || host.now() - ms < TIMES.trailMs);
      });
      const put = { indexKey, version: String(Number(version) + 1), value: { ...value, retired } };
      if (retired.length < value.retired.length) host.commit([{ key, expect: version, put }], () => {});
    },
  );
}

/** Whoever asks for its key from now on opens a new one. */
function close(host: Host, row: Row<CapacityRecord>, strikeOffs: readonly Change[]): void {
  const ruin = {
    key: keyOf.ruin(row.value.space),
    expect: null,
    put: { indexKey: indexKeyOf.ruins, version: "", value: row.value },
  };
  host.commit([removeRow(row), ruin, ...strikeOffs], (conflicts) => {
    if (conflicts?.length === 0) host.count("instances_closed");
  });
}

/** A region that wakes in a closed instance despawns all that it has, and deletes its own row. The rest goes last. */
function clearAway(member: MemberContext, ruin: Row): void {
  const { space } = ruin.value as CapacityRecord;
  member.host.list([indexKeyOf.asleep(space), ...indexKeysOfInstance(space)], (rows) => {
    if (!rows) return;
    const regions = rows.filter(({ indexKey }) => indexKey === indexKeyOf.asleep(space)).map(regionIn);
    for (const id of regions.sort().slice(0, REGIONS_AT_ONCE)) member.summon(id, false);
    if (regions.length === 0) member.host.commit([ruin, ...rows].map(removeRow), () => {});
  });
}
