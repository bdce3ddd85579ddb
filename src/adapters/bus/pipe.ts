import type { Duplex } from "node:stream";
import { CLOSE_TIMEOUT_MS, MAX_PACKET_BYTES, MAX_QUEUED_BYTES } from "./listeners.ts";

export const PACKET = 0;
export const LISTEN = 1;
const UNLISTEN = 2;

/** A frame is the length of its body (32 bits), its kind (8), the length of its address (16), the address, the body. */
const HEADER_BYTES = 7;
const NO_BODY = new Uint8Array(0);
/** The room for outgoing frames that is kept between writes. */
const KEPT_BYTES = 1 << 20;

export interface PipeEvents {
  /** `body` is a view of what `read` was given. */
  frame(kind: number, address: string, body: Uint8Array): void;
  /** These packets were for a peer that is gone, or too far behind. */
  dropped(count: number): void;
}

/** Frames to and from one other process. All the frames that are sent in one event-loop turn leave in one write. */
export class Pipe {
  readonly closed: Promise<void>;
  readonly #socket: Duplex;
  readonly #events: PipeEvents;
  #outgoing = Buffer.allocUnsafe(KEPT_BYTES);
  #outgoingBytes = 0;
  #outgoingPackets = 0;
  #incoming: Buffer[] = [];
  #incomingBytes = 0;
  #neededBytes = HEADER_BYTES;

  constructor(socket: Duplex, events: PipeEvents) {
    this.#socket = socket;
    this.#events = events;
    this.closed = new Promise((resolve) => socket.once("close", () => resolve()));
    socket.on("error", () => socket.destroy());
  }

  send(to: string, body: Uint8Array): void {
    const full = this.#socket.writableLength + this.#outgoingBytes >= MAX_QUEUED_BYTES;
    if (full || !this.#socket.writable) this.#events.dropped(1);
    else this.#queue(PACKET, to, body);
  }

  /**
   * Tells the peer whether this process listens at an address. This ignores the queue's limit, because it is never sent
   * again.
   */
  announce(address: string, heard: boolean): void {
    this.#queue(heard ? LISTEN : UNLISTEN, address, NO_BODY);
  }

  /** Sends what is queued now, and not when the caller has returned. */
  flush(): void {
    if (this.#outgoingBytes === 0) return;
    // The stream may keep what it is given, and the buffer is reused, so the stream gets a copy.
    if (this.#socket.writable) this.#socket.write(Buffer.from(this.#outgoing.subarray(0, this.#outgoingBytes)));
    else this.#events.dropped(this.#outgoingPackets);
    this.#outgoingBytes = this.#outgoingPackets = 0;
    if (this.#outgoing.length > KEPT_BYTES) this.#outgoing = Buffer.allocUnsafe(KEPT_BYTES);
  }

  async close(): Promise<void> {
    this.flush();
    this.#socket.end();
    const timer = setTimeout(() => this.#socket.destroy(), CLOSE_TIMEOUT_MS);
    await this.closed;
    clearTimeout(timer);
  }

  /** Takes what has come from the socket. The chunk may be reused afterwards. */
  read(chunk: Buffer): void {
    this.#incomingBytes += chunk.length;
    if (this.#incomingBytes < this.#neededBytes) {
      this.#incoming.push(Buffer.from(chunk));
      return;
    }

    const bytes = this.#incoming.length === 0 ? chunk : Buffer.concat([...this.#incoming, chunk]);
    let at = 0;
    this.#neededBytes = HEADER_BYTES;
    while (bytes.length - at >= HEADER_BYTES) {
      const bodyBytes = bytes.readUInt32LE(at);
      if (bodyBytes > MAX_PACKET_BYTES) {
        // Something else wrote to the pipe, so the start of the next frame cannot be found.
        this.#events.dropped(1);
        this.#socket.destroy();
        return;
      }
      const body = at + HEADER_BYTES + bytes.readUInt16LE(at + 5);
      const end = body + bodyBytes;
      if (end > bytes.length) {
        this.#neededBytes = end - at;
        break;
      }
      this.#events.frame(bytes[at + 4]!, bytes.toString("latin1", at + HEADER_BYTES, body), bytes.subarray(body, end));
      at = end;
    }
    this.#incomingBytes = bytes.length - at;
    this.#incoming = at < bytes.length ? [Buffer.from(bytes.subarray(at))] : [];
  }

  #queue(kind: number, address: string, body: Uint8Array): void {
    let at = this.#outgoingBytes;
    if (at === 0) queueMicrotask(() => this.flush());
    this.#outgoingBytes += HEADER_BYTES + address.length + body.length;
    if (kind === PACKET) this.#outgoingPackets++;
    if (this.#outgoingBytes > this.#outgoing.length) {
      // Leave as much spare room as was queued already, so that a burst is copied only a few times.
      this.#outgoing = Buffer.concat([this.#outgoing], this.#outgoingBytes + at);
    }
    const bytes = this.#outgoing;
    at = bytes.writeUInt32LE(body.length, at);
    at = bytes.writeUInt8(kind, at);
    at = bytes.writeUInt16LE(address.length, at);
    at += bytes.write(address, at, "latin1");
    bytes.set(body, at);
  }
}
