import { once } from "node:events";
import { readFileSync } from "node:fs";
import { defineGame, entity, request, t, walk } from "marchland";
import { connect } from "marchland/client";
import { defineSetup, serve } from "marchland/server";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { CLOSE_CODES } from "../src/protocol/wire/constants.ts";
import { commandFrame, Decoder, f32, string, uint } from "./support/decoder.ts";
import { scratchFolder } from "./support/scratch.ts";

const PATIENCE = { timeout: 20_000 };
const specification = readFileSync("docs/protocol.md", "utf8");

const game = defineGame({
  entities: {
    stone: entity({
      state: {
        kind: t.enum(["flint", "slate"], "slate"),
        numbers: t.record({ a: t.u16(300), b: t.i32(-70_000), c: t.f32(0.5), d: t.f64(0.1), e: t.bool(true) }),
        marks: t.map(t.list(t.string(8))),
        owner: t.ref("hero"),
      },
    }),
    hero: entity({
      player: true,
      state: { secret: t.string(8, "hidden").server(), said: t.u32().private(), word: t.string(16) },
      movement: walk({ speed: 8 }),
      actions: { say: { word: t.string(16) }, leap: { x: t.u32() }, climb: {}, lean: {} },
      events: { echo: { word: t.string(16) } },
      requests: {
        hidden: request({}).server(),
        spell: request({ word: t.string(16) }, { letters: t.list(t.string(1)) }),
      },
    }),
  },
});
const owl = { url: "owl.ogg", volume: 1, loop: true };
const wood = {
  name: "wood",
  shape: { kind: "circle", x: 100, y: 8, radius: 5 },
  features: { sounds: [owl], ambientLight: { color: [0, 1, 0] } },
  properties: { onEnter: "enterMessage" },
} as const;
const hill = (x: number, y: number): number => 700 + 40 * Math.sin(x / 7) * Math.cos(y / 5);
const setup = defineSetup(game, {
  spaces: {
    field: { unit: 16, viewRadius: 40, zones: [wood], capacity: 8 },
    hills: { terrain: hill, regions: [{ name: "Top", x: -512, y: 0, size: 512 }] },
  },
});
const hero = setup.entity("hero", {
  requests: { spell: (_, { word }) => ({ letters: word === "?" ? ["swordfish"] : [...word] }) },
  rates: { spell: { times: 2, seconds: 1000 } },
  actions: {
    say: (me, { word }) => {
      me.state.word = word;
      me.state.said++;
      me.emit("echo", { word });
    },
    leap: (me, { x }) => me.travel({ x, y: 8, z: 1 }),
    lean: (me) => me.face(0, Math.PI / 4, -Math.PI / 2),
    climb: (me) => me.travel("hills"),
  },
});
const world = setup.world({
  entities: [hero],
  join: (_, enter) => enter("hero", { at: { space: "field", x: 14, y: 8 } }),
  populate: {
    field: (field) => {
      const state = { marks: new Map([["é", ["a", "語"]]]) };
      for (let x = -3; x < 3; x++) field.spawn("stone", { at: { x, y: -2.5 }, heading: Math.PI / 2, state });
    },
  },
});

const move = (x: number, y: number): number[] => [0, ...f32(x), ...f32(y)];
const say = (word: string): number[] => [1, ...string(word)];
const leap = (x: number): number[] => [2, ...uint(x)];

async function start(served = world): Promise<string> {
  const running = await serve(served, { port: 0, data: scratchFolder(), logLevel: "error" });
  onTestFinished(() => running.close());
  return running.url.replace("http", "ws");
}

async function greet(url: string, hello: object): Promise<WebSocket> {
  const socket = new WebSocket(url);
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  socket.send(JSON.stringify({ protocol: 2, ...hello }));
  return socket;
}

/** Resolves at the first state frame. A frame that the decoder cannot read is an unhandled error. */
async function join(url: string, hello: object = {}): Promise<{ socket: WebSocket; view: Decoder }> {
  const socket = await greet(url, hello);
  return new Promise((resolve, reject) => {
    let view: Decoder;
    socket.on("close", (code) => reject(new Error(`closed with ${code}`)));
    socket.on("message", (data: Buffer, binary) => {
      if (binary) {
        view.read(data);
        resolve({ socket, view });
      } else view = new Decoder(JSON.parse(data.toString()));
    });
  });
}

const closeCode = async (socket: WebSocket): Promise<number> => (await once(socket, "close"))[0];

