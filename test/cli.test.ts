import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { connect } from "../src/client/index.ts";
import { CLOSE_CODES } from "../src/protocol/wire/constants.ts";
import { type Finished, runCli, startServer, type TestServer } from "./support/cli.ts";
import { scratchFolder } from "./support/scratch.ts";

const MAP = "examples/town/town.tmj";
const HEAD = `import { defineGame, entity, t } from "marchland";
import { defineSetup } from "marchland/server";
const game = defineGame({ entities: { hero: entity({ player: true }) } });
`;
const JOIN = `join: (_user, enter) => enter("hero")`;

function written(name: string, text: string): string {
  const file = join(scratchFolder(), name);
  writeFileSync(file, text);
  return file;
}

function expectOneMessage({ status, stdout, stderr }: Finished, ...parts: string[]): void {
  for (const part of parts) expect(stderr).toContain(part);
  expect({ status, stdout, lines: stderr.trim().split("\n").length }).toEqual({ status: 1, stdout: "", lines: 1 });
}

describe("wrong usage has status 2", () => {
  it.each([
    [""],
    ["dance"],
    ["serve"],
    [`serve ${MAP} --port 70000`],
    [`serve ${MAP} --role boss`],
    [`serve ${MAP} --data a --store b`],
    [`inspect ${MAP} --at 3`],
    ["backup out.bak"],
  ])("marchland %s", async (line) => {
    expect(await runCli(line.split(" ").filter(Boolean))).toMatchObject({ status: 2, stdout: "" });
  });
});

describe("bad input gets one message and status 1", () => {
  it.each([
    ["a map that is cut short", "cut.tmj", readFileSync(MAP, "utf8").slice(0, 500), ["cut.tmj"]],
    ["a file of another kind", "notes.txt", "", ["notes.txt", "neither a map"]],
    ["a syntax error", "world.ts", `${HEAD}const = 1;`, ["world.ts:4"]],
    ["a missing import", "world.ts", 'import "./nowhere.ts";', ["world.ts", "nowhere.ts"]],
    ["no default export", "world.ts", HEAD, ["world.ts", "default export"]],
    ["a misspelt option", "world.ts", `${HEAD}defineSetup(game, { spacez: {} });`, ["world.ts:4", '"spacez"']],
    [
      "a missing map",
      "world.mjs",
      `${HEAD}export default defineSetup(game, { spaces: { a: { map: "gone.tmj" } } }).world({ ${JOIN} });`,
      ["world.mjs", "gone.tmj", "missing"],
    ],
    [
      "a mistake in populate",
      "world.ts",
      `${HEAD}export default defineSetup(game, { spaces: { a: {} } }).world({ ${JOIN},
        populate: { a: (a) => a.spawn("wolf") } });`,
      ["world.ts:5", '"wolf"'],
    ],
  ])("%s", async (_what, name, text, parts) => {
    expectOneMessage(await runCli(["serve", written(name, text), "--data", scratchFolder()]), ...parts);
  });

  it("a store's password is not shown", async () => {
    const finished = await runCli(["serve", MAP, "--store", "mysql://ann:hunter2@127.0.0.1/world"]);
    expectOneMessage(finished, "mysql://");
    expect(finished.stderr).not.toContain("hunter2");
  });

  it("a backup of nothing", async () => {
    const dir = scratchFolder();
    expectOneMessage(await runCli(["backup", join(dir, "a.bak"), "--data", join(dir, "typo")]), "typo");
  });
});

it("inspect prints one JSON document, and takes its flags from the environment too", async () => {
  const { status, stdout } = await runCli(["inspect", MAP, "--json", "--at=-1e6,0"], { env: { MARCHLAND_UNIT: "16" } });
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    spaces: [{ name: "town", unit: 16, regions: [], boundaries: [], portals: [] }],
    warnings: [],
    at: { region: null, zones: [], blocked: true, height: 0, environment: { fog: null, sounds: [] } },
  });
});

describe("the environment", () => {
  const PLAIN = `${HEAD}export default defineSetup(game, { spaces: { a: {} } }).world({ ${JOIN} });`;

  it.each(["STORE", "DATA", "BUS", "HOST"])("may not have an empty MARCHLAND_%s", async (name) => {
    const cwd = scratchFolder();
    const { status, stderr } = await runCli(["serve", resolve(MAP)], { cwd, env: { [`MARCHLAND_${name}`]: "" } });
    expect([status, stderr, readdirSync(cwd)]).toEqual([2, expect.stringContaining(`MARCHLAND_${name} is empty`), []]);
  });

  it.each([
    ["serve", resolve(MAP)],
    ["restore", "a.bak"],
  ])("%s makes no folder of a connection string", async (...args) => {
    const cwd = scratchFolder();
    const finished = await runCli(args, { cwd, env: { MARCHLAND_STORE: "host=127.0.0.1 password=hunter2" } });
    expectOneMessage(finished, "postgres://");
    expect([finished.stderr.includes("hunter2"), readdirSync(cwd)]).toEqual([false, []]);
  });

  it.each([
    ["false", 1],
    ["0", 1],
    ["", 1],
    ["maybe", 2],
    ["TRUE", 0],
  ])("MARCHLAND_FORCE=%s gives status %i", async (value, status) => {
    const out = written("out.yaml", "precious");
    expect(await runCli(["convert", MAP, out], { env: { MARCHLAND_FORCE: value } })).toMatchObject({ status });
    expect(readFileSync(out, "utf8") === "precious").toBe(status !== 0);
  });

  it("gives way to --data, and may have Kubernetes's MARCHLAND_PORT", async () => {
    const data = scratchFolder();
    const env = {
      MARCHLAND_PORT: "tcp://127.0.0.1:4000",
      MARCHLAND_STORE: "postgres://127.0.0.1:1/x",
      MARCHLAND_BUS: "nats://127.0.0.1:1",
    };
    await (await startServer([written("world.ts", PLAIN), "--data", data], { env })).stop();
    expect(readdirSync(data)).toContain("data.mdb");
  });

  it("gives way to --store", async () => {
    const args = ["backup", "a.bak", "--store", "mysql://127.0.0.1:1/x"];
    expectOneMessage(await runCli(args, { env: { MARCHLAND_DATA: "folder" } }), "mysql://");
  });

  it("without a store, serve and dev give each module its own folder", async () => {
    const cwd = scratchFolder();
    for (const game of ["a", "b"]) cpSync(written("world.ts", PLAIN), join(cwd, game, "src/world.ts"));
    await (await startServer(["a/src/world.ts"], { cwd, defaultData: true })).stop();
    await (await startServer(["b/src/world.ts"], { cwd, defaultData: true, command: "dev" })).stop();
    expect(readdirSync(join(cwd, ".marchland"))).toEqual(["src", expect.stringMatching(/^src-/)]);
  });
});

