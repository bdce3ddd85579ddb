import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";
import { InputError } from "../../base/errors.ts";
import { shapeContains } from "../../geometry/shapes.ts";
import { Walls } from "../../geometry/walls.ts";
import type { Conventions, MapSet, SpaceMap } from "../../space/map.ts";
import { readMaps } from "../index.ts";

export type Json = Record<string, unknown>;
export type Files = Record<string, string | Buffer | Json>;

/** Writes files into a folder that lasts for the test, and returns the path of the first. */
export function write(files: Files): string {
  const folder = mkdtempSync(path.join(tmpdir(), "marchland-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  }
  return path.join(folder, Object.keys(files)[0]!);
}

export function read(files: Files, conventions?: Conventions): MapSet {
  return readMaps(write(files), undefined, conventions);
}

export function readOne(map: Json, others: Files = {}): SpaceMap {
  return read({ "map.tmj": map, ...others }).maps[0]!;
}

/** The message with which the files are refused, without their folder. */
export function refusal(files: Files): string {
  const file = write(files);
  try {
    readMaps(file);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.message.replaceAll(path.dirname(file) + path.sep, "");
  }
  throw new Error("the files were accepted");
}

/** Four by three tiles of ten pixels, unless `more` says otherwise. */
export function tmj(layers: Json[], more: Json = {}): Json {
  return { type: "map", width: 4, height: 3, tilewidth: 10, tileheight: 10, layers, ...more };
}

export function tmx(body: string): string {
  return `<?xml version="1.0"?>\n<map width="4" height="3" tilewidth="10" tileheight="10">\n${body}\n</map>\n`;
}

/** A digit is a gid and a dot an empty cell. */
export function painted(name: string, rows: string[], more: Json = {}): Json {
  const data = [...rows.join("")].map((cell) => Number(cell) || 0);
  return { type: "tilelayer", name, width: rows[0]!.length, height: rows.length, data, ...more };
}

export function objects(list: Json[], more: Json = {}): Json {
  return { type: "objectgroup", name: "things", objects: list, ...more };
}

export function props(values: Json): Json {
  return { properties: Object.entries(values).map(([name, value]) => ({ name, value })) };
}

/** Two by two tiles of ten pixels, from gid 1. */
export function sheet(more: Json = {}): Json {
  return { firstgid: 1, tilewidth: 10, tileheight: 10, image: "sheet.png", imagewidth: 20, imageheight: 20, ...more };
}

export function zonesAt(map: SpaceMap, x: number, y: number): string[] {
  return map.zones.filter(({ shape }) => shapeContains(shape, x, y)).map(({ name }) => name);
}

export function blockedAt(map: SpaceMap, ...points: [number, number][]): boolean[] {
  const walls = new Walls(map.walls, map.bounds);
  return points.map(([x, y]) => walls.blocked(x, y));
}

/** What does not depend on where the files lie. */
export function contents({
  file,
  artFile,
  art,
  wallSources,
  entrySource,
  floor,
  noWallsWarning,
  noStartWarning,
  ...rest
}: SpaceMap): Json {
  return { ...rest, stamps: art().stamps, layers: art().layers };
}
