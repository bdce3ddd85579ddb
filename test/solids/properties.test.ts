import { expect, test } from "vitest";
import { seededRandom } from "../../src/base/random.ts";
import { apart, openYard, rectangle } from "./support.ts";

test.each([1, 2, 3])("nothing leaves a pen of thin solids, at any speed (seed %i)", async (seed) => {
  const random = seededRandom(seed);
  const { sim, ask, watch, hits } = await openYard({ queryRadius: seed === 1 ? 0 : 8 }, { seed });
  const [centre, turn, half] = [{ x: 16, y: 16 }, random() * Math.PI, 12];
  const sides = [0, 1, 2, 3].map((quarter) => turn + (quarter * Math.PI) / 2);
  const from = (angle: number, metres: number) => ({
    x: 16 + Math.cos(angle) * metres,
    y: 16 + Math.sin(angle) * metres,
  });
  await ask((me) => sides.map((heading) => me.spawn("fence", { at: from(heading, half), heading })));
  await ask((me) => {
    for (let made = 0; made < 30; made++) {
      // From 10 cm to 100 m in a tick.
      const [angle, share] = [random() * 2 * Math.PI, 1000 ** -random()];
      const go = [Math.cos(angle) * share, Math.sin(angle) * share];
      const at = from(random() * 7, random() * 10);
      me.spawn("hare", { at, state: { go } });
      me.spawn("arrow", { at, velocity: [(go[0]! / share) * 20 * 100 ** random(), go[1]! / share, 0] });
    }
  });
  const outwards = ({ x, y }: typeof centre) =>
    Math.max(...sides.map((angle) => (x - centre.x) * Math.cos(angle) + (y - centre.y) * Math.sin(angle)));
  await watch(6, () => {
    for (const hare of sim.entities("hare")) expect(outwards(hare)).toBeLessThan(half - 0.2);
    for (const arrow of sim.entities("arrow")) expect(outwards(arrow)).toBeLessThan(half);
  });
  expect(sim.entities("hare").filter((hare) => outwards(hare) > half - 1).length).toBeGreaterThan(15);
  expect(hits.length).toBeGreaterThan(20);
  expect(sim.violations).toEqual([]);
});

test.each([5, 15, 30, 60])("two entities that meet head on at %i m/s do not swap sides", async (speed) => {
  const { ask, find, watch } = await openYard();
  const ids = await ask((me) =>
    [-1, 1].map((side) =>
      me.spawn("hare", { at: { x: 16 + side * 7.3, y: 4 }, state: { go: [(-side * speed) / 2000, 0] } }),
    ),
  );
  await watch(2, () => {
    const [west, east] = ids.map(find);
    if (west && east) expect(west.x).toBeLessThan(east.x);
  });
  expect(apart(find(ids[0]!), find(ids[1]!))).toBeCloseTo(0.4, 2);
});

test.each([
  [1, 2],
  [2, 1.2],
  [3, 1.2],
  [7, 1.2],
])(
  "50 players get through one doorway on a border (seed %i, %d m wide)",
  async (seed, width) => {
    const walls = [rectangle(15.75, -40, 16.25, 8 - width / 2), rectangle(15.75, 8 + width / 2, 16.25, 56)];
    const { sim, client, watch } = await openYard({ walls, viewRadius: 12, queryRadius: 4 }, { seed });
    const clients = [client];
    while (clients.length < 50) clients.push(await sim.connect());
    const intoWall = ({ x, y }: { x: number; y: number }) =>
      0.4 - Math.hypot(Math.max(0, Math.abs(x - 16) - 0.25), Math.max(0, width / 2 - Math.abs(y - 8)));
    let waiting = 50;
    for (let seconds = 0; waiting > 0 && seconds < 30; seconds++) {
      await watch(1, () => {
        const heroes = sim.entities("hero");
        expect(Math.max(...heroes.map(intoWall))).toBeLessThan(1e-6);
        waiting = 50 - heroes.filter(({ x }) => x > 16.7).length;
        clients.forEach(({ me }, index) => {
          const goal = me.x < 16.7 ? { x: me.x < 15.2 ? 16 : 18, y: 8 } : { x: 26, y: 3 + index / 5 };
          me.move({ x: goal.x - me.x, y: goal.y - me.y });
        });
      });
    }
    expect(waiting).toBe(0);
    for (const { me } of clients) me.move({ x: 0, y: 0 });
    await sim.advance(3);
    const heroes = sim.entities("hero");
    expect(heroes).toHaveLength(50);
    const gaps = heroes.flatMap((a, index) => heroes.slice(index + 1).map((b) => apart(a, b)));
    expect(Math.min(...gaps)).toBeGreaterThan(0.799);
    expect(Math.max(...heroes.map(intoWall))).toBeLessThan(1e-6);
    expect(sim.violations).toEqual([]);
  },
  60_000,
);

test("a moving solid goes on pushing when its region moves to another worker", async () => {
  const { sim, ask, find } = await openYard({ unit: 64 }, { workers: 1 });
  const crate = await ask((me) => me.spawn("crate", { at: { x: 14, y: 20 } }));
  const ram = await ask((me) => me.spawn("ram", { at: { x: 10, y: 20 }, state: { go: [0.07, 0] } }), 1);
  sim.addWorker();
  await sim.advance(0.5);
  sim.drainWorker(0);
  await sim.advance(2);
  expect(find(crate).worker).toBe(1);
  expect(find(crate).x).toBeCloseTo(find(ram).x - 0.35 + 0.45, 2);
});
