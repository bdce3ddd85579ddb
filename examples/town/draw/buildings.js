import { along, chance, INK, LEAF, masonry, PETALS, Picture, SHADOW, STONE, sprite, TILE, WOOD } from "./picture.js";

export const ROOFS = {
  clay: ["#7d3532", "#a34637", "#c25b3e", "#d8754a", "#eb985f"],
  slate: ["#35405f", "#44567b", "#567095", "#6c8bab", "#90adc4"],
  moss: ["#2c4d4d", "#38655e", "#488070", "#5f9a80", "#85b797"],
  plum: ["#542f48", "#713e58", "#8f5168", "#aa6a78", "#c78d90"],
  thatch: ["#81572f", "#a9793a", "#c99b4a", "#deb75e", "#f0d482"],
};

const plaster = (base, fleck) => (x, y) => (chance(x >> 1, y, 3) < 0.06 ? fleck : base);
const WALLS = {
  cream: { paint: plaster("#f4e4c1", "#e6d2a8"), framed: true },
  rose: { paint: plaster("#f2cdb4", "#e5b9a0"), framed: true },
  stone: { paint: masonry(STONE) },
  brick: { paint: masonry(["", "#d1b291", "#a9583f", "#ba6a49", "#c97f58"], 6, 3) },
  planks: { paint: (x, y) => WOOD[y % 4 === 3 ? 1 : chance(x >> 4, y >> 2) < 0.4 ? 2 : 3] },
};

/** The roof's colour at a pixel, for courses that run along x. `light` shifts it along the ramp. */
function roofing(ramp, x, y, light) {
  if (ramp === ROOFS.thatch) {
    const drop = (y + Math.floor(chance(x >> 1, Math.floor(y / 9)) * 2)) % 9;
    return along(ramp, light + (drop === 8 ? -0.25 : drop * 0.025 - 0.05) + (chance(x, y >> 2) - 0.5) * 0.24);
  }
  const row = Math.floor(y / 5);
  const shifted = x + (row % 2) * 3;
  const [i, j] = [shifted % 6, y % 5];
  if (j === 4 || (i === 0 && j > 1)) return along(ramp, light - 0.22);
  return along(ramp, light + (chance(Math.floor(shifted / 6), row) - 0.5) * 0.2 + (j === 3 && i > 1 ? 0.12 : 0));
}

function hippedRoof(picture, width, top, bottom, ramp) {
  const height = bottom - top;
  picture.rect(1, top, width - 2, height, (x, y) => {
    const side = Math.min(x, width - 3 - x);
    const hip = 13 * (1 - y / height);
    if (side < 13 - y * 1.4) return null;
    if (y >= height - 2) return ramp[y === height - 1 ? 0 : 1];
    if (Math.abs(side - hip) < 1 || y < 2) return ramp[x > width - 16 ? 2 : 4];
    if (side < hip) return roofing(ramp, y, side, x < width / 2 ? 0.72 : 0.28);
    return y === 2 ? ramp[1] : roofing(ramp, x, y + 2, 0.66 - (y / height) * 0.18);
  });
}

/** A gable that faces the street, with its foot at `bottom`. */
function gable(picture, middle, bottom, reach, ramp, wall) {
  const part = new Picture(picture.width, picture.height);
  const depth = Math.round(reach * 0.7);
  for (let i = -reach; i < reach; i++) {
    const rise = Math.round((reach - Math.abs(i + 0.5)) * 0.9);
    const back = 3 + Math.round((depth * rise) / reach);
    const eave = bottom - rise;
    part.rect(middle + i, eave, 1, rise, (_x, y) => wall(middle + i, eave + y));
    part.rect(middle + i, eave, 1, Math.min(3, rise), SHADOW);
    part.rect(middle + i, eave - back - 2, 1, back, (_x, y) =>
      roofing(ramp, eave + y - back + 60, i + 60, i < 0 ? 0.8 : 0.34),
    );
    part.rect(middle + i, eave - 2, 1, 2, (_x, y) => WOOD[y ? 1 : i < 0 ? 4 : 2]);
  }
  picture.draw(part.outline(ramp[0]));
}

