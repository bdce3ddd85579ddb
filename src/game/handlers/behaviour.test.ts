import { defineGame, entity, t } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";

const game = defineGame({
  entities: {
    hero: entity({ player: true, state: { log: t.list(t.string(16)) }, actions: { wave: {}, bow: {} } }),
  },
});
const setup = defineSetup(game, { spaces: { land: {} } });
type Handlers = Parameters<typeof setup.entity<"hero">>[1];

const worldOf = (...sets: Handlers[]) =>
  setup.world({ entities: sets.map((set) => setup.entity("hero", set)), join: (_, enter) => enter("hero") });
const note = (text: string) => (me: { state: { log: string[] } }) => me.state.log.push(text);

test("a type has the handlers and rates of all its sets, and those that they share run in order", async () => {
  const rate = { times: 1, seconds: 60 };
  const sim = simulate(
    worldOf(
      { login: note("first"), actions: { wave: note("wave") }, rates: { wave: rate } },
      { login: undefined },
      { login: note("second"), actions: { bow: note("bow"), wave: undefined }, rates: { bow: rate } },
    ),
  );
  const { me } = await sim.connect();
  for (const action of ["wave", "bow", "wave", "bow"] as const) me.actions[action]();
  await sim.advance(1);
  expect(me.state.log).toEqual(["first", "second", "wave", "bow"]);
});

test.each<[string, Handlers, Handlers]>([
  ["a later one throws", { login: note("first") }, { login: () => JSON.parse("") }],
  ["an earlier one is async", { login: (async () => {}) as never }, { login: note("second") }],
])("shared handlers have no effect if %s", async (_, first, second) => {
  const sim = simulate(worldOf(first, second));
  const { me } = await sim.connect();
  await sim.advance(1);
  expect([me.state.log, sim.counters.handler_errors]).toEqual([[], 1]);
});

test.each<[string, Handlers]>([
  ["hero.actions.wave", { actions: { wave: () => {} } }],
  ["hero.rates.bow", { rates: { bow: { times: 1, seconds: 1 } } }],
  ["hero.visible", { visible: () => true }],
  ["hero.hurt", { hurt: () => {} }],
])("%s cannot be in two sets", (name, set) => {
  expect(() => worldOf(set, set)).toThrow(`two sets of handlers in entities both have ${name}`);
});
