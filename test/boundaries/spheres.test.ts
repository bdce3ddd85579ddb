import { expect, test } from "vitest";
import { advance } from "../../src/space/movement/advance.ts";
import type { Body } from "../../src/space/movement/movement.ts";
import { distance, flight, Hangar } from "../support/hangar.ts";
import { Yard } from "../support/yard.ts";

const pen = { name: "pen", radius: 400, warnDistance: 300, showDistance: 200 };
const ROCK = [150, 150, 0] as const;

test.each([1, 2, 3, 4, 5, 6])("nothing passes a boundary at a handoff or under faults (seed %i)", async (seed) => {
  const boundaries = [pen, { reaction: "keep-out", center: ROCK, radius: 120 } as const];
  const hangar = new Hangar({ unit: 128, viewRadius: 512, boundaries }, { seed, gateways: 2 });
  const { sim } = hangar;
  const pilot = await sim.connect();
  const fire = (power: number) =>
    hangar.run(pilot, (me) => {
      const part = (): number => (me.random() - 0.5) * 10 ** power;
      me.spawn("shell", { at: { x: 0, y: 0 }, velocity: [part(), part(), part()] });
    });
  const escapes: unknown[] = [];
  sim.cluster.timeline.every(25, () => {
    for (const entity of sim.entities())
      if (distance(entity) > 400 || distance(entity, ROCK) < 120) escapes.push(entity);
  });
  for (let power = 2; power <= 8; power++) await fire(power);
  pilot.me.move({ forward: 1, yaw: 0.3, pitch: 0.1 });
  sim.startFaults();
  await sim.advance(20);
  sim.heal();
  await sim.advance(10);
  expect(escapes.slice(0, 3)).toEqual([]);
  expect(sim.counters.handoffs).toBeGreaterThan(40);
  await sim.until(() => sim.entities("shell").length === 7);
});

test("a client that runs the shared step with the boundaries that it was sent predicts each bounce exactly", async () => {
  const hangar = new Hangar({ unit: 256, boundaries: [pen] });
  const pilot = await hangar.sim.connect();
  const input = { forward: 1, left: 0.25, up: 0, yaw: 0.125, pitch: 0.0625, roll: 0 };
  pilot.me.move(input);
  const start = await hangar.run(pilot, (me) => ({ ...me, time: me.time }));
  const { x, y, z, heading, pitch, roll, vx, vy, vz } = start;
  const body: Body = { x, y, z, heading, pitch, roll, vx, vy, vz };
  const slide = (at: Body, dx: number, dy: number) => Object.assign(at, { x: at.x + dx, y: at.y + dy });
  let [tick, bounces, worst] = [Math.round(start.time * 20) - 1, 0, 0];
  pilot.onFrame((now) => {
    const confines = { boundaries: pilot.boundaries, level: pilot.space.dimensions === 2 };
    for (; tick < now; tick++)
      bounces += advance(flight, body, input, { dt: 0.05, terrain: null, slide }, confines).length;
    worst = Math.max(worst, distance(pilot.me.latest, [body.x, body.y, body.z]));
  });
  await hangar.sim.advance(20);
  expect([bounces > 3, hangar.sim.counters.handoffs > 3, worst]).toEqual([true, true, 0]);
});

test("a warning starts and ends, and the wall shows its nearest point with the right opacity", async () => {
  const far = { ...pen, name: "far", center: [10_000, 0, 0] as const };
  const rock = { name: "rock", reaction: "keep-out", center: [0, -200, 0], radius: 20, warnDistance: 50 } as const;
  const hangar = new Hangar({ boundaries: [pen, far, rock] });
  const pilot = await hangar.sim.connect();
  const log: string[] = [];
  pilot.eachWarning(({ name }) => log.push(`start ${name}`) && (() => log.push(`end ${name}`)));
  const walls = () => pilot.boundaries.map(({ wall }) => wall);
  expect(walls()).toEqual([null, null, null]);
  await hangar.run(pilot, (me) => me.travel({ x: 0, y: 0, z: 350 }));
  expect(walls()).toEqual([{ x: 0, y: 0, z: 400, opacity: 0.75 }, null, null]);

  hangar.sim.breakConnection(pilot);
  await hangar.sim.advance(3);
  await hangar.run(pilot, (me) => me.travel({ x: 0, y: -160, z: 0 }));
  await hangar.run(pilot, (me) => me.travel({ x: 0, y: 0, z: 390 }));
  await hangar.run(pilot, (me) => me.travel("dock"));
  expect(log).toEqual(["start pen", "end pen", "start rock", "end rock", "start pen", "end pen"]);
  expect(pilot.boundaries).toEqual([]);
});

test("a boundary may apply to chosen types, and only their clients hear of it", async () => {
  const hangar = new Hangar({ boundaries: [{ radius: 50, entities: ["shell"] }] });
  const pilot = await hangar.sim.connect();
  await hangar.run(pilot, (me) => me.spawn("shell", { velocity: [300, 0, 0] }));
  pilot.me.move({ forward: 1 });
  await hangar.sim.advance(3);
  expect([pilot.me.x > 200, distance(hangar.sim.entities("shell")[0]!) < 50, pilot.boundaries]).toEqual([
    true,
    true,
    [],
  ]);
});

test("what is put inside a keep-out sphere is never seen there, unless it cannot move", async () => {
  const hangar = new Hangar({ boundaries: [{ reaction: "keep-out", radius: 200 }] });
  const pilot = await hangar.sim.connect();
  const nearest = [distance(pilot.me)];
  pilot.onFrame(() => nearest.push(distance(pilot.me)));
  await hangar.run(pilot, (me) => me.spawn("buoy", { at: { x: 0, y: 0 } }) && me.travel({ x: 0, y: 0, z: -5 }));
  expect([Math.min(...nearest), pilot.me.z]).toEqual([expect.closeTo(200), expect.closeTo(-200)]);
  expect(distance(hangar.sim.entities("buoy")[0]!)).toBe(0);
});

test("a walker is held on level ground, and a rider who gets off over the wall is put inside", async () => {
  const yard = new Yard({ land: { boundaries: [{ center: [0, 8, 12], radius: 20 }] } });
  const player = await yard.connect();
  await yard.push([player], 1, 3);
  expect([player.me.x > 15, player.me.x <= 16, player.me.z]).toEqual([true, true, 0]);
  await yard.run(player, (me) => me.ride(me.spawn("cart", { heading: 0 }), { offset: { x: 3 } }));
  expect(player.me.x).toBeGreaterThan(18);
  await yard.run(player, (me) => me.dismount());
  await yard.push([player], 1, 1);
  expect(player.me.x).toBeLessThanOrEqual(16);
});

test.each([
  [{ radius: -1 }, /boundary "boundary 1" of the space "sky": the radius must be .* not -1/],
  [{ radius: Number.NaN }, /the radius .* not NaN/],
  [{ radius: 1, reaction: "bounce" }, /no reaction "bounce".*keep-in/],
  [{ radius: 1, center: [1, 2] }, /the center must be \[x, y, z\]/],
  [{ radius: 1, entities: ["shop"] }, /no entity "shop"/],
  [{ radius: 1, centre: [0, 0, 0] }, /centre/],
])("the boundary %j is refused", (boundary, message) => {
  expect(() => new Hangar({ boundaries: [boundary as never] })).toThrow(message);
});
