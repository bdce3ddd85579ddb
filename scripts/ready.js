// Brings a checkout to where it can run: installs the packages and builds, each only if needed. Standard output is
// left to whatever runs next. npm runs it with --installed after an install, and before it packs or installs from git.
import { spawnSync } from "node:child_process";
import { chmodSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
/** Written last, so that a build that failed or was interrupted does not pass for a finished one. */
const BUILT = "node_modules/.marchland-built";
const BINARY = "dist/cli/main.js";

/** @type {(path: string) => number} */
function changedAt(path) {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** @type {(command: string) => void} */
function run(command) {
  console.error(`> ${command}`);
  const env = { ...process.env, PATH: join(root, "node_modules/.bin") + delimiter + process.env.PATH };
  const { status } = spawnSync(command, { shell: true, env, stdio: ["ignore", 2, 2] });
  if (status === 0) return;
  console.error(`"${command}" failed.`);
  process.exit(1);
}

/** @type {() => boolean} */
function isBuilt() {
  if (changedAt(BINARY) === 0) return false;
  const builtAt = changedAt(BUILT);
  // Folders count too: deleting a file changes only its folder.
  const sources = readdirSync("src", { recursive: true, encoding: "utf8" }).map((path) => join("src", path));
  const inputs = ["src", "package.json", "tsconfig.json", ...sources.filter((path) => !path.endsWith(".test.ts"))];
  return inputs.every((path) => changedAt(path) <= builtAt);
}

process.chdir(root);
// npm writes its own copy of the lock file when an install has finished. The build needs the dev packages even under
// NODE_ENV=production.
const installed = process.argv.includes("--installed");
if (!installed && changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  run("npm ci --include=dev --no-audit --no-fund");
}
if (process.argv.includes("--force") || !isBuilt()) {
  for (const path of [BUILT, "dist"]) rmSync(path, { recursive: true, force: true });
  run("tsc");
  for (const page of ["viewer", "inspector"]) run(`vite build --config src/${page}/vite.config.ts`);
  chmodSync(BINARY, 0o755);
  writeFileSync(BUILT, "");
}
