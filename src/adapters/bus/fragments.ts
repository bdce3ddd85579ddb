import { randomInt } from "node:crypto";
import { MAX_PACKET_BYTES } from "./listeners.ts";

/** No CBOR value starts with this byte, so a packet that fits in one message needs no header. */
const MARK = 0xff;
/** The mark, then the packet's id (48 bits), the piece's offset (32) and the packet's length (32). */
const HEADER_BYTES = 15;
const MAX_UNFINISHED_PACKETS = 256;
const MAX_UNFINISHED_BYTES = 2 * MAX_PACKET_BYTES;

/** Cuts a packet into messages of at most `maxBytes`. */
export function split(packet: Uint8Array, maxBytes: number): Uint8Array[] {
  if (packet.length <= maxBytes) return [packet];
  const id = randomInt(2 ** 48 - 1);
  const step = maxBytes - HEADER_BYTES;
  return Array.from({ length: Math.ceil(packet.length / step) }, (_, index) => {
    const header = Buffer.alloc(HEADER_BYTES, MARK);
    header.writeUIntLE(id, 1, 6);
    header.writeUInt32LE(index * step, 7);
    header.writeUInt32LE(packet.length, 11);
    return Buffer.concat([header, packet.subarray(index * step, (index + 1) * step)]);
  });
}

/**
 * Reassembles packets. One sender's fragments come in order, though some may be lost and other senders' fragments may
 * come in between.
 */
export class Joiner {
  readonly #unfinished = new Map<number, { readonly bytes: Uint8Array; filled: number }>();
  readonly #onDrop: () => void;

  constructor(onDrop: () => void) {
    this.#onDrop = onDrop;
  }

  /** Gives a whole packet, if this message completes one. */
  add(message: Uint8Array): Uint8Array | undefined {
    if (message[0] !== MARK || message.length <= HEADER_BYTES) return message;
    const header = Buffer.from(message.buffer, message.byteOffset, HEADER_BYTES);
    const id = header.readUIntLE(1, 6);
    const offset = header.readUInt32LE(7);
    if (offset === 0) this.#begin(id, header.readUInt32LE(11));

    const packet = this.#unfinished.get(id);
    if (!packet) return undefined;
    const piece = message.subarray(HEADER_BYTES);
    if (offset !== packet.filled || offset + piece.length > packet.bytes.length) {
      this.#drop(id);
      return undefined;
    }
    packet.bytes.set(piece, offset);
    packet.filled += piece.length;
    if (packet.filled < packet.bytes.length) return undefined;
    this.#unfinished.delete(id);
    return packet.bytes;
  }

  /** Makes room by dropping the oldest unfinished packets, whose senders have most likely died. */
  #begin(id: number, length: number): void {
    if (length > MAX_PACKET_BYTES) {
      this.#onDrop();
      return;
    }
    let heldBytes = length;
    for (const { bytes } of this.#unfinished.values()) heldBytes += bytes.length;
    for (const [oldest, { bytes }] of this.#unfinished) {
      if (heldBytes <= MAX_UNFINISHED_BYTES && this.#unfinished.size < MAX_UNFINISHED_PACKETS) break;
      heldBytes -= bytes.length;
      this.#drop(oldest);
    }
    this.#unfinished.set(id, { bytes: new Uint8Array(length), filled: 0 });
  }

  #drop(id: number): void {
    this.#unfinished.delete(id);
    this.#onDrop();
  }
}