test("the first frames give the schema, the player, and values of every kind", async () => {
  const { view } = await join(await start());
  expect(view.welcome).toMatchObject({ protocol: 2, type: 1, resumed: false, schema: { tickRate: 20 } });
  expect(JSON.stringify(view.welcome)).not.toMatch(/secret|hidden/);
  expect(view.space).toEqual({ name: "field", instance: "", unit: 16, viewRadius: 40, traits: 0 });
  expect(view.own).toEqual({ x: 14, y: 8, z: 0, heading: 0, tilt: [0, 0], state: { word: "", said: 0 } });

  await expect.poll(() => view.list.length, PATIENCE).toBe(6);
  expect(view.list.find(({ position }) => position[0] === -3 * 1024)).toMatchObject({
    type: 0,
    position: [-3072, -2560, 0],
    heading: 256,
    state: {
      kind: "slate",
      numbers: { a: 300, b: -70_000, c: 0.5, d: 0.1, e: true },
      marks: new Map([["é", ["a", "語"]]]),
      owner: null,
    },
  });
});

test("a request gets an answer or a status, and a kind beyond the client's requests is a bad frame", async () => {
  const { view, socket } = await join(await start());
  const received: Buffer[] = [];
  socket.on("message", (data: Buffer) => received.push(data));
  const spell = (word: string): number[] => [5, ...string(word)];
  socket.send(commandFrame(1, view.tick, spell("hé"), say("x"), spell("?"), spell("")));
  await expect.poll(() => view.answers.size, PATIENCE).toBe(3);
  const [ok, failed, refused] = [1, 3, 4].map((number) => view.answers.get(number)!);
  expect([ok.status, failed.status, refused.status]).toEqual([0, 1, 2]);
  expect(ok.value(view.welcome.schema.types[1].requests[0][2])).toEqual({ letters: ["h", "é"] });
  expect(refused.value({ kind: "u32" })).toBe(500_000);
  expect(Buffer.concat(received).toString()).not.toMatch(/swordfish|letters/);
  socket.send(commandFrame(5, view.tick, [6]));
  expect(await closeCode(socket)).toBe(CLOSE_CODES.bad_frame);
});

test("optional values and unions reach the decoder, and a client without the game, whole and as patches", async () => {
  const gear = t.union("kind", { none: {}, wand: { name: t.string(8), charges: t.optional(t.list(t.u8())) } });
  const state = { held: t.optional(gear), title: t.optional(t.string(8)) };
  const actions = { hold: { gear: t.optional(gear) }, charge: {} };
  const other = defineSetup(defineGame({ entities: { mage: entity({ player: true, state, actions }) } }), {
    spaces: { land: {} },
  });
  const mage = other.entity("mage", {
    actions: {
      hold: (me, { gear }) => void Object.assign(me.state, { held: gear, title: gear?.kind ?? null }),
      charge: (me) => me.state.held.charges.push(9),
    },
  });
  const url = await start(other.world({ entities: [mage], join: (_, enter) => enter("mage") }));
  const { view, socket } = await join(url);
  const client = await connect(url);
  onTestFinished(() => client.close());
  const wand = (...charges: number[]) => ({ held: { kind: "wand", name: "oak", charges }, title: "wand" });
  const steps = [
    [[1, 1, 1, ...string("oak"), 1, 1, 4], "hold", { gear: wand(4).held }, wand(4)],
    [[2], "charge", {}, wand(4, 9)],
    [[1, 1, 0], "hold", { gear: { kind: "none" } }, { held: { kind: "none" }, title: "none" }],
    [[1, 0], "hold", {}, { held: null, title: null }],
  ] as const;
  for (const [index, [bytes, action, payload, expected]] of steps.entries()) {
    socket.send(commandFrame(index + 1, view.tick, [...bytes]));
    client.me.actions[action](payload);
    const states = () => [view.own.state, view.list[0]?.state, client.me.state];
    await expect.poll(states, PATIENCE).toEqual([expected, expected, expected]);
  }
});

