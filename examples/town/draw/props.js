import { awning, ROOFS } from "./buildings.js";
import { along, chance, LEAF, masonry, PETALS, Picture, SHADOW, STONE, sprite, WATER, WOOD } from "./picture.js";
import { FLAG_JOINT, FLAGS } from "./terrain.js";

const IRON = "#434256";

/** A round stone basin, whose rim is centred on (x, y). */
function basin(picture, x, y, radiusX, radiusY, height, rim, content) {
  const part = new Picture(picture.width, picture.height);
  for (let drop = height; drop > 0; drop--) {
    const side = (u, _v, px) =>
      along(STONE, 0.42 - u * 0.2 - ((px + (drop >> 2) * 4) % 8 === 0 || drop % 4 === 0 ? 0.2 : 0));
    part.oval(x, y + drop, radiusX, radiusY, side);
  }
  part.oval(x, y, radiusX, radiusY, (u, v) => STONE[(Math.atan2(v, u) + 7) % 0.45 < 0.05 ? 3 : 4]);
  part.oval(x, y, radiusX - rim, radiusY - rim * 0.8, STONE[1]);
  part.oval(x, y + 1, radiusX - rim - 0.5, radiusY - rim * 0.8 - 1, content);
  return picture.draw(part.outline("#4c4455"));
}

export const fountain = sprite(["..^..", ".###.", ".###.", ".###."], (picture) => {
  const ripples = (u, v, x, y) => {
    const ring = Math.hypot(u, v);
    return WATER[(ring * 3.2) % 1 < 0.25 && chance(x >> 1, y) < 0.7 ? 3 : ring > 0.85 && v < 0 ? 1 : 2];
  };
  basin(picture, 40, 37, 27, 18, 6, 4, ripples);
  picture.oval(40, 40, 8, 4, WATER[4]).rect(37, 24, 6, 17, (x) => STONE[[1, 4, 3, 3, 2, 0][x]]);
  basin(picture, 40, 21, 11, 6, 2, 2, WATER[2]);
  for (const side of [-1, 1]) {
    for (let t = 0; t < 1; t += 0.04) {
      picture.dot(40 + side * (10 + t * 7), 21 + t * t * 18, WATER[chance(t * 50) < 0.5 ? 4 : 3]);
      picture.dot(40 + side * t * 7, 9 - t * 16 + t * t * 27, WATER[4]);
    }
    picture.oval(40 + side * 17, 40, 3, 1.5, WATER[4]);
  }
  return picture.rect(39, 8, 2, 14, (x) => WATER[4 - x]).grounded(44, 46, 28, 17);
});

/** Rings of paving for the fountain to stand on. */
export const mosaic = sprite(Array(7).fill("......."), (picture) =>
  picture.oval(56, 58, 54, 46, (u, v) => {
    const reach = Math.hypot(u, v) * 9;
    const ring = Math.floor(reach);
    const turn = (Math.atan2(v, u) / Math.PI + 1) * ring * 3;
    if (reach % 1 < 0.18 || turn % 1 < 0.14) return FLAG_JOINT;
    const tones = ring === 8 ? ["#c98866", "#d39772"] : ring === 6 ? ["#9fb0b0", "#b0bdb8"] : FLAGS;
    return along(tones, chance(ring, Math.floor(turn)));
  }),
);

export const well = sprite(["^^", "##", "##"], (picture) => {
  basin(picture, 16, 31, 13, 8, 6, 3, "#2c4a6b");
  for (const x of [4, 26]) picture.rect(x, 14, 2, 19, (i) => WOOD[2 - i]);
  picture.rect(15, 16, 1, 9, WOOD[4]).rect(13, 24, 5, 4, WOOD[2]);
  return picture
    .rect(1, 4, 30, 13, masonry(ROOFS.clay, 6, 4))
    .outline()
    .grounded(18, 41, 14, 7);
});

function stall(color, wares) {
  return sprite(["^^^.", "###.", "###."], (picture) => {
    picture
      .rect(3, 18, 42, 8, WOOD[0])
      .rect(3, 26, 42, 9, WOOD[3])
      .rect(3, 35, 42, 9, (x, y) => WOOD[y === 0 ? 4 : x % 6 === 5 ? 1 : 2]);
    for (const x of [2, 44]) picture.rect(x, 18, 2, 28, (i) => WOOD[2 - i]);
    for (const [i, ware] of wares.entries()) {
      picture.rect(6 + i * 12, 25, 11, 9, WOOD[1]);
      for (let n = 0; n < 6; n++) {
        const [x, y] = [7 + i * 12 + (n % 3) * 3, 26 + Math.floor(n / 3) * 3];
        picture
          .rect(x, y, 3, 3, ware)
          .dot(x, y, "#ffffff90")
          .rect(x, y + 2, 3, 1, SHADOW)
          .rect(x + 2, y, 1, 3, SHADOW);
      }
    }
    awning(picture, 2, 4, 44, 17, color).outline();
    return Picture.ofTiles(4, 3).rect(5, 18, 48, 30, SHADOW).draw(picture);
  });
}

