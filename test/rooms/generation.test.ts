import { createHash } from "node:crypto";
import { earthlike } from "marchland/server";
import { expect, test } from "vitest";
import { type Rooms, Wilds } from "../support/wilds.ts";

const digest = (value: unknown): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 16);

const varied: Rooms = {
  seed: "Thule",
  biome: earthlike({ sea: 0, scale: 3 }),
  generate: (room) => {
    room.properties = { luck: room.random(), wind: room.noise(5, "wind") };
    if (room.random() < 0.5) room.block("ne");
    for (let rocks = Math.floor(room.random() * 3); rocks > 0; rocks--) {
      room.spawn("rock", { state: { ore: 1 + Math.floor(room.random() * 9) } });
    }
  },
};
const CELLS = [
  [0, 0, 0],
  [-1, 7, 0],
  [5, -3, -2],
  [-2_000_000, 3_000_000, 40],
] as const;

/** Each room as its client and game code see it, with its rocks. */
async function survey(wilds: Wilds, order: readonly number[]): Promise<string> {
  const player = await wilds.connect();
  const found: unknown[] = [];
  for (const index of order) {
    const [x, y, z] = CELLS[index]!;
    await wilds.goTo(player, x, y, z);
    const rocks = await wilds.run(player, (me) =>
      me.near("rock", 16).map(({ x, y, z, state }) => [x, y, z, state.ore]),
    );
    found[index] = [player.room, await wilds.run(player, (me) => me.room), rocks];
  }
  return digest(found);
}

test("G11: rooms are the same in any order, on any number of workers, and after a restart", async () => {
  const first = new Wilds(varied, { workers: 1 });
  const hashes = [await survey(first, [0, 1, 2, 3]), await survey(new Wilds(varied, { seed: 2 }), [3, 1, 0, 2])];
  hashes.push(await survey(await first.restart(varied, { workers: 2, space: { unit: 64 } }), [2, 3, 1, 0]));
  expect(hashes).toEqual(Array(3).fill("dca55c2c13250ae9"));
  expect(await survey(new Wilds({ ...varied, seed: "Avalon" }), [0, 1, 2, 3])).not.toBe(hashes[0]);
});

test("G11: a map of 10,000 tiles makes no room, and has every kind of land in patches", async () => {
  const made: string[] = [];
  const wilds = new Wilds({ biome: earthlike(), generate: ({ x, y }) => void made.push(`${x},${y}`) });
  const player = await wilds.connect();
  const before = [made.length, wilds.sim.rooms().length];
  const map = await wilds.run(player, ({ space }) =>
    Array.from({ length: 10_000 }, (_, at) => space.biome((at % 100) - 50, Math.floor(at / 100) - 50)),
  );
  expect([made.length, wilds.sim.rooms().length]).toEqual(before);
  expect(digest(map)).toBe("7247674f1be13593");
  expect(new Set(map).size).toBe(9);
  expect(map.filter((biome, at) => biome === map[at + 1]).length).toBeGreaterThan(7500);
  const { x, y } = player.room!;
  expect([player.biomeAt(x + 16, y - 16)?.name, player.biomeAt(x + 17, y)]).toEqual([
    map[(y + 34) * 100 + x + 66],
    null,
  ]);
});

test("a room that many ask for at once is generated once, and has its rock once", async () => {
  let runs = 0;
  const wilds = new Wilds({
    generate: (room) => {
      if (room.x !== 51 || room.y !== 51) return;
      runs++;
      room.spawn("rock");
    },
  });
  const players = [];
  for (const token of "abcdef") players.push(await wilds.connect(token));
  for (const [index, player] of players.entries()) {
    wilds.order(player, (me) => me.travel({ room: { x: 50 + (index % 3), y: 51 + (index % 2) } }));
  }
  await wilds.sim.advance(30);
  expect([runs, wilds.sim.entities("rock").length, players.map(({ room }) => room?.y)]).toEqual([
    1,
    1,
    [51, 52, 51, 52, 51, 52],
  ]);
});

test("a room gives its features to handlers and clients, below those of zones", async () => {
  const fog = { near: 1, far: 9, color: [1, 1, 1] } as const;
  const zone = { name: "truce", shape: { kind: "circle", x: 40, y: 8, radius: 3 }, features: { pvp: false } } as const;
  const generate: Rooms["generate"] = (room) => {
    if (room.x > 0) room.features = { fog, pvp: true };
  };
  const wilds = new Wilds({ generate }, { space: { zones: [zone] } });
  const player = await wilds.connect();
  const seen = [];
  for (const x of [0, 1, 2, 0]) {
    await wilds.goTo(player, x, 0);
    seen.push([
      player.environment.fog?.far,
      player.environment.pvp,
      await wilds.run(player, (me) => me.environment.pvp),
    ]);
  }
  expect(seen).toEqual([
    [undefined, false, false],
    [9, true, true],
    [9, false, false],
    [undefined, false, false],
  ]);
});

test.each<[string, Rooms["generate"]]>([
  [
    "no luck",
    () => {
      throw new Error("no luck");
    },
  ],
  ['no entity "troll"', (room) => room.spawn("troll" as never)],
  ["must not be async", (async () => {}) as never],
  ["wakes rooms itself", (room) => room.spawn("caravan")],
])("a generator that fails with %s is logged, its room stays closed, and the player stays", async (cause, fail) => {
  const wilds = new Wilds({ generate: (room) => (room.x === 1 && room.y === 0 ? fail!(room) : undefined) });
  const player = await wilds.connect();
  expect(wilds.errors).toEqual([expect.stringMatching(new RegExp(`room 1,0,0 of the space "wilds" .*${cause}`))]);
  expect([player.room!.exits.includes("e"), await wilds.run(player, (me) => me.step("e"))]).toEqual([false, false]);
  await expect(wilds.goTo(player, 1, 0)).rejects.toThrow(/room 1,0,0 .* is closed, since its generator failed/);
  player.me.move({ x: 1, y: 0 });
  await wilds.sim.advance(2);
  expect([player.room!.x, player.me.x]).toEqual([0, expect.closeTo(15.6, 1)]);
});

test.each<[Rooms, object, RegExp]>([
  [{ size: 10 }, {}, /unit .* must be a multiple of its rooms' 10 m, not 32/],
  [{ extent: { x: [5, 1] } }, {}, /rooms of the space "wilds": extent.x must be \[lowest, highest\]/],
  [{ wrap: true }, {}, /wrap needs an extent/],
  [{ sead: 1 } as never, {}, /sead/],
  [{}, { bounds: { minX: 0, minY: 0, maxX: 9, maxY: 9 } }, /cannot be combined with bounds/],
  [{}, { viewRadius: 400 }, /can span 16 rooms, not 25/],
])("the rooms %j in the space %j are refused", (rooms, space, message) => {
  expect(() => new Wilds(rooms, { space })).toThrow(message);
});

test("a room that nobody is near is dropped from memory within a minute or so, and a live room never is", async () => {
  const made: string[] = [];
  const wilds = new Wilds({ generate: ({ x, y }) => void made.push(`${x},${y}`) });
  const ann = await wilds.connect();
  const look = (): Promise<unknown> => wilds.run(ann, ({ space }) => [space.room(0, 0), space.room(500, 0)]);
  const times = (): number[] => ["0,0", "500,0"].map((name) => made.filter((each) => each === name).length);
  await look();
  await wilds.sim.advance(25);
  await look();
  expect(times()).toEqual([1, 1]);
  await wilds.sim.advance(65);
  await look();
  expect(times()).toEqual([1, 2]);
});
