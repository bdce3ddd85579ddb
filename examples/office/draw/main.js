// Draws the maps anew, with the town's brushes: node examples/office/draw/main.js. They can as well be edited in Tiled.
import { writeFileSync } from "node:fs";
import { encode } from "fast-png";
import { along, chance } from "../../town/draw/picture.js";
import * as plants from "../../town/draw/plants.js";
import { bench } from "../../town/draw/props.js";
import { Site } from "../../town/draw/site.js";
import { grass, paving } from "../../town/draw/terrain.js";
import * as f from "./furniture.js";

const TYPES = { string: "string", number: "int", boolean: "bool" };
const [BLUE, CORAL, GREEN, GOLD, VIOLET] = ["#5b7fb8", "#d9695f", "#58a38c", "#e8bb5a", "#7c6bc4"];

class Floor extends Site {
  #extras = new Map();

  /** Of a list of sprites, each cell gets one by chance. */
  cover(sprites, left, top, width, height, options = { flat: true }) {
    for (let y = top; y < top + height; y++) {
      for (let x = left; x < left + width; x++) this.put(along([sprites].flat(), chance(x, y)), x, y, options);
    }
  }

  walls(sprite, x, y, width, height) {
    this.cover(sprite, x, y, width, height, {});
  }

  /** Takes x, y, x, y and so on. */
  scatter(sprite, ...places) {
    for (let i = 0; i < places.length; i += 2) this.put(sprite, places[i], places[i + 1]);
  }

  /** A point, or with a width and a height, an area. */
  object(name, type, box, values = {}, rotation = 0) {
    if (box.length === 2) this.marker(name, type, ...box);
    else this.zone(name, ...box);
    const properties = Object.entries(values).map(([name, value]) => ({ name, type: TYPES[typeof value], value }));
    this.#extras.set(name, { type, rotation, ...(properties.length > 0 && { properties }) });
  }

