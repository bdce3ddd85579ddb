import { expect, test } from "vitest";
import { defineGame, entity, t, walk } from "../../src/index.ts";
import { defineSetup } from "../../src/server/index.ts";
import { simulate } from "../../src/testing/index.ts";
import { withholdCommits } from "../support/withholding.ts";

const SPEED = 5;

const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { homecomings: t.u32() },
      movement: walk({ speed: SPEED }),
      actions: { home: {} },
    }),
  },
});
const setup = defineSetup(game, { spaces: { land: { unit: 1024 } } });
const HOME = { space: "land", x: 300, y: 300 };
const world = setup.world({
  entities: [
    setup.entity("hero", {
      actions: {
        home: (me) => {
          me.state.homecomings++;
          me.travel(HOME);
        },
      },
    }),
  ],
  join: (_user, enter) => enter("hero", { at: HOME }),
});

/** A player walks east in a region that it will not leave, on one of two workers. */
async function walking() {
  const sim = simulate(world, { seed: 1, workers: 2 });
  const { me } = await sim.connect();
  me.move({ x: 1, y: 0 });
  await sim.advance(2);
  const written: string[] = [];
  sim.cluster.storage.watchers.add(({ changes }) =>
    written.push(...changes.flatMap(({ key, put }) => (put ? key : []))),
  );
  const hero = () => sim.entities()[0]!;
  const progress = () => [...sim.cluster.storage.rows.rows()].filter(({ key }) => key.startsWith("progress/"));
  async function crash() {
    sim.crashWorker(hero().worker);
    await sim.until(() => sim.counters.takeovers > 0 && sim.entities().length > 0);
  }
  return { sim, me, hero, written, progress, crash };
}

test("a walker's own row is written once for each cell that it crosses, however often it turns", async () => {
  const { sim, me, written } = await walking();
  for (let turn = 0; turn < 60; turn++) {
    me.move({ x: 1, y: turn % 2 === 0 ? 0.1 : -0.1 });
    await sim.advance(0.5);
  }
  const count = (prefix: string) => written.filter((key) => key.startsWith(prefix)).length;
  expect(count("entity/")).toBeOneOf([4, 5]);
  expect(count("progress/")).toBeGreaterThanOrEqual(35);
});

test("G7: a crash costs a walker at most a second, though its own row is older", async () => {
  const { sim, hero, progress, crash } = await walking();
  await sim.advance(3);
  const { id, x } = hero();
  expect(sim.cluster.storage.rows.peek(`entity/${id}`)).toMatchObject({
    value: { body: { 0: expect.toSatisfy((stored: number) => stored < x - 2 * SPEED) } },
  });
  await crash();
  expect(hero().x).toBeGreaterThanOrEqual(x - SPEED);
  expect(progress()).toEqual([]);
});

test("G1: progress that comes late from an earlier owner is refused", async () => {
  const { sim, hero, progress, crash } = await walking();
  const { address } = sim.cluster.workers[hero().worker]!;
  const { withheld, release } = withholdCommits(sim.cluster, (_, writer) => writer === address);
  await sim.until(() => withheld.length > 0);
  await crash();
  await sim.until(() => progress().length > 0);
  const before = progress();
  release();
  await sim.advance(0.05);
  expect(progress()).toEqual(before);
});

test("G1: so is the first progress that it would have stored", async () => {
  const { sim, me, hero, progress, crash } = await walking();
  me.move({ x: 0, y: 0 });
  await sim.until(() => progress().length === 0);
  const { withheld, release } = withholdCommits(sim.cluster, ({ key }) => key.startsWith("progress/"));
  me.move({ x: 1, y: 0 });
  await sim.until(() => withheld.length > 0);
  const { worker } = hero();
  await crash();
  release();
  await sim.advance(0.05);
  expect([hero().worker, progress()]).toEqual([1 - worker, []]);
});

test("G7: a claim that was held up does not take back the progress that has been stored meanwhile", async () => {
  const { sim, hero, written, progress } = await walking();
  const { workers } = sim.cluster;
  const [owner, rival] = [workers[hero().worker]!, workers[1 - hero().worker]!];
  const { withheld, release } = withholdCommits(sim.cluster, (_, writer) => writer === rival.address);
  rival.enter((member) => member.announceEnd(owner.address));
  await sim.until(() => withheld.length > 0);
  written.length = 0;
  await sim.until(() => written.length > 0);
  expect(written).toEqual([expect.stringMatching(/^region\//), progress()[0]!.key]);
  release();
  await sim.advance(0.01);
  expect(written).toHaveLength(2);
});

test("G4: progress that is older than a player's own row does not take back the action in that row", async () => {
  const { sim, me, hero, written, progress, crash } = await walking();
  await sim.until(() => written.some((key) => key.startsWith("progress/")));
  const [before] = progress();
  me.actions.home({});
  await sim.until(() => written.some((key) => key.startsWith("entity/")));
  expect(progress()).toEqual([before]);
  await crash();
  expect(hero().x).toBeLessThan(HOME.x + SPEED / 2);
  await sim.advance(2);
  expect(me.state.homecomings).toBe(1);
});

test("G7: a region that moves to another worker leaves no progress behind, and loses none", async () => {
  const { sim, hero, progress } = await walking();
  const { worker, x } = hero();
  expect(progress()).toHaveLength(1);
  sim.drainWorker(worker);
  await sim.until(() => sim.entities().length === 0 || hero().worker !== worker);
  await sim.until(() => progress().length === 0);
  await sim.until(() => sim.entities().length > 0);
  expect(hero().x).toBeGreaterThanOrEqual(x);
});
