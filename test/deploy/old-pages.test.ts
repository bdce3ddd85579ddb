import { defineGame, entity, type Game, movement, request, t } from "marchland";
import { defineSetup, type World } from "marchland/server";
import { type Simulation, simulate } from "marchland/testing";
import { describe, expect, test } from "vitest";
import type { Client } from "../../src/client/types.ts";
import { deployTo } from "../support/deploy.ts";
import { newGame, newWorld, oldGame, oldWorld } from "../support/old-pages.ts";

/** `game` is what the page was built with. `onData` sees all that the client receives. */
function openPage<G extends Game>(sim: Simulation, game: G | null, onData?: (data: unknown) => void) {
  return sim.settle(sim.cluster.call({}, onData, game as never).joined) as unknown as Promise<Client<G>>;
}

/** Resolves once the client has either come back or closed. */
async function deploy(sim: Simulation, client: Client, world: World) {
  deployTo(sim, world);
  await sim.until(() => client.status === "reconnecting");
  await sim.until(() => client.status !== "reconnecting", 20);
}

describe.each([
  ["with the old game", oldGame],
  ["without a game", null],
])("a page %s", (_, game) => {
  test("resumes, and each command that was unconfirmed applies once", async () => {
    const sim = simulate(oldWorld(), { roundTripMs: 400 });
    const welcomes: boolean[] = [];
    const client = await openPage(sim, game, (data) => {
      if (typeof data === "string" && data.includes('"resumed"')) welcomes.push(JSON.parse(data).resumed);
    });
    const { earn } = client.me.actions;
    await sim.advance(1);
    earn({ amount: 1, coin: "silver" });
    // The server has applied and stored this one, and its confirmation is still on the way.
    await sim.until(() => sim.cluster.recoverable(client.me.id)?.state.gold === 2);
    expect(client.me.state.gold).toBe(0);
    earn({ amount: 10, coin: "copper" });
    sim.crashGateway(0);
    deployTo(sim, newWorld());
    await sim.until(() => client.status === "reconnecting");
    client.me.move({ x: -1, y: 0 });
    earn({ amount: 50, coin: "silver" });
    expect(await sim.settle(client.me.requests.count({}))).toMatchObject({ gold: 112 });
    earn({ amount: 3, coin: "copper" });
    await sim.advance(2);
    expect(welcomes).toEqual([false, true]);
    expect([client.me.state.gold, sim.entities("hero")[0]!.state.coins]).toEqual([115, 115]);
    expect(client.me.x).toBeLessThan(-8);
  });

  test("keeps its objects, listeners and watches, and the old names of renamed fields", async () => {
    const sim = simulate(oldWorld());
    const client = await openPage(sim, game);
    client.me.actions.begin();
    await sim.advance(3);
    const objects = () => [...client.entities.values(), ...client.watched.values()];
    const [before, heard] = [objects(), [] as unknown[]];
    expect(before.map(({ type }) => type)).toEqual(["hero", "chest", "guild"]);
    client.each("hero", () => () => heard.push("gone"));
    client.onChange("chest", (_, fields) => heard.push(...fields.filter((field) => field === "loot")));
    client.onEvent("earned", ({ amount }) => heard.push(amount));
    await deploy(sim, client, newWorld());
    client.me.actions.begin();
    client.me.actions.earn({ amount: 4, coin: "copper" });
    await sim.advance(3);
    expect(before.map((object) => objects().includes(object))).toEqual([true, true, true]);
    expect(before.map(({ state }) => state)).toMatchObject([
      { gold: 4, mood: "calm", bag: [{ item: "a longer rope", count: 2 }], task: { kind: "dig", depth: 5 } },
      { loot: [1, 2] },
      { ranks: new Map(Object.entries({ ann: 1, bob: 2 })) },
    ]);
    expect(heard.at(-1)).toBe(4);
    expect(heard).not.toContain("gone");
  });

  test("predicts with the new walls, speed and region size", async () => {
    const sim = simulate(oldWorld(), { roundTripMs: 100 });
    const client = await openPage(sim, game);
    let [farthest, worst] = [0, 0];
    sim.cluster.timeline.every(16, () => {
      client.update();
      farthest = Math.max(farthest, client.me.x);
    });
    await sim.advance(1);
    await deploy(sim, client, newWorld());
    await sim.advance(2);
    client.onFrame(() => {
      worst = Math.max(worst, client.stats.correctionMetres);
    });
    client.me.move({ x: 1, y: 0 });
    await sim.advance(0.5);
    expect(client.me.x).toBeGreaterThan(client.me.latest.x + 0.1);
    await sim.advance(2);
    expect(farthest).toBeCloseTo(sim.entities("hero")[0]!.x, 1);
    expect([farthest < 10, worst < 0.01, client.space.unit, client.region.size]).toEqual([true, true, 32, 32]);
  });

  test("closes with wrong_game after a deploy that takes something away", async () => {
    const sim = simulate(newWorld());
    const client = await openPage(sim, game && newGame);
    let reason: unknown;
    client.onStatus((_, given) => {
      reason = given;
    });
    const { hero, ...others } = newGame.entities;
    const smaller = defineGame({ entities: { ...others, hero: { ...hero, actions: {} } }, services: newGame.services });
    await deploy(
      sim,
      client,
      defineSetup(smaller, { spaces: { land: {} } }).world({ join: (_, enter) => enter("hero") }),
    );
    expect(reason).toEqual({ code: "wrong_game", message: expect.stringContaining("hero.actions.wave is missing") });
  });
});