function pane(picture, x, y, shutter, petal) {
  picture.rect(x - 5, y, 10, 11, WOOD[0]);
  picture.rect(x - 4, y + 1, 8, 9, (i, j) => {
    if (i === 4 || j === 4) return WOOD[1];
    return j === 0 ? "#41607f" : i + j === 3 || i + j === 4 ? "#d9f1f2" : "#7db4cf";
  });
  for (const side of [-7, 5]) picture.rect(x + side, y, 2, 11, (_i, j) => shutter[j % 3 === 2 ? 1 : 2]);
  if (!petal) return picture.rect(x - 6, y + 11, 12, 1, STONE[4]);
  picture.rect(x - 6, y + 12, 12, 2, WOOD[2]).rect(x - 6, y + 14, 12, 1, SHADOW);
  return picture.rect(x - 6, y + 9, 12, 3, (i, j) =>
    (i + j * 2) % 3 === 0 && j < 2 ? petal : j > 0 && LEAF[2 + (i % 2)],
  );
}

function door(picture, x, bottom, reach, ramp) {
  const arch = (radius, color) => {
    picture.oval(x, bottom - 15, radius, radius - reach + 5, (_u, _v, px) => color(px));
    picture.rect(x - radius, bottom - 15, radius * 2, 15, (i) => color(x - radius + i));
  };
  arch(reach + 2, (px) => STONE[px < x ? 4 : 3]);
  arch(reach, () => INK);
  arch(reach - 1, (px) => ramp[(px - x + 30) % 3 === 0 ? 1 : 2]);
  picture.rect(x + 2, bottom - 9, 2, 2, PETALS[1]);
  picture.rect(x - reach - 2, bottom, reach * 2 + 4, 4, (_i, j) => STONE[[4, 3, 3, 1][j]]);
}

function clock(picture, x, y) {
  picture.oval(x, y, 7.5, 7.5, INK).oval(x, y, 6.5, 6.5, "#e2ac45").oval(x, y, 5, 5, PETALS[0]);
  picture.line(x, y, x, y - 4, INK).line(x, y, x - 3, y + 1, INK);
}

/** The stripes of a shop's or a stall's awning, with a scalloped hem. */
export function awning(picture, x, y, width, height, color) {
  const stripes = (i, j) => (j < height - 1 || i % 4 === 1 || i % 4 === 2) && ((i >> 2) % 2 ? PETALS[0] : color);
  picture.rect(x, y, width, height, stripes).rect(x, y, width, 2, "#ffffff38");
  return picture.rect(x, y + height - 4, width, 4, (i, j) => stripes(i, j + height - 4) && "#8a4a2e24");
}

