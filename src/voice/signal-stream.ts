/** Even if JSON escapes every character of a piece, it fits a client's frame. */
const PIECE_LENGTH = 8000;
/** The most that is sent before the peer acknowledges it, and so the most that the peer can have repeated. */
const WINDOW_LENGTH = 2 * PIECE_LENGTH;
const MAX_MESSAGE_LENGTH = 64_000;
const RETRY_MS = [400, 3200] as const;
/** Each new session costs a connection, so a peer may not begin them faster than this. */
const SESSION_MS = 1000;
const REMEMBERED_IDS = 8;
const SIGNAL = /^(\w{1,16}) (\w{0,16}) (\d{1,9}) (\d{1,9}) (.*)$/s;

export interface SignalStreamEvents {
  /** Returns false if the signal could not be sent now. */
  send(signal: string): boolean;
  /** A session has begun, and all that was written before is forgotten. */
  opened(): void;
  message(line: string): void;
}

/**
 * Carries lines of text between two peers, in order and exactly once, over signals that may be lost, repeated or
 * reordered. Each end has a random id, and a session is a pair of ids. So an end that has reloaded or given up begins a
 * new session by using a new id.
 */
export class SignalStream {
  readonly #id: string;
  readonly #events: SignalStreamEvents;
  #peerId = "";
  #formerPeerIds: string[] = [];
  #openedMs = -Infinity;
  /** Whether the peer has used this end's id. */
  #isKnown = false;
  #owesSignal = true;
  /** Starts at the offset `#acknowledged`. Offsets count the characters of a session. */
  #unacknowledged = "";
  #acknowledged = 0;
  #sent = 0;
  #received = 0;
  #partialLine = "";
  #retryAtMs = Infinity;
  #retryMs: number = RETRY_MS[0];

  constructor(id: string, events: SignalStreamEvents) {
    this.#id = id;
    this.#events = events;
  }

  write(line: string): void {
    this.#unacknowledged += `${line}\n`;
  }

  receive(signal: string, nowMs: number): void {
    const [, from, to, offset, ack, piece = ""] = SIGNAL.exec(signal) ?? [];
    if (!from || (from !== this.#peerId && !this.#open(from, nowMs))) return;
    this.#owesSignal ||= to !== this.#id || piece !== "";
    if (to !== this.#id) return;
    this.#isKnown = true;
    const taken = Math.min(Number(ack) - this.#acknowledged, this.#unacknowledged.length);
    if (taken > 0) {
      this.#unacknowledged = this.#unacknowledged.slice(taken);
      this.#acknowledged += taken;
      this.#sent = Math.max(this.#sent, this.#acknowledged);
      this.#retryMs = RETRY_MS[0];
    }
    if (Number(offset) > this.#received || this.#partialLine.length > MAX_MESSAGE_LENGTH) return;
    const fresh = piece.slice(this.#received - Number(offset));
    const lines = (this.#partialLine + fresh).split("\n");
    this.#received += fresh.length;
    this.#partialLine = lines.pop()!;
    for (const line of lines) this.#events.message(line);
  }

  /** Sends what is due. Call it soon after `write` and `receive`, and several times a second. */
  flush(nowMs: number): void {
    if (this.#isKnown && this.#unacknowledged === "") this.#retryAtMs = Infinity;
    if (nowMs >= this.#retryAtMs) {
      this.#sent = this.#acknowledged;
      this.#owesSignal = true;
      this.#retryAtMs = Infinity;
      this.#retryMs = Math.min(2 * this.#retryMs, RETRY_MS[1]);
    }
    for (;;) {
      const start = this.#sent - this.#acknowledged;
      const piece = this.#unacknowledged.slice(start, Math.min(start + PIECE_LENGTH, WINDOW_LENGTH));
      if (piece === "" && !this.#owesSignal) return;
      if (!this.#events.send(`${this.#id} ${this.#peerId} ${this.#sent} ${this.#received} ${piece}`)) return;
      this.#sent += piece.length;
      this.#owesSignal = false;
      this.#retryAtMs = Math.min(this.#retryAtMs, nowMs + this.#retryMs);
    }
  }

  #open(peerId: string, nowMs: number): boolean {
    if (this.#formerPeerIds.includes(peerId) || nowMs - this.#openedMs < SESSION_MS) return false;
    this.#formerPeerIds = [...this.#formerPeerIds.slice(1 - REMEMBERED_IDS), this.#peerId];
    this.#peerId = peerId;
    this.#openedMs = nowMs;
    this.#isKnown = false;
    this.#owesSignal = true;
    this.#unacknowledged = this.#partialLine = "";
    this.#acknowledged = this.#sent = this.#received = 0;
    this.#retryAtMs = Infinity;
    this.#retryMs = RETRY_MS[0];
    this.#events.opened();
    return true;
  }
}
