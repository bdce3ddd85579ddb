import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { FileWatcher } from "./watch.ts";

async function watched() {
  const folder = scratchFolder();
  const saved: string[] = [];
  const watch = new FileWatcher((files) => saved.push(...files));
  mkdirSync(join(folder, "maps", "deep"), { recursive: true });
  await watch.add([folder]);
  onTestFinished(() => watch.close());
  const save = async (name: string) => {
    writeFileSync(join(folder, name), "");
    await expect.poll(() => saved, { timeout: 5000 }).toContain(join(folder, name));
  };
  return { folder, save };
}

test.each(["removed", "moved away"])("a folder that is %s and made again at once is still watched", async (how) => {
  const { folder, save } = await watched();
  if (how === "removed") rmSync(join(folder, "maps"), { recursive: true });
  else renameSync(join(folder, "maps"), join(folder, ".old"));
  mkdirSync(join(folder, "maps", "deep"), { recursive: true });
  await save("world.ts");
  await save("maps/land.yaml");
  await save("maps/deep/cave.yaml");
});

test("a link that leads to itself does no harm", async () => {
  const { folder, save } = await watched();
  symlinkSync("loop", join(folder, "loop"));
  await save("world.ts");
});

test("a Tiled project is watched, with or without a name", async () => {
  const { save } = await watched();
  await Promise.all([save("game.tiled-project"), save(".tiled-project")]);
});
