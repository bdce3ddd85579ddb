import { MemoryRows, memoryStore } from "../../src/adapters/store/memory.ts";
import type { World } from "../../src/game/setup.ts";
import { type EntityRecord, locationOf, putEntity } from "../../src/protocol/rows/entities.ts";
import { indexKeyOf, keyOf } from "../../src/protocol/rows/rows.ts";
import { secret } from "../../src/server/host.ts";
import { loadRules } from "../../src/server/load/load.ts";
import { prepareWorld } from "../../src/server/migrate/prepare.ts";
import { Simulation } from "../../src/testing/simulation.ts";
import { Cluster } from "../../src/testing/simulator/cluster.ts";

/** Stands in for a deploy: ends every process, and runs another world on the store with the players still online. */
export async function switchWorld({ cluster }: Simulation, world: World): Promise<Simulation> {
  const online = cluster.residents().flatMap(({ record }) => (record.player ? cluster.recoverable(record.id)! : []));
  for (const process of [...cluster.gateways, ...cluster.workers]) process.end({ how: "crashed" });
  const [{ rules }, rows] = [loadRules(world), new MemoryRows()];
  rows.commit(Array.from(cluster.storage.rows.rows(), ({ key, ...put }) => ({ key, expect: null, put })));
  await prepareWorld(memoryStore(rows), rules, { secret });
  for (const { id, player } of rules.digest === cluster.rules.digest ? [] : online) {
    const row = rows.peek(keyOf.entity(id))!;
    const record = { ...(row.value as EntityRecord), player };
    rows.commit([putEntity(record, indexKeyOf.arrivals(rules.atlas.regionOf(locationOf(record))!), row.version)]);
  }
  const options = { seed: 2, workers: 1, gateways: 1, delayMs: 1, rows, internet: cluster.internet };
  return new Simulation(new Cluster(rules, options), false);
}
