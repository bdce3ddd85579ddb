import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { scratchFolder } from "./scratch.ts";

/** Type-checks files as a user's strict project would, and gives the compiler's complaints, one for each error. */
export function typeErrors(files: Readonly<Record<string, string>>): string[] {
  const dir = scratchFolder();
  symlinkSync(resolve("node_modules"), join(dir, "node_modules"), "junction");
  const compilerOptions = {
    jsx: "react-jsx",
    noEmit: true,
    rootDir: resolve("/"),
    declaration: false,
    moduleDetection: "force",
    paths: {
      marchland: [resolve("src/index.ts")],
      "marchland/*": [resolve("src/*/index.ts")],
      "#socket": [resolve("src/client/connection/socket-node.ts")],
    },
  };
  const project = {
    "package.json": JSON.stringify({ type: "module" }),
    "tsconfig.json": JSON.stringify({
      extends: resolve("tsconfig.json"),
      compilerOptions,
      include: ["."],
      exclude: ["node_modules"],
    }),
  };
  for (const [name, text] of Object.entries({ ...files, ...project })) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  const tsc = [resolve("node_modules/typescript/bin/tsc"), "--pretty", "false"];
  const { stdout, stderr, status } = spawnSync(process.execPath, tsc, { cwd: dir, encoding: "utf8" });
  const errors = stdout.split(/\n(?! )/).filter(Boolean);
  if (status !== 0 && errors.length === 0) throw new Error(`tsc failed: ${stderr}`);
  return errors;
}
