import { TIMES } from "../base/limits.ts";
import type { MemberContext } from "../member/member.ts";
import type { Row } from "../ports/store.ts";
import { ONCE } from "../ports/store-client.ts";
import { indexKeyOf, regionOfIndexKey } from "../protocol/rows/rows.ts";
import type { GridChanges } from "../space/grid/changes.ts";

const REGIONS_AT_ONCE = 64;

/** A region that has been removed from its grid is woken until it is empty. It is watched for a minute, for members that had not heard. */
export function emptyRemovedRegions(member: MemberContext, done: () => void): void {
  const { host, store, rules, grids } = member;
  const gridRows = [...grids.rows.values()] as Row<GridChanges>[];
  const ids = gridRows.flatMap(({ value }) => value.retired.slice(0, REGIONS_AT_ONCE).map(({ id }) => id));
  if (ids.length === 0) {
    done();
    return;
  }
  const isGone = (id: string): boolean => rules.atlas.region(id).space.grid.lacks(id);
  const indexKeys = ids.flatMap((id) => [indexKeyOf.residents(id), indexKeyOf.arrivals(id)]);
  store.list(indexKeys, (rows) => {
    const occupied = new Set(rows.map((row) => regionOfIndexKey(row.indexKey)!).sort());
    for (const id of occupied) if (isGone(id)) member.need(id, false);
    for (const { key, indexKey, version, value } of gridRows) {
      const retired = value.retired.filter(
        ({ id, ms }) => isGone(id) && (!ids.includes(id) || occupied.has(id) || host.now() - ms < TIMES.forwardingMs),
      );
      const put = { indexKey, version: String(Number(version) + 1), value: { ...value, retired } };
      if (retired.length < value.retired.length) store.commit([{ key, expect: version, put }], undefined, ONCE);
    }
    done();
  });
}
