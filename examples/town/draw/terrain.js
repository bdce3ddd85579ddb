import { along, chance, lerp, noise, Picture, TILE, WATER } from "./picture.js";

export const VARIANTS = 6;
/** A tile's mask has a bit for each corner that the terrain covers. */
export const CORNERS = { topLeft: 1, topRight: 2, bottomLeft: 4, bottomRight: 8 };

const inside = (x, y, margin) => Math.min(x, y) >= margin && Math.max(x, y) < TILE - margin;

/** How much of the terrain is at a pixel, from 0 to 1. Variants differ only away from the sides, so any two join. */
function coverage(mask, variant, roughness) {
  const [a, b, c, d] = Object.values(CORNERS).map((bit) => Number((mask & bit) > 0));
  return (x, y) => {
    const [u, v] = [x, y].map((pixel) => Math.max(0, Math.min(1, (pixel + 0.5) / TILE)));
    const smooth = lerp(lerp(a, b, u), lerp(c, d, u), v);
    const freedom = Math.sin(u * Math.PI) * Math.sin(v * Math.PI) * 4 * smooth * (1 - smooth);
    return smooth + (noise(x / 4, y / 4, variant * 16 + mask) - 0.5) * roughness * freedom;
  };
}

/** Little V-shaped tufts, lit at their tips. */
function tufts(tile, seed, count, dark, light, where = () => true) {
  for (let i = 0; i < count; i++) {
    const [x, y] = [1 + Math.floor(chance(seed, i, 1) * 13), 2 + Math.floor(chance(seed, i, 2) * 13)];
    if (!where(x, y)) continue;
    if (i % 2) tile.rect(x, y - 1, 1, 2, light);
    else
      tile
        .rect(x, y, 2, 1, dark)
        .dot(x - 1, y - 1, dark)
        .dot(x + 1, y - 1, dark)
        .dot(x + 2, y - 2, light);
  }
  return tile;
}

function terrain(name, roughness, paint, collides = () => false) {
  const tile = (mask, variant) => paint(Picture.ofTiles(1, 1), coverage(mask, variant, roughness), variant * 16 + mask);
  return { name, tile, collides };
}

function turf(name, base, dark, light) {
  return terrain(name, 0.5, (tile, cover, seed) => {
    const covered = (x, y) => cover(x, y) + (chance(x >> 1, y, seed) - 0.5) * 0.45 > 0.5;
    tile.fill((x, y) => covered(x, y) && base);
    return tufts(tile, seed, 1 + Math.floor(chance(seed) * 5), dark, light, covered);
  });
}

export const grass = turf("grass", "#84b553", "#72a54b", "#9ac661");
export const clover = turf("clover", "#74a84d", "#619645", "#88b957");
export const meadow = turf("meadow", "#93bf59", "#80b050", "#b0d26d");

const ragged = (cover, x, y) => cover(x, y) + (chance(x, y >> 1, 9) - 0.5) * 0.16;

export const dirt = terrain("dirt", 0.35, (tile, cover, seed) => {
  tile.fill((x, y) => {
    const amount = ragged(cover, x, y);
    if (amount < 0.47) return amount > 0.38 && "#4f7d3c70";
    if (amount < 0.58) return "#bb9763";
    return chance(x >> 1, y, seed) < 0.07 ? "#cbaa74" : "#d6b67f";
  });
  const [x, y] = [2 + chance(seed, 1) * 11, 2 + chance(seed, 2) * 11];
  return cover(x, y) > 0.7 && chance(seed) < 0.6
    ? tile.rect(x, y, 2, 1, "#ecd7a8").rect(x, y + 1, 2, 1, "#ad8c60")
    : tile;
});

/** Stones on a shaken grid that repeats with the tile, and reaches one stone beyond it. */
const COBBLES = Array.from({ length: 36 }, (_, n) => {
  const [i, j] = [(n % 6) - 2, Math.floor(n / 6) - 1];
  const key = [(i + 3) % 3, (j + 4) % 4];
  return {
    x: ((i + 0.5 + (key[1] % 2) / 2) * TILE) / 3 + (chance(...key, 1) - 0.5) * 2,
    y: (j + 0.4) * 4 + (chance(...key, 2) - 0.5) * 1.4,
    key,
  };
});