/** `front` has a letter for each tile of the ground floor: `w` a window, `s` a shop's, `d` a door, `D` a great one. */
export function house({ front, roof, wall, storeys = 1, peak = 0, hasClock = false }) {
  const rows = 4 + storeys;
  const [width, bottom, eaves] = [front.length * TILE, rows * TILE - 1, 50];
  const plan = Array.from({ length: rows }, (_, row) => `${(row ? "#" : "^").repeat(front.length)}.`);
  const { paint, framed } = WALLS[wall];
  const ramp = ROOFS[roof];
  const trim = roof === "slate" || roof === "moss" ? ROOFS.clay : ROOFS.moss;
  return sprite([...plan, ".".repeat(front.length + 1)], (picture) => {
    picture.rect(4, eaves, width - 8, bottom - eaves, paint);
    if (framed) {
      for (let i = 0; i <= front.length; i++) {
        picture.rect(Math.max(4, Math.min(width - 6, i * TILE - 1)), eaves, 2, bottom - eaves, WOOD[1]);
      }
    }
    if (storeys > 1) picture.rect(4, bottom - 26, width - 8, 2, framed ? WOOD[1] : STONE[4]);
    picture.rect(4, bottom - 6, width - 8, 6, masonry(["", ...STONE], 6, 3));
    for (const [i, letter] of [...front].entries()) {
      const x = i * TILE + 8;
      const petal = PETALS[1 + ((front.length + storeys + roof.length) % 4)];
      if (letter === "w" || letter === "s") pane(picture, x, bottom - 21, trim, petal);
      else if (letter !== "-") door(picture, x, bottom, letter === "D" ? 9 : 6, letter === "D" ? WOOD : trim);
      if (letter === "s") awning(picture, x - 8, bottom - 25, 16, 8, trim[3]);
      if (letter !== "-" && storeys > 1) pane(picture, x, eaves + 4, trim);
    }
    picture.rect(4, eaves, width - 8, 3, SHADOW).rect(width - 7, eaves, 3, bottom - eaves, SHADOW);
    hippedRoof(picture, width, 8, eaves, ramp);
    const middle = front.search(/d/i) * TILE + 8;
    if (peak) gable(picture, middle, eaves, peak, ramp, paint);
    if (hasClock) clock(picture, middle, eaves - 10);
    else if (peak) picture.oval(middle, eaves - 5, 3.5, 3.5, WOOD[0]).oval(middle, eaves - 5, 2.4, 2.4, "#ffd98a");
    const chimney = middle > width / 2 ? 17 : width - 27;
    picture.rect(chimney + 3, 10, 10, 13, SHADOW).rect(chimney - 1, 4, 10, 17, INK);
    picture.rect(chimney, 5, 8, 15, masonry(STONE, 4, 3)).rect(chimney - 1, 2, 10, 4, STONE[4]);
    picture.rect(chimney + 1, 3, 6, 2, INK);
    const shadow = (x, y) => y > x - width + 8 && y < bottom - 16 + x && SHADOW;
    return new Picture(picture.width, picture.height)
      .rect(4, 20, width + 6, bottom - 15, shadow)
      .draw(picture.outline());
  });
}

export const windmill = sprite(
  ["^^^^^^^", "^^^^^^^", "^^^^^^^", "^^^^^^^", "^^###^^", "^^###^^", "..###..", "..###..", "......."],
  (picture) => {
    const blocks = masonry(["", "#c5b08e", "#e2d0ab", "#eddfbd", "#f7ecd0"]);
    for (let y = 50; y < 127; y++) {
      const reach = Math.round(15 + (y - 50) / 8.5);
      picture.rect(56 - reach, y, reach * 2, 1, (x) => (y > 118 ? masonry(STONE) : blocks)(56 - reach + x, y));
      picture.rect(56 + reach - 9, y, 9, 1, SHADOW).rect(56 + reach - 3, y, 3, 1, SHADOW);
    }
    door(picture, 56, 127, 6, ROOFS.moss);
    pane(picture, 56, 84, ROOFS.moss);
    picture.oval(56, 58, 20, 30, (u, v, x, y) => v < 0 && roofing(ROOFS.clay, x, y, 0.55 - u * 0.3)).outline();
    const sails = Picture.ofTiles(7, 9).fill((x, y) => {
      const [a, b] = [x - 56 + (y - 52), x - 56 - (y - 52)];
      const [out, side] =
        Math.abs(a) > Math.abs(b) ? [Math.abs(a), b * Math.sign(a)] : [Math.abs(b), -a * Math.sign(b)];
      if (out > 72 || side < -2) return null;
      if (side < 2) return WOOD[side < 0 ? 1 : 2];
      return out > 21 && side < 19 && (out % 10 === 2 || side === 18 ? WOOD[3] : PETALS[0]);
    });
    return picture.draw(sails.outline()).oval(56.5, 52.5, 4, 4, WOOD[0]).grounded(64, 124, 33, 10);
  },
);
