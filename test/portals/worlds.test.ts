import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { Writer } from "../../src/base/bytes.ts";
import { LIMITS } from "../../src/base/limits.ts";
import { describeGame } from "../../src/protocol/wire/welcome.ts";
import { Process } from "../../src/testing/simulator/process.ts";
import { box, game, type Player, type Spaces, Yard } from "../support/yard.ts";

const [HOME, STREET] = ["http://home.test/", "http://street.test/play/"];
const KEY = "a key of sixteen characters";
const WINDOW = { name: "window", x: 10, y: 8, to: STREET, key: KEY } as const;
const others = (player: Player) => [...player.entities.values()].filter((entity) => entity !== player.me);

function twoWorlds(land: Spaces[string], far: Spaces[string] = {}) {
  const home = new Yard(
    { land: { markers: [{ name: "mat", x: 1, y: 1 }], entrances: ["mat"], ...land } },
    { sim: { url: HOME } },
  );
  const markers = [
    { name: "kerb", x: 0, y: 8 },
    { name: "vault", x: 50, y: 8 },
  ];
  const street = new Yard(
    { land: { markers, portalKeys: [{ key: KEY, marker: "kerb", radius: 10 }], entrances: ["kerb"], ...far } },
    { sim: { url: STREET, beside: home.sim } },
  );
  return { home, street };
}

test("two worlds whose ids collide stay distinct, and a remote player can be looked up", async () => {
  const secret = vi.spyOn(Process.prototype, "secret").mockReturnValue("0".repeat(32));
  onTestFinished(() => secret.mockRestore());
  const { home, street } = twoWorlds({ portals: [WINDOW] });
  const [ann, bob] = [await home.connect(), await street.connect("bob")];
  await street.run(bob, (me) => me.setProfile({ name: "Bob" }));
  expect(ann.me.id).toBe(bob.me.id);
  expect(others(ann)).toMatchObject([{ type: "hero", x: 12, y: 8, portal: "window" }]);
  const { id, state } = others(ann)[0]!;
  expect([id === bob.me.id, state, others(bob)]).toEqual([false, { name: "bob" }, []]);
  await home.sim.until(() => ann.profile(id)?.name === "Bob");
  const found = await home.run(ann, ({ directory }) => [
    directory.get(id),
    directory.named("Bob"),
    directory.online().length,
  ]);
  expect(found).toEqual([{ id, type: "hero", name: "Bob", avatar: null, space: null }, undefined, 1]);
  await street.walk(bob, 11);
  expect(others(ann)).toEqual([]);
});

test("its entities vanish while the other world is down, and come back under the same ids", async () => {
  const { home, street } = twoWorlds({ portals: [WINDOW] });
  const [ann] = [await home.connect(), await street.connect("bob")];
  await home.sim.until(() => others(ann).length === 1);
  const { id } = others(ann)[0]!;
  street.sim.crashGateway(0);
  await home.sim.advance(3);
  expect([others(ann), home.warnings]).toEqual([[], ["a portal has lost its world"]]);
  street.sim.cluster.addGateway(0);
  await home.sim.until(() => others(ann)[0]?.id === id);
});

test("the link exists only while somebody is near, and needs the right key", async () => {
  const { home, street } = twoWorlds({ portals: [WINDOW, { ...WINDOW, x: 500, key: `not ${KEY}` }] });
  const [ann] = [await home.connect(), await street.connect("bob")];
  await home.sim.until(() => others(ann).length === 1);
  await home.run(ann, (me) => me.travel({ x: 495, y: 8 }));
  await home.sim.advance(3);
  expect(others(ann)).toEqual([]);
  expect(home.sim.logs.at(-1)!.details.reason).toBe("the world has issued no such key");
  const sent = street.sim.counters.frames_sent;
  await street.run(await street.connect("cy"), (me) => me.spawn("wolf"));
  expect(others(ann)).toEqual([]);
  expect(street.sim.counters.frames_sent).toBeGreaterThan(sent);
  expect(JSON.stringify(home.sim.logs)).not.toContain(KEY);
});

