import { defineGame, entity, type Movement, movement, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { minifySync } from "vite";
import { expect, test } from "vitest";
import { Duel, FAR_AWAY } from "../support/duel.ts";

test("each entity has the velocity with which it is drawn, also across borders and teleports", async () => {
  const duel = new Duel();
  const [watcher, runner] = [await duel.join(8, 8), await duel.join(10, 10)];
  await duel.draw(2);
  const both = [runner.me, watcher.entities.get(runner.me.id)!];
  const expectVelocity = async (frames: number, wanted: number[], tolerance: number) => {
    for (let frame = 0; frame < frames; frame++) {
      await duel.draw(0.01);
      for (const { vx, vy, vz } of both)
        expect(Math.hypot(vx - wanted[0]!, vy - wanted[1]!, vz)).toBeLessThanOrEqual(tolerance);
    }
  };
  runner.me.move({ x: 0.6, y: 0.8 });
  await duel.draw(0.6);
  // Dead reckoning may correct 1/64 m in one tick.
  await expectVelocity(100, [3, 4], 20 / 64);
  expect(runner.me.y).toBeGreaterThan(18);
  runner.me.move({});
  await duel.draw(0.6);
  runner.me.actions.leap({ x: 2, y: 2 });
  await expectVelocity(60, [0, 0], 0);
  expect(both.map(({ x }) => x)).toEqual([2, 2]);
});

test("the client has the server's clock, which never goes back", async () => {
  const duel = new Duel();
  const client = await duel.join(8, 8);
  const before = client.time;
  expect(Math.abs(before - duel.sim.time)).toBeLessThan(0.06);
  duel.strafe(client, 8);
  await duel.draw(3);
  for (let [frame, last] = [0, before]; frame < 300; frame++) {
    await duel.draw(0.01);
    expect(client.time).toBeGreaterThan(last);
    last = client.time;
    expect(Math.abs(last - duel.sim.time)).toBeLessThan(0.02);
  }
});

const input = { x: t.f32(), y: t.f32() };
const skating = (step: Movement<typeof input>["step"]) => movement({ input, radius: 0.4, step });
const skate: Movement<typeof input>["step"] = (body, { x, y }, { dt, slide, terrain }) => {
  const [fromX, fromY] = [body.x, body.y];
  slide(body, (body.vx * 0.8 + x) * dt, (body.vy * 0.8 + y) * dt, 0.4);
  [body.vx, body.vy] = [(body.x - fromX) / dt, (body.y - fromY) / dt];
  body.heading = Math.atan2(y, x);
  body.z = terrain?.heightAt(body.x, body.y) ?? 0;
};
const minified = new Function(
  `${minifySync("step.js", `globalThis.step = ${skate}`).code.replace("globalThis.step=", "return ")}`,
)();

/** Skates for 12 s over hills, into a wall and a zone that refuses, while the server now and then steers. */
async function skateWith(own: Movement) {
  const gameWith = (moves: Movement) => defineGame({ entities: { hero: entity({ player: true, movement: moves }) } });
  const land = {
    unit: 16,
    terrain: (x: number, y: number) => Math.sin(x) + Math.cos(y),
    bounds: { minX: -30, minY: -30, maxX: 30, maxY: 30 },
    walls: [[4, -9, 5, -9, 5, 9, 4, 9]],
    zones: [{ name: "shut", shape: { kind: "circle", x: -6, y: 0, radius: 3 }, properties: { guard: "never" } }],
  } as const;
  const setup = defineSetup(gameWith(skating(skate)), { spaces: { land } });
  const hero = setup.entity("hero", { tick: (me) => me.random() < 0.02 && me.move({ y: me.random() - 0.5 }) });
  const world = setup.world({ entities: [hero], guards: { never: () => false }, join: (_, enter) => enter("hero") });
  const sim = simulate(world, FAR_AWAY);
  const seen = { told: [] as string[], reports: 0, lateCorrection: 0 };
  const tap = (data: string | Uint8Array) => {
    if (String(data).startsWith('{"step"')) seen.reports++;
  };
  const client = await sim.settle(sim.cluster.call({}, tap, gameWith(own)).joined);
  client.onMovementMismatch((type) => seen.told.push(type));
  for (let frame = 0; frame < 720; frame++) {
    client.me.move({ x: frame % 400 < 120 ? 1 : -1, y: -0 });
    await sim.advance(1 / 60);
    client.update();
    if (frame > 360) seen.lateCorrection = Math.max(seen.lateCorrection, client.stats.correctionMetres);
  }
  client.me.move({});
  for (let frame = 0; frame < 30; frame++) await sim.advance(0.1).then(() => client.update());
  expect(Math.abs(client.me.x - sim.entities("hero")[0]!.x)).toBeLessThan(0.1);
  return seen;
}

test.each<[string, Movement]>([
  ["is 10% faster", skating((body, { x, y }, context) => skate(body, { x: 1.1 * x, y }, context))],
  ["differs in one direction", skating((body, { x, y }, context) => skate(body, { x: Math.max(x, -0.5), y }, context))],
  ["is a walk", walk({ speed: 5 })],
])("a client whose movement %s is told once, and stops predicting", async (_, own) => {
  expect(await skateWith(own)).toMatchObject({ told: ["hero"], lateCorrection: 0 });
});

test("corrections that lag, walls, guards and handlers cause do not count against code that is only minified", async () => {
  expect(String(minified)).not.toContain("fromX");
  const { told, reports, lateCorrection } = await skateWith(skating(minified));
  expect(told).toEqual([]);
  expect(reports).toBeGreaterThan(20);
  expect(lateCorrection).toBeGreaterThan(0.02);
});
