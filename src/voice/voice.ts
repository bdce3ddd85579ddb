import type { Id } from "../base/ids.ts";
import type { LiveClient } from "../client/client.ts";
import { eachOf, guarded, Listeners } from "../client/listeners.ts";
import type { IceConfig, VoiceGroup } from "../game/voice.ts";
import { SpeechDetector, volumeAt } from "./audio.ts";
import { type CallContext, PeerCall } from "./call.ts";
import { VoiceChannel } from "./channel.ts";
import { Capture, deviceErrorOf, setStreamTracks } from "./devices.ts";
import type { IceSettings, Tracks } from "./peer-connection.ts";
import type { CreateVoiceOptions, DeviceKind, Voice, VoiceError, VoicePeer } from "./types.ts";

const UPDATE_MS = 100;
/** The server sends new credentials after half of their time. */
const RENEW_SHARE = 0.75;
const SMALL_VIDEO = { width: 320, height: 240, frameRate: 15 };
const DEVICE_KINDS = { microphone: "audioinput", camera: "videoinput", speaker: "audiooutput" } as const;
const GESTURES = ["click", "keydown"] as const;

const ERRORS = {
  ice: { source: "server", code: "failed", message: "The server cannot set up calls at the moment." },
  webRtc: { source: "server", code: "unsupported", message: "This browser cannot make calls." },
  autoplay: { source: "speaker", code: "autoplay", message: "Click the page to hear the others." },
  peer: { source: "peer", code: "failed", message: "A call could not be connected." },
} as const;

/** Makes the calls that the server allows, with the devices that the user allows. */
export class LiveVoice implements Voice, CallContext {
  readonly peers = new Map<string, PeerCall>();
  readonly stream = new MediaStream();
  readonly playsAudio: boolean;
  muted = false;
  speaking = false;
  errors: readonly VoiceError[] = [];
  ice: IceSettings | null = null;
  speakerId = "";
  readonly #client: LiveClient;
  readonly #channel: VoiceChannel;
  readonly #captures: Readonly<Record<"microphone" | "camera", Capture>>;
  readonly #detector = new SpeechDetector();
  readonly #appeared = new Listeners<[VoicePeer]>();
  readonly #gone = new Listeners<[VoicePeer]>();
  readonly #changes = new Listeners<[]>();
  #audioContext: AudioContext | null = null;
  #timer: ReturnType<typeof setInterval> | undefined;
  #serverError: VoiceError | null = null;
  #speakerError: VoiceError | null = null;
  #isUpdateDue = false;
  /** All that `onChange` is about, as of its last call. */
  #announced = "";

