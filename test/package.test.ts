import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { decode } from "fast-png";
import type { Page } from "playwright-core";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { connect } from "../src/client/index.ts";
import { launchBrowser } from "./support/browser.ts";
import { runCli } from "./support/cli.ts";
import { writeMaze } from "./support/maze.ts";
import { scratchFolder } from "./support/scratch.ts";
import { available, freePort } from "./support/services.ts";

const MINUTES = 240_000;
const PATIENT = { timeout: 30_000 };
const TOKEN = "a-token-for-the-tests";
const env = { ...process.env, npm_config_prefer_offline: "true", npm_config_audit: "false", PORT: "0" };

async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

async function install(source: string, folder = scratchFolder()): Promise<string> {
  writeFileSync(join(folder, "package.json"), "{}");
  await run(folder, "npm", "install", source);
  return folder;
}

/** A folder outside the checkout, in which the tarball has been installed. */
let withTarball: string;

beforeAll(async () => {
  const root = mkdtempSync(join(tmpdir(), "marchland-test-"));
  // From a copy, since packing may build, and other tests are using this build.
  const copy = join(root, "copy");
  const { files, scripts: _, ...manifest } = JSON.parse(readFileSync("package.json", "utf8"));
  for (const path of files) cpSync(path.split("/")[0], join(copy, path.split("/")[0]), { recursive: true });
  writeFileSync(join(copy, "package.json"), JSON.stringify({ ...manifest, files }));
  withTarball = await install(join(copy, (await run(copy, "npm", "pack", "--silent")).trim()), root);
  // A project must not need the tarball.
  rmSync(copy, { recursive: true });
  return () => rmSync(root, { recursive: true, force: true });
}, MINUTES);

/** Makes a project with the tarball's `init`, installs it, and runs its test. */
async function newProject(...flags: string[]): Promise<string> {
  const project = join(scratchFolder(), "My World");
  await run(withTarball, "npx", "marchland", "init", project, ...flags);
  await run(project, "npm", "install");
  expect(await run(project, "npm", "test")).toMatch(/Tests.*1 passed/);
  return project;
}

/** Runs a script until `stop` does what Ctrl-C does. It resolves when the output matches, with the URL in that match. */
async function startScript(cwd: string, link: RegExp, script: string, ...args: string[]) {
  const child = spawn("npm", ["run", script, "--", ...args], { cwd, env: { ...env, NO_COLOR: "1" }, detached: true });
  let [output, isRunning] = ["", true];
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  // The pipes close when every process that the script has started has ended.
  const ended = once(child, "close").then(() => (isRunning = false));
  const stop = async (): Promise<void> => void (isRunning && process.kill(-child.pid!, "SIGINT") && (await ended));
  onTestFinished(stop);
  await expect.poll(() => output, PATIENT).toMatch(link);
  return { url: link.exec(output)![1]!, stop };
}

/** Checks that the folder's own copy serves a world, its viewer and a player. */
async function expectServed(cwd: string, world: string): Promise<void> {
  const child = spawn(join(cwd, "node_modules/.bin/marchland"), ["serve", world], { cwd, env });
  const ended = once(child, "close");
  onTestFinished(async () => void (child.kill() && (await ended)));
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
  const script = /src="([^"]+)"/.exec(await (await fetch(url)).text())![1]!;
  expect((await fetch(new URL(script, url))).status).toBe(200);
  const client = await connect(url);
  client.me.move({ x: 1, y: 1 });
  await expect.poll(() => client.me.heading).not.toBe(0);
  client.close();
}

