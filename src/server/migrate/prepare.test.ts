import { describe, expect, it } from "vitest";
import { memoryStore } from "../../adapters/store/memory.ts";
import type { Id } from "../../base/ids.ts";
import { defineGame, entity } from "../../game/game.ts";
import { defineSetup, type Migration } from "../../game/setup.ts";
import type { Change, Row, Store } from "../../ports/store.ts";
import { type EntityRecord, newRecord, putEntity } from "../../protocol/rows/entities.ts";
import type { ProgressEntry } from "../../protocol/rows/progress.ts";
import { type DurableRecord, WORLD_KEY } from "../../protocol/rows/rows.ts";
import type { Fields } from "../../schema/field.ts";
import { t } from "../../schema/t.ts";
import { secret } from "../host.ts";
import { loadRules } from "../load/load.ts";
import { migratedStore } from "./migrated-store.ts";
import { enrol, type PrepareOptions, prepareWorld } from "./prepare.ts";

interface Variant extends Partial<PrepareOptions> {
  readonly state?: Fields;
  readonly timers?: Record<string, Fields>;
  readonly chest?: { player: true };
  readonly chests?: number | readonly number[];
  readonly name?: string;
  readonly unit?: number;
  readonly space?: string;
  readonly migrations?: readonly Migration[];
}

const HERO = "hero.z.0" as Id;

async function prepare(store: Store, variant: Variant = {}): Promise<string[]> {
  const { state = { gold: t.u32(7) }, timers = { rust: { days: t.u8() } }, chest = { persistent: true } } = variant;
  const { chests = 1, unit = 64, space = "land", migrations, name } = variant;
  const durable = { pay: { gold: t.u32() } };
  const game = defineGame({
    entities: { hero: entity({ player: true, durable }), chest: entity({ state, timers, durable, ...chest }) },
  });
  const world = defineSetup(game, { spaces: { [space]: { unit } } }).world({
    join: (_user, enter) => enter("hero"),
    populate: {
      [space]: (land) => {
        const xs = typeof chests === "number" ? Array.from({ length: chests }, (_, i) => 40 + i) : chests;
        for (const x of xs) land.spawn("chest", { at: { x, y: 0 } });
      },
    },
    migrations,
    name,
  });
  const { rules } = loadRules(world);
  const warnings = await prepareWorld(store, rules, { secret, ...variant });
  // A row is migrated when it is read.
  for (const first of ["entity/", "mail/"])
    await migratedStore(store, rules).range({ by: "key", first, last: `${first}~`, limit: 100 });
  return warnings;
}

async function rows<Value>(store: Store, prefix = ""): Promise<Row<Value>[]> {
  const found: Row[] = [];
  for await (const row of store.scan()) if (row.key.startsWith(prefix)) found.push(row);
  return found as Row<Value>[];
}

const chestsOf = (store: Store): Promise<Row<EntityRecord>[]> => rows(store, "entity/chest");

/** One chest with a timer, and a hero who was online and had just paid it. */
async function played(): Promise<Store> {
  const store = memoryStore();
  await prepare(store);
  const [chest] = await chestsOf(store);
  const hero = newRecord(HERO, { space: "land", x: 20, y: 3, z: 0, heading: 0 }, {}, "ann");
  const mail = { key: "mail/1", stage: "sent", version: 1, from: HERO, to: chest!.value.id, name: "pay" };
  const timers = [{ name: "rust", dueMs: 1, payload: { days: 3 } }];
  await store.commit([
    putEntity({ ...chest!.value, timers }, chest!.indexKey, chest!.version),
    putEntity({ ...hero, player: { ...hero.player!, gateway: "g2" } }, "at/land@0,0", null),
    {
      key: mail.key,
      expect: null,
      put: { indexKey: "post/land@0,0", version: "1", value: { ...mail, payload: { gold: 2 } } },
    },
    {
      key: "region/land@0,0",
      expect: null,
      put: { indexKey: "awake", version: "1.1.w3", value: { worker: "w3", epoch: 1, life: 1 } },
    },
  ]);
  return store;
}

async function expectRefusal(store: Store, variant: Variant, message: string): Promise<void> {
  const before = await rows(store);
  await expect(prepare(store, variant)).rejects.toThrow(message);
  expect(await rows(store)).toEqual(before);
}