function cobbleAt(x, y) {
  const distance = (stone) => Math.hypot((stone.x - x) * 0.8, stone.y - y);
  return COBBLES.reduce((best, stone) => (distance(stone) < distance(best) ? stone : best));
}

export const cobbles = terrain("cobbles", 0.25, (tile, cover, seed) =>
  tile.fill((x, y) => {
    const stone = cobbleAt(x, y);
    const amount = ragged(cover, x, y);
    if (cover(stone.x, stone.y) < 0.5) return amount > 0.36 ? "#a9966f" : amount > 0.27 && "#4f7d3c70";
    if (cobbleAt(x + 1, y) !== stone || cobbleAt(x, y + 1) !== stone) return "#a0937f";
    const tone = inside(stone.x, stone.y, 1.5) ? chance(...stone.key, seed) : 0.5;
    const lit = cobbleAt(x, y - 1) !== stone ? 0.2 : 0;
    return along(["#aca394", "#b5aa98", "#bdb19d", "#c5b9a3", "#cec2ab"], tone * 0.8 + lit);
  }),
);

export const FLAGS = ["#d3c09c", "#dac8a4", "#dfceab", "#e5d5b4"];
export const FLAG_JOINT = "#c2ad8a";

export const paving = terrain("paving", 0, (tile, cover, seed) =>
  tile.fill((x, y) => {
    const amount = cover(x, y);
    if (amount < 0.3) return amount > 0.22 && "#3d2b2e50";
    if (amount < 0.5) return (x + 2) % 8 === 0 || (y + 2) % 8 === 0 ? "#a08468" : "#c4a27c";
    if (amount < 0.56) return "#a99174";
    const row = y >> 3;
    const shifted = x + row * 4;
    if (y % 8 === 7 || shifted % 8 === 7) return FLAG_JOINT;
    if (chance(x, y, seed) < 0.025) return FLAGS[0];
    const whole = row === 0 || shifted >> 3 === 1;
    return along(FLAGS, (whole ? chance(shifted >> 3, row, seed) * 0.8 : 0.3) + (y % 8 === 0 ? 0.25 : 0));
  }),
);

export const soil = terrain("soil", 0.1, (tile, cover, seed) =>
  tile.fill((x, y) => {
    const amount = ragged(cover, x, y);
    if (amount < 0.55) return amount > 0.42 && "#a58354";
    const furrow = ["#a0744b", "#96693f", "#96693f", "#96693f", "#8a5e3b", "#774f35", "#774f35", "#96693f"];
    return furrow[(y + Number(chance(x >> 1, y >> 3, seed) < 0.25)) % 8];
  }),
);

export const water = terrain(
  "water",
  0.22,
  (tile, cover, seed) => {
    tile.fill((x, y) => {
      const depth = cover(x, y);
      if (depth < 0.27) return ragged(cover, x, y) > 0.18 && "#5c9045";
      // Only a bank that faces the viewer shows its side.
      const facing = cover(x, y + 2) - cover(x, y - 2) > 0.1;
      if (depth < 0.47) return facing ? (depth < 0.38 ? "#a67c4e" : "#7d5a3f") : depth < 0.4 ? "#e0ca92" : "#bfa877";
      if (depth < 0.53) return facing ? WATER[0] : WATER[4];
      return depth < 0.66 ? WATER[3] : ragged(cover, x, y) < 0.88 ? WATER[2] : WATER[1];
    });
    const [x, y] = [2 + chance(seed, 1) * 7, 2 + chance(seed, 2) * 11];
    if (cover(x, y) < 0.95 || cover(x + 6, y) < 0.95 || chance(seed, 4) < 0.2) return tile;
    return tile.rect(x, y, 3, 1, WATER[2]).rect(x + 2, y + 1, 4, 1, WATER[chance(seed, 3) < 0.4 ? 3 : 2]);
  },
  // With one wet corner, a tile is nearly all shore.
  (mask) => (mask & (mask - 1)) !== 0,
);
