import { expect, test } from "vitest";
import { regionOfIndexKey } from "../src/protocol/rows/rows.ts";
import { simulate } from "../src/testing/index.ts";
import world, { TICK_RATE } from "./support/traders-world.ts";
import { withholdCommits } from "./support/withholding.ts";

test("G7: a player whose source dies before it commits the handoff loses at most a second", async () => {
  const sim = simulate(world, { seed: 1, workers: 2 });
  const client = await sim.connect({ token: "0" });
  const steer = client.onFrame(() => {
    const { x, y } = client.me.latest;
    const angle = Math.atan2(y - 64, x - 64) + 0.3;
    client.me.move({ x: 64 + 40 * Math.cos(angle) - x, y: 64 + 40 * Math.sin(angle) - y });
  });
  let source = 0;
  const { withheld, lose } = withholdCommits(sim.cluster, ({ put }, writer) => {
    const destination = put?.indexKey.startsWith("to/") && sim.cluster.regionRecord(regionOfIndexKey(put.indexKey)!);
    if (!destination || destination.worker === writer) return false;
    source = sim.cluster.workers.findIndex(({ address }) => address === writer);
    return true;
  });
  await sim.until(() => withheld.length > 0 && sim.cluster.residents().some(({ held }) => held), 120);
  steer();
  lose();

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
