import { writeSync } from "node:fs";
import type { Duplex } from "node:stream";

const FINAL_BINARY_FRAME = 0x82;
const LONGEST_HEADER = 10;
let scratch = Buffer.allocUnsafeSlow(4096);

type Handled = { _handle?: { fd?: number } | null; encrypted?: boolean };

/** The file descriptor of a plain socket. There is none under TLS, or on Windows. */
export function descriptorOf(stream: Duplex): number | null {
  const { _handle: handle, encrypted } = stream as Handled;
  return !encrypted && handle?.fd !== undefined && handle.fd >= 0 ? handle.fd : null;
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
  if (scratch.length < LONGEST_HEADER + length) scratch = Buffer.allocUnsafeSlow(2 * length + LONGEST_HEADER);
  const frame = scratch;
  const header = length < 126 ? 2 : length < 2 ** 16 ? 4 : LONGEST_HEADER;
  frame[0] = FINAL_BINARY_FRAME;
  frame[1] = header === 2 ? length : header === 4 ? 126 : 127;
  if (header === 4) frame.writeUInt16BE(length, 2);
  if (header === LONGEST_HEADER) frame.writeBigUInt64BE(BigInt(length), 2);
  if (length > 256) frame.set(bytes.subarray(start, end), header);
  else for (let from = start, to = header; from < end; ) frame[to++] = bytes[from++]!;

  let written = 0;
  // Once the stream has let go of its handle, the descriptor may be another connection's.
  if (descriptor !== null && (stream as Handled)._handle) {
    try {
      written = writeSync(descriptor, frame, 0, header + length, null);
    } catch {
      // The socket is full or broken, and the stream deals with both.
    }
  }
  if (written === header + length) return false;
  stream.write(Buffer.from(frame.subarray(written, header + length)));
  return true;
}
