import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "vite";
import { expect, test } from "vitest";
import { scratchFolder } from "./support/scratch.ts";

test("all that a browser can import is under 35 kB gzipped, and needs nothing of Node", async () => {
  const entry = join(scratchFolder(), "entry.ts");
  const sources = ["src/index.ts", "src/client/index.ts"];
  writeFileSync(entry, sources.map((path) => `export * from ${JSON.stringify(resolve(path))};`).join("\n"));
  const result = await build({
    configFile: false,
    logLevel: "silent",
    resolve: { alias: { "#socket": resolve("src/client/connection/socket-browser.ts") } },
    build: { write: false, lib: { entry, formats: ["iife"], name: "marchland" } },
  });
  const [chunk] = [result].flat().flatMap((bundle) => ("output" in bundle ? [bundle.output[0]] : []));
  expect(chunk!.exports).toEqual(expect.arrayContaining(["connect", "defineGame"]));
  expect(chunk!.moduleIds.filter((id) => /browser-external|node_modules[\\/]ws/.test(id))).toEqual([]);
  expect(gzipSync(chunk!.code).length).toBeLessThan(35_000);
});