test("typed code sees nothing that its game lacks", async () => {
  const sim = simulate(newWorld());
  const client = await openPage(sim, oldGame);
  const heard: unknown[] = [];
  client.onChange("*", (_, fields) => heard.push(...fields));
  client.onEvent("earned", (payload) => heard.push(payload));
  client.me.actions.earn({ amount: 1, coin: "copper" });
  client.me.actions.surprise();
  await sim.advance(2);
  expect(client.me.state).toEqual({ pace: 1, gold: 70_000, mood: "angry", bag: [], task: null });
  expect([sim.entities("dragon").length, client.entities.size, client.watched.size]).toEqual([1, 1, 0]);
  expect(new Set(heard)).toEqual(new Set(["gold", "task", { amount: 1 }]));
  expect([client.environment.weather, "wind" in client.environment]).toEqual(["sun", false]);
  expect([client.me.input, Object.keys(client.me.actions)]).toEqual([
    ["x", "y"],
    ["earn", "begin", "surprise"],
  ]);
  expect(await sim.settle(client.me.requests.count())).toEqual({ gold: 70_000 });
  let calls = 0;
  client.onUpdateAvailable(() => calls++);
  expect([client.updateAvailable, calls]).toEqual([true, 1]);
});

test("a page without a game sees and uses what a deploy adds", async () => {
  const sim = simulate(oldWorld());
  const client = await openPage<Game>(sim, null);
  await deploy(sim, client, newWorld());
  client.me.actions.surprise!({});
  client.me.actions.wave!({});
  await sim.advance(2);
  expect(client.me.state).toMatchObject({ title: "Waver", mood: "smug", gold: 70_000 });
  expect([...client.entities.values(), ...client.watched.values()].map(({ type }) => type)).toEqual([
    "hero",
    "dragon",
    "bank",
  ]);
});

test.each([
  ["nothing", {}, []],
  ["a handler", { hasOtherHandler: true }, ["update"]],
  ["a wall", { wallX: 12 }, ["update", "map"]],
])("the page is told of a deploy that changes %s", async (_, change, expected) => {
  const sim = simulate(oldWorld());
  const client = await sim.connect();
  const heard: string[] = [];
  client.onUpdateAvailable(() => heard.push("update"));
  client.onMapChange(() => heard.push("map"));
  await deploy(sim, client, oldWorld(change));
  expect([client.status, heard, client.updateAvailable]).toEqual(["connected", expected, expected.length > 0]);
  expect((await client.scene()).walls[0]!.points).toContain("wallX" in change ? change.wallX : 20);
});

const gameOf = (hero: object, rest = {}) =>
  defineGame({ entities: { hero: entity({ player: true, ...hero }) }, ...rest });
const worldOf = (game: Game, land = {}, type = "hero", options = {}) =>
  defineSetup(game, { spaces: { land } }).world({ ...options, join: (_, enter) => enter(type) });
const withField = (a: unknown) => gameOf({ state: { a } });

