import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { seededRandom } from "../../src/base/random.ts";

/** A Tiled map of 64 m, strewn with turned walls. Gives its path. */
export function writeMaze(folder: string): string {
  const random = seededRandom("maze");
  const objects = Array.from({ length: 70 }, (_, id) => {
    return { id, x: random() * 2048, y: random() * 2048, width: 128, height: 16, rotation: random() * 180 };
  });
  const layers = [{ type: "objectgroup", name: "collision", objects }];
  const size = { width: 64, height: 64, tilewidth: 32, tileheight: 32 };
  const file = join(folder, "maze.tmj");
  writeFileSync(file, JSON.stringify({ type: "map", orientation: "orthogonal", ...size, layers, tilesets: [] }));
  return file;
}
