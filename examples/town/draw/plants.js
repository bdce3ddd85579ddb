import { along, chance, LEAF, PETALS, STONE, sprite, WOOD } from "./picture.js";

const BLOSSOM = ["#8f4668", "#b85f80", "#db809b", "#f0a3b4", "#fbc6cc", "#ffe6e2"];
const AMBER = ["#7a3f2c", "#a5532c", "#c9722f", "#e29739", "#f0bb4f", "#f9dc7c"];
const NEEDLES = ["#1f4540", "#285a48", "#33704e", "#468856", "#66a462"];

/** A ball of leafy clumps, the lower over the higher, lit from the top left. */
function foliage(picture, x, y, radiusX, radiusY, ramp, seed) {
  const size = Math.min(8.5, radiusY * 0.6);
  const count = Math.round((radiusX * radiusY) / 42) + 4;
  const clumps = Array.from({ length: count }, (_, i) => {
    const reach = Math.min(1, Math.sqrt((i + 0.5) / count) + chance(seed, i) * 0.25);
    const angle = i * 2.39996 + seed;
    return { u: Math.cos(angle) * reach, v: Math.sin(angle) * reach };
  });
  picture.oval(x, y + 1, radiusX * 0.75, radiusY * 0.75, ramp[1]);
  for (const { u, v } of clumps.sort((a, b) => b.v - a.v)) {
    picture.oval(x + u * (radiusX - size), y + v * (radiusY - size * 0.85), size, size * 0.85, (i, j, px, py) => {
      const grain = chance((px + (py & 2)) >> 1, py >> 1, seed) - 0.5;
      if (i * i + j * j > 0.88 + grain * 0.4) return null;
      return along(ramp, 0.52 - u * 0.1 - v * 0.2 - i * 0.1 - j * 0.3 + grain * 0.17);
    });
  }
  return picture;
}

function trunk(picture, x, bottom, width, height) {
  const bark = (i, j) => along(WOOD, j < height - 9 ? 0.1 : 0.62 - (i / width) * 0.45 - chance(i, j >> 2) * 0.15);
  picture.rect(x - width / 2 - 2, bottom - 2, width + 4, 2, WOOD[1]);
  picture.rect(x - width / 2 - 1, bottom - 4, width + 2, 3, WOOD[1]);
  return picture.rect(x - width / 2, bottom - height, width, height + 1, bark);
}

function scatter(picture, x, y, radiusX, radiusY, count, paint) {
  for (let i = 0; i < count; i++) {
    const [reach, angle] = [Math.sqrt((i + 0.5) / count), i * 2.39996 + count];
    paint(Math.floor(x + Math.cos(angle) * reach * radiusX), Math.floor(y + Math.sin(angle) * reach * radiusY), i);
  }
  return picture;
}

function tree(ramp, seed, fruit) {
  return sprite(["^^^", "^^^", "^^^", ".#."], (picture) => {
    foliage(trunk(picture, 24, 60, 6, 24), 24, 28, 23.5, 23, ramp, seed).outline("#2f3534");
    if (fruit) {
      scatter(picture, 23, 26, 16, 15, 11, (x, y) =>
        picture
          .rect(x, y + 1, 3, 3, ramp[0])
          .rect(x, y, 3, 3, fruit)
          .dot(x, y, "#fff0c8"),
      );
    }
    return picture.grounded(27, 57, 19, 7);
  });
}

function greatTree(ramp, seed) {
  return sprite(["^^^^^", "^^^^^", "^^^^^", "^^^^^", "..#.."], (picture) =>
    foliage(trunk(picture, 40, 76, 10, 28), 40, 35, 38, 31, ramp, seed)
      .outline("#2f3534")
      .grounded(44, 71, 31, 9),
  );
}

function pine(seed) {
  return sprite(["^^^", "^^^", "^^^", ".#."], (picture) => {
    trunk(picture, 24, 60, 4, 14);
    for (let tier = 4; tier >= 0; tier--) {
      const [reach, height] = [6 + tier * 3, 13 + tier * 1.5];
      picture.rect(24 - reach, 2 + tier * 8, reach * 2, height, (i, j) => {
        const across = (i + 0.5 - reach) / reach;
        const hem = height - 1 - across * across * 3 - chance(i >> 1, tier, seed) * 3;
        if (Math.abs(across) > (j + 1) / (height - 4) || j > hem) return null;
        return along(NEEDLES, (j / hem) ** 2 * 0.6 + (tier ? 0.08 : 0.35) - across * 0.25 + chance(i, j >> 1) * 0.14);
      });
    }
    return picture.outline("#22353a").grounded(27, 58, 16, 6);
  });
}

export const oaks = [tree(LEAF, 1), tree(LEAF, 2), tree(LEAF, 3)];
export const pines = [pine(1), pine(2)];
export const maple = tree(AMBER, 4);
export const cherry = tree(BLOSSOM, 5);
export const fruitTrees = [tree(LEAF, 6, "#e0483e"), tree(LEAF, 7, "#f5b93c")];
export const greatOak = greatTree(LEAF, 8);
export const greatCherry = greatTree(BLOSSOM, 9);

export const bushes = [null, null, PETALS[0], PETALS[2]].map((petal, seed) =>
  sprite(["#"], (picture) => {
    foliage(picture, 8, 7.5, 7.5, 7, LEAF, seed).outline(LEAF[0]);
    return scatter(picture, 7, 6, 5, 4, 6, (x, y) => picture.rect(x, y, 2, 1, petal)).grounded(9, 13, 7, 3);
  }),
);

