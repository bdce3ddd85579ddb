import type { Id } from "../base/ids.ts";
import type { TimerQueue } from "../base/timer-queue.ts";
import type { Rules } from "../game/rules.ts";
import type { Host } from "../ports/host.ts";
import type { StoreClient } from "../ports/store-client.ts";
import type { PacketWriter } from "../protocol/cluster/packet-writer.ts";

/** What every part of a member is built on. `MemberContext` provides it. */
export interface MemberBase {
  /** The member's address on the bus. */
  readonly address: string;
  readonly rules: Rules;
  readonly host: Host;
  readonly store: StoreClient;
  readonly timers: TimerQueue;
  readonly packets: PacketWriter;
  /** Makes an id that has never been used. */
  readonly mint: (prefix: string) => Id;
}
