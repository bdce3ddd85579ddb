import { defineGame, entity, fly, movement, projectile, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";

const start = (thing: object) => () => {
  const entities = {
    thing: entity(thing as never),
    ghost: entity({}),
    shot: entity({ movement: projectile({ speed: 1, radius: 1 }) }),
  };
  return defineSetup(defineGame({ entities: entities as never }), { spaces: { land: {} } });
};

test.each<[object, RegExp]>([
  [{ movement: walk({ speed: 1, blockedBy: ["thign"] }) }, /blockedBy of thing names "thign".*it has thing$/],
  [{ movement: walk({ speed: 1, blockedBy: ["ghost"] }) }, /blockedBy of thing names "ghost"/],
  [{ movement: fly({ thrust: 1, blockedBy: ["shot"] }) }, /blockedBy of thing names "shot"/],
  [{ movement: walk({ speed: 1, blockedBy: "thing" as never }) }, /must be a list/],
  [{ solid: { size: [1, Number.NaN] } }, /each side of thing.solid must be a number from 0.01 to 64/],
  [{ solid: { size: [65, 1] } }, /each side/],
  [{ solid: { size: 3 } }, /must be two numbers/],
  [{ solid: true }, /must be an object/],
  [{ solid: { size: [1, 1], when: "shut" }, state: { shut: t.bool().private() } }, /no public boolean/],
  [{ solid: { size: [1, 1] }, radius: 1 }, /a size and no radius/],
  [{ solid: { size: [1, 1] }, movement: projectile({ speed: 1 }) }, /cannot be solid/],
])("a bad definition is an error at start-up: %#", (thing, message) => expect(start(thing)).toThrow(message));

test("a wrong name does not compile, and does not start either", () => {
  const state = { shut: t.bool(), secret: t.bool().server(), health: t.u8() };
  const gate = entity({ state, solid: { size: [1, 5], when: "shut" } });
  // @ts-expect-error
  entity({ state, solid: { size: [1, 5], when: "health" } });
  // @ts-expect-error
  entity({ state, solid: { size: [1, 5], when: "secret" } });
  const game = defineGame({
    // @ts-expect-error
    entities: { gate, hero: entity({ movement: walk({ speed: 1, blockedBy: ["hero", "gaet"] }) }) },
  });
  expect(() => defineSetup(game, { spaces: { land: {} } })).toThrow(/"gaet"/);
});

test("a slide whose radius is not finite is the movement's error, and moves nothing", async () => {
  const moves = movement({
    input: {},
    radius: 1,
    blockedBy: ["hero"],
    step: (body, _, { slide }) => slide(body, 1, 0, Number.NaN),
  });
  const game = defineGame({ entities: { hero: entity({ player: true, movement: moves }) } });
  const sim = simulate(defineSetup(game, { spaces: { land: {} } }).world({ join: (_, enter) => enter("hero") }));
  await sim.connect();
  await sim.advance(1);
  expect(sim.entities("hero")[0]!.x).toBe(0);
  expect(JSON.stringify(sim.logs)).toMatch(/the radius of a slide must be finite/);
});
