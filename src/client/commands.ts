import { Writer } from "../base/bytes.ts";
import { CLIENT_LIMITS } from "../base/limits.ts";
import { writeCommandHeader } from "../protocol/wire/command-header.ts";
import { COMMAND } from "../protocol/wire/constants.ts";
import { type Codec, type Plain, sameValue } from "../schema/field.ts";

interface Queued {
  kind: number;
  payload: Uint8Array;
  /** What the payload holds, unless it is an intent. */
  readonly value?: Plain;
  /** Null for an action or a press. */
  readonly intent: Plain | null;
  /** For a press. */
  readonly button?: string;
  /** 0 until it is first sent, since an intent may still go ahead of it. */
  number: number;
  /** The tick that it was stamped with, and when it was sent. */
  tick: number;
  sentMs: number;
}

/** The most that a frame's header and a command's kind can take. */
const HEADER_BYTES = 24;
const REPEAT_MS = 1000;

/** Keeps each input and action until the server confirms it, so that a resumed connection loses none. */
export class Commands {
  readonly #out = new Writer();
  /** The first has the number `#confirmed + 1`. */
  #queue: Queued[] = [];
  #confirmed = 0;
  /** The last actions that were confirmed, since a refusal may arrive after the confirmation. */
  readonly #recentActions: Queued[] = [];
  /** The inputs that have been sent, from the last one that the latest sure pose includes. */
  #sentInputs: Queued[] = [];
  /** The presses that have been sent, and that the latest sure pose does not include. */
  #sentPresses: Queued[] = [];
  /** How many of the queue went out on this connection. */
  #sent = 0;
  #intent: Plain | null = null;
  #intentBytes: Uint8Array | null = null;
  #lastMoveTick = 0;
  #lastSentMs = 0;
  #lastIsUnsentMove = false;

  /** The number of the last command that went out. */
  get lastSent(): number {
    return this.#confirmed + this.#sent;
  }

  get isFull(): boolean {
    return this.#queue.length >= CLIENT_LIMITS.commandsWaitingInClient;
  }

