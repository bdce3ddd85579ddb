import { clamp } from "../../geometry/shapes.ts";
import type { Sound } from "../../space/map.ts";
import { urlWithin } from "../fetch-json.ts";
import { isServed, keepTrying } from "../retry.ts";

/** Plays the sounds of the player's environment. They wait for the first user gesture, as browsers require. */
export class SoundPlayer {
  readonly #parent: HTMLElement;
  readonly #current = new Map<string, HTMLAudioElement>();
  readonly #waiting = new Set<HTMLAudioElement>();
  #allowed = false;

  constructor(parent: HTMLElement) {
    this.#parent = parent;
    // A mouse counts as a gesture when it goes down, and a finger when it lifts.
    for (const type of ["keydown", "pointerdown", "pointerup"]) {
      addEventListener(type, () => {
        this.#allowed = true;
        this.#startWaiting();
      });
    }
  }

  /**
   * Plays these sounds and stops all others. A sound that was already listed is not restarted, even if it has ended.
   */
  play(world: string, given: readonly Sound[]): void {
    const sounds = given.flatMap((sound) => {
      const url = urlWithin(world, sound.url);
      return url ? { ...sound, url } : [];
    });
    for (const [url, audio] of this.#current) {
      if (sounds.some((sound) => sound.url === url)) continue;
      this.#current.delete(url);
      this.#waiting.delete(audio);
      audio.pause();
      // This ends its download too.
      audio.removeAttribute("src");
      audio.load();
      audio.remove();
    }
    for (const { url, volume, loop } of sounds) {
      Object.assign(this.#current.get(url) ?? this.#add(url), { volume: clamp(volume, 0, 1), loop });
    }
    if (this.#allowed) this.#startWaiting();
  }

  #add(url: string): HTMLAudioElement {
    const audio = Object.assign(document.createElement("audio"), {
      preload: "none",
      crossOrigin: "anonymous",
      src: url,
    });
    audio.addEventListener("error", () => void this.#loadAgain(audio, url), { once: true });
    this.#current.set(url, this.#parent.appendChild(audio));
    this.#waiting.add(audio);
    return audio;
  }

  /** A file that fails again although the server has it is unreadable, and stays silent. */
  async #loadAgain(audio: HTMLAudioElement, url: string): Promise<void> {
    const exists = await keepTrying(async () => audio.isConnected && isServed(url));
    if (!exists || !audio.isConnected) return;
    audio.load();
    this.#waiting.add(audio);
    this.#startWaiting();
  }

  #startWaiting(): void {
    for (const audio of this.#waiting) {
      audio.play().catch((error: DOMException) => {
        // Not every key is a gesture. Any other failure also fires the error event.
        if (error.name === "NotAllowedError" && audio.isConnected) this.#waiting.add(audio);
      });
    }
    this.#waiting.clear();
  }
}
