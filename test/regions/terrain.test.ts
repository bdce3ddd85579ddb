import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { TerrainTile } from "marchland/client";
import { expect, test, vi } from "vitest";
import { LIMITS } from "../../src/base/limits.ts";
import type { Packet } from "../../src/protocol/cluster/packet.ts";
import { keyOf } from "../../src/protocol/rows/rows.ts";
import { scratchFolder } from "../support/scratch.ts";
import { withholdCommits } from "../support/withholding.ts";
import { box, Yard } from "../support/yard.ts";

const slope = (x: number, y: number): number => 600 + x / 4 - y / 8;
const rough = (x: number, y: number): number => 50 * Math.sin(x * 12.9898 + y * 78.233);

function terrainFile(size: number, height: (x: number, y: number) => number): string {
  const file = join(scratchFolder(), "ground.r32");
  writeFileSync(
    file,
    Float32Array.from({ length: size * size }, (_, at) => height(at % size, Math.floor(at / size))),
  );
  return file;
}

test("a walker follows the ground in every frame, over borders and from one file to the next", async () => {
  const regions = [
    { name: "West", x: 0, y: 0, size: 256, terrain: terrainFile(256, slope) },
    { name: "East", x: 256, y: 0, size: 512, terrain: terrainFile(512, (x, y) => slope(x + 256, y)) },
  ];
  const yard = new Yard({ land: { regions } });
  const [walker, watcher] = [await yard.connect("ann"), await yard.connect("bob")];
  await yard.run(walker, (me) => me.travel({ x: 244.3, y: 30.6 }));
  await yard.run(watcher, (me) => me.travel({ x: 256, y: 30 }));
  const errors: number[] = [];
  watcher.onFrame(() => {
    for (const { x, y, z } of [walker.me, watcher.entities.get(walker.me.id)!]) {
      errors.push(Math.abs(z - slope(x, y)), Math.abs(walker.heightAt(x, y)! - slope(x, y)));
    }
  });
  await yard.walk(walker, 268);
  expect([walker.region.name, errors.length > 100]).toEqual(["East", true]);
  expect(Math.max(...errors)).toBeLessThan(0.02);
  expect(await yard.run(walker, ({ space }) => space.heightAt(767.9, 100))).toBe(slope(767, 100));
});

