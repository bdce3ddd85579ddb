import { typeOfEntity } from "../game/catalog.ts";
import type { Region } from "../region/region.ts";

const NAMED_AT_MOST = 20;

/** The players who have left the region in commits that have not landed. */
function leaversOf({ trails, record, committing, site }: Region): string[] {
  const landed = record.serial - Number(committing);
  return [...trails].flatMap(([id, { serial }]) =>
    serial > landed && typeOfEntity(site.rules.catalog, id)?.player ? id : [],
  );
}

/** Says what is lost if these regions never reach the store. Null if there are none. */
export function describeLoss(regions: readonly Region[], steadyMs: number): string | null {
  if (regions.length === 0) return null;
  const sinceMs = Math.min(...regions.map(({ committing, sentMs }) => (committing ? sentMs : steadyMs)));
  const entities = regions.flatMap(({ entities }) => [...entities.values()]);
  const players = new Set(regions.flatMap(leaversOf));
  for (const { id, player } of entities) if (player) players.add(id);
  const some = (names: readonly string[]): string =>
    `${names.length} (${names.slice(0, NAMED_AT_MOST).join(", ")}${names.length > NAMED_AT_MOST ? ", …" : ""})`;
  return (
    `Lost: the changes of the last ${Math.ceil((steadyMs - sinceMs) / 1000)} s, and ` +
    `${entities.filter(({ stored }) => !stored).length} transient entities. ` +
    `Regions: ${some(regions.map(({ id }) => id))}. Players: ${some([...players])}.`
  );
}
