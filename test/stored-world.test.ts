// The commands that work on a whole store: backup, restore and check.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { backup, restore } from "../src/adapters/store/backup.ts";
import { openStore } from "../src/adapters/store/index.ts";
import { memoryStore } from "../src/adapters/store/memory.ts";
import { loadWorldFile } from "../src/cli/world-file.ts";
import { connect } from "../src/client/index.ts";
import { byKey, type Row, type Store } from "../src/ports/store.ts";
import { secret } from "../src/server/host.ts";
import { prepareWorld } from "../src/server/migrate/prepare.ts";
import { runCli, startServer } from "./support/cli.ts";
import { scratchFolder } from "./support/scratch.ts";
import { available, type Service, startPostgres } from "./support/services.ts";

const RELEASE = "test/support/release";

function worldFile({ state = "gold: t.u32(7)", migrations = "[]", name = "mine" } = {}): string {
  const file = join(scratchFolder(), "world.ts");
  writeFileSync(
    file,
    `import { defineGame, entity, t } from "marchland";
    import { defineSetup } from "marchland/server";
    const game = defineGame({ entities: { hero: entity({ player: true, state: { ${state} } }) } });
    const setup = defineSetup(game, { auth: ({ token }) => ({ id: token }), spaces: { land: {} } });
    export default setup.world({ name: "${name}", entities: [], join: ({ id }, enter) => enter("hero", { state: { gold: id.length } }), migrations: ${migrations} });`,
  );
  return file;
}

const renaming = (): string =>
  worldFile({ state: "coins: t.u32()", migrations: "[{ hero: ({ gold }) => ({ coins: gold }) }]" });
const throwing = (): string =>
  worldFile({
    migrations: '[{ hero: (old) => { if (old.gold === 2) throw new Error("no such luck"); return old; } }]',
  });

async function rowsOf(store: Store): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const row of store.scan()) rows.push(row);
  await store.close();
  return rows.sort(byKey);
}

/** The release's world, with enough further rows for several commits. */
async function largeBackup(): Promise<{ file: string; rows: Row[] }> {
  const [store, file] = [memoryStore(), join(scratchFolder(), "large.bak")];
  await restore(`${RELEASE}/world.backup`, store);
  const put = { indexKey: "filler", version: "1", value: "text" };
  await store.commit(Array.from({ length: 2500 }, (_, n) => ({ key: `filler/${n}`, expect: null, put })));
  await backup(store, file);
  return { file, rows: await rowsOf(store) };
}

async function checkJson(...args: string[]) {
  const { status, stdout } = await runCli(["check", ...args, "--json"]);
  return { status, ...JSON.parse(stdout) };
}

