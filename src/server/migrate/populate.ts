import { createHash } from "node:crypto";
import Flatbush from "flatbush";
import { InputError } from "../../base/errors.ts";
import { type Id, typeOfId } from "../../base/ids.ts";
import type { Rules } from "../../game/rules.ts";
import { forEachSpawn, placeEntities, type Spawn } from "../../member/populate.ts";
import { encode } from "../../ports/encoding.ts";
import type { Change } from "../../ports/store.ts";

/** A spawn of `populate` as the store remembers it: a hash of its options, and its point if it names one. */
type Fingerprint = readonly [hash: string, x: number, y: number];

/**
 * An entity that `populate` has placed. `first` is the spawn that made it. `latest` is the spawn in today's code that
 * matches it, or null if there is none.
 */
interface Placement {
  /** Older stores lack it. */
  readonly id?: Id;
  readonly first: Fingerprint;
  readonly latest: Fingerprint | null;
}

/** By `space#type`. Store format 2 has only the number of spawns. */
export type Populated = Readonly<Record<string, readonly Placement[] | number>>;

/** Runs the game's `populate`, and gives rows for the spawns that have not happened yet. */
export function populateWorld(
  rules: Rules,
  earlier: Populated,
  mint: (prefix: string) => Id,
): { changes: Change[]; populated: Populated; warnings: string[] } {
  const groups = new Map(Object.keys(earlier).map((key): [string, Id[]] => [key, []]));
  /** A spawn that has the hash of a placement is not new, so its options, which may be large, are not kept. */
  const mayBeNew = new Map<Id, Spawn>();
  const unmatched = new Map<string, number>();
  for (const [key, placed] of Object.entries(earlier)) {
    for (const { first } of typeof placed === "number" ? [] : placed)
      unmatched.set(`${key} ${first[0]}`, (unmatched.get(`${key} ${first[0]}`) ?? 0) + 1);
  }
  const fingerprintsById = new Map<string, Fingerprint>();
  for (const space of rules.atlas.spaces.values()) {
    if (space.isTemplate) continue;
    forEachSpawn(rules, space, mint, (spawn) => {
      const fingerprint = fingerprintOf(spawn, fingerprintsById);
      fingerprintsById.set(spawn.id, fingerprint);
      const key = `${space.name}#${spawn.type}`;
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)!.push(spawn.id);
      const left = unmatched.get(`${key} ${fingerprint[0]}`) ?? 0;
      if (left > 0) unmatched.set(`${key} ${fingerprint[0]}`, left - 1);
      else mayBeNew.set(spawn.id, spawn);
    });
  }
  const populated: Record<string, Populated[string]> = {};
  const warnings: string[] = [];
  // Whether a spawn is new is known only once `populate` has returned, so every spawn was given a new id.
  const existing = new Map<string, Placement>();
  const newSpawns = [...groups].flatMap(([key, ids]) => {
    const fingerprints = ids.map((id) => fingerprintsById.get(id)!);
    const before = earlier[key] ?? 0;
    const placed =
      typeof before === "number" ? fingerprints.slice(0, before).map((first) => ({ first, latest: first })) : before;
    const { fresh, matches, moved } = compare(fingerprints, placed);
    for (const [placement, index] of matches) existing.set(ids[index]!, placement);
    const placements = [
      ...placed.map((each) => ({ ...each, latest: matches.has(each) ? fingerprints[matches.get(each)!]! : null })),
      ...fresh.map((index) => ({ id: ids[index]!, first: fingerprints[index]!, latest: fingerprints[index]! })),
    ];
    if (moved > 0)
      warnings.push(
        `populate has moved ${moved} of the spawns of ${key}. Their entities exist, and stay where they are`,
      );
    // Format 2's count can be converted only when the game still has all the spawns that were counted.
    populated[key] = typeof before === "number" && before > fingerprints.length ? before : placements;
    return fresh.map((index) => mayBeNew.get(ids[index]!)!);
  });
  const records = newSpawns.map((spawn) => spawn.make(withExistingIds(spawn, existing)));
  return { changes: placeEntities(rules, records, mint), populated, warnings };
}

function withExistingIds({ type, options }: Spawn, existing: ReadonlyMap<string, Placement>): Spawn["options"] {
  return replaceStrings(options, (text) => {
    const { id } = existing.get(text) ?? { id: text };
    if (id !== undefined) return id;
    throw new InputError(
      `populate gives a new ${type} the id of a ${typeOfId(text)} that an older version of Marchland placed without ` +
        `recording its id. Let the ${type} find it with me.nearest instead. The data is unchanged.`,
    );
  });
}

/** A copy of a value in which each string, also a key of a map, has been through `replace`. */
function replaceStrings<T>(value: T, replace: (text: string) => string): T {
  const within = <Part>(part: Part): Part => replaceStrings(part, replace);
  if (typeof value === "string") return replace(value) as T;
  if (Array.isArray(value)) return value.map(within) as T;
  if (value instanceof Map) return new Map(Array.from(value, within)) as T;
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, within(part)])) as T;
}

/** The ids of earlier spawns differ at each start, so their hashes stand for them. */
function fingerprintOf(spawn: Spawn, earlier: ReadonlyMap<string, Fingerprint>): Fingerprint {
  const options = replaceStrings(spawn.options, (text) => earlier.get(text)?.[0] ?? text);
  const { x = 0, y = 0 } = Object(options.at) as { x?: number; y?: number };
  return [createHash("sha256").update(encode(options)).digest("base64").slice(0, 12), x, y];
}

/**
 * Finds the spawns that are new, and the spawn of each placement, by index. If one spawn has left the list since the last start and another has
 * appeared, the spawn was probably edited or moved. The nearest new spawn is then taken to be the same one.
 */
function compare(
  fingerprints: readonly Fingerprint[],
  placed: readonly Placement[],
): { fresh: number[]; matches: Map<Placement, number>; moved: number } {
  const fresh = new Set(fingerprints.keys());
  const matches = new Map<Placement, number>();
  const match = (placement: Placement, index: number | undefined): void => {
    if (index !== undefined && fresh.delete(index)) matches.set(placement, index);
  };
  const matchBy = (which: "first" | "latest", keyOf: (mark: Fingerprint) => string): void => {
    const byKey = new Map<string, number[]>();
    for (const index of [...fresh].reverse()) {
      const key = keyOf(fingerprints[index]!);
      if (!byKey.has(key)) byKey.set(key, []);
      byKey.get(key)!.push(index);
    }
    for (const each of placed) if (each[which] && !matches.has(each)) match(each, byKey.get(keyOf(each[which]))?.pop());
  };
  matchBy("first", ([hash]) => hash);
  matchBy("latest", ([hash]) => hash);
  matchBy("latest", ([, x, y]) => `${x} ${y}`);
  const unmoved = matches.size;
  if (fresh.size > 0) {
    const candidates = [...fresh];
    const index = new Flatbush(candidates.length);
    for (const at of candidates) index.add(fingerprints[at]![1], fingerprints[at]![2]);
    index.finish();
    for (const each of placed) {
      if (!each.latest || matches.has(each) || fresh.size === 0) continue;
      const [nearest] = index.neighbors(each.latest[1], each.latest[2], 1, Infinity, (at) =>
        fresh.has(candidates[at]!),
      );
      match(each, candidates[nearest!]);
    }
  }
  return { fresh: [...fresh], matches, moved: matches.size - unmoved };
}
