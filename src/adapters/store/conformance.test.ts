import fc from "fast-check";
import pg from "pg";
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { available, type Service, startPostgres } from "../../../test/support/services.ts";
import { type Change, PermanentStoreError, type Row, type Store } from "../../ports/store.ts";
import { openStore } from "./index.ts";
import { memoryStore } from "./memory.ts";

const byKey = (rows: Iterable<Row>): Row[] => [...rows].sort((a, b) => (a.key < b.key ? -1 : 1));
const row = (key: string, version = "t", indexKey = "s", value: unknown = key): Row => ({
  key,
  indexKey,
  version,
  value,
});
const create = ({ key, ...put }: Row): Change => ({ key, expect: null, put });
const update = (expect: string, { key, ...put }: Row): Change => ({ key, expect, put });
const times = <Item>(length: number, make: (n: number) => Item): Item[] => Array.from({ length }, (_, n) => make(n));

function conformance(open: () => Promise<Store>): void {
  let store: Store;
  beforeEach(async () => {
    store = await open();
    onTestFinished(() => store.close());
  });

  async function everything(): Promise<Row[]> {
    const rows: Row[] = [];
    for await (const each of store.scan()) rows.push(each);
    return byKey(rows);
  }

  async function winners(commits: Change[][]): Promise<number> {
    const answers = await Promise.all(commits.map((changes) => store.commit(changes)));
    return answers.filter((failed) => failed.length === 0).length;
  }

  it("answers empty questions", async () => {
    expect(await Promise.all([store.read([]), store.list([]), store.commit([]), everything()])).toEqual([
      [],
      [],
      [],
      [],
    ]);
  });

  it("gives the first rows of a range of index keys, in the order of their bytes", async () => {
    const indexKeys = ["a", "b/1", "b/10", "b/2", "b/2/x", "b/Z", "b/a", "b/é", "c"];
    await store.commit(indexKeys.toReversed().map((indexKey, index) => create(row(`k${index}`, "t", indexKey))));
    const range = async (first, last, limit) =>
      (await store.range({ first, last, limit })).map(({ indexKey }) => indexKey);
    expect(await range("b/1", "b/2", 9)).toEqual(["b/1", "b/10", "b/2"]);
    expect(await range("b", "b/語", 9)).toEqual(indexKeys.slice(1, -1));
    expect(await range("a", "c", 2)).toEqual(["a", "b/1"]);
    expect(await range("d", "e", 2)).toEqual([]);
  });

  it.each([undefined, "key"] as const)("gives a range in either direction, by %s", async (by) => {
    const texts = ["", "a", "a\x01", "a\x01b", "ab", "b", "é", "\uffff", "🦉", "\u{10ffff}"];
    await store.commit(texts.map((text, n) => create(by ? row(text) : row(`k${n}`, "t", text))));
    const ends = [...texts, "aa", "c"];
    for (const [first, last] of ends.flatMap((first) => ends.map((last) => [first, last] as const))) {
      const isBefore = (a: string, b: string): boolean => Buffer.compare(Buffer.from(a), Buffer.from(b)) <= 0;
      const within = texts.filter((text) => isBefore(first, text) && isBefore(text, last));
      for (const descending of [false, true]) {
        const rows = await store.range({ first, last, limit: 4, descending, by });
        const expected = (descending ? within.toReversed() : within).slice(0, 4);
        expect(
          rows.map((each) => each[by ?? "indexKey"]),
          JSON.stringify([first, last, descending]),
        ).toEqual(expected);
      }
    }
  });

  it("keeps values exactly, and shares none with its callers", async () => {
    const value = (): unknown => ({
      x: 0.1 + 0.2,
      bag: new Map([["a", [1, null]]]),
      none: undefined,
      big: "é".repeat(1e5),
    });
    await store.commit([create(row("a", "t", "s", value())), create(row("b", "t", "s", null))]);
    const [first, second] = await store.read(["a", "a"]);
    (first!.value as { bag: Map<string, unknown> }).bag.clear();
    expect(second).toStrictEqual(row("a", "t", "s", value()));
    expect(await store.read(["b", "c", "a"])).toStrictEqual([row("b", "t", "s", null), undefined, second]);
  });

  it("takes any text as a key, index key or version, up to the limits", async () => {
    const odd = ["", "NULL", "a", "a\x01", "ab", "q\"{,}\\' ", "\x01\x02\x1b", "é🙂\ufeff", "\ufeff"];
    const rows = [
      ...odd.map((text) => row(text, text, text)),
      row("\x01".repeat(1300), "t".repeat(5000), "é".repeat(300)),
    ];
    expect(await store.commit(rows.map(create))).toEqual([]);
    for (const each of rows) expect(await store.list([each.indexKey, each.indexKey])).toEqual([each]);
    expect(await everything()).toEqual(byKey(rows));
    expect(await store.commit(rows.map(({ key, version }) => ({ key, expect: version, put: null })))).toEqual([]);
    expect(await everything()).toEqual([]);
  });

  it("lists any choice of index keys, some of them empty", async () => {
    const names = ["", "a", "a\x01", "ab", "b", "b/1", "é", "\ufeff", "\uffff", "🙂", "🙂a", "z"];
    const rows = names.flatMap((name, n) => times(n % 3, (copy) => row(`${n}.${copy}`, "t", name)));
    await store.commit(rows.map(create));
    for (const indexKeys of fc.sample(fc.shuffledSubarray(names), { seed: 1, numRuns: 150 })) {
      expect(byKey(await store.list(indexKeys))).toEqual(
        byKey(rows.filter(({ indexKey }) => indexKeys.includes(indexKey))),
      );
    }
  });

  it("finds nothing under a key or index key that cannot exist", async () => {
    expect(await store.read(["x".repeat(9000), "a\0"])).toEqual([undefined, undefined]);
    expect(await store.list(["x".repeat(9000), "a\0"])).toEqual([]);
  });

  it.each([
    ["a long key", create(row("é".repeat(651)))],
    ["a long index key", create(row("b", "t", "s".repeat(601)))],
    ["a NUL in a key", create(row("b\0"))],
    ["a NUL in a version", create(row("b", "\0"))],
    ["a key named twice", create(row("a"))],
    ["a value that is not data", create(row("b", "t", "s", Symbol()))],
  ])("refuses a whole commit with %s", async (_, change) => {
    await expect(store.commit([create(row("a")), change])).rejects.toThrow(PermanentStoreError);
    expect(await everything()).toEqual([]);
  });

  it("refuses a range whose end cannot be an index key", async () => {
    for (const last of ["a\0", "x".repeat(9000)]) {
      await expect(store.range({ first: "", last, limit: 1 })).rejects.toThrow(PermanentStoreError);
    }
  });

  it("agrees with a plain Map", async () => {
    const keys = times(6, (n) => `k${n}`);
    const version = fc.constantFrom("x", "y");
    const put = fc.record({ indexKey: fc.constantFrom("s", "s1"), version, value: fc.integer() });
    const step = fc.record({
      key: fc.constantFrom(...keys),
      guess: fc.option(fc.option(version, { freq: 3 }), { nil: undefined, freq: 2 }),
      put: fc.oneof(put, put, fc.constant(null), fc.constant(undefined)),
    });
    const commits = fc.sample(fc.uniqueArray(step, { selector: ({ key }) => key, maxLength: 4 }), {
      seed: 1,
      numRuns: 400,
    });
    const model = new Map<string, Row>();
    const versionOf = (key: string): string | null => model.get(key)?.version ?? null;
    let refused = 0;
    for (const steps of commits) {
      const changes = steps.map(({ key, guess, put }) => ({
        key,
        put,
        expect: guess === undefined ? versionOf(key) : guess,
      }));
      const failed = changes.filter(({ key, expect }) => versionOf(key) !== expect).map(({ key }) => key);
      expect((await store.commit(changes)).sort()).toEqual(failed.sort());
      if (failed.length > 0) refused += 1;
      for (const { key, put } of failed.length > 0 ? [] : changes) {
        if (put) model.set(key, { key, ...put });
        else if (put === null) model.delete(key);
      }
      expect(await store.read(keys)).toEqual(keys.map((key) => model.get(key)));
      expect(byKey(await store.list(["s"]))).toEqual(byKey(model.values()).filter(({ indexKey }) => indexKey === "s"));
    }
    expect(await everything()).toEqual(byKey(model.values()));
    expect(Math.min(refused, commits.length - refused)).toBeGreaterThan(100);
  });

  it("G1: lets exactly one of several racing commits create, replace or delete a row", async () => {
    for (const key of times(15, (n) => `k${n}`)) {
      expect(await winners(times(6, () => [create(row(key))]))).toBe(1);
      expect(await winners(times(6, (n) => [update("t", row(key, "u", `s${n}`))]))).toBe(1);
      expect(await winners(times(6, () => [{ key, expect: "u", put: null }]))).toBe(1);
    }
    expect(await store.list(times(6, (n) => `s${n}`))).toEqual([]);
  });

  it("lands the commits that are made together with one that loses a race", async () => {
    const own = times(20, (n) => row(`own${n}`));
    const contested = (version) => [create(row("contested", version))];
    const commits = [contested("a"), contested("b"), ...own.map((each) => [create(each)])];
    expect(await winners(commits)).toBe(own.length + 1);
    expect(await store.read(own.map(({ key }) => key))).toEqual(own);
  });

  it("G1: serialises commits that each write what the other only checks", async () => {
    for (const [a, b] of times(25, (n) => [`a${n}`, `b${n}`] as const)) {
      const pairs = [[a, b] as const, [b, a] as const];
      expect(await winners(pairs.map(([mine, other]) => [{ key: other, expect: null }, create(row(mine))]))).toBe(1);
      await winners([[create(row(a))], [create(row(b))]]);
      const rivals = pairs.map(([mine, other]) => [{ key: other, expect: "t" }, update("t", row(mine, "u"))]);
      expect(await winners(rivals)).toBe(1);
    }
  });

  it("makes none of a long commit that loses a race at any one key", async () => {
    for (const place of [0, 255, 256, 599]) {
      const rows = times(600, (n) => row(`${place}:${n}`, "t", `long${place}`));
      expect(await winners([[create(row(`${place}:${place}`))], rows.map(create)])).toBe(1);
      const [contested] = await store.read([`${place}:${place}`]);
      expect(await store.list([`long${place}`])).toHaveLength(contested!.indexKey === "s" ? 0 : 600);
    }
  });

  it("lets racing commits that keep their versions all succeed, in any key order, and leaves each row under one index key", async () => {
    const keys = times(40, (n) => `k${n}`);
    await store.commit(keys.map((key) => create(row(key))));
    const indexKeys = times(12, (n) => `s${n}`);
    const commits = indexKeys.map((indexKey) => keys.reverse().map((key) => update("t", row(key, "t", indexKey))));
    expect(await winners(commits)).toBe(12);
    const rows = await store.list([...indexKeys, "s"]);
    expect(rows).toHaveLength(40);
    expect(new Set(rows.map(({ indexKey }) => indexKey)).size).toBe(1);
  });

  it("scans one moment, while commits go on", async () => {
    const rows = times(1200, (n) => row(`k${n}`));
    await store.commit(rows.map(create));
    const seen: Row[] = [];
    for await (const each of store.scan()) {
      if (seen.push(each) > 1) continue;
      expect(
        await store.commit([...rows.map(({ key }) => update("t", row(key, "u", "s", 0))), create(row("z"))]),
      ).toEqual([]);
      expect(await store.read(["z"])).toEqual([row("z")]);
    }
    expect(byKey(seen)).toEqual(byKey(rows));
  });

  it("frees what an abandoned scan held", async () => {
    await store.commit([create(row("a")), create(row("b"))]);
    for (let n = 0; n < 8; n++) for await (const _ of store.scan()) break;
    expect(await everything()).toHaveLength(2);
  });

  it("commits 100,000 changes at once", async () => {
    const changes = times(100_000, (n) => create(row(`k${n}`, "t", `s${n % 100}`)));
    expect(await store.commit(changes)).toEqual([]);
    expect(await store.list(["s99"])).toHaveLength(1000);
  });
}

describe("the memory store", () => conformance(async () => memoryStore()));

describe("the LMDB store", () => conformance(() => openStore(scratchFolder())));

describe.skipIf(!available.postgres)("the PostgreSQL store", () => {
  let server: Service;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server.stop());

  conformance(async () => {
    const admin = new pg.Client(server.url);
    await admin.connect();
    await admin.query("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    await admin.end();
    return openStore(server.url);
  });
});
