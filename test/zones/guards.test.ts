import { expect, test } from "vitest";
import { box, noted, type Player, Yard, type YardOptions } from "../support/yard.ts";

const guards: YardOptions["guards"] = { rich: (who) => who.state.gold >= 100 };
const VAULT = noted("vault", box(10, 20), { guard: "rich" });
const REFUSED = "refused guard land vault";

const between = (players: readonly Player[], minX: number, maxX: number): Player[] =>
  players.filter(({ me }) => me.latest.x >= minX && me.latest.x < maxX);

test("a guarded zone is a wall, until the guard says yes", async () => {
  const yard = new Yard({ land: { zones: [VAULT] } }, { guards });
  const ann = await yard.connect();
  await yard.push([ann], 1, 2.5);
  expect(ann.me.latest.x).toBeLessThan(10);
  expect(ann.me.state.diary).toEqual([REFUSED, REFUSED]);
  await yard.run(ann, (me) => (me.state.gold = 100));
  await yard.walk(ann, 12);
  expect(ann.me.state.diary.at(-1)).toBe("enter vault walked");
});

test("refused runs after the step: it sees the player outside the zone, and what it does is kept", async () => {
  const seenAt: number[] = [];
  const refused: YardOptions["refused"] = (me) => {
    seenAt.push(me.x);
    me.move({ x: 0, y: 0 });
    me.face(2);
  };
  const yard = new Yard({ land: { zones: [VAULT] } }, { guards, refused });
  const ann = await yard.connect();
  ann.me.move({ x: 1, y: 0 });
  await yard.sim.until(() => seenAt.length > 0, 5);
  const [{ record }] = yard.sim.cluster.workers.flatMap(({ member }) => member.records({ type: "hero" }));
  expect(seenAt[0]).toBeLessThan(10);
  expect([record.body[0], record.body[3]]).toEqual([seenAt[0], 2]);
});

test("the same guard stops a teleport, and a door that leads inside", async () => {
  const doors = [{ name: "hatch", shape: box(4, 5), to: "land#inside" }];
  const yard = new Yard({ land: { zones: [VAULT], doors, markers: [{ name: "inside", x: 18, y: 8 }] } }, { guards });
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.travel("land#inside"));
  expect(ann.me.latest.x).toBe(2);
  await yard.walk(ann, 6);
  expect(ann.me.latest.x).toBeLessThan(10);
  expect(ann.me.state.diary).toEqual([REFUSED, REFUSED]);
});

test("the same guard stops a spawn and a login, which go to the space's entry", async () => {
  const yard = new Yard(
    { land: { zones: [VAULT] } },
    {
      guards,
      join: ({ id }, enter) =>
        enter("hero", { at: { space: "land", x: 12, y: 8 }, state: { gold: id === "ann" ? 100 : 0 } }),
    },
  );
  const [ann, bob] = [await yard.connect(), await yard.connect("bob")];
  expect([ann.me.latest.x, bob.me.latest.x]).toEqual([12, 0]);
  await yard.run(ann, (me) => (me.state.gold = 0));
  await yard.logOut(ann);
  expect((await yard.connect()).me.latest.x).toBe(0);
});

test("a space's guard stops a journey, and a login when there is nowhere else", async () => {
  const yard = new Yard({ land: {}, club: { guard: "rich" } }, { guards });
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.travel("club"));
  expect([ann.space.name, ann.me.state.diary]).toEqual(["land", ["refused guard club null"]]);
  await expect(new Yard({ land: { guard: "rich" } }, { guards }).connect()).rejects.toMatchObject({ code: "refused" });
});

test("a guard that throws, or that the world lacks, lets nobody by", async () => {
  const broken = (): boolean => {
    throw new Error("no luck");
  };
  const zones = [VAULT, noted("west", box(-9, 0), { guard: "nope" })];
  const yard = new Yard({ land: { zones } }, { guards: { rich: broken } });
  const ann = await yard.connect();
  await yard.push([ann], 1, 1.5);
  await yard.push([ann], -1, 1.5);
  expect(new Set(ann.me.state.diary)).toEqual(new Set([REFUSED, "refused guard land west"]));
  expect(yard.errors[0]).toBe("guards.rich failed: no luck");
  expect(yard.warnings).toEqual([expect.stringMatching(/"west".*"nope"/)]);
});

test("guards and capacities are for players only", async () => {
  const properties = { guard: "rich", capacity: 1, onEnter: "beasts" };
  const yard = new Yard({ land: { zones: [{ name: "den", shape: box(4, 15), properties }] } }, { guards });
  await yard.run(await yard.connect(), (me) => [me.spawn("wolf"), me.spawn("wolf")]);
  expect(yard.seen).toEqual(["wolf enter den walked", "wolf enter den walked"]);
});

