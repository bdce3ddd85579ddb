import { TokenBucket } from "../base/token-bucket.ts";

/** What a peer may send. Each line is work for this page, and each candidate makes the browser contact an address. */
const LINES = { perSecond: 20, burst: 200 };
/** A description or a request for a restart counts as this many lines, since it may gather candidates again. */
const NEGOTIATION_LINES = 10;

const TRACK_KINDS = ["audio", "video"] as const;
export type TrackKind = (typeof TRACK_KINDS)[number];
export type Tracks = Readonly<Record<TrackKind, MediaStreamTrack | null>>;
export const NO_TRACKS: Tracks = { audio: null, video: null };

/** What two peers tell each other, as one line of JSON. */
export interface PeerMessage {
  readonly sdp?: string;
  readonly candidate?: RTCIceCandidateInit;
  /** Asks the offerer for an ICE restart. */
  readonly restart?: true;
  /** Which tracks the sender is sending. */
  readonly media?: Readonly<Record<TrackKind, boolean>>;
}

/** The game's ICE servers. Connections restart ICE at `renewAtMs`, when their credentials are about to expire. */
export interface IceSettings {
  readonly configuration: RTCConfiguration;
  readonly renewAtMs: number;
}

/**
 * One `RTCPeerConnection`. One end makes every offer, so offers never collide. Both tracks are negotiated at the start,
 * in both directions, so neither a device nor a permission that changes needs another offer.
 */
export class PeerConnection {
  readonly rtc: RTCPeerConnection;
  /** Negotiation has thrown, the peer has sent too much, or ICE has found no address, as when TURN refuses this end. */
  isBroken = false;
  /** What the peer says that it sends. */
  media: PeerMessage["media"];
  readonly #isOfferer: boolean;
  readonly #send: (message: PeerMessage) => void;
  readonly #changed: () => void;
  readonly #budget = new TokenBucket(LINES.perSecond, LINES.burst);
  #ice: IceSettings;
  /** The settings with which candidates were last gathered. */
  #gatheredWith: IceSettings;
  #tracks = NO_TRACKS;
  #announced = "";
  #queue: Promise<unknown> = Promise.resolve();

  constructor(isOfferer: boolean, ice: IceSettings, send: (message: PeerMessage) => void, changed: () => void) {
    const rtc = new RTCPeerConnection(ice.configuration);
    let hasCandidate = false;
    this.rtc = rtc;
    this.#isOfferer = isOfferer;
    this.#ice = this.#gatheredWith = ice;
    this.#send = (message) => rtc.signalingState !== "closed" && send(message);
    this.#changed = changed;
    rtc.onconnectionstatechange = changed;
    rtc.onicecandidate = ({ candidate }) => {
      hasCandidate ||= Boolean(candidate?.candidate);
      if (candidate?.candidate) this.#send({ candidate: candidate.toJSON() });
      else if (!hasCandidate) this.#break();
    };
    if (!isOfferer) return;
    for (const kind of TRACK_KINDS) rtc.addTransceiver(kind);
    this.#enqueue(() => this.#describe());
  }

  transceiver(kind: TrackKind): RTCRtpTransceiver | undefined {
    return this.rtc.getTransceivers().find(({ receiver }) => receiver.track.kind === kind);
  }

  setTracks(tracks: Tracks): void {
    if (TRACK_KINDS.some((kind) => tracks[kind] !== this.#tracks[kind])) {
      this.#tracks = tracks;
      this.#attachTracks();
    }
    const media = { audio: tracks.audio?.enabled ?? false, video: tracks.video !== null };
    if (JSON.stringify(media) !== this.#announced) this.#send({ media });
    this.#announced = JSON.stringify(media);
  }

  /** New credentials alone restart nothing, since every reconnection to the server brings some. */
  setIce(ice: IceSettings, nowMs: number): void {
    if (ice !== this.#ice) this.#enqueue(async () => this.rtc.setConfiguration(ice.configuration));
    this.#ice = ice;
    if (ice === this.#gatheredWith || nowMs < this.#gatheredWith.renewAtMs) return;
    this.#gatheredWith = ice;
    this.restartIce();
  }

  restartIce(): void {
    if (!this.#isOfferer) this.#send({ restart: true });
    else {
      this.#enqueue(async () => {
        // An offer that still waits for its answer has fresh candidates already.
        if (this.rtc.signalingState !== "stable") return;
        this.rtc.restartIce();
        await this.#describe();
      });
    }
  }

  /** The line comes from another player's page, and may be anything. */
  receive(line: string): void {
    if (!this.#budget.spend(1, performance.now())) this.#break();
    if (this.isBroken) return;
    this.#enqueue(async () => {
      const { sdp, candidate, restart, media }: PeerMessage = JSON.parse(line);
      const mayGoOn = !(sdp || restart) || this.#budget.spend(NEGOTIATION_LINES, performance.now());
      if (!mayGoOn) throw new RangeError("too many negotiations");
      // The browser would set up a receiver for each of any number of tracks.
      if (sdp && sdp.match(/^m=/gm)?.length !== TRACK_KINDS.length) throw new RangeError("a call has two tracks");
      if (media) this.media = { audio: media.audio === true, video: media.video === true };
      if (restart && this.#isOfferer) this.restartIce();
      // A candidate from before an ICE restart is refused, which does no harm.
      if (candidate) await this.rtc.addIceCandidate(candidate).catch(() => {});
      if (sdp) await this.rtc.setRemoteDescription({ type: this.#isOfferer ? "answer" : "offer", sdp });
      if (sdp && !this.#isOfferer) await this.#answer();
      if (sdp || media) this.#changed();
    });
  }

  async #answer(): Promise<void> {
    for (const kind of TRACK_KINDS) {
      const transceiver = this.transceiver(kind);
      if (transceiver) transceiver.direction = "sendrecv";
    }
    this.#attachTracks();
    await this.#describe();
  }

  async #describe(): Promise<void> {
    this.#gatheredWith = this.#ice;
    await this.rtc.setLocalDescription();
    this.#send({ sdp: this.rtc.localDescription!.sdp });
  }

  /** If a track cannot be taken off, the connection must not go on sending it. */
  #attachTracks(): void {
    for (const kind of TRACK_KINDS) {
      this.transceiver(kind)
        ?.sender.replaceTrack(this.#tracks[kind])
        .catch(() => this.#break());
    }
  }

  #enqueue(step: () => Promise<void>): void {
    this.#queue = this.#queue.then(() => (this.isBroken ? undefined : step())).catch(() => this.#break());
  }

  #break(): void {
    if (this.rtc.signalingState === "closed") return;
    this.isBroken = true;
    this.rtc.close();
    this.#changed();
  }
}
