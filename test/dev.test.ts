import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../src/client/index.ts";
import { runCli, startServer } from "./support/cli.ts";
import { writeMaze } from "./support/maze.ts";
import { scratchFolder } from "./support/scratch.ts";

const PATIENT = { timeout: 30_000 };
const FOG =
  "{ shape: { kind: circle, x: 0, y: 0, radius: 500 }, features: { fog: { near: 1, far: 7, color: [1, 1, 1] } } }";

async function develop(folder: string, world: string) {
  const server = await startServer([world], { cwd: folder, command: "dev" });
  onTestFinished(async () => void (await server.stop()));
  const client = await connect(server.url);
  onTestFinished(() => client.close());
  const statuses: string[] = [];
  client.onStatus((status) => statuses.push(status));
  /** Saves a change, and gives what the command then says. */
  const save = async (name: string, change: (text: string) => string): Promise<string> => {
    const { length } = server.errorOutput();
    const said = () => /^(reloaded|marchland:).*\n/m.exec(server.errorOutput().slice(length))?.[0];
    writeFileSync(join(folder, name), change(readFileSync(join(folder, name), { encoding: "utf8", flag: "a+" })));
    await expect.poll(said, PATIENT).toBeDefined();
    return said()!;
  };
  return { server, client, statuses, save };
}

test("dev reloads a map under its players and code around them, and outlasts every broken save", async () => {
  const folder = scratchFolder();
  cpSync("template/basic", folder, { recursive: true });
  const { server, client, statuses, save } = await develop(folder, "world.ts");
  const { id } = client.me;
  const told: unknown[] = [];
  client.onEvent("told", ({ text }) => told.push(text));
  const expectEcho = async (text: string) => {
    client.me.actions.say!({ text: "hi" });
    await expect.poll(() => told.pop(), PATIENT).toContain(text);
  };

  let mapChanges = 0;
  client.onMapChange(() => mapChanges++);
  expect(await save("land.yaml", (text) => `${text}      - ${FOG}\n`)).toContain("reloaded land.yaml");
  await expect.poll(() => mapChanges).toBe(1);
  await expect.poll(() => client.environment.fog?.far).toBe(7);
  expect(await save("land.yaml", (text) => text.replace("markers", "marker"))).toMatch(/land.yaml, line 6.*"markers"/);
  await save("land.yaml", (text) => text.replace("marker:", "markers:").replace("far: 7", "far: 8"));
  expect(await save("world.ts", (text) => `${text}\nbroken(`)).toMatch(/^marchland: .*world.ts/);
  await expectEcho(": hi");
  expect([statuses, client.environment.fog?.far]).toEqual([[], 8]);

  await save("world.ts", (text) => text.replace("broken(", "").replace("}: $", "} says $"));
  await expectEcho(" says hi");
  // This loads, but the stored heroes do not fit it.
  expect(await save("game.ts", (text) => text.replace("t.u32().private()", "t.bool().private()"))).toMatch(
    /gold.*migration/,
  );
  await expectEcho(" says hi");
  expect([client.me.id, client.status]).toEqual([id, "connected"]);
  expect(server.errorOutput()).not.toContain("UDP is not available");

  const { status, stdout } = await server.stop();
  expect([status, stdout]).toEqual([0, expect.stringMatching(/\/inspector#token=\w{32}\n/)]);
  await expect(fetch(server.url)).rejects.toThrow();
});

test("dev finds the edits to an imported map, and other commands say that they leave them out", async () => {
  const folder = scratchFolder();
  const map = writeMaze(folder);
  const { client, statuses, save } = await develop(folder, map);
  await save("maze.tmj.yaml", () => `marchland: 1\nspaces:\n  maze:\n    include: maze.tmj\n    zones: [${FOG}]\n`);
  await expect.poll(() => client.environment.fog?.far).toBe(7);
  expect(statuses).toEqual([]);
  expect((await runCli(["inspect", map])).stdout).toMatch(/warning: .*maze.tmj.yaml is named in its place/);
});

test("dev waits for code that cannot be read, and starts when that is mended", async () => {
  const folder = scratchFolder();
  cpSync("template/basic", folder, { recursive: true });
  const good = readFileSync(join(folder, "world.ts"), "utf8");
  writeFileSync(join(folder, "world.ts"), `${good}\nbroken(`);
  const server = await startServer(["world.ts"], { cwd: folder, command: "dev" });
  onTestFinished(async () => void (await server.stop()));
  await expect.poll(() => server.errorOutput(), PATIENT).toMatch(/^marchland: .*world.ts/);
  writeFileSync(join(folder, "world.ts"), good);
  await expect.poll(() => server.errorOutput(), PATIENT).toContain("reloaded world.ts");
  (await connect(server.url)).close();
});

test("dev on a file that does not exist is an error", async () => {
  const { status, stderr } = await runCli(["dev", "missing.ts"], { cwd: scratchFolder() });
  expect([status, stderr]).toEqual([1, "marchland: missing.ts: it is missing\n"]);
});
