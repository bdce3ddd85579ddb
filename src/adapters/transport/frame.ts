import type { Duplex } from "node:stream";
import { FRAME_HEADROOM } from "../../ports/host.ts";
import { writeDirect } from "./direct.ts";

const FINAL_BINARY_FRAME = 0x82;

/** Sends one binary WebSocket frame, as `writeDirect` would. Its header goes into the bytes before `start`. */
export function writeFrame(
  stream: Duplex,
  descriptor: number | null,
  bytes: Uint8Array,
  start: number,
  end: number,
): boolean {
  const length = end - start;
  const from = start - (length < 126 ? 2 : length < 2 ** 16 ? 4 : FRAME_HEADROOM);
  bytes[from] = FINAL_BINARY_FRAME;
  bytes[from + 1] = length < 126 ? length : length < 2 ** 16 ? 126 : 127;
  for (let at = start - 1, rest = length; at > from + 1; at--, rest >>>= 8) bytes[at] = rest;
  return writeDirect(stream, descriptor, bytes, from, end);
}
