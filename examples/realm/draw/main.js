// Draws the maps and the sprites anew, with the town's brushes: node examples/realm/draw/main.js
import { writeFileSync } from "node:fs";
import { encode } from "fast-png";
import { layOutDungeon } from "./dungeon.js";
import { icons } from "./icons.js";
import { monsters } from "./monsters.js";
import { people } from "./people.js";
import { layOutRealm } from "./realm.js";
import { skyline } from "./title.js";

const save = (path, contents) => writeFileSync(new URL(`../${path}`, import.meta.url), contents);
const savePicture = (path, picture) => save(path, encode(picture, { zlib: { level: 9 } }));

for (const [name, site, backgroundcolor] of [
  ["realm", layOutRealm(), "#27433a"],
  ["dungeon", layOutDungeon(), "#1b1829"],
]) {
  const { map, tileset } = site.toTiled(`${name}.tsj`);
  save(`maps/${name}.tmj`, `${JSON.stringify({ ...map, backgroundcolor }, null, 1)}\n`);
  save(`maps/${name}.tsj`, `${JSON.stringify({ ...tileset.toTiled(`${name}.png`), name })}\n`);
  savePicture(`maps/${name}.png`, tileset.picture);
}
for (const [name, picture] of Object.entries({ ...people, ...monsters }))
  savePicture(`client/art/sheets/${name}.png`, picture);
for (const [name, picture] of Object.entries(icons)) savePicture(`client/art/icons/${name}.png`, picture);
savePicture("client/art/skyline.png", skyline());
