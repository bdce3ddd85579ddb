import { quote } from "../../base/errors.ts";
import { shown } from "../files.ts";
import { MAX_NESTING } from "./limits.ts";
import type { Reading, TiledObject, TileUse } from "./model.ts";
import { TiledNode } from "./node.ts";
import { readObject } from "./objects.ts";
import { Project } from "./project.ts";
import { MAX_TILE_ID, Tileset } from "./tileset.ts";

/** The project, tilesets and templates of the maps in one folder, each read once. */
export class Library {
  readonly home: string;
  readonly reading: Reading;
  readonly project: Project;
  readonly #tilesets = new Map<string, Tileset>();
  readonly #templates = new Map<string, TiledObject>();
  /** A template shows a tile, whose collision shapes may have templates in turn. */
  readonly #unfinished = new Set<string>();

  constructor(home: string, reading: Reading) {
    this.home = home;
    this.reading = reading;
    this.project = new Project(home, reading);
  }

  /** What the gids of a map or a template mean. The same gid always gives the same object. */
  palette(owner: TiledNode, references: Iterable<TiledNode>): (gid: number) => TileUse | null {
    const { budget, warnings } = this.reading;
    const ranges = Array.from(references, (node) => ({
      first: node.integer("firstgid", 1, MAX_TILE_ID),
      tileset: this.#tileset(node),
    })).sort((a, b) => a.first - b.first);
    const known = new Map<number, TileUse | null>();

    const lookUp = (gid: number): TileUse | null => {
      budget.spend("different tiles", 1, owner.place);
      const id = gid & MAX_TILE_ID;
      const range = ranges.findLast(({ first }) => first <= id);
      if (range?.tileset === null) return null;
      const tile = range?.tileset.tile(id - range.first);
      if (!tile) warnings.add(shown(owner.file), `no tileset has tile ${id}`, `tiles of ${owner.file}`);
      return tile ? { tile, flips: gid >>> 28 } : null;
    };
    return (gid) => {
      let use = known.get(gid);
      if (use === undefined) {
        use = lookUp(gid);
        known.set(gid, use);
      }
      return use;
    };
  }

  object(node: TiledNode, tileOf: (gid: number) => TileUse | null): TiledObject {
    this.reading.budget.spend("objects", 1, node.place);
    return readObject(node, this, tileOf, this.#templateOf(node));
  }

  /** Undefined if the object has none, or it is missing. */
  #templateOf(object: TiledNode): TiledObject | undefined {
    const reference = object.text("template", "").trim();
    const loss = "its objects lack what they would inherit";
    const file = reference && this.reading.warnings.find(object.file, "template", reference, loss);
    if (!file) return undefined;
    if (!this.#templates.has(file)) {
      if (this.#unfinished.has(file)) object.fail(`template ${quote(reference)} leads back to itself through its tile`);
      if (this.#unfinished.size > MAX_NESTING) object.fail(`templates are nested more than ${MAX_NESTING} deep`);
      this.#unfinished.add(file);
      const root = TiledNode.open(file, "template");
      const node = root.child("object") ?? root.fail("object is missing");
      if (node.has("template"))
        node.fail(`a template cannot itself have a template, here ${quote(node.get("template"))}`);
      const tileset = root.child("tileset");
      this.#templates.set(file, readObject(node, this, this.palette(root, tileset ? [tileset] : [])));
      this.#unfinished.delete(file);
    }
    return this.#templates.get(file);
  }

  #tileset(node: TiledNode): Tileset | null {
    if (!node.has("source")) return new Tileset(node, this);
    const loss = "its pictures and walls are missing too";
    const file = this.reading.warnings.find(node.file, "tileset", node.text("source").trim(), loss);
    if (!file) return null;
    if (!this.#tilesets.has(file)) {
      const root = TiledNode.open(file, "tileset");
      if (root.has("source")) root.fail(`a tileset file cannot refer to another, here ${quote(root.get("source"))}`);
      this.#tilesets.set(file, new Tileset(root, this));
    }
    return this.#tilesets.get(file)!;
  }
}
