import { along, chance, INK, LEAF } from "../../town/draw/picture.js";
import { BONE, GOLD, lit, RED, STEEL, sheet, VIOLET } from "./people.js";
import { FLAME, SLATE } from "./stonework.js";

const JELLY = ["#23809a", "#33aeb8", "#5cd6cf", "#a9f3e2"];
const FUR = ["#4a4860", "#6f6d84", "#9695a6", "#c5c4cc"];

/** Every monster faces right. */
const monster = (size, paint) => sheet(size, ["side"], paint);

const slime = monster(32, (picture, { frame }) => {
  const [width, height, hop] = [
    [8, 6, 0],
    [9, 5, 0],
    [7, 7, 2],
    [7.5, 6.5, 4],
    [10, 7, 1],
  ][frame];
  const y = 29 - height - hop;
  picture.oval(16, y + 1, width, height + 1, (u, v) => v < 0.72 && lit(JELLY)(u, v));
  picture.oval(13, y - height / 2, 2, 1, "#ffffff");
  for (const x of [16, 20]) picture.rect(x, y - 1, 1, 3, INK);
  return picture.rect(17, y + 3, 3, frame === 4 ? 2 : 1, JELLY[0]);
});

const wolf = monster(32, (picture, { step, attacks }) => {
  const y = 20 - Math.abs(step);
  for (const [i, x] of [8, 18, 10, 20].entries()) {
    const swing = step * (i % 3 ? -2 : 2);
    for (const side of [0, 1]) picture.line(x + side, y + 2, x + side + swing, 28, FUR[i < 2 ? 0 : 1]);
  }
  picture
    .oval(4.5, y - 3 + step, 3.4, 2, lit(FUR))
    .oval(14, y, 8, 4, lit(FUR))
    .oval(19, y - 1, 4.5, 5, lit(FUR));
  const head = y - (attacks ? 2 : 4);
  for (const x of [20, 23]) picture.rect(x, head - 6, 2, 4, (i, j) => j >= i && FUR[1]);
  picture.oval(23, head, 4.4, 3.8, lit(FUR)).rect(25, head, 5, 3, FUR[3]).rect(29, head, 1, 1, INK);
  if (attacks) picture.rect(25, head + 2, 5, 2, RED[1]).rect(25, head + 4, 4, 1, FUR[3]);
  return picture.rect(24, head - 2, 2, 1, GOLD[2]);
});

const spider = monster(32, (picture, { step, attacks }) => {
  for (const [i, reach] of [-13, -8, 7, 12].entries()) {
    const swing = step * (i % 2 ? 2 : -2);
    picture.line(16, 23, 16 + reach * 0.7, 18 + swing / 2, VIOLET[1]);
    picture.line(16 + reach * 0.7, 18 + swing / 2, 16 + reach + swing / 2, 28, VIOLET[1]);
  }
  const y = attacks ? 19 : 23;
  picture.oval(12, 19 + Math.abs(step), 7, 6, lit(VIOLET)).oval(11, 18 + Math.abs(step), 2, 3, RED[2]);
  picture.oval(20, y, 4.5, 3.6, lit(VIOLET.slice(0, 3)));
  for (const x of [19, 22]) picture.rect(x, y - 1, 2, 2, GOLD[3]).rect(x + 1, y + 3, 1, 2, BONE[3]);
  return picture;
});

const wraith = monster(32, (picture, { step, attacks, frame }) => {
  const shroud = ["#3c5f7d", "#5f93a8", "#97cbd0", "#d6f5ee"];
  const y = 9 + step;
  for (let j = 0; j < 16; j++) {
    const tatters = (x) => j < 12 + chance(x >> 1, frame) * 5 && along(shroud, 0.85 - x / 24 - j / 36);
    picture.rect(11 - j / 4, y + j + 1, 10 + (j >> 2), 1, tatters);
  }
  picture.oval(16, y, 6, 6, lit(shroud)).oval(17.5, y + 1, 3.8, 3.6, "#1f1b38");
  for (const x of [16, 19]) picture.rect(x, y, 1, 2, "#9dffb0");
  return picture
    .line(19, y + 8, 25, y + (attacks ? 3 : 9), shroud[3])
    .line(19, y + 9, 24, y + (attacks ? 5 : 10), shroud[2]);
});

const golem = monster(64, (picture, { step, attacks }) => {
  const boulder = (x, y, radiusX, radiusY, mossy = false) => {
    picture.oval(x, y + 1, radiusX + 0.6, radiusY + 0.6, SLATE[0]).oval(x, y, radiusX, radiusY, (u, v, px, py) => {
      const grain = chance(px >> 2, py >> 1) * 0.2;
      return mossy && v < grain * 2 - 0.7 ? LEAF[3 + (px & py & 1)] : along(SLATE, 0.58 - u * 0.18 - v * 0.28 + grain);
    });
  };
  const y = 2 - Math.abs(step);
  for (const side of [-1, 1]) boulder(32 + side * 8, 53 - Math.max(0, side * step) * 3, 6.5, 7);
  boulder(32, y + 42, 11, 7);
  boulder(32, y + 30, 16, 12);
  for (const side of [-1, 1]) {
    const fist = attacks ? 10 : 44 + side * step * 3;
    boulder(32 + side * 21, y + (fist + 24) / 2, 5, 8);
    boulder(32 + side * 17, y + 23, 8, 7, true);
    boulder(32 + side * 22, y + fist, 7, 7);
  }
  boulder(33, y + 16, 8, 7);
  picture.rect(25, y + 3, 16, 8, (x, j) => (j > 3 || Math.abs((x % 5) - 0.5) <= j / 2 + 0.5) && GOLD[j > 6 ? 1 : 2]);
  picture.rect(32, y + 7, 2, 2, RED[2]).rect(30, y + 20, 7, 1, SLATE[0]);
  for (const x of [28, 35]) picture.rect(x, y + 15, 3, 2, FLAME[3]);
  picture
    .line(32, y + 32, 24, y + 28, FLAME[1])
    .line(32, y + 32, 39, y + 38, FLAME[1])
    .line(32, y + 32, 40, y + 28, FLAME[1]);
  return picture.oval(32.5, y + 32, 3.5, 4, FLAME[1]).oval(32.5, y + 32, 2, 2.5, FLAME[3]);
});

/** The last frame of the lever is pulled, and that of the gate is open. */
const lever = monster(32, (picture, { frame }) => {
  const x = 10 + frame * 3;
  picture
    .line(16, 25, x, 14, STEEL[2])
    .line(15, 25, x - 1, 14, STEEL[1])
    .oval(x, 13, 2.8, 2.8, lit(RED));
  return picture.oval(16, 25, 4, 3, GOLD[1]).rect(9, 25, 14, 4, (_x, y) => SLATE[y ? 2 : 4]);
});

const gate = monster(64, (picture, { frame }) => {
  const bottom = 60 - frame * 8;
  for (let x = 3; x < 62; x += 7) picture.rect(x, 22, 2, bottom - 22, (i) => STEEL[2 - i]);
  for (let y = bottom - 7; y > 22; y -= 10) picture.rect(0, y, 64, 2, (_x, j) => STEEL[1 - j]);
  picture.rect(0, 14, 64, 10, (x, y) => SLATE[x % 8 === 0 || y === 9 ? 1 : y < 3 ? 4 : 3]);
  return picture.oval(32, 19, 4, 4.5, lit(BONE)).rect(29, 18, 2, 2, INK).rect(33, 18, 2, 2, INK);
});

export const monsters = { slime, wolf, spider, wraith, golem, lever, gate };
