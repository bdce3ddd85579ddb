import { type EntityRecord, locationOf } from "../../protocol/rows/entities.ts";
import type { Cluster } from "../simulator/cluster.ts";
import { SKY } from "./sky.ts";

/** Checks on every tick that no drone of the built-in game is beyond a boundary. */
export function watchSky(cluster: Cluster): void {
  const check = (record: EntityRecord): void => {
    const { x, y, z } = locationOf(record);
    const around = SKY.boundaries.filter(({ center, radius }) => {
      return Math.hypot(x - center[0], y - center[1], z - center[2]) < radius;
    });
    const reactions = around.map((boundary) => ("reaction" in boundary ? boundary.reaction : "keep-in"));
    if (reactions.includes("keep-in") && !reactions.includes("keep-out")) return;
    cluster.journal.violate("boundaries", `${record.id} has got to (${x}, ${y}, ${z})`, record.id);
  };
  cluster.timeline.every(cluster.rules.catalog.tickMs, () => {
    for (const { record } of cluster.residents("drone")) check(record);
  });
}
