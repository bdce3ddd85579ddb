import { existsSync, realpathSync } from "node:fs";
import { isMap } from "yaml";
import { InputError, quote } from "../../base/errors.ts";
import type { Conventions, MapSet, SpaceMap } from "../../space/map.ts";
import { openGround } from "../../space/space.ts";
import type { Heightfield, PlacedHeightfield } from "../../space/terrain/heightfield.ts";
import { extensionOf, isRemote, refuse, resolveFrom, shown, whyMissing } from "../files.ts";
import { isRecord } from "../json.ts";
import { identitiesOf, SpaceNames } from "../names.ts";
import { type OnProgress, readTerrain } from "../opensimulator/index.ts";
import { Warnings } from "../warnings.ts";
import { type SpaceEntry, VERSION, WORLD } from "./schema.ts";
import { keyOf, Source } from "./source.ts";
import { buildSpace, type Origins, within } from "./space.ts";
import { type DocumentPath, suggestion, validate } from "./validate.ts";

const MAX_INCLUDE_DEPTH = 16;
const MAX_SPACES = 1024;

/** The other formats, which this one can include. */
export interface Formats {
  formatOf(file: string): string | null;
  readMaps(file: string, progress?: OnProgress, conventions?: Conventions): MapSet;
}

/** Where the parts of a world file's space came from. The editor needs this to change them. */
export type Provenance =
  | { readonly declared: true; readonly base: SpaceMap; readonly origins: Origins }
  | { readonly declared: false; readonly include: Included };

export interface WorldMaps extends MapSet {
  readonly provenances: ReadonlyMap<string, Provenance>;
}

interface Included {
  readonly file: string;
  readonly set: MapSet;
  readonly map: SpaceMap;
}

/** Reads world files, and each file that they name once. */
export class WorldReader {
  readonly #formats: Formats;
  readonly #progress: OnProgress | undefined;
  readonly #sets = new Map<string, MapSet>();
  readonly #heights = new Map<string, Heightfield>();
  /** The real paths of the world files that are being read, outermost first. */
  readonly #open: string[] = [];

  constructor(formats: Formats, progress?: OnProgress) {
    this.#formats = formats;
    this.#progress = progress;
  }