test("a terrain of the wrong size is refused, with both sizes", () => {
  const regions = [{ name: "West", x: 0, y: 0, size: 512, terrain: terrainFile(256, slope) }];
  expect(() => new Yard({ land: { regions } })).toThrow(/is 256 m, unlike its region "West" \(512 m/);
});

test("tiles come nearest first and within the bandwidth, far ones coarsely, and go when they are left behind", async () => {
  const yard = new Yard({ land: { unit: 256, viewRadius: 64, terrain: rough } });
  const player = await yard.connect();
  const start = yard.sim.time;
  const distanceTo = ({ x, y, size }: TerrainTile, at = player.me): number =>
    Math.hypot(Math.max(x - at.x, 0, at.x - x - size), Math.max(y - at.y, 0, at.y - y - size));
  const tiles = new Set<TerrainTile>();
  player.eachTile((tile) => tiles.add(tile) && (() => tiles.delete(tile)));
  await yard.sim.until(
    () => player.heightAt(2, 8) !== null && Math.abs(player.heightAt(2, 8)! - rough(2, 8)) < 0.01,
    0.3,
  );
  await yard.sim.advance(1);
  expect(player.stats.bytesReceived).toBeLessThan(1.3 * LIMITS.terrainBytesPerSecond * (yard.sim.time - start));
  const early = tiles.size;
  await yard.sim.advance(10);
  expect(tiles.size).toBeGreaterThan(2 * early);

  const distances = [...tiles].map((tile) => distanceTo(tile));
  expect(distances).toEqual(distances.toSorted((a, b) => a - b));
  const reach = (step: number) =>
    Math.max(...[...tiles].filter((tile) => tile.step === step).map((t) => distanceTo(t)));
  expect([reach(1) > 64, reach(1) <= 80, reach(4) <= 256, reach(16) > 900]).toEqual([true, true, true, true]);
  expect(player.heightAt(800, 160)).toBeCloseTo(rough(800, 160), 1);

  await yard.run(player, (me) => me.travel({ x: 50_000, y: 0 }));
  expect(Math.max(...[...tiles].map((tile) => distanceTo(tile)))).toBeLessThan(1100);
});

test("only the ground near somebody is computed, and it is let go when they have left", async () => {
  let asked = 0;
  const terrain = (x: number, y: number): number => {
    if (x === 3 && y === 9) asked++;
    if (Math.hypot(x, y) > 2000 && Math.hypot(x - 50_000, y) > 2000) throw new Error("nobody is near");
    return 5;
  };
  const yard = new Yard({ land: { unit: 256, terrain } });
  const player = await yard.connect();
  await yard.sim.advance(2);
  const once = asked;
  await yard.sim.advance(5);
  expect(asked).toBe(once);
  await yard.run(player, (me) => me.travel({ x: 50_000, y: 0 }));
  await yard.sim.advance(90);
  await yard.run(player, (me) => me.travel({ x: 2, y: 8 }));
  expect([asked > once, yard.errors]).toEqual([true, []]);
});

test("edits reach everyone in view, add up across workers, and outlast a crash and a restart", async () => {
  const spaces = { land: { terrain: () => 10 } };
  const yard = new Yard(spaces);
  const players = await yard.connectAll(3);
  for (const [index, player] of players.entries())
    await yard.run(player, (me) => me.travel({ x: 8 + 9 * index, y: 8 }));
  await yard.run(players[0]!, (me) => me.setHeight(box(11.5, 20.5), -3));
  for (let round = 0; round < 5; round++) {
    for (const player of players) yard.order(player, (me) => me.addHeight({ x: 16, y: 4 }, 1));
    await yard.sim.advance(0.3);
  }
  await yard.sim.advance(2);
  const spots = [11, 12, 16, 20, 21];
  const expected = [10, -3, 12, -3, 10];
  for (const player of players) expect(spots.map((x) => player.heightAt(x, 4))).toEqual(expected);
  expect(players.map(({ me }) => me.z)).toEqual([10, -3, 10]);

  yard.sim.crashWorker(yard.sim.entities("hero")[0]!.worker);
  await yard.sim.advance(6);
  expect(await yard.run(players[1]!, ({ space }) => spots.map((x) => space.heightAt(x, 4)))).toEqual(expected);
  const next = await yard.restart(spaces);
  const returned = await next.connect("p1");
  await next.sim.advance(1);
  expect([returned.me.z, ...spots.map((x) => returned.heightAt(x, 4))]).toEqual([-3, ...expected]);
});

test("G4: an edit that is made just past a border counts once, though a crash undoes the crossing", async () => {
  const yard = new Yard({ land: { terrain: () => 10 } });
  const { sim } = yard;
  const ann = await yard.connect();
  await sim.advance(2);
  const { worker, region } = sim.entities("hero")[0]!;
  const { lose } = withholdCommits(sim.cluster, ({ key }) => key === keyOf.region(region));
  yard.order(ann, (me) => me.travel({ x: 20, y: 8 }));
  await sim.until(() => ann.me.latest.x === 20);
  await yard.run(ann, (me) => {
    me.addHeight({ x: 18, y: 4 }, 1);
    me.state.gold++;
  });
  sim.crashWorker(worker);
  lose();
  await sim.advance(8);
  expect(sim.counters.takeovers).toBeGreaterThan(0);
  expect(ann.heightAt(18, 4)! - 10).toBe(ann.me.state.gold - 7);
});

test("a bad edit changes nothing, and says why", async () => {
  const yard = new Yard({ land: { terrain: () => 10 }, flat: {} });
  const player = await yard.connect();
  await expect(yard.run(player, (me) => me.setHeight(me, Number.NaN))).rejects.toThrow(/height.*NaN/);
  await expect(yard.run(player, (me) => me.addHeight(box(0, 1e6, 0, 1e6), 1))).rejects.toThrow(/at most/);
  expect(player.me.z).toBe(10);
  await yard.run(player, (me) => me.travel("flat"));
  await expect(yard.run(player, (me) => me.addHeight(me, 1))).rejects.toThrow(/no terrain/);
  expect([player.space.hasTerrain, player.heightAt(2, 8)]).toEqual([false, null]);
});

test("the tiles that a player has left behind are dropped, and an edit is still there afterwards", async () => {
  const yard = new Yard({ land: { unit: 256, terrain: slope } }, { sim: { workers: 1 } });
  const ann = await yard.connect();
  const { workers, gateways } = yard.sim.cluster;
  const cached = (): number[] => [...workers, ...gateways].map(({ member }) => member!.gauges().terrain_tiles!);
  await yard.run(ann, (me) => me.setHeight({ x: 40, y: 40 }, 7));
  await yard.run(ann, ({ space }) => {
    for (let x = 0; x < 16_000; x += 16) space.heightAt(x, 40);
  });
  expect(cached().map((count, index) => count >= [1000, 20][index]!)).toEqual([true, true]);
  await yard.sim.advance(65);
  expect(Math.max(...cached())).toBeLessThan(5);
  expect(await yard.run(ann, ({ space }) => space.heightAt(40, 40))).toBe(7);
});

test("an edit makes members read its own rows only, and its patch's rows are merged within a poll", async () => {
  const yard = new Yard({ land: { unit: 256, terrain: () => 10 } }, { sim: { workers: 1 } });
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.addHeight(box(-0.5, 127, -0.5, 127), 1));
  const { rows } = yard.sim.cluster.storage;
  const list = vi.spyOn(rows, "list");
  for (let edit = 1; edit <= 20; edit++) {
    yard.order(ann, (me) => me.addHeight({ x: 4, y: 4 }, 1));
    await yard.sim.until(() => ann.heightAt(4, 4) === 11 + edit, 0.5);
  }
  // One poll by the gateway, and one by the worker.
  const listings = list.mock.calls.filter(([indexKeys]) => indexKeys.includes("terrain/land@0,0"));
  expect(listings.length).toBeLessThanOrEqual(2);
  await yard.sim.advance(6);
  expect([ann.heightAt(4, 4), rows.list(["terrain/land@0,0"]).length < 64 + 3]).toEqual([31, true]);
});

