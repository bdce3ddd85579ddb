import { expect, onTestFinished, test, vi } from "vitest";
import { Publisher } from "../../src/feed/publisher.ts";
import { defineGame, entity, t, walk } from "../../src/index.ts";
import { defineSetup } from "../../src/server/index.ts";
import { cellKey } from "../../src/space/grid/cells.ts";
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
  ["a border along a cell's edge", 32, [33]],
  ["a cell's edge within a region", 256, [34]],
])("crossing %s makes one new entry in the feed", async (_, unit, places) => {
  const entries = spyOnEntries();
  const { join, walkTo } = start({ unit });
  await walkTo(await join(30), 40);
  expect(entries()).toEqual(places);
});

test("once a member of an older release watches, an entity is filed where it stands, and changes cell at the edge", async () => {
  const entries = spyOnEntries();
  const { sim, join, walkTo } = start({ unit: 256 });
  const walker = await join(30);
  await walkTo(walker, 33);
  expect(entries()).toEqual([]);
  const { watch } = Publisher.prototype;
  const watches = vi.spyOn(Publisher.prototype, "watch").mockImplementation(function (this: Publisher, from, given) {
    watch.call(this, from, { ...given, lagMetres: undefined });
  });
  onTestFinished(() => watches.mockRestore());
  sim.addWorker();
  await sim.advance(1);
  expect(entries()).toEqual([33]);
  await walkTo(walker, 28);
  expect(entries()).toEqual([33, 31]);
});

test("a query finds one that has gone a little way into the next cell, and again when it has come back", async () => {
  const { join, walkTo } = start({ unit: 256 });
  const [walker, west, east] = [await join(30), await join(30.5), await join(34)];
  await walkTo(walker, 33.5);
  expect([west.me.state.found, east.me.state.found]).toEqual([0, 1]);
  await walkTo(walker, 31);
  expect([west.me.state.found, east.me.state.found]).toEqual([1, 0]);
});

// The region ends at 256 m, and its entities may stray 8 m. A player's interest reaches 88 m.
test.each([
  ["a query's reach, just short of 288 m", "w", { radius: 23 }, 9],
  ["a player's interest, just short of 224 m", "g", {}, 7],
  ["the map, where a rider may hang over", "w", { bounds: { minX: 0, minY: 0, maxX: 256, maxY: 256 } }, 8],
])("the cell past the end of %s is watched, since an entity may be filed there", async (_, member, options, column) => {
  const { sim, join } = start({ unit: 256, ...options });
  const watches = vi.spyOn(Publisher.prototype, "watch");
  onTestFinished(() => watches.mockRestore());
  await join(135);
  await sim.advance(1);
  const cells = watches.mock.calls.flatMap(([from, { add }]) => (from.startsWith(member) ? add : []));
  expect(cells).toContainEqual(["land", cellKey(column, 0)]);
});
