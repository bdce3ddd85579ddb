import { house } from "../../town/draw/buildings.js";
import { along, chance, noise } from "../../town/draw/picture.js";
import * as plants from "../../town/draw/plants.js";
import * as props from "../../town/draw/props.js";
import { Site } from "../../town/draw/site.js";
import { clover, cobbles, grass, paving } from "../../town/draw/terrain.js";

/** The houses' fronts are on this line. The third is the inn, which has the room. */
const FRONT = 10;
const HOUSES = [
  [2, { front: "-wdw-", roof: "thatch", wall: "cream" }],
  [8, { front: "-w-d-w-", roof: "slate", wall: "stone", storeys: 2 }],
  [16, { front: "-sss--D-w-", roof: "clay", wall: "cream", storeys: 2, peak: 23 }],
  [27, { front: "-wdw-", roof: "moss", wall: "rose", storeys: 2, peak: 15 }],
  [33, { front: "-dww-w-", roof: "plum", wall: "brick" }],
];
const STROLLERS = [
  ["Baker", 15, 12.8],
  ["Lamplighter", 25, 13.7],
  ["Florist", 21, 15.4],
  ["Postman", 14, 16.3],
  ["Poet", 27, 17.2],
];

export function layOutStreet() {
  const site = new Site(42, 26);
  site.lay(grass, () => true);
  site.lay(clover, (x, y) => noise(x / 5, y / 4, 1) < 0.42);
  site.lay(cobbles, (_x, y) => y >= 12 && y <= 18);
  site.lay(paving, (x, y) => (y >= FRONT && y <= 12) || (x >= 17 && x <= 26 && y >= 18 && y <= 23));
  for (const [x, style] of HOUSES) site.put(house(style), x, FRONT - 4 - (style.storeys ?? 1));
  for (let x = 0; x < 40; x += 3) site.put(along([...plants.oaks, ...plants.pines], chance(x, 1)), x, x % 2 ? -1 : 0);
  for (const x of [7, 15, 26, 32]) site.put(props.lamp, x, 8);
  site.put(props.barrel, 25, FRONT);
  site.put(props.fountain, 19, 18);
  site.put(props.stalls[0], 9, 18);
  site.put(props.stalls[3], 30, 18);
  for (const x of [14, 27]) site.put(props.bench, x, 19);
  for (const [x, y, tree] of [
    [1, 19, plants.oaks[0]],
    [5, 21, plants.maple],
    [13, 21, plants.cherry],
    [27, 21, plants.cherry],
    [34, 21, plants.fruitTrees[0]],
    [38, 19, plants.oaks[1]],
  ]) {
    site.put(tree, x, y);
  }
  for (const [x, y] of site.cells()) {
    const bare = y > 19 && !site.taken(x, y) && !site.mask(paving, x, y);
    if (bare && chance(x, y, 4) < 0.2)
      site.put(along([plants.wildFlowers, plants.tallGrass].flat(2), chance(x, y)), x, y);
  }
  site.marker("start", "", 16, 14.5);
  site.marker("window", "", 18.5, FRONT);
  site.marker("door", "", 22.5, FRONT);
  site.marker("pavement", "", 22.5, 11.4);
  for (const [name, x, y] of STROLLERS) site.marker(name, "stroller", x, y);
  return site;
}
