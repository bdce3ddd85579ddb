import { defineGame, entity } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";

const game = defineGame({
  entities: {
    hero: entity({ player: true }),
    guard: entity({ persistent: true }),
    post: entity({ persistent: true }),
  },
});

/** A post stands just west of the border at x = 0. The entities of one type look for it from the east, on every tick. */
function border(looker: "hero" | "guard", heroX: number, delayMs: number, seed: number) {
  const found: number[] = [];
  const setup = defineSetup(game, {
    auth: ({ token }) => ({ id: token }),
    spaces: { land: { unit: 64, viewRadius: 60, queryRadius: 10 } },
  });
  const world = setup.world({
    entities: [setup.entity(looker, { tick: (me) => void found.push(me.near("post", 10).length) })],
    join: (_, enter) => enter("hero", { at: { x: heroX, y: 32 } }),
    populate: {
      land: (land) => {
        land.spawn("post", { at: { x: -3, y: 32 } });
        land.spawn("guard", { at: { x: 3, y: 32 } });
      },
    },
  });
  const sim = simulate(world, { workers: 3, delayMs, seed });
  // Regions that are claimed together then begin in different ticks.
  sim.cluster.storage.latencyMs = 25;
  return { sim, found, misses: () => found.filter((count) => count !== 1).length };
}

test.each([1, 40, 80])("a query finds what is over the border just after a move, with %i ms of delay", async (ms) => {
  const { sim, found, misses } = border("guard", 40, ms, ms);
  await sim.connect({ token: "ann" });
  await sim.advance(2);
  found.length = 0;
  for (const type of ["guard", "post", "guard", "guard", "post", "guard"] as const) {
    sim.drainWorker(sim.entities(type)[0]!.worker);
    sim.addWorker();
    await sim.advance(3);
  }
  expect(misses()).toBe(0);
  expect(found.length).toBeGreaterThan(270);
  expect(sim.violations).toEqual([]);
});

test.each([1, 40, 80])("a player's first query finds what wakes over the border, with %i ms of delay", async (ms) => {
  const { sim, found, misses } = border("hero", 3, ms, ms);
  for (let visit = 0; visit < 7; visit++) {
    const ann = await sim.connect({ token: "ann" });
    await sim.advance(1);
    // No query finds an entity that has yet to start, as those of a new world have.
    if (visit === 0) found.length = 0;
    ann.close();
    await sim.advance(15);
    expect(sim.entities()).toEqual([]);
  }
  expect(misses()).toBe(0);
  expect(found.length).toBeGreaterThan(90);
});
