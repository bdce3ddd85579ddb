import { readdirSync, readFileSync } from "node:fs";
import type { Client } from "marchland/client";
import { type SimulateOptions, type Simulation, simulate } from "marchland/testing";
import { expect, onTestFinished, test } from "vitest";
import { typeErrors } from "../../test/support/compile.ts";
import { arrow, feeFor } from "./archery.ts";
import type { game } from "./game.ts";
import { hero } from "./hero.ts";
import { loot } from "./loot.ts";
import { DEN_GATE, FOREST, TOWN } from "./places.ts";
import { setup } from "./setup.ts";
import { wolf } from "./wolf.ts";
import world from "./world.ts";

type Sim = Simulation<typeof game>;
type Player = Client<typeof game>;
type Point = { x: number; y: number };

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
const apart = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);

function start(options: SimulateOptions, played = world): Sim {
  const sim = simulate(played, options);
  onTestFinished(() => expect([sim.violations, sim.counters.handler_errors ?? 0]).toEqual([[], 0]));
  return sim;
}

function head({ me }: Player, to: Point): void {
  me.move(apart(me, to) < 1 ? { x: 0, y: 0 } : { x: to.x - me.x, y: to.y - me.y });
}

/** Shoots the nearest wolf, and else gathers loot, and else makes for the goal. */
function hunt(player: Player, goal: Point, gathers = true): void {
  const { me, entities } = player;
  const nearest = (type: string) =>
    [...entities.values()]
      .filter((it) => it.type === type && apart(it, me) < 12)
      .sort((a, b) => apart(a, me) - apart(b, me))[0];
  const [prey, prize] = [nearest("wolf"), gathers ? nearest("loot") : undefined];
  if (prey) me.actions.shoot({ heading: Math.atan2(prey.y - me.y, prey.x - me.x) });
  if (prize) me.actions.take();
  head(player, prize ?? goal);
}

test.each([
  [1, "gathers its loot"],
  [2, "leaves its loot behind"],
])(
  "gold is conserved through hunts, trades and faults, with seed %i and a den that closes after its party %s",
  async (seed, habit) => {
    const sim = start({ seed, workers: 3, gateways: 2 });
    const players: Player[] = [];
    for (const name of ["Ann", "Bob", "Cat", "Dan"]) players.push(await sim.connect({ name }));
    const [ann, bob, cat, dan] = players as [Player, Player, Player, Player];
    const gathers = habit === "gathers its loot";
    let sales = 0;
    for (const player of players) player.onEvent("told", ({ text }) => text.startsWith("You sell") && sales++);
    for (const { me } of [cat, dan]) me.actions.party({ name: "red" });

    /** The gold on the floor of each den when it was last awake, which is what goes when it closes. */
    const floors = new Map<string, number>();
    const lying = (space: string) =>
      sum(sim.entities("loot").map((it) => (it.space === space && it.state.name === "gold" ? it.state.count : 0)));
    const play = async (seconds: number, act: (turn: number) => void) => {
      for (let turn = 0; turn < seconds * 4; turn++) {
        act(turn);
        await sim.advance(0.25);
        for (const { space } of sim.entities("landmark")) if (space !== "frontier") floors.set(space, lying(space));
      }
    };
    const trade = (seller: Player, buyer: Player, turn: number) => {
      if (turn % 3 === 0) seller.me.actions.sell({ to: buyer.me.id, item: "potion", count: 1, price: 1 + (turn % 5) });
      buyer.me.actions.buy();
    };
    const busy = (turn: number) => {
      // They keep to either side of the border at x = 0, so that their trades cross it.
      hunt(ann, { x: -4, y: FOREST.y });
      hunt(bob, { x: 4, y: FOREST.y });
      for (const player of [cat, dan]) hunt(player, player.space.name === "den" ? { x: 24, y: 33 } : DEN_GATE, gathers);
      for (const [a, b] of [
        [ann, bob],
        [bob, ann],
        [cat, dan],
        [dan, cat],
      ] as const)
        trade(a, b, turn);
    };
    await play(10, busy);
    expect([cat.space.name, dan.space.instanceId]).toEqual(["den", cat.space.instanceId]);
    // The counter of closed instances misses one whose commit had no answer.
    const denRows = () =>
      [...sim.cluster.storage.rows.rows()].filter(({ key, indexKey }) => `${key} ${indexKey}`.includes("den#"));
    expect(denRows()).not.toEqual([]);
    sim.startFaults();
    await play(20, (turn) => {
      busy(turn);
      // On top of the drawn faults, Ann's worker dies just as a trade is under way.
      const victim = sim.entities("hero").find(({ id }) => id === ann.me.id);
      if (turn % 24 !== 3 || !victim) return;
      sim.addWorker();
      sim.crashWorker(victim.worker);
    });
    const goHome = (turn: number) => {
      for (const player of players) {
        if (player.space.name === "frontier") head(player, player.me.x > 13 ? { x: 10, y: 8 } : TOWN);
        // A journey that the faults have timed out leaves its player in the door, who has to step out and in again.
        else if (turn < 4 && player.me.x < 5) head(player, { x: 9, y: 38 });
        else head(player, player.me.y < 33 ? { x: 24, y: 36 } : { x: 3, y: 38 });
      }
    };
    await play(25, goHome);
    sim.heal();
    for (let i = 0; i < 24 && (i < 2 || denRows().length > 0); i++) await play(5, goHome);

    const heroes = sim.entities("hero").map(({ state }) => state);
    const minted = sum(heroes.map(({ bounty }) => bounty));
    expect([heroes.length, denRows()]).toEqual([4, []]);
    expect(Math.min(minted, sales, floors.size)).toBeGreaterThan(0);
    const abandoned = sum([...floors.values()]);
    if (!gathers) expect(abandoned).toBeGreaterThan(0);
    const carried = sum(heroes.map(({ bag }) => bag.gold));
    expect(carried + lying("frontier") + abandoned).toBe(4 * 20 + minted);
  },
);

