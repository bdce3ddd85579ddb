import { expect, test } from "vitest";
import { apart, openYard, rectangle } from "./support.ts";

/** Over the border from the hero, who begins at (10, 8). Its near face is at 15.7. */
const GATE = { at: { x: 16.2, y: 8 }, heading: 0 };

test("a gate in the next region stops a walker until it opens or is destroyed, even if it is hidden", async () => {
  const { sim, client, ask, hero } = await openYard();
  const gates = await ask((me) => [
    me.spawn("gate", GATE),
    me.spawn("gate", { at: { x: 22, y: 8 }, heading: 0, state: { hidden: true } }),
  ]);
  client.me.move({ x: 1, y: 0 });
  await sim.advance(2);
  expect(hero().x).toBeCloseTo(15.3, 2);
  await ask((me) => me.send(gates[0]!, "toggle"));
  await sim.advance(2);
  expect(hero().x).toBeCloseTo(21.1, 2);
  expect(client.entities.has(gates[1]!)).toBe(false);
  await ask((me) => me.send(gates[1]!, "smash"));
  await sim.advance(1);
  expect(hero().x).toBeGreaterThan(25);
});

test("a gate stays shut while its worker is dead and the store is down", async () => {
  const { sim, client, ask, hero, find, watch } = await openYard();
  const gate = await ask((me) => me.spawn("gate", GATE));
  await sim.advance(1);
  sim.stopStore();
  for (let worker = 0; worker < 3; worker++) if (worker !== hero().worker) sim.crashWorker(worker);
  client.me.move({ x: 1, y: 0 });
  await watch(7, () => expect(hero().x).toBeLessThan(15.31));
  sim.startStore();
  await watch(5, () => expect(hero()?.x ?? 0).toBeLessThan(15.31));
  expect(find(gate).x).toBe(16.2);
});

test("a gate that reaches in from a dead worker's region also stops a player who walks away from that region", async () => {
  const { sim, client, ask, hero, watch } = await openYard();
  await ask((me) => me.travel({ x: 15, y: 8 }));
  await ask((me) => me.spawn("gate", { at: { x: 16.2, y: 10 }, heading: Math.PI / 2 }));
  await sim.until(() => sim.entities("gate").some(({ worker }) => worker !== hero().worker), 60);
  await sim.advance(1);
  sim.stopStore();
  sim.crashWorker(sim.entities("gate")[0].worker);
  await sim.advance(6);
  client.me.move({ x: -0.05, y: 1 });
  await watch(2, () => expect(hero().y).toBeLessThan(10));
});

test.each([1, 20, 60])("a solid counts before its region has published it, with %i ms on the bus", async (delayMs) => {
  // The hero's region waits for all its neighbours before it starts the fence. The hare's region has no such wait.
  const { sim } = await openYard({}, { delayMs }, (land) => {
    land.spawn("fence", { at: { x: 15.5, y: 8 }, heading: 0 });
    land.spawn("hare", { at: { x: 18, y: 8 }, state: { go: [-1, 0] } });
  });
  expect(sim.entities("hare")[0].x).toBeCloseTo(15.71, 2);
});

test("a gate that shuts on a player pushes gently, and takes the way out that has no wall", async () => {
  const { ask, hero, watch } = await openYard({ walls: [rectangle(10.45, 0, 11, 16)] });
  let last = hero();
  await ask((me) => me.spawn("gate", { at: { x: 9.9, y: 8 }, heading: 0 }), 0);
  await watch(1, () => {
    expect(apart(hero(), last)).toBeLessThan(0.151);
    last = hero();
  });
  expect([last.x, last.y]).toEqual([expect.closeTo(9, 2), 8]);
});

test.each([2, 40])("a solid at %i m/s carries a player over a border, but not through a wall", async (speed) => {
  const { ask, hero, watch } = await openYard({ walls: [rectangle(20, 0, 20.1, 16)] });
  await ask((me) => me.spawn("ram", { at: { x: 7, y: 8 }, heading: 0, state: { go: [speed / 100, 0] } }));
  let farthest = 0;
  await watch(7, () => {
    farthest = Math.max(farthest, hero()?.x ?? 0);
  });
  expect(farthest).toBeGreaterThan(19.4);
  expect(farthest).toBeLessThan(19.6);
});

