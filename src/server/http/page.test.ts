import { once } from "node:events";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { defineGame, entity } from "../../index.ts";
import { defineSetup, serve } from "../index.ts";
import { loadRules } from "../load/load.ts";
import { pageFolderOf } from "./page.ts";

const setup = defineSetup(defineGame({ entities: { hero: entity({ player: true }) } }), { spaces: { land: {} } });
const worldWith = (page?: string) => setup.world({ page, join: (_user, enter) => enter("hero") });

async function served(path: string) {
  const base = scratchFolder();
  const options = { base, path, port: 0, data: scratchFolder(), logLevel: "silent", udp: false } as const;
  const running = await serve(worldWith("dist"), options);
  onTestFinished(running.close);
  const write = (name: string, text = name): void => {
    mkdirSync(dirname(join(base, name)), { recursive: true });
    writeFileSync(join(base, name), text);
  };
  return { base, write, url: running.url };
}

test.each(["/", "/play"])("serves the page at %s once it is built, beside the world's routes", async (path) => {
  const { base, write, url } = await served(path);
  const unbuilt = await fetch(url);
  expect([unbuilt.status, await unbuilt.text()]).toEqual([503, expect.stringContaining("has not been built")]);

  const types = {
    "index.html": "text/html; charset=utf-8",
    "assets/main.js": "text/javascript; charset=utf-8",
    "pictures/a 100% é.png": "image/png",
    "sounds/1/step.ogg": "audio/ogg",
  };
  for (const [name, type] of Object.entries(types)) {
    write(`dist/${name}`, name);
    const response = await fetch(`${url}/${encodeURI(name)}`);
    expect([response.status, response.headers.get("Content-Type"), await response.text()]).toEqual([200, type, name]);
  }
  for (const name of ["policy", "viewer", "help/index.html"]) write(`dist/${name}`);
  const textAt = async (route: string): Promise<string> => (await fetch(url + route)).text();
  expect([await textAt(""), await textAt("/help")]).toEqual(["index.html", "dist/help/index.html"]);
  expect(await textAt("/policy")).toContain("avatarHosts");
  const viewer = await textAt("/viewer/");
  expect((await fetch(`${url}/${/src="(.*?)"/.exec(viewer)![1]}`)).status).toBe(200);
  const part = await fetch(`${url}/sounds/1/step.ogg`, { headers: { Range: "bytes=0-5" } });
  expect([part.status, await part.text()]).toEqual([206, "sounds"]);

  const { headers } = await fetch(`${url}/assets/main.js`);
  expect([headers.get("Cache-Control"), headers.get("Content-Encoding")]).toEqual(["no-cache", "gzip"]);
  const again = () => fetch(`${url}/assets/main.js`, { headers: { "If-None-Match": headers.get("ETag")! } });
  expect((await again()).status).toBe(304);
  rmSync(join(base, "dist"), { recursive: true });
  write("dist/assets/main.js", "rebuilt");
  expect(await (await again()).text()).toBe("rebuilt");
});

test("serves no dot-file, and nothing from outside the folder", async () => {
  const { base, write, url } = await served("/");
  for (const name of ["world.ts", "dist-old/a.js", "dist/.env", "dist/.git/config", "dist/a.js"]) write(name);
  symlinkSync(join(base, "dist-old"), join(base, "dist/out"));
  symlinkSync(join(base, "dist/.env"), join(base, "dist/env"));
  // `fetch` would tidy these paths.
  const statusOf = async (path: string): Promise<number> =>
    (await once(get(url, { path }), "response"))[0].resume().statusCode;
  expect(await statusOf("/a.js")).toBe(200);
  const outside = ["/../world.ts", "/%2e%2e%2fworld.ts", "/..%5cworld.ts", `/${base}/world.ts`, "/out/a.js", "/out"];
  for (const path of [...outside, "/.env", "/%2eenv", "/.git/config", "/env", "/a.js%00", "/%", "/a.js/"])
    expect([path, await statusOf(path)]).toEqual([path, 404]);
});

test("the page is a folder of its own, and no part of the definition", () => {
  for (const page of ["", 1, "https://example.com"])
    expect(() => worldWith(page as string)).toThrow("path of a folder");
  for (const page of [".", "..", "/"]) expect(() => pageFolderOf(worldWith(page))).toThrow("the world's own files");
  expect(loadRules(worldWith("dist")).rules.digest).toBe(loadRules(worldWith()).rules.digest);
});
