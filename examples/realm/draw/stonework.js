// The ground and the scenery of the ruins and the dungeon.
import { along, chance, INK, LEAF, masonry, Picture, SHADOW, sprite, WOOD } from "../../town/draw/picture.js";
import * as ground from "../../town/draw/terrain.js";

export const SLATE = ["#3b3852", "#55536e", "#6f6f88", "#8a8ca0", "#aaadb8"];
export const FLAME = ["#b8352f", "#ee6a2c", "#ffae3b", "#ffe478", "#fffbe0"];
const BONE = "#eee6cf";

/** One of the town's terrains, with the red, green and blue of each pixel changed. */
function dyed(name, terrain, dye) {
  const tile = (mask, variant) => {
    const picture = terrain.tile(mask, variant);
    for (let at = 0; at < picture.data.length; at += 4) picture.data.set(dye(...picture.data.subarray(at, at + 3)), at);
    return picture;
  };
  return { ...terrain, name, tile };
}

export const moss = dyed("moss", ground.clover, (r, g, b) => [r * 0.74, g * 0.85, b * 1.02]);
export const heath = dyed("heath", ground.meadow, (r, g, b) => [r * 0.74, g * 0.84, b * 0.9]);
export const rubble = dyed("rubble", ground.cobbles, (r, g, b) => [r * 0.88, g * 0.88, b * 0.88]);
export const flagstones = dyed("flagstones", ground.paving, (r, g, b) => [r * 0.95, g * 0.89, b * 0.82]);
export const floor = dyed("floor", ground.paving, (r, g, b) => [r * 0.47, g * 0.49, b * 0.72]);
export const gravel = dyed("gravel", ground.cobbles, (_r, g) => [g * 0.5, g * 0.5, g * 0.68]);
export const lava = dyed("lava", ground.water, (r, g, b) =>
  b > r + 15 ? [200 + r, r * 1.35, r * 0.4] : [g * 0.5, 45, 60],
);

function ivy(picture, seed, top) {
  for (let x = 0; x < picture.width; x++) {
    const length = Math.floor(chance(x >> 2, seed) * 22 + chance(x, seed) * 5) - 13;
    picture.rect(x, top, 1, length, (_x, y) => picture.alpha(x, top + y) > 250 && along(LEAF, chance(x, y >> 1) * 0.6));
  }
  return picture;
}

/** A metre of the wall that keeps the ruins shut. */
export const ramparts = [1, 2, 3, 4].map((seed) =>
  sprite(["^", "#", "#", "."], (picture) => {
    picture.rect(0, 9, 16, 1, INK).rect(0, 10, 16, 10, SLATE[3]).rect(0, 20, 16, 27, masonry(SLATE));
    picture.rect(3, 4, 10, 9, INK).rect(4, 5, 8, 4, SLATE[4]).rect(4, 9, 8, 3, SLATE[2]);
    picture.rect(3, 14, 10, 7, INK).rect(4, 15, 8, 4, SLATE[4]).rect(4, 19, 8, 3, SLATE[2]);
    picture.rect(0, 23, 16, 2, SHADOW).rect(0, 47, 16, 1, INK).rect(0, 48, 16, 6, SHADOW);
    return ivy(picture, seed, 24);
  }),
);

function banner(picture, x, y) {
  picture.rect(x, y, 10, 20, (i, j) => j < 15 + Math.abs(i - 4.5) && (i % 9 ? "#a8323e" : "#e8b04a"));
  return picture.rect(x - 1, y, 12, 1, WOOD[0]).oval(x + 5, y + 8, 2.4, 3.4, "#e8b04a");
}

export const tower = sprite(["^^^", "^^^", "###", "###", "..."], (picture) => {
  picture.rect(2, 22, 44, 44, masonry(SLATE)).rect(1, 5, 46, 18, SLATE[3]).rect(6, 9, 36, 9, SLATE[1]);
  for (const x of [1, 14, 26, 39]) {
    for (const y of [1, 15]) picture.rect(x, y, 8, 4, SLATE[4]).rect(x, y + 4, 8, 4, SLATE[2]);
  }
  picture.rect(2, 23, 44, 3, SHADOW).rect(40, 23, 6, 43, SHADOW).outline().rect(2, 67, 46, 6, SHADOW);
  return banner(ivy(picture, 9, 25), 19, 30);
});

export const pillars = [40, 24, 13].map((height) =>
  sprite(["^", "^", "#"], (picture) => {
    const top = 43 - height;
    const broken = (x, y) => height < 40 && y < chance(x >> 1, height) * 5;
    picture.rect(3, top, 10, height, (x, y) => !broken(x, y) && SLATE[[3, 4, 3, 4, 3, 2, 3, 2, 1, 1][x]]);
    for (const y of height < 40 ? [41] : [top, 41]) picture.rect(1, y, 14, 5, (_x, j) => SLATE[j < 2 ? 4 : 2]);
    return ivy(picture, height, top + 5)
      .outline()
      .grounded(9, 45, 7, 3);
  }),
);

