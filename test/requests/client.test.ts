import { expect, test } from "vitest";
import { LIMITS } from "../../src/base/limits.ts";
import { RequestError } from "../../src/client/index.ts";
import { defineGame, entity, request, t } from "../../src/index.ts";
import { defineSetup } from "../../src/server/index.ts";
import { outcomeOf, shop } from "../support/shop.ts";

test("a request is answered in order with the actions, and after the state that it changed", async () => {
  const { me, settle } = await shop();
  const early = me.requests.buy({ price: 105 });
  me.actions.earn();
  const late = me.requests.buy({ price: 105 }).then((answer) => [answer, me.state.gold]);
  expect(await settle(Promise.all([early, late, me.requests.look()]))).toEqual([
    { result: "poor" },
    [{ result: "ok" }, 5],
    { purse: new Map([["gold", 5]]) },
  ]);
});

test("a request that changes nothing needs no store, and the answer to one that does waits for its commit", async () => {
  const { sim, me, settle, stored } = await shop();
  sim.stopStore();
  expect(await settle(me.requests.buy({ price: 101 }), 0.2)).toEqual({ result: "poor" });
  const answers = [me.requests.buy({ price: 30 }), me.requests.look()];
  const seen: number[] = [];
  for (const answer of answers) void answer.then(() => seen.push(stored(me.id).gold));
  await sim.advance(3);
  expect([me.state.gold, seen]).toEqual([70, []]);
  sim.startStore();
  await settle(Promise.all(answers));
  expect(seen).toEqual([70, 70]);
});

test("a purchase that a crash undoes is never reported as made", async () => {
  const { sim, me, settle } = await shop();
  sim.stopStore();
  const answer = outcomeOf(me.requests.buy({ price: 30 }));
  await sim.until(() => me.state.gold === 70);
  sim.crashWorker(sim.entities("hero")[0].worker);
  sim.startStore();
  expect([await settle(answer), me.state.gold]).toEqual(["timed_out", 100]);
});

test.each(["throw", "misfit", "nothing", "async"])("a handler's mistake changes nothing: %s", async (trick) => {
  const { sim, me, settle } = await shop();
  const error = await settle(me.requests.relay({ path: [], trick }).catch((error) => error));
  expect(error).toBeInstanceOf(RequestError);
  expect(error).toMatchObject({ code: "failed", message: "the request relay got no answer: failed" });
  expect(sim.entities("hero")[0].state.count).toBe(0);
  expect(sim.logs.filter(({ message }) => message.startsWith("hero.requests.relay failed"))).toHaveLength(1);
});

test("a rate refuses a request, and the default rate delays one", async () => {
  const { sim, me, settle } = await shop();
  const [first, second] = await settle(Promise.allSettled([me.requests.shout(), me.requests.shout()]));
  expect([first.value, second.reason]).toMatchObject([{}, { code: "refused", retrySeconds: 5 }]);
  const start = sim.time;
  await settle(Promise.all(Array.from({ length: 256 }, () => me.requests.look())));
  expect(sim.time - start).toBeCloseTo((256 - LIMITS.actionBurst) / LIMITS.actionsPerSecond, 0);
});

test("too many pending requests, or a bad payload, are rejected at once", async () => {
  const { me, settle } = await shop();
  await expect(me.requests.buy({ price: -1 })).rejects.toThrow(/price/);
  const pending = Array.from({ length: LIMITS.requestsPerClient }, () => me.requests.look());
  expect(await outcomeOf(me.requests.buy({ price: 1 }))).toBe("too_many");
  await settle(Promise.all(pending));
  expect([await settle(me.requests.buy({ price: 1 })), me.state.gold]).toEqual([{ result: "ok" }, 99]);
});

test("a request for other entities is hidden from clients", async () => {
  const { sim, me, settle } = await shop();
  const other = await sim.connect();
  expect(me.requests).not.toHaveProperty("secret");
  expect(await settle(me.requests.pry({ of: other.me.id }))).toEqual({ gold: 100 });
});

test("requests end with their connection", async () => {
  const { client, me } = await shop();
  const pending = outcomeOf(me.requests.look());
  client.close();
  expect([await pending, await outcomeOf(me.requests.look())]).toEqual(["disconnected", "disconnected"]);
});

test.each(["a broken connection", "a gateway's crash", "borders", "a worker's orderly stop"])(
  "each request runs once and is answered, through %s",
  async (what) => {
    const { sim, client, me, settle } = await shop({ gateways: 2, delayMs: 10 });
    const answers: Promise<unknown>[] = [];
    for (let step = 0; step < 80; step++) {
      answers.push(outcomeOf(step % 2 ? me.requests.relay({ path: [], trick: "" }) : me.requests.order({ shop: "a" })));
      if (what === "borders") me.move({ x: step % 40 < 20 ? 1 : -1, y: 0 });
      if (what === "a broken connection" && step % 17 === 5) sim.breakConnection(client);
      if (what === "a gateway's crash" && step === 20) sim.crashGateway(0);
      if (what === "a worker's orderly stop" && step === 20) sim.drainWorker(sim.entities("hero")[0].worker);
      await sim.advance(0.047);
    }
    const results = await settle(Promise.all(answers));
    expect(results.filter((_, step) => step % 2)).toEqual(Array.from({ length: 40 }, (_, n) => ({ count: n + 1 })));
    expect(results.filter((result) => typeof result === "string")).toEqual([]);
    expect(me.state.items).toBe(results.filter(({ sold }) => sold).length);
    if (what === "borders") expect(sim.counters.handoffs).toBeGreaterThan(2);
    expect(sim.violations).toEqual([]);
  },
);

test("an answer takes one tick, two with a commit, and six by way of a service", async () => {
  const { sim, me, settle } = await shop();
  await settle(me.requests.order({ shop: "a" }));
  const ticks: number[] = [];
  const requests = [
    () => me.requests.look(),
    () => me.requests.buy({ price: 1 }),
    () => me.requests.order({ shop: "a" }),
  ];
  for (const make of requests) {
    await sim.advance(1);
    const start = sim.time;
    await settle(make());
    ticks.push(Math.round((sim.time - start) * 20));
  }
  expect(ticks).toEqual([1, 2, 6]);
});

test("a definition that cannot work is refused by name", () => {
  const define = (hero) =>
    defineSetup(defineGame({ entities: { hero: entity({ player: true, ...hero }) } }), { spaces: { land: {} } });
  const buy = request({});
  expect(() => define({ requests: { buy: { price: t.u8() } } })).toThrow(/hero.requests.buy must be made by request/);
  expect(() => define({ requests: { buy }, actions: { buy: {} } })).toThrow(/"buy" under both actions and requests/);
  expect(() => define({ requests: { buy: request({}, { by: t.ref("elf") }) } })).toThrow(/elf/);
  expect(() => define({ requests: { buy }, asks: { bye: {} } })).toThrow(/hero.asks.*bye/);
  expect(() => define({ requests: { buy } }).entity("hero", { answers: { bye: () => {} } })).toThrow(/bye/);
  const rates = { buy: { times: 1, seconds: 1 } };
  expect(() => define({ requests: { buy: buy.server() } }).entity("hero", { rates })).toThrow(/buy/);
});
