import { Reader } from "../../base/bytes.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { buttonsOf, clientRequestsOf, type EntityType, type Payload } from "../../game/catalog.ts";
import { readCommandHeader } from "../../protocol/wire/command-header.ts";
import { COMMAND, type Command } from "../../protocol/wire/constants.ts";
import { type Plain, sameValue } from "../../schema/field.ts";

/** A client's commands, from when they are read until a region says that it has applied them. */
export class PendingCommands {
  /** The first has the number `floor + 1`. */
  waiting: Command[] = [];
  floor = 0;
  /** How many of the waiting commands have been sent to the player's current region. */
  sent = 0;
  /** How many milliseconds early the last confirmed command arrived. */
  earlyMs = 0;
  /** How early each waiting command arrived. */
  readonly #margins: number[] = [];
  readonly #rest: Plain;
  #input: Plain;
  readonly #type: EntityType;
  /** Its actions, and then the requests that a client may make. */
  readonly #actions: readonly Pick<Payload, "name" | "codec">[];
  readonly #buttons: readonly string[];
  /** A resumed session's numbers go on from wherever its client says. */
  #numbered: boolean;
  /** What a client has seen never goes back, so that it cannot try one moment after another. */
  #seenTick = 0;

  constructor(type: EntityType, resumed: boolean) {
    this.#type = type;
    this.#rest = this.#input = type.input.initial();
    this.#actions = [...type.actions.values(), ...clientRequestsOf(type)];
    this.#buttons = buttonsOf(type);
    this.#numbered = !resumed;
  }

  /** Reads a command frame. It throws if the frame is malformed, and returns false if too many commands are waiting. */
  read(frame: Uint8Array, nowMs: number, tickMs: number): boolean {
    const from = new Reader(frame);
    const header = readCommandHeader(from);
    let { number } = header;
    const seenTick = Math.min(Math.max(header.seenTick, this.#seenTick), nowMs / tickMs);
    const tick = Math.min(header.tick, Math.ceil((nowMs + TIMES.makeUpMs) / tickMs));
    if (!this.#numbered) this.floor = Math.max(this.floor, number - 1);
    this.#numbered = true;
    const next = this.floor + this.waiting.length + 1;
    if (number < 1 || number > next) throw new RangeError(`command ${number} came when ${next} was due`);
    const taken: Command[] = [];
    for (; !from.done; number++) {
      const command = this.#readCommand(from, tick);
      if (number >= next) taken.push(command.action === null ? command : { ...command, seenTick });
      if (this.waiting.length + taken.length > 2 * LIMITS.commandsInFlight) return false;
    }
    for (const command of taken) {
      this.waiting.push(command);
      this.#margins.push(Math.max(-TIMES.loginMs, tick * tickMs - TIMES.leadMs - nowMs));
      if (command.action !== null) this.#seenTick = seenTick;
      else if (!command.press) this.#input = command.payload;
    }
    return true;
  }

  #readCommand(from: Reader, tick: number): Command {
    const kind = from.uint();
    if (kind === COMMAND.move) return { tick, action: null, payload: this.#type.input.read(from) };
    const action = this.#actions[kind - COMMAND.action];
    if (action) return { tick, action: action.name, payload: action.codec.read(from) };
    const press = this.#buttons[kind - COMMAND.action - this.#actions.length];
    if (press) return { tick, action: null, press, payload: {} };
    throw new RangeError(`there is no command of kind ${kind}`);
  }

  /** Whether its last input was other than rest. */
  get hasActiveInput(): boolean {
    for (const name in this.#rest) if (!sameValue(this.#rest[name], this.#input[name])) return true;
    return false;
  }

  /** The number of the last command that has come. */
  get received(): number {
    return this.floor + this.waiting.length;
  }

  /** As `read`, for the frames that a datagram repeats. It stops at a gap, which the WebSocket will fill. */
  readRepeated(datagram: Uint8Array, nowMs: number, tickMs: number): boolean {
    const from = new Reader(datagram);
    if (from.u8() !== 0) throw new RangeError("that is no datagram of commands");
    while (!from.done) {
      const frame = from.blob();
      if (!this.#numbered || readCommandHeader(new Reader(frame)).number > this.received + 1) break;
      if (!this.read(frame, nowMs, tickMs)) return false;
    }
    return true;
  }

  /** Drops the commands up to this number, and returns whether there were any. */
  confirm(applied: number): boolean {
    const count = applied - this.floor;
    if (count <= 0) return false;
    this.waiting = this.waiting.slice(count);
    this.earlyMs = this.#margins.splice(0, count).at(-1) ?? 0;
    this.sent = Math.max(0, this.sent - count);
    this.floor = applied;
    return true;
  }
}
