import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import { apart, rectangle } from "./support.ts";

const game = defineGame({
  entities: { hero: entity({ player: true, movement: walk({ speed: 4 }), actions: { go: { x: t.f32() } } }) },
});
const setup = defineSetup(game, {
  spaces: {
    land: {
      unit: 16,
      viewRadius: 8,
      queryRadius: 8,
      bounds: { minX: 0, minY: 0, maxX: 32, maxY: 16 },
      walls: [rectangle(0, 6.5, 32, 7)],
      doors: [{ name: "pit", shape: { kind: "polygon", points: rectangle(0, 9, 32, 14) }, to: "pit" }],
    },
    pit: {},
  },
});

test("arrivals keep apart at a border, on this side of a wall and off a door, and then walk through each other", async () => {
  const hero = setup.entity("hero", { spacing: 1.5, actions: { go: (me, { x }) => me.travel({ x, y: 8 }) } });
  const world = setup.world({ entities: [hero], join: (_, enter) => enter("hero", { at: { x: 15.5, y: 8 } }) });
  const sim = simulate(world, { workers: 2 });
  const clients = [await sim.connect(), await sim.connect(), await sim.connect(), await sim.connect()];
  const expectSpread = async () => {
    await sim.advance(2);
    const all = sim.entities("hero");
    expect(all.map(({ space, y }) => space === "land" && y > 7 && y < 9)).toEqual([true, true, true, true]);
    expect(Math.min(...all.flatMap((a, i) => all.slice(0, i).map((b) => apart(a, b))))).toBeGreaterThanOrEqual(1.5);
  };
  await expectSpread();
  for (const { me } of clients) me.actions.go({ x: 24 });
  await expectSpread();

  for (let step = 0; step < 60; step++) {
    for (const { me } of clients) me.move({ x: (14 - me.latest.x) / 2, y: (8 - me.latest.y) / 2 });
    await sim.advance(0.1);
  }
  expect(Math.max(...sim.entities("hero").map((it) => apart(it, { x: 14, y: 8 })))).toBeLessThan(0.3);
  expect(sim.violations).toEqual([]);
});

test("a spacing must be a short distance", () => {
  expect(() => setup.entity("hero", { spacing: 40 })).toThrow(/the spacing of hero/);
});
