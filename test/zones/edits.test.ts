import { expect, test } from "vitest";
import { box, noted, type Player, Yard } from "../support/yard.ts";

/** Players 100 m apart along x, from x = 2, on more than one worker. */
async function spread(yard: Yard, count: number): Promise<Player[]> {
  const players = await yard.connectAll(count);
  for (const [i, player] of players.entries()) yard.order(player, (me) => me.travel({ x: 2 + 100 * i, y: 8 }));
  await yard.sim.advance(2);
  expect(new Set(yard.sim.entities("hero").map(({ worker }) => worker)).size).toBeGreaterThan(1);
  return players;
}

test("G5: a zone is set, reshaped and removed on every worker", async () => {
  const yard = new Yard({ land: {} }, { sim: { gateways: 2 } });
  const players = await spread(yard, 6);
  const storm = (from: number, to: number) => ({ ...noted("storm", box(from, to)), features: { pvp: true } });
  const pvp = (): number[] => players.map(({ environment }) => Number(environment.pvp));

  await yard.run(players[0]!, (me) => me.setZone(storm(50, 350)));
  expect(pvp()).toEqual([0, 1, 1, 1, 0, 0]);
  await yard.run(players[5]!, (me) => me.setZone(storm(250, 450)));
  expect(pvp()).toEqual([0, 0, 0, 1, 1, 0]);
  await yard.run(players[2]!, (me) => me.removeZone("storm"));
  expect(pvp()).toEqual([0, 0, 0, 0, 0, 0]);

  const once = ["enter storm added", "leave storm removed"];
  expect(players.map(({ me }) => me.state.diary)).toEqual([[], once, once, once, once, []]);
});

test("G5: removing one of the map's zones is a leave, which is given the zone as it was", async () => {
  const shapes: unknown[] = [];
  const yard = new Yard(
    { land: { zones: [noted("hall", box(0, 9), { onLeave: "note, look" })] } },
    { triggers: { look: { leave: (_, zone) => shapes.push(zone.shape) } } },
  );
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.removeZone("hall"));
  expect(ann.me.state.diary).toEqual(["enter hall spawned", "leave hall removed"]);
  expect(shapes).toEqual([box(0, 9)]);
  expect(await yard.run(ann, (me) => me.space.zone("hall"))).toBeUndefined();
});

test("G5: a zone that is replaced by one without triggers still gives its leave", async () => {
  const yard = new Yard({ land: { zones: [noted("hall", box(0, 9))] } });
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.setZone({ name: "hall", shape: box(50, 60) }));
  expect(ann.me.state.diary).toEqual(["enter hall spawned", "leave hall removed"]);
});

test("G5: a zone that gains triggers around a player gives the enter before any leave", async () => {
  const yard = new Yard({ land: { zones: [{ name: "hall", shape: box(0, 9), properties: { capacity: 5 } }] } });
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.setZone(noted("hall", box(0, 9))));
  await yard.walk(ann, 10);
  expect(ann.me.state.diary).toEqual(["enter hall added", "leave hall walked"]);
});

test("of one handler's changes the last counts, and of a handler that throws, none", async () => {
  const yard = new Yard({ land: {} });
  const ann = await yard.connect();
  await yard.run(ann, (me) => {
    for (let x = 20; x <= 40; x++) me.setZone({ name: "a", shape: box(x, 50) });
  });
  const both = yard.run(ann, (me) => {
    me.removeZone("a");
    me.setZone(noted("b", box(0, 9), { onEnter: "nope" }));
  });
  await expect(both).rejects.toThrow('"nope"');
  expect(await yard.run(ann, (me) => me.space.findZones({}, { parts: "shape" }))).toEqual([
    { name: "a", shape: box(40, 50) },
  ]);
  expect(yard.rowsAbout("zones/land")).toHaveLength(1);
});

test("changes to zones survive a restart", async () => {
  const spaces = { land: { zones: [noted("old", box(0, 9))] } };
  const first = new Yard(spaces);
  const before = await first.connect();
  await first.run(before, (me) => {
    me.removeZone("old");
    me.setZone({ ...noted("new", box(0, 9)), features: { toll: 4 } });
  });
  await first.logOut(before);

  const second = await first.restart(spaces);
  const ann = await second.connect();
  expect(ann.environment.toll).toBe(4);
  expect(await second.run(ann, (me) => me.space.findZones({}, { result: "names" }))).toEqual(["new"]);
  expect(second.seen).toEqual(["hero enter new connected"]);
});

