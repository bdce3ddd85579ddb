import { chownSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { certificate } from "../../../test/support/certificates.ts";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { available, freePort, type Service, startPostgres } from "../../../test/support/services.ts";
import { InputError } from "../../base/errors.ts";
import { type Change, PermanentStoreError, type Store } from "../../ports/store.ts";
import { backup, restore } from "./backup.ts";
import { openStore } from "./index.ts";

const create = (key: string): Change => ({
  key,
  expect: null,
  put: { indexKey: "s", version: "t", value: new Map([[key, 1.5]]) },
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

  it("tells the errors that can never pass from those that an operator can mend", async () => {
    const url = await database("classified");
    const [store, admin] = [await opened(url), await connected(url)];
    await admin.query(`
      CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no' USING ERRCODE = NEW.key; END $$;
      CREATE TRIGGER refuse BEFORE INSERT ON marchland_rows FOR EACH ROW EXECUTE FUNCTION refuse()`);
    const permanent = { invalidBytes: "22021", overLimit: "54000" };
    const passing = { diskFull: "53100", noPermission: "42501", readOnly: "25006", untranslatable: "22P05" };
    for (const [name, code] of Object.entries({ ...permanent, ...passing })) {
      const error = await store.commit([create(code)]).catch((thrown: unknown) => thrown);
      expect([name, error.message, error instanceof PermanentStoreError]).toEqual([name, "no", name in permanent]);
    }
  });

  /** Counts the statements that the driver is given from now on, apart from those that set up a connection. */
  function countStatements(): () => number {
    const spy = vi.spyOn(pg.Client.prototype, "query");
    onTestFinished(() => spy.mockRestore());
    return () => spy.mock.calls.filter(([query]) => typeof query !== "string").length;
  }

  it("makes one round trip each for the commits, reads and listings of one moment", async () => {
    const store = await opened(await database("batched"));
    await store.commit([create("world")]);
    const statements = countStatements();
    const keys = Array.from({ length: 300 }, (_, n) => `k${n}`);
    const own = (key: string): Change => ({ key, expect: null, put: { indexKey: key, version: "t", value: key } });
    const conflicts = await Promise.all(keys.map((key) => store.commit([{ key: "world", expect: "t" }, own(key)])));
    expect([conflicts.flat(), statements()]).toEqual([[], 1]);
    const answers = await Promise.all(keys.flatMap((key) => [store.read([key, "none"]), store.list([key, "none"])]));
    expect(answers.map((rows) => rows.map((row) => row?.value))).toEqual(
      keys.flatMap((key) => [[key, undefined], [key]]),
    );
    expect(statements()).toBe(3);
  });

  it("lets each commit of a group succeed, conflict or fail by itself", async () => {
    const url = await database("separate");
    const [store, admin] = [await opened(url), await connected(url)];
    await admin.query("ALTER TABLE marchland_rows ADD CHECK (key <> 'bad')");
    await store.commit([create("taken"), create("world")]);
    const outcomes = await Promise.allSettled([
      store.commit([create("a"), { key: "world", expect: "t" }]),
      store.commit([create("b"), create("taken")]),
      store.commit([create("c"), create("bad")]),
      store.commit([create("d"), { key: "world", expect: "outdated" }]),
      store.commit([create("e")]),
    ]);
    expect(outcomes.map((each) => ("value" in each ? each.value : "failed"))).toEqual([
      [],
      ["taken"],
      "failed",
      ["world"],
      [],
    ]);
    expect((await store.list(["s"])).map(({ key }) => key).sort()).toEqual(["a", "e", "taken", "world"]);
  });

  it("never deadlocks when processes group the same keys in different orders", async () => {
    const url = await database("crossed");
    const stores = [await opened(url), await opened(url), await opened(url)];
    for (let round = 0; round < 10; round++) {
      const keys = Array.from({ length: 200 }, (_, n) => `${round}/${n}`);
      const commits = stores.flatMap((store) => keys.reverse().map((key) => store.commit([create(key)])));
      expect((await Promise.all(commits)).filter((conflicts) => conflicts.length === 0)).toHaveLength(keys.length);
    }
  });

  it("opens as many connections as it is told, and finishes the calls that wait before it closes", async () => {
    const url = await database("pooled");
    const store = await openStore(`${url}?application_name=pooled`, { connections: 6 });
    const rivals = (key: string) => Promise.all(Array.from({ length: 20 }, () => store.commit([create(key)])));
    await rivals("a");
    const sql = "SELECT 1 FROM pg_stat_activity WHERE application_name = 'pooled'";
    expect((await (await connected(url)).query(sql)).rowCount).toBe(6);
    const [conflicts] = await Promise.all([rivals("b"), store.close()]);
    expect(conflicts.flat()).toHaveLength(19);
    await expect(store.read(["a"])).rejects.toThrow("closed");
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

  it("has the server cancel a call that takes too long, and recovers", async () => {
    const url = await database("stuck");
    const store = await opened(url);
    const admin = await connected(url);
    await admin.query("BEGIN; LOCK marchland_rows");
    await Promise.all([
      expect(store.read(["a"])).rejects.toThrow("timeout"),
      expect(store.commit([create("a")])).rejects.toThrow("timeout"),
    ]);
    const waiting = "SELECT query FROM pg_stat_activity WHERE datname = 'stuck' AND wait_event_type = 'Lock'";
    expect((await (await connected(url)).query(waiting)).rows).toEqual([]);
    await admin.query("ROLLBACK");
    expect(await store.commit([create("b")])).toEqual([]);
  });

  it.each(["repeatable read", "serializable"])("starts and commits where the default is %s", async (level) => {
    const url = await database(level.slice(0, 6));
    await (await connected(url)).query(
      `ALTER DATABASE ${level.slice(0, 6)} SET default_transaction_isolation = '${level}'`,
    );
    const stores = await Promise.all(Array.from({ length: 6 }, () => opened(url)));
    for (let n = 0; n < 10; n++) {
      expect((await Promise.all(stores.map((store) => store.commit([create(`k${n}`)])))).flat()).toHaveLength(5);
    }
  });

  it("uses the schema that its URL names, and never one later in the path", async () => {
    const url = await database("schemas");
    const path = (list: string): string => `${url}?options=${encodeURIComponent(`-csearch_path=${list}`)}`;
    const production = await opened(url);
    await production.commit([create("a")]);
    await (await connected(url)).query('CREATE SCHEMA staging; CREATE SCHEMA "Odd,One"');
    await expect(openStore(path("staging,public"), { existing: true })).rejects.toThrow("holds no world");
    for (const list of ["Staging,public", '"Odd,One",public']) {
      expect(await (await opened(path(list))).commit([create("a"), create("b")])).toEqual([]);
    }
    expect(await production.list(["s"])).toHaveLength(1);
    await expect(openStore(path("typo,public"))).rejects.toThrow('the schema "typo"');
    await expect(openStore(`${url}?schema=staging`)).rejects.toThrow('would use "public"');
    expect(await (await opened(`${url}?schema=public`)).list(["s"])).toHaveLength(1);
  });

  it("stays with its role when that gets a schema, and is not given to another role that has one", async () => {
    const url = await database("roles");
    await (await opened(url)).commit([create("a")]);
    const admin = await connected(url);
    await admin.query("CREATE SCHEMA marchland; CREATE ROLE tester LOGIN SUPERUSER; CREATE SCHEMA tester");
    expect(await (await opened(url)).list(["s"])).toHaveLength(1);
    await expect(openStore(url.replace("marchland@", "tester@"))).rejects.toThrow("another role's world");
  });

  it("is closed to other roles, whatever the default privileges and earlier grants", async () => {
    const url = await database("hosted");
    const admin = await connected(url);
    await admin.query(`
      CREATE ROLE "web anon"; CREATE ROLE game LOGIN; GRANT ALL ON SCHEMA public TO game;
      ALTER DEFAULT PRIVILEGES FOR ROLE game GRANT ALL ON TABLES TO "web anon";
      ALTER DEFAULT PRIVILEGES FOR ROLE game GRANT ALL ON FUNCTIONS TO "web anon"`);
    for (const key of ["new", "old"]) {
      expect(await (await opened(url.replace("marchland@", "game@"))).commit([create(key)])).toEqual([]);
      await admin.query('SET ROLE "web anon"');
      await expect(admin.query("SELECT * FROM marchland_rows")).rejects.toThrow("permission denied");
      await expect(admin.query("DELETE FROM marchland_layout")).rejects.toThrow("permission denied");
      await expect(admin.query(`SELECT marchland_commit(${Array(8).fill("NULL")})`)).rejects.toThrow("for function");
      await admin.query(`
        RESET ROLE; GRANT ALL ON marchland_rows, marchland_layout TO "web anon", PUBLIC;
        GRANT ALL ON FUNCTION marchland_commit TO PUBLIC`);
    }
  });

  it("gives each sslmode the meaning that it has in libpq", async () => {
    const own = await startPostgres();
    onTestFinished(() => own.stop());
    const admin = await connected(own.url);
    const outcome = async (query: string): Promise<string> => {
      const name = `try${Math.random()}`;
      const store = await openStore(`${own.url}?application_name=${name}&${query}`).catch(() => null);
      const sql = "SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = $1";
      const { rows } = await admin.query(sql, [name]);
      await store?.close();
      return store ? (rows[0].ssl ? "tls" : "plain") : "refused";
    };
    const outcomes = (...modes: string[]): Promise<string[]> =>
      Promise.all(modes.map((mode) => outcome(`sslmode=${mode}`)));
    expect(await outcomes("allow", "prefer", "require", "requir")).toEqual(["plain", "plain", "refused", "refused"]);

    const [{ cert, key }, other] = [certificate("DNS:db.example"), certificate("IP:127.0.0.1")];
    const dir = (await admin.query("SHOW data_directory")).rows[0].data_directory;
    const write = (name: string, text: string): void => {
      writeFileSync(join(dir, name), text, { mode: 0o600 });
      chownSync(join(dir, name), statSync(dir).uid, statSync(dir).gid);
    };
    write("server.crt", readFileSync(cert, "utf8"));
    write("server.key", readFileSync(key, "utf8"));
    await admin.query("ALTER SYSTEM SET ssl = on");
    await admin.query("SELECT pg_reload_conf()");
    await expect.poll(() => outcome("sslmode=require")).toBe("tls");
    expect(await outcomes("disable", "allow", "prefer", "verify-full")).toEqual(["plain", "plain", "tls", "refused"]);
    expect(await outcomes(`verify-ca&sslrootcert=${cert}`, `verify-full&sslrootcert=${cert}`)).toEqual([
      "tls",
      "refused",
    ]);
    expect(await outcome(`sslmode=require&sslrootcert=${other.cert}`)).toBe("refused");
    expect([await outcome(""), await outcome("ssl=true")]).toEqual(["tls", "refused"]);
    vi.stubEnv("PGSSLMODE", "disable");
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(await outcome("")).toBe("plain");

    vi.stubEnv("PGSSLMODE", "allow");
    write("pg_hba.conf", "hostssl all all 127.0.0.1/32 trust");
    await admin.query("SELECT pg_reload_conf()");
    await expect.poll(() => outcome("")).toBe("tls");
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
