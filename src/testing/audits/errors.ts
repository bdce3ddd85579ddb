import { nameIn } from "../../protocol/rows/rows.ts";
import type { Cluster } from "../simulator/cluster.ts";

const ADVICE =
  "Fix that code. A client can send any payload that fits its type, so check the payload and return early. " +
  "If the code throws on purpose, add a part of this message to the world's expectedErrors";

/** A refused spawn and a failed call of the admin object are the simulator's doing, and no mistake of the game's. */
const CAUSED_BY_FAULTS = ["its region is overloaded", "the store does not answer"];

/**
 * Reports each error that a gateway or worker logs. Whatever game code throws is logged, be it a handler, a movement, a
 * guard, a generator or a hook.
 */
export function watchErrors({ logWatchers, journal, rules }: Cluster): void {
  const expected = [...CAUSED_BY_FAULTS, ...(rules.world.options.expectedErrors ?? [])];
  logWatchers.add(({ level, message, details: { entity, key, stack } }) => {
    if (level !== "error" || expected.some((part) => message.includes(part))) return;
    // The store's audit reports dead letters.
    if (nameIn(String(key), "durable") !== null) return;
    // The code is the first subject, so that one mistake is reported once, and not for each entity.
    const subjects = [message.split(" failed")[0]!, ...(entity ? [String(entity)] : [])];
    journal.violateWithStack("error", `${message}. ${ADVICE}`, stack, subjects);
  });
}