test("no edit counts twice or is lost when its announcement is lost, repeated or seconds late", async () => {
  const yard = new Yard({ land: { terrain: () => 0 } }, { sim: { gateways: 2 } });
  const players = await yard.connectAll(3);
  for (const [index, player] of players.entries())
    await yard.run(player, (me) => me.travel({ x: 8 + 16 * index, y: 8 }));
  const { network, timeline } = yard.sim.cluster;
  const send = network.send.bind(network);
  let announcements = 0;
  network.send = (from, to, packet) => {
    const { messages } = packet as Packet;
    const late = { ...(packet as Packet), messages: messages.filter(({ kind }) => kind === "terrain") };
    if (late.messages.length === 0) return send(from, to, packet);
    send(from, to, { ...late, messages: messages.filter((message) => !late.messages.includes(message)) });
    for (const ms of [[], [0, 6000], [700]][announcements++ % 3]!) timeline.after(ms, () => send(from, to, late));
  };
  let made = 0;
  const seen: number[] = [];
  for (const player of players) player.onFrame(() => seen.push(player.heightAt(20, 4)! - made));
  for (let round = 0; round < 40; round++) {
    for (const player of players) yard.order(player, (me) => me.addHeight({ x: 20, y: 4 }, 1));
    made += players.length;
    await yard.sim.advance(0.3);
  }
  await yard.sim.advance(12);
  expect([announcements > 30, Math.max(...seen)]).toEqual([true, 0]);
  expect(players.map((player) => player.heightAt(20, 4))).toEqual([120, 120, 120]);
});
