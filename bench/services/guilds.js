// The stored guilds. They are written directly, as their shards would write them, since a million messages would take too long.

import { fileURLToPath } from "node:url";
import { openStore } from "../../dist/adapters/store/index.js";
import { serviceId } from "../../dist/base/ids.js";
import { loadWorldFile } from "../../dist/cli/world-file.js";
import { putEntity } from "../../dist/protocol/rows/entities.js";
import {
  changeIndexRows,
  indexEntriesOf,
  indexKeyOfService,
  newServiceRecord,
} from "../../dist/protocol/rows/services.js";

export const worldFile = fileURLToPath(new URL("world.ts", import.meta.url));
export const { rules } = await loadWorldFile(worldFile);

const guildsPerCommit = 20_000;
/** No guild gets this many deposits, so the ranking stays the same. */
export const bankStep = 1000;

/** The guilds are ranked by their numbers, and the last is the richest. */
export const keyOf = (number) => `guild-${String(number).padStart(7, "0")}`;

export async function fill(folder, count) {
  const store = await openStore(folder);
  const type = rules.catalog.byName.get("guild");
  for (let first = 0; first < count; first += guildsPerCommit) {
    const changes = [];
    for (let number = first; number < Math.min(count, first + guildsPerCommit); number++) {
      const id = serviceId("guild", keyOf(number));
      const state = { ...type.state.initial(), bank: (number + 1) * bankStep };
      const indexed = indexEntriesOf(type, id, state, Infinity);
      const record = { ...newServiceRecord(id, state), started: true, indexed };
      changes.push(putEntity(record, indexKeyOfService(id), null), ...changeIndexRows(id, {}, indexed));
    }
    if ((await store.commit(changes)).length > 0) throw new Error("the store was not empty");
  }
  await store.close();
}
