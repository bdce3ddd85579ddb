// The real servers and clients, in virtual time.
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import world from "./world.ts";

test("a hero walks into the next region, outlives a worker, and is heard only nearby", async () => {
  const sim = simulate(world, { seed: 1, workers: 2, base: import.meta.dirname });
  const [ada, bo] = [await sim.connect({ name: "Ada" }), await sim.connect({ name: "Bo" })];
  const heard: string[] = [];
  bo.onEvent("said", ({ name, text }) => heard.push(`${name}: ${text}`));

  ada.me.move({ x: 1, y: 0 });
  await sim.until(() => ada.me.x > 36);
  ada.me.move({ x: 0, y: 0 });
  await sim.advance(1);
  sim.crashWorker(sim.entities("hero").find(({ id }) => id === ada.me.id)!.worker);
  await sim.advance(5);
  ada.me.actions.say({ text: "Hello" });

  ada.me.move({ x: 1, y: 0 });
  await sim.until(() => ada.me.x > bo.me.x + 22);
  ada.me.actions.say({ text: "Too far" });
  await sim.advance(1);

  expect(heard).toEqual(["Ada: Hello"]);
  expect(sim.violations).toEqual([]);
});