export const stalls = [
  stall("#d9534a", ["#e0483e", "#f5b93c", LEAF[4]]),
  stall("#4c86bd", ["#b9d3dd", "#f09a86", "#8fb4c9"]),
  stall("#eaa93a", ["#dba15c", "#f3d58a", "#b9773f"]),
  stall("#4f9c73", [PETALS[2], PETALS[4], PETALS[0]]),
];

/** Pennants on a string, to hang between two lamps six tiles apart. */
export const bunting = sprite(["^^^^^^^", "^^^^^^^"], (picture) => {
  const sag = (x) => 10 + Math.round(Math.sin(((x - 8) / 96) * Math.PI) * 9);
  for (let x = 11; x < 102; x++) picture.dot(x, sag(x), WOOD[0]);
  for (let i = 0; i < 11; i++) {
    const x = 14 + i * 8;
    picture.rect(
      x,
      sag(x + 2) + 1,
      5,
      6,
      (u, v) => Math.abs(u - 2) < 3 - v / 2 - 0.4 && ["#d9534a", "#f5c04a", "#4c86bd", PETALS[0]][i % 4],
    );
  }
  return picture;
});

export const beehive = sprite(["#"], (picture) =>
  picture
    .oval(8, 11, 5.5, 9.5, (u, _v, _x, y) => y < 13 && along(ROOFS.thatch, (y % 3 ? 0.75 : 0.4) - u * 0.2))
    .rect(2, 13, 12, 2, WOOD[2])
    .rect(7, 10, 2, 3, WOOD[0])
    .outline(WOOD[0])
    .grounded(9, 14, 7, 2),
);

export const barrel = sprite(["#"], (picture) =>
  picture
    .oval(8, 12, 5, 2.5, WOOD[1])
    .rect(3, 4, 10, 9, (x, y) => (y === 3 || y === 7 ? IRON : WOOD[[2, 3, 3, 2, 3, 2, 2, 1, 2, 1][x]]))
    .oval(8, 4, 5, 2.6, WOOD[4])
    .oval(8, 4, 3.6, 1.6, WOOD[2])
    .outline()
    .grounded(9, 13, 7, 3),
);

export const crate = sprite(["#"], (picture) =>
  picture
    .rect(2, 2, 12, 4, (x) => WOOD[x % 4 === 3 ? 3 : 4])
    .rect(2, 6, 12, 8, WOOD[3])
    .rect(3, 7, 10, 6, WOOD[1])
    .line(3, 7, 12, 12, WOOD[3])
    .line(3, 12, 12, 7, WOOD[3])
    .outline()
    .grounded(9, 13, 7, 3),
);

export const bench = sprite(["##"], (picture) => {
  for (const x of [4, 26]) picture.rect(x, 2, 2, 12, IRON);
  for (const y of [2, 7, 9]) picture.rect(2, y, 28, y === 2 ? 3 : 2, (_x, j) => WOOD[4 - j - Number(y === 2)]);
  return picture.outline().grounded(17, 13, 15, 3);
});

export const lamp = sprite(["^", "^", "#"], (picture) => {
  picture.rect(7, 20, 2, 22, IRON).rect(5, 41, 6, 3, IRON).rect(6, 38, 4, 3, IRON).rect(7, 22, 1, 18, "#6d6c82");
  picture.rect(5, 12, 6, 8, IRON).rect(4, 11, 8, 2, IRON).rect(6, 9, 4, 2, IRON);
  picture.rect(5, 13, 6, 6, "#ffcf63").rect(7, 14, 2, 4, "#fff6cf");
  return picture.outline("#3d2b2e90").grounded(9, 44, 6, 2.5);
});

export const signpost = sprite(["^", "#"], (picture) =>
  picture
    .rect(7, 9, 2, 20, WOOD[1])
    .rect(2, 11, 13, 5, (x, y) => x < 13 - Math.abs(y - 2) && WOOD[y === 2 && x % 3 && x < 10 ? 1 : 4])
    .rect(1, 18, 12, 5, (x, y) => x >= Math.abs(y - 2) && WOOD[y === 2 && x % 3 && x > 2 ? 1 : 3])
    .outline()
    .grounded(9, 29, 5, 2),
);

export const haystack = sprite(["^^", "##"], (picture) => {
  const straw = (u, v, x, y) =>
    y < 29 && along(ROOFS.thatch, 0.55 - u * 0.25 - v * 0.2 + chance(x, y >> 2) * 0.2 - 0.1);
  return picture.oval(15, 23, 13, 17, straw).rect(14, 3, 2, 4, WOOD[1]).outline(WOOD[0]).grounded(18, 28, 14, 4);
});

