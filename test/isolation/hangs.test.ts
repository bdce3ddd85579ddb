import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { type RunOptions, runCli, startServer } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { available, startPostgres } from "../support/services.ts";

const PATIENT = { timeout: 40_000, interval: 50 };

/** Its loops sleep, so that they leave the cores to other tests. `curse` hangs until the file `fixed` exists. */
function worldIn(folder: string): string {
  const file = join(folder, "world.mjs");
  writeFileSync(
    file,
    `import { existsSync } from "node:fs";
    import { defineGame, entity, t } from "marchland";
    import { defineSetup } from "marchland/server";
    const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    const game = defineGame({ entities: {
      hero: entity({
        player: true,
        state: { gold: t.u32() },
        actions: { dig: {}, pray: {}, dawdle: {}, work: {}, breed: {} },
        durable: { curse: {} },
      }),
      slime: entity({}),
    } });
    const tasks = { spin: async function spinLater() { await null; for (;;) block(10); } };
    const setup = defineSetup(game, { tasks, spaces: { land: {} } });
    const hero = setup.entity("hero", {
      actions: {
        dig: (me) => { me.state.gold += 1; },
        pray: (me) => me.send(me.id, "curse", {}),
        dawdle: (me) => { block(1000); me.state.gold += 1; },
        work: (me) => me.task("spin"),
        breed: (me) => me.spawn("slime"),
      },
      messages: { curse(me) { while (!existsSync(${JSON.stringify(join(folder, "fixed"))})) block(10); me.state.gold += 100; } },
    });
    const slime = setup.entity("slime", { tick: (me) => me.spawn("slime") });
    export default setup.world({ entities: [hero, slime], join: (_, enter) => enter("hero") });`,
  );
  return file;
}

async function play(args: string[] = [], options?: RunOptions) {
  const [folder, data] = [scratchFolder(), scratchFolder()];
  const server = await startServer([worldIn(folder), "--data", data, ...args], options);
  onTestFinished(async () => void (await server.stop("SIGKILL")));
  const client = await connect(server.url);
  onTestFinished(() => client.close());
  const logged = (text: string) => server.logs().filter(({ msg }) => String(msg).includes(text));
  return { folder, data, server, client, logged };
}

async function quarantined(data: string, ...args: string[]): Promise<unknown> {
  return JSON.parse((await runCli(["quarantine", "--data", data, "--json", ...args])).stdout).quarantined;
}

test.each([
  ["one process", []],
  ["two workers", ["--workers", "2"]],
])("G10: in %s, a hang is named, quarantined after two deaths, listed and released", async (_, args) => {
  const { folder, data, server, client, logged } = await play(args);
  const { id } = client.me;
  client.me.actions.pray({});
  await expect.poll(() => logged("has not returned").length, PATIENT).toBe(2);
  expect(logged("has not returned")[0]).toMatchObject({
    handler: "hero.messages.curse",
    entity: id,
    stack: expect.stringContaining("world.mjs"),
  });
  client.me.actions.dig({});
  await expect.poll(() => client.me.state.gold, PATIENT).toBe(1);
  expect(await quarantined(data)).toMatchObject([
    { handler: "hero.messages.curse", entity: id, message: expect.stringMatching(/^mail/) },
  ]);
  expect(await server.metric("quarantined")).toBeGreaterThan(0);
  expect(await runCli(["quarantine", "--data", data, "--release", "hero.tick"])).toMatchObject({ status: 1 });

  writeFileSync(join(folder, "fixed"), "");
  expect(await quarantined(data, "--release", "hero.messages.curse")).toEqual([]);
  await expect.poll(() => client.me.state.gold, PATIENT).toBe(101);
  expect(logged("has not returned")).toHaveLength(2);
  expect(await server.stop()).toMatchObject({ status: 0, stdout: `${server.url}\n` });
});

