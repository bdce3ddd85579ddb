import { house, windmill } from "./buildings.js";
import { along, chance, noise } from "./picture.js";
import * as plants from "./plants.js";
import * as props from "./props.js";
import { Site } from "./site.js";
import { clover, cobbles, dirt, grass, meadow, paving, soil, water } from "./terrain.js";
import { grow } from "./wilds.js";

/** Left, top, right and bottom, all included. */
const within = (boxes) => (x, y) => boxes.some(([l, t, r, b]) => x >= l && x <= r && y >= t && y <= b);

/** Each house's left column and lowest row of wall. Its door opens to the south, onto a street or a lane. */
const HOUSES = [
  [40, 29, { front: "-ww-D-ww-", roof: "slate", wall: "stone", storeys: 2, peak: 27, hasClock: true }],
  [30, 33, { front: "-sds-", roof: "clay", wall: "cream", peak: 17 }],
  [22, 33, { front: "-wd-w-", roof: "moss", wall: "rose", storeys: 2 }],
  [12, 32, { front: "-wdw-", roof: "thatch", wall: "cream" }],
  [55, 33, { front: "-ssdw-", roof: "clay", wall: "cream", storeys: 2, peak: 19 }],
  [63, 33, { front: "-dww-", roof: "plum", wall: "stone" }],
  [35, 47, { front: "-wwd--", roof: "moss", wall: "cream", peak: 17 }],
  [49, 47, { front: "-wdw-", roof: "clay", wall: "rose", peak: 15 }],
  [57, 47, { front: "-w-D--", roof: "slate", wall: "brick" }],
  [27, 46, { front: "-dww-", roof: "thatch", wall: "stone" }],
  [31, 16, { front: "-wdw-", roof: "thatch", wall: "cream", peak: 15 }],
  [41, 15, { front: "-w-d-w-", roof: "plum", wall: "cream", storeys: 2, peak: 21 }],
  [53, 16, { front: "-wd-", roof: "clay", wall: "brick" }],
  [60, 16, { front: "-wdw-", roof: "moss", wall: "stone", peak: 15 }],
  [51, 57, { front: "-dww-", roof: "thatch", wall: "planks" }],
  [82, 15, { front: "-w-D-w-", roof: "clay", wall: "planks", peak: 23 }],
].map(([x, y, style]) => ({ x, y, style, door: x + style.front.search(/d/i) }));

const SQUARE = [37, 30, 52, 40];
const STREETS = [
  [20, 35, 72, 38],
  [43, 40, 46, 50],
  [37, 19, 38, 30],
  [51, 19, 52, 30],
  [79, 35, 81, 38],
  ...[...HOUSES.slice(1, 3), ...HOUSES.slice(4, 6)].map(({ y, door }) => [door, y + 1, door + 1, 35]),
];
const LANES = [
  [0, 36, 20, 37],
  [81, 36, 96, 37],
  [18, 18, 88, 19],
  [18, 18, 19, 36],
  [24, 49, 66, 50],
  [65, 38, 66, 50],
  [44, 50, 45, 64],
  [45, 59, 53, 60],
  [86, 32, 87, 36],
  [14, 33, 15, 36],
  [18, 37, 19, 46],
  [18, 45, 25, 46],
  [24, 45, 25, 50],
  ...HOUSES.slice(6).map(({ y, door }) => [door, y + 1, door + 1, y + 3]),
];
const PLOTS = [
  [[82, 41, 91, 46], plants.wheat],
  [[82, 49, 85, 55], [plants.cabbage]],
  [[88, 49, 91, 55], [plants.pumpkin]],
  [[57, 22, 61, 23], [plants.sunflower]],
  [[64, 22, 67, 25], [plants.cabbage]],
  [
    [59, 54, 64, 56],
    [plants.pumpkin, plants.cabbage],
  ],
];

const CLEARINGS = [
  [6, 6, 30, 20],
  [79, 12, 92, 60],
  [46, 52, 68, 61],
  [8, 46, 26, 60],
  [20, 26, 70, 50],
];

const VILLAGERS = [
  ["Baker", 34.5, 35.5],
  ["Grocer", 40.5, 35.5],
  ["Fishmonger", 49.5, 34.5],
  ["Florist", 47.5, 39.5],
  ["Crier", 41.5, 31.5],
  ["Innkeeper", 56.5, 35.5],
  ["Cobbler", 41.5, 38.5],
  ["Weaver", 24.5, 36.5],
  ["Potter", 66.5, 37.5],
  ["Blacksmith", 60.5, 49.5],
  ["Cooper", 38.5, 49.5],
  ["Fisher", 18.5, 46.5],
  ["Beekeeper", 15.5, 16.5],
  ["Cider maker", 24.5, 16.5],
  ["Apothecary", 44.5, 18.5],
  ["Gardener", 62.5, 25.5],
  ["Miller", 86.5, 34.5],
  ["Farmer", 86.5, 48.5],
  ["Carter", 84.5, 18.5],
  ["Woodcutter", 49.5, 59.5],
];

/** The river runs straight under each bridge, and bends between them. */
function isWater(x, y) {
  const bend = (from, to, by) => (y > from && y < to ? by * Math.sin(((y - from) / (to - from)) * Math.PI) ** 2 : 0);
  const middle = 76 + bend(-14, 15, -5) + bend(20, 35, -2.4) + bend(41, 78, -6);
  const pond = Math.hypot((x - 16) / 8, (y - 53) / 4.9) + (noise(x / 4, y / 4, 3) - 0.5) * 0.3;
  return Math.abs(x - middle) < 2.5 || pond < 1;
}