  move(codec: Codec<Plain>, input: unknown): void {
    const intent = codec.check(input, true);
    if (sameValue(this.#intent, intent)) return;
    this.#intent = intent;
    this.#intentBytes = this.#encode(codec, intent);
    if (this.#queue.length >= CLIENT_LIMITS.commandsInFlight) {
      this.#overtake(this.#intentBytes, intent);
      return;
    }
    // An intent that never left is of no use once there is a newer one.
    if (this.#queue.length > this.#sent && this.#lastIsUnsentMove) this.#queue.pop();
    this.#push(COMMAND.move, this.#intentBytes, intent);
    this.#lastIsUnsentMove = true;
  }

  /** For an action or a request. */
  act(index: number, codec: Codec<Plain>, payload: unknown): Pick<Queued, "number"> {
    this.#checkRoom();
    const value = codec.check(payload ?? {});
    this.#push(COMMAND.action + index, this.#encode(codec, value), null, undefined, value);
    this.#lastIsUnsentMove = false;
    return this.#queue.at(-1)!;
  }

  /** `index` goes on from those of the actions and requests. */
  press(index: number, button: string): void {
    this.#checkRoom();
    this.#push(COMMAND.action + index, new Uint8Array(), null, button);
    this.#lastIsUnsentMove = false;
    if (this.#queue.length > CLIENT_LIMITS.commandsInFlight) this.#sortUnsent();
  }

  /** The payload of a recent action, by its number. */
  payloadOf(number: number): Plain | undefined {
    return [...this.#recentActions, ...this.#queue].findLast((command) => command.number === number)?.value;
  }

  /** The buttons that the server will find newly pressed after one tick, up to and including another. */
  pressesIn(after: number, last: number): string[] {
    return this.#sentPresses.flatMap(({ tick, button }) => (tick > after && tick <= last ? button! : []));
  }

  /** The intent that the server will follow in a tick that it has not yet told of, if all arrives in time. */
  intentAt(tick: number): Plain | null {
    return this.#sentInputs.findLast((command) => command.tick <= tick)?.intent ?? null;
  }

  changeAfter(tick: number): number {
    const first = (sent: Queued[]): number => sent.find((command) => command.tick > tick)?.tick ?? Infinity;
    return Math.min(first(this.#sentInputs), first(this.#sentPresses));
  }

  /** The latest pose includes all that has been confirmed, and the presses up to this number. */
  settle(pressed = 0): void {
    this.#sentPresses = this.#sentPresses.filter(({ number }) => number > Math.max(pressed, this.#confirmed));
    const applied = this.#sentInputs.findLastIndex((command) => !this.#queue.includes(command));
    if (applied < 0) return;
    this.#sentInputs = [{ ...this.#sentInputs[applied]!, tick: 0 }, ...this.#sentInputs.slice(applied + 1)];
  }

  /** Returns the last command, if it is newly confirmed. */
  confirm(number: number): Pick<Queued, "tick" | "sentMs"> | undefined {
    const count = Math.min(number - this.#confirmed, this.#queue.length);
    if (count <= 0) return undefined;
    const done = this.#queue.splice(0, count);
    const last = count <= this.#sent ? done.at(-1) : undefined;
    this.#recentActions.push(...done.filter(({ value }) => value));
    this.#recentActions.splice(0, this.#recentActions.length - CLIENT_LIMITS.commandsInFlight);
    this.#confirmed += count;
    this.#sent = Math.max(0, this.#sent - count);
    return last;
  }

  /** On a new connection. A new session cannot tell which actions the old one applied, so it repeats none. */
  restart(resumed: boolean): void {
    this.#sent = 0;
    this.#lastSentMs = Number.NEGATIVE_INFINITY;
    if (resumed) return;
    this.#queue = [];
    this.#sentInputs = [];
    this.#sentPresses = [];
    this.#confirmed = 0;
  }

  /**
   * For a new schema. Every command keeps its number, so one that the server has already applied is still ignored. It
   * throws if a command does not fit.
   */
  encodeAgain(convert: (kind: number) => [kind: number, codec?: Codec<Plain>]): void {
    for (const command of this.#queue) {
      const [kind, codec] = convert(command.kind);
      command.kind = kind;
      if (codec) command.payload = this.#encode(codec, codec.check(command.intent ?? command.value, true));
    }
    if (!this.#intent) return;
    const input = convert(COMMAND.move)[1]!;
    this.#intent = input.check(this.#intent, true);
    this.#intentBytes = this.#encode(input, this.#intent);
  }

  /** The frame to send now, if there is one. */
  nextFrame(tick: number, nowMs: number, seenTick: number = tick): Uint8Array | null {
    const queue = this.#queue;
    if (this.#intentBytes && queue.length === this.#sent && nowMs - this.#lastSentMs >= REPEAT_MS) {
      this.#push(COMMAND.move, this.#intentBytes, this.#intent);
      this.#lastIsUnsentMove = true;
    }
    let end = Math.min(queue.length, Math.max(this.#sent, CLIENT_LIMITS.commandsInFlight));
    // A press must not wait for delayed actions to leave the window, so presses may fill the rest of the gateway's.
    while (queue[end]?.button && end < 2 * CLIENT_LIMITS.commandsInFlight) end++;
    // A stick changes on every animation frame, and the server takes only one intent a tick.
    const onlyMove = queue.length === this.#sent + 1 && this.#lastIsUnsentMove;
    if (this.#sent >= end || (onlyMove && tick === this.#lastMoveTick)) return null;
    const out = this.#out;
    writeCommandHeader(out, { number: this.lastSent + 1, tick, seenTick: onlyMove ? tick : seenTick });
    while (this.#sent < end && out.length + queue[this.#sent]!.payload.length + 8 <= CLIENT_LIMITS.clientFrameBytes) {
      const command = Object.assign(queue[this.#sent++]!, { number: this.lastSent, tick, sentMs: nowMs });
      const { kind, payload } = command;
      if (kind === COMMAND.move) this.#lastMoveTick = tick;
      if (kind === COMMAND.move && !this.#sentInputs.includes(command)) this.#sentInputs.push(command);
      if (command.button && !this.#sentPresses.includes(command)) this.#sentPresses.push(command);
      out.uint(kind);
      out.raw(payload);
    }
    if (this.#sent === queue.length) this.#lastIsUnsentMove = false;
    this.#lastSentMs = nowMs;
    return out.take();
  }

  /** While the server delays actions, an intent replaces those that never left, and goes ahead of such actions. */
  #overtake(payload: Uint8Array, intent: Plain): void {
    this.#queue = this.#queue.filter((command) => command.tick < Infinity || !command.intent);
    this.#push(COMMAND.move, payload, intent);
    this.#sortUnsent();
  }

  /** Presses go first, then an intent, and then actions. A command that has gone out on any connection keeps its number. */
  #sortUnsent(): void {
    const rank = ({ tick, button, intent }: Queued): number => (tick < Infinity ? 0 : button ? 1 : intent ? 2 : 3);
    this.#queue.sort((a, b) => rank(a) - rank(b));
    this.#lastIsUnsentMove = rank(this.#queue.at(-1)!) === 2;
  }

  #checkRoom(): void {
    if (this.isFull)
      throw new Error(`${CLIENT_LIMITS.commandsWaitingInClient} actions are already waiting for the server`);
  }

  #push(kind: number, payload: Uint8Array, intent: Plain | null, button?: string, value?: Plain): void {
    this.#queue.push({ kind, payload, intent, button, value, number: 0, tick: Infinity, sentMs: 0 });
  }

  #encode(codec: Codec<Plain>, value: Plain): Uint8Array {
    codec.write(this.#out, value);
    const bytes = this.#out.take();
    if (bytes.length + HEADER_BYTES <= CLIENT_LIMITS.clientFrameBytes) return bytes;
    throw new RangeError(
      `a command of ${bytes.length} bytes does not fit a frame of ${CLIENT_LIMITS.clientFrameBytes}`,
    );
  }
}