export const graves = [5, 2].map((round) =>
  sprite(["#"], (picture) =>
    picture
      .oval(8, 2 + round, 5, round, SLATE[4])
      .rect(3, 2 + round, 10, 12 - round, (x) => SLATE[x > 7 ? 2 : 3])
      .rect(7, 5, 2, 7, SLATE[1])
      .rect(5, 7, 6, 1, SLATE[1])
      .outline()
      .grounded(9, 14, 7, 2),
  ),
);

export const bones = sprite(["."], (picture) =>
  picture
    .oval(5, 6, 3, 2.6, BONE)
    .rect(4, 8, 3, 2, BONE)
    .dot(3, 6, INK)
    .dot(6, 6, INK)
    .line(8, 13, 13, 10, BONE)
    .outline("#3d2b2e70"),
);

export const brazier = sprite(["...", ".#.", "..."], (picture) => {
  picture.rect(22, 24, 4, 6, SLATE[1]).rect(20, 29, 8, 2, SLATE[2]).oval(24, 22, 6, 3.5, SLATE[1]).outline();
  for (const [i, color] of FLAME.entries()) picture.oval(24, 16 + i, 5 - i, 7 - i * 1.3, color);
  const glow = Picture.ofTiles(3, 3);
  for (const radius of [23, 17, 11]) glow.oval(24, 25, radius, radius * 0.85, "#ffae3b1c");
  return glow.draw(picture);
});

/** A ring of runes on the ground, so many metres across. */
export function runes(metres, color) {
  const radius = metres * 8;
  return sprite(Array(metres).fill(".".repeat(metres)), (picture) =>
    picture.oval(radius, radius, radius - 1, radius - 1, (u, v, x, y) => {
      const inward = (1 - Math.hypot(u, v)) * radius;
      const letter = (Math.atan2(v, u) + 7) % (9 / radius) < 6 / radius && chance(x >> 1, y >> 1) < 0.6;
      const lit = inward < 1.5 || Math.abs(inward - 9) < 0.8 || (inward > 3 && inward < 7 && letter);
      return `${color}${lit ? "e0" : "28"}`;
    }),
  );
}

/** The way into the dungeon, which its keeper stands beside. */
export const crypt = sprite(["^^^^", "^^^^", "####", "####"], (picture) => {
  picture.rect(4, 26, 56, 36, masonry(SLATE));
  picture.rect(1, 4, 62, 24, (x, y) => {
    const below = y - Math.abs(x - 30.5) * 0.6;
    return below > 0 && SLATE[below < 4 || y > 20 ? 4 : 2];
  });
  for (const x of [6, 51]) picture.rect(x, 28, 7, 34, (i) => SLATE[[3, 4, 4, 3, 3, 2, 1][i]]);
  const swirl = (u, v) =>
    along(["#2a1848", "#4d2a86", "#8250cf", "#c79bff"], (Math.hypot(u, v) * 1.6 + Math.atan2(v, u) / Math.PI + 2) % 1);
  picture.oval(32, 50, 15, 20, (_u, _v, _x, y) => y < 62 && SLATE[4]);
  picture.oval(32, 50, 12, 17, (u, v, x, y) => y < 62 && swirl(u, v, x));
  return picture.oval(32, 18, 3, 3, "#c79bff").outline().grounded(35, 60, 29, 4);
});

/** Solid rock, with a rim on each side that has a bit in its index: west, east, north. */
export const rocks = Array.from({ length: 8 }, (_, sides) =>
  sprite(["#"], (picture) =>
    picture.fill((x, y) => {
      const inward = Math.min(sides & 1 ? x : 16, sides & 2 ? 15 - x : 16, sides & 4 ? y : 16);
      const joint = inward < 5 && (inward === y ? x : y) % 8 === 7;
      return joint ? SLATE[1] : ([SLATE[0], SLATE[4], SLATE[3], SLATE[3], SLATE[2], SLATE[0]][inward] ?? "#1b1829");
    }),
  ),
);

/** The face of a dungeon wall: bare, or hung with a banner. */
export const walls = [false, true].map((hung) =>
  sprite(["#", "#", "."], (picture) => {
    picture
      .rect(0, 0, 16, 32, masonry(["", ...SLATE]))
      .rect(0, 0, 16, 3, SLATE[3])
      .rect(0, 29, 16, 9, SHADOW);
    return hung ? banner(picture, 3, 5) : picture;
  }),
);
