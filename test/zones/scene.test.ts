import { expect, test } from "vitest";
import { box, Yard } from "../support/yard.ts";

test("a simulated client gets the scenes that its player may see", async () => {
  const zones = [{ name: "lawn", shape: box(0, 8) }];
  const yard = new Yard({ land: { zones }, vault: { guard: "never" } }, { guards: { never: () => false } });
  const ann = await yard.connect();
  expect((await ann.scene()).zones).toMatchObject([{ name: "lawn" }]);
  await expect(ann.scene("vault")).rejects.toThrow("may not be there");
});
