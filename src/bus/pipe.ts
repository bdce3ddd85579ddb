import type { Duplex } from "node:stream";
import { CLOSE_TIMEOUT_MS, MAX_PACKET_BYTES, MAX_QUEUED_BYTES } from "./listeners.ts";

export const PACKET = 0;
export const LISTEN = 1;
const UNLISTEN = 2;

/** A frame is the length of its body (32 bits), its kind (8), the length of its address (16), the address, the body. */
const HEADER_BYTES = 7;
const NO_BODY = new Uint8Array(0);

export interface PipeEvents {
  frame(kind: number, address: string, body: Uint8Array): void;
  /** These packets were for a peer that is gone, or too far behind. */
  dropped(count: number): void;
}

/** Frames to and from one other process. All that is sent in one go leaves in one system call. */
export class Pipe {
  readonly closed: Promise<void>;
  readonly #socket: Duplex;
  readonly #events: PipeEvents;
  #outgoing: { kind: number; address: string; body: Uint8Array }[] = [];
  #outgoingBytes = 0;
  #incoming: Buffer[] = [];
  #incomingBytes = 0;
  #neededBytes = HEADER_BYTES;

  constructor(socket: Duplex, events: PipeEvents) {
    this.#socket = socket;
    this.#events = events;
    this.closed = new Promise((resolve) => socket.once("close", () => resolve()));
    socket.on("data", (chunk: Buffer) => this.#read(chunk));
    socket.on("error", () => socket.destroy());
  }

  send(to: string, body: Uint8Array): void {
    const full = this.#socket.writableLength + this.#outgoingBytes >= MAX_QUEUED_BYTES;
    if (full || !this.#socket.writable) this.#events.dropped(1);
    else this.#queue(PACKET, to, body);
  }

  /** Not subject to the queue's limit, because nothing would repeat it. */
  announce(address: string, heard: boolean): void {
    this.#queue(heard ? LISTEN : UNLISTEN, address, NO_BODY);
  }

  async close(): Promise<void> {
    this.#flush();
    this.#socket.end();
    const timer = setTimeout(() => this.#socket.destroy(), CLOSE_TIMEOUT_MS);
    await this.closed;
    clearTimeout(timer);
  }

  #queue(kind: number, address: string, body: Uint8Array): void {
    if (this.#outgoing.push({ kind, address, body }) === 1) queueMicrotask(() => this.#flush());
    this.#outgoingBytes += HEADER_BYTES + address.length + body.length;
  }

  /** Copying also means that a backlog holds only the bytes that it counts, and not the buffers that they came in. */
  #flush(): void {
    const frames = this.#outgoing;
    if (frames.length === 0) return;
    const bytes = Buffer.allocUnsafe(this.#outgoingBytes);
    this.#outgoing = [];
    this.#outgoingBytes = 0;
    let at = 0;
    for (const { kind, address, body } of frames) {
      at = bytes.writeUInt32LE(body.length, at);
      at = bytes.writeUInt8(kind, at);
      at = bytes.writeUInt16LE(address.length, at);
      at += bytes.write(address, at, "latin1");
      bytes.set(body, at);
      at += body.length;
    }
    if (this.#socket.writable) this.#socket.write(bytes);
    else this.#events.dropped(frames.filter(({ kind }) => kind === PACKET).length);
  }

  #read(chunk: Buffer): void {
    this.#incoming.push(chunk);
    this.#incomingBytes += chunk.length;
    if (this.#incomingBytes < this.#neededBytes) return;

    const bytes = this.#incoming.length === 1 ? chunk : Buffer.concat(this.#incoming);
    let at = 0;
    this.#neededBytes = HEADER_BYTES;
    while (bytes.length - at >= HEADER_BYTES) {
      const bodyBytes = bytes.readUInt32LE(at);
      if (bodyBytes > MAX_PACKET_BYTES) {
        // Something else wrote to the pipe, and there is no finding the next frame.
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
    this.#incoming = at < bytes.length ? [bytes.subarray(at)] : [];
  }
}