test("a world never passes on what it was itself shown", async () => {
  const { home, street } = twoWorlds(
    { portals: [WINDOW], portalKeys: [{ key: KEY, marker: "mat" }] },
    { portals: [{ name: "back", x: 1, y: 1, to: HOME, key: KEY }] },
  );
  const [ann, bob] = [await home.connect(), await street.connect("bob")];
  await home.sim.advance(3);
  expect([ann, bob].map((player) => others(player).map(({ state }) => state))).toEqual([
    [{ name: "bob" }],
    [{ name: "ann" }],
  ]);
});

test("another game's players are shown as this one's, with the fields that agree and their references translated", async () => {
  const person = (extra: object) =>
    entity({ player: true, state: { name: t.string(24), dog: t.ref("dog"), ...extra }, movement: walk({ speed: 1 }) });
  const near = defineGame({ entities: { guest: person({ hat: t.u8(7) }), dog: entity({}) } });
  const far = defineGame({
    entities: { cat: entity({}), dog: entity({}), local: person({ hat: t.string(8, "tall") }) },
  });
  const home = simulate(
    defineSetup(near, { spaces: { land: { portals: [WINDOW] } } }).world({ join: (_, enter) => enter("guest") }),
  );
  const setup = defineSetup(far, {
    spaces: { land: { markers: [{ name: "kerb", x: 0, y: 0 }], portalKeys: [{ key: KEY, marker: "kerb" }] } },
  });
  const local = setup.entity("local", {
    start: (me) => void [me.spawn("cat"), Object.assign(me.state, { dog: me.spawn("dog") })],
  });
  const world = setup.world({ entities: [local], join: (_, enter) => enter("local", { state: { name: "Lou" } }) });
  await simulate(world, { url: STREET, beside: home }).connect();
  const { entities } = await home.connect();
  await home.advance(2);
  const shown = [...entities.values()].filter(({ portal }) => portal).sort((a, b) => a.type.localeCompare(b.type));
  expect(shown.map(({ type, state }) => [type, state])).toEqual([
    ["dog", {}],
    ["guest", { name: "Lou", hat: 7, dog: shown[0]!.id }],
  ]);
});

const WELCOME = JSON.stringify({
  protocol: 2,
  schema: describeGame(game.catalog),
  spot: { x: 0, y: 0, z: 0, heading: 0 },
});

/** A frame in which heroes appear, at the spot or this many 1024ths of a metre east of it. */
function crowd(count: number, { name = "x", x = 0, id = (index: number) => `hero.1.${index}` } = {}): Uint8Array {
  const [out, field] = [new Writer(), new Writer()];
  for (const number of [32, 1, count]) out.uint(number);
  for (let index = 0; index < count; index++) {
    out.uint(0);
    out.string(id(index));
    for (const number of [x, 0, 0, 0, 0, 0, 0]) out.int(number);
    field.string(name);
    out.uint(1);
    out.blob(field.take());
    out.uint(0);
  }
  return out.take();
}

test.each<[string, (string | Uint8Array)[], number, RegExp | null]>([
  ["a few heroes", [WELCOME, crowd(3)], 3, null],
  ["too many to show", [WELCOME, crowd(2000)], LIMITS.linkedEntities, null],
  ["heroes beyond its radius", [WELCOME, crowd(3, { x: 2 ** 50 })], 0, null],
  ["too many to list", [WELCOME, crowd(9000)], 0, /lists more than/],
  ["a name that is too long", [WELCOME, crowd(1, { name: "x".repeat(25) })], 0, /at most 24/],
  ["one id twice", [WELCOME, crowd(2, { id: () => "same" })], 0, /id of another/],
  ["half a frame", [WELCOME, crowd(3).slice(0, -3)], 0, /cut short/],
  ["a flood", [WELCOME, ...Array.from({ length: 1200 }, () => Uint8Array.of(0, 1))], 0, /too much/],
  ["no welcome", [crowd(1)], 0, /before its welcome/],
  ["a welcome of nonsense", ['{"protocol":2,"schema":{"types":[null]}}'], 0, /./],
  ["a spot that is no number", [WELCOME.replace('"x":0', '"x":"0"')], 0, /out of range/],
])("a world that sends %s does this one no harm", async (_, frames, shown, complaint) => {
  const home = new Yard({ land: { portals: [WINDOW], viewLimit: 1000 } });
  const { cluster } = home.sim;
  const open = cluster.open.bind(cluster);
  cluster.open = (url, events) => {
    if (!url.includes("street")) return open(url, events);
    cluster.timeline.after(5, () => void frames.map((frame) => events.message(frame)));
    return { send() {}, close() {} } as never;
  };
  const ann = await home.connect();
  await home.walk(ann, 5);
  expect(others(ann)).toHaveLength(shown);
  expect(home.sim.logs.map(({ details }) => details.reason)).toEqual(
    complaint ? [expect.stringMatching(complaint)] : [],
  );
});

