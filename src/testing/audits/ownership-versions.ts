import { entityVersion } from "../../protocol/rows/entities.ts";
import type { Cluster } from "../simulator/cluster.ts";

/**
 * Checks that an entity which is loaded from its row gets a stamp that it has never had. Receivers have nothing else by
 * which to tell it from a copy that a crash has undone.
 */
export function watchOwnershipVersions({ tracers, journal }: Cluster): void {
  const used = new Set<string>();
  tracers.add(({ kind, id, generation, hop, region }) => {
    if (kind !== "arrive" && kind !== "adopt") return;
    const stamped = `${id} as ${entityVersion({ generation: generation!, hop: hop! })}`;
    if (kind === "adopt" && used.has(stamped))
      journal.violate("G1", `a second history began for ${stamped}`, id!, region);
    used.add(stamped);
  });
}
