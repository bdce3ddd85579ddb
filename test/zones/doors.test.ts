import { expect, test } from "vitest";
import type { DoorOptions } from "../../src/game/places.ts";
import { box, type Spaces, Yard } from "../support/yard.ts";

/** Each door leads onto the other. */
function house(down: Partial<DoorOptions> = {}): Spaces {
  return {
    land: {
      doors: [{ name: "down", shape: box(6, 12), to: "cellar#stairs", ...down }],
      markers: [
        { name: "top", x: 9, y: 8 },
        { name: "far", x: 500, y: 8 },
      ],
    },
    cellar: {
      doors: [{ name: "up", shape: box(100, 110), to: "land#top" }],
      markers: [{ name: "stairs", x: 105, y: 8, z: -3, heading: 1 }],
    },
  };
}

test("a door leads to its marker in another space, on the same connection", async () => {
  const yard = new Yard(house({ onRequest: true }));
  const ann = await yard.connect();
  const events: string[] = [];
  ann.onStatus((status) => events.push(status));
  ann.onSpace(({ name }) => events.push(name));
  await yard.walk(ann, 7);
  expect(await yard.run(ann, (me) => me.useDoor())).toBe(true);
  expect(ann.me.latest).toEqual({ x: 105, y: 8, z: -3, heading: 1, pitch: 0, roll: 0 });
  expect(events).toEqual(["land", "cellar"]);
});

test("a door on request waits to be asked, by a player who stands in it", async () => {
  const yard = new Yard(house({ onRequest: true }));
  const ann = await yard.connect();
  expect(await yard.run(ann, (me) => me.useDoor())).toBe(false);
  await yard.walk(ann, 7);
  expect(await yard.run(ann, (me) => me.useDoor("up"))).toBe(false);
  expect(ann.space.name).toBe("land");
  await yard.run(ann, (me) => me.useDoor("down"));
  expect(ann.space.name).toBe("cellar");
});

test("a door of 1 cm leads a walker to a marker of the same space", async () => {
  const yard = new Yard(house({ shape: box(6.1, 6.11), to: "land#far" }));
  const ann = await yard.connect();
  await yard.walk(ann, 20);
  expect(ann.me.latest.x).toBeGreaterThanOrEqual(500);
});

test("a door that a player arrives on is disarmed until it steps off, even after a login", async () => {
  const yard = new Yard(house());
  const first = await yard.connect();
  await yard.walk(first, 20);
  await yard.sim.advance(3);
  expect(first.space.name).toBe("cellar");
  expect(first.me.latest.x).toBeLessThan(108);
  await yard.logOut(first);
  const ann = await yard.connect();
  await yard.walk(ann, 111);
  expect(ann.space.name).toBe("cellar");
  await yard.walk(ann, 90);
  await yard.sim.advance(3);
  expect(ann.space.name).toBe("land");
});

test("a player who logs in on a zone with instanceEntry is in a door, and can use it", async () => {
  const properties = { onEnter: "instanceEntry", instanceName: "cellar", locMarker: "stairs" };
  const yard = new Yard({
    ...house(),
    land: { zones: [{ name: "arch", shape: box(6, 12), properties }], markers: [{ name: "top", x: 9, y: 8 }] },
  });
  const first = await yard.connect();
  expect((await first.scene()).doors).toEqual([{ name: "arch", shape: box(6, 12), onRequest: false }]);
  expect(await yard.run(first, (me) => me.door)).toBeNull();
  await yard.run(first, (me) => me.travel("land#top"));
  await yard.logOut(first);
  const ann = await yard.connect();
  expect(await yard.run(ann, (me) => [me.space.name, me.door, me.useDoor()])).toEqual(["land", "arch", true]);
  expect(await yard.run(ann, (me) => [me.space.name, me.door])).toEqual(["cellar", "up"]);
});

test("a door's guard is given the door, and a player whom it refuses stays", async () => {
  const yard = new Yard(house({ guard: "named" }), {
    guards: { named: (who, door) => door?.name === "down" && who.userId === "ann" },
  });
  const [ann, bob] = [await yard.connect(), await yard.connect("bob")];
  await yard.push([ann, bob], 1, 0.7);
  expect([ann.space.name, bob.space.name]).toEqual(["cellar", "land"]);
  expect(bob.me.state.diary).toEqual(["refused guard land down"]);
});

test("a door's capacity counts a player until it travels again", async () => {
  const yard = new Yard(house({ capacity: 2 }));
  const players = await yard.connectAll(5);
  const within = (space: string) => players.filter((player) => player.space.name === space);
  await yard.push(players, 1, 0.7);
  expect(within("cellar")).toHaveLength(2);
  const waiting = within("land");
  for (const { me } of waiting) expect(me.state.diary).toEqual(["refused full land down"]);
  await yard.run(within("cellar")[0]!, (me) => me.travel("land#far"));
  for (const player of waiting) yard.order(player, (me) => me.useDoor());
  await yard.sim.advance(2);
  expect(within("cellar")).toHaveLength(2);
});

test.each(["cellar#nope", "attic"])("a door to %s is a warning, and a player there stays", async (to) => {
  const yard = new Yard(house({ to }));
  expect(yard.warnings).toEqual([expect.stringMatching(/door "down".*leads nowhere.*"(nope|attic)"/)]);
  const ann = await yard.connect();
  await yard.walk(ann, 7);
  expect(await yard.run(ann, (me) => me.useDoor())).toBe(false);
  expect([ann.space.name, yard.errors]).toEqual(["land", []]);
});

test("a journey that cannot begin times out, and the player stays and can walk", async () => {
  const yard = new Yard(house());
  const ann = await yard.connect();
  await yard.sim.advance(1);
  yard.sim.stopStore();
  yard.order(ann, (me) => me.travel("cellar#stairs"));
  await yard.sim.advance(4.5);
  expect(ann.me.state.diary).toEqual([]);
  await yard.sim.advance(1);
  expect(ann.me.state.diary).toEqual(["refused timeout cellar null"]);
  yard.sim.startStore();
  await yard.sim.advance(3);
  await yard.walk(ann, 3);
  expect(ann.space.name).toBe("land");
});

test("doors are for players", async () => {
  const yard = new Yard(house());
  await yard.run(await yard.connect(), (me) => me.spawn("wolf"));
  expect(yard.sim.entities("wolf")).toMatchObject([{ space: "land" }]);
});
