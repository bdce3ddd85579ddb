import type { PlayerRecord, Reservation } from "../protocol/rows/entities.ts";
import type { Command, ControlMessage } from "../protocol/wire/constants.ts";
import { DIRTY } from "../shard/entity.ts";

/** The fields of a player's record that must be stored as soon as they change. */
type LoginState = Omit<PlayerRecord, "applied" | "silentMs" | "recentActions">;

/** A command that has yet to be applied, and how many ticks before it was due it reached the region. */
export interface QueuedCommand {
  readonly command: Command;
  readonly earlyTicks: number;
}

/** The player's side of an entity. Only its record is stored and handed off: its gateway repeats the rest. */
export class PlayerState {
  /** How long it has gone without word from its gateway. */
  silentMs: number;
  /** A change to this alone is not worth a write, so it is stored only along with another. */
  recentActions: PlayerRecord["recentActions"];
  /** Its first command is an action that is due, and waits for the default rate or for the next tick. */
  delayed = false;
  /** The first has the number `applied + 1`. */
  commands: readonly QueuedCommand[] = [];
  /** It logs out once its commands have been applied. */
  leaving = false;
  /** Its `logout` handler has run since its last login. */
  loggedOut = false;
  /** How many more steps its client wants to be told of. */
  stepsToReport = 0;
  /** When the directory should next be told of it. */
  presenceDueMs = 0;

  /** What its gateway has yet to be told. */
  readonly pending = {
    /** Whether an owner update is due although no field has changed, and whether that should have all private fields. */
    update: true,
    full: true,
    controlMessages: [] as ControlMessage[],
    /** As JSON: for its own client, and for the clients that see it. */
    notices: [] as string[],
    publicNotices: [] as string[],
  };
  /** As of the last owner update: whether it was riding, and how early its last command was. */
  carried = false;
  earlyTicks = 0;

  /** The reservations that have been asked for from this region, and the last that was denied. */
  readonly asking = new Set<Reservation>();
  denial: { capacity: string; only: string | null; answer: "full" | "gone"; untilMs: number } | null = null;
  /** When its `refused` handler last ran. */
  refusedMs = -Infinity;

  #login: LoginState;
  #applied: number;
  readonly #mark: (bits: number) => void;

  /** `mark` sets bits in its entity's dirty mask. */
  constructor({ applied, silentMs, recentActions, ...login }: PlayerRecord, mark: (bits: number) => void) {
    this.#login = login;
    this.#applied = applied;
    this.silentMs = silentMs;
    this.recentActions = recentActions;
    this.#mark = mark;
  }

  get stored(): LoginState {
    return this.#login;
  }

  /** The number of the last command that has been applied. */
  get applied(): number {
    return this.#applied;
  }

  update(changes: Partial<LoginState>): void {
    this.#login = { ...this.#login, ...changes };
    this.#mark(DIRTY.row);
  }

  setApplied(applied: number): void {
    this.#applied = applied;
    this.#mark(DIRTY.progress);
  }

  /** Sends its own client a control message. */
  tell(message: ControlMessage): void {
    this.pending.controlMessages.push(message);
    this.pending.update = true;
  }

  record(): PlayerRecord {
    const { applied, silentMs, recentActions } = this;
    return { ...this.#login, applied, silentMs, ...(recentActions && { recentActions }) };
  }
}
