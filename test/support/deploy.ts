import type { World } from "../../src/game/setup.ts";
import { loadRules } from "../../src/server/load/load.ts";
import type { Simulation } from "../../src/testing/simulation.ts";
import { deploy } from "../../src/testing/simulator/deploys.ts";

/** Begins the simulator's deploy, which goes on as time passes. */
export function deployTo({ cluster }: Simulation, world: World): void {
  deploy(cluster, loadRules(world).rules);
}
