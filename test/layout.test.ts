import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { parseSync } from "vite";
import { expect, test } from "vitest";

/** A folder imports from its own layer and from those above it in this list. */
const LAYERS = [
  ["base", "geometry"],
  ["schema"],
  ["game", "space", "ports", "protocol", "feed"],
  ["member", "shard"],
  ["region", "services"],
  ["worker", "gateway"],
  ["formats", "adapters"],
  ["server", "client", "canvas", "voice", "testing"],
  ["cli", "viewer", "inspector"],
];
const HIGHEST_PURE_LAYER = 5;
const HIGHEST_BROWSER_LAYER = 2;
/** They compute and do nothing else. */
const PURE_PACKAGES = ["flatbush", "flatqueue", "cbor-x", "quick-lru", "quickselect", "@internationalized/date"];
const IMPURE_GLOBALS = new Set([
  ...["setTimeout", "setInterval", "setImmediate", "queueMicrotask", "requestAnimationFrame", "Promise"],
  ...["Date", "performance", "crypto", "process", "console", "fetch", "WebSocket", "require", "globalThis"],
]);

type Node = { readonly type: string } & Readonly<Record<string, unknown>>;
const nameOf = (node: unknown): string => String((node as Node).name);

/** What a module imports, with and without types, and what it does that the core may not. */
function examine(file: string, code: string): { imports: string[]; runs: string[]; impurities: string[] } {
  const imports: string[] = [];
  const runs: string[] = [];
  const impurities: string[] = [];
  const visit = (node: Node): void => {
    if (/^(Import|Export)/.test(node.type) && node.source) {
      imports.push(String((node.source as Node).value));
      if ((node.importKind ?? node.exportKind) !== "type") runs.push(imports.at(-1)!);
    }
    if (node.async || node.type === "AwaitExpression" || node.type === "ImportExpression") impurities.push("async");
    if (node.type === "Identifier" && IMPURE_GLOBALS.has(nameOf(node))) impurities.push(nameOf(node));
    if (node.type === "MemberExpression" && nameOf(node.object) === "Math" && nameOf(node.property) === "random") {
      impurities.push("Math.random");
    }
    if (node.type === "CallExpression" && (node.callee as Node).property) {
      if (nameOf((node.callee as Node).property) === "then") impurities.push("then");
    }
    for (const [key, value] of Object.entries(node)) {
      // Neither the name of a type nor that of a member uses a global.
      if (key === "typeName" || (!node.computed && (key === "property" || key === "key"))) continue;
      for (const child of [value].flat()) if (child && typeof child === "object") visit(child as Node);
    }
  };
  visit({ ...parseSync(file, code).program });
  return { imports, runs, impurities };
}

const folderOf = (path: string): string => path.split("/")[0]!;
const layerOf = (folder: string): number => LAYERS.findIndex((folders) => folders.includes(folder));

const modules = readdirSync("src", { recursive: true, encoding: "utf8" })
  .map((path) => path.replaceAll("\\", "/"))
  .filter((path) => path.includes("/") && path.endsWith(".ts") && !/\.(test|config)\.ts$/.test(path))
  .map((path) => {
    const code = readFileSync(`src/${path}`, "utf8");
    const { imports, runs, impurities } = examine(path, code);
    const resolve = (names: string[]): string[] =>
      names.filter((name) => name.startsWith(".")).map((name) => posix.join(posix.dirname(path), name));
    const folder = folderOf(path);
    const files = { imports: resolve(imports), runs: resolve(runs) };
    const folders = files.imports.map(folderOf);
    const packages = imports.filter((name) => !name.startsWith("."));
    return {
      path,
      code,
      ...files,
      folder,
      layer: layerOf(folder),
      uses: folders.filter((to) => to !== folder),
      packages,
      impurities,
    };
  });
const byPath = new Map(modules.map((module) => [module.path, module]));
const uses = modules.flatMap(({ path, folder, uses }) => uses.map((to) => ({ path, from: folder, to })));

