import { realpathSync } from "node:fs";
import path from "node:path";
import querystring from "node:querystring";
import { quote } from "../../base/errors.ts";
import type { MapSet } from "../../world/map.ts";
import { extensionOf, isRemote, shown } from "../files.ts";
import { Warnings } from "../warnings.ts";
import { Library } from "./library.ts";
import { Budget } from "./limits.ts";
import { readMapFile } from "./map-file.ts";
import { chain, translation } from "./matrix.ts";
import type { Reading, TiledMap } from "./model.ts";
import { buildSpace, type Part, type Space, unusedName } from "./space.ts";
import { readWorldFile } from "./world-file.ts";

export const TILED_EXTENSIONS: readonly string[] = [".tmx", ".tmj", ".json", ".world"];

/** Reads a map or a `.world`, given by its absolute path, and every local map that doors lead to from there. */
export function readTiled(file: string): MapSet {
  return new Atlas().read(file);
}

class Atlas {
  readonly #reading: Reading = { warnings: new Warnings(), budget: new Budget() };
  readonly #libraries = new Map<string, Library>();
  readonly #spaces: Space[] = [];
  /** By real path, so that a cycle of doors ends even through symbolic links. */
  readonly #parts = new Map<string, Part>();

  read(file: string): MapSet {
    this.#open(file);
    // The list grows as doors lead to further spaces.
    for (const { parts, doors } of this.#spaces) {
      for (const part of parts) {
        for (const { owner, shape, url } of part.exits) {
          const to = this.#follow(url, part, owner.place);
          if (to !== null) doors.push({ name: owner.name, shape, to });
        }
      }
    }
    return { maps: this.#spaces.map(({ map }) => map), warnings: this.#reading.warnings.list() };
  }

  #open(file: string): Part {
    const isWorld = extensionOf(file) === ".world";
    const members = isWorld ? readWorldFile(file, this.#reading.warnings) : [{ file, x: 0, y: 0 }];
    const maps = members.map((member) => this.#readMap(member.file));
    const { toMetres } = maps[0]!.grid;
    const placed = members.map(({ x, y }, i) => ({ ...maps[i]!, toSpace: chain(translation(x, y), toMetres) }));
    // In an address, "#" ends the space's name.
    const stem = path.parse(file).name.replaceAll("#", "-");
    const name = unusedName(stem, (taken) => this.#spaces.some(({ map }) => map.name === taken));
    const space = buildSpace(name, file, placed, this.#reading);
    this.#spaces.push(space);
    for (const part of space.parts) {
      const real = realpathSync.native(part.file);
      if (!this.#parts.has(real)) this.#parts.set(real, part);
    }
    return space.parts[0]!;
  }

  #readMap(file: string): TiledMap {
    const home = path.dirname(file);
    if (!this.#libraries.has(home)) this.#libraries.set(home, new Library(home, this.#reading));
    return readMapFile(file, this.#libraries.get(home)!);
  }

  /** A door's `to`, or null after a warning if it leads nowhere. */
  #follow(url: string, from: Part, place: string): string | null {
    const { warnings } = this.#reading;
    const [, target = "", fragment = ""] = /^([^?#]*)[^#]*#?(.*)$/s.exec(url)!;
    const reference = isRemote(target) ? target : querystring.unescape(target).trim();
    const entry = querystring.unescape(fragment).trim();
    const part = reference === "" ? from : this.#partAt(reference, from.file);
    if (!part) return null;
    const address = part.address(entry);
    if (address !== null) return address;
    const cause = `${shown(part.file)} has no entry ${quote(entry)}, so the door leads to its default entry`;
    warnings.add(place, cause, `${part.file}#${entry}`);
    return part.address("");
  }

  #partAt(reference: string, from: string): Part | null {
    const { warnings } = this.#reading;
    const loss = "its doors are left out";
    const file = warnings.find(from, "exitUrl", reference, loss);
    if (!file) return null;
    if (TILED_EXTENSIONS.includes(extensionOf(file))) {
      return this.#parts.get(realpathSync.native(file)) ?? this.#open(file);
    }
    warnings.add(shown(from), `exitUrl ${quote(reference)} is not a Tiled map, so ${loss}`);
    return null;
  }
}
