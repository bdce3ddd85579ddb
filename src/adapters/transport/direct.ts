import { writeSync } from "node:fs";
import type { Duplex } from "node:stream";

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
 * For what is written on every tick. A stream's bookkeeping costs a third as much as the system call, so the stream gets
 * only a copy of what the socket does not take at once. Returns whether it got any. `descriptor` must be null while the
 * stream has anything queued.
 */
export function writeDirect(
  stream: Duplex,
  descriptor: number | null,
  bytes: Uint8Array,
  start: number,
  end: number,
): boolean {
  let from = start;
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
