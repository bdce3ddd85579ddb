import { along, chance, INK, LEAF, PETALS, SHADOW, sprite, WOOD } from "../../town/draw/picture.js";

const BOOKS = ["#d9695f", "#5b7fb8", "#58a38c", "#e8bb5a", "#8d6aa8", "#f4efe6"];
const [STEEL, SLATE, WHITE, PINE] = ["#9aa3b2", "#454c60", "#f7f5f0", "#e9cfa0"];
const plan = (width, height, letter = "#") => Array(height).fill(letter.repeat(width));
const tile = (color) => sprite(["."], (picture) => picture.fill(color));
const solid = (width, height, paint) => sprite(plan(width, height), paint);

export const parquet = [0, 1, 2].map((seed) =>
  tile((x, y) =>
    y % 4 === 3 || x === (y >> 2) * 5 + seed * 7 ? "#d3b88f" : along(["#e2caa2", "#e7d1ac"], chance(y >> 2, seed)),
  ),
);
export const carpet = (light, dark) => tile((x, y) => ((x + y * 2) % 4 ? light : dark));
export const tiling = tile((x, y) => ((x >> 3) % 2 === (y >> 3) % 2 ? "#eef0ee" : "#d5dedd"));
export const rug = (width, height, field, edge) =>
  sprite(plan(width, height, "."), (p) =>
    p
      .rect(2, 2, p.width - 4, p.height - 4, field)
      .rect(5, 5, p.width - 10, p.height - 10, edge)
      .rect(6, 6, p.width - 12, p.height - 12, field),
  );

export const wallTop = solid(1, 1, (p) => p.fill("#3c4257"));
export const wall = sprite(["#", "#", "."], (p) =>
  p
    .rect(0, 0, 16, 6, "#3c4257")
    .rect(0, 6, 16, 23, "#f1ece2")
    .rect(0, 6, 16, 2, "#d9d3c8")
    .rect(0, 29, 16, 3, "#b9ae9d")
    .rect(0, 32, 16, 3, "#23284a22"),
);
export const pane = sprite(["#", "#", ".", "."], (p) => {
  p.rect(0, 2, 16, 26, (x, y) => ((x + y) % 16 < 3 ? "#ffffff90" : "#c4e8f570")).rect(0, 2, 1, 26, SLATE);
  return p.rect(0, 0, 16, 2, SLATE).rect(0, 28, 16, 4, WHITE).rect(1, 32, 15, 22, "#fffbe040");
});
export const glass = solid(1, 1, (p) =>
  p.rect(5, 0, 6, 16, "#bfe3ee").rect(5, 0, 1, 16, STEEL).rect(10, 0, 1, 16, STEEL).rect(5, 0, 6, 1, SLATE),
);
export const door = (color) =>
  sprite(["##", "##", ".."], (p) => {
    p.rect(2, 8, 28, 24, SLATE).rect(4, 10, 11, 22, color).rect(17, 10, 11, 22, color);
    for (const x of [6, 19]) p.rect(x, 12, 7, 8, "#dff3fa").rect(x === 6 ? 12 : 18, 23, 2, 2, WHITE);
    return p.rect(3, 34, 26, 10, color).rect(5, 36, 22, 6, "#ffffff40");
  });

export const whiteboard = solid(3, 2, (p) => {
  p.rect(4, 9, 40, 18, STEEL)
    .rect(5, 10, 38, 15, "#ffffff")
    .line(8, 21, 14, 16, BOOKS[1])
    .line(14, 16, 18, 19, BOOKS[1])
    .line(18, 19, 24, 12, BOOKS[1]);
  for (let i = 0; i < 5; i++) p.rect(28 + (i % 3) * 5, 12 + Math.floor(i / 3) * 6, 4, 4, PETALS[1 + (i % 4)]);
  return p;
});
export const painting = solid(2, 2, (p) =>
  p
    .rect(6, 11, 20, 14, WOOD[1])
    .rect(7, 12, 18, 12, "#fbe3c0")
    .oval(19, 16, 3, 3, BOOKS[0])
    .rect(7, 20, 18, 4, BOOKS[2]),
);
export const shelves = solid(2, 2, (p) => {
  p.rect(1, 3, 30, 28, WOOD[3]);
  for (const top of [5, 14, 23])
    p.rect(3, top, 26, 7, (x, y) => (y > chance(x >> 1, top) * 3 ? along(BOOKS, chance(top, x >> 1)) : WOOD[0]));
  return p.outline();
});

const seat = (p, x, y, color) => p.rect(x + 1, y, 8, 8, color).rect(x, y + 6, 10, 4, SLATE);
export const chair = (color) =>
  sprite(["."], (p) => p.rect(4, 4, 8, 8, color).rect(4, 10, 8, 2, "#00000030").outline().grounded(8, 13, 6, 2));
