// A restore takes many commits. Until the last, a marker stands in place of the world's own row. Every server reads that
// row first and makes its commits depend on it, so not even one that had already opened the store can start on it.
import { randomUUID } from "node:crypto";
import { InputError } from "../../base/errors.ts";
import type { Row, Store } from "../../ports/store.ts";
import { indexKeyOf, WORLD_KEY } from "../../protocol/rows/rows.ts";

/** Above the store format of any release, so every release refuses it. */
const FORMAT = 999_999;

/** Each marker has its own version, so a restore that begins later stops an earlier one that is still running. */
export function newRestoreMarker(): Omit<Row, "key"> {
  return { indexKey: indexKeyOf.world, version: randomUUID(), value: { format: FORMAT } };
}

export async function readRestoreMarker(store: Store): Promise<Row | undefined> {
  const [row] = await store.read([WORLD_KEY]);
  return (row?.value as { format?: unknown } | null | undefined)?.format === FORMAT ? row : undefined;
}

export async function checkNotRestoring(store: Store, name: string): Promise<void> {
  if (!(await readRestoreMarker(store))) return;
  throw new InputError(
    `${name} holds a restore that has not finished. Wait for it, or run "marchland restore" again if it has stopped.`,
  );
}