test("one client follows another that walks over a border, speaks, leaps and leaves", async () => {
  const url = await start();
  const [{ view: watcher }, { view, socket }] = [await join(url), await join(url)];
  const seen = (): unknown => watcher.list.find(({ id }) => id === view.welcome.id);
  await expect.poll(seen, PATIENCE).toMatchObject({ position: [14 * 1024, 8 * 1024, 0] });

  socket.send(commandFrame(1, view.tick, move(0.8, -0.3)));
  await expect.poll(() => view.own.x, PATIENCE).toBeGreaterThan(20);
  socket.send(commandFrame(2, view.tick, move(0, 0), say("héllo")));
  await expect.poll(() => [view.acked, view.events], PATIENCE).toEqual([3, [["echo", { word: "héllo" }]]]);
  expect(view.own.heading).toBeCloseTo(Math.atan2(-0.3, 0.8), 2);
  await expect.poll(() => view.own.state, PATIENCE).toEqual({ word: "héllo", said: 1 });
  const position = (): number[] => [view.own.x, view.own.y, 0].map((metres) => Math.round(metres * 1024));
  await expect
    .poll(seen, PATIENCE)
    .toEqual(expect.objectContaining({ position: position(), state: { word: "héllo" } }));

  socket.send(commandFrame(4, view.tick, leap(3)));
  await expect.poll(seen, PATIENCE).toMatchObject({ position: [3 * 1024, 8 * 1024, 1024], velocity: [0, 0, 0] });
  socket.close(1000);
  await expect.poll(seen, PATIENCE).toBeUndefined();
  expect(watcher.list).toHaveLength(6);
  expect([...watcher.entryBytes]).toEqual(expect.arrayContaining([128, 129]));
});

test("a client that extrapolates follows another over a border and over hills, to within 1/64 m", async () => {
  const url = await start();
  const [watcher, { view, socket }] = [await join(url), await join(url)];
  watcher.socket.send(JSON.stringify({ extrapolates: true }));
  const seen = () => watcher.view.list.find(({ id }) => id === view.welcome.id);
  const own = (): number[] => [view.own.x, view.own.y, view.own.z].map((metres) => metres * 1024);
  await expect.poll(seen, PATIENCE).toMatchObject({ position: own() });
  const [truth, extrapolated] = [new Map<number, number[]>(), new Map<number, number[]>()];
  socket.on("message", () => truth.set(view.tick, own()));
  watcher.socket.on("message", () => seen() && extrapolated.set(watcher.view.tick, [...seen()!.position]));

  socket.send(commandFrame(1, view.tick, move(0.8, -0.3)));
  await expect.poll(() => truth.size, PATIENCE).toBeGreaterThan(30);
  watcher.socket.send(commandFrame(1, view.tick, [3]));
  socket.send(commandFrame(2, view.tick, [3]));
  await expect.poll(() => extrapolated.size, PATIENCE).toBeGreaterThan(40);
  socket.send(commandFrame(3, view.tick, move(0, 0)));
  await expect.poll(() => seen()?.velocity, PATIENCE).toEqual([0, 0, 0]);
  const errors = [...extrapolated].flatMap(([tick, at]) => truth.get(tick)?.map((due, axis) => due - at[axis]!) ?? []);
  expect([errors.length > 90, Math.max(...errors.map(Math.abs)) <= 16]).toEqual([true, true]);
  await expect.poll(() => String(seen()?.position) === String(own().map(Math.round)), PATIENCE).toBe(true);
});

test("news gives every feature at first, and then changes and notices", async () => {
  const { view, socket } = await join(await start());
  const features = { fog: null, ambientLight: null, directionalLight: null };
  const region = { name: "0,0", x: 0, y: 0, size: 16 };
  expect(view.news).toEqual([
    { first: true, map: expect.any(String), region, features, scenery: { forests: [], grass: [], water: [] } },
  ]);
  socket.send(commandFrame(1, view.tick, leap(100)));
  await expect
    .poll(() => Object.assign({}, ...view.news.slice(1)), PATIENCE)
    .toEqual({
      features: { ambientLight: wood.features.ambientLight },
      region: { ...region, name: "6,0", x: 96 },
      started: [owl],
      notices: [expect.objectContaining({ zone: "wood", player: view.welcome.id })],
    });
  socket.send(commandFrame(2, view.tick, leap(0)));
  await expect
    .poll(() => Object.assign({}, ...view.news), PATIENCE)
    .toMatchObject({ features: { ambientLight: null }, stopped: [owl.url] });
});

test("tiles of every level give the terrain's heights", async () => {
  const { view, socket } = await join(await start());
  socket.send(commandFrame(1, view.tick, [3]));
  const wanted = ["0 -17 15", "1 -5 3", "2 -2 0"];
  await expect.poll(() => wanted.every((name) => view.tiles.has(name)), PATIENCE).toBe(true);
  expect([view.space?.traits, view.news.at(-1)?.region]).toEqual([1, { name: "Top", x: -512, y: 0, size: 512 }]);
  for (const name of wanted) {
    const [level, column, row] = name.split(" ").map(Number) as [number, number, number];
    const step = 4 ** level;
    const truth = (at: number): number =>
      hill((column * 16 + (at % 17)) * step, (row * 16 + Math.floor(at / 17)) * step);
    const errors = view.tiles.get(name)!.map((height, at) => Math.abs(height - truth(at)));
    expect([errors.length, Math.max(...errors) < step / 500]).toEqual([289, true]);
  }
});

