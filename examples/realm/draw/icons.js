// The pictures of items, abilities, panels and shots.
import { INK, Picture, WOOD } from "../../town/draw/picture.js";
import { BLUE, BONE, GOLD, GREEN, LEATHER, lit, RED, STEEL, VIOLET } from "./people.js";
import { FLAME } from "./stonework.js";

const ICE = ["#3f9fd0", "#7fe3ff", "#c9f7ff", "#ffffff"];

const rays = (picture, count, reach, color) => {
  for (let i = 0; i < count; i++) {
    const angle = (i / count) * 2 * Math.PI;
    picture.line(7.5, 7.5, 7.5 + Math.cos(angle) * reach, 7.5 + Math.sin(angle) * reach, color);
  }
  return picture;
};
const hoop = (ramp) => (u, v) => Math.hypot(u, v) > 0.58 && lit(ramp)(u, v);
const bust = (picture, x, y, ramp) =>
  picture.oval(x, y + 7, 4, 4, (u, v) => v < 0.5 && lit(ramp)(u, v)).oval(x, y, 2.8, 2.8, "#f8cfa6");
const orb = (ramp) => (p) => p.oval(6, 8, 5, 1.6, ramp[1]).oval(10, 8, 3.6, 3.6, ramp[2]).oval(10.5, 8, 2, 2, ramp[3]);

// biome-ignore format: a table
const PAINTERS = {
  sword: (p) => p.line(5, 10, 13, 2, STEEL[3]).line(6, 10, 13, 3, STEEL[1]).line(5, 9, 12, 2, STEEL[2]).line(2, 13, 5, 10, WOOD[3]).line(3, 8, 7, 12, GOLD[2]),
  bow: (p) => p.oval(3, 8, 9, 7, (u, v) => u > 0.15 && Math.hypot(u, v) > 0.76 && WOOD[v < 0 ? 4 : 3]).line(4, 2, 4, 13, BONE[3]).line(2, 8, 14, 8, STEEL[2]),
  staff: (p) => p.line(2, 13, 10, 5, WOOD[4]).line(3, 13, 11, 5, WOOD[2]).oval(11.5, 4.5, 3.2, 3.2, lit(VIOLET)),
  armor: (p) => p.oval(8, 5.5, 7, 3, lit(STEEL)).rect(4, 5, 8, 9, (x, y) => (y === 6 ? GOLD[1] : STEEL[x < 4 ? 2 : 1])).oval(8, 3, 2, 1.6, INK),
  ring: (p) => p.oval(8, 9.5, 5, 5, hoop(GOLD)).oval(8, 4, 2.6, 2.6, lit(RED)),
  amulet: (p) => p.oval(8, 6, 5, 5, (u, v) => Math.hypot(u, v) > 0.78 && GOLD[2]).oval(8, 11, 3.6, 3.6, lit(ICE)),
  potion: (p) => p.rect(6, 3, 4, 4, ICE[2]).rect(6, 1, 4, 2, WOOD[3]).oval(8, 10, 5, 4.8, (u, v) => (v < -0.5 ? ICE[2] : lit(RED)(u, v))).dot(5, 9, "#ffffff"),
  gem: (p) => p.rect(2, 3, 12, 11, (x, y) => Math.abs(x - 5.5) < Math.min(4 + y, (11 - y) * 0.8) && ICE[y < 3 ? 2 : x < 6 ? 1 : 0]),
  pelt: (p) => p.oval(8, 4, 6.5, 2, LEATHER[2]).oval(8, 11, 6.5, 2, LEATHER[2]).oval(8, 8, 4, 6.6, lit(LEATHER)),
  bone: (p) => p.line(4, 11, 11, 4, BONE[3]).line(5, 11, 11, 5, BONE[1]).oval(3, 11, 2, 2, BONE[2]).oval(5, 13, 2, 2, BONE[2]).oval(11, 3, 2, 2, BONE[3]).oval(13, 5, 2, 2, BONE[2]),
  coin: (p) => p.oval(8, 8, 5.5, 5.5, lit(GOLD)).rect(7, 5, 2, 6, GOLD[1]),
  frost: (p) => rays(p, 8, 6, ICE[1]).oval(8, 8, 3, 3, ICE[2]).oval(8, 8, 1.5, 1.5, ICE[3]),
  blast: (p) => rays(p, 12, 6.4, FLAME[1]).oval(8, 8, 4.4, 4.4, FLAME[2]).oval(8, 8, 2.5, 2.5, FLAME[4]),
  dash: (p) => p.rect(7, 2, 4, 9, WOOD[3]).rect(7, 10, 8, 3, WOOD[2]).rect(6, 2, 6, 2, GREEN[2]).line(1, 6, 5, 6, ICE[3]).line(2, 10, 5, 10, ICE[3]),
  recall: (p) => p.rect(3, 8, 10, 6, BONE[2]).rect(1, 2, 14, 7, (x, y) => Math.abs(x - 6.5) <= y + 0.5 && RED[x < 7 ? 2 : 1]).rect(7, 10, 3, 4, WOOD[1]),
  bag: (p) => p.oval(8, 10, 6, 4.8, lit(LEATHER)).oval(8, 3.5, 3.5, 2, LEATHER[3]).rect(5, 5, 6, 1, GOLD[2]),
  party: (p) => bust(bust(p, 11, 4.5, BLUE), 5, 6, GREEN),
  guild: (p) => p.rect(2, 2, 12, 13, (x, y) => Math.abs(x - 5.5) < (13 - y) * 1.1 && (x === 5 || x === 6 || y === 4 || y === 5 ? GOLD[2] : BLUE[x < 6 ? 2 : 1])),
  ranks: (p) => p.oval(8, 5, 7, 3, hoop(GOLD)).oval(8, 3, 4.5, 7, (u, v, _x, y) => y > 1 && lit(GOLD)(u, v - 0.5)).rect(7, 9, 2, 3, GOLD[1]).rect(4, 12, 8, 2, GOLD[2]),
  knightShot: (p) => p.oval(6, 8, 8, 6.5, (u, v) => Math.hypot(u + 0.45, v * 0.9) > 0.98 && u > 0 && STEEL[3]),
  rangerShot: (p) => p.line(2, 8, 12, 8, WOOD[4]).rect(1, 7, 3, 3, RED[2]).rect(11, 7, 2, 3, STEEL[3]).rect(13, 8, 2, 1, STEEL[3]),
  mageShot: orb(ICE),
  hex: orb(VIOLET),
};

export const icons = Object.fromEntries(
  Object.entries(PAINTERS).map(([name, paint]) => [name, paint(Picture.ofTiles(1, 1)).outline()]),
);
