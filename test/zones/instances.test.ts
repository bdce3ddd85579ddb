import { expect, test } from "vitest";
import { box, type Hero, noted, type Player, type Spaces, Yard, type YardOptions } from "../support/yard.ts";

const CLOSING_SECONDS = 20;
const SPACES = {
  land: {},
  crypt: { instance: (who) => who.state.party, closeAfterSeconds: 10, zones: [noted("tomb", box(-5, 5, -5, 5))] },
  home: { instance: true, persistent: true },
} satisfies Spaces;
const furnish: NonNullable<YardOptions["populate"]>[string] = (space) => {
  space.spawn("chest", { at: { x: 1, y: 1 } });
  space.spawn("chest", { at: { x: 900, y: 1 } });
};
const OPTIONS: YardOptions = { populate: { crypt: furnish, home: furnish } };

const chestsOf = ({ entities }: Player): string[] => [...entities.keys()].filter((id) => id.startsWith("chest"));
const smash = (me: Hero): void => me.send(me.nearest("chest", 5)!.id, "smash");

const keyOf = (yard: Yard, player: Player) => yard.run(player, (me) => me.space.instance);

test("many who arrive at once from different workers get exactly one instance for each key", async () => {
  const yard = new Yard(SPACES, { ...OPTIONS, sim: { gateways: 2 } });
  const players = await yard.connectAll(12);
  for (const [i, player] of players.entries()) {
    yard.order(player, (me) => {
      me.state.party = i % 2 ? "blue" : "red";
      me.travel({ x: 100 * i, y: 8 });
    });
  }
  await yard.sim.advance(2);
  expect(new Set(yard.sim.entities("hero").map(({ worker }) => worker)).size).toBeGreaterThan(1);
  for (const player of players) yard.order(player, (me) => me.travel("crypt"));
  await yard.sim.advance(3);
  expect(yard.sim.counters.instances_opened).toBe(2);
  for (const [i, player] of players.entries()) {
    expect([player.space.name, await keyOf(yard, player)]).toEqual(["crypt", i % 2 ? "blue" : "red"]);
    expect([player.entities.size, chestsOf(player)]).toEqual([7, chestsOf(players[i % 2]!)]);
  }
  expect(chestsOf(players[0]!)).not.toEqual(chestsOf(players[1]!));
});

test("an instance is chosen by name, and inside it the template's name means that instance", async () => {
  const yard = new Yard(SPACES);
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.travel("crypt", { instance: "raid #7/語" }));
  await yard.run(ann, (me) => me.travel({ space: "crypt", x: 3, y: 3 }));
  expect(await yard.run(ann, (me) => [me.space.name, me.space.instance, me.x])).toEqual(["crypt", "raid #7/語", 3]);
  await yard.run(ann, (me) => me.travel("crypt", { instance: "a@1,2" }));
  expect(await keyOf(yard, ann)).toBe("a@1,2");
  expect(ann.me.state.diary).toEqual(["enter tomb travelled", "leave tomb travelled", "enter tomb travelled"]);
});

test("naming the instance that one is in moves within it", async () => {
  const yard = new Yard(SPACES);
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.travel("crypt"));
  await yard.run(ann, (me) => me.travel({ space: "crypt", x: 3, y: 3 }, { instance: "red" }));
  expect([ann.me.latest.x, ann.me.state.diary]).toEqual([3, ["enter tomb travelled"]]);
});

test("what cannot be an instance, or enter one, is an error", async () => {
  const yard = new Yard(SPACES);
  const ann = await yard.connect();
  await expect(yard.run(ann, (me) => me.travel("land", { instance: "a" }))).rejects.toThrow("no instances");
  await expect(yard.run(ann, (me) => me.travel("crypt", { instance: "" }))).rejects.toThrow("key must be");
  await expect(yard.run(ann, (me) => me.spawn("wolf", { at: "crypt" }))).rejects.toThrow("only a player");
  await yard.run(ann, (me) => {
    me.state.party = "";
    me.travel("crypt");
  });
  expect([ann.space.name, yard.errors.at(-1)]).toEqual(["land", expect.stringContaining("spaces.crypt.instance")]);
});

