// Runs the code of docs/recipes.md. test/docs.test.ts checks its types.
import { createHmac, randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Window } from "happy-dom";
import { act, createElement, StrictMode } from "react";
import { afterAll, expect, test, vi } from "vitest";
import { type SimulateOptions, simulate } from "../src/testing/index.ts";
import { restart } from "./support/restart.ts";
import { samplesOf } from "./support/samples.ts";

const dir = mkdtempSync(join(tmpdir(), "marchland-test-"));
afterAll(() => rmSync(dir, { recursive: true }));
symlinkSync(resolve("node_modules"), join(dir, "node_modules"), "junction");
const samples = { ...samplesOf("README.md"), ...samplesOf("docs/recipes.md") };
for (const [name, code] of Object.entries(samples)) {
  writeFileSync(join(dir, name), code);
}

const load = (file: string) => import(join(dir, file));

async function start(file: string, options: SimulateOptions = {}) {
  return simulate((await load(file)).default, { workers: 2, ...options });
}

type Sim = Awaited<ReturnType<typeof start>>;
type Client = Awaited<ReturnType<Sim["connect"]>>;

/** Connects as one guest each time that it is called. */
function guest(sim: Sim, name?: string): () => Promise<Client> {
  const keys = new Map<string, string>();
  const storage = {
    getItem: (key: string) => keys.get(key) ?? null,
    setItem: (key: string, value: string) => void keys.set(key, value),
  };
  return () => sim.connect({ storage, name });
}

function expectNoErrors(sim: Sim): void {
  expect(sim.violations).toEqual([]);
  expect(sim.logs.filter(({ message }) => / failed: /.test(message))).toEqual([]);
}

test("a buff doubles the speed, starts again with a second potion, and runs out while the hero is offline", async () => {
  const sim = await start("buff.ts");
  const login = guest(sim);
  const client = await login();
  const speed = async ({ me }: Client) => {
    me.move({ x: 1, y: 0 });
    await sim.advance(0.5);
    const { x } = me.latest;
    await sim.advance(1);
    return Math.round(me.latest.x - x);
  };
  expect(await speed(client)).toBe(5);
  client.me.actions.drink();
  expect(await speed(client)).toBe(10);
  await sim.advance(4);
  client.me.actions.drink();
  await sim.advance(6);
  expect(client.me.state.hasteEnds - client.time).toBeCloseTo(4, 0);
  expect(await speed(client)).toBe(10);

  client.close();
  await sim.advance(4);
  const again = await login();
  again.me.actions.drink();
  expect([await speed(again), again.me.state.potions]).toEqual([5, 0]);
  expectNoErrors(sim);
});

test("an inventory keeps each item in one place, when a bag overflows and when two heroes reach for it", async () => {
  const sim = await start("inventory.ts");
  const [ada, bob] = [await sim.connect(), await sim.connect()];
  const ground = () => sim.entities("loot");
  const grab = ({ me }: Client) => {
    for (const { id } of ground()) me.actions.pickUp({ loot: id });
  };
  const qualities = () =>
    [...ada.me.state.bag.values(), ...bob.me.state.bag.values(), ...ground().map(({ state }) => state.item)]
      .map(({ quality }) => quality)
      .sort((a, b) => a - b);
  const all = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
  await sim.advance(1);
  grab(ada);
  await sim.advance(5);
  expect([ada.me.state.bag.size, ground().length, qualities()]).toEqual([8, 2, all]);

  for (const key of [...ada.me.state.bag.keys()].slice(0, 3)) for (const _ of [1, 2]) ada.me.actions.putDown({ key });
  await sim.advance(1);
  expect([ada.me.state.bag.size, qualities()]).toEqual([5, all]);
  grab(bob);
  grab(ada);
  await sim.advance(0.3);
  sim.crashWorker(sim.entities("hero")[0]!.worker);
  await sim.advance(6);
  expect(ground().length).toBeLessThan(5);
  expect(qualities()).toEqual(all);

  ada.me.actions.putDown({ key: [...ada.me.state.bag.keys()][0] });
  bob.me.move({ x: 1, y: 0 });
  await sim.advance(2);
  const { size } = bob.me.state.bag;
  grab(bob);
  await sim.advance(1);
  expect([bob.me.state.bag.size, qualities()]).toEqual([size, all]);
  expectNoErrors(sim);
});

