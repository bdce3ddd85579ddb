import type { TimerQueue } from "../base/timer-queue.ts";
import type { Rules } from "../game/rules.ts";
import type { Host } from "../ports/host.ts";
import type { PacketWriter } from "../protocol/cluster/packet-writer.ts";

/** What the feed uses of its gateway or worker. */
export interface FeedContext {
  readonly address: string;
  readonly rules: Rules;
  readonly host: Host;
  readonly timers: TimerQueue;
  readonly packets: PacketWriter;
}
