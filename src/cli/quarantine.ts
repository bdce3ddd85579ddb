import { InputError, oneLine, quote } from "../base/errors.ts";
import { byKey, type Row, removeRow } from "../ports/store.ts";
import { describeCalls, type HangsRecord, quarantinedBy } from "../protocol/rows/hangs.ts";
import { indexKeyOf } from "../protocol/rows/rows.ts";
import { withStoredWorld } from "./stored-world.ts";

interface QuarantineFlags {
  readonly release?: readonly string[];
  readonly json?: boolean;
}

/** Releases the handlers that are named, and lists what is still quarantined. */
export function quarantineCommand(where: string, { release = [], json }: QuarantineFlags): Promise<void> {
  return withStoredWorld(where, async (store) => {
    const rows = (await store.list([indexKeyOf.hangs])).sort(byKey) as Row<HangsRecord>[];
    const unknown = release.find((name) => !rows.some(({ value }) => value.handler === name));
    if (unknown !== undefined) throw new InputError(`${quote(unknown)} is not quarantined. Nothing was released`);
    const released = rows.filter(({ value }) => release.includes(value.handler));
    const conflicts = released.length > 0 ? await store.commit(released.map(removeRow)) : [];
    if (conflicts.length > 0) throw new InputError("the quarantine has just changed. Nothing was released");
    const entries = rows
      .filter((row) => !released.includes(row))
      .flatMap(({ value }) =>
        quarantinedBy(value).map((calls) => ({
          handler: value.handler,
          calls,
          time: new Date(calls.ms).toISOString(),
        })),
      );
    if (json) {
      const quarantined = entries.map(({ handler, calls, time }) => {
        return { handler, entity: calls.subject || null, message: calls.message || null, time };
      });
      return console.log(JSON.stringify({ quarantined }));
    }
    for (const { handler, calls, time } of entries)
      console.log(oneLine(`${handler}  ${time}  for ${describeCalls(calls)}`));
    console.log(`${entries.length} quarantined`);
  });
}
