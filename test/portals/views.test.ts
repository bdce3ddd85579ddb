import { expect, test } from "vitest";
import { seededRandom } from "../../src/base/random.ts";
import { type Player, type Spaces, Yard } from "../support/yard.ts";

const QUARTER = Math.PI / 2;
/** Looking east at (10, 8) of the land is looking north from (100, 100) of the garden. */
const spaces = (portal = {}): Spaces => ({
  land: { portals: [{ name: "window", x: 10, y: 8, to: "garden#sill", radius: 12, ...portal }] },
  garden: { markers: [{ name: "sill", x: 100, y: 100, heading: QUARTER }] },
});
const others = (player: Player) => [...player.entities.values()].filter((entity) => entity !== player.me);
const place = (yard: Yard, player: Player, space: string, x: number, y: number) =>
  yard.run(player, (me) => me.travel({ space, x, y }));

test("a portal shows the far side moved and turned, with a flag and only public fields", async () => {
  const yard = new Yard(spaces());
  const [ann, bob] = [await yard.connect(), await yard.connect("bob")];
  await yard.run(bob, (me) => [me.travel({ space: "garden", x: 99, y: 105 }), me.face(Math.PI)]);
  const [shown] = others(ann);
  expect(shown).toMatchObject({ id: bob.me.id, portal: "window", x: 15, y: 9, heading: QUARTER });
  expect([shown!.state, ann.me.portal, others(bob)]).toEqual([{ name: "bob" }, null, []]);
  await yard.run(bob, (me) => Object.assign(me.state, { name: "robert" }));
  expect(shown!.state).toEqual({ name: "robert" });
  await yard.logOut(bob);
  expect(others(ann)).toEqual([]);
});

test("what a portal shows cannot be found by a query", async () => {
  const yard = new Yard(spaces());
  const [ann, bob] = [await yard.connect(), await yard.connect("bob")];
  await place(yard, bob, "garden", 100, 93);
  expect(others(ann)).toMatchObject([{ x: 3, y: 8 }]);
  expect(await yard.run(ann, (me) => me.near("hero", 8))).toEqual([]);
});

test.each([1, 2, 3])("through an opening, a viewer gets exactly what rays through it reach, seed %i", async (seed) => {
  const random = seededRandom(seed);
  const within = (middle: number, half: number) => middle + (2 * random() - 1) * half;
  const chests = Array.from({ length: 150 }, () => ({ x: within(100, 14), y: within(100, 14) }));
  const yard = new Yard(spaces({ opening: 3 }), {
    populate: { garden: (garden) => void chests.map((at) => garden.spawn("chest", { at })) },
  });
  const ann = await yard.connect();
  let seen = 0;
  for (let turn = 0; turn < 12; turn++) {
    const eye = { x: within(5, 7), y: within(8, 6) };
    await place(yard, ann, "land", eye.x, eye.y);
    // Marches from the eye to the chest in small steps, and notes where it passes the window's wall.
    const reached = yard.sim.entities("chest").filter((chest) => {
      const [x, y] = [10 + (chest.y - 100), 8 - (chest.x - 100)];
      if (Math.hypot(x - 10, y - 8) > 12 || Math.hypot(x - eye.x, y - eye.y) > 20 || eye.x >= 10) return false;
      for (let part = 0; part <= 1; part += 1e-5) {
        if (eye.x + (x - eye.x) * part >= 10) return Math.abs(eye.y + (y - eye.y) * part - 8) <= 1.5;
      }
      return false;
    });
    expect(
      others(ann)
        .map(({ id }) => id)
        .sort(),
    ).toEqual(reached.map(({ id }) => id).sort());
    seen += reached.length;
  }
  expect(seen).toBeGreaterThan(40);
});

test("with nobody near it, a portal costs nothing and its far side sleeps", async () => {
  const yard = new Yard(spaces(), { populate: { garden: (garden) => garden.spawn("chest", { at: "garden#sill" }) } });
  const ann = await yard.connect();
  await yard.sim.until(() => others(ann).length === 1);
  await place(yard, ann, "land", 200, 8);
  await yard.sim.advance(20);
  expect(yard.sim.cluster.gateways[0]!.member!.gauges()).toMatchObject({ portals: 0, mirrors: 1 });
  expect(yard.sim.entities("chest")).toEqual([]);
});

