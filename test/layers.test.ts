import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { parseSync } from "vite";
import { expect, test } from "vitest";

const LAYERS = [
  ["base", "geometry"],
  ["schema", "grid", "terrain", "boundaries", "movement", "playback"],
  ["world", "ports", "protocol", "feed", "zones", "rooms", "portals"],
  ["region", "gateway", "cluster"],
  ["formats", "store", "bus", "transport"],
  ["server", "client", "testing"],
  ["cli", "viewer", "inspector"],
];
const HIGHEST_PURE_LAYER = 3;
const HIGHEST_BROWSER_LAYER = 2;
/** They compute and do nothing else. */
const PURE_PACKAGES = ["flatbush", "flatqueue", "quick-lru", "cbor-x"];
const IMPURE_GLOBALS = new Set([
  ...["setTimeout", "setInterval", "setImmediate", "queueMicrotask", "requestAnimationFrame", "Promise"],
  ...["Date", "performance", "crypto", "process", "console", "fetch", "WebSocket", "require", "globalThis"],
]);

type Node = { readonly type: string } & Readonly<Record<string, unknown>>;
const nameOf = (node: unknown): string => String((node as Node).name);

/** What a module imports, types included, and what it does that the core may not. */
function examine(file: string, code: string): { imports: string[]; impurities: string[] } {
  const imports: string[] = [];
  const impurities: string[] = [];
  const visit = (node: Node): void => {
    if (/^(Import|Export)/.test(node.type) && node.source) imports.push(String((node.source as Node).value));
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
  return { imports, impurities };
}

const folderOf = (path: string): string => path.split("/")[0]!;
const layerOf = (folder: string): number => LAYERS.findIndex((folders) => folders.includes(folder));

const modules = readdirSync("src", { recursive: true, encoding: "utf8" })
  .map((path) => path.replaceAll("\\", "/"))
  .filter((path) => path.includes("/") && path.endsWith(".ts") && !/\.(test|config)\.ts$/.test(path))
  .map((path) => {
    const { imports, impurities } = examine(path, readFileSync(`src/${path}`, "utf8"));
    const folder = folderOf(path);
    const relative = imports.filter((name) => name.startsWith("."));
    const folders = relative.map((name) => folderOf(posix.join(posix.dirname(path), name)));
    const packages = imports.filter((name) => !name.startsWith("."));
    return { path, folder, layer: layerOf(folder), uses: folders.filter((to) => to !== folder), packages, impurities };
  });
const uses = modules.flatMap(({ path, folder, uses }) => uses.map((to) => ({ path, from: folder, to })));

test("the examination finds what it looks for, and not types, members or words", () => {
  const guilty = `import type { A } from "./a.ts"; export * from "node:fs";
    const f = async () => [Math.random, Date.now(), new Promise(setTimeout), f().then(f)];`;
  expect(examine("guilty.ts", guilty)).toEqual({
    imports: ["./a.ts", "node:fs"],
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

test("no folders import each other in a circle", () => {
  const reach = (start: string): Set<string> => {
    const found = new Set(uses.filter(({ from }) => from === start).map(({ to }) => to));
    for (const folder of found) for (const { from, to } of uses) if (from === folder) found.add(to);
    return found;
  };
  const reaches = new Map(LAYERS.flat().map((folder) => [folder, reach(folder)]));
  expect(uses.filter(({ from, to }) => reaches.get(to)?.has(from))).toEqual([]);
});

test("what runs in a browser takes nothing from the server's layers", () => {
  const inBrowser = uses.filter(({ from, to }) => ["client", "viewer", "inspector"].includes(from) && to !== "client");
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
