import { randomUUID } from "node:crypto";
import { openStore } from "../../adapters/store/index.ts";
import type { Change, Row } from "../../ports/store.ts";
import { addHangs, type HangsRecord, removeHang } from "../../protocol/rows/hangs.ts";
import { keyOf } from "../../protocol/rows/rows.ts";

export function recordHang(where: string, record: HangsRecord): Promise<void> {
  return update(where, record.handler, (row) => addHangs(row, record, randomUUID()));
}

export function retractHang(where: string, { handler, hangs }: HangsRecord): Promise<void> {
  return update(where, handler, (row) => row && removeHang(row, hangs[0]!, randomUUID()));
}

/** It opens the store for itself, because the main thread's connections stand still. */
async function update(
  where: string,
  handler: string,
  changeOf: (row: Row | undefined) => Change | undefined,
): Promise<void> {
  const store = await openStore(where, { existing: true });
  try {
    for (;;) {
      const [row] = await store.read([keyOf.hangs(handler)]);
      const change = changeOf(row);
      if (!change || (await store.commit([change])).length === 0) return;
    }
  } finally {
    await store.close();
  }
}
