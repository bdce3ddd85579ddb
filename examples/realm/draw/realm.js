import { house, windmill } from "../../town/draw/buildings.js";
import { along, chance, noise } from "../../town/draw/picture.js";
import * as plants from "../../town/draw/plants.js";
import * as props from "../../town/draw/props.js";
import { Site } from "../../town/draw/site.js";
import { clover, cobbles, dirt, grass, meadow, paving, water } from "../../town/draw/terrain.js";
import * as stone from "./stonework.js";

/** Whether a tile is in any of the boxes. Each is left, top, right and bottom, all included. */
export const inAny =
  (...boxes) =>
  (x, y) =>
    boxes.some((box) => box[0] <= x && box[1] <= y && box[2] >= x && box[3] >= y);

/** Puts a sprite at each [x, y]. */
export const putAll = (site, sprite, places) => {
  for (const [x, y] of places) site.put(sprite, x, y);
};

/** Turns "1,2 3,4" into places. */
export const at = (text) => text.split(" ").map((pair) => pair.split(",").map(Number));

const inTown = inAny([32, 47, 64, 74]);
const inArena = (x, y) => Math.hypot(x - 47.5, (y - 15.5) * 1.2) < 6.5 + noise(x / 2, y / 2, 6) * 3.5;

function layGround(site) {
  const wobble = (x, y) => (noise(x / 4, y / 4, 11) - 0.5) * 6;
  const trail = (x, y) => Math.abs(y - 62.5 - Math.sin((Math.abs(x - 48) - 16) / 6) * 3) < 1.2 && x > 10 && x < 86;
  site.lay(grass, () => true);
  site.lay(clover, (x, y) => noise(x / 6, y / 5, 1) < 0.36 || x + wobble(x, y) > 64);
  site.lay(meadow, (x, y) => x < 60 && noise(x / 6, y / 5, 1) > 0.58);
  site.lay(stone.moss, (x, y) => x + wobble(x, y) > 70 || y + wobble(x, y) < 34);
  site.lay(stone.heath, (x, y) => y < 30 && noise(x / 5, y / 4, 2) > 0.42);
  site.lay(
    dirt,
    (x, y) => (trail(x, y) && !inTown(x, y)) || inAny([47, 33, 49, 50], [47, 72, 49, 82], [44, 32, 53, 35])(x, y),
  );
  site.lay(
    stone.rubble,
    (x, y) => y < 33 && ((Math.abs(x - 48) < 3 && y > 15) || noise(x / 4, y / 3, 3) > 0.76) && y > 5,
  );
  site.lay(stone.flagstones, inArena);
  site.lay(cobbles, inAny([32, 61, 64, 64], [46, 65, 50, 73], [41, 47, 42, 58], [54, 47, 55, 58], [41, 47, 55, 48]));
  site.lay(paving, inAny([40, 56, 56, 66]));
  site.lay(water, (x, y) => Math.hypot((x - 46) / 11, (y - 86) / 4.4) + wobble(x, y) / 22 < 1);
  site.put(props.jetty, 47, 80);
  site.clear(water, 47, 80, 2, 4);
}

function buildTown(site) {
  site.put(house({ front: "-ww-D-ww-", roof: "plum", wall: "stone", storeys: 2, peak: 27, hasClock: true }), 44, 50);
  site.put(house({ front: "-ssds-", roof: "clay", wall: "cream", storeys: 2, peak: 19 }), 33, 54);
  site.put(house({ front: "-wdw-", roof: "slate", wall: "rose", peak: 15 }), 35, 67);
  site.put(house({ front: "-wwd--", roof: "moss", wall: "cream", peak: 17 }), 55, 67);
  site.put(house({ front: "-dww-", roof: "thatch", wall: "planks" }), 34, 46);
  site.put(props.mosaic, 45, 56);
  site.put(props.fountain, 46, 57);
  site.put(props.stalls[0], 41, 57);
  site.put(props.stalls[1], 53, 57);
  site.put(stone.crypt, 58, 56);
  site.put(props.bunting, 45, 65);
  putAll(site, props.lamp, at("45,65 51,65 39,58 56,58 32,63 63,63"));
  putAll(site, props.barrel, at("40,59 61,71 61,70 34,71"));
  putAll(site, props.crate, at("40,58 56,57 55,65"));
  putAll(site, props.bench, at("41,65 53,65"));
  putAll(site, props.signpost, at("31,59 65,59 50,45"));
  putAll(site, plants.flowerBeds[0], at("44,56 35,65"));
  putAll(site, plants.flowerBeds[2], at("50,56 58,65"));
  putAll(site, plants.cherry, at("41,67 57,50 29,52"));
  putAll(site, plants.maple, at("52,68 62,52"));
  putAll(site, windmill, at("20,40"));
  putAll(site, props.haystack, at("17,47 27,48 14,73"));
  putAll(site, props.beehive, at("29,68 27,69"));
  putAll(site, plants.greatOak, at("13,52 76,70"));
  putAll(site, plants.greatCherry, at("22,74"));
  site.put(props.boat, 50, 85);
}

