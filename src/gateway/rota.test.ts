import { expect, test } from "vitest";
import { Rota } from "./rota.ts";

function visited(rota: Rota<string>, nowMs: number): string[] {
  const items: string[] = [];
  rota.pump(nowMs, (item) => items.push(item));
  return items;
}

test("a pump visits those that are new or due, and none that has been removed", () => {
  const rota = new Rota<string>();
  const [early, late] = [rota.add("early"), rota.add("late")];
  expect(visited(rota, 0)).toEqual(["early", "late"]);
  rota.set(early, 100);
  rota.set(late, 200);
  expect([99, 100, 200].map((ms) => visited(rota, ms))).toEqual([[], ["early"], ["early", "late"]]);
  rota.remove(late);
  expect(visited(rota, 200)).toEqual(["early"]);
  expect(rota.add("new")).toBe(late);
  expect(visited(rota, 0)).toEqual(["new"]);
});

test("calling all visits each once in four pumps, however often it is done meanwhile", () => {
  const rota = new Rota<string>();
  const names = [..."abcdefghij"];
  for (const name of names) rota.set(rota.add(name), Infinity);
  const fourPumps = (before: () => void) =>
    [1, 2, 3, 4].flatMap(() => {
      before();
      return visited(rota, 0);
    });
  rota.callAll();
  expect(fourPumps(() => {}).sort()).toEqual(names);
  expect(fourPumps(() => {})).toEqual([]);
  expect(fourPumps(() => rota.callAll()).sort()).toEqual(names);
});