test("portals that face each other show each entity once, and nobody to themselves", async () => {
  const yard = new Yard({
    land: {
      markers: [{ name: "west", x: 0, y: 8 }],
      portals: [{ name: "loop", x: 4, y: 8, to: "land#west", bothWays: true }],
    },
  });
  const [ann, bob] = [await yard.connect(), await yard.connect("bob")];
  await place(yard, bob, "land", 24, 8);
  expect(others(ann)).toMatchObject([{ id: bob.me.id, x: 20, portal: "loop" }]);
  // Through the portal twice, he would be in view.
  await place(yard, bob, "land", 28, 8);
  expect(others(ann)).toEqual([]);
  await place(yard, bob, "land", 10, 8);
  expect(others(ann)).toMatchObject([{ x: 10, portal: null }]);
});

test.each([1, 20])(
  "someone watched through a door walks in and out without a blink, at %i ms a packet",
  async (delayMs) => {
    const yard = new Yard(spaces({ opening: 4, door: true, bothWays: true }), { sim: { delayMs } });
    const [ann, bob] = [await yard.connect(), await yard.connect("bob")];
    await place(yard, bob, "garden", 100, 106);
    const [shown, watcher] = [others(ann)[0]!, others(bob)[0]!];
    const history: string[] = [];
    for (const player of [ann, bob])
      player.each(
        "hero",
        ({ state }) =>
          () =>
            history.push(`${state.name} went`),
      );
    let [x, longest] = [shown.x, 0];
    ann.onFrame(() => {
      longest = Math.max(longest, Math.abs(shown.latest.x - x), Math.abs(shown.latest.y - 8));
      x = shown.latest.x;
    });

    bob.me.move({ x: 0, y: -1 });
    await yard.sim.until(() => bob.space.name === "land");
    bob.me.move({ x: -1, y: 0 });
    await yard.sim.until(() => shown.x < 7);
    expect([shown.portal, watcher.portal]).toEqual([null, null]);
    expect(longest).toBeLessThanOrEqual(delayMs === 1 ? 1 : 2);

    await yard.run(bob, (me) => me.move({}));
    await place(yard, bob, "land", 7, 8);
    bob.me.move({ x: 0.2, y: 0 });
    await yard.sim.until(() => bob.space.name === "garden");
    bob.me.move({ x: 0, y: 1 });
    await yard.sim.until(() => shown.x > 13);
    expect([shown.portal, watcher.portal, history]).toEqual(["window", "window", []]);
    expect([ann.entities.get(bob.me.id), bob.entities.get(ann.me.id)]).toEqual([shown, watcher]);
  },
);

test("the back of a portal is no door, and its guard is obeyed", async () => {
  const yard = new Yard(spaces({ opening: 4, door: true, guard: "bobs" }), {
    guards: { bobs: ({ userId }) => userId === "bob" },
  });
  const [ann, bob] = [await yard.connect(), await yard.connect("bob")];
  await yard.walk(ann, 14);
  await place(yard, bob, "land", 14, 8);
  await yard.walk(bob, 6);
  expect([ann.space.name, bob.space.name]).toEqual(["land", "land"]);
  await yard.walk(bob, 14);
  expect(bob.space.name).toBe("garden");
});

test("a portal goes on showing its far side after that side's worker has died", async () => {
  const yard = new Yard(spaces(), { populate: { garden: (garden) => garden.spawn("chest", { at: "garden#sill" }) } });
  const ann = await yard.connect();
  await yard.sim.advance(2);
  yard.sim.crashWorker(yard.sim.entities("chest")[0]!.worker);
  await yard.sim.advance(6);
  expect(others(ann)).toMatchObject([{ type: "chest", x: 10, y: 8, portal: "window" }]);
});

test.each([
  [{ to: "garden" }, /must lead to "space#marker"/],
  [{ door: true }, /needs an opening/],
  [{ to: "https://street.test/" }, /needs the key/],
  [{ radius: -1 }, /the radius must be/],
  [{ twoWay: true }, /has no "twoWay"/],
])("a portal with %j is refused by name", (portal, message) => {
  expect(() => new Yard(spaces(portal))).toThrow(message);
  expect(() => new Yard(spaces(portal))).toThrow('the portal "window" of the space "land"');
});

test("a portal to a marker that is missing is a warning", () => {
  expect(new Yard(spaces({ to: "garden#gate" })).warnings).toEqual([
    expect.stringMatching(/"window".*no marker "gate"/),
  ]);
});
