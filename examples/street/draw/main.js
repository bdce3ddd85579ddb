// Draws both maps anew, with the town's brushes: node examples/street/draw/main.js
import { writeFileSync } from "node:fs";
import { encode } from "fast-png";
import { layOutRoom } from "./room.js";
import { layOutStreet } from "./street.js";

const write = (name, contents) => writeFileSync(new URL(`../${name}`, import.meta.url), contents);
/** These markers face out of the inn, down the screen. */
const FACING_OUT = ["window", "door", "pavement"];

for (const [name, site, backgroundcolor] of [
  ["room", layOutRoom(), "#211c29"],
  ["street", layOutStreet(), "#27433a"],
]) {
  const { map, tileset } = site.toTiled(`${name}.tsj`);
  for (const marker of map.layers.at(-1).objects) if (FACING_OUT.includes(marker.name)) marker.rotation = 90;
  write(`${name}.tmj`, `${JSON.stringify({ ...map, backgroundcolor }, null, 1)}\n`);
  write(`${name}.tsj`, `${JSON.stringify({ ...tileset.toTiled(`${name}.png`), name })}\n`);
  write(`${name}.png`, encode(tileset.picture, { zlib: { level: 9 } }));
}
