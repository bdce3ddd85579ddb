import { expect, test } from "vitest";
import { Meadow, type MeadowOptions, upTo } from "../support/meadow.ts";

/** A player circles a corner and says 1, 2, 3…, three numbers at a time. `meanwhile` runs before each three. */
async function recite(options: MeadowOptions) {
  const meadow = new Meadow({ workers: 3, gateways: 2, ...options });
  await meadow.scatter();
  const ann = await meadow.join("ann", 5, 0);
  const echoes: number[] = [];
  ann.onEvent("echo", ({ n }) => echoes.push(n));
  meadow.circle(ann, 0, 0, 4);
  let count = 0;
  async function speak(seconds: number): Promise<void> {
    for (const _ of upTo(Math.round(seconds / 0.07))) {
      for (const _ of upTo(3)) ann.me.actions.say({ n: ++count });
      await meadow.sim.advance(0.07);
    }
  }
  async function expectEachOnce(): Promise<void> {
    await meadow.sim.until(() => ann.me.state.said.at(-1) === count, 20);
    await meadow.sim.advance(1);
    expect(ann.me.state.said).toEqual(upTo(count));
    expect(meadow.seen(ann.me.id, "say")).toEqual(upTo(count));
  }
  return { meadow, sim: meadow.sim, ann, echoes, speak, expectEachOnce };
}

test.each([0, 20, 70])(
  "G4: actions apply once each and in order across borders, with %i ms of delay",
  async (delayMs) => {
    const { sim, ann, echoes, speak, expectEachOnce } = await recite({ delayMs });
    const before = sim.counters.handoffs;
    await speak(10);
    await expectEachOnce();
    expect(sim.counters.handoffs - before).toBeGreaterThan(8);
    expect(echoes).toEqual(ann.me.state.said);
  },
);

test.each([1, 2, 3])("G4: while the bus loses, repeats and reorders packets, seed %i", async (seed) => {
  const { meadow, speak, expectEachOnce } = await recite({ seed });
  const calm = meadow.storm();
  await speak(10);
  calm();
  await expectEachOnce();
});

test("G4: across broken connections, and for actions made while there is none", async () => {
  const { sim, ann, speak, expectEachOnce } = await recite({ delayMs: 20 });
  for (const n of upTo(8)) {
    await speak(0.5 + n * 0.07);
    sim.breakConnection(ann);
  }
  await expectEachOnce();
});

test("G4: across the death of a gateway", async () => {
  const { sim, speak, expectEachOnce } = await recite({ delayMs: 20 });
  await speak(1);
  sim.crashGateway(0);
  await speak(3);
  await expectEachOnce();
});

test("G4: across a drain", async () => {
  const { meadow, sim, ann, speak, expectEachOnce } = await recite({ delayMs: 5 });
  await speak(1);
  sim.drainWorker((await meadow.find(ann.me.id, "hero")).worker);
  await speak(3);
  await expectEachOnce();
});

test("G4: after a crash, the surviving history has no action twice or out of order", async () => {
  const { meadow, sim, ann, speak } = await recite({});
  await speak(2);
  sim.crashWorker((await meadow.find(ann.me.id, "hero")).worker);
  await speak(6);
  ann.me.actions.say({ n: 9999 });
  await sim.until(() => ann.me.state.said.at(-1) === 9999);
  const { said } = ann.me.state;
  expect(said).toEqual([...new Set(said)].sort((a, b) => a - b));
  expect(said.length).toBeGreaterThan(Math.floor(7 / 0.07) * 3);
});

test("G4: actions that follow a journey in the same frame apply at its far end", async () => {
  const meadow = new Meadow({ workers: 2 });
  const ann = await meadow.join("ann");
  for (const n of upTo(40)) {
    meadow.order(ann, (me) => me.travel({ space: n % 3 ? "land" : "cave", x: 100 * n, y: 0 }));
    ann.me.actions.say({ n });
  }
  await meadow.sim.until(() => ann.me.state.said.length >= 40 && ann.me.latest.x === 4000, 30);
  expect(meadow.seen(ann.me.id, "say")).toEqual(upTo(40));
});

test("G4: actions sent just before a logout apply", async () => {
  const meadow = new Meadow();
  const ann = await meadow.join("ann");
  for (const n of upTo(50)) ann.me.actions.say({ n });
  await meadow.sim.advance(0.02);
  ann.close();
  await meadow.sim.advance(2);
  expect((await meadow.join("ann")).me.state.said).toEqual(upTo(50));
});
