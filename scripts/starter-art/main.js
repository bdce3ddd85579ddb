// Draws the Phaser starter's map, tileset and people anew: node scripts/starter-art/main.js
import { writeFileSync } from "node:fs";
import { encode } from "fast-png";
import { drawPeople } from "./people.js";
import { drawVillage } from "./village.js";

const save = (path, contents) => writeFileSync(new URL(`../../template/phaser/${path}`, import.meta.url), contents);
const png = (picture) => encode(picture, { zlib: { level: 9 } });

const { map, tiles, picture } = drawVillage("tiles.tsj", "tiles.png");
save("world/village.tmj", `${JSON.stringify(map, null, 1)}\n`);
save("world/tiles.tsj", `${JSON.stringify(tiles)}\n`);
save("world/tiles.png", png(picture));
save("client/people.png", png(drawPeople()));
