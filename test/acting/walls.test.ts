import { defineGame, entity, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";

const game = defineGame({ entities: { hero: entity({ player: true, movement: walk({ speed: 6, radius: 0.5 }) }) } });
const walled = (...walls: number[][]) =>
  simulate(defineSetup(game, { spaces: { yard: { walls } } }).world({ join: (_, enter) => enter("hero") }));
const BLOCK = [3, -2, 5, -2, 5, 2, 3, 2];

test("a wall that is given in code stops a walker", async () => {
  const sim = walled(BLOCK);
  const { me } = await sim.connect();
  me.move({ x: 1, y: 0 });
  await sim.advance(2);
  expect(me.x).toBeCloseTo(2.5, 2);
});

test("a wall that is no polygon is named by its place in the list", () => {
  expect(() => walled(BLOCK, [1, 2, 3])).toThrow(/the wall 2 of the space "yard": a polygon's points must be/);
});