export const desks = [0, 1, 2].map((kind) =>
  sprite(["##", ".."], (p) => {
    p.rect(1, 4, 30, 11, WHITE).rect(1, 15, 30, 2, "#cfcac0").rect(2, 17, 2, 3, STEEL).rect(28, 17, 2, 3, STEEL);
    seat(p.rect(9, 1, 14, 8, SLATE), 11, 20, BOOKS[kind]).outline();
    p.rect(10, 2, 12, 6, (x, y) => (y % 2 && x > 0 && x < 4 + chance(y, kind) * 8 ? WHITE : BOOKS[[1, 2, 4][kind]]));
    p.rect(11, 11, 10, 2, STEEL).rect(25, 9, 3, 3, BOOKS[3 - kind]);
    return kind ? p.rect(3, 7, 4, 6, BOOKS[kind + 2]) : p.oval(5, 7, 3, 3, LEAF[3]).rect(4, 10, 3, 2, BOOKS[0]);
  }),
);
export const table = (width, height) =>
  solid(width, height, (p) => {
    p.rect(1, 1, p.width - 2, p.height - 5, PINE)
      .rect(1, p.height - 4, p.width - 2, 2, WOOD[3])
      .outline();
    p.rect(5, 3, 8, 5, SLATE).rect(6, 4, 6, 3, "#a9d8ef").rect(5, 8, 8, 2, STEEL);
    return p.rect(p.width - 12, p.height - 12, 5, 6, WHITE).rect(p.width - 6, 4, 2, 3, BOOKS[0]);
  });
export const sofa = (color) =>
  sprite(["###", "..."], (p) => {
    p.rect(2, 2, 44, 19, color).rect(6, 10, 36, 8, "#ffffff38").rect(2, 18, 44, 3, "#00000030");
    for (const x of [5, 17, 30, 42]) p.rect(x, 4, 1, 14, "#00000028");
    return p.rect(8, 6, 6, 6, PETALS[0]).outline().rect(2, 22, 45, 2, SHADOW);
  });
export const roundTable = solid(1, 1, (p) =>
  p.oval(8, 9, 7, 5, WOOD[3]).oval(8, 7, 7, 5, PINE).outline().rect(7, 5, 3, 3, WHITE).dot(8, 6, WOOD[0]),
);
export const stage = sprite(plan(6, 3, "."), (p) => {
  p.rect(0, 0, 96, 31, (_x, y) => (y % 5 === 4 ? "#5d4da8" : "#7c6bc4")).rect(0, 30, 96, 2, "#b9aef0");
  p.rect(0, 32, 96, 6, "#463a85").rect(0, 38, 96, 2, SHADOW);
  for (let x = 7; x < 96; x += 16) p.rect(x, 34, 2, 2, BOOKS[3]);
  return p.rect(75, 12, 1, 14, SLATE).rect(72, 26, 7, 2, SLATE).rect(73, 9, 4, 4, "#dfe4ea");
});
export const loudspeaker = sprite(["^", "#"], (p) =>
  p.rect(3, 10, 10, 20, SLATE).oval(8, 15, 2, 2, STEEL).oval(8, 23, 4, 4, STEEL).oval(8, 23, 2, 2, INK).outline(),
);
export const beanbag = (color) =>
  sprite(["."], (p) => p.oval(8, 9, 7, 6, color).oval(8, 8, 4, 3, "#ffffff40").outline());
export const plant = sprite(["^", "#"], (p) => {
  p.rect(4, 22, 8, 8, WHITE).rect(10, 22, 2, 8, "#cfcac0");
  for (const [x, y] of [
    [8, 10],
    [5, 15],
    [11, 15],
    [8, 19],
  ])
    p.oval(x, y, 4, 4, (u, v) => along(LEAF, 0.55 - (u + v) * 0.25));
  return p.outline().grounded(9, 30, 6, 2);
});
export const kitchen = solid(4, 2, (p) => {
  p.rect(1, 14, 47, 8, WHITE).rect(1, 22, 47, 9, (x) => (x % 12 === 11 ? "#3f7d78" : "#58a39a"));
  p.rect(4, 7, 11, 12, SLATE)
    .rect(49, 3, 14, 28, "#dfe4ea")
    .outline()
    .rect(49, 13, 14, 1, STEEL)
    .rect(51, 16, 1, 6, SLATE);
  p.rect(6, 12, 7, 6, INK)
    .rect(8, 15, 3, 3, WHITE)
    .dot(12, 9, PETALS[3])
    .rect(32, 16, 12, 5, STEEL)
    .rect(37, 12, 2, 5, SLATE);
  return p.oval(22, 18, 4, 2, WOOD[3]).oval(21, 16, 2, 2, PETALS[3]).oval(24, 16, 2, 2, PETALS[1]);
});
