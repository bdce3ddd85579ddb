import { Picture, TILE } from "./picture.js";
import { CORNERS, VARIANTS } from "./terrain.js";

const COLUMNS = 48;

/** Lays terrains and sprites out on one sheet, each in one piece, so that it can be picked as a stamp in Tiled. */
export class Tileset {
  /** The id of the top left tile of each terrain and sprite. */
  #firstIds = new Map();
  #walls = [];
  #wangsets = [];

  constructor(terrains, sprites) {
    const blocks = [
      ...terrains.map((terrain) => [terrain, terrainBlock(terrain)]),
      ...sprites.map((sprite) => [sprite, sprite]),
    ].sort(([, a], [, b]) => b.plan.length - a.plan.length);
    const heights = Array(COLUMNS).fill(0);
    const places = blocks.map(([key, { plan, picture }]) => {
      const width = plan[0].length;
      const tops = heights.slice(0, COLUMNS - width + 1).map((_, x) => Math.max(...heights.slice(x, x + width)));
      const y = Math.min(...tops);
      const x = tops.indexOf(y);
      heights.fill(y + plan.length, x, x + width);
      this.#firstIds.set(key, y * COLUMNS + x);
      for (const [row, letters] of plan.entries()) {
        for (const [column, letter] of [...letters].entries()) {
          if (letter === "#") this.#walls.push(this.id(key, column, row));
        }
      }
      return [picture, x * TILE, y * TILE];
    });
    this.picture = Picture.ofTiles(COLUMNS, Math.max(...heights));
    for (const place of places) this.picture.draw(...place);
    this.#wangsets = terrains.map((terrain) => this.#wangset(terrain));
  }

  /** A terrain's columns are its masks, and its rows are its variants. */
  id(terrainOrSprite, column, row) {
    return this.#firstIds.get(terrainOrSprite) + row * COLUMNS + column;
  }

  /** What Tiled's terrain brush needs. It lists a tile's sides and corners clockwise from the top. */
  #wangset(terrain) {
    const clockwise = [0, CORNERS.topRight, 0, CORNERS.bottomRight, 0, CORNERS.bottomLeft, 0, CORNERS.topLeft];
    const wangtiles = Array.from({ length: 15 * VARIANTS }, (_, n) => {
      const mask = (n % 15) + 1;
      return {
        tileid: this.id(terrain, mask, Math.floor(n / 15)),
        wangid: clockwise.map((bit) => (mask & bit ? 1 : 0)),
      };
    });
    const tile = this.id(terrain, 15, 0);
    const colors = [{ name: terrain.name, color: "#ff7700", probability: 1, tile }];
    return { name: terrain.name, type: "corner", tile, colors, wangtiles };
  }

  toTiled(image) {
    return {
      type: "tileset",
      version: "1.10",
      name: "town",
      image,
      imagewidth: this.picture.width,
      imageheight: this.picture.height,
      tilewidth: TILE,
      tileheight: TILE,
      margin: 0,
      spacing: 0,
      columns: COLUMNS,
      tilecount: (COLUMNS * this.picture.height) / TILE,
      tiles: this.#walls
        .toSorted((a, b) => a - b)
        .map((id) => ({ id, properties: [{ name: "collides", type: "bool", value: true }] })),
      wangsets: this.#wangsets,
    };
  }
}

function terrainBlock(terrain) {
  const picture = Picture.ofTiles(16, VARIANTS);
  for (let variant = 0; variant < VARIANTS; variant++) {
    for (let mask = 1; mask < 16; mask++) picture.draw(terrain.tile(mask, variant), mask * TILE, variant * TILE);
  }
  const letters = Array.from({ length: 16 }, (_, mask) => (terrain.collides(mask) ? "#" : ".")).join("");
  return { picture, plan: Array(VARIANTS).fill(letters) };
}
