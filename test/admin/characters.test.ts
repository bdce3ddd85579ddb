import { expect, test } from "vitest";
import { simulate } from "../../src/testing/index.ts";
import { shop } from "../support/shop-world.ts";

const online = (sim) => sim.entities("hero").map(({ id }) => id);
const race = (sim, logins) => sim.settle(Promise.allSettled(logins.map((options) => sim.cluster.call(options).joined)));

test("a user makes characters, chooses among them, and has one in the world", async () => {
  const sim = simulate(shop(), { workers: 2, gateways: 2 });
  const first = await sim.connect({ token: "ada", character: { name: "Merlin", options: { job: "mage" } } });
  let reason: unknown;
  first.onStatus((_, why) => (reason = why?.code));
  const second = await sim.connect({ token: "ada", character: "Bors" });
  expect([online(sim), reason, second.me.state.job]).toEqual([[second.me.id], "replaced", "1"]);
  await sim.until(() => second.profile(second.me.id)?.name === "Bors");
  expect(second.characters.map(({ name }) => name)).toEqual(["Merlin", "Bors"]);

  let offered: unknown[] = [];
  const character = (characters) => {
    offered = characters;
    return new Promise((resolve) => sim.cluster.timeline.after(20_000, () => resolve("MERLIN")));
  };
  expect((await sim.connect({ token: "ada", character })).me.id).toBe(first.me.id);
  expect(offered[0]).toEqual({ id: first.me.id, type: "hero", name: "Merlin", state: { job: "mage", gold: 0 } });
  expect((await sim.connect({ token: "ada" })).me.id).toBe(first.me.id);
  expect(await sim.settle(sim.admin.player("ada", "Bors"))).toBe(second.me.id);
  expect([sim.violations, sim.counters.logins_refused]).toEqual([[], 0]);
});

test("a refusal has a reason, and leaves the present character in the world", async () => {
  const sim = simulate(shop());
  await sim.connect({ token: "bob", character: "Straße" });
  const refused = (character, message, code = "refused") =>
    expect(sim.connect({ token: "ada", character })).rejects.toMatchObject({
      code,
      message: expect.stringContaining(message),
    });
  await sim.connect({ token: "ada", character: "One" });
  await refused("Admin", "That name is reserved.");
  await refused("ｓTRA\u200bSSE", "is taken");
  await refused("x".repeat(25), "at most 24 characters");
  await refused({ name: "Two", options: { job: {} } }, "hello", "bad_frame");
  await refused(() => Promise.reject(new Error("cancelled")), "cancelled", "left");
  expect(online(sim)).toHaveLength(2);
  const two = await sim.connect({ token: "ada", character: "Two" });
  await refused("Three", "can have only 2");
  two.me.actions.retire();
  await sim.advance(1);
  await sim.connect({ token: "cyd", character: "Two" });
  expect((await sim.connect({ token: "ada", character: "Three" })).characters.map(({ name }) => name)).toEqual([
    "One",
    "Three",
  ]);
  await expect(sim.connect({ token: "dan", character: "two" })).rejects.toThrow("is taken");
});

test("a world without the option has one unnamed character, and names need not be unique if it says so", async () => {
  const plain = simulate(shop({ characters: undefined }));
  await expect(plain.connect({ token: "ada", character: "Boss" })).rejects.toThrow("no named characters");
  const slots = simulate(shop({ characters: { max: 2, uniqueNames: false } }));
  for (const token of ["ada", "bob"]) await slots.connect({ token, character: "slot 1" });
  expect(() => shop({ characters: { max: 0 } })).toThrow("characters.max");
});

test("a user's row of the release keeps its character beside a new one", async () => {
  const sim = simulate(shop());
  const { me } = await sim.connect({ token: "ada" });
  const { key, version, value } = sim.cluster.storage.rows.peek("user/ada");
  const { characters: _, ...old } = value;
  sim.cluster.storage.rows.commit([{ key, expect: version, put: { indexKey: "users", version, value: old } }]);
  await sim.connect({ token: "ada", character: "Second" });
  expect((await sim.connect({ token: "ada", character: "" })).me.id).toBe(me.id);
});

test.each([1, 2, 3])("of logins that want one name at once, one gets it, with seed %i", async (seed) => {
  const sim = simulate(shop(), { gateways: 3, seed });
  await sim.advance(1);
  const results = await race(
    sim,
    ["a", "b", "c", "d"].map((token) => ({ token, character: "Merlin" })),
  );
  expect(results.flatMap(({ reason }) => reason?.message ?? [])).toEqual(Array(3).fill('the name "Merlin" is taken'));
  expect(sim.cluster.storage.rows.peekAll((key) => key.startsWith("entity/hero"))).toHaveLength(1);
});

test.each([1, 2, 3, 4])("racing logins and a crash leave one character in the world, with seed %i", async (seed) => {
  const sim = simulate(shop(), { workers: 3, gateways: 2, seed });
  const { rows, watchers } = sim.cluster.storage;
  const heroes = () => rows.peekAll((key) => key.startsWith("entity/hero"));
  let most = 0;
  watchers.add(() => (most = Math.max(most, heroes().filter(({ indexKey }) => indexKey !== "offline").length)));
  sim.cluster.storage.latencyMs = 40;
  for (let round = 0; round < 4; round++) {
    const results = await race(
      sim,
      ["A", "B", "C", "A"].map((character) => ({ token: "ada", character })),
    );
    await sim.advance(3);
    const playing = results.flatMap(({ value }) => (value?.status === "connected" ? value : []));
    expect(online(sim)).toEqual(playing.map(({ me }) => me.id));
    expect(playing).toHaveLength(1);
    if (round === 1) sim.crashWorker(sim.entities("hero")[0].worker);
    else if (round === 2) {
      playing[0].close();
      await sim.advance(1);
    }
  }
  expect([most, heroes().length, sim.violations]).toEqual([1, 2, []]);
});
