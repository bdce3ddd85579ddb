import { LIMITS, TIMES } from "../base/limits.ts";
import type { Timer } from "../protocol/rows/entities.ts";
import { checkWithin } from "../schema/containers.ts";
import { type Plain, sameValue } from "../schema/field.ts";
import type { RegionEntity } from "./entity.ts";
import type { Region } from "./region.ts";

/** One run of one handler: what it has asked for, none of which has happened yet. */
export class Call {
  readonly region: Region;
  readonly entity: RegionEntity;
  /** None of them can fail. */
  readonly effects: (() => void)[] = [];
  tasks = 0;
  despawning = false;
  /** It has done something that a room's generator would not do again. */
  lasting = false;
  over = false;
  #state: Plain | null = null;
  #changed = false;
  readonly #timer: Timer | undefined;

  constructor(region: Region, entity: RegionEntity, timer?: Timer) {
    this.#timer = timer;
    this.region = region;
    this.entity = entity;
  }

  get live(): this {
    if (!this.over) return this;
    throw new Error("`me` was used after its handler had returned: use me.after for later, and me.task for slow work");
  }

  /**
   * When a timer that this handler sets is due. A timer that sets itself again counts from when it was due, and not from the
   * tick that fired it, so that it does not drift. After a long delay it does not try to catch up.
   */
  dueMsAfter(seconds: number, name: string): number {
    const { nowMs } = this.region;
    const dueMs = this.#timer?.name === name ? this.#timer.dueMs : -Infinity;
    return nowMs - dueMs <= TIMES.makeUpMs
      ? Math.max(nowMs, dueMs + seconds * 1000)
      : nowMs + Math.round(seconds * 1000);
  }

  get changedState(): boolean {
    return this.#changed;
  }

  /** As `defer`, for what goes into the store. */
  store(effect: () => void): void {
    this.defer(effect);
    this.lasting = true;
  }

  defer(effect: () => void): void {
    if (this.effects.push(effect) <= LIMITS.effectsPerHandler) return;
    throw new RangeError(`one handler can ask for only ${LIMITS.effectsPerHandler} things`);
  }

  /** A copy, made when the handler first looks. */
  workingState(): Plain {
    if (this.#state) return this.#state;
    const state = { ...this.entity.state };
    for (const { name, codec } of this.entity.type.fields) {
      if (typeof state[name] === "object") state[name] = codec.check(state[name]);
    }
    this.#state = state;
    return state;
  }

  /** Throws, with nothing kept, unless every value fits its type. */
  keepState(): void {
    const [working, { entity }] = [this.#state, this];
    if (!working) return;
    const { type } = entity;
    const changed: number[] = [];
    let { state } = entity;
    if (Object.keys(working).length !== type.fields.length) type.state.check(working);
    type.fields.forEach(({ name, codec }, index) => {
      if (sameValue(state[name], working[name])) return;
      const value = checkWithin(codec, working[name], `state.${name}`);
      if (sameValue(state[name], value)) return;
      if (changed.push(index) === 1) state = { ...state };
      state[name] = value;
    });
    if (changed.length === 0) return;
    entity.setState(state, changed);
    this.#changed = true;
    this.region.touch(entity);
  }
}
