import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { type Client, connect } from "../src/client/index.ts";
import { runCli, startServer, type TestServer } from "./support/cli.ts";
import { scratchFolder } from "./support/scratch.ts";

const SPEED = 8;
const PATIENT = { timeout: 20_000, interval: 20 };

/** A world module far from any copy of the package. */
function worldFile({ gold = "t.u32()", migrations = "[]" } = {}): string {
  const file = join(scratchFolder(), "world.ts");
  writeFileSync(
    file,
    `import { defineGame, entity, t, walk } from "marchland";
    import { defineSetup } from "marchland/server";
    const game = defineGame({ entities: {
      hero: entity({
        player: true,
        state: { gold: ${gold} },
        movement: walk({ speed: ${SPEED} }),
        actions: { dig: {}, hang: {} },
      }),
      well: entity({ persistent: true }),
    } });
    const setup = defineSetup(game, { auth: ({ token }) => ({ id: token }), spaces: { land: { unit: 16 } } });
    export default setup.world({
      entities: [setup.entity("hero", { actions: { dig: (me) => { me.state.gold += 1; }, hang: () => { for (;;); } } })],
      join: (_user, enter) => enter("hero", { at: { space: "land", x: 8, y: 8 } }),
      populate: { land: (land) => land.spawn("well", { at: { x: 12, y: 12 } }) },
      migrations: ${migrations},
    });`,
  );
  return file;
}

async function serve(...args: string[]): Promise<TestServer> {
  const server = await startServer(args);
  onTestFinished(async () => void (await server.stop()));
  return server;
}

async function login(server: TestServer, token = "ann", reconnectSeconds = 0): Promise<Client> {
  const client = await connect(server.url, { token, reconnectSeconds });
  onTestFinished(() => client.close());
  return client;
}

async function dig({ me }: Client): Promise<void> {
  const gold = Number(me.state.gold);
  me.actions.dig!({});
  await expect.poll(() => me.state.gold, PATIENT).toBe(gold + 1);
}

async function walkPast({ me }: Client, x: number): Promise<void> {
  me.move({ x: 1, y: 0 });
  await expect.poll(() => me.latest.x, PATIENT).toBeGreaterThan(x);
}

function workersOf(server: TestServer): number[] {
  return server.logs().flatMap(({ msg, child }) => (msg === "worker started" ? [Number(child)] : []));
}

describe.each([
  ["one process", []],
  ["two workers", ["--workers", "2"]],
])("G7, with %s", (_name, flags) => {
  it("an orderly stop loses nothing, and populates nothing twice", async () => {
    const args = [worldFile(), "--data", scratchFolder(), ...flags];
    const first = await serve(...args);
    const before = await login(first);
    await walkPast(before, 20);
    await dig(before);
    const { x } = before.me.latest;
    expect((await first.stop()).status).toBe(0);
    expect(first.logs().filter(({ level }) => level !== "info")).toEqual([]);

    const after = await login(await serve(...args));
    expect(after.me).toMatchObject({ id: before.me.id, state: { gold: 1 } });
    expect(after.me.latest.x).toBeGreaterThanOrEqual(x);
    await expect
      .poll(() => [...after.entities.values()].filter(({ type }) => type === "well"), PATIENT)
      .toHaveLength(1);
  });

  it("kill -9 loses at most the last second, and leaves no process behind", async () => {
    const args = [worldFile(), "--data", scratchFolder(), ...flags];
    const first = await serve(...args);
    const before = await login(first);
    await dig(before);
    await walkPast(before, 30);
    const { x } = before.me.latest;
    await first.stop("SIGKILL");

    const after = await login(await serve(...args));
    expect(after.me).toMatchObject({ id: before.me.id, state: { gold: 1 } });
    expect(after.me.latest.x).toBeGreaterThanOrEqual(x - SPEED);
  });
});

it("a client outlasts a restart of its server", async () => {
  const args = [worldFile(), "--data", scratchFolder()];
  const first = await serve(...args);
  const client = await login(first, "ann", 60);
  await dig(client);
  await first.stop();
  await serve(...args, "--port", new URL(first.url).port);
  await expect.poll(() => client.status, PATIENT).toBe("connected");
  await dig(client);
  expect(client.me.state.gold).toBe(2);
});

it("a changed field is refused until it has a migration, which may come with a new unit", async () => {
  const data = ["--data", scratchFolder()];
  const first = await serve(worldFile(), ...data);
  const before = await login(first);
  await walkPast(before, 20);
  await dig(before);
  await first.stop();

  const gold = "t.string(8)";
  const refused = await runCli(["serve", worldFile({ gold }), ...data]);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("hero.state.gold was u32") });

  const migrations = '[{ hero: (old) => ({ gold: old.gold + " coin" }) }]';
  const after = await login(await serve(worldFile({ gold, migrations }), ...data, "--unit", "8"));
  expect(after.me).toMatchObject({ id: before.me.id, state: { gold: "1 coin" } });
  expect(after.me.latest.x).toBeGreaterThan(20);
  await expect.poll(() => after.entities.size, PATIENT).toBe(2);
});

it("G7: an upgrade after kill -9 keeps all but the last second of a walk", async () => {
  const args = [worldFile(), "--data", scratchFolder()];
  const first = await serve(...args, "--unit", "256");
  const before = await login(first);
  await walkPast(before, 8 + 3 * SPEED);
  const { x } = before.me.latest;
  await first.stop("SIGKILL");
  const after = await login(await serve(...args));
  expect(after.me.latest.x).toBeGreaterThanOrEqual(x - SPEED);
});

it("the backup of a running world restores into an empty folder, and no other", async () => {
  const [world, data, copy, file] = [worldFile(), scratchFolder(), scratchFolder(), join(scratchFolder(), "a.bak")];
  const before = await login(await serve(world, "--data", data));
  await dig(before);
  await walkPast(before, 8 + 2 * SPEED);
  expect((await runCli(["backup", file, "--data", data])).status).toBe(0);
  expect((await runCli(["restore", file, "--data", copy])).status).toBe(0);
  expect((await runCli(["restore", file, "--data", copy])).status).toBe(1);
  const after = await login(await serve(world, "--data", copy));
  expect(after.me).toMatchObject({ id: before.me.id, state: { gold: 1 } });
});

describe("G7: --workers replaces a worker, and disconnects nobody", () => {
  it.each(["SIGKILL", "SIGSTOP", "SIGTERM"] as const)("after %s", async (signal) => {
    const server = await serve(worldFile(), "--workers", "1");
    const client = await login(server);
    await dig(client);
    await walkPast(client, 8 + 1.5 * SPEED);
    process.kill(workersOf(server)[0]!, signal);
    await expect.poll(() => workersOf(server), PATIENT).toHaveLength(2);
    await walkPast(client, client.me.latest.x + 1);
    await dig(client);
    expect(client).toMatchObject({ status: "connected", me: { state: { gold: 2 } } });
    expect(await server.metric("worker_restarts_total")).toBe(1);
    expect(await server.metric("commits_total")).toBeGreaterThan(0);
  });

  it("G10: after a handler that never returns", async () => {
    const server = await serve(worldFile(), "--workers", "1");
    const [client, culprit] = [await login(server), await login(server, "bob")];
    culprit.me.actions.hang!({});
    await expect.poll(() => workersOf(server).length, PATIENT).toBeGreaterThan(1);
    await dig(client);
    expect(client.status).toBe("connected");
  });
});
