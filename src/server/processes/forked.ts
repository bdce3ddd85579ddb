import { once } from "node:events";
import { childBus } from "../../adapters/bus/child.ts";
import { openStore } from "../../adapters/store/index.ts";
import { InputError, messageOf } from "../../base/errors.ts";
import type { Rules } from "../../game/rules.ts";
import { Gateway } from "../../gateway/gateway.ts";
import type { Enrolment } from "../../ports/host.ts";
import { CLOSE_CODES } from "../../protocol/wire/constants.ts";
import { Worker } from "../../worker/worker.ts";
import { Metrics } from "../admin/metrics.ts";
import { realHost, type Services } from "../host.ts";
import { StoreHealth } from "../http/readiness.ts";
import { socketsOf } from "../http/sockets.ts";
import { UdpService } from "../http/udp.ts";
import { openLog } from "../log.ts";
import { enrol } from "../migrate/prepare.ts";
import { VERSION } from "../version.ts";
import { Watchdog } from "../watchdog/watchdog.ts";
import { openSharedBus } from "./cluster.ts";
import { STATUS_MS, type ToChild, type ToParent } from "./forks.ts";
import { runMember } from "./run-member.ts";
import { takeConnections } from "./socket-dispatcher.ts";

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
  const { member, close } =
    role === "gateway"
      ? await openGateway(rules, services, enrolment, start)
      : { member: new Worker(rules, realHost(services, rules), enrolment), close: null };
  const stopMember = runMember(member, services, options.graceSeconds);
  metrics.watch(role, member);

  let draining = false;
  const sendStatus = (): void =>
    sendMessage({
      kind: "status",
      address: member.address,
      healthy: member.healthy,
      storeOk: storeHealth.ok,
      draining,
    });
  sendStatus();
  setInterval(sendStatus, STATUS_MS);

  await new Promise<void>((stop) => {
    process.on("SIGTERM", () => stop());
    process.on("message", (message: ToChild) => {
      if (message.kind === "stop") stop();
      else if (message.kind === "metrics")
        void metrics.snapshot().then((snapshot) => sendMessage({ kind: "metrics", snapshot }));
    });
  });
  draining = true;
  // At once, so that the parent gives a draining gateway no more connections.
  sendStatus();
  await stopMember(true);
  await close?.();
  probe.stop();
  await bus.close();
  await store.close();
  process.exit(0);
}

async function openGateway(
  rules: Rules,
  services: Services,
  enrolment: Enrolment,
  { config: { options, bound }, slot }: Start,
): Promise<{ member: Gateway; close(): Promise<void> }> {
  const host = realHost(services, rules);
  const udp = new UdpService({ bound, offset: slot - 1 }, options, services.log);
  await udp.start();
  const member = new Gateway(rules, host, enrolment, options);
  const sockets = socketsOf(member, host, udp, options);
  takeConnections(sockets, sendMessage);
  return {
    member,
    async close(): Promise<void> {
      await sockets.close(CLOSE_CODES.restarting, "restarting");
      await udp.close();
    },
  };
}