const doorTo = (to: string) => ({ doors: [{ name: "exit", shape: box(6, 8), to: to as typeof STREET }] });

test("a door to another world signs off, joins at the marker and keeps the handlers, and the way back uses the first token", async () => {
  const { home, street } = twoWorlds(doorTo(`${STREET}#kerb`), doorTo(`${HOME}#mat`));
  await street.connect("bob");
  const asked: string[] = [];
  const ann = await home.sim.connect({
    token: "ann",
    atDoor: (url) => (asked.push(url) === 1 ? { token: "visitor" } : {}),
  });
  const history: string[] = [];
  ann.each("hero", ({ state }) => history.push(`+${state.name}`) && (() => history.push(`-${state.name}`)));
  ann.onWorld((url) => history.push(url));
  ann.onStatus((status) => history.push(status));
  ann.me.move({ x: 1, y: 0 });
  await home.sim.until(() => ann.url === STREET);
  expect([ann.me.x, ann.me.y]).toEqual([0, 8]);
  await home.sim.advance(1);
  expect([home.sim.entities("hero"), history]).toEqual([[], ["+ann", "-ann", "+visitor", "+bob", STREET]]);

  ann.me.move({ x: 1, y: 0 });
  await home.sim.until(() => ann.url === HOME);
  expect([ann.me.state.name, ann.me.x, ann.me.y, asked]).toEqual(["ann", 1, 1, [`${STREET}#kerb`, `${HOME}#mat`]]);
});

test.each([
  ["is down", "http://nowhere.test/", "unreachable"],
  ["is this very one", `${HOME}#mat`, "unreachable"],
  ["has no such entrance", `${STREET}#vault`, "refused"],
  // Its auth hook fails on an empty token, so this also shows that the token of the first world is not sent.
  ["wants a token of its own", `${STREET}#kerb`, "login_failed"],
])("if the other world %s, the player stays", async (_, to, code) => {
  const { home, street } = twoWorlds(doorTo(to));
  const ann = await home.connect();
  const failures: unknown[] = [];
  ann.onDoorFailed((url, reason) => failures.push([url, reason.code]));
  await home.walk(ann, 12);
  expect([failures, ann.url, ann.status, street.sim.entities()]).toEqual([[[to, code]], HOME, "connected", []]);
});

test("a portal's door leads to its world too", async () => {
  const { home } = twoWorlds({ portals: [{ ...WINDOW, to: `${STREET}#kerb`, opening: 2, door: true }] });
  const ann = await home.sim.connect({ token: "ann", atDoor: async () => ({ token: "visitor" }) });
  ann.me.move({ x: 1, y: 0 });
  await home.sim.until(() => ann.url === STREET);
});

test.each([
  [{ portalKeys: [{ key: "short", marker: "kerb" }] }, /16 characters/],
  [{ portalKeys: [{ key: KEY, marker: "curb" }] }, /no marker "curb"/],
  [{ entrances: ["gate"] }, /entrances of the space "land": there is no marker "gate"/],
])("%j is refused at start-up", (far, message) => {
  expect(() => twoWorlds({}, far)).toThrow(message);
});
