import { MemoryRows, memoryStore } from "../../src/adapters/store/memory.ts";
import type { World } from "../../src/game/setup.ts";
import { secret } from "../../src/server/host.ts";
import { loadRules } from "../../src/server/load/load.ts";
import { prepareWorld } from "../../src/server/migrate/prepare.ts";
import { Simulation } from "../../src/testing/simulation.ts";
import { Cluster } from "../../src/testing/simulator/cluster.ts";

/** The harshest deploy: every process crashes, and another world takes the store over. */
export async function switchWorld({ cluster }: Simulation, world: World): Promise<Simulation> {
  for (const process of [...cluster.gateways, ...cluster.workers]) process.end({ how: "crashed" });
  const [{ rules }, rows] = [loadRules(world), new MemoryRows()];
  rows.commit(Array.from(cluster.storage.rows.rows(), ({ key, ...put }) => ({ key, expect: null, put })));
  await prepareWorld(memoryStore(rows), rules, { secret });
  const options = { seed: 2, workers: 1, gateways: 1, delayMs: 1, rows, internet: cluster.internet };
  return new Simulation(new Cluster(rules, options), false);
}