test("a player who stands still blocks another, and is not shoved", async () => {
  const { sim, client, ask, hero, find } = await openYard();
  await ask((me) => me.travel({ x: 16.5, y: 8 }));
  const other = await sim.connect();
  other.me.move({ x: 1, y: 0 });
  await sim.advance(3);
  expect(find(other.me.id).x).toBeCloseTo(15.7, 2);
  expect([hero().x, client.me.y]).toEqual([16.5, 8]);
});

test("rays, projectiles and space.blocked meet a solid only while it is shut", async () => {
  const { sim, ask, hits } = await openYard();
  const gate = await ask((me) => me.spawn("gate", GATE));
  const look = () =>
    ask((me) => {
      me.spawn("arrow", { heading: 0 });
      const [any, sight] = [me.ray({ x: 25, y: 8 }), me.ray({ x: 25, y: 8 }, { types: [] })];
      const blocked = [me.space.blocked(16, 10), me.space.blocked(15.4, 8, 0.4), me.space.blocked(15.2, 8, 0.4)];
      return [any?.x, any?.entity?.id, sight?.entity, me.ray({ x: 25, y: 8 }, { ignore: [gate] }), blocked];
    });
  expect(await look()).toEqual([expect.closeTo(15.7, 2), gate, null, undefined, [true, true, false]]);
  await ask((me) => me.send(gate, "toggle"));
  expect(await look()).toEqual([undefined, undefined, undefined, undefined, [false, false, false]]);
  await sim.advance(1);
  expect(hits).toEqual([{ x: expect.closeTo(15.7, 2), target: gate }]);
  await expect(ask((me) => me.space.blocked(0, 0, Number.NaN))).rejects.toThrow(/a radius must be a number/);
});

test("a path goes around a shut gate and through an open one, and a chaser follows it", async () => {
  const { sim, ask, find } = await openYard();
  const [gate, goal] = [await ask((me) => me.spawn("gate", GATE)), { x: 22, y: 8 }];
  const path = await ask((me) => me.pathTo(goal));
  expect(path!.map(({ y }) => Math.abs(y - 8))).toEqual([expect.closeTo(2.91), expect.closeTo(2.91), 0]);
  const wolf = await ask((me) => me.spawn("wolf", { at: { x: 13, y: 8 }, state: { go: [22, 8] } }));
  await sim.advance(3);
  expect(apart(find(wolf), goal)).toBeLessThan(0.01);
  await ask((me) => me.send(gate, "toggle"));
  expect(await ask((me) => me.pathTo(goal))).toEqual([goal]);
});

test("spawns, journeys and logins arrive on free spots, and not beyond a wall", async () => {
  const { sim, ask, hero, find } = await openYard({ walls: [rectangle(16.75, 0, 16.8, 16)] });
  const other = await sim.connect();
  expect(apart(find(other.me.id), hero())).toBeGreaterThan(0.8);
  await ask((me) => me.spawn("gate", GATE));
  await ask((me) => [0, 1, 2].map(() => me.spawn("wolf", { at: { x: 16.3, y: 7 } })), 0);
  await sim.until(() => sim.entities("wolf").filter(({ x }) => x !== 10).length === 3);
  const wolves = sim.entities("wolf");
  for (const [index, wolf] of wolves.entries()) {
    expect(wolf.x).toBeLessThanOrEqual(15.31);
    expect(apart(wolf, wolves[(index + 1) % 3]!)).toBeGreaterThan(0.799);
  }
  await ask((me) => me.travel({ x: 15.9, y: 9 }), 0);
  await sim.until(() => hero()?.x > 12);
  expect(hero().x).toBeLessThanOrEqual(15.31);
});

