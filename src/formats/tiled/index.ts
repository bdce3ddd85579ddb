import { realpathSync } from "node:fs";
import path from "node:path";
import querystring from "node:querystring";
import { quote } from "../../base/errors.ts";
import { isWorldUrl } from "../../base/urls.ts";
import type { Conventions, MapSet } from "../../space/map.ts";
import { extensionOf, isFile, isRemote, resolveFrom, shown, whyMissing } from "../files.ts";
import { Budget } from "../limits.ts";
import { spaceName } from "../names.ts";
import { Warnings } from "../warnings.ts";
import { Library } from "./library.ts";
import { TOTALS } from "./limits.ts";
import { readMapFile } from "./map-file.ts";
import { chain, translation } from "./matrix.ts";
import type { Reading, TiledMap } from "./model.ts";
import { buildSpace, type Part, type TiledSpace } from "./space.ts";
import { readWorldFile } from "./world-file.ts";

export const TILED_EXTENSIONS: readonly string[] = [".tmx", ".tmj", ".json", ".world"];

/** Reads a map or a `.world`, given by its absolute path, and every local map that doors lead to from there. */
export function readTiled(file: string, conventions: Conventions = {}): MapSet {
  return new Atlas(conventions).read(file);
}

/** A reference from one map to another: where it is, which property holds it, and what it refers to. */
type Reference = readonly [place: string, property: string, what: string];

class Atlas {
  readonly #reading: Reading;
  readonly #libraries = new Map<string, Library>();
  readonly #spaces: TiledSpace[] = [];
  /** By real path, so that a cycle of doors ends even through symbolic links. */
  readonly #parts = new Map<string, Part>();

  constructor(conventions: Conventions) {
    this.#reading = { warnings: new Warnings(), budget: new Budget(TOTALS), conventions, projects: new Map() };
  }

  read(file: string): MapSet {
    this.#open(file);
    // The list grows as doors lead to further spaces.
    for (const { parts, doors, portals } of this.#spaces) {
      for (const part of parts) {
        for (const { owner, shape, url, property, abroad } of part.exits) {
          const to = abroad ? url : this.#follow(url, part, [owner.place, property, "door"]);
          if (to !== null) doors.push({ name: owner.name, shape, to, properties: owner.properties });
        }
        for (const { place, ...portal } of part.portals) {
          const to = isWorldUrl(portal.to) ? portal.to : this.#follow(portal.to, part, [place, "portalTo", "portal"]);
          if (to !== null) portals.push({ ...portal, to });
        }
      }
    }
    const { warnings, projects } = this.#reading;
    return { maps: this.#spaces.map(({ map }) => map), warnings: warnings.list(), projects: [...projects.keys()] };
  }

  #open(file: string): Part {
    const isWorld = extensionOf(file) === ".world";
    const members = isWorld ? readWorldFile(file, this.#reading.warnings) : [{ file, x: 0, y: 0 }];
    const maps = members.map((member) => this.#readMap(member.file));
    const { toMetres } = maps[0]!.grid;
    const placed = members.map(({ x, y }, i) => ({ ...maps[i]!, toSpace: chain(translation(x, y), toMetres) }));
    const name = spaceName(
      file,
      this.#spaces.map(({ map }) => map),
    );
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

  /** A door's or a portal's `to`, or null after a warning if it leads nowhere. */
  #follow(url: string, from: Part, place: Reference): string | null {
    const [, target = "", fragment = ""] = /^([^?#]*)[^#]*#?(.*)$/s.exec(url)!;
    const reference = isRemote(target) ? target : querystring.unescape(target).trim();
    const entry = querystring.unescape(fragment).trim();
    const part = reference === "" ? from : this.#partAt(reference, from.file, place);
    if (!part) return null;
    return part.address(entry) ?? this.#nowhere(place, `${shown(part.file)} has no entry ${quote(entry)}`);
  }

  #partAt(reference: string, from: string, place: Reference): Part | null {
    const nowhere = (fault: string): null => this.#nowhere(place, `${place[1]} ${quote(reference)} ${fault}`);
    if (isRemote(reference)) return nowhere("is remote and is not fetched");
    const named = resolveFrom(from, reference);
    // Many games name a map without its extension.
    const file = !isFile(named) && isFile(named + path.extname(from)) ? named + path.extname(from) : named;
    if (!isFile(file)) return nowhere(whyMissing(file));
    if (!TILED_EXTENSIONS.includes(extensionOf(file))) return nowhere("is not a Tiled map");
    return this.#parts.get(realpathSync.native(file)) ?? this.#open(file);
  }

  #nowhere([place, , what]: Reference, cause: string): null {
    this.#reading.warnings.add(place, `${cause}, so the ${what} leads nowhere`);
    return null;
  }
}
