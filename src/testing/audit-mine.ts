import { typeOfId } from "../base/ids.ts";
import type { EntityRecord } from "../protocol/entity-rows.ts";
import { nameIn } from "./audit-store.ts";
import type { Cluster } from "./cluster.ts";

const CENSUS_MS = 200;

/** Checks that no nugget of the built-in game is mined twice, and that no room has its seam or its vole twice. */
export function watchMine(cluster: Cluster): void {
  const { journal, storage } = cluster;
  cluster.timeline.every(CENSUS_MS, () => {
    const owners = new Map<string, string>();
    const claim = (what: string, id: string): void => {
      const other = owners.get(what);
      if (other) journal.violate("rooms", `${what} exists twice, as ${other} and ${id}`, other, id);
      owners.set(what, id);
    };
    for (const { key, value } of storage.rows.peekAll()) {
      if (nameIn(key, "entity") === null) continue;
      const { id, state } = value as EntityRecord;
      for (const name of (state.nuggets as string[] | undefined) ?? []) claim(`the nugget ${name}`, id);
    }
    for (const { record, held } of cluster.residents()) {
      if (!held && record.state.home) claim(`the ${typeOfId(record.id)} of ${record.state.home}`, record.id);
    }
  });
}
