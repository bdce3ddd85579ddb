import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { openStore } from "../src/adapters/store/index.ts";
import type { EntityRecord } from "../src/protocol/rows/entities.ts";
import type { DurableRecord } from "../src/protocol/rows/rows.ts";
import { runCli, startServer, type TestServer } from "./support/cli.ts";
import { available, type Service, startNats, startPostgres } from "./support/services.ts";
import { Trader } from "./support/traders.ts";
import { STARTING_GOLD } from "./support/traders-world.ts";

const WORLD = "test/support/traders-world.ts";
const CLIENTS = 200;
const TOTAL = CLIENTS * STARTING_GOLD;
const PATIENT = { timeout: 60_000, interval: 100 };

vi.setConfig({ testTimeout: 150_000 });

interface Suffered {
  readonly disconnects: number;
  readonly pauseMs: number;
  readonly rollbackMs: number;
}

// The tests take turns on one cluster. With MEASURE=1 they print the figures of docs/cluster.md.
describe.skipIf(!available.nats || !available.postgres)("G6 and G7, with real processes, NATS and PostgreSQL", () => {
  let nats: Service;
  let postgres: Service;
  const gateways: TestServer[] = [];
  const workers: TestServer[] = [];
  const started: Promise<TestServer>[] = [];
  const traders: Trader[] = [];
  const measured: Record<string, Suffered> = {};

  const flags = (role: string): string[] => [WORLD, "--role", role, "--store", postgres.url, "--bus", nats.url];
  const goldOf = ({ client }: Trader): number => client.me.state.gold;

  async function start(role: "gateway" | "worker"): Promise<void> {
    const starting = startServer(flags(role));
    started.push(starting);
    const server = await starting;
    (role === "gateway" ? gateways : workers).push(server);
    await untilHealthy(server);
  }

  async function untilHealthy({ url }: TestServer, status = 200): Promise<void> {
    await vi.waitFor(async () => expect((await fetch(`${url}/healthz`)).status).toBe(status), PATIENT);
  }

  async function sum(servers: readonly TestServer[], metric: string): Promise<number> {
    return (await Promise.all(servers.map((server) => server.metric(metric)))).reduce((a, b) => a + b, 0);
  }

  async function untilRisen(servers: readonly TestServer[], metric: string, by: number): Promise<void> {
    const before = await sum(servers, metric);
    await expect.poll(() => sum(servers, metric), { ...PATIENT, message: metric }).toBeGreaterThanOrEqual(before + by);
  }

  /** Until every client has had the answer to a turn that it has yet to take. */
  async function untilAllPlay(): Promise<void> {
    const nowMs = performance.now();
    const stuck = (): string[] => traders.filter(({ answeredMs }) => answeredMs < nowMs).map((t) => t.client.me.id);
    await expect.poll(stuck, PATIENT).toEqual([]);
  }

  /** Takes the worker with the most players off the list, so that its fault matters. */
  async function takeBusiest(): Promise<TestServer> {
    const players = await Promise.all(workers.map((worker) => worker.metric("players")));
    return workers.splice(players.indexOf(Math.max(...players)), 1)[0]!;
  }

  /** Reads one moment of the store. The total must hold at any, counting the payments on their way. */
  async function audit(): Promise<{ purses: Map<string, number>; messages: number }> {
    const store = await openStore(postgres.url);
    const purses = new Map<string, number>();
    let [total, messages] = [0, 0];
    try {
      for await (const { key, value } of store.scan()) {
        if (key.startsWith("entity/")) {
          const { id, state } = value as EntityRecord;
          purses.set(id, Number(state.gold));
          total += Number(state.gold);
        } else if (key.startsWith("mail/")) {
          const { stage, payload } = value as DurableRecord;
          messages += 1;
          if (stage !== "delivered") total += Number(payload.gold);
        }
      }
    } finally {
      await store.close();
    }
    expect({ traders: purses.size, total }).toEqual({ traders: CLIENTS, total: TOTAL });
    return { purses, messages };
  }

  async function checkAtRest(): Promise<void> {
    for (const trader of traders) trader.paying = false;
    await untilAllPlay();
    const unsettled = async (): Promise<object> => {
      const { purses, messages } = await audit();
      const differing = traders.filter((trader) => purses.get(trader.client.me.id) !== goldOf(trader)).length;
      return { messages, differing, total: traders.reduce((total, trader) => total + goldOf(trader), 0) };
    };
    await expect.poll(unsettled, { ...PATIENT, interval: 250 }).toEqual({ messages: 0, differing: 0, total: TOTAL });
  }

  /** Causes a fault amid crossings and payments, waits for play to go on, and checks the gold. */
  async function suffer(name: string, fault: () => Promise<void>): Promise<Suffered> {
    const before = traders.map(goldOf);
    for (const trader of traders) trader.paying = true;
    await untilRisen(workers, "handoffs_total", 40);
    const paid = (): number => traders.filter((trader, index) => goldOf(trader) !== before[index]).length;
    await expect.poll(paid, PATIENT).toBeGreaterThan(CLIENTS / 2);
    await untilAllPlay();

    for (const trader of traders) trader.forget();
    await fault();
    await untilAllPlay();
    await audit();
    await checkAtRest();
    measured[name] = {
      disconnects: traders.reduce((count, { disconnects }) => count + disconnects, 0),
      pauseMs: Math.round(Math.max(...traders.map(({ pauseMs }) => pauseMs))),
      rollbackMs: Math.max(...traders.map(({ rollbackMs }) => rollbackMs)),
    };
    return measured[name];
  }

  beforeAll(async () => {
    await Promise.all([startNats().then((it) => (nats = it)), startPostgres().then((it) => (postgres = it))]);
    await Promise.all([start("worker"), start("worker"), start("gateway"), start("gateway")]);
    const urls = gateways.map(({ url }) => url);
    const join = async (_: unknown, number: number): Promise<void> => {
      traders.push(await Trader.join(number % 2 ? urls : [...urls].reverse(), number));
    };
    await Promise.all(Array.from({ length: CLIENTS }, join));
    for (const trader of traders) trader.play(traders);
    await untilShared();
  }, 120_000);

  async function untilShared(): Promise<void> {
    for (const worker of workers) {
      await vi.waitFor(async () => expect(await worker.metric("players")).toBeGreaterThan(10), PATIENT);
    }
  }

  afterAll(async () => {
    for (const trader of traders) trader.leave();
    await Promise.allSettled(started.map(async (server) => (await server).stop("SIGKILL")));
    await Promise.all([nats?.stop(), postgres?.stop()]);
    if (process.env.MEASURE) console.table(measured);
  });

  it("without a fault, nothing is rolled back", async () => {
    const suffered = await suffer("none", () => untilRisen(workers, "handoffs_total", 100));
    expect(suffered).toMatchObject({ disconnects: 0, rollbackMs: 0 });
  });

  it("after kill -9 of a worker, play resumes within 5 s and at most a second is lost", async () => {
    const { disconnects, pauseMs, rollbackMs } = await suffer("kill -9 of a worker", async () => {
      await (await takeBusiest()).stop("SIGKILL");
      await untilRisen(workers, "takeovers_total", 1);
    });
    expect(disconnects).toBe(0);
    expect(pauseMs).toBeLessThan(5000);
    expect(rollbackMs).toBeLessThanOrEqual(1000);
  });

  it("a new worker takes a share while it is played", async () => {
    const suffered = await suffer("a worker joins", () => start("worker").then(untilShared));
    expect(suffered).toMatchObject({ disconnects: 0, rollbackMs: 0 });
  });

  it("a worker that was paused and comes back does no harm, and is given work again", async () => {
    const { disconnects, pauseMs, rollbackMs } = await suffer("SIGSTOP, then SIGCONT", async () => {
      const paused = await takeBusiest();
      process.kill(paused.pid, "SIGSTOP");
      try {
        await untilRisen(workers, "takeovers_total", 1);
        await untilAllPlay();
      } finally {
        process.kill(paused.pid, "SIGCONT");
        workers.push(paused);
      }
      await untilRisen([paused], "handoffs_total", 20);
      await expect.poll(() => sum(workers, "players"), PATIENT).toBe(CLIENTS);
    });
    expect(disconnects).toBe(0);
    expect(pauseMs).toBeLessThan(5000);
    expect(rollbackMs).toBeLessThanOrEqual(1000);
  });

  it("NATS restarts", async () => {
    const { disconnects } = await suffer("NATS restart", async () => {
      await nats.restart(() => untilHealthy(workers[0]!, 503));
      for (const server of [...workers, ...gateways]) await untilHealthy(server);
    });
    expect(disconnects).toBe(0);
  });

  it("PostgreSQL restarts, and play goes on while it is down", async () => {
    const suffered = await suffer("PostgreSQL restart", () =>
      postgres.restart(async () => {
        await untilRisen(workers, "store_failures_total", 1);
        await untilRisen(workers, "handoffs_total", 20);
        await untilAllPlay();
      }),
    );
    expect(suffered).toMatchObject({ disconnects: 0, rollbackMs: 0 });
  });

  it("a drain loses nothing", async () => {
    const suffered = await suffer("SIGTERM of a worker", async () => {
      const takeovers = new Map<TestServer, number>();
      const drained = await takeBusiest();
      for (const worker of workers) takeovers.set(worker, await worker.metric("takeovers_total"));
      expect((await drained.stop()).status).toBe(0);
      await untilAllPlay();
      for (const [worker, before] of takeovers) expect(await worker.metric("takeovers_total")).toBe(before);
    });
    expect(suffered).toMatchObject({ disconnects: 0, rollbackMs: 0 });
  });

  it("the clients of a killed gateway resume on the other, as the same traders", async () => {
    const ids = traders.map(({ client }) => client.me.id);
    const suffered = await suffer("kill -9 of a gateway", async () => {
      await gateways.pop()!.stop("SIGKILL");
    });
    expect(suffered).toMatchObject({ disconnects: CLIENTS / 2, rollbackMs: 0 });
    expect(traders.map(({ client }) => client.me.id)).toEqual(ids);
    expect(traders.filter(({ client }) => client.status !== "connected")).toHaveLength(0);
  });

  it("a process with another game definition is refused, and changes nothing", async () => {
    const { status, stderr } = await runCli(["serve", ...flags("worker"), "--unit", "40"]);
    expect(status).toBe(1);
    expect(stderr).toContain("this game definition does not match the one that the cluster is running");
    expect(stderr).not.toMatch(/^\s+at /m);
    await checkAtRest();
  });
});
