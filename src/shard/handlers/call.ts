import { InputError } from "../../base/errors.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import type { Timer } from "../../protocol/rows/entities.ts";
import { createDraft } from "../../schema/drafts.ts";
import type { Plain } from "../../schema/field.ts";
import type { ShardEntity } from "../entity.ts";
import type { Shard } from "../shard.ts";
import type { IncomingRequest } from "./ask.ts";

/** One run of one handler. It collects what the handler asks for, so that either all of it happens or none does. */
export class Call<E extends ShardEntity = ShardEntity> {
  readonly shard: Shard;
  readonly entity: E;
  /** None of them can fail. Most calls have one or none, so the list is made for the first. */
  effects: (() => void)[] | null = null;
  /** The timer whose handler this is. */
  timer: Timer | undefined;
  /** For a client's action or request: the tick at which the client says that it was showing other entities. */
  seenTick: number | undefined;
  /** The key of the durable message whose handler this is. */
  message = "";
  /** Whether this handler is taking a durable message, and whether it has refused that message. */
  mayRefuse = false;
  refused = false;
  /** For `returned` after a despawn, when `entity` is only a stand-in: whether that has the sender's last state. */
  standIn: { readonly hasState: boolean } | undefined;
  /** The request whose handler this is, and whether the handler has forwarded it. */
  request: IncomingRequest | undefined;
  forwarded = false;
  /** Whether the entity is a blank service, which this call may leave blank. */
  isTentative = false;
  /** How many tasks it has started, and how many requests without a row it has made. */
  tasks = 0;
  asks = 0;
  despawning = false;
  /** Whether one of its effects goes into the store. */
  writes = false;
  finished = false;
  #state: Plain | null = null;

  constructor(shard: Shard, entity: E) {
    this.shard = shard;
    this.entity = entity;
  }

  checkRunning(): void {
    if (!this.finished) return;
    throw new Error(
      "`me`, or a list or map of its state, was used after its handler had returned: use me.after for later, and me.task for slow work",
    );
  }

  /** The entity. This throws if the handler has returned. */
  get subject(): E {
    this.checkRunning();
    return this.entity;
  }

  /** As `subject`, for a method whose effect would be lost if the entity has despawned. */
  living(method: string): E {
    if (this.standIn) throw despawnedError(`me.${method} can do nothing`);
    return this.subject;
  }

  defer(effect: () => void): void {
    if (!this.effects) this.effects = [effect];
    else if (this.effects.push(effect) > LIMITS.effectsPerHandler) {
      throw new RangeError(`one handler can ask for only ${LIMITS.effectsPerHandler} things`);
    }
  }

  /** As `defer`, for an effect that goes into the store. */
  deferWrite(effect: () => void): void {
    this.defer(effect);
    this.writes = true;
  }

  /** Forgets all that the handler has asked for so far. */
  discard(): void {
    this.effects = this.#state = null;
    this.despawning = this.writes = false;
  }

  /**
   * When a timer that this handler sets is due. A timer that sets itself again counts from when it was due, and not from
   * the tick that fired it, so that it does not drift. After a long delay it does not try to catch up.
   */
  dueMsAfter(seconds: number, name: string): number {
    const { nowMs } = this.shard;
    const dueMs = this.timer?.name === name ? this.timer.dueMs : -Infinity;
    return nowMs - dueMs <= TIMES.makeUpMs
      ? Math.max(nowMs, dueMs + seconds * 1000)
      : nowMs + Math.round(seconds * 1000);
  }

  /** A draft of the entity's state, made when the handler first looks at it. */
  workingState(): Plain {
    const { type, state } = this.subject;
    if (this.standIn?.hasState === false) throw despawnedError("its state is gone");
    this.#state ??= createDraft(type.state, state, this);
    return this.#state;
  }

  /** Keeps the draft's changes, and says whether there are any. It throws, with nothing kept, unless every value fits its type. */
  keepState(): boolean {
    const changes = this.#state && this.entity.changesIn(this.#state);
    if (!changes) return false;
    if (this.standIn) throw despawnedError("a change to its state would be lost");
    this.entity.changeState(changes);
    return true;
  }
}

function despawnedError(consequence: string): InputError {
  return new InputError(
    `it has despawned, so ${consequence}. Check me.despawned, and spawn or send what has come back`,
  );
}