const SWORD_FOR_30 = { offered: { gold: 0, swords: 1 }, price: { gold: 30, swords: 0 } };

test("a trade happens once, only on the terms that both have seen, and only with goods that both have", async () => {
  const sim = await start("trade.ts");
  const [ada, bob, eve] = [await sim.connect(), await sim.connect(), await sim.connect()];
  const offer = (terms: object) => {
    ada.me.actions.offer({ to: bob.me.id, ...terms });
    return sim.advance(0.2);
  };
  const accept = async ({ me }: Client, terms: object, from: string | null = ada.me.id) =>
    (await me.requests.accept({ from, ...terms })).done;
  const bags = () => [ada, bob, eve].map(({ me }) => ({ ...me.state.bag }));
  const before = bags();

  for (const terms of [
    { ...SWORD_FOR_30, offered: { gold: 0, swords: 2 } },
    { ...SWORD_FOR_30, price: { gold: 101, swords: 0 } },
  ]) {
    await offer(terms);
    expect(await sim.settle(accept(bob, terms))).toBe(false);
    expect(await sim.settle(accept(bob, SWORD_FOR_30))).toBe(false);
  }
  await offer(SWORD_FOR_30);
  const cheap = { ...SWORD_FOR_30, price: { gold: 1, swords: 0 } };
  const cheats = [accept(bob, cheap), accept(eve, SWORD_FOR_30), accept(ada, SWORD_FOR_30), accept(bob, cheap, null)];
  expect(await sim.settle(Promise.all(cheats))).toEqual([false, false, false, false]);
  expect(Object.keys(bob.me.requests)).toEqual(["accept"]);
  ada.me.actions.withdraw();
  await sim.advance(0.2);
  expect(await sim.settle(accept(bob, SWORD_FOR_30))).toBe(false);
  expect(bags()).toEqual(before);

  await offer(SWORD_FOR_30);
  const twice = await sim.settle(Promise.all([accept(bob, SWORD_FOR_30), accept(bob, SWORD_FOR_30)]));
  expect(twice.sort()).toEqual([false, true]);
  expect(bags()).toEqual([{ gold: 130, swords: 0 }, { gold: 70, swords: 2 }, before[2]]);
  expectNoErrors(sim);
});

test("a trade is done wholly or not at all, at whichever tick a hero logs out or the worker crashes", async () => {
  const swordsOfBuyer = new Set<number>();
  for (const fault of ["buyer", "seller", "worker"]) {
    for (const ticks of [0, 1, 2, 4, 6]) {
      const sim = await start("trade.ts");
      const logins = [guest(sim), guest(sim)];
      const [seller, buyer] = [await logins[0]!(), await logins[1]!()];
      seller.me.actions.offer({ to: buyer.me.id, ...SWORD_FOR_30 });
      await sim.advance(0.5);
      buyer.me.requests.accept({ from: seller.me.id, ...SWORD_FOR_30 }).catch(() => {});
      await sim.advance(ticks / 20);
      if (fault === "worker") sim.crashWorker(sim.entities("hero")[0]!.worker);
      else (fault === "buyer" ? buyer : seller).close();
      await sim.advance(7);
      const after = [await logins[0]!(), await logins[1]!()];
      await sim.advance(2);
      const bags = after.flatMap(({ me }) => [me.state.bag.gold, me.state.bag.swords]);
      expect(["100,1,100,1", "130,0,70,2"], `${fault} at tick ${ticks}`).toContain(bags.join());
      swordsOfBuyer.add(bags[3]);
      expectNoErrors(sim);
    }
  }
  expect(swordsOfBuyer).toEqual(new Set([1, 2]));
});

