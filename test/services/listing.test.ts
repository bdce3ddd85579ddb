import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, expectTypeOf, onTestFinished, test } from "vitest";
import { openStore } from "../../src/adapters/store/index.ts";
import { memoryStore } from "../../src/adapters/store/memory.ts";
import { serviceId } from "../../src/base/ids.ts";
import type { ListedService, ListOptions } from "../../src/game/listing.ts";
import type { Rules } from "../../src/game/rules.ts";
import { defineGame, entity, service, t } from "../../src/index.ts";
import type { Store } from "../../src/ports/store.ts";
import { putEntity } from "../../src/protocol/rows/entities.ts";
import { keyOf } from "../../src/protocol/rows/rows.ts";
import * as services from "../../src/protocol/rows/services.ts";
import { listServices } from "../../src/server/admin/list-services.ts";
import { migratedStore } from "../../src/server/migrate/migrated-store.ts";
import { Atlas } from "../../src/space/atlas.ts";
import { guilds } from "../support/guilds.ts";
import { scratchFolder } from "../support/scratch.ts";
import { available, type Service, startPostgres } from "../support/services.ts";

const state = {
  price: t.f64(),
  weight: t.f32(),
  name: t.string(40),
  sold: t.bool(),
  seller: t.ref("hero"),
  note: t.u8(),
};
const lot = service({ state, indexes: ["price", "weight", "name", "sold", "seller"] });
const game = defineGame({ entities: { hero: entity({}) }, services: { lot, lots: lot } });
const rules = { catalog: game.catalog, atlas: new Atlas([]), world: { options: {} } } as Rules;
const list = (store: Pick<Store, "read" | "range">, options: object, type = "lot") =>
  listServices(migratedStore(store, rules), rules, type, options);

/** Writes a service as its shard would. Null deletes it. */
async function put(store: Store, key: string, fields: object | null, name = "lot"): Promise<void> {
  const [id, type] = [serviceId(name, key), game.catalog.byName.get(name)!];
  const [row] = await store.read([keyOf.entity(id)]);
  const state = type.state.check({ ...type.state.initial(), ...fields });
  const indexed = fields ? services.indexEntriesOf(type, id, state, Infinity) : {};
  const own = putEntity(
    { ...services.newServiceRecord(id, state), indexed },
    services.indexKeyOfService(id),
    row?.version ?? null,
  );
  const indexRows = services.changeIndexRows(id, row?.value.indexed ?? {}, indexed);
  expect(await store.commit([fields ? own : { ...own, put: null }, ...indexRows])).toEqual([]);
}

const TOP = "\u{10ffff}";
const KEYS = [
  "a",
  "A",
  "ab",
  "a b",
  "a/b",
  "b",
  "%",
  "_",
  "'; --",
  "é",
  "\uffff",
  "🦉",
  TOP,
  `a${TOP}z`,
  TOP.repeat(64),
  "語".repeat(128),
];
const VALUES = {
  price: [-1e300, -2, -0.5, 0, 5e-324, 1, 2, 10, 2 ** 53],
  weight: [-0.1, 0, 0.1, 0.3],
  name: [
    "",
    "\0",
    "\x01",
    "\x02a",
    "\x03",
    "\x04",
    "a",
    "a\0",
    "a\x01z",
    "ab",
    "%",
    "\uffff",
    "🦉",
    TOP.repeat(20),
    "語".repeat(40),
  ],
  sold: [false, true],
  seller: [null, "hero.1.a", "hero.1.ab", "hero.2.a"],
};

function compare(a, b): number {
  const isText = typeof (a ?? "") === "string";
  return isText ? Buffer.compare(Buffer.from(a ?? ""), Buffer.from(b ?? "")) : Math.sign(a - b);
}

async function agreesWithBruteForce(store: Store): Promise<void> {
  onTestFinished(() => store.close());
  const keys = [...KEYS, ...Array.from({ length: 20 }, (_, n) => `k${n}`)];
  const pick = (n: number) => Object.entries(VALUES).map(([field, values]) => [field, values[(n * 7) % values.length]]);
  const lots = keys.map((key, n) => ({ key, ...Object.fromEntries(pick(n)) }));
  await Promise.all([...lots.map(({ key, ...fields }) => put(store, key, fields)), put(store, "a", {}, "lots")]);
  const queries = fc.constantFrom(undefined, undefined, "name", ...Object.keys(VALUES)).chain((by) => {
    const values = by ? VALUES[by] : [...KEYS, "", "k1", "a\0"];
    const some = (from) => fc.option(fc.constantFrom(...from), { nil: undefined, freq: 2 });
    const prefix = some(
      ["price", "weight", "sold"].includes(by!) ? [undefined] : values.filter((each) => each !== null),
    );
    const limit = fc.constantFrom(1, 3, 7, 100);
    return fc.record({
      by: fc.constant(by),
      descending: fc.boolean(),
      limit,
      from: some(values),
      to: some(values),
      prefix,
    });
  });
  let total = 0;
  for (const query of fc.sample(queries, { seed: 1, numRuns: 200 })) {
    const { by = "key", from, to, prefix = "", descending, limit } = query;
    const expected = lots
      .filter(
        (each) =>
          (from === undefined || compare(from, each[by]) <= 0) && (to === undefined || compare(each[by], to) <= 0),
      )
      .filter((each) => String(each[by] ?? "").startsWith(prefix))
      .sort((a, b) => (descending ? -1 : 1) * (compare(a[by], b[by]) || compare(a.key, b.key)))
      .map(({ key }) => key);
    for (let start = 0, after: string | undefined; start <= expected.length; start += limit) {
      const page = await list(store, { ...query, after });
      expect(
        page.map(({ key }) => key),
        JSON.stringify(query),
      ).toEqual(expected.slice(start, start + limit));
      after = page.at(-1)?.cursor;
    }
    total += expected.length;
  }
  expect(total).toBeGreaterThan(1000);
}

