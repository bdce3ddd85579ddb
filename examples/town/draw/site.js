import { deflateSync } from "node:zlib";
import { chance, TILE } from "./picture.js";
import { CORNERS, VARIANTS } from "./terrain.js";
import { Tileset } from "./tileset.js";

/** The ground and all that stands on it, in tiles, and the Tiled map that this makes. */
export class Site {
  #grounds = new Map();
  #placed = [];
  #taken = new Set();
  #objects = [];

  constructor(width, height) {
    this.width = width;
    this.height = height;
  }

  *cells() {
    for (let y = 0; y < this.height; y++) for (let x = 0; x < this.width; x++) yield [x, y];
  }

  /** Lays a terrain over the earlier ones, on each tile corner for which `covers` holds. */
  lay(terrain, covers) {
    const masks = [...this.cells()].map(([x, y]) =>
      Object.values(CORNERS).reduce((mask, bit, i) => (covers(x + (i & 1), y + (i >> 1)) ? mask | bit : mask), 0),
    );
    this.#grounds.set(terrain, masks);
  }

  mask(terrain, x, y) {
    return this.#grounds.get(terrain)[y * this.width + x];
  }

  clear(terrain, left, top, width, height) {
    for (let y = top; y < top + height; y++) {
      this.#grounds.get(terrain).fill(0, y * this.width + left, y * this.width + left + width);
    }
  }

  /** Puts a sprite's top left tile at (x, y). One that is `flat` goes under all that are not. */
  put(sprite, x, y, { flat = false } = {}) {
    const standing = sprite.plan.findLastIndex((letters) => letters.includes("#"));
    this.#placed.push({ sprite, x, y, depth: flat || standing < 0 ? -1 : y + standing });
    for (const tile of tilesOf(sprite)) {
      if (tile.letter === "#" || flat || standing < 0) this.#taken.add(`${x + tile.column},${y + tile.row}`);
    }
  }

  taken(x, y) {
    return this.#taken.has(`${x},${y}`);
  }

  marker(name, type, x, y, more = {}) {
    this.#taken.add(`${Math.floor(x)},${Math.floor(y)}`);
    this.#objects.push({ name, type, point: true, x: x * TILE, y: y * TILE, width: 0, height: 0, ...more });
  }

  zone(name, x, y, width, height, shape = {}) {
    const box = { x: x * TILE, y: y * TILE, width: width * TILE, height: height * TILE };
    this.#objects.push({ name, type: "place", ...box, ...shape });
  }

  /** A cell holds one tile a layer, so where sprites overlap the nearer goes on a further layer. */
  #stack(tileset) {
    const stacks = { things: [], overhead: [] };
    for (const { sprite, x, y } of this.#placed.toSorted((a, b) => a.depth - b.depth)) {
      for (const { letter, column, row } of tilesOf(sprite)) {
        if (x + column < 0 || x + column >= this.width || y + row < 0 || y + row >= this.height) continue;
        const cell = (y + row) * this.width + x + column;
        // A wall in front of a treetop must still hide it.
        const over = letter === "^" || (letter === "#" && stacks.overhead[0]?.[cell]);
        const stack = over ? stacks.overhead : stacks.things;
        if (stack.every((gids) => gids[cell])) stack.push(Array(this.width * this.height).fill(0));
        stack.find((gids) => !gids[cell])[cell] = tileset.id(sprite, column, row) + 1;
      }
    }
    return stacks;
  }

  #tileLayer(name, gids, properties) {
    const bytes = Buffer.alloc(gids.length * 4);
    for (const [i, gid] of gids.entries()) bytes.writeUInt32LE(gid, i * 4);
    const data = deflateSync(bytes, { level: 9 }).toString("base64");
    const { width, height } = this;
    return { type: "tilelayer", name, width, height, encoding: "base64", compression: "zlib", data, properties };
  }

  toTiled(tilesetFile) {
    const tileset = new Tileset([...this.#grounds.keys()], [...new Set(this.#placed.map(({ sprite }) => sprite))]);
    const { things, overhead } = this.#stack(tileset);
    const aloft = [{ name: "overhead", type: "bool", value: true }];
    const objects = this.#objects.map((object, i) => ({ id: i + 1, rotation: 0, visible: true, ...object }));
    const layers = [
      ...[...this.#grounds].map(([terrain, masks]) =>
        this.#tileLayer(
          terrain.name,
          masks.map((mask, cell) => mask && tileset.id(terrain, mask, Math.floor(chance(cell, 7) * VARIANTS)) + 1),
        ),
      ),
      ...things.map((gids, i) => this.#tileLayer(`things ${i + 1}`, gids)),
      ...overhead.map((gids, i) => this.#tileLayer(`roofs and treetops ${i + 1}`, gids, aloft)),
      { type: "objectgroup", name: "places", draworder: "topdown", objects },
    ];
    const map = {
      type: "map",
      version: "1.10",
      orientation: "orthogonal",
      renderorder: "right-down",
      infinite: false,
      width: this.width,
      height: this.height,
      tilewidth: TILE,
      tileheight: TILE,
      backgroundcolor: "#27433a",
      nextlayerid: layers.length + 1,
      nextobjectid: objects.length + 1,
      tilesets: [{ firstgid: 1, source: tilesetFile }],
      layers: layers.map((layer, i) => ({ id: i + 1, x: 0, y: 0, opacity: 1, visible: true, ...layer })),
    };
    return { map, tileset };
  }
}

/** The tiles of a sprite that block the way or show something. */
function tilesOf({ plan, picture }) {
  const shows = (column, row) =>
    Array.from({ length: TILE * TILE }).some((_, i) =>
      picture.alpha(column * TILE + (i % TILE), row * TILE + Math.floor(i / TILE)),
    );
  return plan
    .flatMap((letters, row) => [...letters].map((letter, column) => ({ letter, column, row })))
    .filter(({ letter, column, row }) => letter === "#" || shows(column, row));
}
