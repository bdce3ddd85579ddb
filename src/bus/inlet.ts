import { readSync } from "node:fs";
import { Socket } from "node:net";
import { TIMES } from "../base/limits.ts";
import { descriptorOf } from "../transport/direct.ts";

const READ_BYTES = 256 << 10;
/**
 * A full pipe would hold packets back past their tick. So a child stays alert for a while once it has been sent this much
 * between two sleeps, which is half of what Linux lets a pipe hold, or has woken to a frame that was cut short.
 */
const HEAVY_BYTES = 64 << 10;
const ALERT_MS = 10_000;

/** A child's end of its pipe, which it can leave unread while it sleeps. */
export class Inlet {
  readonly socket: Socket;
  readonly #take: (chunk: Buffer) => boolean;
  readonly #buffer = Buffer.allocUnsafe(READ_BYTES);
  #descriptor: number | null;
  #shut = false;
  #readBytes = 0;
  #heavyMs = -Infinity;

  /** `take` says whether a chunk ends with a whole frame. Each is overwritten by the next. */
  constructor(fd: number, take: (chunk: Buffer) => boolean) {
    // Only with `onread` does a paused socket read nothing and keep nothing, so that `readSync` can take over from it.
    const onread = { buffer: this.#buffer, callback: (count: number) => this.#arrived(count) };
    const options = { fd, readable: true, writable: true, onread };
    this.socket = new Socket(options);
    this.#take = take;
    this.#descriptor = descriptorOf(this.socket, () => {
      this.#descriptor = null;
    });
  }

  /** As `ChildBus.sleep`. */
  sleep(ms: number, wake: () => void): () => void {
    const nowMs = Date.now();
    if (this.#readBytes > HEAVY_BYTES) this.#heavyMs = nowMs;
    this.#readBytes = 0;
    this.#setShut(this.#descriptor !== null && ms <= TIMES.sleepMs && Math.abs(nowMs - this.#heavyMs) > ALERT_MS);
    let cancelled = false;
    const timer = setTimeout(() => {
      if (this.#shut) this.#collect();
      // The packets have been posted, and this comes after them.
      queueMicrotask(() => cancelled || wake());
    }, ms);
    return () => {
      cancelled = true;
      clearTimeout(timer);
      this.#setShut(false);
    };
  }

  #collect(): void {
    if (this.#descriptor === null) return;
    let count = 0;
    try {
      count = readSync(this.#descriptor, this.#buffer, 0, READ_BYTES, null);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EAGAIN") return;
    }
    if (count > 0) this.#arrived(count);
    else this.socket.destroy();
  }

  #arrived(count: number): true {
    this.#readBytes += count;
    const whole = this.#take(this.#buffer.subarray(0, count));
    if (this.#shut && !whole) this.#heavyMs = Date.now();
    return true;
  }

  #setShut(shut: boolean): void {
    if (shut === this.#shut) return;
    this.#shut = shut;
    if (shut) this.socket.pause();
    else this.socket.resume();
  }
}
