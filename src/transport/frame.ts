import { writeSync } from "node:fs";
import type { Duplex } from "node:stream";
import { FRAME_HEADROOM } from "../ports/host.ts";

const FINAL_BINARY_FRAME = 0x82;

type Handled = { _handle?: { fd?: number } | null; encrypted?: boolean };

/**
 * The file descriptor of a plain socket. There is none under TLS, or on Windows. `lose` is called just before it is
 * closed, and may become another file's: the stream's own events come too late for that.
 */
export function descriptorOf(stream: Duplex, lose: () => void): number | null {
  const { _handle: handle, encrypted, _destroy: destroy } = stream as Duplex & Handled;
  if (encrypted || handle?.fd === undefined || handle.fd < 0) return null;
  stream._destroy = (error, done): void => {
    lose();
    destroy.call(stream, error, done);
  };
  return handle.fd;
}

/**
 * Sends one binary WebSocket frame. This runs for every client on every tick, and a stream's bookkeeping costs a third
 * as much as the system call, so the stream gets only what the socket does not take at once. Gives whether it got any.
 * `descriptor` must be null while the stream has anything queued.
 */
export function writeFrame(
  stream: Duplex,
  descriptor: number | null,
  bytes: Uint8Array,
  start: number,
  end: number,
): boolean {
  const length = end - start;
  let from = start - (length < 126 ? 2 : length < 2 ** 16 ? 4 : FRAME_HEADROOM);
  bytes[from] = FINAL_BINARY_FRAME;
  bytes[from + 1] = length < 126 ? length : length < 2 ** 16 ? 126 : 127;
  for (let at = start - 1, rest = length; at > from + 1; at--, rest >>>= 8) bytes[at] = rest;

  if (descriptor !== null) {
    try {
      from += writeSync(descriptor, bytes, from, end - from, null);
    } catch {
      // The socket is full or broken, and the stream deals with both.
    }
  }
  if (from === end) return false;
  stream.write(Buffer.from(bytes.subarray(from, end)));
  return true;
}
