import { InputError, oneLine, quote } from "../base/errors.ts";
import { type Row, removeRow } from "../ports/store.ts";
import { type DurableRecord, indexKeyOf } from "../protocol/rows/rows.ts";
import { toJson } from "../server/admin/json.ts";
import { withStoredWorld } from "./stored-world.ts";

interface DeadLettersFlags {
  readonly delete?: readonly string[];
  readonly json?: boolean;
}

/** Deletes the dead letters that are named, and lists the rest, oldest first. */
export function deadLettersCommand(where: string, { delete: keys = [], json }: DeadLettersFlags): Promise<void> {
  return withStoredWorld(where, async (store) => {
    const rows = (await store.list([indexKeyOf.deadLetters])) as Row<DurableRecord>[];
    const unknown = keys.find((key) => !rows.some((row) => row.key === key));
    if (unknown !== undefined) throw new InputError(`there is no dead letter ${quote(unknown)}. Nothing was deleted`);
    const doomed = rows.filter(({ key }) => keys.includes(key));
    const conflicts = doomed.length > 0 ? await store.commit(doomed.map(removeRow)) : [];
    if (conflicts.length > 0) throw new InputError(`${conflicts[0]} has just been deleted. Nothing else was`);
    const letters = rows
      .flatMap(({ key, value }) => (keys.includes(key) ? [] : value))
      .sort((a, b) => a.diedMs! - b.diedMs!)
      .map(({ key, diedMs, from, to, name, payload, reason }) => {
        return { key, time: new Date(diedMs!).toISOString(), from, to, name, payload, reason };
      });
    if (json) return console.log(toJson({ deadLetters: letters }));
    for (const { key, time, from, to, name, payload, reason } of letters) {
      console.log(oneLine(`${key}  ${time}  ${name} ${toJson(payload)} from ${from} to ${to}: ${reason}`));
    }
    console.log(`${letters.length} dead letter${letters.length === 1 ? "" : "s"}`);
  });
}
