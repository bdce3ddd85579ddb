// Each deploy of a changed definition adds a *revision* to the world's row. The row of an entity, a service or a durable
// message says which revision wrote it. A large field's log and a timer's payload go by the row of their entity.

import type { Change, Row } from "../../ports/store.ts";
import type { Descriptor } from "../../schema/field.ts";
import { indexKeyOf, nameIn } from "./rows.ts";

/** A type together with its default and its former names, which a row that is several revisions behind still needs. */
export type StoredType = Descriptor & { readonly initial?: unknown; readonly was?: readonly string[] };

export type TypeKind = "player" | "persistent" | "transient" | "service";

/** Hashes of what decides which region has a point, and of what decides where an entity can stand. */
export interface SpaceHashes {
  readonly grid: string;
  readonly ground: string;
}

export interface Revision {
  readonly digest: string;
  /** How many migrations the game listed. */
  readonly migrations: number;
  /** The definition is that of an earlier revision. What it lacks is hidden, and needs no migration. */
  readonly isRollback: boolean;
  readonly kinds: Readonly<Record<string, TypeKind>>;
  /** As `type.field`. */
  readonly indexes: readonly string[];
  /** By path, the types that differ from those of the revision before. Null for one that is gone. */
  readonly types: Readonly<Record<string, StoredType | null>>;
  /** Null for a store of format 2, which does not record them. */
  readonly spaces: Readonly<Record<string, SpaceHashes>> | null;
}

export interface Revised {
  /** The index of the revision that wrote it. A row without one is of the first. */
  readonly revision?: number;
}

/** The row that says how far the background migration has got. */
export const SWEEP_KEY = "migration";

export interface SweepRecord {
  /** The revision that rows are being brought to, and the latest for which that was finished. */
  readonly revision: number;
  readonly finished: number;
  /** The key of the last row that has been looked at, or null once all have. */
  readonly after: string | null;
  readonly failures: number;
}

/** A dead letter is kept as it was written. */
export function hasRevision({ key, indexKey }: Pick<Row, "key" | "indexKey">): boolean {
  return nameIn(key, "entity") !== null || (nameIn(key, "durable") !== null && indexKey !== indexKeyOf.deadLetters);
}

export function revisionOf({ value }: Pick<Row, "value">): number {
  return (value as Revised).revision ?? 0;
}

/** Gives the revision to each row that does not name one. */
export function withRevision(changes: readonly Change[], revision: number): readonly Change[] {
  if (revision === 0) return changes;
  return changes.map((change) => {
    const { key, put } = change;
    if (!put || !hasRevision({ key, indexKey: put.indexKey }) || (put.value as Revised).revision !== undefined)
      return change;
    return { ...change, put: { ...put, value: { ...(put.value as object), revision } } };
  });
}

/** A row that exists but does not fit the game, because its migration has failed or its type is hidden. */
export interface UnmigratedRow extends Row {
  readonly reason: string;
  readonly isHidden: boolean;
}

/** The state and the payloads of such a row must not be used. */
export function isUnmigrated(row: Row | undefined): boolean {
  return row !== undefined && "reason" in row;
}
