import { defineGame, entity, t } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { LIMITS } from "../../src/base/limits.ts";
import { CLOSE_CODES } from "../../src/protocol/wire/constants.ts";
import type { Descriptor } from "../../src/schema/field.ts";
import { fieldFrom } from "../../src/schema/t.ts";
import { statusesOf, upTo } from "../support/meadow.ts";

const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { letters: t.u32() },
      actions: { write: { text: t.string(16_000) }, lay: {}, wait: { seconds: t.f32() } },
      timers: { nap: {} },
    }),
    egg: entity({ timers: { crack: {}, rot: {} } }),
  },
});
const setup = defineSetup(game, { spaces: { land: {} } });
const world = setup.world({
  join: (_user, enter) => enter("hero", { at: { space: "land", x: 50, y: 50 } }),
  entities: {
    hero: setup.entity("hero", {
      actions: {
        write: (me) => void me.state.letters++,
        lay: (me) => void me.spawn("egg"),
        wait: (me, { seconds }) => me.after(seconds, "nap"),
      },
      timers: { nap: () => {} },
      rates: { write: { times: 1000, seconds: 1 } },
    }),
    egg: setup.entity("egg", {
      start: (me) => {
        me.after(2, "crack");
        me.after(1000, "rot");
      },
      timers: { crack: (me) => me.despawn(), rot: () => {} },
    }),
  },
});

function lower(limit: keyof typeof LIMITS, to: number): void {
  const spy = vi.spyOn(LIMITS, limit, "get").mockReturnValue(to as never);
  onTestFinished(() => spy.mockRestore());
}

async function rawPlayer() {
  const sim = simulate(world);
  const raw = sim.cluster.openRaw();
  raw.send('{"protocol":2}');
  await sim.until(() => raw.received.length > 1);
  return { sim, raw };
}

test("G10: too many bytes a second are flooding, and a little fewer are not", async () => {
  const { sim, raw } = await rawPlayer();
  const talk = async (framesPerSecond: number): Promise<void> => {
    for (const _ of upTo(10)) {
      for (const _ of upTo(framesPerSecond)) raw.send('{"walls":true}'.padEnd(LIMITS.clientFrameBytes));
      await sim.advance(1);
    }
  };
  await talk(15);
  expect(raw.closes).toEqual([]);
  await talk(24);
  expect(raw.closes).toEqual([{ code: CLOSE_CODES.flooding, reason: "too many bytes a second" }]);
  expect(sim.counters.clients_cut_off).toBe(1);
});

test("G10: the client library holds back large actions, and loses none", async () => {
  const sim = simulate(world);
  const client = await sim.connect();
  const statuses = statusesOf(client);
  for (const _ of upTo(100)) client.me.actions.write({ text: "x".repeat(16_000) });
  await sim.until(() => client.me.state.letters === 100, 30);
  expect(statuses).toEqual([]);
});

test("G10: profiles come no faster than their rate, and the last that were asked for all come", async () => {
  const { sim, raw } = await rawPlayer();
  const answered = (): string[] =>
    raw.received
      .flatMap((data) => (typeof data === "string" ? (JSON.parse(data).profiles ?? []) : []))
      .map(([id]) => id);
  for (const round of upTo(10)) {
    raw.send(JSON.stringify({ profiles: upTo(1000).map((n) => `a.${round}.${n}`) }));
    await sim.advance(0.1);
  }
  expect(answered().length).toBeLessThanOrEqual(LIMITS.profilesPerClient + LIMITS.profilesPerSecond);
  expect(sim.counters.profiles_delayed).toBeGreaterThan(0);
  await sim.advance(5);
  expect(answered().filter((id) => id.startsWith("a.10."))).toHaveLength(1000);
});

test("G10: a second frame before the welcome closes the connection", async () => {
  const sim = simulate(world);
  const raw = sim.cluster.openRaw();
  for (const _ of upTo(2)) raw.send('{"protocol":2}');
  await sim.advance(1);
  expect(raw.closes).toMatchObject([{ code: CLOSE_CODES.bad_frame }]);
});

test("G10: a region takes only so many entities", async () => {
  lower("entitiesPerRegion", 8);
  const sim = simulate(world);
  const { me } = await sim.connect();
  for (const _ of upTo(5)) me.actions.lay({});
  await sim.advance(1);
  expect([sim.entities("egg").length, sim.counters.handler_errors]).toEqual([3, 2]);
});

test("G10: a region takes only so many timers, and has room again once they have fired or gone", async () => {
  lower("timersPerRegion", 2);
  const sim = simulate(world);
  const { me } = await sim.connect();
  const errorsAfter = async (act: () => void, seconds: number): Promise<number> => {
    act();
    await sim.advance(seconds);
    return sim.counters.handler_errors;
  };
  expect(await errorsAfter(() => me.actions.lay({}), 0.5)).toBe(0);
  expect(await errorsAfter(() => me.actions.wait({ seconds: 100 }), 3)).toBe(1);
  expect(sim.logs.at(-1)!.message).toContain("no room for the timer nap");
  lower("timersPerRegion", 1);
  expect(await errorsAfter(() => me.actions.wait({ seconds: 100 }), 0.5)).toBe(1);
  // This replaces the one that fills the region.
  expect(await errorsAfter(() => me.actions.wait({ seconds: 1 }), 0.5)).toBe(1);
});

test("types nest only so deep, be they a game's or a server's", () => {
  const nested = (depth: number): Descriptor =>
    upTo(depth).reduce<Descriptor>((of) => ({ kind: "list", of, max: 1 }), { kind: "u8" });
  const deepest = fieldFrom(nested(LIMITS.typeDepth));
  for (const make of [() => t.list(deepest), () => t.map(deepest), () => t.record({ a: t.u8(), deepest })])
    expect(make).toThrow("can nest only 16 deep");
  expect(() => fieldFrom(nested(100_000))).toThrow("can nest only 16 deep");
});

test("a list of items that take no bytes is refused, and so is a kind that every object has", () => {
  expect(() => t.list(t.record({ inner: t.record({}) }))).toThrow("must hold a value");
  expect(() => fieldFrom({ kind: "constructor" } as never)).toThrow('there is no type "constructor"');
});