  /**
   * The file's own spaces in their order, and then those that its included maps lead to. It need not be saved yet. Each
   * of its conventions overrides the same one in `outer`.
   */
  read(source: Source, outer?: Conventions): WorldMaps {
    const { spaces, conventions: own } = contentsOf(source);
    const conventions = { ...outer, ...own };
    const real = existsSync(source.file) ? realpathSync(source.file) : source.file;
    this.#open.push(real);
    const includes = spaces.map(([name, { include }]) =>
      include === undefined ? null : this.#include(source, ["spaces", name, "include"], include, conventions),
    );
    const names = new SpaceNames(spaces.map(([name], i) => ({ name, map: includes[i]?.map })));
    const warnings = new Warnings();
    const inherited = includes.flatMap((include) => include?.set.warnings ?? []);
    const provenances = new Map<string, Provenance>();
    const reached: SpaceMap[] = [];

    const maps = spaces.map(([name, space], i): SpaceMap => {
      const include = includes[i];
      const identities = [`${real}#${name}`, ...(include ? identitiesOf(include.map) : [])];
      let base = openGround(name, undefined);
      if (include) {
        const { own, others } = names.adopt(name, include.map, include.set.maps);
        base = own;
        for (const { map, original } of others) {
          reached.push(map);
          provenances.set(map.name, { declared: false, include: { ...include, map: original } });
        }
      }
      const { map, origins } = buildSpace(source, space, base, this.#terrain(source, name, space), warnings);
      provenances.set(name, { declared: true, base, origins });
      const painted = space.art === undefined ? base : this.#art(source, ["spaces", name, "art"], space.art, inherited);
      return { ...map, file: source.file, identities, art: painted.art, artFile: painted.artFile };
    });
    this.#open.pop();
    return {
      maps: [...maps, ...reached],
      warnings: [...new Set([...inherited, ...warnings.list()])],
      projects: includes.flatMap((include) => include?.set.projects ?? []),
      provenances,
    };
  }

  #include(
    source: Source,
    at: DocumentPath,
    include: NonNullable<SpaceEntry["include"]>,
    conventions: Conventions,
  ): Included {
    const { file: reference, space } = typeof include === "string" ? { file: include, space: undefined } : include;
    const file = find(source, at, reference);
    const real = realpathSync(file);
    if (this.#open.includes(real)) {
      const cycle = [...this.#open.slice(this.#open.indexOf(real)), real];
      source.fail(at, `a world file cannot include itself: ${cycle.map(shown).join(" includes ")}`);
    }
    if (this.#open.length > MAX_INCLUDE_DEPTH)
      source.fail(at, `includes are nested more than ${MAX_INCLUDE_DEPTH} deep`);
    const set = this.#maps(file, conventions);
    const map = space === undefined ? set.maps[0] : set.maps.find(({ name }) => name === space);
    if (map) return { file, set, map };
    const known = set.maps.map(({ name }) => name);
    source.fail(at, `${quote(reference)} has no space ${quote(space)}; ${suggestion(space!, known)}`);
  }

  #maps(file: string, conventions: Conventions = {}): MapSet {
    const key = JSON.stringify([realpathSync(file), conventions]);
    if (!this.#sets.has(key)) {
      const isWorld = this.#formats.formatOf(file) === "world";
      const set = isWorld
        ? this.read(Source.read(file), conventions)
        : this.#formats.readMaps(file, this.#progress, conventions);
      this.#sets.set(key, set);
    }
    return this.#sets.get(key)!;
  }

  #art(source: Source, at: DocumentPath, reference: string, warnings: string[]): SpaceMap {
    const file = find(source, at, reference);
    if (this.#formats.formatOf(file) !== "tiled") source.fail(at, `art must be a Tiled map, not ${quote(reference)}`);
    const set = this.#maps(file);
    warnings.push(...set.warnings.filter((warning) => /: (picture|tileset) "/.test(warning)));
    return set.maps[0]!;
  }

  #terrain(source: Source, name: string, { terrain }: SpaceEntry): PlacedHeightfield[] | undefined {
    if (terrain === undefined) return undefined;
    const pieces: PlacedHeightfield[] = [];
    const wanted = typeof terrain === "string" ? [{ file: terrain, x: 0, y: 0 }] : terrain;
    for (const [i, { file: reference, x, y }] of wanted.entries()) {
      const at = ["spaces", name, "terrain", ...(wanted === terrain ? [i] : [])];
      const file = find(source, at, reference);
      const heights = within(source, at, () => this.#heightsIn(file, x, y));
      const meets = (low: number, other: number, size: number): boolean =>
        low < other + size && other < low + heights.size;
      const other = pieces.find(
        (piece) => meets(x, piece.x, piece.heights.size) && meets(y, piece.y, piece.heights.size),
      );
      if (other) source.fail(at, `${quote(reference)} overlaps the terrain at (${other.x}, ${other.y})`);
      pieces.push({ x, y, heights, file });
    }
    return pieces;
  }

  #heightsIn(file: string, x: number, y: number): Heightfield {
    if (extensionOf(file) === ".oar") {
      const piece = this.#maps(file).maps[0]!.terrain?.find((each) => each.x === x && each.y === y);
      if (!piece) throw new InputError(`${shown(file)} has no terrain with its corner at (${x}, ${y})`);
      return piece.heights;
    }
    if (!this.#heights.has(file)) this.#heights.set(file, readTerrain(file, this.#progress));
    return this.#heights.get(file)!;
  }
}

function find(source: Source, at: DocumentPath, reference: string): string {
  if (isRemote(reference)) source.fail(at, `${quote(reference)} is remote and is not fetched`);
  const file = resolveFrom(source.file, reference);
  return existsSync(file) ? file : source.fail(at, `${quote(reference)} ${whyMissing(file)}`);
}

function contentsOf(source: Source): { spaces: [name: string, space: SpaceEntry][]; conventions?: Conventions } {
  const { data } = source;
  if (!isRecord(data) || !("marchland" in data || "spaces" in data)) {
    refuse(shown(source.file), `not a world file: it lacks "marchland: ${VERSION}"`);
  }
  if (Number.isInteger(data.marchland) && Number(data.marchland) > VERSION) {
    const cause = `it is a world file of version ${data.marchland}, and this Marchland reads version ${VERSION}`;
    source.fail(["marchland"], `${cause}; upgrade Marchland`);
  }
  if (isRecord(data.spaces) && Object.keys(data.spaces).length > MAX_SPACES) {
    source.fail(["spaces"], `it has more than ${MAX_SPACES} spaces, which is the limit`);
  }
  const { spaces, conventions } = validate(WORLD, data, (path, cause) => source.fail(path, cause));
  // An object would put names that look like numbers first.
  const { node } = source.nodesAlong(["spaces"]).at(-1)!;
  const names = isMap(node) ? node.items.map(keyOf) : Object.keys(spaces);
  return { spaces: names.map((name) => [name, spaces[name]!]), conventions };
}
