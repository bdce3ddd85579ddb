import { Writer } from "../../base/bytes.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import type { TimerQueue } from "../../base/timer-queue.ts";
import type { Host, Socket } from "../../ports/host.ts";
import type { Peer } from "../../ports/peer.ts";
import { type ControlMessage, SECTION } from "../../protocol/wire/constants.ts";
import type { Session } from "../session/session.ts";
import type { Round } from "../snapshot/round.ts";
import { Poses } from "./poses.ts";

/** A connection, as its channel needs it. */
export interface ChannelOwner {
  readonly session: Session | null;
  tell(message: ControlMessage): void;
  datagram(bytes: Uint8Array): void;
}

/** One client's datagram channel. Datagrams only repeat the client's state frames, which remain authoritative. */
export class Channel {
  readonly offeredMs: number;
  peer: Peer | null = null;
  answered = false;
  /** A datagram has come since the last one was sent. */
  owed = false;
  sentMs = 0;
  /** The state frames sent since the answer, the number of the last that had a reset, and the last one's tick. */
  frames = 0;
  resetFrame = 0;
  tick = 0;

  constructor(offeredMs: number) {
    this.offeredMs = offeredMs;
  }
}

/** The datagram channels of one gateway. */
export class DatagramChannels {
  readonly #host: Host;
  readonly #timers: TimerQueue;
  readonly #channels = new Map<ChannelOwner, Channel>();
  /** Those whose client has yet to send a datagram. */
  readonly #halfOpen = new Set<ChannelOwner>();
  readonly #poses = new Poses();
  readonly #out = new Writer(LIMITS.datagramBytes);

  constructor(host: Host, timers: TimerQueue) {
    this.#timers = timers;
    this.#host = host;
  }

  /** How many are open. */
  get size(): number {
    return this.#channels.size - this.#halfOpen.size;
  }

  /** Answers an offer, now or later. The channel that it gives takes the place of `last`, the owner's earlier one. */
  offer(owner: ChannelOwner, socket: Socket, offer: string, last: Channel | null): Channel {
    const steadyMs = this.#host.steady();
    this.close(owner);
    const hasty = last !== null && steadyMs - last.offeredMs < TIMES.offerMs;
    const channel = new Channel(hasty ? last.offeredMs : steadyMs);
    if (socket.answer && !hasty && this.#halfOpen.size < LIMITS.halfOpenChannels) {
      channel.peer = socket.answer(offer, {
        described: (answer) => {
          channel.answered = true;
          owner.tell({ udp: answer });
        },
        message: (bytes) => {
          this.#halfOpen.delete(owner);
          channel.owed = true;
          owner.datagram(bytes);
        },
        closed: () => this.#end(owner),
      });
    }
    if (channel.peer) {
      this.#channels.set(owner, channel);
      this.#halfOpen.add(owner);
      this.#timers.after(TIMES.halfOpenMs, () => {
        if (this.#channels.get(owner) === channel && this.#halfOpen.has(owner)) this.#end(owner);
      });
    } else {
      this.#host.count("channels_failed");
      owner.tell({ udp: null });
    }
    return channel;
  }

  close(owner: ChannelOwner): void {
    this.#channels.get(owner)?.peer?.close();
    this.#channels.delete(owner);
    this.#halfOpen.delete(owner);
  }

  /** Counts a state frame that has been sent on the owner's WebSocket. `sections` is the frame's first byte. */
  frameSent(owner: ChannelOwner, sections: number, tick: number): void {
    const channel = this.#channels.get(owner);
    if (!channel?.answered) return;
    channel.frames++;
    channel.tick = tick;
    if (sections & SECTION.reset) channel.resetFrame = channel.frames;
  }

  /** Sends the round's datagrams. Call it after the round's frames have been sent. */
  send(round: Round, steadyMs: number): void {
    for (const [owner, channel] of this.#channels) {
      if (!this.#halfOpen.has(owner)) this.#send(owner.session!, channel, round, steadyMs);
    }
  }

  #send({ frames, commands }: Session, channel: Channel, round: Round, steadyMs: number): void {
    const out = this.#out;
    out.length = 0;
    out.uint(commands.received);
    out.uint(channel.frames);
    out.uint(channel.resetFrame);
    out.uint(channel.tick);
    const header = out.length;
    // While a client's frames are being skipped its list is stale, and may name rows that others have taken.
    if (!frames.needsReset) this.#poses.write(out, round, frames.interestSet);
    if (out.length === header && !channel.owed && steadyMs - channel.sentMs < TIMES.idleChannelMs) return;
    channel.owed = false;
    channel.sentMs = steadyMs;
    channel.peer!.send(out.buffer.subarray(0, out.length));
    this.#host.count("datagrams_sent");
  }

  #end(owner: ChannelOwner): void {
    if (this.#halfOpen.has(owner)) this.#host.count("channels_failed");
    this.close(owner);
    owner.tell({ udp: null });
  }
}
