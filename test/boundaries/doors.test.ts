import { expect, test } from "vitest";
import { distance, Hangar } from "../support/hangar.ts";

const FAR = [-10_000, 0, 0] as const;

/** Two spheres, 10 km apart, with a door in each that leads to the other. */
function arenas(exit: object = {}, door: object = {}) {
  return {
    boundaries: [{ radius: 400 }, { center: FAR, radius: 400 }],
    markers: [
      { name: "near", x: 350, y: 0 },
      { name: "far", x: -10_000, y: 0, ...exit },
    ],
    doors: [
      { name: "out", shape: { kind: "sphere", x: 350, y: 0, z: 0, radius: 40 }, to: "sky#far", ...door },
      { name: "back", shape: { kind: "sphere", x: -10_000, y: 0, z: 0, radius: 40 }, to: "sky#near", ...door },
    ],
  } as const;
}

test("a ship takes a door with its speed, turned as the exit is, and is held by the second sphere", async () => {
  const hangar = new Hangar(arenas({ heading: Math.PI / 2, pitch: Math.PI / 4 }));
  const pilot = await hangar.sim.connect();
  const path: { x: number; y: number; z: number }[] = [];
  pilot.onFrame(() => path.push({ ...pilot.me.latest }));
  pilot.me.move({ forward: 1 });
  await hangar.sim.until(() => distance(pilot.me, FAR) < 400 && pilot.me.z > 40);
  const entered = path.findIndex(({ x }) => x >= 310);
  const [before, after] = [path[entered]!.x - path[entered - 1]!.x, path.at(-1)!.z - path.at(-2)!.z];
  expect(after * Math.SQRT2).toBeGreaterThan(before);
  expect(pilot.me).toMatchObject({ x: expect.closeTo(-10_000), y: expect.closeTo(pilot.me.z) });
  expect([pilot.me.heading, pilot.me.pitch]).toEqual([expect.closeTo(Math.PI / 2), expect.closeTo(Math.PI / 4)]);

  path.length = 0;
  await hangar.sim.advance(10);
  const farthest = Math.max(...path.map((at) => distance(at, FAR)));
  expect([farthest > 395, farthest <= 400]).toEqual([true, true]);
});

test("no speed skips a door, and one that is passed above is not taken", async () => {
  const hangar = new Hangar({ ...arenas(), boundaries: [] });
  const pilot = await hangar.sim.connect();
  await hangar.run(pilot, (me) => me.travel({ x: 340, y: 500 }));
  const shells = await hangar.run(pilot, (me) => {
    return [39, 41].map((z) => me.spawn("shell", { at: { x: 350, y: 300, z }, velocity: [0, -9000, 0] }));
  });
  const xs = shells.map((id) => hangar.sim.entities("shell").find((shell) => shell.id === id)?.x);
  expect(xs).toEqual([-10_000, 350]);
});

test.each([
  [0, true],
  [30, false],
])("with a delay of %i s, a ship that leaves its exit and turns back goes through: %s", async (delay, through) => {
  const hangar = new Hangar(arenas({}, { delay }));
  const pilot = await hangar.sim.connect();
  await hangar.run(pilot, (me) => me.travel("sky#far"));
  await hangar.sim.advance(2);
  pilot.me.move({ forward: 0.3 });
  await hangar.sim.until(() => pilot.me.x > -9950);
  expect(pilot.me.x).toBeLessThan(-9900);
  pilot.me.move({ forward: -0.3 });
  await hangar.sim.advance(5);
  expect(distance(pilot.me) <= 400).toBe(through);
  if (through) return;
  await hangar.sim.advance(25);
  pilot.me.move({ forward: 0.5 });
  await hangar.sim.until(() => distance(pilot.me) <= 400);
});

test("a guard shuts a spherical door", async () => {
  const hangar = new Hangar(arenas({}, { guard: "nobody" }));
  const pilot = await hangar.sim.connect();
  pilot.me.move({ forward: 1 });
  await hangar.sim.advance(8);
  expect(pilot.me.x).toBeGreaterThan(350);
});
