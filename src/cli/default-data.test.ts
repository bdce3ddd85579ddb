import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../../test/support/scratch.ts";
import { openStore } from "../adapters/store/index.ts";
import { backupCommand, restoreCommand } from "./backup.ts";
import { withDefaultData } from "./default-data.ts";

beforeEach(() => {
  const before = process.cwd();
  process.chdir(scratchFolder());
  onTestFinished(() => process.chdir(before));
});

function folderOf(file: string): Promise<string> {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, "");
  return withDefaultData(file, async (folder) => folder);
}

test.each([
  ["maps/town.tmj", "town"],
  ["world.ts", "world"],
  ["examples/town/world.ts", "town"],
])("the data of %s is in .marchland/%s", async (file, folder) => {
  expect(await folderOf(file)).toBe(`.marchland/${folder}`);
});

test("modules that go by one name each keep a folder of their own, also if they start together", async () => {
  const files = ["a/src/world.ts", "b/src/world.ts", "src.ts", "maps/src.tmj"];
  const folders = await Promise.all(files.map(folderOf));
  expect(new Set(folders).size).toBe(files.length);
  rmSync(folders[0]!, { recursive: true });
  for (const n of [3, 2, 1, 0]) expect(await folderOf(files[n]!)).toBe(folders[n]);
});

test("a module has one folder, however its path is spelt", async () => {
  const folder = await folderOf("a/src/world.ts");
  symlinkSync("a", "current");
  for (const file of [resolve("a/src/world.ts"), "./a/../a/src/world.ts", "current/src/world.ts"]) {
    expect(await folderOf(file)).toBe(folder);
  }
});

test("a folder that names no owner goes to the first module that can start in it", async () => {
  mkdirSync(".marchland/src", { recursive: true });
  writeFileSync("src.ts", "");
  await expect(withDefaultData("src.ts", () => Promise.reject(new Error("another game")))).rejects.toThrow("another");
  expect(await folderOf("a/src/world.ts")).toBe(".marchland/src");
  expect(await folderOf("src.ts")).not.toBe(".marchland/src");
});

test("a module that may have been renamed gets neither the old world nor a new one until its user says which", async () => {
  await folderOf("world.js");
  rmSync("world.js");
  await expect(folderOf("world.ts")).rejects.toThrow(/world\.js, which is gone.*delete .marchland.world.module\.txt/);
  rmSync(".marchland/world/module.txt");
  expect(await folderOf("world.ts")).toBe(".marchland/world");
});

test("a wrong guess at the data folder is answered with the folders that hold a store", async () => {
  await expect(backupCommand("world.bak", "data")).rejects.toThrow(/no such data folder$/);
  await folderOf("never-started.ts");
  await (await openStore(await folderOf("world/world.ts"))).close();
  await expect(backupCommand("world.bak", ".marchland/my-game")).rejects.toThrow(/here: \.marchland\/world$/);
});

test("restoring a misspelt file makes no data folder", async () => {
  await expect(restoreCommand("wrold.bak", "copy")).rejects.toThrow("wrold.bak: it is missing");
  expect(existsSync("copy")).toBe(false);
});