describe("a store", () => {
  it("gives each number out once", async () => {
    const store = memoryStore();
    const numbers = await Promise.all(Array.from({ length: 20 }, () => enrol(store)));
    expect(new Set(numbers).size).toBe(20);
  });

  it("is populated once by processes that start together, and later only with what is new", async () => {
    const store = memoryStore();
    await Promise.all([2, 2, 2].map((chests) => prepare(store, { chests })));
    for (const chests of [1, 3]) await Promise.all([prepare(store, { chests }), prepare(store, { chests })]);
    expect((await chestsOf(store)).map(({ value }) => value.body[0]).sort()).toEqual([40, 41, 42]);
  });

  it("gives out no number again after a failover has lost the commits that gave them", async () => {
    const numbers = await Promise.all(Array.from({ length: 5 }, () => enrol(memoryStore())));
    expect(new Set(numbers).size).toBe(5);
  });

  it.each([
    [
      [
        [10, 30],
        [10, 20, 30],
      ],
      [10, 20, 30],
    ],
    [
      [
        [10, 30],
        [30, 10],
      ],
      [10, 30],
    ],
    [
      [
        [10, 30],
        [10, 31],
      ],
      [10, 30],
    ],
    [
      [
        [10, 30],
        [15, 10, 31],
      ],
      [10, 15, 30],
    ],
    [
      [[10, 30], [10], [10, 30]],
      [10, 30],
    ],
    [
      [[10, 30], [10], [10, 20]],
      [10, 20, 30],
    ],
    [
      [[10], [10, 10, 10]],
      [10, 10, 10],
    ],
    [
      [
        [10, 30],
        [10, 50],
        [10, 30, 50],
      ],
      [10, 30, 50],
    ],
  ])("that is populated with %j has %j", async (starts, expected) => {
    const store = memoryStore();
    for (const chests of starts) await prepare(store, { chests });
    expect((await chestsOf(store)).map(({ value }) => value.body[0]).sort()).toEqual(expected);
  });

  it("G12: refuses another game", async () => {
    const store = await played();
    await expectRefusal(store, { space: "track" }, 'holds another game, with the spaces "land"');
    await expectRefusal(store, { space: "track", name: "racing" }, 'put name: "land"');
    await prepare(store, { name: "chess" });
    for (const name of ["racing", undefined]) await expectRefusal(store, { name }, 'holds another game, "chess"');
    await prepare(store, { name: "chess", space: "board", chests: 0 });
  });

  it.each([
    [99, "format 99, and"],
    [1, "format 1, which is older"],
  ])("of format %i is refused", async (format, message) => {
    const store = await played();
    const [row] = await store.read([WORLD_KEY]);
    await store.commit([{ key: WORLD_KEY, expect: row!.version, put: { ...row!, value: { format } } }]);
    await expectRefusal(store, {}, message);
  });
});

describe("a changed game", () => {
  it("is refused while the cluster runs", async () => {
    await expectRefusal(await played(), { unit: 16, running: true }, "does not match");
  });

  it("keeps how far a walker had got, with another unit", async () => {
    const store = await played();
    const [hero] = await rows<EntityRecord>(store, "entity/hero");
    const progress = (region: string, strides: ProgressEntry[]): Change => {
      const key = `progress/${region}`;
      return { key, expect: null, put: { indexKey: key, version: "1.9", value: { serial: 2, strides } } };
    };
    await store.commit([
      putEntity({ ...hero!.value, serial: 1 }, hero!.indexKey, hero!.version),
      progress("land@0,0", [[HERO, 0, 0, 9, 0, 0, {}, 25, 3, 0, 0, 0, 0, 0, 0, 0]]),
      progress("land@5,5", []),
    ]);
    await prepare(store, { unit: 32 });
    expect((await rows<EntityRecord>(store, "entity/hero"))[0]!.value.body[0]).toBe(25);
  });

  it("needs a migration for any other change, and runs it once", async () => {
    const store = await played();
    const state = { gold: t.string(8) };
    await expectRefusal(store, { state }, "chest.state.gold was u32 and is now string(8)");
    await expectRefusal(store, { state, migrations: [{ chest: (old) => old }] }, "gold must be a string");
    const migrations: Migration[] = [{ chest: ({ gold }) => ({ gold: `${gold}!` }) }];
    for (const unit of [64, 32]) await prepare(store, { state, migrations, unit });
    expect((await chestsOf(store))[0]!.value.state).toEqual({ gold: "7!" });
    await expectRefusal(store, { state }, "has been through 1 migrations");
  });

  it("needs a migration for a timer that changes or goes while one is stored", async () => {
    const store = await played();
    const timers = { rust: { days: t.i8() } };
    await expectRefusal(store, { timers }, "chest.timers.rust.days was u8 and is now i8");
    await expectRefusal(store, { timers: {} }, "the game no longer has chest.rust");
    const migrations: Migration[] = [{ "chest.rust": ({ days }) => ({ days: days - 5 }) }];
    await prepare(store, { timers, migrations });
    expect((await chestsOf(store))[0]!.value.timers).toEqual([{ name: "rust", dueMs: 1, payload: { days: -2 } }]);
    await prepare(store, { timers: {}, migrations: [...migrations, { "chest.rust": () => null }] });
    expect((await chestsOf(store))[0]!.value.timers).toEqual([]);
  });

  it("G12: is refused if a stored type is no longer persistent, until a migration says that this is meant", async () => {
    const store = memoryStore();
    await prepare(store);
    const chest = { persistent: false, durable: {} };
    await expectRefusal(store, { chest }, "chest is no longer persistent");
    await prepare(store, { chest, migrations: [{ chest: (old) => old }] });
  });

  it("writes nothing if a run has begun meanwhile", async () => {
    const store = await played();
    const before = await rows(store);
    await prepare(store, { unit: 16, condition: { key: "run", expect: "an earlier run" } });
    expect(await rows(store)).toEqual(before);
  });

  it("is refused if a stored type has become a player's, or a migration is async", async () => {
    const store = await played();
    await expectRefusal(store, { chest: { player: true }, chests: 0 }, "chest is now a player");
    await expectRefusal(store, { migrations: [{ chest: async (old) => old }] }, "it must not be async");
  });

  it("fences a member that was not heard", async () => {
    const store = await played();
    await prepare(store, { unit: 16 });
    expect(await store.commit([{ key: "region/land@0,0", expect: "1.1.w3" }])).toEqual(["region/land@0,0"]);
  });

  it("keeps a durable message with neither a target nor a sender left, and wakes a region for it", async () => {
    const store = await played();
    await prepare(store, { migrations: [{ chest: () => null, hero: () => null }] });
    expect(await rows(store, "mail/")).toMatchObject([{ indexKey: "post/land@0,0" }]);
    expect(await rows(store, "alarm/")).toContainEqual(
      expect.objectContaining({ value: { region: "land@0,0", keys: ["mail/1"] } }),
    );
  });

  it("with another unit finds entities in the new regions, and players online", async () => {
    const store = await played();
    await prepare(store, { unit: 16 });
    const [hero] = await rows<EntityRecord>(store, "entity/hero");
    expect(hero).toMatchObject({ indexKey: "to/land@1,0", value: { player: { gateway: "g2" } } });
    expect(hero!.value.body.slice(0, 2)).toEqual([20, 3]);
    expect(await chestsOf(store)).toMatchObject([{ indexKey: "to/land@2,0" }]);
    expect(await rows(store, "mail/")).toMatchObject([{ indexKey: "post/land@0,0" }]);
  });

  it("leaves it to a region to return a durable message whose target a migration deleted", async () => {
    const store = await played();
    await prepare(store, { migrations: [{ chest: () => null }] });
    expect(await chestsOf(store)).toEqual([]);
    expect(await rows<DurableRecord>(store, "mail/")).toMatchObject([
      { indexKey: "post/land@0,0", value: { stage: "sent", payload: { gold: 2 } } },
    ]);
  });

  it("without a space moves its players out, and keeps the rest until it is back", async () => {
    const store = await played();
    await prepare(store, { space: "sea", chests: 0, name: "land" });
    expect(await rows(store, "entity/hero")).toMatchObject([{ value: { space: "sea" } }]);
    expect(await chestsOf(store)).toMatchObject([{ indexKey: "offline" }]);
    await prepare(store, { name: "land" });
    expect(await chestsOf(store)).toMatchObject([{ indexKey: "to/land@0,0" }]);
  });
});

