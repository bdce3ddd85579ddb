import { resolve } from "node:path";
import { expect, test } from "vitest";
import { defaultData } from "./world-file.ts";

test.each([
  ["maps/town.tmj", "town"],
  ["world.ts", "world"],
  [resolve("world.ts"), "world"],
  ["examples/town/world.ts", "town"],
  ["examples/office/world.ts", "office"],
  ["/world.ts", "world"],
])("the data of %s is in .marchland/%s", (file, folder) => {
  expect(defaultData(file)).toBe(`.marchland/${folder}`);
});