test("a hero is in one guild at most, and only members talk and hear", async () => {
  const sim = await start("guild.ts");
  const [ada, bob] = [await sim.connect(), await sim.connect()];
  const heard: string[] = [];
  bob.onEvent("said", ({ text }) => heard.push(text));
  const oks = async (...requests: Promise<{ ok: boolean }>[]) =>
    (await sim.settle(Promise.all(requests))).map(({ ok }) => ok);
  const roster = () => ada.watched.get(ada.me.state.guild)?.state.members;
  const talk = async (text: string) => {
    await sim.advance(0.5);
    for (const { me } of [ada, bob]) me.actions.say({ text });
    await sim.advance(1);
  };
  const { join, leave } = ada.me.requests;
  expect(await oks(join({ name: "" }), join({ name: "owls" }), join({ name: "bats" }), leave())).toEqual([
    false,
    true,
    false,
    false,
  ]);
  await talk("before");
  expect(await oks(bob.me.requests.join({ name: "owls" }))).toEqual([true]);
  await talk("inside");
  expect(roster()).toEqual([ada.me.id, bob.me.id]);
  expect(await oks(bob.me.requests.leave())).toEqual([true]);
  await talk("after");
  expect([roster(), heard, bob.watched.size]).toEqual([[ada.me.id], ["inside", "inside"], 0]);
  expect(await oks(bob.me.requests.join({ name: "bats" }))).toEqual([true]);
  expectNoErrors(sim);
});

test("a leaderboard shows the best ten in order, also those who are offline", async () => {
  const sim = await start("leaderboard.ts");
  for (const points of [3, 11, 7, 1, 9, 5, 10, 2, 8, 4, 6]) {
    const client = await sim.connect({ name: `Hero ${points}` });
    for (const _ of [1, 2]) await sim.settle(sim.admin.send(client.me.id, "reward", { points }));
    await sim.until(() => client.me.state.points === 2 * points);
    client.close();
  }
  const viewer = await sim.connect();
  await sim.advance(1);
  expect((await sim.settle(viewer.me.requests.leaderboard())).top).toEqual(
    [11, 10, 9, 8, 7, 6, 5, 4, 3, 2].map((points) => ({ name: `Hero ${points}`, points: 2 * points })),
  );
  expectNoErrors(sim);
});

test("a daily event comes at 20:00 in Berlin, once a day, ends after an hour, and moves with a deploy", async () => {
  writeFileSync(join(dir, "later.ts"), samples["daily.ts"]!.replace('"20:00"', '"22:00"'));
  let sim = await start("daily.ts", { startTime: new Date("2031-01-01T19:59:55+01:00") });
  const told: string[] = [];
  (await sim.connect()).onEvent("told", ({ text }) => told.push(text));
  await sim.advance(3);
  expect(sim.entities("dragon")).toEqual([]);
  await sim.advance(4);
  expect([sim.entities("dragon").length, told]).toEqual([1, ["The dragon has come!"]]);

  // Ticking through whole days would take minutes.
  const dragonsAt = async (time: string, file = "daily.ts") => {
    expectNoErrors(sim);
    sim = restart(sim, (await load(file)).default, Date.parse(`${time}+01:00`));
    await sim.connect();
    await sim.advance(6);
    return sim.entities("dragon").length;
  };
  expect(await dragonsAt("2031-01-01T20:59:45")).toBe(1);
  expect(await dragonsAt("2031-01-01T21:00:00")).toBe(0);
  expect(await dragonsAt("2031-01-02T19:59:59")).toBe(1);
  expect(await dragonsAt("2031-01-03T19:59:59", "later.ts")).toBe(0);
  expect(await dragonsAt("2031-01-03T21:59:59", "later.ts")).toBe(1);
  expectNoErrors(sim);
});

