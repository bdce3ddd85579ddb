// The real servers and clients, in virtual time.
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import world from "./world.ts";

test("two heroes reach for one coin, and one is paid, though a worker dies", async () => {
  const sim = simulate(world, { seed: 1, workers: 2, base: import.meta.dirname });
  const heroes = [(await sim.connect()).me, (await sim.connect()).me];
  await sim.until(() => sim.entities("coin").length > 0);
  const coin = sim.entities("coin")[0]!;

  await sim.until(() => {
    for (const hero of heroes) hero.move({ x: coin.x - hero.x, y: coin.y - hero.y });
    return heroes.every(({ x, y }) => Math.hypot(coin.x - x, coin.y - y) < 0.1);
  }, 30);
  for (const hero of heroes) hero.actions.take();
  await sim.advance(2);
  sim.crashWorker(coin.worker);
  await sim.advance(5);

  expect(heroes.map(({ state }) => state.gold).sort()).toEqual([0, 5]);
  expect(sim.violations).toEqual([]);
});
