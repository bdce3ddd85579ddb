import type { Id } from "../base/ids.ts";
import type { PeerEntry } from "../protocol/wire/voice.ts";
import { Playback, SpeechDetector } from "./audio.ts";
import { setStreamTracks } from "./devices.ts";
import { type IceSettings, NO_TRACKS, PeerConnection, type Tracks } from "./peer-connection.ts";
import { SignalStream } from "./signal-stream.ts";
import type { VoicePeer } from "./types.ts";

/** Candidates and acknowledgements come in bursts, and go out together. */
const FLUSH_MS = 15;
/** A browser often mends a short interruption by itself. */
const RESTART_MS = 2000;
/** A call that is not connected for this long begins again. The wait doubles each time. */
const GIVE_UP_MS = [10_000, 80_000] as const;

/** What the calls of one page share. */
export interface CallContext {
  /** Null until the server has sent them. */
  readonly ice: IceSettings | null;
  readonly tracks: Tracks;
  readonly playsAudio: boolean;
  readonly speakerId: string;
  readonly audioContext: AudioContext;
  signal(to: string, text: string): boolean;
  changed(): void;
}

/** The call with one peer. It keeps a connection going, and lets through only what the server allows. */
export class PeerCall implements VoicePeer {
  readonly id: Id;
  readonly stream = new MediaStream();
  readonly playback = new Playback();
  state: VoicePeer["state"] = "connecting";
  send = false;
  hear = false;
  fades = true;
  volume = 0;
  speaking = false;
  microphone = false;
  camera = false;
  readonly #context: CallContext;
  readonly #isOfferer: boolean;
  readonly #detector = new SpeechDetector();
  #signals = this.#newSignalStream();
  #connection: PeerConnection | null = null;
  #flushTimer: ReturnType<typeof setTimeout> | undefined;
  #connectedMs = performance.now();
  #giveUpMs: number = GIVE_UP_MS[0];
  #hasRestarted = false;

  constructor(context: CallContext, own: Id, id: Id) {
    this.id = id;
    this.#context = context;
    this.#isOfferer = own < id;
  }

  async getStats(): Promise<RTCStatsReport | null> {
    return (await this.#connection?.rtc.getStats().catch(() => null)) ?? null;
  }

  receive(signal: string): void {
    if (!this.#context.ice) return;
    this.#signals.receive(signal, performance.now());
    this.#flushSoon();
  }

  /** Call it after each change, and several times a second. `volume` is for the peer's present distance. */
  update({ send, hear, fades }: PeerEntry, volume: number): void {
    const { ice, tracks, playsAudio, speakerId, audioContext } = this.#context;
    const nowMs = performance.now();
    Object.assign(this, { send, hear, fades, volume: !hear ? 0 : fades ? volume : 1 });
    if (ice) this.#supervise(ice, nowMs);
    else this.#connectedMs = nowMs;
    const connection = this.#connection?.isBroken ? null : this.#connection;
    connection?.setTracks(send ? tracks : NO_TRACKS);
    const [audio = null, video = null] = (["audio", "video"] as const).map((kind) =>
      hear && connection?.media?.[kind] ? connection.transceiver(kind)?.receiver.track : null,
    );
    setStreamTracks(this.stream, { audio, video });
    // Chromium gives Web Audio nothing of a remote track that no element plays, so it is played even if silently.
    this.playback.update(audio, playsAudio ? this.volume : 0, speakerId);
    this.microphone = audio !== null;
    this.camera = video !== null;
    this.speaking = this.#detector.update(audioContext, audio, nowMs);
    if (ice && this.#flushTimer === undefined) this.#signals.flush(nowMs);
  }

  close(): void {
    clearTimeout(this.#flushTimer);
    this.#disconnect();
    setStreamTracks(this.stream, NO_TRACKS);
    this.playback.update(null, 0, this.#context.speakerId);
    this.#detector.update(this.#context.audioContext, null, 0);
  }

  #supervise(ice: IceSettings, nowMs: number): void {
    const connection = this.#connection;
    const state = connection?.isBroken ? "failed" : connection?.rtc.connectionState;
    if (!connection?.isBroken) connection?.setIce(ice, nowMs);
    if (state === "connected") {
      this.state = state;
      this.#connectedMs = nowMs;
      this.#giveUpMs = GIVE_UP_MS[0];
      this.#hasRestarted = false;
      return;
    }
    if (state === "failed") this.state = state;
    else if (this.state === "connected") this.state = "reconnecting";
    const downMs = nowMs - this.#connectedMs;
    if (downMs > this.#giveUpMs) {
      this.state = "failed";
      this.#connectedMs = nowMs;
      this.#giveUpMs = Math.min(2 * this.#giveUpMs, GIVE_UP_MS[1]);
      this.#disconnect();
      this.#signals = this.#newSignalStream();
    } else if (!this.#hasRestarted && (state === "failed" || (state === "disconnected" && downMs > RESTART_MS))) {
      this.#hasRestarted = true;
      connection!.restartIce();
    }
  }

  #newSignalStream(): SignalStream {
    return new SignalStream(Math.random().toString(36).slice(2, 12), {
      send: (signal) => this.#context.signal(this.id, signal),
      opened: () => this.#connect(),
      message: (line) => this.#connection?.receive(line),
    });
  }

  #connect(): void {
    const { ice, changed } = this.#context;
    const send = (message: object): void => {
      this.#signals.write(JSON.stringify(message));
      this.#flushSoon();
    };
    this.#disconnect();
    this.#connectedMs = performance.now();
    try {
      this.#connection = new PeerConnection(this.#isOfferer, ice!, send, changed);
    } catch {
      // The browser has refused the ICE servers, or has too many connections.
      this.state = "failed";
    }
    changed();
  }

  #disconnect(): void {
    this.#connection?.rtc.close();
    this.#connection = null;
    this.#hasRestarted = false;
  }

  #flushSoon(): void {
    this.#flushTimer ??= setTimeout(() => {
      this.#flushTimer = undefined;
      this.#signals.flush(performance.now());
    }, FLUSH_MS);
  }
}