test("an empty instance closes, leaves nothing in the store, and opens afresh", async () => {
  const yard = new Yard(SPACES, OPTIONS);
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.travel("crypt"));
  await yard.run(ann, (me) => {
    smash(me);
    me.spawn("chest", { at: { x: -400, y: 0 } });
    me.setZone(noted("trap", box(-1, 1, -1, 1), { capacity: 3 }));
  });
  await yard.sim.advance(CLOSING_SECONDS);
  expect([yard.sim.counters.instances_closed, chestsOf(ann)]).toEqual([0, []]);
  await yard.run(ann, (me) => me.travelBack());
  await yard.sim.until(() => yard.sim.counters.instances_closed === 1, CLOSING_SECONDS);
  await yard.sim.advance(CLOSING_SECONDS);
  expect([...yard.rowsAbout("crypt"), ...yard.rowsAbout("entity/chest")]).toEqual([]);

  await yard.run(ann, (me) => me.travel("crypt"));
  expect(chestsOf(ann)).toHaveLength(1);
  expect(await yard.run(ann, (me) => me.space.zone("trap"))).toBeUndefined();
});

test("a persistent instance keeps its contents while empty, and is populated once", async () => {
  const yard = new Yard(SPACES, OPTIONS);
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.travel("home"));
  expect(await keyOf(yard, ann)).toBe(ann.me.id);
  const own = await yard.run(ann, (me) => {
    smash(me);
    return me.spawn("chest");
  });
  await yard.run(ann, (me) => me.travelBack());
  await yard.sim.advance(2 * CLOSING_SECONDS);
  expect(yard.sim.entities("chest")).toEqual([]);
  await yard.run(ann, (me) => me.travel("home"));
  expect(chestsOf(ann)).toEqual([own]);
});

test("an instance holds its capacity, and another key has its own", async () => {
  const yard = new Yard({ land: {}, crypt: { ...SPACES.crypt, capacity: 2 } });
  const players = await yard.connectAll(4);
  for (const [i, player] of players.entries()) {
    yard.order(player, (me) => me.travel("crypt", { instance: i < 3 ? "a" : "b" }));
  }
  await yard.sim.advance(2);
  const keys = [];
  for (const player of players) keys.push(await keyOf(yard, player));
  expect(keys.sort()).toEqual(["a", "a", "b", null]);
  expect(yard.seen).toContain("hero refused full crypt null");
});

test("return points are a stack, to which an ordinary journey adds on request", async () => {
  const yard = new Yard(SPACES);
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.travel({ x: 50, y: 8 }, { remember: true }));
  await yard.run(ann, (me) => me.travel({ space: "home", x: 7, y: 0 }));
  await yard.run(ann, (me) => me.travel("crypt"));
  const stops: unknown[] = [];
  while (await yard.run(ann, (me) => me.travelBack())) stops.push([ann.space.name, ann.me.latest.x]);
  expect(stops).toEqual([
    ["home", 7],
    ["land", 50],
    ["land", 2],
  ]);
});

test("a return point on the door that led in does not send the player straight back", async () => {
  const yard = new Yard({ ...SPACES, land: { doors: [{ name: "stairs", shape: box(4, 15), to: "crypt" }] } });
  const ann = await yard.connect();
  await yard.walk(ann, 14);
  expect(ann.space.name).toBe("crypt");
  await yard.run(ann, (me) => me.travelBack());
  expect(ann.space.name).toBe("land");
  expect(await yard.run(ann, (me) => me.useDoor())).toBe(true);
});

