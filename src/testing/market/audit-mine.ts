import { typeOfId } from "../../base/ids.ts";
import type { Sampler } from "../audits/samples.ts";
import type { Cluster } from "../simulator/cluster.ts";

/** Checks that no room of the built-in game has its seam or its vole twice. */
export function watchMine({ journal }: Cluster, sampler: Sampler): void {
  sampler.add(({ residents }) => {
    const owners = new Map<string, string>();
    const claim = (what: string, id: string): void => {
      const other = owners.get(what);
      if (other) journal.violate("rooms", `${what} exists twice, as ${other} and ${id}`, other, id);
      owners.set(what, id);
    };
    for (const { record, held } of residents) {
      if (!held && record.state.home) claim(`the ${typeOfId(record.id)} of ${record.state.home}`, record.id);
    }
  });
}
