import type { Direction } from "marchland";
import type { Client } from "marchland/client";
import { type Simulation, simulate } from "marchland/testing";
import { expect, onTestFinished, test } from "vitest";
import type { game } from "./game.ts";
import { berthOf } from "./orbit.ts";
import { NAMES, PLANETS } from "./planets.ts";
import world from "./world.ts";

type Sim = Simulation<typeof game>;
type Explorer = Client<typeof game> & { readonly heard: string[] };

function start(): Sim {
  const sim = simulate(world, { workers: 3 });
  onTestFinished(() => expect([sim.violations, sim.counters.handler_errors ?? 0]).toEqual([[], 0]));
  return sim;
}

async function join(sim: Sim, name: string): Promise<Explorer> {
  const client = Object.assign(await sim.connect({ name }), { heard: [] as string[] });
  client.onEvent("told", ({ text }) => client.heard.push(text));
  await sim.advance(1);
  return client;
}

async function go(sim: Sim, client: Explorer, ...directions: Direction[]): Promise<void> {
  for (const direction of directions) {
    const from = client.room;
    client.me.actions.step({ direction });
    await sim.until(() => client.room !== from);
  }
  await sim.advance(1);
}

const carried = ({ me }: Explorer): number => [...me.state.bag.values()].reduce((sum, count) => sum + count, 0);

function lyingAt({ entities, room }: Explorer): number {
  const here = ({ x, y }: { x: number; y: number }): boolean =>
    Math.floor(x / room!.size) === room!.x && Math.floor(y / room!.size) === room!.y;
  return [...entities.values()].reduce((sum, it) => sum + (it.type === "resource" && here(it) ? it.state.count : 0), 0);
}

test("an explorer gathers, drops and speaks, and another hears it and picks the thing up", async () => {
  const sim = start();
  const [ann, bob] = [await join(sim, "Ann"), await join(sim, "Bob")];
  ann.me.actions.take();
  ann.me.actions.drop();
  ann.me.actions.step({ direction: "down" });
  await go(sim, ann, "n");
  expect(ann.heard.splice(0)).toEqual([
    "There is nothing here to take.",
    "Your bag is empty.",
    "You cannot go that way.",
  ]);

  ann.me.actions.take();
  await sim.until(() => carried(ann) === 1);
  await go(sim, ann, "s");
  ann.me.actions.drop();
  ann.me.actions.say({ text: "For you" });
  await sim.until(() => lyingAt(bob) === 1);
  bob.me.actions.take();
  await sim.until(() => carried(bob) === 1 && lyingAt(bob) === 0);
  expect(ann.heard).toEqual(["You take the flax. You have 1.", "You drop the flax.", 'You say, "For you"']);
  expect(bob.heard).toEqual(['Ann says, "For you"', "You take the flax. You have 1."]);
  expect(carried(ann)).toBe(0);
});

test.each([0, 2, 5, 8, 12])(
  "nothing is doubled when two grab and drop, and a worker dies %i ticks in",
  async (ticks) => {
    const sim = start();
    const both = [await join(sim, "Ann"), await join(sim, "Bob")];
    for (const client of both) await go(sim, client, "n");
    const total = (): number => lyingAt(both[0]!) + carried(both[0]!) + carried(both[1]!);
    const before = total();
    expect(before).toBeGreaterThan(1);
    for (let tick = 0; tick < 30; tick++) {
      for (const { me } of both) me.actions[tick % 4 === 3 ? "drop" : "take"]();
      if (tick === ticks) sim.crashWorker(sim.entities("explorer")[0]!.worker);
      await sim.advance(0.05);
    }
    await sim.advance(15);
    expect(total()).toBe(before);
  },
);

test("shuttles reach all nine planets, and each has its own land, resources and creatures", async () => {
  const sim = start();
  const ann = await join(sim, "Ann");
  const lands = new Set<string>();
  for (const name of NAMES) {
    await go(sim, ann, "up");
    const { x, y } = berthOf(name);
    while (ann.room!.x !== x) await go(sim, ann, ann.room!.x < x ? "e" : "w");
    while (ann.room!.y !== y) await go(sim, ann, ann.room!.y < y ? "n" : "s");
    await go(sim, ann, "down");
    expect([ann.space.name, ann.room!.biome.name, ann.room!.exits.length]).toEqual([name, "launch pad", 9]);

    const namesOf = (type: string): string[] =>
      [...ann.entities.values()].filter((it) => it.type === type).map(({ state }) => state.name);
    expect(Object.values(PLANETS[name].resources)).toContain(namesOf("resource")[0]);
    expect(PLANETS[name].creatures).toContain(namesOf("creature")[0]);
    const row = Array.from({ length: 33 * 33 }, (_, at) => ann.biomeAt((at % 33) - 16, Math.floor(at / 33) - 16)!.name);
    lands.add([...new Set(row)].sort().join());
  }
  expect(lands.size).toBe(9);
});
