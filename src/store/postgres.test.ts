import { join } from "node:path";
import { inspect } from "node:util";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { scratchFolder } from "../../test/support/scratch.ts";
import { available, freePort, type Service, startPostgres } from "../../test/support/services.ts";
import { InputError } from "../base/errors.ts";
import type { Change, Store } from "../ports/store.ts";
import { backup, restore } from "./backup.ts";
import { openStore } from "./index.ts";

const create = (key: string): Change => ({
  key,
  expect: null,
  put: { shelf: "s", tag: "t", value: new Map([[key, 1.5]]) },
});

async function opened(where: string): Promise<Store> {
  const store = await openStore(where);
  onTestFinished(() => store.close());
  return store;
}

describe("a PostgreSQL URL", () => {
  it.each([
    ["postgres://name:hunter2@127.0.0.1:PORT/world", "ECONNREFUSED"],
    ["postgresql://127.0.0.1:PORT/world?password=hunter2", "ECONNREFUSED"],
    ["postgres://127.0.0.1:PORT/hunter2@127.0.0.1/world", "percent-encoded"],
    ["postgres://name:hunter2@127.0.0.1:port/world", "not of the form"],
  ])("is refused without showing its password: %s", async (url, cause) => {
    const error = await openStore(url.replace("PORT", `${await freePort()}`)).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(inspect(error)).toContain(cause);
    expect(inspect(error)).not.toContain("hunter2");
  });
});

describe.skipIf(!available.postgres)("a PostgreSQL database", () => {
  let server: Service;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server.stop());

  async function connected(url: string): Promise<pg.Client> {
    const client = new pg.Client(url).on("error", () => {});
    await client.connect();
    onTestFinished(() => client.end());
    return client;
  }

  async function database(name: string): Promise<string> {
    await (await connected(server.url)).query(`CREATE DATABASE ${name}`);
    return server.url.replace(/postgres$/, name);
  }

  it("gets its tables once when several servers start together", async () => {
    const url = await database("together");
    const stores = await Promise.all(Array.from({ length: 8 }, () => opened(url)));
    const answers = await Promise.all(stores.map((store) => store.commit([create("a")])));
    expect(answers.flat()).toHaveLength(7);
  });

  it("is refused and left alone if a newer release wrote it", async () => {
    const url = await database("newer");
    const admin = await connected(url);
    await admin.query("CREATE TABLE marchland_layout AS SELECT 2 AS version");
    await expect(openStore(url)).rejects.toThrow(/^PostgreSQL at 127.0.0.1:\d+\/newer: the data has layout 2/);
    expect((await admin.query("SELECT to_regclass('marchland_rows') AS rows")).rows).toEqual([{ rows: null }]);
  });

  it("rejects while it is down, and works again after a restart", async () => {
    const store = await opened(await database("restarted"));
    await store.commit([create("a")]);
    const scan = store.scan()[Symbol.asyncIterator]();
    await scan.next();
    await server.restart(async () => {
      await expect(store.commit([create("b")])).rejects.toThrow();
      await expect(store.list(["s"])).rejects.toThrow();
      await expect(scan.next()).rejects.toThrow();
    });
    expect(await store.commit([create("c")])).toEqual([]);
    expect((await store.list(["s"])).map(({ key }) => key).sort()).toEqual(["a", "c"]);
  });

  it("gives up on a call that gets no answer, and recovers", async () => {
    const url = await database("stuck");
    const store = await opened(url);
    const admin = await connected(url);
    await admin.query("BEGIN; LOCK marchland_rows");
    await Promise.all([
      expect(store.read(["a"])).rejects.toThrow("timeout"),
      expect(store.commit([create("a")])).rejects.toThrow("timeout"),
    ]);
    await admin.query("ROLLBACK");
    expect(await store.commit([create("b")])).toEqual([]);
  });

  it("takes a world from LMDB and gives it back", async () => {
    const dir = scratchFolder();
    const stores = [
      await opened(join(dir, "from")),
      await opened(await database("moved")),
      await opened(join(dir, "to")),
    ];
    const keys = Array.from({ length: 700 }, (_, n) => `k${n}`);
    await stores[0]!.commit(keys.map(create));
    for (const step of [0, 1]) {
      expect(await backup(stores[step]!, join(dir, "backup"))).toBe(700);
      expect(await restore(join(dir, "backup"), stores[step + 1]!)).toBe(700);
    }
    expect(await stores[2]!.read(keys)).toEqual(await stores[0]!.read(keys));
  });
});