describe("every order, range and page agrees with brute force", () => {
  test("in memory", () => agreesWithBruteForce(memoryStore()));
  test("on LMDB", async () => agreesWithBruteForce(await openStore(scratchFolder())));
  describe.runIf(available.postgres)("on PostgreSQL", () => {
    let server: Service;
    beforeAll(async () => {
      server = await startPostgres();
    });
    afterAll(() => server.stop());
    test("it does", async () => agreesWithBruteForce(await openStore(server.url)));
  });
});

test.each([false, true])(
  "a page is in the order of its states while services change, descending: %s",
  async (descending) => {
    const store = memoryStore();
    for (let n = 0; n < 40; n++) await put(store, `k${n}`, { price: n });
    const random = fc.sample(fc.nat(59), { seed: 2, numRuns: 4000 });
    // Each odd service may change or vanish between any two calls of the store.
    const read = async (keys: readonly string[]) => {
      for (let n = 1; n < 40; n += 2) {
        const price = random.pop()!;
        await put(store, `k${n}`, price > 50 ? null : { price });
      }
      return store.read(keys);
    };
    const pages: ListedService[][] = [];
    do {
      const options = { by: "price", from: 4, to: 36, limit: 4, descending, after: pages.at(-1)?.at(-1)?.cursor };
      pages.push(await list({ read, range: store.range }, options));
    } while (pages.at(-1)!.length === 4);
    const prices = pages.flat().map(({ state }) => state.price as number);
    expect(prices).toEqual(
      prices.filter((price) => price >= 4 && price <= 36).sort((a, b) => (descending ? b - a : a - b)),
    );
    for (const page of pages) expect(new Set(page.map(({ key }) => key)).size).toBe(page.length);
    expect(pages.flat().filter(({ key }) => /[02468]$/.test(key))).toHaveLength(17);
  },
);

test("the index follows the handlers of a running world", async () => {
  const { sim } = guilds({ workers: 2 });
  const { me } = await sim.connect();
  const top = async () => {
    await sim.advance(2);
    const store = sim.cluster.storage.direct();
    const page = await listServices(migratedStore(store, sim.cluster.rules), sim.cluster.rules, "guild", {
      by: "bank",
      descending: true,
      limit: 2,
    });
    return page.map(({ key, state }) => `${key} ${state.bank}`);
  };
  for (const [guild, gold] of Object.entries({ owls: 9, bats: 10, cats: 2 })) me.actions.deposit({ guild, gold });
  expect(await top()).toEqual(["bats 10", "owls 9"]);
  me.actions.deposit({ guild: "cats", gold: 20 });
  me.actions.order({ guild: "bats", what: "disband" });
  expect(await top()).toEqual(["cats 22", "owls 9"]);
});

test("a bad option is named", async () => {
  const store = memoryStore();
  await put(store, "a", {});
  const [{ cursor }] = await list(store, {});
  const cases: [object, RegExp][] = [
    [{ by: "note" }, /lot has no index "note"; it has price, weight/],
    [{ order: "up" }, /has no "order"/],
    [{ descending: "yes" }, /option descending must be true or false, not "yes"/],
    ...[0, 1001, 1.5, "3", null].map((limit) => [{ limit }, /option limit must be a whole number from 1 to 1000/]),
    [{ by: "price", from: "3" }, /option from must be a number/],
    [{ by: "price", to: Number.NaN }, /option to must be a number/],
    [{ by: "sold", to: 1 }, /option to must be true or false/],
    [{ by: "price", prefix: "1" }, /prefix is only for text, and lot.price/],
    ...[3, null, "x".repeat(129), "\ud83e"].map((prefix) => [{ prefix }, /option prefix must be text/]),
    ...[7, "", "a", `${cursor}!`, `${cursor}AA`, cursor + "YWFh".repeat(300)].map((after) => [
      { after },
      /option after/,
    ]),
    [{ by: "name", after: cursor }, /option after must be the cursor/],
  ];
  for (const [options, message] of cases) await expect(list(store, options)).rejects.toThrow(message);
  await expect(list(store, {}, "hero")).rejects.toThrow(/no service "hero"; it has lot, lots/);
});

test("the options have the types of the index", () => {
  type Options = ListOptions<typeof game, "lot">;
  expectTypeOf<{ by: "price"; from: 3 } | { prefix: "a" } | { by: "seller"; to: null }>().toExtend<Options>();
  expectTypeOf<{ by: "note" }>().not.toExtend<Options>();
  expectTypeOf<{ by: "price"; prefix: "1" }>().not.toExtend<Options>();
  expectTypeOf<ListedService<typeof game, "lot">["state"]["price"]>().toEqualTypeOf<number>();
});
