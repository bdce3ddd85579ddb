import { between } from "../../base/random.ts";
import type { Rules } from "../../game/rules.ts";
import type { Cluster } from "./cluster.ts";
import { CLUSTER } from "./journal.ts";
import type { Process } from "./process.ts";

/** An old process that has not taken its step by then is killed. */
const GRACE_MS = 1500;

/**
 * Takes the steps of a real deploy: the workers release their shards, the gateways hand their clients over, and the store
 * is switched. The old processes then finish on their own bus, beside the new processes.
 */
export function deploy(cluster: Cluster, rules: Rules, commitsUntilCrash = Infinity): void {
  const { timeline, journal, network } = cluster;
  const [workers, gateways] = [cluster.workers.filter(isRunning), cluster.gateways.filter(isRunning)];
  const old = [...workers, ...gateways];
  const afterAll = <P extends Process>(processes: readonly P[], isDone: (process: P) => boolean, then: () => void) => {
    const startMs = timeline.now;
    const stop = timeline.every(10, () => {
      const left = processes.filter((process) => process.alive && !isDone(process));
      if (left.length > 0 && timeline.now - startMs <= GRACE_MS) return;
      for (const process of left) process.end({ how: "crashed" });
      stop();
      then();
    });
  };
  const switchOver = (): void => {
    const addresses = new Set(old.map(({ address }) => address));
    network.cuts.add((from, to) => addresses.has(from) !== addresses.has(to));
    cluster.switchTo(rules, Math.max(2, workers.length), commitsUntilCrash);
  };
  const handOver = (): void => {
    const handedOver = new Set<Process>();
    for (const process of gateways) {
      process.draining = true;
      process.enter((gateway) => {
        gateway.handOver();
        handedOver.add(process);
      });
    }
    afterAll(gateways, (process) => handedOver.has(process), switchOver);
  };
  cluster.deploying = true;
  journal.note(CLUSTER, "a deploy begins");
  for (const process of old) process.isOutgoing = true;
  for (const process of workers) process.drain();
  // A paused process has yet to hear the order, and may go on to claim shards.
  afterAll(workers, ({ member, paused }) => !paused && member?.holdsShards === false, handOver);
}

function isRunning({ alive, isOutgoing }: Process): boolean {
  return alive && !isOutgoing;
}

/** Deploys one or two releases within the time, with crashes of old processes, of the switch and of new processes. */
export function drawDeploys(cluster: Cluster, withinMs: number, releaseOf: (number: number) => Rules): void {
  const { random, timeline } = cluster;
  const crashSome = (): void => {
    for (const process of cluster.workers.filter(isRunning).slice(1))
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
