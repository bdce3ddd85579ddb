import { house } from "../../examples/town/draw/buildings.js";
import { chance, noise, STONE, sprite, WATER, WOOD } from "../../examples/town/draw/picture.js";
import * as plants from "../../examples/town/draw/plants.js";
import * as props from "../../examples/town/draw/props.js";
import { Site } from "../../examples/town/draw/site.js";
import { clover, cobbles, dirt, grass, meadow, paving, soil, water } from "../../examples/town/draw/terrain.js";
import { grow } from "../../examples/town/draw/wilds.js";

const FLAME = ["#e8564f", "#f5923c", "#ffd45e", "#fff6e3"];

const campfire = [0, 1, 2, 3].map((frame) =>
  sprite(["#"], (picture) => {
    picture.oval(8, 12, 7, 3.5, (u, v, x) => (Math.hypot(u, v) < 0.6 ? WOOD[0] : STONE[1 + (x % 3)])).outline();
    for (const [i, color] of FLAME.entries()) {
      for (let x = 4 + i; x < 12 - i; x++) {
        const height = Math.round(9 - i * 2 - Math.abs(x - 7.5) * 1.7 + chance(x, frame) * 4);
        picture.rect(x, 13 - height, 1, height, color);
      }
    }
    return picture.dot(5 + frame * 2, 3 - frame, FLAME[2]);
  }),
);

const ripple = [2.5, 4, 5.5, 7, 0].map((radius) =>
  sprite(["."], (picture) =>
    picture.oval(8, 8, radius, radius / 2, (u, v) => Math.hypot(u, v) > 0.6 && WATER[radius > 4 ? 3 : 4]),
  ),
);

/** The tileset plays each list of frames in place of its first frame. */
const ANIMATIONS = [
  [campfire, [130, 130, 130, 130]],
  [ripple, [220, 220, 220, 220, 1100]],
  [
    [...ripple.slice(3), ...ripple.slice(0, 3)],
    [220, 1500, 220, 220, 220],
  ],
];

const boxes =
  (...all) =>
  (x, y) =>
    all.some((box) => x >= box[0] && y >= box[1] && x <= box[2] && y <= box[3]);

function layOut() {
  const site = new Site(56, 42);
  const patch = (x, y) => noise(x / 6, y / 4, 11);
  site.lay(grass, () => true);
  site.lay(clover, (x, y) => patch(x, y) < 0.33);
  site.lay(meadow, (x, y) => patch(x, y) > 0.68);
  site.lay(soil, boxes([13, 26, 19, 30]));
  site.lay(dirt, boxes([0, 21, 56, 22], [28, 24, 29, 42], [14, 18, 15, 21], [41, 17, 42, 21], [29, 31, 33, 32]));
  site.lay(cobbles, boxes([19, 20, 38, 23], [20, 18, 22, 20], [34, 18, 36, 20]));
  site.lay(paving, boxes([24, 17, 33, 24]));
  site.lay(water, (x, y) => Math.hypot((x - 40) / 6.5, (y - 28.5) / 4.2) + noise(x / 3, y / 3, 4) * 0.25 < 1.1);

  site.marker("start", "", 28.5, 22.5);
  for (const [name, x, y] of [
    ["Mabel", 23.5, 21.5],
    ["Osric", 34.5, 21.5],
    ["Wren", 28.5, 30.5],
  ])
    site.marker(name, "villager", x, y);

  const things = [
    [house({ front: "-ww-D-ww-", roof: "slate", wall: "stone", peak: 23 }), 24, 11],
    [house({ front: "-sds-", roof: "clay", wall: "cream", peak: 17 }), 18, 13],
    [house({ front: "-dww-", roof: "moss", wall: "rose" }), 34, 13],
    [house({ front: "-wdw-", roof: "thatch", wall: "cream" }), 12, 13],
    [house({ front: "-wd-", roof: "plum", wall: "brick" }), 40, 12],
    [props.fountain, 26, 16],
    [props.stalls[0], 20, 23],
    [props.lamp, 24, 16, 32, 16, 26, 24, 31, 24],
    [props.bench, 23, 27, 33, 23],
    [props.barrel, 23, 17, 39, 17, 19, 25],
    [props.signpost, 17, 18],
    [props.boat, 38, 28],
    [plants.flowerBeds[0], 23, 25],
    [plants.cherry, 32, 24, 44, 16],
    [plants.greatCherry, 21, 31],
    [plants.maple, 9, 16],
    [campfire[0], 25, 29],
  ];
  for (const [thing, ...places] of things) while (places.length > 0) site.put(thing, places.shift(), places.shift());
  for (const [x, y] of site.cells()) {
    if (site.mask(soil, x, y) === 15) site.put(y < 28 ? plants.cabbage : plants.pumpkin, x, y);
    if (site.mask(water, x, y) === 15 && !site.taken(x, y) && chance(x, y, 12) < 0.25)
      site.put(ANIMATIONS[1 + ((x + y) % 2)][0][0], x, y);
  }
  grow(site, boxes([11, 11, 46, 33]));
  // Only what has been placed gets into the tileset, so the frames are placed beyond the map's edge.
  for (const frame of [...campfire, ...ripple]) site.put(frame, -9, -9);
  return site;
}

export function drawVillage(tilesetFile, pictureFile) {
  const { map, tileset } = layOut().toTiled(tilesetFile);
  const tiles = { ...tileset.toTiled(pictureFile), name: "village" };
  for (const [frames, durations] of ANIMATIONS) {
    const animation = frames.map((frame, i) => ({ tileid: tileset.id(frame, 0, 0), duration: durations[i] }));
    const id = animation[0].tileid;
    const listed = tiles.tiles.find((tile) => tile.id === id);
    if (listed) listed.animation = animation;
    else tiles.tiles.push({ id, animation });
  }
  return { map, tiles, picture: tileset.picture };
}
