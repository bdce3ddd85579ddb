import { defineGame, entity, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import { keyOf } from "../../src/protocol/rows/rows.ts";

test("a stored entity that is given the same input on every tick is not stored again, and a new input is", async () => {
  const game = defineGame({
    entities: { hero: entity({ player: true }), guard: entity({ persistent: true, movement: walk({ speed: 0 }) }) },
  });
  const setup = defineSetup(game, { spaces: { land: {} } });
  let x = 1;
  const sim = simulate(
    setup.world({
      entities: [setup.entity("guard", { tick: (me) => me.move({ x, y: 0 }) })],
      join: (_, enter) => enter("hero", { at: { x: 5, y: 5 } }),
      populate: { land: (land) => void land.spawn("guard", { at: { x: 9, y: 9 } }) },
    }),
  );
  await sim.connect();
  await sim.advance(4);
  const { id, region } = sim.entities("guard")[0]!;
  const stored = (key: string) => sim.cluster.storage.rows.peek(key)?.value;
  expect(JSON.stringify(stored(keyOf.progress(region)) ?? null)).not.toContain(id);
  x = 0.5;
  await sim.advance(3);
  expect(stored(keyOf.entity(id))).toMatchObject({ input: { x, y: 0 } });
});