function buildRuins(site) {
  for (let x = 0; x < site.width; x++) if (x < 43 || x > 52) site.put(along(stone.ramparts, chance(x)), x, 29);
  putAll(site, stone.tower, at("43,28 50,28"));
  site.put(stone.runes(9, "#7a5a3a"), 43, 11);
  site.put(stone.runes(3, "#7fe3ff"), 54, 25);
  for (let i = 0; i < 12; i++) {
    const angle = ((i + 0.5) * Math.PI) / 6;
    const [x, y] = [Math.round(47.5 + Math.cos(angle) * 9.5), Math.round(13 + Math.sin(angle) * 7.5)];
    site.put(along(stone.pillars, chance(i, 3) * 0.8), x, y);
  }
  putAll(site, stone.brazier, at("43,33 51,32 41,10 52,10 41,18 52,18"));
  putAll(site, plants.maple, at("34,9 58,8 35,19 63,14 28,14 66,11"));
  putAll(site, plants.greatCherry, at("57,18"));
  putAll(site, plants.pines[0], at("32,12 61,10 37,5 56,4"));
}

function plant(site) {
  const paths = [dirt, cobbles, paving, water, stone.flagstones];
  const free = (x, y) => !site.taken(x, y) && !paths.some((path) => site.mask(path, x, y));
  const roomy = (x, y, reach) =>
    [...Array((reach * 2 + 1) ** 2).keys()].every((n) =>
      free(x - reach + (n % (reach * 2 + 1)), y - reach + Math.floor(n / (reach * 2 + 1))),
    );
  for (const [x, y] of site.cells()) {
    if (inTown(x, y) || (y > 26 && y < 37 && x > 3 && x < 92)) continue;
    const edge = Math.min(x, y - 1, 95 - x, 95 - y) < 3 || (y < 28 && Math.abs(x - 48) > 29);
    const density = edge ? 0.6 : y < 30 ? 0.006 : x > 68 ? 0.09 : x > 30 ? 0.03 : 0.008;
    if (chance(x, y, 1) > density || !roomy(x, y, edge ? 1 : 2) || !free(x, y - 3)) continue;
    const kinds = y < 30 || noise(x / 8, y / 8, 4) + x / 200 > 0.8 ? plants.pines : [...plants.oaks, plants.maple];
    site.put(along(kinds, chance(x, y, 2)), x - 1, y - 3);
  }
  for (const [x, y] of site.cells()) {
    const [roll, pick] = [chance(x, y, 5), (sprites) => site.put(along(sprites, chance(x, y, 6)), x, y)];
    if (site.mask(water, x, y) === 15 && roll < 0.15 && !site.taken(x, y)) pick(plants.lilies);
    if (!free(x, y) || (y > 26 && y < 34)) continue;
    if (roll > 0.985 && roomy(x, y, 1))
      pick(y < 30 ? [...stone.graves, ...plants.rocks] : [...plants.bushes, ...plants.rocks]);
    else if (y < 30)
      roll < 0.16 &&
        pick([stone.bones, plants.toadstools, ...plants.wildFlowers[4], ...Array(5).fill(plants.tallGrass)]);
    else if (x > 68) roll < 0.12 && pick([plants.toadstools, plants.tallGrass, plants.tallGrass, plants.tallGrass]);
    else if (roll < (noise(x / 4, y / 4, 5) > 0.58 ? 0.45 : 0.04))
      pick(along(plants.wildFlowers, chance(x >> 2, y >> 2)));
    else if (roll > 0.92) pick([plants.tallGrass]);
  }
}

export function layOutRealm() {
  const site = new Site(96, 96);
  const markers = {
    start: [48.5, 63.5],
    shopkeeper: [42.5, 60.7],
    auctioneer: [54.5, 60.7],
    dungeonKeeper: [60, 60.9],
    lever: [54, 34],
    gate: [48, 31],
    boss: [47.5, 15.5],
  };
  // The page is told where these are, so that its arrow can point to them.
  const goals = ["shopkeeper", "dungeonKeeper", "lever", "boss"];
  const published = { properties: [{ name: "public", type: "bool", value: true }] };
  for (const [name, [x, y]] of Object.entries(markers))
    site.marker(name, "", x, y, goals.includes(name) ? published : {});
  site.zone("town", 32, 47, 33, 27, { properties: [{ name: "safe", type: "bool", value: true }] });
  site.zone("meadow", 6, 48, 23, 34);
  site.zone("forest", 69, 42, 21, 42);
  site.zone("ruins", 22, 6, 52, 22);
  site.zone("Back to town", 54.5, 25.5, 2, 2, { ellipse: true, ...door("#start") });
  layGround(site);
  buildTown(site);
  buildRuins(site);
  plant(site);
  return site;
}

export const door = (value) => ({ type: "door", properties: [{ name: "exitUrl", type: "string", value }] });
