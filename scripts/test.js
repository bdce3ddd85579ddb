// Everything that a change must pass, from a fresh clone. Arguments go to vitest. The last line gives the totals.
// With --quick it runs only the QUICK_TESTS, and neither installs nor needs any outside program.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findProgram, findPrograms } from "./programs.js";

/** These run in virtual time or in memory. They need no database, message broker or browser. */
const QUICK_TESTS = [
  ...["base", "ports", "schema", "game", "member", "feed", "shard", "region", "worker", "gateway"].map(
    (name) => `src/${name}/`,
  ),
  ...["guarantees/", "layout.", "exports."].map((name) => `test/${name}`),
];

const quick = process.argv.includes("--quick");
const vitestArguments = process.argv.slice(2).flatMap((argument) => (argument === "--quick" ? QUICK_TESTS : argument));
const totals = { passed: 0, failed: 0, skipped: 0 };

/** @type {(program: string, ...args: string[]) => Promise<boolean>} */
async function succeeds(program, ...args) {
  const [status] = await once(spawn(program, args, { stdio: ["ignore", "inherit", "inherit"] }), "close");
  return status === 0;
}

/** @type {(name: string, script: string, ...args: string[]) => Promise<void>} */
async function check(name, script, ...args) {
  console.log(`> ${name}`);
  if (await succeeds(process.execPath, script, ...args)) return;
  console.log(`Failed: ${name}`);
  totals.failed += 1;
}

/** @type {() => string[]} */
function missingPackages() {
  const { nats, postgres, nginx, caddy, coturn, chromium } = findPrograms();
  const tools = { rsync: findProgram("rsync"), systemd: findProgram("systemd-analyze") };
  const servers = { "nats-server": nats, postgresql: postgres, nginx, caddy, coturn };
  const packages = Object.entries({ ...servers, chromium, ...tools });
  return packages.filter(([, path]) => path === null).map(([name]) => name);
}

/** @type {(packages: string[]) => Promise<void>} */
async function install(packages) {
  const isRoot = process.getuid?.() === 0;
  if (packages.length === 0 || !findProgram("apt-get") || !(isRoot || spawnSync("sudo", ["-n", "true"]).status === 0))
    return;
  console.log(`> installing ${packages.join(", ")}`);
  /** @type {(...args: string[]) => Promise<boolean>} */
  const apt = (...args) => {
    const command = ["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", ...args];
    return isRoot ? succeeds("env", ...command) : succeeds("sudo", "-n", "env", ...command);
  };
  await apt("update");
  // One at a time, so that a package which this release lacks does not keep out the others.
  for (const name of packages) await apt("install", "--yes", "--no-install-recommends", name);
}

/** @type {() => Promise<void>} */
async function runTests() {
  const dir = mkdtempSync(join(tmpdir(), "marchland-report-"));
  const file = join(dir, "report.json");
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${file}`];
  const ok = await succeeds(
    process.execPath,
    "node_modules/vitest/vitest.mjs",
    "run",
    ...reporters,
    ...vitestArguments,
  );
  const report = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : { testResults: [] };
  rmSync(dir, { recursive: true });

  let failed = 0;
  for (const { status, assertionResults } of report.testResults) {
    const failedBefore = failed;
    for (const test of assertionResults) {
      if (test.status === "passed") totals.passed += 1;
      else if (test.status === "failed") failed += 1;
      else totals.skipped += 1;
    }
    // A file that could not be loaded, or whose hook threw, has no failed test to show for it.
    if (status === "failed" && failed === failedBefore) failed += 1;
  }
  // Nor does an unhandled error, or a crash of vitest itself.
  totals.failed += ok ? failed : Math.max(failed, 1);
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const installing = install(quick ? [] : missingPackages());
await check("install and build", "scripts/ready.js");
await check("lint", "node_modules/@biomejs/biome/bin/biome", "check", "--error-on-warnings", ".");
for (const project of [
  "tsconfig.json",
  "src/viewer/tsconfig.json",
  "src/inspector/tsconfig.json",
  "examples/office/tsconfig.json",
  "template/basic/tsconfig.json",
  "template/phaser/tsconfig.json",
  "examples/realm/tsconfig.json",
]) {
  await check(`types of ${project}`, "node_modules/typescript/bin/tsc", "--noEmit", "--project", project);
}
await installing;
await runTests();

const missing = quick ? [] : missingPackages();
if (missing.length > 0) {
  console.log(`Some suites were skipped. To run them, install these (by Debian's names): ${missing.join(" ")}`);
}
if (process.env.CI === "true" && totals.skipped > 0) {
  console.log(`With CI=true a skipped test is a failure, and ${totals.skipped} were skipped.`);
  totals.failed += totals.skipped;
  totals.skipped = 0;
}
console.log(
  `${totals.passed} passed, ${totals.failed} failed${totals.skipped > 0 ? `, ${totals.skipped} skipped` : ""}`,
);
process.exitCode = totals.failed > 0 ? 1 : 0;
