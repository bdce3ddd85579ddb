import { TIMES } from "../base/limits.ts";
import type { GridChanges } from "../grid/changes.ts";
import { spaceOfRegion } from "../grid/grid.ts";
import { byKey, type Row, removeRow } from "../ports/store.ts";
import { keyOf, nameIn, regionOfShelf, shelfOf, shelvesOfInstance, type VenueRecord } from "../protocol/rows.ts";
import type { Node } from "./node.ts";
import { checkHolders } from "./venues.ts";

const INSTANCES_AT_ONCE = 64;
const REGIONS_AT_ONCE = 64;

const regionIn = ({ key }: Pick<Row, "key">): string => nameIn(key, "region")!;

/**
 * Sees to what no player is near enough to ask for: a dead worker's regions, removed ones, and instances that have emptied. One
 * worker does it, but every step is conditional, so two would do no harm.
 */
export function sweep(node: Node): void {
  for (const row of node.grids.rows.values()) emptyRetired(node, row as Row<GridChanges>);
  const tidy = (listed: Row[] | null): void => {
    const rows = listed?.sort(byKey) ?? [];
    const awake = rows.filter(({ shelf }) => shelf === shelfOf.awake).map(regionIn);
    for (const id of awake) if (!node.roster.holders.has(id)) node.summon(id, false);
    const busy = new Set(awake.map(spaceOfRegion));
    const idle = rows.filter(({ shelf, value }) => shelf !== shelfOf.awake && !busy.has((value as VenueRecord).space));
    for (const row of idle.slice(0, INSTANCES_AT_ONCE)) {
      if (row.shelf === shelfOf.ruins) clearAway(node, row);
      else closeIfEmpty(node, row);
    }
  };
  // Most rows are of regions that have a holder, which matter only as a sign that their instance is busy.
  node.host.list([shelfOf.awake, shelfOf.instances, shelfOf.ruins], tidy, (shelf, key) => {
    return shelf === shelfOf.awake && !key.includes("#") && node.roster.holders.has(regionIn({ key }));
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
function closeIfEmpty({ host }: Node, row: Row): void {
  const venue = row.value as VenueRecord;
  checkHolders(host, venue, (checked) => {
    if (checked?.live.length !== 0) return;
    const ruin = { key: keyOf.ruin(venue.space), expect: null, put: { shelf: shelfOf.ruins, tag: "", value: venue } };
    host.commit([removeRow(row), ruin, ...checked.changes], (conflicts) => {
      if (conflicts?.length === 0) host.count("instances_closed");
    });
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
