import { house, windmill } from "../../town/draw/buildings.js";
import { along, chance, Picture } from "../../town/draw/picture.js";
import { cherry, greatOak, maple, oaks, pines, wildFlowers } from "../../town/draw/plants.js";
import { grass } from "../../town/draw/terrain.js";
import { crypt, tower } from "./stonework.js";

/** The skyline at the foot of the title screen, which repeats. */
export function skyline() {
  const picture = Picture.ofTiles(44, 10);
  for (let i = 0; i < 44 * 4; i++) picture.draw(grass.tile(15, i % 6), (i % 44) * 16, 96 + Math.floor(i / 44) * 16);
  for (let x = 0; x < 660; x += 26) picture.draw(along([...pines, ...oaks], chance(x)).picture, x, 56 + (x % 7));
  const cottage = house({ front: "-wdw-", roof: "clay", wall: "cream", peak: 15 });
  const inn = house({ front: "-ssdw-", roof: "moss", wall: "rose", storeys: 2, peak: 19 });
  let x = 4;
  for (const { picture: part, plan } of [windmill, cottage, cherry, inn, greatOak, tower, maple, crypt]) {
    picture.draw(part, x, 122 - plan.findLastIndex((row) => row.includes("#")) * 16);
    x += part.width + 4;
  }
  for (let i = 0; i < 20; i++) picture.draw(along(wildFlowers.flat(), chance(i, 1)).picture, i * 35, 140 + (i % 3) * 2);
  return picture;
}
