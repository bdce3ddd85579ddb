import { expect, onTestFinished, test, vi } from "vitest";
import { Publisher } from "../../src/feed/publisher.ts";
import { defineGame, entity, t, walk } from "../../src/index.ts";
import { defineSetup } from "../../src/server/index.ts";
import { simulate } from "../../src/testing/index.ts";

const game = defineGame({
  entities: {
    hero: entity({ player: true, state: { found: t.u32() }, movement: walk({ speed: 5 }) }),
  },
});

/** Cells are 32 m wide. Each hero counts the others within `radius`, and a token is where it begins. */
function start({ unit = 32, radius = 1, bounds = undefined } = {}) {
  const setup = defineSetup(game, {
    auth: async ({ token }) => ({ id: token }),
    spaces: { land: { unit, bounds, queryRadius: radius } },
  });
  const hero = setup.entity("hero", {
    tick: (me) => {
      me.state.found = me.near("hero", radius).length;
    },
  });
  const world = setup.world({
    entities: [hero],
    join: ({ id }, enter) => enter("hero", { at: { space: "land", x: Number(id), y: 16 } }),
  });
  const sim = simulate(world, { seed: 1, workers: 2 });
  const join = (x: number) => sim.connect({ token: String(x) });
  /** Walks slowly, and stops within 0.2 m past `x`. */
  async function walkTo({ me }: Awaited<ReturnType<typeof join>>, x: number) {
    const way = Math.sign(x - me.latest.x);
    me.move({ x: way / 10, y: 0 });
    await sim.until(() => way * (me.latest.x - x) >= 0, 60);
    me.move({ x: 0, y: 0 });
    await sim.advance(1);
  }
  return { sim, join, walkTo };
}

function spyOnEntries(): () => number[] {
  const { enter } = Publisher.prototype;
  const places: number[] = [];
  const spy = vi.spyOn(Publisher.prototype, "enter").mockImplementation(function (this: Publisher, ...given) {
    places.push(Math.floor(given[3].body.x));
    return enter.apply(this, given);
  });
  onTestFinished(() => spy.mockRestore());
  return () => places.slice(1);
}

test.each([
  ["a border along a cell's edge", 32, [32, 33]],
  ["a cell's edge within a region", 256, [32]],
])("crossing %s makes a feed entry at the edge, and one more at a handoff", async (_, unit, places) => {
  const entries = spyOnEntries();
  const { join, walkTo } = start({ unit });
  await walkTo(await join(30), 40);
  expect(entries()).toEqual(places);
});

test("a query finds one that has gone a little way into the next cell, and again when it has come back", async () => {
  const { join, walkTo } = start({ unit: 256 });
  const [walker, west, east] = [await join(30), await join(30.5), await join(34)];
  await walkTo(walker, 33.5);
  expect([west.me.state.found, east.me.state.found]).toEqual([0, 1]);
  await walkTo(walker, 31);
  expect([west.me.state.found, east.me.state.found]).toEqual([1, 0]);
});