function bloom(picture, x, y, petal) {
  picture.rect(x, y + 1, 1, 3, LEAF[2]).dot(x + 1, y + 2, LEAF[2]);
  picture.rect(x - 1, y, 3, 1, petal).rect(x, y - 1, 1, 3, petal);
  picture.dot(x, y, petal === PETALS[1] ? "#d9822f" : PETALS[1]);
}

export const wildFlowers = PETALS.map((petal) =>
  [2, 3, 4].map((count) =>
    sprite(["."], (picture) => scatter(picture, 8, 7, 6, 5, count, (x, y) => bloom(picture, x, y, petal))),
  ),
);

export const flowerBeds = [2, 3, 4].map((main) =>
  sprite(["###"], (picture) => {
    picture.rect(1, 4, 45, 7, WOOD[0]).rect(1, 11, 45, 3, (x, y) => (x % 5 === 4 ? STONE[1] : STONE[y ? 2 : 4]));
    for (let x = 6; x < 44; x += 5) foliage(picture, x, 6.5, 5, 5, LEAF, x);
    picture.outline();
    for (let i = 0; i < 13; i++) bloom(picture, 4 + i * 3.2, 3 + (i % 2) * 4, PETALS[i % 3 ? main : main % 2]);
    return picture;
  }),
);

export const tallGrass = sprite(["."], (picture) =>
  scatter(picture, 8, 10, 4, 3, 3, (x, y) =>
    picture
      .line(x, y, x - 2, y - 3, LEAF[2])
      .line(x + 1, y, x + 3, y - 3, LEAF[2])
      .line(x, y, x, y - 4, LEAF[3]),
  ),
);

export const toadstools = sprite(["."], (picture) =>
  scatter(picture, 8, 8, 5, 4, 2, (x, y) =>
    picture
      .rect(x - 1, y, 2, 3, PETALS[0])
      .oval(x, y, 2.6, 1.6, PETALS[3])
      .dot(x - 1, y - 1, PETALS[0]),
  ).outline("#34503480"),
);

export const reeds = sprite(["."], (picture) =>
  scatter(picture, 8, 12, 6, 3, 6, (x, y, i) =>
    picture.rect(x, y - 7, 1, 8, LEAF[1 + (i % 3)]).rect(x, y - 9, 2, 3, i % 2 ? WOOD[1] : null),
  ),
);

export const lilies = [null, PETALS[2]].map((petal) =>
  sprite(["."], (picture) => {
    const pad = (u, v) => (u > 0 && Math.abs(v) < u * 0.4 ? null : LEAF[v > 0.4 ? 2 : 3]);
    picture.oval(6, 6, 4.5, 3.5, pad).oval(12, 12, 3, 2.5, pad).outline("#2f6f9080");
    return petal ? picture.oval(5.5, 4.5, 2.5, 1.8, petal).dot(5, 4, PETALS[0]) : picture;
  }),
);

export const rocks = [1, 2].map((seed) =>
  sprite(["#"], (picture) => {
    const face = (u, v, x, y) => along(STONE, 0.5 - u * 0.2 - v * 0.35 + chance(x >> 2, y >> 1, seed) * 0.15);
    return picture
      .oval(7, 8, 5.5, 5, face)
      .oval(seed * 7 - 3, 11, 3.4, 2.8, face)
      .outline()
      .grounded(9, 13, 7, 3);
  }),
);

export const wheat = [1, 2, 3].map((seed) =>
  sprite(["."], (picture) => {
    for (let i = 0; i < 24; i++) {
      const [x, y] = [(i % 8) * 2, (i >> 3) * 4 + Math.floor(chance(i, seed) * 3)];
      picture.rect(x, y + 3, 1, 5, "#c79a3e").rect(x + 1, y + 3, 1, 4, "#a87c36");
      picture.rect(x, y, 2, 3, chance(i, seed, 1) < 0.5 ? "#ecc35a" : "#e0b04a").dot(x, y, "#fae592");
    }
    return picture;
  }),
);

export const cabbage = sprite(["."], (picture) =>
  picture
    .oval(8, 9, 6, 4.5, "#4e9460")
    .oval(8, 7.5, 3.6, 3.4, (u, v) => along(["#74b774", "#9bd288", "#c8eaa6"], 0.5 - u * 0.3 - v * 0.4))
    .outline(LEAF[0]),
);

export const pumpkin = sprite(["."], (picture) =>
  picture
    .oval(4, 5, 3, 2, LEAF[3])
    .oval(8.5, 9, 5.5, 4.5, (u, v, x) => along(AMBER, 0.56 - u * 0.12 - v * 0.16 - (x % 3 === 1 ? 0.17 : 0)))
    .rect(8, 3, 2, 3, LEAF[1])
    .outline(),
);

export const sunflower = sprite(["."], (picture) =>
  picture
    .rect(7, 7, 1, 8, LEAF[2])
    .oval(5, 11, 2.4, 1.2, LEAF[3])
    .oval(10, 12, 2.4, 1.2, LEAF[3])
    .oval(7.5, 5, 4, 4, PETALS[1])
    .oval(7.5, 5, 2, 2, WOOD[1])
    .outline("#3d2b2e90"),
);
