// Runs the files of docs/production.md, with their paths moved into a scratch folder and their ports on loopback.
import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { get } from "node:https";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { findProgram } from "../scripts/programs.js";
import { connect } from "../src/client/index.ts";
import { certificate } from "./support/certificates.ts";
import { runCli, startServer } from "./support/cli.ts";
import { scratchFolder } from "./support/scratch.ts";
import { available, freePort, startCaddy, startNginxSite } from "./support/services.ts";

const PAGE = readFileSync("docs/production.md", "utf8");
const TOKEN = "a-token-for-this-test";
const ADMIN = { authorization: `Bearer ${TOKEN}` };
const PATIENT = { timeout: 20_000, interval: 20 };
const run = promisify(execFile);

async function machine() {
  const [root, port] = [scratchFolder(), await freePort()];
  /** The block whose first line is a comment that ends with this name. */
  const file = (name: string): string =>
    [...PAGE.matchAll(/^```\w+\n# (\S+)\n(.*?)^```/gms)]
      .find(([, path]) => path.endsWith(name))![2]
      .replaceAll("4000", String(port))
      .replace(/\/(srv|var\/lib|etc)\/game/g, `${root}$&`)
      .replace("YOUR_TOKEN", TOKEN);
  const project = join(root, "srv/game");
  cpSync("template/basic", project, { recursive: true });
  for (const folder of ["srv/game/node_modules/.bin", "var/lib/game-backups", "etc"])
    mkdirSync(join(root, folder), { recursive: true });
  symlinkSync(resolve("dist/cli/main.js"), join(project, "node_modules/.bin/marchland"));
  writeFileSync(join(root, "etc/game.env"), file("game.env"));
  const env = Object.fromEntries(Array.from(file("game.env").matchAll(/^(\w+)=(.*)$/gm), (match) => match.slice(1)));
  /** A unit's setting, without systemd's escapes. */
  const setting = (unit: string, key: string): string =>
    new RegExp(`^${key}=(.*)$`, "m").exec(file(unit))![1].replace(/([$%])\1/g, "$1");

  async function serve([program, command, ...args] = setting("game.service", "ExecStart").split(" ")) {
    expect([program, command]).toEqual([join(project, "node_modules/.bin/marchland"), "serve"]);
    const server = await startServer(args, { env, cwd: setting("game.service", "WorkingDirectory") });
    onTestFinished(async () => void (await server.stop()));
    return server;
  }
  return { root, port, project, file, setting, serve };
}

async function expectProxied(url: string, ca: string): Promise<void> {
  const statusOf = (path: string, headers = {}) =>
    new Promise((done, fail) => {
      const options = { ca: readFileSync(ca), headers, agent: false };
      get(url + path, options, (answer) => done(answer.resume().statusCode)).on("error", fail);
    });
  await expect.poll(() => statusOf("/"), PATIENT).toBe(200);
  expect([await statusOf("/metrics"), await statusOf("/metrics", ADMIN)]).toEqual([401, 200]);
  const args = ["bots", url.replace("https", "wss"), "--count", "2", "--seconds", "0.5", "--json"];
  const { stdout, stderr } = await runCli(args, { env: { NODE_EXTRA_CA_CERTS: ca } });
  const report = JSON.parse(stdout);
  expect(report, stderr).toMatchObject({ connected: 2, disconnects: 0 });
  expect(report.bytesReceived).toBeGreaterThan(0);
}

test.skipIf(!available.nginx)("clients play over wss through nginx", async () => {
  const { file, serve } = await machine();
  await serve();
  const [address, { cert, key }] = [`127.0.0.1:${await freePort()}`, certificate("IP:127.0.0.1")];
  const site = file("game.conf")
    .replace("listen 443", `listen ${address}`)
    .replace(/\S+fullchain.pem/, cert)
    .replace(/\S+privkey.pem/, key);
  const proxy = await startNginxSite(`https://${address}`, site);
  onTestFinished(proxy.stop);
  await expectProxied(proxy.url, cert);
});

test.skipIf(!available.caddy)("clients play over wss through Caddy", async () => {
  const { file, serve } = await machine();
  await serve();
  const url = `https://127.0.0.1:${await freePort()}`;
  const proxy = await startCaddy(url, file("Caddyfile").replace("game.example.com", url));
  onTestFinished(proxy.stop);
  await expectProxied(url, proxy.ca);
});

test.skipIf(!findProgram("systemd-analyze"))("systemd finds nothing wrong with the units", async () => {
  const { root, file } = await machine();
  const units = ["game.service", "game-backup.service", "game-backup.timer"];
  for (const unit of units) writeFileSync(join(root, unit), file(unit));
  const { stderr } = await run("systemd-analyze", ["verify", ...units.map((unit) => join(root, unit))]);
  // An unknown key is only a warning, and the machine's own units may have warnings too.
  expect(stderr.split("\n").filter((line) => line.includes("game"))).toEqual([]);
});

test("the container's command serves its health check, the probes, and every metric of the alerts", async () => {
  const { port, file, serve } = await machine();
  const instruction = (name: string): string[] =>
    JSON.parse(new RegExp(`^${name} (.*)$`, "m").exec(file("Dockerfile"))![1]);
  const server = await serve([...instruction("ENTRYPOINT"), ...instruction("CMD")]);
  const [program, ...args] = instruction("HEALTHCHECK CMD");
  await run(program, args);

  const probes = Object.values<{ httpGet: { path: string; port: number } }>(parse(file("probes.yaml")));
  expect(probes.map(({ httpGet }) => httpGet.port)).toEqual([port, port, port]);
  for (const { httpGet } of probes) expect((await fetch(server.url + httpGet.path)).status).toBe(200);

  const metrics = await (await fetch(`${server.url}/metrics`, { headers: ADMIN })).text();
  const exported = metrics.match(/(?<=^(# TYPE )?)marchland_\w+/gm)!;
  const named = JSON.stringify(parse(file("alerts.yaml"))).match(/marchland_\w+/g)!;
  expect(named.filter((name) => !exported.includes(name))).toEqual([]);

  expect((await server.stop()).status).toBe(0);
  await expect(run(program, args)).rejects.toThrow();
});

test.skipIf(!findProgram("rsync"))("the deploy script stops at a bad version, and ships a good one", async () => {
  const { root, project, file, setting, serve } = await machine();
  const server = await serve();
  const client = await connect(server.url);
  onTestFinished(() => client.close());
  const told: string[] = [];
  client.onEvent("told", ({ text }) => told.push(text));

  const script = `
    runuser() { shift 3; "$@"; }
    systemctl() {
      case "$*" in
        "start game-backup.service") ${setting("game-backup.service", "ExecStart")} ;;
        "reload game.service") ${setting("game.service", "ExecReload")} ;;
        *) return 1 ;;
      esac
    }
    ${file("deploy.sh")}`;
  const world = readFileSync(join(project, "world.ts"), "utf8");
  cpSync(project, `${project}-next`, { recursive: true });
  const deploy = (from: string, to: string) => {
    writeFileSync(`${project}-next/world.ts`, world.replace(from, to));
    return run("sh", ["-c", script]);
  };

  await expect(deploy('"my-game"', '"another-game"')).rejects.toThrow("holds another game");
  expect(readFileSync(join(project, "world.ts"), "utf8")).toBe(world);
  expect(readdirSync(join(root, "var/lib/game-backups"))[0]).toMatch(/^day-\d\.bak$/);

  await deploy("}: ${", "} says ${");
  client.me.actions.say({ text: "hello" });
  await expect.poll(() => told.join(), PATIENT).toContain(" says hello");
});
