import { entityVersion } from "../../protocol/rows/entities.ts";
import type { Cluster } from "../simulator/cluster.ts";

/**
 * Checks that an entity which is loaded from its row gets an ownership version that it has never had. Receivers have no
 * other way to tell it from a copy that a crash has rolled back.
 */
export function watchOwnershipVersions({ tracers, journal }: Cluster): void {
  const used = new Set<string>();
  tracers.add(({ kind, id, generation, hop, region }) => {
    if (kind !== "arrive" && kind !== "adopt") return;
    const versioned = `${id} as ${entityVersion({ generation: generation!, hop: hop! })}`;
    if (kind === "adopt" && used.has(versioned))
      journal.violate("G1", `a second history began for ${versioned}`, id!, region);
    used.add(versioned);
  });
}