test("a vehicle is not blocked by its rider, who cannot get off through a gate", async () => {
  const { sim, ask, hero, find } = await openYard();
  await ask((me) => me.spawn("gate", GATE));
  const cart = await ask((me) => {
    const id = me.spawn("cart", { at: { x: 12, y: 8 }, heading: 0, state: { go: [1, 0] } });
    me.ride(id, { offset: { x: 3 } });
    return id;
  });
  await sim.advance(2);
  expect([find(cart).x, hero().x]).toEqual([expect.closeTo(15.1, 2), expect.closeTo(18.1, 2)]);
  await ask((me) => me.dismount());
  await sim.advance(1);
  expect(hero().x).toBeLessThan(15.31);
  expect(apart(hero(), find(cart))).toBeGreaterThan(0.999);
});

test("in 3D, bodies are spheres", async () => {
  const { sim, ask, find } = await openYard({ dimensions: 3 });
  const ship = (x: number, z: number, up: number) =>
    ask((me) => me.spawn("ship", { at: { x, y: 0, z }, state: { go: [up] } }));
  const [parked, below, beside] = [await ship(0, 30, 0), await ship(0, 0, 1), await ship(2.1, 0, 1)];
  await sim.advance(2);
  expect([find(parked).z, find(below).z]).toEqual([30, expect.closeTo(28, 2)]);
  expect(find(beside).z).toBeGreaterThan(100);
});

test("a solid or a body on another level of rooms is not in the way", async () => {
  const rooms = { size: 8, extent: { z: [0, 1] as [number, number] }, biome: () => "cave", generate: () => {} };
  const { sim, client, ask, hero } = await openYard({ rooms });
  await ask((me) => {
    me.spawn("gate", { at: { x: 13, y: 8, z: 8 }, heading: 0 });
    me.spawn("post", { at: { x: 11.5, y: 8, z: 8 } });
    me.spawn("gate", GATE);
  });
  expect(await ask((me) => [me.space.blocked(13, 8), me.ray({ x: 20, y: 8 })?.x])).toEqual([
    false,
    expect.closeTo(15.7, 2),
  ]);
  client.me.move({ x: 1, y: 0 });
  await sim.advance(2);
  expect(hero().x).toBeCloseTo(15.3, 2);
});

const zone = (shape: object) => ({ zones: [{ name: "keep", shape: shape as never, properties: { guard: "shut" } }] });

/** Returns the farthest x at which the player was drawn. */
async function pushEast(yard: Awaited<ReturnType<typeof openYard>>, seconds: number): Promise<number> {
  let farthest = 0;
  for (let frame = 0; frame < (0.5 + seconds) * 60; frame++) {
    if (frame === 30) yard.client.me.move({ x: 1, y: 0 });
    await yard.sim.advance(1 / 60);
    yard.client.update();
    farthest = Math.max(farthest, yard.client.me.x);
  }
  return farthest;
}

test.each([
  ["gate", 15.3],
  ["post", 15.3],
] as const)("at 150 ms, a player is never drawn inside a %s", async (type, stop) => {
  const yard = await openYard({}, { roundTripMs: 150, jitterMs: 20 });
  await yard.ask((me) => me.spawn(type, GATE));
  expect(await pushEast(yard, 2)).toBeCloseTo(stop, 1);
});

test.each([
  ["thin polygon", { kind: "polygon", points: rectangle(15, 0, 15.05, 16) }],
  ["circle", { kind: "circle", x: 18, y: 8, radius: 3 }],
])("a player whom a %s has refused is drawn at its edge, until the guard relents", async (_, shape) => {
  const yard = await openYard(zone(shape), { roundTripMs: 150 });
  await pushEast(yard, 2);
  expect(await pushEast(yard, 4)).toBeCloseTo(yard.hero().x, 1);
  expect(yard.hero().x).toBeLessThan(15);
  yard.guard.admits = true;
  await pushEast(yard, 0.5);
  expect(yard.client.me.x).toBeGreaterThan(yard.hero().x);
  expect(yard.hero().x).toBeGreaterThan(19);
});
