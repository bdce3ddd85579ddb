import { expect, test } from "vitest";
import { defineGame, entity, walk } from "../../src/index.ts";
import { defineSetup } from "../../src/server/index.ts";
import { simulate } from "../../src/testing/index.ts";

test.each([
  ["on its way to", 0, false],
  ["while it pushes against", 1, false],
  ["on a horse that pushes against", 1, true],
])("a player who jumps %s a zone that refuses it goes up and comes down", async (_, seconds, rides) => {
  const movement = walk({ speed: 6, jumpHeight: 2 });
  const game = defineGame({ entities: { hero: entity({ player: true, movement }), horse: entity({ movement }) } });
  const shape = { kind: "polygon", points: [2, -9, 6, -9, 6, 9, 2, 9] };
  const setup = defineSetup(game, {
    spaces: { land: { zones: [{ name: "gate", shape, properties: { guard: "shut" } }] } },
  });
  const hero = setup.entity("hero", { login: (me) => rides && me.ride(me.spawn("horse"), { steer: true }) });
  const world = setup.world({ entities: [hero], join: (_, enter) => enter("hero"), guards: { shut: () => false } });
  const sim = simulate(world, { roundTripMs: 150 });
  const client = await sim.connect();
  client.me.move({ x: 1, y: 0 });
  await sim.advance(seconds);
  client.me.press("jump");
  let highest = 0;
  for (let frame = 0; frame < 150; frame++) {
    await sim.advance(1 / 60);
    client.update();
    highest = Math.max(highest, sim.entities("hero")[0].z);
  }
  expect(sim.entities("hero")[0].vehicle !== null).toBe(rides);
  expect(highest).toBeCloseTo(2, 1);
  expect(sim.entities("hero")[0].z).toBe(0);
  expect(client.me.z).toBeCloseTo(0);
  expect(client.me.x).toBeLessThan(2);
});