export const woodpile = sprite(["##"], (picture) => {
  for (let i = 0; i < 9; i++) {
    const [x, y] = i < 5 ? [5 + i * 5.5, 11] : [8 + (i - 5) * 5.5, 6];
    picture
      .oval(x, y - 2, 3, 3, WOOD[1])
      .oval(x, y, 3, 3, WOOD[0])
      .oval(x, y, 2.2, 2.2, WOOD[4])
      .dot(x, y, WOOD[2]);
  }
  return picture.outline().grounded(17, 13, 15, 3);
});

export const boat = sprite(["..."], (picture) => {
  const hull = (inset, color) => (x, y) => Math.abs(y - 5.5) < 6 * (1 - ((x - 17) / 24) ** 2) - inset && color;
  picture
    .rect(4, 3, 40, 12, hull(0, WOOD[1]))
    .rect(4, 1, 40, 12, hull(0, WOOD[4]))
    .rect(4, 1, 40, 12, hull(1.5, WOOD[2]));
  return picture.rect(14, 3, 3, 8, WOOD[4]).rect(27, 3, 3, 8, WOOD[4]).outline();
});

export const SIDES = { west: 1, east: 2, north: 4, south: 8 };

/** A post for each set of sides on which the fence goes on. */
export const fences = Array.from({ length: 16 }, (_, mask) =>
  sprite(["#"], (picture) => {
    const rail = (_i, j) => [WOOD[4], WOOD[2], WOOD[0]][j % 4];
    const rails = (x) => picture.rect(x, 5, 8, 7, rail).rect(x, 13, 8, 2, SHADOW);
    if (mask & SIDES.west) rails(0);
    if (mask & SIDES.east) rails(8);
    const endOn = (i) => [WOOD[0], WOOD[4], WOOD[2], WOOD[0], SHADOW, SHADOW][i];
    if (mask & SIDES.north) picture.rect(6, 0, 6, 4, endOn);
    if (mask & SIDES.south) picture.rect(6, 12, 6, 4, endOn);
    return picture.rect(5, 2, 6, 12, WOOD[0]).rect(6, 3, 4, 10, (x, y) => WOOD[y < 2 ? 4 : x < 2 ? 3 : 2]);
  }),
);

/** Runs east and west. The deck hides its tiles wholly, since there is no water under it. */
export const stoneBridge = sprite(["########", ...Array(3).fill("........"), "########", "........"], (picture) => {
  const parapet = (top, height) => {
    const part = Picture.ofTiles(8, 6);
    for (let x = 1; x < 127; x++) {
      const y = top - Math.round(Math.sin((x / 127) * Math.PI) * 4);
      const arch = height > 12 ? Math.sqrt(Math.max(0, 1 - ((x - 64) / 30) ** 2)) * 13 : 0;
      const wall = top + height - y - Math.round(arch);
      part.rect(x, y, 1, wall, (_i, j) => (j < 4 ? STONE[x % 9 ? 4 : 2] : masonry(["", ...STONE])(x, j)));
      picture.rect(x, y + wall, 1, 4 + arch, arch > 0 ? "#1c2c5080" : SHADOW);
    }
    for (const x of [1, 119]) part.rect(x, top - 4, 8, height + 4, (i, j) => STONE[j < 6 ? 4 : i > 5 ? 1 : 2]);
    picture.draw(part.outline());
  };
  const setts = masonry(["", "#a0937f", "#bdb19d", "#c5b9a3", "#d3c8b2"], 6, 4);
  picture.rect(0, 12, 128, 56, (x, y) => setts(y, x));
  parapet(6, 10);
  parapet(66, 17);
  return picture;
});

const planks = (x, y) => WOOD[x % 4 === 3 ? 1 : chance(x >> 2, y >> 5) < 0.4 || chance(x, y >> 2) < 0.08 ? 4 : 3];

export const footbridge = sprite(["########", "........", "........", "########"], (picture) => {
  picture.rect(0, 54, 128, 6, SHADOW).rect(0, 12, 128, 40, planks).rect(0, 52, 128, 2, WOOD[0]);
  const rails = Picture.ofTiles(8, 4);
  for (const y of [3, 45]) {
    rails.rect(2, y + 2, 124, 2, (_x, j) => WOOD[4 - j * 2]);
    for (let x = 2; x < 128; x += 20) rails.rect(x, y, 3, 11, (i, j) => WOOD[j < 2 ? 4 : 3 - i]);
  }
  return picture.draw(rails.outline());
});

export const jetty = sprite(["..", "..", "..", "..", ".."], (picture) => {
  picture.rect(0, 0, 32, 64, (x, y) => (x === 0 || x === 31 ? WOOD[0] : planks(y, x)));
  picture.rect(0, 64, 32, 2, WOOD[0]).rect(1, 66, 31, 4, SHADOW);
  for (const x of [0, 28]) picture.rect(x, 58, 4, 12, (i, j) => WOOD[j < 3 ? 4 : 2 - (i >> 1)]);
  return picture;
});
