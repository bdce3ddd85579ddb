// Draws the town's map, tileset and picture anew: node examples/town/draw/main.js
import { writeFileSync } from "node:fs";
import { encode } from "fast-png";
import { layOutTown } from "./layout.js";

const write = (name, contents) => writeFileSync(new URL(`../${name}`, import.meta.url), contents);

const { map, tileset } = layOutTown().toTiled("tiles.tsj");
write("town.tmj", `${JSON.stringify(map, null, 1)}\n`);
write("tiles.tsj", `${JSON.stringify(tileset.toTiled("tiles.png"))}\n`);
write("tiles.png", encode(tileset.picture, { zlib: { level: 9 } }));