test("a queued press and input keep their meaning when the input gains a field and renames one", async () => {
  const steered = (input: object, button: string) =>
    gameOf({
      movement: movement({
        input,
        step(body, given) {
          if (given[button]) body.y += given.stride ?? 1;
        },
      }),
    });
  const sim = simulate(worldOf(steered({ hop: t.bool() }, "hop")));
  const client = await sim.connect();
  const game = steered({ duck: t.bool(), stride: t.u8(3), leap: t.bool().was("hop") }, "leap");
  deployTo(sim, worldOf(game));
  await sim.until(() => client.status === "reconnecting");
  client.me.move({ hop: false });
  client.me.press("hop");
  await sim.advance(5);
  expect(client.me.y).toBe(3);
});

test("the list of characters has the old names too", async () => {
  const game = gameOf({ state: { rank: t.u8(), coins: t.u8(5).was("a") } });
  const client = await openPage(simulate(worldOf(game, {}, "hero", { characters: { max: 2 } })), withField(t.u8()));
  expect(client.characters.map(({ state }) => state)).toEqual([{ a: 5 }]);
});

test.each([
  [withField(t.u8()), gameOf({}), "hero.state.a is missing"],
  [withField(t.u16()), withField(t.u8()), "hero.state.a is now u8"],
  [withField(t.i8()), withField(t.u32()), "hero.state.a is now u32"],
  [withField(t.u32()), withField(t.f32()), "hero.state.a is now f32"],
  [withField(t.u8()), withField(t.optional(t.u8())), "hero.state.a is now optional"],
  [withField(t.u8()), withField(t.u8().private()), "hero.state.a is now private"],
  [withField(t.list(t.string(9))), withField(t.list(t.string(8))), "hero.state.a has a smaller max"],
  [withField(t.enum(["x", "y"])), withField(t.enum(["x"])), "hero.state.a.y is missing"],
  [withField(t.union("k", { x: { n: t.u8() } })), withField(t.union("k", { x: {} })), "hero.state.a.x.n is missing"],
  [
    gameOf({ actions: { go: { a: t.u8() } } }),
    gameOf({ actions: { go: { a: t.u8(), b: t.u8().was("a") } } }),
    "reuses",
  ],
  [
    gameOf({ requests: { go: request({}, { a: t.u8() }) } }),
    gameOf({ requests: { go: request({}, {}) } }),
    "go.a is missing",
  ],
  [gameOf({}), gameOf({}, { tickRate: 10 }), "tickRate has changed"],
  [oldGame, gameOf({}), "is missing"],
])("an incompatible server is refused with a reason: %#", async (page, server, reason) => {
  const refusal = { code: "wrong_game", message: expect.stringContaining(reason) };
  await expect(openPage(simulate(worldOf(server)), page)).rejects.toMatchObject(refusal);
});

test("a page cannot play a type of player that its game lacks", async () => {
  const game = defineGame({ entities: { hero: entity({ player: true }), ghost: entity({ player: true }) } });
  await expect(openPage(simulate(worldOf(game, {}, "ghost")), gameOf({}))).rejects.toThrow("type ghost is new");
});

test("a portal shows a world that is a version ahead or behind", async () => {
  const key = "a key of sixteen characters";
  const land = (to: string) => ({
    markers: [{ name: "gate", x: 0, y: 0 }],
    portalKeys: [{ key, marker: "gate" }],
    portals: [{ name: "window", x: 5, y: 0, to, key }],
  });
  const older = (n: number) => ({
    gold: t.u8(n),
    pet: t.record({ kind: t.enum(["cat", "dog"], "dog"), age: t.u8(n) }),
  });
  const pet = t.record({ tricks: t.u8(9), years: t.u16(2).was("age"), kind: t.enum(["owl", "dog", "cat"]) });
  const [a, b] = ["http://a.test/", "http://b.test/"];
  const behind = simulate(worldOf(gameOf({ state: older(1) }), land(b)), { url: a });
  const ahead = simulate(worldOf(gameOf({ state: { pet, coins: t.u32(2).was("gold") } }), land(a)), {
    url: b,
    beside: behind,
  });
  const clients = [await behind.connect(), await ahead.connect()];
  await behind.advance(2);
  expect(clients.map(({ entities }) => [...entities.values()].find(({ portal }) => portal)?.state)).toEqual([
    { gold: 2, pet: { kind: "dog", age: 2 } },
    { coins: 1, pet: { tricks: 9, years: 1, kind: "dog" } },
  ]);
});
