import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { childBus } from "../../adapters/bus/child.ts";
import { openStore } from "../../adapters/store/index.ts";
import { InputError, messageOf } from "../../base/errors.ts";
import type { Rules } from "../../game/rules.ts";
import { Metrics } from "../admin/metrics.ts";
import { realHost, type Services } from "../host.ts";
import { StoreHealth } from "../http/readiness.ts";
import { UdpService } from "../http/udp.ts";
import { openLog } from "../log.ts";
import { enrol } from "../migrate/prepare.ts";
import { VERSION } from "../version.ts";
import { Watchdog } from "../watchdog/watchdog.ts";
import { openSharedBus } from "./cluster.ts";
import { STATUS_MS, type ToChild, type ToParent } from "./forks.ts";
import { GatewayRunner, type RunnerStep, WorkerRunner } from "./runners.ts";
import { takeConnections } from "./socket-dispatcher.ts";

/** For this long after its start, a gateway says at once how many players it has, since a deploy times their return. */
const [COUNTING_MS, COUNT_EVERY_MS] = [5000, 20];

type Start = Extract<ToChild, { kind: "start" }>;

function sendMessage(message: ToParent, sent: () => void = () => {}): void {
  process.send!(message, sent);
}

function fail(message: string): void {
  sendMessage({ kind: "failed", message }, () => process.exit(1));
}

/** The main function of a process that `Forks` has started. */
export async function runForked(load: () => Promise<Rules>): Promise<void> {
  process.on("disconnect", () => process.exit(1));
  // A terminal sends this to the whole group, but gateways have to drain first. The parent says when to stop.
  process.on("SIGINT", () => {});
  try {
    const rules = await load();
    sendMessage({ kind: "waiting" });
    const [message] = (await once(process, "message")) as [ToChild];
    if (message.kind === "start") await work(rules, message);
  } catch (error) {
    fail(messageOf(error));
  }
}

async function work(rules: Rules, start: Start): Promise<void> {
  const { config, role, slot } = start;
  if (config.version !== VERSION) {
    throw new InputError(
      `the server runs Marchland ${config.version}, but ${VERSION} is now installed; restart the server`,
    );
  }
  if (rules.digest !== config.digest) {
    throw new InputError("the game definition or a map has changed since the server started; restart the server");
  }
  const store = await openStore(config.store, { connections: config.options.storeConnections });
  const { options } = config;
  const log = openLog(options.logLevel);
  const bus = options.bus ? await openSharedBus(options.bus, config.runId, log) : childBus();
  const probe = new Watchdog({ store: config.store, logLevel: options.logLevel, hasPeers: true, kills: true }, log);
  const metrics = new Metrics(`${role}${slot}`, bus, probe.handlers);
  const storeHealth = new StoreHealth(log);
  const services: Services = { store, storeHealth, bus, metrics, log, probe, fail };
  const enrolment = { number: await enrol(store), deadBelow: config.deadBelow };
  const context = { rules, host: realHost(services, rules), services, options, enrolment };
  let bound: AddressInfo | null = null;
  const udp = new UdpService({ bound: () => bound, offset: slot - 1 }, options, log);
  const runner = role === "gateway" ? new GatewayRunner(context, udp) : new WorkerRunner(context);
  if (runner instanceof GatewayRunner) {
    await udp.prepare();
    takeConnections(runner, sendMessage);
  }

  const sendStatus = (): void => {
    const { address, healthy, isRunning, players } = runner;
    sendMessage({ kind: "status", address, healthy, storeOk: storeHealth.ok, draining: !isRunning, players });
  };
  const take = async (step: RunnerStep): Promise<void> => {
    await runner.step(step);
    sendStatus();
    sendMessage({ kind: "stepped" });
    if (step !== "start" || role !== "gateway") return;
    const counting = setInterval(sendStatus, COUNT_EVERY_MS);
    setTimeout(() => clearInterval(counting), COUNTING_MS);
  };
  let steps = Promise.resolve();
  sendStatus();
  setInterval(sendStatus, STATUS_MS);

  await new Promise<void>((stop) => {
    process.on("SIGTERM", () => stop());
    process.on("message", (message: ToChild) => {
      if (message.kind === "stop") stop();
      else if (message.kind === "step") {
        bound = message.bound ?? bound;
        steps = steps.then(() => take(message.step)).catch((error) => fail(messageOf(error)));
      } else if (message.kind === "metrics")
        void metrics.snapshot().then((snapshot) => sendMessage({ kind: "metrics", snapshot }));
    });
  });
  const stopped = runner.stop(true);
  // At once, so that the parent gives a draining gateway no more connections.
  sendStatus();
  await stopped;
  probe.stop();
  await bus.close();
  await store.close();
  process.exit(0);
}
