import { along, chance, INK, LEAF, masonry, PETALS, SHADOW, STONE, sprite, WOOD } from "../../town/draw/picture.js";
import { barrel } from "../../town/draw/props.js";
import { Site } from "../../town/draw/site.js";

const BOOKS = ["#a34637", "#44567b", "#488070", "#c99b4a", "#713e58"];

function boards(x, y) {
  const row = y >> 2;
  const shifted = x + Math.floor(chance(row) * 40);
  if (y % 4 === 3 || shifted % 40 === 0) return "#8a5a36";
  return along(["#a87243", "#b07a48", "#b9844f"], chance(Math.floor(shifted / 40), row));
}

/** The walls and the floor. The front wall is cut low, and has a gap for the door, with a step beyond it. */
const shell = sprite(
  [...Array(3).fill("##############"), ...Array(6).fill("#............#"), ...Array(2).fill("#########..###")],
  (picture) => {
    picture.rect(8, 48, 208, 112, boards).rect(8, 48, 208, 4, SHADOW);
    picture.rect(8, 6, 208, 30, (x, y) => (chance(x >> 1, y, 3) < 0.06 ? "#e6d2a8" : "#f4e4c1"));
    picture.rect(8, 34, 208, 14, (x, y) => WOOD[y < 2 ? 3 : x % 8 === 0 || y === 13 ? 0 : 1]);
    for (let x = 14; x < 216; x += 48) picture.rect(x, 6, 3, 28, WOOD[1]);
    picture.rect(8, 6, 208, 3, SHADOW).rect(14, 48, 3, 98, SHADOW);
    const stone = masonry(STONE);
    picture.rect(6, 0, 212, 6, stone).rect(6, 0, 8, 160, stone).rect(210, 0, 8, 160, stone);
    picture.rect(6, 146, 138, 14, stone).rect(176, 146, 42, 14, stone);
    picture.rect(6, 145, 138, 1, INK).rect(176, 145, 42, 1, INK);
    picture.rect(64, 146, 64, 14, (_x, y) => WOOD[y === 0 ? 4 : 3]);
    // Daylight on the floor.
    picture.rect(60, 112, 72, 33, (x, y) => Math.abs(x - 36) < 36 - y / 8 && x % 24 > 1 && "#fff3c430");
    return picture.rect(148, 132, 24, 12, (x, y) => ((x + y) % 2 ? "#c99b4a" : "#a9793a"));
  },
);

const hearth = sprite(["###", "###", "###", "..."], (picture) => {
  picture.rect(8, 6, 32, 16, masonry(STONE, 6, 3)).rect(3, 22, 42, 28, masonry(STONE, 6, 3));
  picture.rect(1, 20, 46, 4, (_x, y) => WOOD[4 - y]).outline();
  picture.oval(24, 38, 12, 9, INK).rect(12, 38, 24, 12, INK);
  for (const [i, color] of ["#e8564f", "#f59a3c", "#ffe08a"].entries()) {
    for (const x of [-4, 0, 4]) picture.oval(24 + x, 43 + i, 4 - i, (x ? 5 : 8) - i * 1.5, color);
  }
  return picture.rect(16, 47, 16, 2, WOOD[1]).oval(24, 53, 23, 9, "#ffb34d30");
});

const shelves = sprite(["##", "##"], (picture) => {
  picture.rect(2, 1, 28, 30, WOOD[2]);
  for (const top of [3, 12, 21]) {
    picture.rect(4, top, 24, 8, (x, y) => (y > chance(x >> 1, top) * 3 ? along(BOOKS, chance(top, x >> 1)) : WOOD[0]));
  }
  return picture.outline();
});

const rug = sprite(Array(3).fill("....."), (picture) =>
  picture.oval(40, 24, 38, 21, (u, v) =>
    along(["#e2ac45", "#a34637", "#a34637", "#f0d482", "#44567b", "#a34637", "#7d3532"], Math.hypot(u, v)),
  ),
);

const table = sprite(["##", "##"], (picture) => {
  picture.rect(14, 18, 4, 10, WOOD[1]).oval(16, 15, 13, 9, WOOD[1]).oval(16, 13, 13, 9, WOOD[4]).outline();
  picture.oval(10, 13, 3.5, 2.5, PETALS[0]).oval(10, 12.5, 2, 1.4, "#c25b3e");
  picture.rect(20, 9, 4, 5, "#567095").rect(20, 8, 4, 2, PETALS[0]);
  return picture.grounded(18, 26, 13, 5);
});

const fern = sprite(["#"], (picture) =>
  picture
    .rect(5, 10, 6, 5, "#c25b3e")
    .oval(8, 6, 6, 5, (u, v, x, y) => along(LEAF, 0.5 - (u + v) * 0.2 + (chance(x, y) - 0.5) * 0.4))
    .outline(),
);

export function layOutRoom() {
  const site = new Site(14, 11);
  site.put(shell, 0, 0, { flat: true });
  site.put(rug, 4, 4, { flat: true });
  site.put(hearth, 5, 0);
  for (const x of [2, 9]) site.put(shelves, x, 1);
  site.put(table, 1, 5);
  site.put(table, 11, 4);
  site.put(barrel, 12, 3);
  for (const x of [1, 12]) site.put(fern, x, 8);
  site.marker("start", "", 6, 7.5);
  site.marker("mat", "", 10, 8.4);
  return site;
}