describe("G12: going back to an earlier definition", () => {
  const [gold, other] = [t.u32(), t.u8(1)];
  const first = { gold };
  const coins = { coins: gold.was("gold") };

  /** Deploys each state in turn. The first finds a chest that has the given state. */
  async function stateAfter(given: object, ...states: Fields[]): Promise<unknown> {
    const store = memoryStore();
    await prepare(store, { state: states[0]! });
    const [{ value, indexKey, version }] = (await chestsOf(store)) as [Row<EntityRecord>];
    await store.commit([putEntity({ ...value, state: { ...given } }, indexKey, version)]);
    for (const state of states) await prepare(store, { state });
    return (await chestsOf(store))[0]!.value.state;
  }

  it.each<[string, Fields[]]>([
    ["renamed twice", [coins, { money: gold.was("coins") }]],
    ["renamed by a definition before the last", [coins, { coins: gold, other }]],
    ["renamed and then removed", [coins, {}]],
    ["removed, and then added under a new name", [{}, coins, { coins: gold, other }]],
    ["renamed, by way of the definitions between", [coins, { money: gold.was("coins") }, coins]],
  ])("finds a field that has been %s", async (_, between) => {
    expect(await stateAfter({ gold: 5 }, first, ...between, first)).toEqual({ gold: 5 });
  });

  it("finds a field that was renamed before it was hidden, also within a list", async () => {
    const bag = { bag: t.list(t.record({ n: gold })) };
    const sack = { sack: t.list(t.record({ count: gold.was("n") })).was("bag") };
    expect(await stateAfter({ bag: [{ n: 5 }] }, bag, {}, sack, {}, bag)).toEqual({ bag: [{ n: 5 }] });
  });

  it("does not take the field that it hides for a renamed one", async () => {
    const [left, right] = [{ gold }, { other }];
    const store = memoryStore();
    for (const state of [left, {}]) await prepare(store, { state, chests: 0 });
    for (const state of [right, left]) await prepare(store, { state });
    expect((await chestsOf(store))[0]!.value).toMatchObject({ state: { gold: 0 }, removed: [[[], { other: 1 }]] });
  });

  it("is refused if another field has taken the name that it would give back", async () => {
    const reused = { coins: gold, gold: t.u32(9) };
    await expect(stateAfter({ gold: 5 }, first, coins, reused, first)).rejects.toThrow("under both gold and");
  });
});