  save(name) {
    const write = (kind, contents) => writeFileSync(new URL(`../maps/${name}.${kind}`, import.meta.url), contents);
    const { map, tileset } = this.toTiled(`${name}.tsj`);
    for (const object of map.layers.at(-1).objects) Object.assign(object, this.#extras.get(object.name));
    write("tmj", `${JSON.stringify({ ...map, backgroundcolor: "#262a3a" }, null, 1)}\n`);
    write("tsj", `${JSON.stringify({ ...tileset.toTiled(`${name}.png`), name })}\n`);
    write("png", encode(tileset.picture, { zlib: { level: 9 } }));
  }
}

/** The garden and the wall before it. The office's map has them too, as a backdrop for those whom the window shows. */
function outside(height) {
  const site = new Floor(32, height);
  site.lay(grass, (_x, y) => y <= 8);
  site.lay(paving, (x, y) => x >= 22 && x <= 24 && y >= 3 && y <= 7);
  for (const [x, tree] of [
    [0, plants.oaks[0]],
    [4, plants.cherry],
    [8, plants.fruitTrees[0]],
    [25, plants.maple],
    [29, plants.oaks[1]],
  ]) {
    site.put(tree, x, x % 8 ? 1 : 0);
  }
  for (let x = 12; x < 25; x++) site.put(along(x % 4 ? plants.flowerBeds : plants.bushes, chance(x)), x, 0);
  site.scatter(bench, 13, 1, 19, 1);
  for (const [x, y] of site.cells()) {
    if (y < 6 && !site.taken(x, y) && !site.mask(paving, x, y) && chance(x, y, 2) < 0.16) {
      site.put(along([plants.wildFlowers, plants.tallGrass].flat(2), chance(x, y)), x, y);
    }
  }
  site.walls(f.wall, 0, 6, 11, 1);
  site.walls(f.pane, 11, 6, 10, 1);
  site.walls(f.wall, 21, 6, 11, 1);
  site.put(f.door(GREEN), 22, 6);
  return site;
}

const garden = outside(8);
garden.object("window", "", [16, 7], {}, -90);
garden.object("lawn", "", [16, 3.5]);
garden.object("start", "", [23, 4.2]);
garden.object("Back inside", "door", [22, 5.3, 2, 0.7], { exitUrl: "office.tmj#from-garden" });
garden.save("garden");

const office = outside(23);
office.cover(f.parquet, 9, 8, 16, 14);
office.cover(f.carpet("#b4c7e0", "#a9bdd9"), 1, 8, 8, 6);
office.cover(f.carpet("#ecc5b4", "#e4baa8"), 1, 16, 8, 6);
office.cover(f.carpet("#a9c9b4", "#9dbfa9"), 25, 8, 6, 6);
office.cover(f.tiling, 25, 16, 6, 6);
for (const x of [0, 31]) office.walls(f.wallTop, x, 7, 1, 16);
office.walls(f.wallTop, 1, 22, 30, 1);
office.walls(f.wall, 1, 14, 9, 1);
office.walls(f.wall, 24, 14, 7, 1);
for (const [x, y, length] of [
  [9, 8, 3],
  [9, 13, 1],
  [9, 16, 1],
  [9, 19, 3],
  [24, 8, 3],
  [24, 13, 1],
]) {
  // The gaps between these are the doorways.
  office.walls(f.glass, x, y, 1, length);
}
office.scatter(f.whiteboard, 3, 6, 3, 14);
office.scatter(f.painting, 7, 6, 7, 14);
office.put(f.table(4, 2), 3, 10);
office.scatter(f.chair(BLUE), 3, 9, 6, 9, 3, 12, 6, 12);
office.put(f.table(2, 2), 4, 18);
office.scatter(f.chair(CORAL), 3, 18, 6, 19);
office.put(f.stage, 13, 8);
office.scatter(f.loudspeaker, 12, 8, 19, 8);
office.put(f.rug(8, 3, "#f3e9d8", GOLD), 12, 11, { flat: true });
office.scatter(f.beanbag(CORAL), 13, 12, 18, 12);
office.put(f.sofa(GREEN), 11, 19);
office.put(f.sofa(CORAL), 19, 19);
office.scatter(f.roundTable, 14, 19, 18, 19, 28, 19, 29, 12);
for (const x of [11, 13, 18, 20]) office.put(f.desks[x % 3], x, 15);
office.scatter(f.shelves, 25, 7, 27, 7, 29, 7);
office.scatter(f.beanbag(GOLD), 28, 12, 26, 10);
office.put(f.beanbag(BLUE), 29, 11);
office.put(f.kitchen, 27, 15);
office.scatter(f.chair(GREEN), 27, 19, 29, 19, 28, 20);
office.put(f.door(VIOLET), 24, 14);
office.scatter(f.plant, 1, 7, 1, 12, 1, 20, 8, 20, 10, 7, 21, 7, 15, 14, 16, 19, 23, 20, 30, 20, 30, 12);
office.object("start", "", [16, 13]);
office.object("window", "", [16, 7], { portalTo: "garden.tmj#window", portalOpening: 10, portalRadius: 20 }, -90);
office.object("Aspen", "room", [1, 8, 8.5, 6], { capacity: 4 });
office.object("Birch", "room", [1, 16, 8.5, 6], { capacity: 2 });
office.object("Library", "room", [24.5, 8, 6.5, 6], { voice: "silent" });
office.object("Stage", "stage", [13, 8, 6, 2]);
for (const [name, x, y] of [
  ["Aspen", 5, 13.4],
  ["Birch", 5, 21.4],
  ["Library", 27.5, 13.4],
]) {
  office.object(`${name} sign`, "sign", [x, y]);
}
office.object("Garden", "door", [22, 8, 2, 0.7], { exitUrl: "garden.tmj" });
office.object("from-garden", "", [23, 9.6]);
office.object("Your team", "door", [24, 16, 2, 0.7], { exitUrl: "team.tmj" });
office.object("from-team", "", [25, 17.6]);
office.save("office");

const team = new Floor(16, 11);
team.cover(f.carpet("#cdc6e6", "#c3bbdf"), 1, 2, 14, 8);
team.walls(f.wall, 1, 0, 14, 1);
for (const x of [0, 15]) team.walls(f.wallTop, x, 0, 1, 11);
team.walls(f.wallTop, 1, 10, 14, 1);
team.put(f.rug(2, 1, VIOLET, "#cdc6e6"), 7, 9);
team.put(f.whiteboard, 2, 0);
team.put(f.shelves, 12, 1);
team.scatter(f.painting, 7, 0, 9, 0);
for (const y of [4, 7]) for (const x of [2, 4]) team.put(f.desks[(x + y) % 3], x, y);
team.put(f.rug(5, 4, "#f3e9d8", VIOLET), 9, 5, { flat: true });
team.put(f.sofa(BLUE), 10, 5);
team.put(f.roundTable, 11, 7);
team.scatter(f.beanbag(CORAL), 10, 7, 12, 7);
team.scatter(f.plant, 1, 1, 14, 1, 14, 8);
team.object("start", "", [8, 8]);
team.object("Team room", "room", [1, 2, 14, 8]);
team.object("Office", "door", [7, 9.3, 2, 0.7], { exitUrl: "office.tmj#from-team" });
team.save("team");
