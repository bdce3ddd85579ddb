import { expect, test } from "vitest";
import { simulate } from "../src/testing/index.ts";
import world, { TICK_RATE } from "./support/traders-world.ts";

test("G7: a player whose source dies before it commits the handoff loses at most a second", async () => {
  const sim = simulate(world, { seed: 1, workers: 2 });
  const client = await sim.connect({ token: "0" });
  const place = () => sim.entities("trader")[0];
  const steer = client.onFrame(() => {
    const { x, y } = client.me.latest;
    const angle = Math.atan2(y - 64, x - 64) + 0.3;
    client.me.move({ x: 64 + 40 * Math.cos(angle) - x, y: 64 + 40 * Math.sin(angle) - y });
  });
  let source = place()!.worker;
  await sim.until(() => {
    const held = sim.cluster.residents().find(({ held }) => held);
    if (held && held.worker !== source) return true;
    source = place()?.worker ?? source;
    return false;
  }, 120);
  steer();

  let [age, lostTicks] = [0, 0];
  client.onFrame(() => {
    lostTicks = Math.max(lostTicks, age - client.me.state.age);
    age = client.me.state.age;
  });
  sim.crashWorker(source);
  await sim.advance(5);
  expect(lostTicks).toBeGreaterThan(0);
  expect(lostTicks).toBeLessThanOrEqual(TICK_RATE);
  expect(sim.violations).toEqual([]);
});
