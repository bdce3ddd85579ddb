import { expect, test } from "vitest";
import { defineGame } from "../../game/game.ts";
import { checkRooms } from "../../game/generators.ts";
import { Rooms } from "./rooms.ts";

test("an unused room is evicted and comes back the same, and a retained room is generated only once", () => {
  const { catalog } = defineGame({ entities: {} });
  const rooms = new Rooms(checkRooms(catalog, "land", { biome: () => "forest" }, false));
  const live = rooms.get({ x: 0, y: 1, z: 0 })!;
  const unused = rooms.get({ x: 0, y: 2, z: 0 })!;
  for (let x = 0; x < 70_000; x++) {
    rooms.get({ x, y: 0, z: 0 });
    if (x % 10_000 === 0) rooms.retain(live);
  }
  expect(rooms.get(live)).toBe(live);
  expect(rooms.get(unused)).not.toBe(unused);
  expect(rooms.get(unused)).toEqual(unused);
});
