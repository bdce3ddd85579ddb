import type { Id } from "../../base/ids.ts";
import { START_MESSAGE } from "../../game/services.ts";
import type { Change } from "../../ports/store.ts";
import { AT_ONCE, putAlarm } from "../../protocol/rows/alarms.ts";
import { indexKeyOf, keyOf } from "../../protocol/rows/rows.ts";
import { homeShardOf } from "../../protocol/rows/services.ts";
import { adminMessage, insertMessage } from "../admin/send.ts";

/** Only a service's shard may write its row, so each service gets a durable message, and an alarm wakes its shard. */
export function startServices(ids: readonly Id[], mint: (prefix: string) => Id): Change[] {
  return ids.flatMap((id) => {
    const [shard, message] = [homeShardOf(id)!, adminMessage(keyOf.durable(mint("mail")), id, START_MESSAGE, {})];
    return [
      insertMessage(message, indexKeyOf.outbox(shard)),
      putAlarm(mint("alarm"), AT_ONCE, { region: shard, keys: [message.key] }),
    ];
  });
}