test("G5: a zone that a new map lacks is left by a player who was in it at the stop", async () => {
  const first = new Yard({ land: { zones: [noted("old", box(0, 9))] } });
  await first.connect();
  await first.sim.advance(1);
  const second = await first.restart({ land: { unit: 32, zones: [noted("new", box(0, 9))] } });
  const ann = await second.connect();
  await second.sim.advance(1);
  expect(ann.me.state.diary).toEqual(["enter old spawned", "leave old removed", "enter new added"]);
});

test("a zone that is set in an instance is that instance's alone", async () => {
  const yard = new Yard({ land: {}, crypt: { instance: true } });
  const players = await yard.connectAll(2);
  for (const player of players) await yard.run(player, (me) => me.travel("crypt"));
  await yard.run(players[0]!, (me) => me.setZone(noted("trap", box(-5, 5, -5, 5))));
  expect(players.map(({ me }) => me.state.diary)).toEqual([["enter trap added"], []]);
});

// Whether a player is looked at just before a poll depends on when its client repeats its input.
test.each([0, 1, 2, 3])(
  "one who stands still keeps a change to the zones while the store is slow: %d",
  async (ticks) => {
    const zones = [{ name: "wilds", shape: box(0, 9), features: { pvp: true } }];
    const yard = new Yard({ land: { zones } }, { sim: { workers: 1 } });
    const ann = await yard.connect();
    await yard.sim.advance(0.05 * ticks);
    await yard.walk(ann, 3);
    await yard.run(ann, (me) => me.removeZone("wilds"));
    const { storage, timeline } = yard.sim.cluster;
    const query = storage.query.bind(storage);
    const seen = new Set([ann.environment.pvp]);
    ann.onEnvironment(({ pvp }) => void seen.add(pvp));
    storage.query = (_reader, _ask, done) => timeline.after(7000, () => done(null));
    await yard.sim.advance(30);
    storage.query = query;
    await yard.sim.advance(8);
    expect([...seen]).toEqual([false]);
  },
);

test("a change to a zone rewrites no entity that it does not touch, and a recovery knows what a walker had seen", async () => {
  const yard = new Yard({ land: { unit: 256 } });
  const ann = await yard.connect();
  const { cluster } = yard.sim;
  const chest = await yard.run(ann, (me) => me.spawn("chest"));
  const bob = await yard.connect("bob");
  bob.me.move({ x: 0.05, y: 0 });
  await yard.sim.advance(2);
  const written: string[] = [];
  cluster.storage.watchers.add(({ changes }) => written.push(...changes.map(({ key }) => key)));
  await yard.run(ann, (me) => me.setZone(noted("far", box(-90, -80))));
  expect(written.filter((key) => [chest, bob.me.id].some((id) => key === `entity/${id}`))).toEqual([]);
  const [edit] = cluster.storage.rows.list(["zones/land"]);
  expect(cluster.recoverable(bob.me.id)!.whereabouts.zonesAsOfMs).toBe((edit!.value as { ms: number }).ms);
});

test("a recovery does not credit a player whose gateway died during its login with having seen a change", async () => {
  const yard = new Yard({ land: {} });
  const { sim } = yard;
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.setZone(noted("far", box(12, 14))));
  const arrived: string[] = [];
  const claimed = new Set<number>();
  sim.cluster.storage.watchers.add(({ changes }) => {
    for (const { key, put } of changes) {
      if (!put?.indexKey.startsWith("to/") || arrived.length > 0) continue;
      arrived.push(key.slice("entity/".length));
      sim.crashGateway(0);
    }
    for (const id of arrived) claimed.add(sim.cluster.recoverable(id)!.whereabouts.zonesAsOfMs);
  });
  await yard.connect("bob").catch(() => {});
  await sim.advance(5);
  expect([...claimed]).toEqual([0]);
});
