import type { SimulatedBot } from "./bot.ts";
import type { Cluster } from "./cluster.ts";
import { CLUSTER } from "./journal.ts";
import { NO_FAULTS } from "./network.ts";

/** Long enough for a command to reach its worker at the lowest tick rate, and too short to make a member seem dead. */
const FAULT_MS = 450;

/**
 * Has every bot act while its commands are duplicated, and again while they are lost. It is for a frozen world. In one
 * that moves, each handoff sends the unconfirmed commands again, which hides a retry that is missing.
 */
export async function disturbLastCommands(cluster: Cluster, bots: readonly SimulatedBot[]): Promise<void> {
  const { network, timeline, journal, gateways } = cluster;
  journal.note(CLUSTER, "the bots act, and the bus duplicates every packet");
  network.faults = { ...NO_FAULTS, duplication: 1 };
  for (const bot of bots) bot.actOnce();
  await timeline.run(FAULT_MS);
  network.faults = NO_FAULTS;

  journal.note(CLUSTER, "the bots act, and the bus loses what gateways send to workers");
  const isGateway = (member: string): boolean => gateways.some(({ address }) => address === member);
  const cut = (from: string, to: string): boolean => isGateway(from) && !isGateway(to);
  network.cuts.add(cut);
  for (const bot of bots) bot.actOnce();
  for (const bot of bots.slice(0, bots.length / 2)) bot.breakConnection();
  await timeline.run(FAULT_MS);
  network.cuts.delete(cut);
  journal.note(CLUSTER, "healed");
}