/** Ann and Bob stand in town, on either side of x = 0, with 50 gold between them. */
const duel = setup.world({
  entities: [hero, wolf, arrow, loot],
  join: ({ name }, enter) =>
    enter("hero", {
      at: { space: "frontier", x: name === "Ann" ? -1 : 1, y: -6 },
      state: { name, bag: { gold: 0, pelt: 2, potion: 0 } },
    }),
  populate: { frontier: (land) => land.spawn("loot", { at: { x: 0.5, y: -6 }, state: { name: "gold", count: 50 } }) },
});

async function meet(): Promise<[Sim, Player, Player]> {
  const sim = start({ workers: 4 }, duel);
  const both = [await sim.connect({ name: "Ann" }), await sim.connect({ name: "Bob" })] as const;
  await sim.until(() => new Set(sim.entities("hero").map(({ worker }) => worker)).size === 2, 30);
  await sim.advance(1);
  return [sim, ...both];
}

const MOMENTS = [0, 40, 80, 120, 180, 250, 320, 400, 500, 650];

test.each(["Ann", "Bob"].flatMap((name) => MOMENTS.map((ms) => [name, ms] as const)))(
  "two who grab one piece of loot are paid once between them, if %s's worker dies %i ms later",
  async (name, ms) => {
    const [sim, ...both] = await meet();
    const heroes = sim.entities("hero");
    expect(heroes[0]!.worker).not.toBe(heroes[1]!.worker);
    // Ann is a tick ahead, so that the payment has to go from the loot's worker to hers.
    both[0].me.actions.take();
    await sim.advance(0.05);
    both[1].me.actions.take();
    await sim.advance(ms / 1000);
    sim.crashWorker(heroes.find(({ state }) => state.name === name)!.worker);
    await sim.advance(5);
    // A grab that the crash undid has left the loot lying.
    for (const { me } of both) me.actions.take();
    await sim.advance(3);
    expect(
      sim
        .entities("hero")
        .map(({ state }) => state.bag.gold)
        .sort(),
    ).toEqual([0, 50]);
    expect(sim.entities("loot")).toEqual([]);
  },
);

test("an offer stands although a dearer one follows, and the smith takes his fee", async () => {
  const [sim, ann, bob] = await meet();
  const then = async (act: () => void) => {
    act();
    await sim.advance(2);
    return [ann, bob].map(({ me }) => [me.state.bag.gold, me.state.bag.pelt]);
  };
  const sell = (price: number) => () => ann.me.actions.sell({ to: bob.me.id, item: "pelt", count: 1, price });
  await then(bob.me.actions.take);
  await then(sell(5));
  await then(sell(45));
  expect([ann.me.state.stats.selling, bob.me.state.stats.offer]).toEqual([
    "1 × pelt for 5 gold, to Bob",
    "1 × pelt for 5 gold, from Ann",
  ]);
  expect(await then(bob.me.actions.buy)).toEqual([
    [5, 1],
    [45, 3],
  ]);
  expect([ann.me.state.stats.selling, bob.me.state.stats.offer]).toEqual(["", ""]);
  expect(await then(bob.me.actions.forge)).toEqual([
    [5, 1],
    [45 - feeFor(0), 1],
  ]);
  expect(bob.me.state.stats.bow).toBe("level 2");
});

test("offers to several buyers all stand, whoever comes too late is refunded, and offers expire", async () => {
  const sim = start({});
  const [ann, bob, cat] = [await sim.connect(), await sim.connect(), await sim.connect()];
  const then = async (act: () => void) => {
    act();
    await sim.advance(2);
    return [ann, bob, cat].map(({ me }) => `${me.state.bag.gold}/${me.state.bag.potion}`).join(" ");
  };
  const sell = (seller: Player, buyer: Player, price: number) => () =>
    seller.me.actions.sell({ to: buyer.me.id, item: "potion", count: 2, price });
  await sim.advance(1);
  for (const act of [sell(ann, bob, 3), sell(ann, cat, 4), sell(cat, bob, 1)]) await then(act);
  expect(cat.me.state.stats.selling).toBe("");
  expect(await then(bob.me.actions.buy)).toBe("23/0 17/4 20/2");
  expect(await then(cat.me.actions.buy)).toBe("23/0 17/4 20/2");
  await then(sell(bob, ann, 1));
  await sim.advance(20);
  expect(await then(ann.me.actions.buy)).toBe("23/0 17/4 20/2");
  expect([ann.me.state.stats.offer, bob.me.state.stats.selling]).toEqual(["", ""]);
});

test("the game compiles, and never mentions how it is run", () => {
  const names = readdirSync(import.meta.dirname).filter((name) => /(?<!\.test)\.ts$/.test(name));
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(`${import.meta.dirname}/${name}`, "utf8")]));
  expect(typeErrors(files)).toEqual([]);
  expect(names.filter((name) => /\b(region|worker|mirror)/i.test(files[name]!))).toEqual([]);
});
