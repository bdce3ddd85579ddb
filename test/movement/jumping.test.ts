import { walk } from "marchland";
import { expect, test } from "vitest";
import { arena, rangeOf } from "../support/arena.ts";

const BOUNDS = { minX: -64, minY: -64, maxX: 128, maxY: 128 };
const jumping = walk({ speed: 6, gravity: 20, jumpHeight: 1.6, maxSlope: Math.PI / 4, speedScale: "pace" });
const terrain = (heightAt: (x: number, y: number) => number) => ({ space: { bounds: BOUNDS, terrain: heightAt } });

test("a jump shows at once, reaches its height, cannot be repeated in the air, and is predicted across borders", async () => {
  const { sim, me, draw } = await arena(jumping);
  me.move({ x: 1 });
  for (let jump = 0; jump < 6; jump++) {
    me.press("jump");
    const frames = await draw(0.3);
    me.press("jump");
    frames.push(...(await draw(0.9)));
    expect(frames[0]!.z).toBeGreaterThan(0);
    expect(rangeOf(frames, "z").max).toBeCloseTo(1.6, 1);
    expect(frames.at(-1)!.z).toBeCloseTo(0, 3);
    expect(rangeOf(frames, "correction").max).toBeLessThan(1e-4);
  }
  expect(sim.counters.handoffs).toBe(2);
});

test("a walker keeps its feet down a hill, and falls off a cliff as gravity says", async () => {
  const { me, draw } = await arena(
    jumping,
    terrain((x) => (x <= 14 ? 27 - x / 2 : 0)),
  );
  me.move({ x: 1 });
  const frames = await draw(4.5);
  for (const { x, z } of frames.filter(({ x }) => x < 13.5)) expect(z).toBeCloseTo(27 - x / 2, 1);
  // 20 m take the square root of 2 seconds.
  expect(frames.filter(({ z }) => z < 19.99 && z > 0.01).length * 0.016).toBeCloseTo(Math.SQRT2, 0.7);
  expect(rangeOf(frames, "correction").max).toBeLessThan(0.01);
});

test.each([
  ["straight", { x: 1 }],
  ["at a shallow angle", { x: 0.2, y: 1 }],
  ["by jumping", { x: 1, jump: true }],
])("a slope that is too steep cannot be climbed %s", async (_, input) => {
  const { me, draw, onServer } = await arena(
    jumping,
    terrain((x) => Math.max(0, x - 4) * 2),
  );
  me.move(input);
  const frames = await draw(6);
  expect(rangeOf(frames, "z").max).toBeLessThan("jump" in input ? 2.2 : 0.3);
  expect(rangeOf(frames, "correction").max).toBeLessThan(0.01);
  if ("y" in input) expect(onServer().y).toBeGreaterThan(40);
});

test.each([
  ["by a push", 1, 2],
  ["at a speed that would pass over it in one step", 10, 0],
])("a cliff cannot be climbed %s", async (_, pace, x) => {
  const { me, draw, hit } = await arena(
    jumping,
    terrain((x) => (x > 5 ? 20 : 0)),
  );
  hit({ pace });
  await draw(0.5);
  me.move({ x: 1 });
  await draw(1);
  hit({ pace, x, seconds: 0.3 });
  expect(rangeOf(await draw(1), "z").max).toBeLessThan(0.01);
});

test("a walker does not stick on a ridge whose far side is too steep to climb", async () => {
  const ridge = terrain((x) => Math.min(20 + x / 2, 30 - 2 * x));
  const { me, draw } = await arena(jumping, { ...ridge, start: { at: { x: 1.03, y: 8 } } });
  me.move({ x: 1 });
  await draw(1);
  expect(me.x).toBeGreaterThan(6);
});

test.each([
  ["with gravity", jumping, 7],
  ["without gravity", walk({ speed: 6 }), 0],
])("a push takes a walker %s through neither the floor nor the ceiling of a room", async (_, moves, highest) => {
  const { sim, draw, hit, onServer } = await arena(moves, {
    space: { rooms: { size: 8, generate: () => {} } },
    start: {},
  });
  hit({ z: -0.5, seconds: 0.3 });
  expect(rangeOf(await draw(1), "z").min).toBeCloseTo(0, 2);
  hit({ z: 20, seconds: 0.5 });
  let max = 0;
  sim.cluster.timeline.every(10, () => (max = Math.max(max, onServer().z)));
  expect(rangeOf(await draw(3), "z").max).toBeLessThan(8);
  expect([Math.floor(max), onServer().z]).toEqual([highest, 0]);
});

test("rooms on terrain have no ceiling", async () => {
  const space = { rooms: { size: 8, generate: () => {} }, terrain: () => 7.5 };
  const { me, draw } = await arena(jumping, { space, start: {} });
  me.press("jump");
  expect(rangeOf(await draw(1), "z").max).toBeCloseTo(9.1, 1);
});

test("a gentler slope can be climbed", async () => {
  const { me, draw } = await arena(
    jumping,
    terrain((x) => Math.max(0, x - 4) * 0.9),
  );
  me.move({ x: 1 });
  await draw(4);
  expect(me.z).toBeGreaterThan(17);
});

test("a jump stays below the ceiling of a room", async () => {
  const rooms = { size: 8, generate: () => {} };
  const { me, draw } = await arena(walk({ speed: 6, gravity: 80, jumpHeight: 20 }), { space: { rooms }, start: {} });
  me.press("jump");
  const { max } = rangeOf(await draw(1.5), "z");
  expect([max > 4 && max < 8, me.z]).toEqual([true, expect.closeTo(0, 3)]);
});

test.each([{ gravity: -1 }, { jumpHeight: Number.NaN }, { maxSlope: 45 }])("a walk refuses %o", (options) => {
  expect(() => walk({ speed: 1, ...options })).toThrow(`a walk's ${Object.keys(options)} must be a number from`);
});