  constructor(client: LiveClient, { playAudio = true, audio = {}, video = SMALL_VIDEO }: CreateVoiceOptions) {
    if (!client?.controls) throw new TypeError("createVoice takes the client that connect gave");
    const { changed } = this;
    this.#client = client;
    this.playsAudio = playAudio;
    this.#captures = { microphone: new Capture("audio", audio, changed), camera: new Capture("video", video, changed) };
    // Another world has other ICE servers, and calls must wait for them.
    client.onWorld(() => {
      this.ice = null;
    });
    client.onStatus((status) => status === "closed" && this.leave());
    this.#channel = new VoiceChannel(client, () => performance.now(), {
      changed: () => this.#update(),
      ice: (config) => this.#takeIce(config),
      signal: (from, text) => this.peers.get(from)?.receive(text),
    });
  }

  get joined(): boolean {
    return this.#channel.joined;
  }

  get group(): VoiceGroup | null {
    return this.#channel.group;
  }

  get microphone(): boolean {
    return this.tracks.audio !== null;
  }

  get camera(): boolean {
    return this.tracks.video !== null;
  }

  get tracks(): Tracks {
    return { audio: this.#captures.microphone.track, video: this.#captures.camera.track };
  }

  get audioContext(): AudioContext {
    this.#audioContext ??= new AudioContext();
    return this.#audioContext;
  }

  async join({ microphone = true, camera = false } = {}): Promise<void> {
    if (typeof RTCPeerConnection === "undefined") this.#serverError = ERRORS.webRtc;
    else if (this.#client.status !== "closed") {
      this.#timer ??= setInterval(() => this.#poll(), UPDATE_MS);
      for (const gesture of GESTURES) addEventListener(gesture, this.#resumeAudio, true);
      this.#resumeAudio();
      this.#channel.setJoined(true);
      await Promise.all([this.#captures.microphone.setOn(microphone), this.#captures.camera.setOn(camera)]);
    }
    this.#update();
  }

  leave(): void {
    for (const gesture of GESTURES) removeEventListener(gesture, this.#resumeAudio, true);
    for (const capture of Object.values(this.#captures)) void capture.setOn(false);
    this.#channel.setJoined(false);
    this.#speakerError = null;
    this.#update();
    void this.#audioContext?.close();
    this.#audioContext = null;
  }

  async setMuted(muted: boolean): Promise<void> {
    this.muted = muted;
    if (!muted && this.joined) await this.#captures.microphone.setOn(true);
    this.#update();
  }

  async setCamera(on: boolean): Promise<void> {
    await this.#captures.camera.setOn(on && this.joined);
    this.#update();
  }

  async devices(kind: DeviceKind): Promise<MediaDeviceInfo[]> {
    const all = (await navigator.mediaDevices?.enumerateDevices().catch(() => [])) ?? [];
    return all.filter((device) => device.kind === DEVICE_KINDS[kind]);
  }

  deviceId(kind: DeviceKind): string {
    return kind === "speaker" ? this.speakerId : this.#captures[kind].deviceId;
  }

  async setDevice(kind: DeviceKind, deviceId: string): Promise<void> {
    if (kind !== "speaker") await this.#captures[kind].choose(deviceId);
    else {
      try {
        await new Audio().setSinkId(deviceId);
        [this.speakerId, this.#speakerError] = [deviceId, null];
      } catch (error) {
        this.#speakerError = deviceErrorOf(kind, error);
      }
    }
    this.#update();
  }

  eachPeer(appear: (peer: VoicePeer) => unknown): () => void {
    return eachOf<VoicePeer>(this.peers.values(), this.#appeared, this.#gone, appear);
  }

  onChange(listener: () => void): () => void {
    guarded(listener);
    return this.#changes.add(listener);
  }

  signal(to: string, text: string): boolean {
    return this.#channel.signal(to, text);
  }

  readonly changed = (): void => {
    if (this.#isUpdateDue) return;
    this.#isUpdateDue = true;
    queueMicrotask(() => {
      this.#isUpdateDue = false;
      this.#update();
    });
  };

  readonly #resumeAudio = (): void => {
    this.audioContext.resume().catch(() => {});
    for (const { playback } of this.peers.values()) playback.play();
  };

  /** After `leave`, it goes on until the gateway has been told. */
  #poll(): void {
    this.#channel.poll();
    this.#update();
    if (!this.#channel.isIdle) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  /** If the hook fails, the last credentials stay in use. */
  #takeIce(config: IceConfig | null): void {
    this.#serverError = config ? null : ERRORS.ice;
    if (config) {
      const { iceServers, iceTransportPolicy, ttlSeconds = Infinity } = config;
      const configuration = { iceServers, iceTransportPolicy, bundlePolicy: "max-bundle" } as RTCConfiguration;
      this.ice = { configuration, renewAtMs: performance.now() + RENEW_SHARE * ttlSeconds * 1000 };
    }
    this.#update();
  }

  /** Brings everything in line with the server's list and the user's choices. The page's listeners run last. */
  #update(): void {
    const { peers: entries } = this.#channel;
    const { tracks } = this;
    if (tracks.audio) tracks.audio.enabled = !this.muted;
    setStreamTracks(this.stream, tracks);
    if (this.#audioContext) {
      this.speaking = this.#detector.update(this.#audioContext, this.muted ? null : tracks.audio, performance.now());
    }
    const ended = [...this.peers.values()].filter(({ id }) => !entries.has(id));
    const begun = [...entries.values()].flatMap(({ id }) =>
      this.peers.has(id) ? [] : new PeerCall(this, this.#client.me.id as Id, id),
    );
    for (const call of ended) {
      call.close();
      this.peers.delete(call.id);
    }
    for (const call of begun) this.peers.set(call.id, call);
    for (const call of this.peers.values()) call.update(entries.get(call.id)!, this.#volumeOf(call));
    this.#listErrors();
    for (const call of ended) this.#gone.call(call);
    for (const call of begun) if (this.peers.has(call.id)) this.#appeared.call(call);
    this.#announce();
  }

  /** A peer may be missing from a full view. It then keeps its volume. */
  #volumeOf({ id, volume }: PeerCall): number {
    const { me, entities, space } = this.#client;
    const [own, other] = [me.latest, entities.get(id)?.latest];
    if (!other) return volume || 1;
    const height = space.dimensions === 3 ? other.z - own.z : 0;
    return volumeAt(Math.hypot(other.x - own.x, other.y - own.y, height), this.#channel.range);
  }

  #listErrors(): void {
    const calls = [...this.peers.values()];
    const errors = [
      ...Object.values(this.#captures).map(({ error }) => error),
      this.#speakerError,
      this.joined || this.#serverError === ERRORS.webRtc ? this.#serverError : null,
      calls.some(({ playback }) => playback.isBlocked) ? ERRORS.autoplay : null,
      ...calls.map(({ id, state }) => (state === "failed" ? { ...ERRORS.peer, peer: id } : null)),
    ].filter((error) => error !== null);
    if (JSON.stringify(errors) !== JSON.stringify(this.errors)) this.errors = errors;
  }

  #announce(): void {
    const { joined, group, muted, speaking, errors, tracks } = this;
    const peers = Array.from(this.peers.values(), (peer) => {
      const { id, state, send, hear, fades, speaking, stream } = peer;
      return [id, state, send, hear, fades, speaking, stream.getTracks().map((track) => track.id)];
    });
    const devices = [tracks.audio?.id, tracks.video?.id, this.speakerId];
    const state = JSON.stringify([joined, group, muted, speaking, errors, devices, peers]);
    if (state === this.#announced) return;
    this.#announced = state;
    this.#changes.call();
  }
}