test("a return point in an instance that has closed is passed over", async () => {
  const yard = new Yard(SPACES);
  const ann = await yard.connect();
  await yard.run(ann, (me) => me.travel("crypt"));
  await yard.run(ann, (me) => me.travel("home"));
  await yard.sim.until(() => yard.sim.counters.instances_closed === 1, CLOSING_SECONDS);
  await yard.run(ann, (me) => me.travelBack());
  expect([ann.space.name, ann.me.latest.x]).toEqual(["land", 2]);
});

test("a login goes on in an instance that is still open, and else at the return point", async () => {
  const yard = new Yard(SPACES);
  const first = await yard.connect();
  await yard.run(first, (me) => me.travel("crypt"));
  await yard.logOut(first);
  const second = await yard.connect();
  expect(await keyOf(yard, second)).toBe("red");
  await yard.logOut(second);
  await yard.sim.until(() => yard.sim.counters.instances_closed === 1, CLOSING_SECONDS);
  await yard.run(await yard.connect("bob"), (me) => me.travel("crypt"));

  const third = await yard.connect();
  expect([third.space.name, third.me.latest.x]).toEqual(["land", 2]);
  expect(await yard.run(third, (me) => me.travelBack())).toBe(false);
});

test("a player who joins into a template gets a new instance when its own has gone", async () => {
  const yard = new Yard({ crypt: SPACES.crypt }, { join: (_, enter) => enter("hero") });
  await yard.logOut(await yard.connect());
  await yard.sim.until(() => yard.sim.counters.instances_closed === 1, CLOSING_SECONDS);
  expect(await keyOf(yard, await yard.connect())).toBe("red");
});

test("after an upgrade, a persistent instance has its contents and an empty one is cleared away", async () => {
  const first = new Yard(SPACES, OPTIONS);
  const [before, bob] = [await first.connect(), await first.connect("bob")];
  await first.run(before, (me) => me.travel("home"));
  await first.run(bob, (me) => me.travel("crypt"));
  const chests = chestsOf(before);

  const smaller = Object.entries(SPACES).map(([name, space]) => [name, { ...space, unit: 8 }]);
  const second = await first.restart(Object.fromEntries(smaller), OPTIONS);
  const ann = await second.connect();
  await second.sim.advance(2 * CLOSING_SECONDS);
  expect([ann.space.name, chestsOf(ann)]).toEqual(["home", chests]);
  expect((await second.connect("bob")).space.name).toBe("land");
  await second.sim.advance(1);
  expect(second.rowsAbout("crypt")).toEqual([]);
});

test("after an upgrade that drops a template, its players are at their return points and its entities are kept", async () => {
  const first = new Yard(SPACES, OPTIONS);
  await first.run(await first.connect(), (me) => me.travel("crypt"));
  const chests = first.rowsAbout("crypt").filter((key) => key.startsWith("entity/chest"));
  const second = await first.restart({ land: {} });
  const ann = await second.connect();
  await second.sim.advance(CLOSING_SECONDS);
  expect([ann.space.name, ann.me.latest.x, second.errors]).toEqual(["land", 2, []]);
  expect(ann.me.state.diary).toEqual(["enter tomb travelled", "leave tomb removed"]);
  expect(second.rowsAbout("crypt").filter((key) => key.startsWith("entity/chest"))).toEqual(chests);
  const third = await second.restart(SPACES, OPTIONS);
  await third.sim.advance(3 * CLOSING_SECONDS);
  expect([chests.length, third.rowsAbout("crypt")]).toEqual([2, []]);
});

test("G9: a key that comes from a server field reaches no client", async () => {
  const yard = new Yard({ land: {}, crypt: { instance: (who) => who.state.party } });
  const ann = await yard.connect();
  await yard.run(ann, (me) => (me.state.party = "secret"));
  await yard.run(ann, (me) => me.travel("crypt"));
  expect(await keyOf(yard, ann)).toBe("secret");
  expect(ann.space.instanceId).not.toBeNull();
  expect(JSON.stringify(ann.space)).not.toContain("secret");
});