function layGround(site) {
  const patch = (x, y) => noise(x / 7, y / 5, 1) * 0.7 + noise(x / 2.5, y / 2.5, 2) * 0.3;
  site.lay(grass, () => true);
  site.lay(
    clover,
    (x, y) => patch(x, y) < 0.38 || Math.min(x, y, site.width - x, site.height - y) < 3 + patch(y, x) * 4,
  );
  site.lay(meadow, (x, y) => patch(x, y) > 0.63 && Math.min(x, y, site.width - x, site.height - y) > 7);
  site.lay(soil, within(PLOTS.map(([[l, t, r, b]]) => [l, t, r + 1, b + 1])));
  site.lay(dirt, within(LANES));
  site.lay(cobbles, within(STREETS));
  site.lay(paving, within([SQUARE]));
  site.lay(water, isWater);
  site.put(props.stoneBridge, 72, 34, { flat: true });
  site.clear(water, 72, 35, 8, 3);
  site.put(props.footbridge, 72, 17, { flat: true });
  site.clear(water, 72, 18, 8, 2);
  site.put(props.jetty, 17, 47);
  site.clear(water, 17, 47, 2, 4);
}

function fence(site, [left, top, right, bottom], gates) {
  const edge = (x, y) =>
    within([[left, top, right, bottom]])(x, y) && (x === left || x === right || y === top || y === bottom);
  const post = (x, y) => edge(x, y) && !within(gates)(x, y);
  const { west, east, north, south } = props.SIDES;
  for (const [x, y] of site.cells()) {
    if (!post(x, y)) continue;
    const sides = post(x - 1, y) * west + post(x + 1, y) * east + post(x, y - 1) * north + post(x, y + 1) * south;
    site.put(props.fences[sides], x, y);
  }
}

function build(site) {
  /** Puts a sprite at each x, y in the list. */
  const dot = (sprite, ...places) => {
    for (let i = 0; i < places.length; i += 2) site.put(sprite, places[i], places[i + 1]);
  };
  for (const { x, y, style } of HOUSES) site.put(house(style), x, y - 3 - (style.storeys ?? 1));
  dot(windmill, 83, 24);
  dot(props.mosaic, 41, 30);
  dot(props.fountain, 42, 31);
  dot(props.stalls[0], 37, 31);
  dot(props.stalls[1], 49, 31);
  dot(props.stalls[2], 37, 38);
  dot(props.stalls[3], 49, 38);
  dot(props.well, 26, 22);
  dot(props.lamp, 41, 39, 47, 39, 35, 32, 53, 32, 26, 37, 61, 37, 70, 32, 81, 32, 47, 46);
  dot(props.bunting, 41, 39);
  dot(props.beehive, 11, 15, 13, 15, 22, 15);
  dot(props.bench, 31, 39, 56, 39, 24, 25, 13, 46);
  dot(props.barrel, 52, 33, 61, 33, 61, 32, 29, 33, 41, 47, 63, 47, 16, 46, 89, 15, 36, 40);
  dot(props.crate, 36, 39, 52, 40, 63, 46, 81, 15, 84, 32, 83, 32, 27, 16);
  dot(props.signpost, 20, 38, 69, 38, 46, 50);
  dot(props.haystack, 90, 29, 89, 21, 82, 21);
  dot(props.woodpile, 56, 57, 48, 57, 55, 47);
  dot(props.boat, 19, 52);
  dot(plants.flowerBeds[0], 40, 30, 33, 39, 41, 16, 27, 39);
  dot(plants.flowerBeds[1], 46, 30, 53, 39, 45, 16);
  dot(plants.flowerBeds[2], 58, 39, 27, 25);
  dot(plants.cherry, 33, 25, 53, 24, 62, 39, 10, 43);
  dot(plants.greatCherry, 29, 20, 34, 52);
  dot(plants.greatOak, 22, 39, 42, 19, 7, 26);
  dot(plants.maple, 32, 42, 68, 26, 39, 53, 48, 12);
  dot(plants.oaks[0], 54, 40, 20, 23, 37, 11);
  dot(plants.bushes[2], 39, 29, 35, 30, 54, 31, 42, 43, 21, 33, 68, 33);
  dot(plants.bushes[3], 49, 29, 28, 32, 62, 31, 42, 44, 48, 47, 11, 32);
  fence(site, [7, 6, 29, 17], [[17, 17, 19, 17]]);
  fence(
    site,
    [80, 39, 93, 57],
    [
      [85, 39, 87, 39],
      [80, 47, 80, 48],
    ],
  );
  fence(
    site,
    [56, 20, 69, 27],
    [
      [61, 20, 63, 20],
      [56, 25, 56, 26],
    ],
  );
  fence(site, [57, 52, 66, 58], [[60, 52, 62, 52]]);
  for (let i = 0; i < 10; i++) site.put(plants.fruitTrees[i % 2], 9 + (i % 5) * 4, i < 5 ? 7 : 11);
  for (const [box, crops] of PLOTS) {
    for (const [x, y] of site.cells()) if (within([box])(x, y)) site.put(along(crops, chance(x, y)), x, y);
  }
}

export function layOutTown() {
  const site = new Site(96, 64);
  site.marker("start", "", 44.5, 36.5);
  for (const [trade, x, y] of VILLAGERS) site.marker(trade, "villager", x, y);
  site.zone("market", 36, 30.25, 17, 12);
  site.zone("orchard", 8, 7, 21, 10);
  site.zone("pond", 6, 46, 20, 14, { ellipse: true });
  site.zone("fields", 81, 40, 12, 17);
  site.zone("gardens", 57, 21, 12, 6);
  site.zone("mill", 81, 24, 11, 11, { ellipse: true });
  layGround(site);
  build(site);
  grow(site, within(CLEARINGS));
  return site;
}