it("inspect --svg replaces its own drawing, and no other", async () => {
  const own = join(scratchFolder(), "map.svg");
  for (const _ of [1, 2]) expect(await runCli(["inspect", MAP, "--svg", own])).toMatchObject({ status: 0 });
  const art = written("art.svg", "<svg/>");
  expect(await runCli(["inspect", MAP, "--svg", art])).toMatchObject({ status: 1 });
  expect(readFileSync(art, "utf8")).toBe("<svg/>");
});

const OWN_PIDS = ["--user", "--map-root-user", "--pid", "--fork", "--kill-child"];

it.skipIf(spawnSync("unshare", [...OWN_PIDS, "true"]).status !== 0)(
  "backup works from another container, where it has the same process id as the server",
  async () => {
    const [data, through] = [scratchFolder(), ["unshare", ...OWN_PIDS]];
    const server = await startServer([MAP, "--data", data], { through });
    onTestFinished(async () => void (await server.stop("SIGKILL")));
    const finished = await runCli(["backup", join(scratchFolder(), "a.bak"), "--data", data], { through });
    expect(finished).toEqual({ status: 0, stdout: expect.stringContaining("rows saved"), stderr: "" });
    expect((await fetch(`${server.url}/readyz`)).status).toBe(200);
  },
);

it("a second server on one data folder is refused", async () => {
  const args = [MAP, "--data", scratchFolder()];
  const server = await startServer(args);
  onTestFinished(async () => void (await server.stop()));
  expectOneMessage(await runCli(["serve", ...args]), `another server (process ${server.pid})`);
});

describe("a bare map, served", () => {
  let server: TestServer;
  beforeAll(async () => {
    server = await startServer([MAP, "--unit", "16"]);
  });
  afterAll(async () => {
    expect(await server.stop()).toMatchObject({ status: 0, stdout: `${server.url}\n` });
  });

  it("is healthy, and shows the viewer", async () => {
    expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
    expect(await (await fetch(server.url)).text()).toContain("<html");
  });

  it("keeps its port from a second server", async () => {
    const { port } = new URL(server.url);
    expectOneMessage(await runCli(["serve", MAP, "--data", scratchFolder()], { env: { PORT: port } }), port, "in use");
  });

  it("takes bots, and counts them", async () => {
    const { status, stdout } = await runCli(["bots", server.url, "--count", "5", "--seconds", "2", "--json"]);
    expect({ status, ...JSON.parse(stdout) }).toMatchObject({ status: 0, connected: 5, disconnects: 0 });
    expect(JSON.parse(stdout).maxGapMs).toBeGreaterThan(0);
    expect(await server.metric("logins_total")).toBeGreaterThanOrEqual(5);
    expect(await server.metric("tick_seconds_count")).toBeGreaterThan(0);
  });

  it("tells bots of a wrong path", async () => {
    const { status, stderr } = await runCli(["bots", `${server.url}/nowhere`, "--count", "2"]);
    expect([status, stderr]).toEqual([1, expect.stringContaining("2 of 2 bots could not join")]);
  });

  it.each([
    ["text that is no JSON", false, "{", "bad_frame"],
    ["bytes before the hello", false, new Uint8Array([1, 2, 3]), "bad_frame"],
    ["another protocol", false, '{"protocol":99}', "wrong_protocol"],
    ["an unknown command", true, new Uint8Array([1, 1, 99]), "bad_frame"],
    ["a huge frame", true, new Uint8Array(100_000), "frame_too_large"],
  ] as const)("G10: %s closes that connection alone", async (_what, loggedIn, frame, name) => {
    const bystander = await connect(server.url, { name: "Ann", reconnectSeconds: 0 });
    onTestFinished(() => bystander.close());
    const socket = new WebSocket(server.url);
    await once(socket, "open");
    if (loggedIn) {
      socket.send('{"protocol":2}');
      await once(socket, "message");
    }
    socket.send(frame);
    expect((await once(socket, "close"))[0]).toBe(CLOSE_CODES[name]);

    const { x } = bystander.me.latest;
    bystander.me.move({ x: 1, y: 0 });
    await expect.poll(() => bystander.me.latest.x, { timeout: 10_000 }).toBeGreaterThan(x);
    expect(bystander.me.state.name).toBe("Ann");
  });
});
