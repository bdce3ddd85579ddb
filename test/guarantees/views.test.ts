import { expect, test } from "vitest";
import { between, pick, seededRandom } from "../../src/base/random.ts";
import { Meadow, type Player, UNIT, upTo, VIEW_RADIUS } from "../support/meadow.ts";

/** Positions on the wire are rounded to 1/64 m, so an entity this near the rim may be on either side of it. */
const ROUNDING_METRES = 1 / 64;

/** Compares each client with the workers' entities, and gives how many pairs were in view and out of it. */
function expectExactViews({ sim }: Meadow, players: readonly Player[]): [number, number] {
  const all = sim.entities();
  const pairs: [number, number] = [0, 0];
  for (const player of players) {
    const eye = all.find(({ id }) => id === player.me.id)!;
    expect(player.me.latest).toMatchObject({ x: eye.x, y: eye.y });
    expect(eye.state).toMatchObject(player.me.state);
    expect([...player.entities.keys()].filter((id) => !all.some((entity) => entity.id === id))).toEqual([]);
    for (const entity of all) {
      const distance = entity.space === eye.space ? Math.hypot(entity.x - eye.x, entity.y - eye.y) : Infinity;
      if (entity === eye || Math.abs(distance - VIEW_RADIUS) < 2 * ROUNDING_METRES) continue;
      const shown = player.entities.get(entity.id);
      expect(shown !== undefined, `${eye.id} has ${entity.id}, at ${distance} m`).toBe(distance < VIEW_RADIUS);
      pairs[shown ? 0 : 1]++;
      if (!shown || (entity.type !== "hero" && entity.type !== "stone")) continue;
      expect(Math.abs(shown.latest.x - entity.x)).toBeLessThanOrEqual(ROUNDING_METRES);
      expect(Math.abs(shown.latest.y - entity.y)).toBeLessThanOrEqual(ROUNDING_METRES);
      const { gold } = entity.state;
      expect({ ...shown.state }).toEqual(entity.type === "hero" ? { name: entity.state.name, gold } : { gold });
    }
  }
  return pairs;
}

const walks = [
  { seed: 1, workers: 1, delayMs: 0, x: 0, y: 0, storm: false },
  { seed: 2, workers: 3, delayMs: 20, x: 0, y: 0, storm: false },
  { seed: 3, workers: 3, delayMs: 1, x: 400_000 * UNIT, y: -300_000 * UNIT, storm: false },
  { seed: 4, workers: 2, delayMs: 70, x: -6_000_000 * UNIT, y: 6_000_000 * UNIT, storm: false },
  { seed: 5, workers: 3, delayMs: 5, x: 0, y: 0, storm: true },
  { seed: 6, workers: 3, delayMs: 5, x: -250_000 * UNIT, y: -250_000 * UNIT, storm: true },
];

test.each(walks)("G8: views equal brute force after random walks round ($x, $y), seed $seed", async (walk) => {
  const { x, y, storm, ...options } = walk;
  const random = seededRandom(walk.seed);
  const spot = () => ({ x: x + between(random, -30, 30), y: y + between(random, -30, 30) });
  const corner = () => ({ x: x + UNIT * pick(random, [-1, 0, 1])!, y: y + UNIT * pick(random, [-1, 0, 1])! });
  const meadow = new Meadow({ ...options, gateways: 2 });
  const { sim } = meadow;
  await meadow.scatter(x, y);
  const players: Player[] = [];
  for (const n of upTo(6)) players.push(await meadow.join(`p${n}`, spot().x, spot().y));

  function act(player: Player): void {
    const [dice, at, target] = [random(), spot(), corner()];
    const [dx, dy] = [target.x - player.me.latest.x, target.y - player.me.latest.y];
    const length = Math.hypot(dx, dy) || 1;
    if (dice < 0.5) player.me.move({ x: dx / length, y: dy / length });
    else if (dice < 0.6) meadow.order(player, (me) => me.travel({ space: dice < 0.52 ? "cave" : "land", ...target }));
    else if (dice < 0.75) meadow.order(player, (me) => me.spawn("stone", { at, state: { gold: me.state.gold } }));
    else if (dice < 0.85) meadow.order(player, (me) => me.spawn("wolf", { at: target }));
    else if (dice < 0.92) meadow.order(player, (me) => me.state.gold++);
    else {
      const wolf = pick(random, sim.entities("wolf"));
      if (wolf) meadow.tell(player, wolf.id, (me) => me.despawn());
    }
  }

  let [seen, unseen] = [0, 0];
  for (const _ of upTo(4)) {
    const calm = storm ? meadow.storm() : null;
    for (const _ of upTo(12)) {
      players.forEach(act);
      await sim.advance(between(random, 0.1, 0.6));
    }
    calm?.();
    for (const player of players) player.me.move({ x: 0, y: 0 });
    await sim.advance(storm ? 8 : 3);
    const [inView, outOfView] = expectExactViews(meadow, players);
    [seen, unseen] = [seen + inView, unseen + outOfView];
  }
  expect(Math.min(seen, unseen)).toBeGreaterThan(100);
  expect(sim.counters.handoffs).toBeGreaterThan(40);
});