test("a slow login hook on two gateways lets in as many as the space holds, and no more", async () => {
  const yard: Yard = new Yard(
    { land: { capacity: 10 } },
    {
      sim: { gateways: 2 },
      join: (_, enter) => new Promise((resolve) => yard.sim.cluster.timeline.after(2000, () => resolve(enter("hero")))),
    },
  );
  const calls = Array.from({ length: 15 }, (_, i) => yard.sim.cluster.call({ token: `p${i}` }).joined);
  const settled = Promise.allSettled(calls);
  await yard.sim.advance(12);
  const outcomes = await settled;
  const inside = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? outcome.value : []));
  const codes = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? outcome.reason.code : []));
  expect([inside.length, yard.sim.entities("hero").length]).toEqual([10, 10]);
  expect(codes).toEqual(Array(5).fill("full"));

  inside[0]!.close();
  await yard.sim.advance(1);
  await yard.connect("late");
  await expect(yard.connect("later")).rejects.toMatchObject({ code: "full" });
});

test("a full zone is a wall from both its regions, until someone leaves", async () => {
  const yard = new Yard({ land: { zones: [noted("booth", box(10, 200), { capacity: 2 })] } });
  const players = await yard.connectAll(6);
  const [west, east] = [players.slice(0, 3), players.slice(3)];
  for (const player of east) yard.order(player, (me) => me.travel({ x: 208, y: 8 }));
  await yard.sim.advance(2);
  for (const { me } of east) me.move({ x: -1, y: 0 });
  await yard.push(west, 1, 2);
  await yard.push(east, -1, 0);
  const inside = between(players, 10, 200);
  const outside = players.filter((player) => !inside.includes(player));
  expect(inside).toHaveLength(2);
  for (const { me } of outside) expect(me.state.diary).toContain("refused full land booth");

  await yard.run(inside[0]!, (me) => me.travel({ x: -50, y: 8 }));
  for (const player of outside) yard.order(player, (me) => me.travel({ x: 100, y: 8 }));
  await yard.sim.advance(2);
  expect(between(players, 10, 200)).toHaveLength(2);
});

test("a player who walks out of a zone gives up its place", async () => {
  const yard = new Yard({ land: { zones: [noted("booth", box(4, 12), { capacity: 1 })] } });
  const [ann, bob] = [await yard.connect(), await yard.connect("bob")];
  await yard.walk(ann, 13);
  await yard.walk(bob, 6);
  expect(bob.me.state.diary).toEqual(["enter booth walked"]);
});

test("a player can walk into two zones with capacities at one step", async () => {
  const zones = ["inner", "outer"].map((name) => noted(name, box(4, 12), { capacity: 1 }));
  const yard = new Yard({ land: { zones } });
  const ann = await yard.connect();
  await yard.walk(ann, 6);
  expect(ann.me.state.diary).toEqual(["enter inner walked", "enter outer walked"]);
});

test("a zone that is set around players does not count them", async () => {
  const yard = new Yard({ land: {} });
  const [ann, bob] = [await yard.connect(), await yard.connect("bob")];
  await yard.run(ann, (me) => me.setZone(noted("booth", box(0, 9), { capacity: 1 })));
  for (const { me } of [ann, bob]) expect(me.state.diary).toEqual(["enter booth added"]);
});

test("G10: an async guard that rejects keeps the player out, and is logged", async () => {
  const rich = () => Promise.reject(new Error("the database is down"));
  const yard = new Yard({ land: { zones: [VAULT] } }, { guards: { rich: rich as never } });
  const ann = await yard.connect();
  await yard.push([ann], 1, 2);
  expect(ann.me.latest.x).toBeLessThan(10);
  expect(yard.sim.logs.map(({ message }) => message).join()).toContain("guards.rich failed: it must not be async");
});

test("G10: a journey to a height that the wire cannot carry is an error, and nobody is cut off", async () => {
  const yard = new Yard({ land: {} });
  const [ann, bob] = [await yard.connect("ann"), await yard.connect("bob")];
  await expect(yard.run(ann, (me) => me.travel({ x: 1, y: 8, z: 1e20 }))).rejects.toThrow("a place's z must be");
  expect([ann.status, bob.status]).toEqual(["connected", "connected"]);
});

test("a view that would wake thousands of regions is refused at start-up", () => {
  expect(() => new Yard({ land: { unit: 8, viewRadius: 1024 } })).toThrow("must be at least 64 for its radii, not 8");
});
