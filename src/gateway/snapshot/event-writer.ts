import type { Writer } from "../../base/bytes.ts";

/** An event as it goes on the wire: a range of bytes that all its listeners share. */
export interface EncodedEvent {
  readonly source: Pick<Writer, "buffer">;
  readonly start: number;
  readonly end: number;
}

/** Events of one tick that lie next to each other in their source, so that one copy writes them all. */
interface Run {
  tick: number;
  source: EncodedEvent["source"];
  start: number;
  end: number;
}

/** How far a client has come in one worker's events, notices and control messages. */
interface Cursor {
  readonly worker: number;
  serial: number;
  isUnsent: boolean;
}

const NO_SOURCE = { buffer: new Uint8Array(0) };
/** How many runs a client keeps for reuse after a frame. */
const SPARE_RUNS = 128;

/** The events that wait for one client's next frame, and its cursors. Adding an event normally allocates nothing. */
export class EventWriter {
  /** The size of the waiting events. */
  bytes = 0;
  #eventCount = 0;
  /** The first `#runCount` are in use. */
  readonly #runs: Run[] = [];
  #runCount = 0;
  #isInOrder = true;
  readonly #cursors = new Map<number, Cursor>();
  #lastCursor: Cursor | null = null;
  readonly #unsentCursors: Cursor[] = [];
  #unsentCount = 0;

  get hasUnsent(): boolean {
    return this.#unsentCount > 0;
  }

  /** Sets a cursor that a resuming client already has. */
  restore(worker: number, serial: number): void {
    this.#cursorOf(worker).serial = serial;
  }

  /** Moves the worker's cursor. Returns false if the client already has that serial, or is about to. */
  advance(worker: number, serial: number): boolean {
    const cursor = this.#lastCursor?.worker === worker ? this.#lastCursor : this.#cursorOf(worker);
    if (serial <= cursor.serial) return false;
    cursor.serial = serial;
    if (!cursor.isUnsent) this.#unsentCursors[this.#unsentCount++] = cursor;
    cursor.isUnsent = true;
    return true;
  }

  add(tick: number, { source, start, end }: EncodedEvent): void {
    this.#eventCount++;
    this.bytes += end - start;
    const last = this.#runCount > 0 ? this.#runs[this.#runCount - 1]! : null;
    if (last?.source === source && last.end === start && last.tick === tick) {
      last.end = end;
      return;
    }
    if (last && tick < last.tick) this.#isInOrder = false;
    if (this.#runCount === this.#runs.length) this.#runs.push({ tick, source, start, end });
    const run = this.#runs[this.#runCount++]!;
    run.tick = tick;
    run.source = source;
    run.start = start;
    run.end = end;
  }

  /** Writes a frame's events section. */
  write(out: Writer): void {
    // Around a handoff, the events of the two workers may have arrived in either order.
    const runs = this.#isInOrder ? this.#runs : this.#runs.slice(0, this.#runCount).sort((a, b) => a.tick - b.tick);
    out.uint(this.#eventCount);
    for (let index = 0; index < this.#runCount; index++) {
      const run = runs[index]!;
      out.raw(run.source.buffer, run.start, run.end);
      run.source = NO_SOURCE;
    }
    out.uint(this.#unsentCount);
    for (let index = 0; index < this.#unsentCount; index++) {
      const cursor = this.#unsentCursors[index]!;
      out.uint(cursor.worker);
      out.uint(cursor.serial);
      cursor.isUnsent = false;
    }
    if (this.#runs.length > SPARE_RUNS) this.#runs.length = SPARE_RUNS;
    this.bytes = this.#eventCount = this.#runCount = this.#unsentCount = 0;
    this.#isInOrder = true;
  }

  #cursorOf(worker: number): Cursor {
    this.#lastCursor = this.#cursors.get(worker) ?? { worker, serial: 0, isUnsent: false };
    this.#cursors.set(worker, this.#lastCursor);
    return this.#lastCursor;
  }
}
