import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { simulate } from "../src/testing/index.ts";
import { typeErrors } from "./support/compile.ts";
import { scratchFolder } from "./support/scratch.ts";

const pages = ["README.md", ...readdirSync("docs").map((name) => `docs/${name}`)].filter((path) => /\.md$/.test(path));
const textOf = (page: string): string => readFileSync(page, "utf8");

/** An example whose first line is a comment such as `// game.ts` is that file. Any other is a module of its own. */
function examplesOf(page: string): Record<string, string> {
  const blocks = [...textOf(page).matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code!);
  return Object.fromEntries(blocks.map((code, i) => [/^\/\/ ([\w.-]+\.ts)\b/.exec(code)?.[1] ?? `${i + 1}.ts`, code]));
}

test("the TypeScript examples compile", () => {
  // A page may import the README's game and world, unless it shows a game of its own.
  const shared = Object.entries(examplesOf("README.md")).filter(([name]) => ["game.ts", "world.ts"].includes(name));
  const files = pages.flatMap((page) => {
    const own = examplesOf(page);
    const all = [...("game.ts" in own ? [] : shared), ...Object.entries(own)];
    return all.map(([name, code]) => [`${page}/${name}`, code]);
  });
  expect(shared).toHaveLength(2);
  expect(typeErrors(Object.fromEntries(files))).toEqual([]);
});

test("in the README's game, two heroes reach for one coin and one is paid", async () => {
  const dir = scratchFolder();
  for (const [name, code] of Object.entries(examplesOf("README.md"))) writeFileSync(join(dir, name), code);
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

/** Every link to a file of this repository. A link that is only `#anchor` leads to its own page. */
const links = pages.flatMap((page) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]*))?[^)]*\)/g)].map(([, path, anchor]) => ({
    page,
    file: path ? join(dirname(page), path) : page,
    anchor,
  })),
);

/** The anchors that GitHub gives a page's headings: in lower case, without punctuation, and with hyphens for spaces. */
function anchorsOf(page: string): string[] {
  return [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

test("links lead to files that exist", () => {
  expect(links.filter(({ file }) => !existsSync(file))).toEqual([]);
});

test("every #anchor in a link is a heading of the linked page", () => {
  const anchored = links.filter(({ anchor }) => anchor !== undefined);
  expect(anchored).not.toEqual([]);
  expect(anchored.filter(({ file, anchor }) => !anchorsOf(file).includes(anchor!))).toEqual([]);
});

test("the README lists every page", () => {
  expect(pages.slice(1).filter((page) => !textOf("README.md").includes(`](${page})`))).toEqual([]);
});
