import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { EntityType } from "../../game/catalog.ts";
import { type Rules, seedOf } from "../../game/rules.ts";
import { RevisionHistory } from "../../member/migration/history.ts";
import { type StoredShape, shapeOf, withRenamesUndone } from "../../member/migration/shape.ts";
import type { Revision, SpaceHashes, StoredType, TypeKind } from "../../protocol/rows/revisions.ts";
import type { Space } from "../../space/space.ts";
import { isSameDefinition } from "./format.ts";

/** The history, with one more revision for these rules. */
export function withNewRevision(history: RevisionHistory, rules: Rules): RevisionHistory {
  const { catalog, atlas, digest, world } = rules;
  const before = history.shapes.at(-1) ?? {};
  const earlier = history.revisions.findLastIndex((revision) => isSameDefinition(revision.digest, digest));
  const isRollback = earlier >= 0;
  const typesSince = (path: string): StoredType[] =>
    history.shapes.slice(earlier + 1).flatMap((shape) => shape[path] ?? []);
  const types: Record<string, Revision["types"][string]> = {};
  for (const path of Object.keys(before)) types[path] = null;
  for (const [path, own] of Object.entries(shapeOf(catalog))) {
    const type = isRollback ? withRenamesUndone(own, typesSince(path)) : own;
    if (isDeepStrictEqual(type, before[path])) delete types[path];
    else types[path] = type;
  }
  const revision: Revision = {
    digest,
    migrations: world.options.migrations?.length ?? 0,
    isRollback,
    kinds: Object.fromEntries(catalog.types.map((type) => [type.name, kindOf(type)])),
    indexes: catalog.types.flatMap(({ name, indexes }) => indexes.map((field) => `${name}.${field}`)),
    types,
    spaces: Object.fromEntries(Array.from(atlas.spaces, ([name, space]) => [name, hashesOf(space)])),
  };
  return new RevisionHistory([...history.revisions, revision]);
}

/** The one revision of a store of format 2, which records only the types of its values. */
export function firstRevision(digest: string, migrations: number, types: StoredShape): Revision {
  return { digest, migrations, isRollback: false, kinds: {}, indexes: [], types, spaces: null };
}

/** The names of the entity types that any revision has had, other than players and services. */
export function placedTypes({ revisions, shapes }: RevisionHistory): Set<string> {
  const kinds: Record<string, TypeKind> = Object.assign({}, ...revisions.map((revision) => revision.kinds));
  const names = shapes.flatMap(Object.keys).map((path) => path.split(".")[0]!);
  return new Set(names.filter((name) => kinds[name] !== "player" && kinds[name] !== "service"));
}

function kindOf({ isService, player, stored }: EntityType): TypeKind {
  if (isService) return "service";
  if (player) return "player";
  return stored ? "persistent" : "transient";
}

function hashesOf({ grid, map, isTemplate }: Space): SpaceHashes {
  const hash = (value: unknown): string =>
    createHash("sha256").update(JSON.stringify(value)).digest("base64").slice(0, 12);
  const area = [
    isTemplate,
    map.bounds,
    grid.regions?.map(({ box }) => box),
    map.rooms && [seedOf(map.rooms), map.rooms.extent],
  ];
  return { grid: hash([grid.unit, area]), ground: hash([map.walls, area]) };
}
