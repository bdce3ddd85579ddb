import { messageOf } from "../../base/errors.ts";
import type { Id } from "../../base/ids.ts";
import { TIMES } from "../../base/limits.ts";
import type { ScheduledTimer } from "../../base/timer-queue.ts";
import { checkIceConfig, type IceConfig } from "../../game/voice.ts";
import type { MemberContext } from "../../member/member.ts";
import type { Outcome } from "../../ports/host.ts";

/** Gives one connection the game's ICE servers, and new credentials before the last ones expire. */
export class IceStream {
  readonly #member: MemberContext;
  readonly #player: Id;
  readonly #send: (config: IceConfig | null) => void;
  #timer: ScheduledTimer | null = null;
  #isWanted = false;
  /** No call of the hook is under way or scheduled. Leaving and joining again does not call the hook any sooner. */
  #isIdle = true;
  #isDisposed = false;

  /** `send` gets null if the hook has failed. To go on without the game's relay would reveal the player's address. */
  constructor(member: MemberContext, player: Id, send: (config: IceConfig | null) => void) {
    this.#member = member;
    this.#player = player;
    this.#send = send;
  }

  start(): void {
    this.#isWanted = true;
    if (this.#isIdle) this.#fetch();
  }

  pause(): void {
    this.#isWanted = false;
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#timer?.cancel();
  }

  #fetch(): void {
    const { host, rules } = this.#member;
    const { ice = { iceServers: [] } } = rules.world.setup;
    this.#isIdle = !this.#isWanted;
    if (this.#isIdle) return;
    if (typeof ice !== "function") this.#take({ ok: true, value: ice });
    else {
      const request = { player: this.#player, time: host.now() / 1000 };
      host.run(
        (signal) => ice({ ...request, signal }),
        TIMES.hookMs,
        (outcome) => this.#take(outcome),
      );
    }
  }

  #take(outcome: Outcome): void {
    const { host, timers } = this.#member;
    if (this.#isDisposed) return;
    let config: IceConfig | null = null;
    try {
      if (!outcome.ok) throw new Error(outcome.error);
      config = checkIceConfig(outcome.value as IceConfig);
    } catch (error) {
      host.count("handler_errors");
      host.log("error", `ice failed: ${messageOf(error)}`, { entity: this.#player });
    }
    this.#send(config);
    const waitMs = config ? (config.ttlSeconds ?? Infinity) * 500 : TIMES.iceRetryMs;
    if (waitMs < Infinity) this.#timer = timers.after(waitMs, () => this.#fetch());
  }
}
