import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { findPrograms } from "../scripts/programs.js";
import { openStore } from "../src/adapters/store/index.ts";
import { connect } from "../src/client/index.ts";
import { runCli, startServer } from "./support/cli.ts";
import { scratchFolder } from "./support/scratch.ts";
import { available, startNats, startPostgres } from "./support/services.ts";

const PATIENT = { timeout: 20_000, interval: 20 };

function worldFile(): string {
  const file = join(scratchFolder(), "world.ts");
  writeFileSync(
    file,
    `import { defineGame, entity, t } from "marchland";
    import { defineSetup } from "marchland/server";
    const hero = entity({ player: true, state: { gold: t.u32() }, actions: { earn: {}, waste: {} }, durable: { pay: { note: t.string(9) } } });
    const setup = defineSetup(defineGame({ entities: { hero } }), { auth: ({ token }) => ({ id: token }), spaces: { land: {} } });
    const actions = { earn: (me) => me.state.gold++, waste: (me) => me.send(null, "pay", { note: "a\\u009b2J" }) };
    export default setup.world({ entities: [setup.entity("hero", { actions })], join: (_, enter) => enter("hero") });`,
  );
  return file;
}

async function serve(...flags: string[]) {
  const server = await startServer([worldFile(), ...flags]);
  onTestFinished(async () => void (await server.stop("SIGKILL")));
  return server;
}

async function login({ url }, earnings = 0) {
  const client = await connect(url, { token: "ann", reconnectSeconds: 0 });
  onTestFinished(() => client.close());
  const gold = client.me.state.gold + earnings;
  for (let i = 0; i < earnings; i++) client.me.actions.earn();
  await expect.poll(() => client.me.state.gold, PATIENT).toBe(gold);
  return client;
}

const readiness = async ({ url }) =>
  fetch(`${url}/readyz`).then(async (answer) => [answer.status, await answer.json()]);

it("G6: a command lists dead letters, and deletes those that it is told to", async () => {
  const data = ["--data", scratchFolder()];
  const server = await serve(...data);
  (await login(server)).me.actions.waste();
  await expect.poll(() => server.metric("durable_dropped_total"), PATIENT).toBe(1);
  const { deadLetters } = JSON.parse((await runCli(["dead-letters", ...data, "--json"])).stdout);
  expect(deadLetters).toMatchObject([{ name: "pay", payload: { note: "a\u009b2J" } }]);
  expect((await runCli(["dead-letters", ...data])).stdout).toMatch(
    /pay \{"note":"a 2J"\} from hero.*\n1 dead letter\n/,
  );
  expect((await runCli(["dead-letters", ...data, "--delete", deadLetters[0].key, "world"])).status).toBe(1);
  expect((await runCli(["dead-letters", ...data, "--delete", deadLetters[0].key])).status).toBe(0);
  expect((await runCli(["dead-letters", ...data])).stdout).toBe("0 dead letters\n");
});

describe.skipIf(!available.nats || !available.postgres)("G12, with PostgreSQL and NATS", () => {
  let [nats, postgres, count] = [null, null, 0];
  beforeAll(async () => {
    [nats, postgres] = await Promise.all([startNats(), startPostgres()]);
  });
  afterAll(() => Promise.all([nats.stop(), postgres.stop()]));

  async function database(): Promise<string> {
    const client = new pg.Client(postgres.url);
    await client.connect();
    await client.query(`CREATE DATABASE world${++count}`).finally(() => client.end());
    return Object.assign(new URL(postgres.url), { pathname: `/world${count}` }).href;
  }

  const refusal = async (...flags) => {
    const { status, stderr } = await runCli(["serve", worldFile(), ...flags]);
    return `${status} ${stderr}`;
  };

  it("a live cluster's database refuses a process with no bus, another bus or another definition", async () => {
    const [store, other] = [["--store", await database()], await startNats()];
    onTestFinished(() => other.stop());
    const client = await login(await serve(...store, "--bus", nats.url), 1);
    expect(await refusal(...store)).toMatch(/^1 .*a cluster is running on this store/);
    expect(await refusal(...store, "--bus", nats.url, "--unit", "8")).toMatch(/^1 .*does not match/);
    expect(await refusal(...store, "--bus", other.url)).toMatch(/^1 .*cannot be heard on this bus/);
    expect(client.status).toBe("connected");
  });

  it("a process of another version is refused while the cluster runs", async () => {
    const url = await database();
    const flags = ["--store", url, "--bus", nats.url];
    await serve(...flags);
    const store = await openStore(url);
    onTestFinished(() => store.close());
    const [run] = await store.read(["run"]);
    await store.commit([
      { key: "run", expect: run.version, put: { ...run, value: { ...run.value, version: "9.0.0" } } },
    ]);
    expect(await refusal(...flags)).toMatch(/^1 .*Marchland 9.0.0 is running on this store, and this is Marchland \d/);
  });

  it("a lone process keeps others out until it is killed, and ends if it wakes to find its store taken", async () => {
    const store = ["--store", await database()];
    const first = await serve(...store);
    expect(await refusal(...store, "--bus", nats.url)).toMatch(/^1 .*without a bus/);
    process.kill(first.pid, "SIGSTOP");
    await login(await serve(...store), 1);
    expect(await first.stop("SIGCONT")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("taken the store over"),
    });
  });

  it.each(["backup", "pg_dump"])("a copy made by %s does not join the original on the same NATS", async (how) => {
    const [original, copy] = [await database(), await database()];
    const production = await serve("--store", original, "--bus", nats.url);
    const client = await login(production, 1);
    const file = join(scratchFolder(), "copy");
    if (how === "backup") {
      await runCli(["backup", file, "--store", original]);
      expect((await runCli(["restore", file, "--store", copy])).status).toBe(0);
    } else {
      const run = (program, ...args) => spawnSync(join(findPrograms().postgres, program), args).status;
      expect([run("pg_dump", "-f", file, original), run("psql", "-f", file, copy)]).toEqual([0, 0]);
    }
    await login(await serve("--store", copy, "--bus", nats.url), 5);
    expect(client).toMatchObject({ status: "connected", me: { state: { gold: 1 } } });
    await production.stop();
    expect((await login(await serve("--store", original))).me.state.gold).toBe(1);
  });

  it.each([[[]], [["--workers", "1"]]])(
    "a stop waits for the store, or else fails and says what is lost %j",
    async (flags) => {
      const [saved, lost] = [
        ["--store", await database(), ...flags],
        ["--store", await database(), ...flags],
      ];
      const [patient, hasty] = [await serve(...saved), await serve(...lost, "--grace-seconds", "2")];
      const clients = [await login(patient), await login(hasty)];
      expect(await readiness(patient)).toEqual([200, { members: true, store: true }]);
      let stopped = null;
      await postgres.restart(async () => {
        for (const { me } of clients) me.actions.earn();
        await expect.poll(() => clients.map(({ me }) => me.state.gold), PATIENT).toEqual([1, 1]);
        await expect.poll(() => readiness(patient), PATIENT).toEqual([503, { members: true, store: false }]);
        stopped = patient.stop();
        const { status, stderr } = await hasty.stop();
        expect([status, stderr]).toEqual([1, expect.stringContaining(`Players: 1 (${clients[1].me.id})`)]);
      });
      expect((await stopped).status).toBe(0);
      expect((await login(await serve(...saved))).me.state.gold).toBe(1);
    },
  );
});
