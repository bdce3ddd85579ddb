import { TIMES } from "../base/limits.ts";
import type { GridChanges } from "../grid/changes.ts";
import { spaceOfRegion } from "../grid/grid.ts";
import type { Host } from "../ports/host.ts";
import { byKey, type Change, type Row, removeRow } from "../ports/store.ts";
import { keyOf, nameIn, regionOfShelf, shelfOf, shelvesOfInstance, type VenueRecord } from "../protocol/rows.ts";
import type { Region } from "../region/region.ts";
import { venueNameOfSpace } from "../zones/access.ts";
import type { Node } from "./node.ts";
import { checkHolders } from "./venues.ts";

const INSTANCES_AT_ONCE = 64;
const REGIONS_AT_ONCE = 64;

interface Instance {
  readonly row: Row<VenueRecord>;
  checkedMs: number;
  closesMs: number | null;
}

const regionIn = ({ key }: Pick<Row, "key">): string => nameIn(key, "region")!;

/**
 * Sees to what no player is near enough to ask for: a dead worker's regions, removed ones, and instances that have emptied. One
 * worker does it, but every step is conditional, so two would do no harm.
 */
export class Sweeper {
  readonly #node: Node;
  /**
   * By key: when each instance was last checked, and since when it has been empty. Whoever enters changes its tag. No
   * wall clock has a say, and a restart begins the wait again, so a party never loses its instance early.
   */
  #instances = new Map<string, Instance>();

  constructor(node: Node) {
    this.#node = node;
  }

  sweep(): void {
    const node = this.#node;
    for (const row of node.grids.rows.values()) emptyRetired(node, row as Row<GridChanges>);
    const tidy = (listed: Row[] | null): void => {
      if (!listed) return;
      const on = (wanted: string): Row[] => listed.filter(({ shelf }) => shelf === wanted).sort(byKey);
      const awake = on(shelfOf.awake).map(regionIn);
      for (const id of awake) if (!node.roster.holders.has(id)) node.summon(id, false);
      const busy = new Set(awake.map(spaceOfRegion));
      const ruins = on(shelfOf.ruins).filter(({ value }) => !busy.has((value as VenueRecord).space));
      for (const row of ruins.slice(0, INSTANCES_AT_ONCE)) clearAway(node, row);
      // An instance whose template is gone stays as it is, in case the template comes back.
      this.#watch(
        (on(shelfOf.instances) as Row<VenueRecord>[]).filter(({ value }) => node.rules.atlas.has(value.space)),
      );
    };
    // Most rows are of regions that have a holder, which matter only as a sign that their instance is busy.
    node.host.list([shelfOf.awake, shelfOf.instances, shelfOf.ruins], tidy, (shelf, key) => {
      return shelf === shelfOf.awake && !key.includes("#") && node.roster.holders.has(regionIn({ key }));
    });
  }

  #watch(rows: readonly Row<VenueRecord>[]): void {
    const { host, rules } = this.#node;
    const steadyMs = host.steady();
    const earlier = this.#instances;
    this.#instances = new Map(
      rows.map((row) => {
        const known = earlier.get(row.key);
        return [row.key, known?.row.tag === row.tag ? known : { row, checkedMs: steadyMs, closesMs: null }];
      }),
    );
    const due = [...this.#instances.values()].filter(({ closesMs }) => steadyMs >= (closesMs ?? 0));
    for (const instance of due.sort((a, b) => a.checkedMs - b.checkedMs).slice(0, INSTANCES_AT_ONCE)) {
      const { row } = instance;
      instance.checkedMs = steadyMs;
      checkHolders(host, row.value, (checked) => {
        if (checked?.live.length !== 0) return;
        const { closeAfterSeconds = TIMES.emptyInstanceMs / 1000 } = rules.atlas.space(row.value.space).options;
        instance.closesMs ??= host.steady() + closeAfterSeconds * 1000;
        if (host.steady() >= instance.closesMs) close(host, row, checked.changes);
      });
    }
  }
}

/** A region learns that its instance has closed when it is claimed. One that its timers keep awake has to ask. */
export function condemnClosed({ host }: Node, held: Iterable<Region>): void {
  const regions = [...held].filter(({ space, running, condemned }) => space.key !== null && !running && !condemned);
  if (regions.length === 0) return;
  const keys = regions.map(({ space }) => keyOf.venue(venueNameOfSpace(space.template, space.key!)));
  host.read(keys, (rows) => {
    rows?.forEach((row, index) => {
      regions[index]!.condemned = (row?.value as VenueRecord | undefined)?.space !== regions[index]!.space.name;
    });
  });
}

/** A removed region is woken until it is empty. It is watched for a while, for members that had not heard of it. */
function emptyRetired(node: Node, { key, shelf, tag, value }: Row<GridChanges>): void {
  const { host, rules } = node;
  const ids = value.retired.map(({ id }) => id).slice(0, REGIONS_AT_ONCE);
  if (ids.length === 0) return;
  host.list(
    ids.flatMap((id) => [shelfOf.residents(id), shelfOf.arrivals(id)]),
    (rows) => {
      if (!rows) return;
      const occupied = new Set(rows.map((row) => regionOfShelf(row.shelf)!).sort());
      const isGone = (id: string): boolean => rules.atlas.region(id).space.grid.lacks(id);
      for (const id of occupied) if (isGone(id)) node.need(id, false);
      const retired = value.retired.filter(({ id, ms }) => {
        return isGone(id) && (!ids.includes(id) || occupied.has(id) || host.now() - ms < TIMES.trailMs);
      });
      const put = { shelf, tag: String(Number(tag) + 1), value: { ...value, retired } };
      if (retired.length < value.retired.length) host.commit([{ key, expect: tag, put }], () => {});
    },
  );
}

/** Whoever asks for its key from now on opens a new one. */
function close(host: Host, row: Row<VenueRecord>, strikeOffs: readonly Change[]): void {
  const ruin = {
    key: keyOf.ruin(row.value.space),
    expect: null,
    put: { shelf: shelfOf.ruins, tag: "", value: row.value },
  };
  host.commit([removeRow(row), ruin, ...strikeOffs], (conflicts) => {
    if (conflicts?.length === 0) host.count("instances_closed");
  });
}

/** A region that wakes in a closed instance despawns all that it has, and deletes its own row. The rest goes last. */
function clearAway(node: Node, ruin: Row): void {
  const { space } = ruin.value as VenueRecord;
  node.host.list([shelfOf.asleep(space), ...shelvesOfInstance(space)], (rows) => {
    if (!rows) return;
    const regions = rows.filter(({ shelf }) => shelf === shelfOf.asleep(space)).map(regionIn);
    for (const id of regions.sort().slice(0, REGIONS_AT_ONCE)) node.summon(id, false);
    if (regions.length === 0) node.host.commit([ruin, ...rows].map(removeRow), () => {});
  });
}
