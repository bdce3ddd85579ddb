/** The root mean square of samples from -1 to 1 above which somebody speaks: -40 dB. */
const SPEECH_LEVEL = 0.01;
/** So that the pause between two words does not count. */
const SPEECH_HOLD_MS = 500;
/** About as long as the time between two updates, so that no short sound is missed. */
const samples = new Float32Array(4096);

/** Tells whether somebody is speaking on a track. */
export class SpeechDetector {
  #input: { track: MediaStreamTrack; source: AudioNode; analyser: AnalyserNode } | null = null;
  #loudMs = -Infinity;

  update(context: AudioContext, track: MediaStreamTrack | null, nowMs: number): boolean {
    if (this.#input && track !== this.#input.track) {
      this.#input.source.disconnect();
      this.#input = null;
      this.#loudMs = -Infinity;
    }
    if (!track) return false;
    if (!this.#input) {
      const source = context.createMediaStreamSource(new MediaStream([track]));
      const analyser = new AnalyserNode(context, { fftSize: samples.length });
      source.connect(analyser);
      this.#input = { track, source, analyser };
    }
    this.#input.analyser.getFloatTimeDomainData(samples);
    const energy = samples.reduce((sum, sample) => sum + sample * sample, 0);
    if (Math.sqrt(energy / samples.length) > SPEECH_LEVEL) this.#loudMs = nowMs;
    return nowMs - this.#loudMs < SPEECH_HOLD_MS;
  }
}

/** Plays one peer. It uses an element and not Web Audio, since browsers cancel the echo of an element more reliably. */
export class Playback {
  /** The browser plays nothing until the user has clicked or typed. */
  isBlocked = false;
  readonly #element = new Audio();
  #track: MediaStreamTrack | null = null;
  #speakerId = "";

  update(track: MediaStreamTrack | null, volume: number, speakerId: string): void {
    const element = this.#element;
    element.volume = volume;
    element.muted = volume === 0;
    // `setDevice` has tried this speaker. If it has gone since, the element keeps the one that it has.
    if (speakerId !== this.#speakerId) element.setSinkId(speakerId).catch(() => {});
    this.#speakerId = speakerId;
    if (track === this.#track) return;
    this.#track = track;
    element.srcObject = track && new MediaStream([track]);
    this.play();
  }

  play(): void {
    this.isBlocked = false;
    if (!this.#track) return;
    this.#element.play().catch((error: DOMException) => {
      this.isBlocked = error.name === "NotAllowedError";
    });
  }
}

/** Full within half of `range`, and then falling to nothing where the call ends. */
export function volumeAt(metres: number, range: number): number {
  return metres >= range ? 0 : Math.min(1, 2 - (2 * metres) / range);
}
