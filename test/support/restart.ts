import { MemoryRows } from "../../src/adapters/store/memory.ts";
import type { World } from "../../src/game/setup.ts";
import { loadRules } from "../../src/server/load/load.ts";
import { Simulation } from "../../src/testing/simulation.ts";
import { Cluster } from "../../src/testing/simulator/cluster.ts";

/** Starts a world on a copy of what a simulation has stored, as after a crash of every process. */
export function restart(earlier: Simulation, world: World, startMs = 1000 * earlier.time): Simulation {
  const rows = new MemoryRows();
  rows.commit(earlier.cluster.storage.rows.peekAll().map(({ key, ...put }) => ({ key, expect: null, put })));
  const options = { seed: 1, workers: 2, gateways: 1, delayMs: 1, rows, startMs: Math.round(startMs) };
  return new Simulation(new Cluster(loadRules(world).rules, options), false);
}