test.skipIf(!available.postgres)("G10: hangs are recorded in PostgreSQL too", async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const server = await startServer([worldIn(scratchFolder()), "--store", postgres.url, "--workers", "1"]);
  onTestFinished(async () => void (await server.stop("SIGKILL")));
  const client = await connect(server.url);
  onTestFinished(() => client.close());
  client.me.actions.pray({});
  await expect.poll(server.errorOutput, PATIENT).toContain("is quarantined");
  expect((await runCli(["quarantine", "--store", postgres.url])).stdout).toMatch(
    /^hero.messages.curse .*\n1 quarantined/,
  );
});

test("G10: a loop outside any handler is named by its stack, and the server recovers", async () => {
  const { client, logged } = await play();
  client.me.actions.work({});
  await expect.poll(() => logged("serving").length, PATIENT).toBe(2);
  expect(logged("event loop has been blocked")[0].stack).toContain("spinLater");
});

test("a handler that is only slow is logged and timed, and leaves no record", async () => {
  const { data, server, client, logged } = await play();
  for (const gold of [1, 2]) {
    client.me.actions.dawdle({});
    await expect.poll(() => client.me.state.gold, PATIENT).toBe(gold);
  }
  await expect.poll(() => logged("hero.actions.dawdle has been running").length, PATIENT).toBe(2);
  await expect.poll(() => quarantined(data), PATIENT).toEqual([]);
  const metrics = await (await fetch(`${server.url}/metrics`)).text();
  expect(Number(/^marchland_handler_seconds_total\{.*"actions.dawdle".*\} (.*)/m.exec(metrics)[1])).toBeGreaterThan(
    1.9,
  );
  expect(logged("serving")).toHaveLength(1);
});

test("G10: a server with an entity that spawns itself stops in good order", async () => {
  const { server, client, logged } = await play();
  client.me.actions.breed({});
  await expect.poll(() => logged("is overloaded, and")[0], PATIENT).toMatchObject({ type: "slime", handler: "tick" });
  expect(await server.metric("entities")).toBeLessThan(200_000);
  expect((await server.stop()).status).toBe(0);
});

test("dev recovers from a hang, and saved code gets another chance", async () => {
  const { folder, data, server, client } = await play([], { command: "dev" });
  client.me.actions.pray({});
  await expect.poll(() => server.errorOutput().split("has been started again").length, PATIENT).toBe(3);
  expect(await quarantined(data)).toHaveLength(1);
  const file = join(folder, "world.mjs");
  writeFileSync(file, readFileSync(file, "utf8").replace("while (!existsSync", "while (existsSync"));
  await expect.poll(() => client.me.state.gold, PATIENT).toBe(100);
});

test("the library names a hang, and leaves the app's process alive", async () => {
  const [folder, data] = [scratchFolder(), scratchFolder()];
  const script = `${readFileSync(worldIn(folder), "utf8").replace("export default", "const world =")}
    const running = await (await import("marchland/server")).serve(world, { port: 0, data: ${JSON.stringify(data)} });
    const client = await (await import("marchland/client")).connect(running.url);
    client.me.actions.pray({});
    while (client.me.state.gold === 0) await new Promise((done) => setTimeout(done, 20));
    client.close();
    await running.close();`;
  const app = spawn(process.execPath, ["--input-type=module", "-e", script]);
  onTestFinished(() => void app.kill("SIGKILL"));
  let log = "";
  app.stderr.on("data", (text) => (log += text));
  await expect.poll(() => log, PATIENT).toContain('"hero.messages.curse has not returned for 3 s"');
  writeFileSync(join(folder, "fixed"), "");
  expect(await once(app, "exit")).toEqual([0, null]);
});

test("killing the supervisor frees the data folder, and a signal that ends the server ends the supervisor", async () => {
  const { folder, data, server } = await play();
  await server.stop("SIGKILL");
  const next = await startServer([worldIn(folder), "--data", data]);
  expect((await next.stop("SIGHUP")).status).toBe(null);
});