test("the tarball installs, and its init makes a project that passes its test, runs, and bundles for a browser", {
  timeout: MINUTES,
}, async () => {
  const project = await newProject();
  await expectServed(project, "world.ts");

  const page = 'import { connect } from "marchland/client";\nimport { game } from "./game.ts";\n';
  writeFileSync(join(project, "page.ts"), `${page}const gold: string = (await connect(game, "/")).me.state.gold;\n`);
  const strictly = run(project, "npx", "tsc", "--skipLibCheck", "false").catch(({ message }) => message);
  expect((await strictly).match(/^(page|node_modules.marchland).*/gm)).toEqual([
    expect.stringContaining("'number' is not assignable"),
  ]);
  writeFileSync(join(project, "index.html"), '<script type="module" src="page.ts"></script>');
  await run(project, "npx", "vite", "build");
  const [bundle] = readdirSync(join(project, "dist/assets"));
  expect(readFileSync(join(project, "dist/assets", bundle!), "utf8")).not.toMatch(/browser-external|node:|require\(/);
});

test.skipIf(!available.chromium)("two players walk and chat in the Phaser starter", { timeout: MINUTES }, async () => {
  const project = await newProject("--template", "phaser");

  const dev = await startScript(project, /Local: +(\S+)/, "dev", "--port", String(await freePort()));
  expect(await (await fetch(dev.url)).text()).toContain("@vite/client");
  const proxied = await connect(`${dev.url}marchland/`);
  expect((await proxied.scene()).art.animations).not.toEqual([]);
  proxied.close();
  await dev.stop();

  await run(project, "npm", "run", "build");
  const flags = ["--workers", "1", "--gateways", "1", "--admin-token", TOKEN];
  const { url, stop } = await startScript(project, /^(http\S+)\n/m, "start", ...flags);
  const browser = await launchBrowser(available.chromium!);
  onTestFinished(() => browser.close());
  const errors: string[] = [];
  async function play(name: string): Promise<Page> {
    const page = await browser.newPage({ viewport: { width: 360, height: 480 }, hasTouch: true });
    page.on("pageerror", ({ message }) => errors.push(message));
    await page.goto(url);
    await page.getByLabel("Your name").fill(name);
    await page.keyboard.press("Enter");
    await page.locator(".me", { hasText: name }).waitFor();
    return page;
  }
  const [ada, bo] = [await play("Ada"), await play("<i>Bo")];
  const observer = await connect(url);
  onTestFinished(() => observer.close());
  const heroNamed = (name: string) => [...observer.entities.values()].find(({ state }) => state.name === name);

  // Both began where the observer stands. One walks east by key, and the other south by touch.
  await ada.keyboard.down("d");
  await expect.poll(() => heroNamed("Ada")?.x, PATIENT).toBeGreaterThan(observer.me.x + 2);
  await ada.keyboard.up("d");
  const finger = await bo.context().newCDPSession(bo);
  await finger.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 99, y: 99 }] });
  await finger.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: 99, y: 120 }] });
  await expect.poll(() => heroNamed("<i>Bo")?.y, PATIENT).toBeGreaterThan(observer.me.y + 2);
  await finger.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  const middleOf = async (page: Page, name: string) => {
    const { x, y, width } = (await page.getByText(name, { exact: true }).boundingBox())!;
    return { x: x + width / 2, y };
  };
  for (const page of [ada, bo]) {
    const isApart = async (): Promise<boolean> => {
      const [east, south] = [await middleOf(page, "Ada"), await middleOf(page, "<i>Bo")];
      return east.x - south.x > 60 && south.y - east.y > 60;
    };
    await expect.poll(isApart, PATIENT).toBe(true);
  }
  // The camera has followed, and the map has been drawn: this is the colour of its grass.
  expect((await middleOf(ada, "Ada")).x).toBeCloseTo(180, -1);
  const { data, channels } = decode(await bo.screenshot());
  expect(Buffer.from(data).includes(Buffer.from(`84b553${channels === 4 ? "ff" : ""}`.repeat(8), "hex"))).toBe(true);

  await run(project, "npx", "marchland", "reload", url, "--admin-token", TOKEN);
  await ada.keyboard.press("Enter");
  await ada.keyboard.type("<b>sad</b>");
  await ada.keyboard.press("Enter");
  await expect.poll(() => bo.getByRole("log").textContent(), PATIENT).toBe("Ada: <b>sad</b>");
  await bo.close();
  expect(await (await fetch(url)).text()).toContain("<title>my-world</title>");

  await stop();
  await ada.getByText("Reconnecting…").waitFor();
  expect(errors).toEqual([]);
});

test("installed from a git URL, it builds itself, serves a map, and gives that URL to a project", {
  timeout: MINUTES,
}, async () => {
  const repository = scratchFolder();
  const needed = ["package.json", "package-lock.json", ".npmrc", ".gitignore", "tsconfig.json", "scripts", "src"];
  for (const path of [...needed, "template"]) cpSync(resolve(path), join(repository, path), { recursive: true });
  const git = (...args: string[]) =>
    run(repository, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", ...args);
  for (const args of [["init"], ["add", "."], ["commit", "-m", "all"]]) await git(...args);
  const source = `git+${pathToFileURL(repository)}`;
  const folder = await install(source);
  await expectServed(folder, writeMaze(folder));
  await run(folder, "npx", "marchland", "init", "game", "--template", "phaser");
  expect(JSON.parse(readFileSync(join(folder, "game/package.json"), "utf8")).dependencies.marchland).toBe(source);
});

test("init leaves a folder that has anything in it alone", async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "mine"));
  const { status, stderr } = await runCli(["init", folder]);
  expect([status, stderr, readdirSync(folder)]).toEqual([1, expect.stringContaining("not an empty folder"), ["mine"]]);
});

test("init names the templates when it is given another, and writes nothing", async () => {
  const folder = scratchFolder();
  const { status, stderr } = await runCli(["init", folder, "--template", "unity"]);
  expect([status, stderr, readdirSync(folder)]).toEqual([2, expect.stringMatching(/unity.*basic, phaser/), []]);
});

test.each([
  [["no-such-program"], 'the command "no-such-program" was not found'],
  [["node", "-e", "fetch(process.env.MARCHLAND_URL).then(({ ok }) => process.exit(ok ? 7 : 8))"], "status 7"],
])("dev stops when its command fails: %j", async (command, message) => {
  const folder = scratchFolder();
  const { status, stderr } = await runCli([
    "dev",
    writeMaze(folder),
    "--port",
    "0",
    "--data",
    join(folder, ".data"),
    "--",
    ...command,
  ]);
  expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
});
