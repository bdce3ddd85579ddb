import { expect, test } from "vitest";
import { Rota } from "./rota.ts";

function visited(rota: Rota<string>, steadyMs: number): string[] {
  const items: string[] = [];
  rota.pump(steadyMs, (item) => items.push(item));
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
  rota.set(early, 300);
  expect(visited(rota, 200)).toEqual(["new"]);
});
