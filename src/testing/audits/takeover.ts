import { pick } from "../../base/random.ts";
import { isStored, locationOf } from "../../protocol/rows/entities.ts";
import { sameValue } from "../../schema/field.ts";
import type { SimulatedBot } from "../simulator/bot.ts";
import type { Cluster } from "../simulator/cluster.ts";

const ROLLBACK_MS = 1000;
const RESUME_MS = 5000;

/** Crashes one worker while the cluster has no other fault. That is the case for which G7 gives figures. */
export async function crashAlone(cluster: Cluster, bots: readonly SimulatedBot[]): Promise<void> {
  const { timeline, journal, rules, random } = cluster;
  const stored = cluster.residents().filter(({ record }) => isStored(rules.catalog, record));
  const earlier = structuredClone(stored.filter(({ held }) => !held).map(({ record }) => record));
  await timeline.run(ROLLBACK_MS);

  for (const then of earlier) {
    const row = cluster.recoverable(then.id);
    if (!row || row.tick >= then.tick) continue;
    if (sameValue(row.state, then.state) && sameValue(locationOf(row), locationOf(then))) continue;
    journal.violate("G7", `a crash would cost ${then.id} more than its last second`, then.id);
  }

  const players = cluster.residents().filter(({ record }) => record.player);
  const victim = cluster.workers[pick(random, players)?.worker ?? 0]!;
  const clients = bots.flatMap(({ client }) => client ?? []);
  const waiting = new Set<string>(players.map(({ record }) => record.id));
  victim.end({ how: "crashed" });
  const tickOfCrash = Math.max(...players.map(({ record }) => record.tick));
  const stop = timeline.every(100, () => {
    for (const { record, held } of cluster.residents())
      if (!held && record.tick > tickOfCrash) waiting.delete(record.id);
  });
  await timeline.run(RESUME_MS, () => waiting.size === 0);
  stop();
  for (const { me, status } of clients) {
    const { id } = me as { id: string };
    if (status === "connected" && waiting.has(id)) journal.violate("G7", `${id} is not back in play after 5 s`, id);
  }
}