test("a webhook pays each signed order once, also to a hero who is offline, and refuses any other call", async () => {
  const secret = randomBytes(32);
  vi.stubEnv("SHOP_SECRET", `whsec_${secret.toString("base64")}`);
  const sim = await start("webhook.ts").finally(vi.unstubAllEnvs);
  const route = (await load("webhook.ts")).default.options.routes["POST /shop"];
  const call = async (init: RequestInit): Promise<number> =>
    (await route(new Request("http://127.0.0.1/shop", { method: "POST", ...init }), sim.admin)).status;
  const login = guest(sim);
  const client = await login();
  const user = sim.userId(client);
  client.close();

  const event = (data: object, type = "order.paid") => JSON.stringify({ type, data: { user, gold: 500, ...data } });
  const post = async (body: string, { key = secret, signed = body, ageSeconds = 0 } = {}): Promise<number> => {
    const [id, time] = [randomBytes(8).toString("hex"), Math.floor(Date.now() / 1000) - ageSeconds];
    const signature = createHmac("sha256", key).update(`${id}.${time}.${signed}`).digest("base64");
    const headers = { "webhook-id": id, "webhook-timestamp": `${time}`, "webhook-signature": `v1,${signature}` };
    return call({ body, headers });
  };
  const statuses = (...calls: Promise<number>[]) => sim.settle(Promise.all(calls));
  const [first, second, forged] = [event({ order: "1" }), event({ order: "2", gold: 7 }), event({ order: "3" })];
  expect(await statuses(post(first), post(first), post(second))).toEqual([200, 200, 200]);
  expect(await statuses(post(first), post(event({ order: "4" }, "order.created")))).toEqual([200, 200]);
  expect(
    await statuses(
      post(forged, { key: randomBytes(32) }),
      post(forged, { signed: first }),
      post(forged, { ageSeconds: 3600 }),
      call({ body: forged }),
      post(event({ order: "5", user: "nobody" })),
    ),
  ).toEqual([401, 401, 401, 401, 404]);

  const { me } = await login();
  await sim.advance(2);
  expect(me.state.gold).toBe(507);
  expectNoErrors(sim);
});

test("only a moderator can ban", async () => {
  vi.stubGlobal("verify", async ({ token }: { token: string }) => ({ id: token, isModerator: token === "ada" }));
  const sim = await start("ban.ts");
  const [ada, mallory] = [await sim.connect({ token: "ada" }), await sim.connect({ token: "mallory" })];
  mallory.me.actions.ban({ user: "ada" });
  await sim.advance(1);
  ada.me.actions.ban({ user: "mallory" });
  await sim.advance(1);
  expect([ada.status, mallory.status]).toEqual(["connected", "closed"]);
  await expect(sim.connect({ token: "mallory" })).rejects.toThrow("You are banned for a day.");
  expectNoErrors(sim);
});

/** Renders an element with React's DOM renderer, in strict mode, which subscribes twice. */
async function render(component: () => ReturnType<typeof createElement> | string) {
  const window = new Window();
  vi.stubGlobal("window", window);
  vi.stubGlobal("document", window.document);
  vi.stubGlobal("navigator", window.navigator);
  vi.stubGlobal("IS_REACT_ACT_ENVIRONMENT", true);
  const { createRoot } = await import("react-dom/client");
  const page = window.document.createElement("div");
  const root = createRoot(page as unknown as Element);
  await act(async () => root.render(createElement(StrictMode, null, createElement(component))));
  return { page, unmount: () => act(async () => root.unmount()) };
}

test("the React component shows the hero's gold", async () => {
  const { Purse } = await load("purse.tsx");
  const sim = await start("world.ts");
  const client = await sim.connect();
  const { page, unmount } = await render(() => createElement(Purse, { client }));
  expect(page.innerHTML).toBe("<p>0 gold</p>");
  await sim.advance(1);
  client.me.actions.take();
  await act(() => sim.advance(2));
  expect(page.innerHTML).toBe("<p>5 gold</p>");
  await unmount();
});

test("the React hook gives a new value for a change inside a map, none for a step, and stops with its component", async () => {
  const { usePlayerState } = await load("purse.tsx");
  const sim = await start("inventory.ts");
  const client = await sim.connect();
  const bags: Map<string, unknown>[] = [];
  const { page, unmount } = await render(() => `${bags[bags.push(usePlayerState(client).bag) - 1]!.size} items`);
  const pickUp = async () => {
    await sim.advance(1);
    client.me.actions.pickUp({ loot: sim.entities("loot")[0]!.id });
    await sim.advance(1);
  };
  await act(pickUp);
  expect([page.textContent, bags[0]!.size]).toEqual(["1 items", 0]);

  const renders = bags.length;
  client.me.move({ x: 0.05, y: 0 });
  await act(() => sim.advance(1));
  expect(bags).toHaveLength(renders);

  await unmount();
  const clone = vi.fn(structuredClone);
  vi.stubGlobal("structuredClone", clone);
  await pickUp();
  expect(client.me.state.bag.size).toBe(2);
  expect(clone.mock.calls.filter(([value]) => value === client.me.state)).toEqual([]);
});
