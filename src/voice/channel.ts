import { TIMES } from "../base/limits.ts";
import { TokenBucket } from "../base/token-bucket.ts";
import type { LiveClient } from "../client/client.ts";
import type { IceConfig } from "../game/voice.ts";
import type { ControlMessage } from "../protocol/wire/constants.ts";
import type { PeerEntry, VoiceState } from "../protocol/wire/voice.ts";

/** Peers can make this client answer them, but not so often that the gateway would take it for a flood. */
const SIGNALS_PER_SECOND = 150;

export interface VoiceChannelEvents {
  /** `group` or `peers` has changed. */
  changed(): void;
  ice(config: IceConfig | null): void;
  signal(from: string, text: string): void;
}

/** A client's side of the voice protocol, across reconnections. It needs no browser, so the simulator's bots use it too. */
export class VoiceChannel {
  joined = false;
  group: VoiceState["group"] = null;
  range = 0;
  peers: ReadonlyMap<string, PeerEntry> = new Map();
  readonly #client: LiveClient;
  readonly #events: VoiceChannelEvents;
  readonly #now: () => number;
  readonly #budget = new TokenBucket(SIGNALS_PER_SECOND, SIGNALS_PER_SECOND);
  /** The gateway has yet to be told whether this client has joined. */
  #isUnsent = false;
  #player: object;
  #lostMs = Infinity;

  constructor(client: LiveClient, now: () => number, events: VoiceChannelEvents) {
    this.#client = client;
    this.#now = now;
    this.#events = events;
    this.#player = client.me;
    const rejoin = (): void => {
      this.#isUnsent = this.joined;
      this.poll();
    };
    client.controls.add((control) => this.#take(control));
    client.onStatus(rejoin);
    client.onWorld(rejoin);
  }

  /** Whether `poll` has nothing more to do until the next `setJoined`. */
  get isIdle(): boolean {
    return !this.joined && (!this.#isUnsent || this.#client.status === "closed");
  }

  setJoined(joined: boolean): void {
    if (joined === this.joined) return;
    this.joined = joined;
    this.#isUnsent = true;
    this.#lostMs = Infinity;
    this.#endCalls();
    this.poll();
  }

  /** Returns false if the signal could not be sent now. */
  signal(to: string, text: string): boolean {
    return this.#budget.afford(1, this.#now()) && this.#client.ask({ signal: [to, text] });
  }

  /** Call it several times a second. */
  poll(): void {
    const { status, stalled, me } = this.#client;
    const isLost = status !== "connected" || stalled;
    this.#lostMs = isLost ? Math.min(this.#lostMs, this.#now()) : Infinity;
    // Without the server, nobody would end a call that is no longer allowed.
    if (status === "closed" || me !== this.#player || this.#now() - this.#lostMs > TIMES.voiceGraceMs) {
      this.#player = me;
      this.#isUnsent ||= this.joined;
      this.#endCalls();
    }
    if (this.#isUnsent && !isLost) this.#isUnsent = !this.#client.ask({ voice: this.joined && [...this.peers.keys()] });
  }

  #take({ voice, ice, signal }: ControlMessage): void {
    // The gateway does not repeat these after `leave` and `join`.
    if (ice !== undefined) this.#events.ice(ice);
    if (!this.joined) return;
    if (signal) this.#events.signal(...signal);
    if (!voice) return;
    const peers = voice.peers.flatMap((entry): PeerEntry[] => {
      const old = this.peers.get(entry.id);
      if (!entry.pending) return [entry];
      return old ? [{ ...old, send: old.send && entry.send, hear: old.hear && entry.hear, pending: true }] : [];
    });
    this.peers = new Map(peers.map((entry) => [entry.id, entry]));
    this.group = voice.group;
    this.range = voice.range;
    this.#events.changed();
  }

  #endCalls(): void {
    if (this.peers.size === 0 && !this.group) return;
    this.peers = new Map();
    this.group = null;
    this.#events.changed();
  }
}
