import { along, chance, noise } from "../../town/draw/picture.js";
import { barrel, crate } from "../../town/draw/props.js";
import { Site } from "../../town/draw/site.js";
import { at, door, inAny, putAll } from "./realm.js";
import * as stone from "./stonework.js";

/** From the south: the entrance, a passage, the halls, another passage, and the warden's chamber. */
const isOpen = inAny([15, 45, 24, 52], [18, 39, 21, 45], [5, 24, 34, 38], [18, 18, 21, 24], [9, 5, 30, 18]);

/** Whether a tile has floor, or the face of a wall. */
const shows = (x, y) => isOpen(x, y) || isOpen(x, y + 1) || isOpen(x, y + 2);

export function layOutDungeon() {
  const site = new Site(40, 56);
  site.marker("start", "", 20, 47.5);
  site.marker("warden", "", 20, 11);
  site.zone("halls", 6, 25, 28, 12);
  site.zone("Back to town", 21.5, 50.5, 2, 2, { ellipse: true, ...door("realm.tmj#start") });
  site.lay(stone.floor, () => true);
  site.lay(stone.gravel, (x, y) => noise(x / 3, y / 3, 7) > 0.64);
  site.lay(stone.lava, inAny([10, 6, 12, 9], [28, 6, 30, 9], [10, 15, 12, 17], [28, 15, 30, 17]));
  for (const [x, y] of site.cells()) {
    if (isOpen(x, y)) {
      if (chance(x, y) < 0.025 && !site.mask(stone.lava, x, y)) site.put(stone.bones, x, y);
    } else if (isOpen(x, y + 2) && !isOpen(x, y + 1)) site.put(stone.walls[Number(x % 5 === 2)], x, y);
    else if (!isOpen(x, y + 1))
      site.put(stone.rocks[shows(x - 1, y) + shows(x + 1, y) * 2 + isOpen(x, y - 1) * 4], x, y);
  }
  site.put(stone.runes(8, "#c79bff"), 16, 7);
  site.put(stone.runes(3, "#7fe3ff"), 21, 50);
  for (const [x, y] of at("10,26 15,26 24,26 29,26 10,33 15,33 24,33 29,33")) {
    site.put(along(stone.pillars, chance(x, y) * 0.7), x, y);
  }
  putAll(site, stone.brazier, at("15,44 22,44 5,23 32,23 15,23 22,23 5,36 32,36 14,4 23,4"));
  putAll(site, barrel, at("15,52 15,51 34,30"));
  putAll(site, crate, at("16,52 5,30 5,31"));
  return site;
}
