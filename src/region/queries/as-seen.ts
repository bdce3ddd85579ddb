// Lag compensation: the tick at which a handler's queries see other entities.

import { InputError, quote } from "../../base/errors.ts";
import type { Call } from "../../shard/handlers/call.ts";
import type { Region } from "../region.ts";

/**
 * The tick, which need not be whole, at which the player saw the others when it sent the handler's command. Null if
 * the query should see them as usual. The limit counts from now, so no delay on the way can add to it.
 */
export function seenTickOf({ tick, space, context }: Region, { seenTick }: Call, asSeen: unknown): number | null {
  if (asSeen === undefined || asSeen === false) return null;
  if (asSeen !== true) throw new InputError(`asSeen must be true or false, not ${quote(asSeen)}`);
  if (seenTick === undefined || space.rewindSeconds === 0) return null;
  const usual = tick - 1;
  return seenTick < usual ? Math.max(seenTick, usual - space.rewindSeconds * context.rules.catalog.tickRate) : null;
}
