import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../src/client/index.ts";
import { runCli } from "./support/cli.ts";
import { writeMaze } from "./support/maze.ts";
import { scratchFolder } from "./support/scratch.ts";

const MINUTES = 240_000;
const env = { ...process.env, npm_config_prefer_offline: "true", npm_config_audit: "false", PORT: "0" };

async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

async function installed(source: string): Promise<string> {
  const folder = scratchFolder();
  writeFileSync(join(folder, "package.json"), "{}");
  await run(folder, "npm", "install", source);
  return folder;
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
  // From a copy, since packing may build, and other tests are using this build.
  const copy = scratchFolder();
  const { files, scripts: _, ...manifest } = JSON.parse(readFileSync("package.json", "utf8"));
  for (const path of files) cpSync(path.split("/")[0], join(copy, path.split("/")[0]), { recursive: true });
  writeFileSync(join(copy, "package.json"), JSON.stringify({ ...manifest, files }));
  const tarball = join(copy, (await run(copy, "npm", "pack", "--silent")).trim());
  const folder = await installed(tarball);

  const project = join(scratchFolder(), "My World");
  await run(folder, "npx", "marchland", "init", project);
  await run(project, "npm", "install");
  expect(await run(project, "npm", "test")).toMatch(/Tests.*1 passed/);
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

test("installed from a git URL, it builds itself and serves a map", { timeout: MINUTES }, async () => {
  const repository = scratchFolder();
  const needed = ["package.json", "package-lock.json", ".npmrc", ".gitignore", "tsconfig.json", "scripts", "src"];
  for (const path of needed) cpSync(resolve(path), join(repository, path), { recursive: true });
  const git = (...args: string[]) =>
    run(repository, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", ...args);
  for (const args of [["init"], ["add", "."], ["commit", "-m", "all"]]) await git(...args);
  const folder = await installed(`git+${pathToFileURL(repository)}`);
  await expectServed(folder, writeMaze(folder));
});

test("init leaves a folder that has anything in it alone", async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "mine"));
  const { status, stderr } = await runCli(["init", folder]);
  expect([status, stderr, readdirSync(folder)]).toEqual([1, expect.stringContaining("not an empty folder"), ["mine"]]);
});