test("a tilt reaches its own client, one that was watching, and one that comes later", async () => {
  const url = await start();
  const [{ view: watcher }, { view, socket }] = [await join(url), await join(url)];
  const tiltIn = ({ list }: Decoder): unknown => list.find(({ id }) => id === view.welcome.id)?.tilt;
  await expect.poll(() => tiltIn(watcher), PATIENCE).toEqual([0, 0]);
  socket.send(commandFrame(1, view.tick, [4]));
  await expect.poll(() => tiltIn(watcher), PATIENCE).toEqual([128, -256]);
  await expect.poll(() => view.own.tilt, PATIENCE).toEqual([Math.PI / 4, -Math.PI / 2].map(Math.fround));
  const { view: latecomer } = await join(url);
  await expect.poll(() => tiltIn(latecomer), PATIENCE).toEqual([128, -256]);
});

test("a login to a full world is closed with the specified code", async () => {
  const url = await start();
  await Promise.all(Array.from({ length: 8 }, () => join(url)));
  expect(await closeCode(await greet(url, {}))).toBe(4011);
});

test("a resumed session applies a repeated command once, and a new one numbers from 1", async () => {
  const url = await start();
  const first = await join(url);
  const { id, guest, resume } = first.view.welcome;
  first.socket.send(commandFrame(1, first.view.tick, say("one")));
  await expect.poll(() => first.view.acked, PATIENCE).toBe(1);
  first.socket.terminate();

  const second = await join(url, { guest, resume });
  expect(second.view.welcome).toMatchObject({ id, resumed: true });
  second.socket.send(commandFrame(1, second.view.tick, say("one"), say("two")));
  await expect.poll(() => second.view.own.state, PATIENCE).toEqual({ word: "two", said: 2 });

  const replaced = closeCode(second.socket);
  const third = await join(url, { guest });
  expect(third.view.welcome).toMatchObject({ id, resumed: false });
  expect(await replaced).toBe(4005);
  third.socket.send(commandFrame(1, third.view.tick, say("three")));
  await expect.poll(() => third.view.own.state, PATIENCE).toEqual({ word: "three", said: 3 });
});

test.each([
  [1, "the server speaks protocol version 2 and this client speaks 1: reload the page or upgrade the client"],
  [3, "the server speaks protocol version 2 and this client speaks 3: the server needs an upgrade"],
])("a client of version %i is refused, and told what to do", async (protocol, reason) => {
  const closed = await once(await greet(await start(), { protocol }), "close");
  expect(closed.map(String)).toEqual(["4001", reason]);
});

test("a bad frame closes its own connection with the specified code", async () => {
  const url = await start();
  const bystander = await join(url);
  const frames: [Buffer | string, number][] = [
    [JSON.stringify({ unknown: true }), 4000],
    [commandFrame(1, 0, [9]), 4000],
    [commandFrame(1, 0, move(1, 0).slice(0, -1)), 4000],
    [commandFrame(1, 0, move(Number.NaN, 0)), 4000],
    [commandFrame(1, 0, say("x".repeat(17))), 4000],
    [Buffer.alloc(16 * 1024 + 1), 1009],
  ];
  for (const [frame, code] of frames) {
    const { socket } = await join(url);
    socket.send(frame);
    expect(await closeCode(socket)).toBe(code);
  }
  bystander.socket.send(commandFrame(1, bystander.view.tick, say("still here")));
  await expect.poll(() => bystander.view.acked, PATIENCE).toBe(1);
});

test("the specification's example frame means what it says", () => {
  const welcome = JSON.parse(/```json\n(.*?)```/s.exec(specification)![1]!);
  const hex = /### An example.*?```\n(.*?)```/s.exec(specification)![1]!.match(/^([0-9a-f]{2} )+/gm)!;
  const view = new Decoder(welcome);
  const walker = (id: string): number[] => [0, ...string(id), 0, 0, 0, 0, 2, 0, 0, 0];
  view.read(Buffer.from([1 + 32, 7, ...Array(19).fill(0), 3, ...["a", "b", "c"].flatMap(walker)]));
  view.read(Buffer.from(hex.join("").replaceAll(" ", ""), "hex"));
  expect(view.tick).toBe(8);
  expect(view.list.map(({ position, heading }) => [position[0], heading])).toEqual([
    [1, 0],
    [1, 0],
    [20, 256],
  ]);
});

test("the specification lists every close code", () => {
  const rows = [...specification.matchAll(/^\| (\d{4}) \| `(\w+)`/gm)];
  expect(Object.fromEntries(rows.map(([, code, name]) => [name, Number(code)]))).toEqual(CLOSE_CODES);
});