function commands(flag: string, emptyStore: () => Promise<string>): void {
  it("nothing starts on an interrupted restore, which can be repeated", async () => {
    const [where, { file, rows }] = [await emptyStore(), await largeBackup()];
    const store = await openStore(where);
    let commits = 0;
    const interrupted: Store = {
      ...memoryStore(),
      commit: (changes) => (++commits > 3 ? Promise.reject(new Error("power cut")) : store.commit(changes)),
    };
    await expect(restore(file, interrupted)).rejects.toThrow("power cut");
    // A server that had opened the store before the restore began.
    const { rules } = await loadWorldFile(`${RELEASE}/world.ts`);
    await expect(prepareWorld(store, rules, { secret })).rejects.toThrow("the stored world has format");
    expect(await rowsOf(store)).toHaveLength(2001);

    for (const command of [`serve ${RELEASE}/world.ts`, `backup ${file}`]) {
      const finished = await runCli([...command.split(" "), flag, where]);
      expect(finished).toMatchObject({ status: 1, stderr: expect.stringContaining("restore that has not finished") });
    }
    expect(await runCli(["restore", file, flag, where])).toMatchObject({ status: 0 });
    expect(await rowsOf(await openStore(where))).toEqual(rows);
  });

  it("restore and backup carry a world that is twice as large as their heap", async () => {
    const [where, file] = [await emptyStore(), join(scratchFolder(), "large.bak")];
    async function* scan(): AsyncIterable<Row> {
      for (const key of ["world", ...Array.from({ length: 999 }, (_, n) => `filler/${n}`)])
        yield { key, indexKey: "filler", version: "1", value: "x".repeat(100_000) };
    }
    await backup({ ...memoryStore(), scan }, file);
    const env = { NODE_OPTIONS: "--max-old-space-size=48" };
    for (const command of ["restore", "backup"]) {
      const finished = await runCli([command, file, flag, where], { env });
      expect(finished).toMatchObject({ status: 0, stdout: expect.stringContaining(": 1000 rows") });
    }
  });

  it("check says what a deploy would do, beside a server or not, and changes nothing", async () => {
    const [where, world] = [await emptyStore(), worldFile()];
    const server = await startServer([world, flag, where]);
    onTestFinished(async () => void (await server.stop()));
    for (const token of ["ann", "bo", "cyril"]) {
      const client = await connect(server.url, { token, reconnectSeconds: 0 });
      onTestFinished(() => client.close());
    }
    expect(await checkJson(world, flag, where)).toMatchObject({ status: 0, ok: true, isSameDefinition: true });
    const renamed = await checkJson(renaming(), flag, where);
    expect(renamed).toMatchObject({ status: 0, ok: true, refusal: null, isSameDefinition: false, failures: [] });
    expect(renamed.changes.join()).toContain("coins");
    await server.stop();

    const before = await rowsOf(await openStore(where));
    const failed = await checkJson(throwing(), flag, where);
    expect(failed).toMatchObject({ status: 1, ok: false, failures: [expect.stringContaining("no such luck")] });
    const refused = await checkJson(worldFile({ name: "yours" }), flag, where);
    expect(refused).toMatchObject({ status: 1, ok: false, refusal: expect.stringContaining("another game") });
    expect(await runCli(["check", renaming(), flag, where])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^change: .*coins.*A deploy would succeed/ms),
    });
    expect(await rowsOf(await openStore(where))).toEqual(before);
  });
}

describe("on LMDB", () => commands("--data", async () => scratchFolder()));

describe.skipIf(!available.postgres)("on PostgreSQL", () => {
  let postgres: Service;
  let databases = 0;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());
  commands("--store", async () => {
    const client = new pg.Client(postgres.url);
    await client.connect();
    await client.query(`CREATE DATABASE world${++databases}`).finally(() => client.end());
    return postgres.url.replace(/postgres$/, `world${databases}`);
  });
});

it("no server begins a new world where a damaged backup was meant to go", async () => {
  const [data, file] = [scratchFolder(), join(scratchFolder(), "cut.bak")];
  writeFileSync(file, readFileSync(`${RELEASE}/world.backup`).subarray(0, -9));
  expect((await runCli(["restore", file, "--data", data])).stderr).toContain("cut short");
  await expect(openStore(data)).rejects.toThrow(`${data} holds a restore that has not finished`);
  expect(await runCli(["check", `${RELEASE}/world.ts`, "--backup", file])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("cut short"),
  });
});

it("check reads a backup of the release, whatever store the environment names, and leaves no copy", async () => {
  const [folder, temporary] = [scratchFolder(), scratchFolder()];
  const env = { TMPDIR: temporary, MARCHLAND_DATA: folder };
  const check = (world: string) => runCli(["check", world, "--backup", `${RELEASE}/world.backup`], { env });
  expect(await check(`${RELEASE}/world.ts`)).toMatchObject({ status: 0 });
  expect(await check(worldFile())).toMatchObject({ status: 1 });
  expect([...readdirSync(folder), ...readdirSync(temporary).filter((name) => /^marchland/.test(name))]).toEqual([]);
});

it("check needs exactly one source, and reports a broken module as a refusal", async () => {
  for (const flags of [[], ["--backup", "a.bak", "--data", "data"]])
    expect((await runCli(["check", "world.ts", ...flags])).status).toBe(2);
  const broken = await checkJson(worldFile({ state: "gold: t.none()" }), "--backup", `${RELEASE}/world.backup`);
  expect(broken).toMatchObject({ status: 1, ok: false, refusal: expect.stringContaining("t.none") });
});
