import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { simulate } from "../src/testing/index.ts";
import { typeErrors } from "./support/compile.ts";
import { samplesOf } from "./support/samples.ts";
import { scratchFolder } from "./support/scratch.ts";

const isPage = (path: string): boolean => path.endsWith(".md");
const pages = [...readdirSync("."), ...readdirSync("docs").map((name) => `docs/${name}`)].filter(isPage);
const textOf = (page: string): string => readFileSync(page, "utf8");

test("the TypeScript examples compile", () => {
  // A page may import the README's game and world, unless it shows a game of its own.
  const shared = Object.entries(samplesOf("README.md")).filter(([name]) => ["game.ts", "world.ts"].includes(name));
  const files = pages.flatMap((page) => {
    const own = samplesOf(page);
    const all = [...("game.ts" in own ? [] : shared), ...Object.entries(own)];
    return all.map(([name, code]) => [`${page}/${name}`, code]);
  });
  expect(shared).toHaveLength(2);
  expect(typeErrors(Object.fromEntries(files))).toEqual([]);
});

test("in the README's game, two heroes reach for one coin and one is paid", async () => {
  const dir = scratchFolder();
  for (const [name, code] of Object.entries(samplesOf("README.md"))) writeFileSync(join(dir, name), code);
  const sim = simulate((await import(join(dir, "world.ts"))).default, { workers: 2 });
  const clients = [await sim.connect(), await sim.connect()];
  await sim.advance(1);
  for (const { me } of clients) me.actions.take();
  await sim.advance(3);
  expect(clients.map(({ me }) => me.state.gold).sort()).toEqual([0, 5]);
  expect(sim.entities("coin").filter(({ x }) => x < 2)).toEqual([]);
  expect(sim.violations).toEqual([]);
});

/** A `#` or a bracket in a code block is neither a heading nor a link. */
const proseOf = (page: string): string => textOf(page).replace(/^```.*?^```/gms, "");

/** A page's links to files of this repository. A link that is only `#anchor` leads to its own page. */
function linksOf(page: string) {
  return [...proseOf(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]*))?[^)]*\)/g)].map(([, path, anchor]) => ({
    page,
    file: path ? posix.join(posix.dirname(page), path) : page,
    anchor,
  }));
}

/** The anchors that GitHub gives a page's headings: in lower case, without punctuation, and with hyphens for spaces. */
function anchorsOf(page: string): string[] {
  return [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function brokenLinks(pages: readonly string[], exists: (file: string) => boolean) {
  const links = pages.flatMap(linksOf);
  expect(links.filter(({ anchor }) => anchor !== undefined)).not.toEqual([]);
  return links.filter(
    ({ file, anchor }) => !exists(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor)),
  );
}

test("in a clone, every link leads to a file, and every #anchor to a heading", () => {
  expect(brokenLinks(pages, existsSync)).toEqual([]);
});

test("in the package, they do too", () => {
  const report = execFileSync("npm", ["pack", "--dry-run", "--json", "--ignore-scripts"], { encoding: "utf8" });
  const files: string[] = JSON.parse(report)[0].files.map(({ path }: { path: string }) => path);
  const isPacked = (file: string) => files.some((path) => path === file || path.startsWith(posix.join(file, "/")));
  expect(files).toEqual(expect.arrayContaining(["README.md", "docs/tutorial.md"]));
  expect(brokenLinks(files.filter(isPage), isPacked)).toEqual([]);
});

test("the README or CONTRIBUTING.md links to every page, and every picture is shown", () => {
  const linked = (from: string[]) => from.flatMap(linksOf).map(({ file }) => file);
  const [listed, shown] = [linked(["README.md", "CONTRIBUTING.md"]), linked(pages)];
  const files = readdirSync("docs").flatMap((name) => (name.startsWith(".") ? [] : `docs/${name}`));
  expect(files.filter((file) => !(isPage(file) ? listed : shown).includes(file))).toEqual([]);
});