test("the examination finds what it looks for, and not types, members or words", () => {
  const guilty = `import type { A } from "./a.ts"; export * from "node:fs";
    const f = async () => [Math.random, Date.now(), new Promise(setTimeout), f().then(f)];`;
  expect(examine("guilty.ts", guilty)).toEqual({
    imports: ["./a.ts", "node:fs"],
    runs: ["node:fs"],
    impurities: ["async", "Math.random", "Date", "Promise", "setTimeout", "then"],
  });
  const innocent = `let a: Promise<Date>; host.fetch({ process: "setTimeout" }); // Date.now()`;
  expect(examine("innocent.ts", innocent).impurities).toEqual([]);
});

test("every folder has a layer", () => {
  expect(modules.length).toBeGreaterThan(50);
  expect(modules.filter(({ layer }) => layer < 0).map(({ path }) => path)).toEqual([]);
});

test("no folder imports from a higher layer, or from the entry point", () => {
  // The command line hands the entry points to world modules.
  const upward = uses.filter(({ from, to }) => (layerOf(to) < 0 ? from !== "cli" : layerOf(to) > layerOf(from)));
  expect(upward).toEqual([]);
});

/** Every file that is loaded when this one is. */
function loadedBy(path: string): Set<string> {
  const found = new Set(byPath.get(path)!.runs);
  for (const file of found) for (const next of byPath.get(file)?.runs ?? []) found.add(next);
  return found;
}

test("no files import each other in a cycle at run time", () => {
  expect(modules.map(({ path }) => path).filter((path) => loadedBy(path).has(path))).toEqual([]);
});

test("no feature of region/ imports another, directly or through a shared file", () => {
  const featureOf = (path: string): string | undefined => /^region\/(\w+)\//.exec(path)?.[1];
  const files = modules.filter(({ path }) => featureOf(path));
  const faults = files.flatMap(({ path, imports }) =>
    [...imports, ...loadedBy(path)]
      .filter((to) => featureOf(to) && featureOf(to) !== featureOf(path))
      .map((to) => `${path}: ${to}`),
  );
  expect([files.length > 15, faults]).toEqual([true, []]);
});

test("shard/ knows nothing of space", () => {
  const files = modules.filter(({ folder }) => folder === "shard");
  const faults = files.flatMap(({ path, imports }) =>
    [...imports, ...loadedBy(path)]
      .filter((to) => /^(space|geometry|feed|member)\//.test(to))
      .map((to) => `${path}: ${to}`),
  );
  expect([files.length > 10, faults]).toEqual([true, []]);
});

// An entity keeps those fields under the symbol OWNERSHIP, and a shard keeps its own in private fields of `Ownership`.
test("only shard/ writes the fields that decide ownership", () => {
  const writers = modules.filter(({ code }) =>
    /\bOWNERSHIP\b|\b(region|shard|this)\.(add|remove)\(entity\b/.test(code),
  );
  expect(new Set(writers.map(({ folder }) => folder))).toEqual(new Set(["shard"]));
});

test("no exported type name is declared twice", () => {
  const names = modules.flatMap(({ code }) =>
    [...code.matchAll(/^export (?:abstract )?(?:class|interface|type) (\w+)/gm)].map(([, name]) => name),
  );
  expect([names.length > 300, names.filter((name, index) => names.indexOf(name) !== index)]).toEqual([true, []]);
});

test("no folder has more than 25 source files", () => {
  const folders = modules.map(({ path }) => posix.dirname(path));
  expect([...new Set(folders)].filter((folder) => folders.filter((each) => each === folder).length > 25)).toEqual([]);
});

test("what runs in a browser takes nothing from the server's layers", () => {
  const inBrowser = uses.filter(
    ({ from, to }) =>
      ["client", "canvas", "voice", "viewer", "inspector"].includes(from) && !["client", "canvas"].includes(to),
  );
  expect(inBrowser.filter(({ to }) => layerOf(to) > HIGHEST_BROWSER_LAYER)).toEqual([]);
});

test("the core has no I/O, timers, wall clock, unseeded chance or promises", () => {
  const faults = modules
    .filter(({ layer }) => layer <= HIGHEST_PURE_LAYER)
    .flatMap(({ path, packages, impurities }) =>
      [...packages.filter((name) => !PURE_PACKAGES.includes(name)), ...impurities].map((what) => `${path}: ${what}`),
    );
  expect(faults).toEqual([]);
});
