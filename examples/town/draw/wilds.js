import { along, chance, noise } from "./picture.js";
import * as plants from "./plants.js";
import { cobbles, dirt, paving, soil, water } from "./terrain.js";

/** Woods round the edge, then whatever grows on the ground that is left. No tree roots where `cleared` holds. */
export function grow(site, cleared) {
  const bare = (x, y) => site.taken(x, y) || [soil, dirt, cobbles, paving, water].some((kind) => site.mask(kind, x, y));
  const open = (left, top, right, bottom) => {
    for (let y = top; y <= bottom; y++) for (let x = left; x <= right; x++) if (bare(x, y)) return false;
    return true;
  };
  for (const [x, y] of site.cells()) {
    const depth = Math.min(x, y - 1, site.width - 1 - x, site.height - 1 - y);
    const wooded = depth < 2 + noise(x / 6, y / 6, 8) * 5;
    if (chance(x, y, 1) > (wooded ? 0.55 : 0.09) || cleared(x, y)) continue;
    if (!(wooded ? open(x - 1, y - 1, x + 1, y) : open(x - 2, y - 3, x + 2, y + 1))) continue;
    const kinds = noise(x / 9, y / 9, 4) > 0.52 ? plants.pines : [...plants.oaks, ...plants.oaks, plants.maple];
    site.put(along(kinds, chance(x, y, 2)), x - 1, y - 3);
  }
  for (const [x, y] of site.cells()) {
    const [roll, which, wet] = [chance(x, y, 3), chance(x, y, 4), site.mask(water, x, y)];
    if (site.taken(x, y)) continue;
    if (wet === 15 && roll < (x < 40 ? 0.16 : 0.02)) site.put(along(plants.lilies, which), x, y);
    else if (wet > 0 && wet < 15 && roll < 0.2) site.put(plants.reeds, x, y);
    else if (bare(x, y)) continue;
    else if (roll < (noise(x / 4, y / 4, 5) > 0.62 ? 0.45 : 0.03)) {
      site.put(along(along(plants.wildFlowers, chance(x >> 2, y >> 2, 6)), which), x, y);
    } else if (roll > 0.975 && open(x - 1, y - 1, x + 1, y + 1)) {
      site.put(along([...plants.bushes, ...plants.rocks, plants.toadstools], which), x, y);
    } else if (roll > 0.92) site.put(plants.tallGrass, x, y);
  }
}