test("G8: far from the origin, a slow walker neither stalls nor shakes", async () => {
  const x = 9_000_000;
  const meadow = new Meadow();
  const [ann, bob] = [await meadow.join("ann", x, x), await meadow.join("bob", x, x + 3)];
  const own: number[] = [];
  const shown: number[] = [];
  ann.onFrame(() => own.push(ann.me.latest.x - x));
  bob.onFrame(() => shown.push(bob.entities.get(ann.me.id)!.latest.x - x));
  ann.me.move({ x: 1 / 1024, y: 0 });
  await meadow.sim.advance(20);
  expect(own.at(-1)).toBeCloseTo((20 * 8) / 1024, 2);
  expect(new Set(own).size).toBeGreaterThan(390);
  expect(shown).toEqual(shown.toSorted((a, b) => a - b));
  expect(Math.abs(shown.at(-1)! - own.at(-1)!)).toBeLessThanOrEqual(ROUNDING_METRES);
});

test("G8: a client that resumes has dropped what went, and gained what came, while it was away", async () => {
  const meadow = new Meadow({ workers: 2, delayMs: 20 });
  const [ann, bob] = [await meadow.join("ann"), await meadow.join("bob")];
  const wolf = await meadow.ask(bob, (me) => me.spawn("wolf"));
  await meadow.sim.until(() => ann.entities.has(wolf));
  meadow.sim.breakConnection(ann);
  meadow.tell(bob, wolf, (me) => me.despawn());
  meadow.order(bob, (me) => me.spawn("stone", { state: { gold: me.state.gold++ } }));
  await meadow.sim.advance(2);
  expect(expectExactViews(meadow, [ann, bob])).toEqual([4, 0]);
});

test("G9: a private field's bytes reach only its owner, and a server field's nobody", async () => {
  const meadow = new Meadow({ workers: 3, gateways: 2 });
  const { sim } = meadow;
  await meadow.scatter();
  const names = ["ann", "bob", "cat"];
  const heard = names.map(() => "");
  const callers = names.map((name, index) =>
    sim.cluster.call({ token: `${name}@3,3` }, (data) => {
      heard[index] += Buffer.from(data).toString("latin1");
    }),
  );
  await sim.advance(2);
  const players = (await Promise.all(callers.map(({ joined }) => joined))) as unknown as Player[];
  for (const player of players) meadow.circle(player, 0, 0);
  const mishaps = [
    () => meadow.order(players[0]!, (me) => me.spawn("wolf", { state: { note: "SERVER-wolf" } })),
    () => callers[1]!.lines.at(-1)!.cut(),
    () => sim.crashWorker(0),
    () => sim.crashGateway(0),
    () => sim.drainWorker(1),
  ];
  for (const [round, mishap] of mishaps.entries()) {
    for (const player of players) {
      meadow.order(player, ({ state, userId }) => {
        Object.assign(state, { name: `PUBLIC-${userId}`, pin: `PRIVATE-${userId}-${round}`, note: `SERVER-${round}` });
      });
    }
    await sim.advance(1.5);
    mishap();
    await sim.advance(4);
  }
  names.forEach((name, index) => {
    const found = (pattern: RegExp) => [...new Set(heard[index]!.match(pattern))].sort();
    expect(found(/PUBLIC-.../g)).toEqual(names.map((each) => `PUBLIC-${each}`));
    expect(found(/PRIVATE-...-\d/g)).toEqual(mishaps.map((_, round) => `PRIVATE-${name}-${round}`));
    expect(found(/SERVER|"note"|"orbit"/g)).toEqual([]);
  });
});

test("G9: a query shows only public fields, on either side of a border", async () => {
  const meadow = new Meadow({ workers: 2 });
  await meadow.scatter();
  const ann = await meadow.join("ann", 2, 2);
  await meadow.join("near", 4, 2);
  await meadow.join("across", -2, 2);
  await meadow.sim.advance(1);
  const states = await meadow.ask(ann, (me) => me.near("hero", 10).map(({ state }) => Object.keys(state).sort()));
  expect(states).toEqual(upTo(2).map(() => ["gold", "name"]));
});
