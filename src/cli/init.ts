import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf } from "../base/errors.ts";
import { refuse, shown } from "../formats/files.ts";

const PACKAGE = resolve(fileURLToPath(new URL("../..", import.meta.url)));

const COMPILER_OPTIONS = {
  target: "ES2022",
  module: "NodeNext",
  types: ["node"],
  strict: true,
  noEmit: true,
  allowImportingTsExtensions: true,
  skipLibCheck: true,
};

interface Manifest {
  readonly dependencies?: Readonly<Record<string, string>>;
  readonly devDependencies?: Readonly<Record<string, string>>;
}

function manifestIn(folder: string): Manifest {
  const file = join(folder, "package.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
}

/** The dependency specifier that this copy of Marchland was installed from, or else its own folder. */
function sourceOfPackage(): string {
  const project = dirname(dirname(PACKAGE));
  const { dependencies, devDependencies } = basename(dirname(PACKAGE)) === "node_modules" ? manifestIn(project) : {};
  const source = dependencies?.marchland ?? devDependencies?.marchland ?? `file:${PACKAGE}`;
  return source.startsWith("file:") ? `file:${resolve(project, source.slice("file:".length))}` : source;
}

export function initCommand(given: string): void {
  const folder = resolve(given);
  if (existsSync(folder) && !(statSync(folder).isDirectory() && readdirSync(folder).every((name) => name === ".git"))) {
    refuse(shown(folder), "it is not an empty folder, so nothing was written");
  }
  const tools = manifestIn(PACKAGE).devDependencies!;
  const manifest = {
    name:
      basename(folder)
        .toLowerCase()
        .replace(/[^a-z0-9]+/g, "-")
        .replace(/^-|-$/g, "") || "world",
    private: true,
    type: "module",
    scripts: { dev: "marchland dev world.ts", start: "marchland serve world.ts", test: "tsc && vitest run" },
    dependencies: { marchland: sourceOfPackage() },
    devDependencies: Object.fromEntries(["@types/node", "typescript", "vitest"].map((name) => [name, tools[name]])),
  };
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  try {
    cpSync(join(PACKAGE, "template"), folder, { recursive: true });
    const world = join(folder, "world.ts");
    writeFileSync(world, readFileSync(world, "utf8").replace('"my-game"', JSON.stringify(manifest.name)));
    writeFileSync(join(folder, "package.json"), json(manifest));
    writeFileSync(join(folder, "tsconfig.json"), json({ compilerOptions: COMPILER_OPTIONS }));
    // npm leaves a file of this name out of a package.
    writeFileSync(join(folder, ".gitignore"), "node_modules/\n.marchland/\n");
  } catch (error) {
    refuse(shown(folder), `it cannot be written: ${messageOf(error)}`);
  }
  console.log(`Made a world in ${shown(folder)}. In that folder, run:\n\n  npm install\n  npm run dev`);
}
