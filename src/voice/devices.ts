import type { TrackKind, Tracks } from "./peer-connection.ts";
import type { DeviceKind, VoiceError } from "./types.ts";

const CODES: Readonly<Record<string, VoiceError["code"]>> = {
  NotAllowedError: "denied",
  SecurityError: "denied",
  NotFoundError: "not_found",
  OverconstrainedError: "not_found",
  NotReadableError: "in_use",
  // A page without HTTPS has no `mediaDevices`, and some browsers have no `setSinkId`.
  TypeError: "unsupported",
};
const CAUSES: Partial<Record<VoiceError["code"], string>> = {
  denied: "is blocked. Allow it in the browser's settings for this site.",
  not_found: "was not found.",
  in_use: "is in use by another program.",
  unsupported: "is not available in this browser, or on a page without HTTPS.",
};

export function deviceErrorOf(source: DeviceKind, error: unknown): VoiceError {
  const code = CODES[(error as Error | null)?.name ?? ""] ?? "failed";
  return { source, code, message: `The ${source} ${CAUSES[code] ?? "could not be started."}` };
}

export function setStreamTracks(stream: MediaStream, { audio, video }: Tracks): void {
  const present = stream.getTracks();
  for (const track of present) if (track !== audio && track !== video) stream.removeTrack(track);
  for (const track of [audio, video]) if (track && !present.includes(track)) stream.addTrack(track);
}

/** The microphone or the camera. */
export class Capture {
  track: MediaStreamTrack | null = null;
  error: VoiceError | null = null;
  readonly #kind: TrackKind;
  readonly #constraints: MediaTrackConstraints;
  readonly #changed: () => void;
  #deviceId = "";
  #isWanted = false;
  /** Counts starts and stops. The user may take minutes to answer the browser, and by then have turned the device off. */
  #attempt = 0;

  constructor(kind: TrackKind, constraints: MediaTrackConstraints, changed: () => void) {
    this.#kind = kind;
    this.#constraints = constraints;
    this.#changed = changed;
  }

  get deviceId(): string {
    return this.track?.getSettings().deviceId ?? this.#deviceId;
  }

  async setOn(on: boolean): Promise<void> {
    this.#isWanted = on;
    if (on && !this.track) await this.#start(this.#deviceId);
    if (on) return;
    this.#attempt++;
    this.#replace(null);
  }

  /** If the new device fails, the old one goes on. */
  async choose(deviceId: string): Promise<void> {
    if (this.#isWanted) await this.#start(deviceId);
    else this.#deviceId = deviceId;
  }

  async #start(deviceId: string): Promise<void> {
    const attempt = ++this.#attempt;
    const constraints = { ...this.#constraints, ...(deviceId !== "" && { deviceId: { exact: deviceId } }) };
    try {
      const track = (await navigator.mediaDevices.getUserMedia({ [this.#kind]: constraints })).getTracks()[0]!;
      if (attempt !== this.#attempt) {
        track.stop();
        return;
      }
      // The device has been unplugged, or the permission withdrawn.
      track.onended = () => {
        this.#replace(null);
        void this.#start("");
      };
      this.#deviceId = deviceId;
      this.#replace(track);
    } catch (error) {
      if (attempt !== this.#attempt) return;
      // The next try takes any device, in case the chosen one has gone for good.
      if (!this.track) this.#deviceId = "";
      this.error = deviceErrorOf(this.#kind === "audio" ? "microphone" : "camera", error);
      this.#changed();
    }
  }

  #replace(track: MediaStreamTrack | null): void {
    this.track?.stop();
    this.track = track;
    this.error = null;
    this.#changed();
  }
}
