/** The places of the numbers. */
const [BEATS, DEBUGGING, CALLS, HANDLER, SUBJECT_LENGTH, MESSAGE_LENGTH] = [0, 1, 2, 3, 4, 5];
const NUMBER_BYTES = 32;
/** It fits every id, user id and key of a message. */
const TEXT_LENGTH = 192;

/**
 * The memory that the main thread writes and the watchdog's thread reads. The writes are plain, since they are made for
 * every handler. A read may therefore be torn, but not that of a call which has stood still since the last check.
 */
export class SharedState {
  readonly buffer: SharedArrayBuffer;
  readonly #numbers: Int32Array;
  readonly #subject: Uint16Array;
  readonly #message: Uint16Array;

  constructor(buffer = new SharedArrayBuffer(NUMBER_BYTES + 4 * TEXT_LENGTH)) {
    this.buffer = buffer;
    this.#numbers = new Int32Array(buffer, 0, NUMBER_BYTES / 4);
    this.#subject = new Uint16Array(buffer, NUMBER_BYTES, TEXT_LENGTH);
    this.#message = new Uint16Array(buffer, NUMBER_BYTES + 2 * TEXT_LENGTH, TEXT_LENGTH);
  }

  /** It changes as long as the event loop turns. */
  get beats(): number {
    return Atomics.load(this.#numbers, BEATS);
  }

  get debugging(): boolean {
    return Atomics.load(this.#numbers, DEBUGGING) === 1;
  }

  /** It changes with every call of game code. */
  get calls(): number {
    return Atomics.load(this.#numbers, CALLS);
  }

  /** The number of the handler that is running, or 0. */
  get handler(): number {
    return Atomics.load(this.#numbers, HANDLER);
  }

  get subject(): string {
    return String.fromCharCode(...this.#subject.subarray(0, this.#numbers[SUBJECT_LENGTH]));
  }

  get message(): string {
    return String.fromCharCode(...this.#message.subarray(0, this.#numbers[MESSAGE_LENGTH]));
  }

  beat(debugging: boolean): void {
    this.#numbers[BEATS]!++;
    this.#numbers[DEBUGGING] = Number(debugging);
  }

  enter(handler: number, subject: string, message: string): void {
    const numbers = this.#numbers;
    numbers[CALLS]!++;
    numbers[SUBJECT_LENGTH] = write(this.#subject, subject);
    numbers[MESSAGE_LENGTH] = write(this.#message, message);
    numbers[HANDLER] = handler;
  }

  leave(): void {
    this.#numbers[HANDLER] = 0;
  }
}

function write(to: Uint16Array, text: string): number {
  const length = Math.min(text.length, TEXT_LENGTH);
  for (let index = 0; index < length; index++) to[index] = text.charCodeAt(index);
  return length;
}
