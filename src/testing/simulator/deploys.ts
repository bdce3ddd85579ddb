import { between } from "../../base/random.ts";
import type { Rules } from "../../game/rules.ts";
import type { Cluster } from "./cluster.ts";
import { CLUSTER } from "./journal.ts";

/** An old process that has not stopped by then is killed. */
const GRACE_MS = 1500;

/** Stops the gateways and then the workers, switches the store, and starts new processes. */
export function deploy(cluster: Cluster, rules: Rules, commitsUntilCrash = Infinity): void {
  const { timeline, journal, gateways, workers } = cluster;
  const count = Math.max(2, workers.filter(({ alive }) => alive).length);
  const startMs = timeline.now;
  cluster.deploying = true;
  journal.note(CLUSTER, "a deploy begins");
  const stop = timeline.every(10, () => {
    const left = [gateways, workers].map((all) => all.filter(({ alive }) => alive)).find(({ length }) => length > 0);
    for (const process of left ?? []) {
      if (timeline.now - startMs > GRACE_MS) process.end({ how: "crashed" });
      else if (!process.draining) process.drain();
    }
    if (left) return;
    stop();
    cluster.switchTo(rules, count, commitsUntilCrash);
  });
}

/** Deploys one or two releases within the time, with crashes of old processes, of the switch and of new processes. */
export function drawDeploys(cluster: Cluster, withinMs: number, releaseOf: (number: number) => Rules): void {
  const { random, timeline } = cluster;
  const crashSome = (): void => {
    for (const process of cluster.workers.filter(({ alive }) => alive).slice(1))
      if (random() < 0.3) process.crashCountdown = Math.floor(random() * 12);
  };
  const count = random() < 0.5 ? 1 : 2;
  for (let number = 1; number <= count; number++) {
    timeline.after(((number - between(random, 0.5, 1)) * withinMs) / count, () => {
      crashSome();
      deploy(cluster, releaseOf(number), random() < 0.5 ? Math.floor(random() * 5) : Infinity);
      const stop = timeline.every(10, () => {
        if (cluster.deploying) return;
        stop();
        crashSome();
      });
    });
  }
}
