import { createHash } from "node:crypto";
import Flatbush from "flatbush";
import type { Id } from "../base/ids.ts";
import { placeEntities, type Spawn, spawnsOf } from "../cluster/populate.ts";
import { encode } from "../ports/encoding.ts";
import type { Change } from "../ports/store.ts";
import type { Rules } from "../world/rules.ts";

/** A spawn of `populate` as the store remembers it: a hash of its options, and its point if it names one. */
type Mark = readonly [hash: string, x: number, y: number];

/** The spawns of one type in one space that have happened: those that `populate` last asked for, and those it has dropped. */
interface Placed {
  readonly listed: readonly Mark[];
  readonly dropped: readonly Mark[];
}

/** By `space#type`. Store format 2 has only the number of spawns. */
export type Populated = Readonly<Record<string, Placed | number>>;

/** Runs the game's `populate`, and gives rows for the spawns that have not happened yet. */
export function populateWorld(
  rules: Rules,
  earlier: Populated,
  mint: (prefix: string) => Id,
): { changes: Change[]; populated: Populated } {
  const groups = new Map(Object.keys(earlier).map((key): [string, Spawn[]] => [key, []]));
  for (const space of rules.atlas.spaces.values()) {
    for (const spawn of space.isTemplate ? [] : spawnsOf(rules, space)) {
      const key = `${space.name}#${spawn.type}`;
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)!.push(spawn);
    }
  }
  const populated: Record<string, Placed | number> = {};
  const records = [...groups].flatMap(([key, spawns]) => {
    const marks = spawns.map(markOf);
    const before = earlier[key] ?? 0;
    const placed = typeof before === "number" ? { listed: marks.slice(0, before), dropped: [] } : before;
    const { fresh, dropped } = compare(marks, placed);
    // A count can be turned into marks only by the spawns that it counted.
    populated[key] = typeof before === "number" && before > marks.length ? before : { listed: marks, dropped };
    return fresh.map((index) => spawns[index]!.make(mint(spawns[index]!.type)));
  });
  return { changes: placeEntities(rules, records, mint), populated };
}

function markOf({ options }: Spawn): Mark {
  const { x = 0, y = 0 } = Object(options.at) as { x?: number; y?: number };
  return [createHash("sha256").update(encode(options)).digest("base64").slice(0, 12), x, y];
}

/**
 * Says which of the marks are new, by index. A spawn that has gone from the list while another has come was edited or
 * moved, and the nearest one is taken for it. So no change to `populate` doubles an entity.
 */
function compare(marks: readonly Mark[], placed: Placed): { fresh: number[]; dropped: Mark[] } {
  const fresh = new Set(marks.keys());
  const unmatched = (old: readonly Mark[], keyOf: (mark: Mark) => string): Mark[] => {
    const byKey = new Map<string, number[]>();
    for (const index of [...fresh].reverse()) {
      const key = keyOf(marks[index]!);
      if (!byKey.has(key)) byKey.set(key, []);
      byKey.get(key)!.push(index);
    }
    return old.filter((mark) => !fresh.delete(byKey.get(keyOf(mark))?.pop() ?? -1));
  };
  const changed = unmatched(placed.listed, ([hash]) => hash);
  const dropped = unmatched(placed.dropped, ([hash]) => hash);
  const moved = unmatched(changed, ([, x, y]) => `${x} ${y}`);
  if (fresh.size === 0) return { fresh: [], dropped: [...dropped, ...moved] };
  const candidates = [...fresh];
  const index = new Flatbush(candidates.length);
  for (const at of candidates) index.add(marks[at]![1], marks[at]![2]);
  index.finish();
  for (const mark of moved) {
    const [nearest] =
      fresh.size > 0 ? index.neighbors(mark[1], mark[2], 1, Infinity, (at) => fresh.has(candidates[at]!)) : [];
    if (nearest === undefined) dropped.push(mark);
    else fresh.delete(candidates[nearest]!);
  }
  return { fresh: [...fresh], dropped };
}
