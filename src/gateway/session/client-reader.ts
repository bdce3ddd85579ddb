import { messageOf } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { TokenBucket } from "../../base/token-bucket.ts";
import type { Socket } from "../../ports/host.ts";
import type { CloseName, Question } from "../../protocol/wire/constants.ts";
import type { GatewayContext } from "../context.ts";
import type { Channel, ChannelOwner } from "../udp/datagrams.ts";
import type { VoiceClient } from "../voice/voice-session.ts";
import type { ProfileClient } from "./profile-lookups.ts";

interface Sender extends ChannelOwner, ProfileClient, VoiceClient {
  close(code: CloseName, reason: string): void;
}

/** Meters and reads what a client sends after its welcome, and closes its connection for anything invalid. */
export class ClientReader {
  readonly #context: GatewayContext;
  readonly #sender: Sender;
  readonly #socket: Socket;
  readonly #frames = new TokenBucket(LIMITS.clientFramesPerSecond, LIMITS.clientFramesPerSecond);
  readonly #bytes = new TokenBucket(LIMITS.clientBytesPerSecond, LIMITS.clientBurstBytes);
  #lastChannel: Channel | null = null;

  constructor(context: GatewayContext, sender: Sender, socket: Socket) {
    this.#context = context;
    this.#sender = sender;
    this.#socket = socket;
  }

  datagram(bytes: Uint8Array): void {
    this.#context.member.host.count("datagrams_received");
    if (bytes.length > LIMITS.datagramBytes) this.#sender.close("bad_frame", "a datagram is too large");
    else this.frame(bytes, "readRepeated");
  }

  frame(frame: string | Uint8Array, read: "read" | "readRepeated" = "read"): void {
    const { host, rules } = this.#context.member;
    const sender = this.#sender;
    const steadyMs = host.steady();
    host.count("bytes_received", frame.length);
    try {
      if (!this.#frames.spend(1, steadyMs)) sender.close("flooding", "too many frames a second");
      else if (!this.#bytes.spend(frame.length, steadyMs)) sender.close("flooding", "too many bytes a second");
      else if (typeof frame === "string") this.#answer(JSON.parse(frame) ?? {});
      else if (!sender.session) sender.close("bad_frame", "a portal can send no commands");
      else if (!sender.session.commands[read](frame, host.now(), rules.catalog.tickMs))
        sender.close("flooding", "too many unconfirmed commands");
    } catch (error) {
      sender.close("bad_frame", messageOf(error));
    }
  }

  #answer({ profiles, udp, walls, extrapolates, ping, reportSteps, voice, signal }: Question): void {
    const { profileLookups, datagrams, calls } = this.#context;
    const { session } = this.#sender;
    if (Array.isArray(profiles)) profileLookups.ask(this.#sender, profiles);
    else if (ping) this.#sender.tell({ pong: true });
    else if (signal && session) calls?.signal(this.#sender, signal);
    else if (voice === false && session) calls?.leave(this.#sender);
    else if (voice && session && calls) calls.join(this.#sender, voice);
    else if (voice && session) this.#sender.tell({ voice: { group: null, range: 0, peers: [] } });
    else if (reportSteps && session) session.wantsStepReports = true;
    else if (walls && session) session.surroundings.streamWalls();
    else if (typeof extrapolates === "boolean" && session) session.frames.extrapolates = extrapolates;
    else if (typeof udp !== "string" || !session) throw new RangeError("that is no known control message");
    else this.#lastChannel = datagrams.offer(this.#sender, this.#socket, udp, this.#lastChannel);
  }
}
