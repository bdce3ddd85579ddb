import { once } from "node:events";
import { InputError, messageOf } from "../base/errors.ts";
import { childBus } from "../bus/child.ts";
import { Worker } from "../cluster/worker.ts";
import { openStore } from "../store/index.ts";
import type { Rules } from "../world/rules.ts";
import { openSharedBus } from "./cluster.ts";
import { drive } from "./drive.ts";
import { enrol } from "./enrol.ts";
import { type Orders, PULSE_MS, type ToChild, type ToParent } from "./forks.ts";
import { realHost, type Services } from "./host.ts";
import { openLog } from "./log.ts";
import { Metrics } from "./metrics.ts";

function tell(message: ToParent, sent: () => void = () => {}): void {
  process.send!(message, sent);
}

function fail(message: string): void {
  tell({ kind: "failed", message }, () => process.exit(1));
}

/** The whole life of a process that `Forks` started. */
export async function runForked(load: () => Promise<Rules>): Promise<void> {
  process.on("disconnect", () => process.exit(1));
  // A terminal sends this to the whole group, but the gateway has to drain first. The parent says when to stop.
  process.on("SIGINT", () => {});
  try {
    const rules = await load();
    tell({ kind: "waiting" });
    const [message] = (await once(process, "message")) as [ToChild];
    if (message.kind === "start") await work(rules, message.orders, message.label);
  } catch (error) {
    fail(messageOf(error));
  }
}

async function work(rules: Rules, orders: Orders, label: string): Promise<void> {
  if (rules.digest !== orders.digest) {
    throw new InputError("the game definition or a map has changed since the server started; restart the server");
  }
  const store = await openStore(orders.store);
  const bus = orders.bus ? await openSharedBus(orders.bus, orders.worldId) : childBus();
  const metrics = new Metrics(label, bus);
  const services: Services = { store, bus, metrics, log: openLog(orders.logLevel), fail };
  const worker = new Worker(rules, realHost(services), { number: await enrol(store), deadBelow: orders.deadBelow });
  const halt = drive(worker, services);
  metrics.watch("worker", worker);

  const pulse = (): void => tell({ kind: "pulse", address: worker.address, healthy: worker.healthy });
  pulse();
  setInterval(pulse, PULSE_MS);

  await new Promise<void>((stop) => {
    process.on("SIGTERM", () => stop());
    process.on("message", (message: ToChild) => {
      if (message.kind === "stop") stop();
      else void metrics.snapshot().then((snapshot) => tell({ kind: "metrics", snapshot }));
    });
  });
  await halt(true);
  await bus.close();
  await store.close();
  process.exit(0);
}
