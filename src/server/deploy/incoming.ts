import { InputError, messageOf } from "../../base/errors.ts";
import type { Rules } from "../../game/rules.ts";
import type { Store } from "../../ports/store.ts";
import { secret } from "../host.ts";
import { portInUse } from "../http/port.ts";
import { prepareWorld } from "../migrate/prepare.ts";
import type { ForkRole } from "../processes/forks.ts";
import { Lease } from "../processes/lease.ts";
import { type DeployView, isCovered, Participant } from "./participant.ts";
import {
  type Attempt,
  completeAttempt,
  type DeployNotes,
  putAttempt,
  putDeploys,
  type StoredDeploys,
  unchanged,
} from "./state.ts";

/** After the switch, a new process says for this long how many players it has. */
const REPORT_MS = 30_000;

export interface NewProcess {
  readonly rules: Rules;
  readonly roles: readonly ForkRole[];
  readonly notes: DeployNotes;
  /** In a reload, the process that it replaces. */
  readonly replaces: string | null;
}

/** What a new process has left to do, once it has done all that it can while the old processes run. */
export interface Standby {
  /** The address that it could not listen on yet, if there is one. */
  readonly awaited: { readonly host: string; readonly port: number } | null;
  /** Takes the ports, which the old processes are giving up. */
  bind(): Promise<void>;
}

/** A new process's side of a deploy. */
export class Incoming {
  readonly attempt: Attempt;
  /** The generation that it will belong to. */
  readonly generation: number;
  readonly #store: Store;
  readonly #rules: Rules;
  readonly #participant: Participant;
  /** Resolves with the warnings of the switch. */
  readonly #switched: Promise<readonly string[]>;
  #standby: Standby | null = null;
  #binding: Promise<void> | undefined;
  #switching: Promise<void> | undefined;
  #problem: string | null = null;

  private constructor(store: Store, rules: Rules, attempt: Attempt, generation: number, participant: Participant) {
    this.#store = store;
    this.#rules = rules;
    this.attempt = attempt;
    this.generation = generation;
    this.#participant = participant;
    this.#switched = this.#follow();
    // `takeOver` reports it.
    this.#switched.catch(() => {});
  }

  /** Joins an attempt that is loading, or begins one. Null if the deploy's row has changed since it was read. */
  static async join(
    store: Store,
    stored: StoredDeploys,
    attempt: Attempt,
    { rules, roles, notes, replaces }: NewProcess,
  ): Promise<Incoming | null> {
    if ((attempt.digest ?? rules.digest) !== rules.digest) {
      throw new InputError(
        "the new processes have loaded different game definitions. Give every machine the same files and the same --unit.",
      );
    }
    const progress = {
      process: secret(),
      side: "new",
      stage: "loading",
      roles,
      replaces,
      port: null,
      players: 0,
    } as const;
    const participant = new Participant(store, attempt.id, progress);
    // This write makes a step fail that was decided without this process.
    if (!(await participant.write(putDeploys(stored, { attempt: { ...attempt, digest: rules.digest, notes } }))))
      return null;
    return new Incoming(store, rules, attempt, stored.state.generation + 1, participant);
  }

  /** Resolves once the new processes are in charge, and rejects if the old ones are to go on. */
  async takeOver(standby: Standby): Promise<{ lease: Lease | null; warnings: readonly string[] }> {
    this.#standby = standby;
    this.#participant.update({ stage: "ready" });
    const warnings = await this.#switched;
    // The others have not waited for this process if it was stalled.
    await (this.#binding ?? standby.bind());
    const { hasLeases, run } = this.attempt;
    return { lease: hasLeases ? Lease.granted(this.#store, run, this.#participant.progress.process) : null, warnings };
  }

  /** Tells the old processes how many players have resumed, for as long as they are there to measure the pause. */
  async report(countPlayers: () => number): Promise<void> {
    const participant = this.#participant;
    participant.update({ stage: "running" });
    for (let view = await participant.poll(); view?.attempt; view = await participant.poll()) {
      const players = countPlayers();
      if (players !== participant.progress.players) participant.update({ players });
      if (view.phaseMs < REPORT_MS && [...view.outgoing.values()].some((progress) => progress !== null)) continue;
      await participant.removeLeftovers(view);
      break;
    }
    await participant.leave();
  }

  leave(): Promise<void> {
    return this.#participant.leave();
  }

  async #follow(): Promise<readonly string[]> {
    for (;;) {
      const view = await this.#participant.poll();
      if (!view?.attempt) throw new InputError("the deploy has been called off");
      const { phase, error, notes } = view.attempt;
      if (phase === "done") return notes.warnings;
      if (phase === "failed") throw new InputError(error!);
      if (await this.#participant.abortIfStuck(view, this.#problem)) continue;
      if (this.#standby) await this.#advance(view, view.attempt, this.#standby);
    }
  }

  /** The slow work runs beside the polls, which keep this process's row alive. */
  async #advance(view: DeployView, { phase, switcher }: Attempt, standby: Standby): Promise<void> {
    const participant = this.#participant;
    const { process } = participant.progress;
    const old = [...view.outgoing.values()];
    const allAre = (stage: string): boolean => [...old, ...view.incoming].every((each) => each?.stage === stage);
    const step = (changed: Partial<Attempt>): Promise<unknown> =>
      this.#store.commit([putAttempt(view, changed)]).catch(() => {});
    const fail = (error: unknown): void => {
      this.#problem ??= messageOf(error);
    };
    if (phase === "loading") {
      const { awaited } = standby;
      // Otherwise play would pause for a port that no old process can give up.
      if (awaited && old.length > 0 && old.every((each) => each !== null && each.port !== awaited.port))
        throw portInUse(awaited.host, awaited.port);
      if (allAre("ready") && isCovered(view)) await step({ phase: "pausing" });
    } else if (phase === "pausing") {
      this.#binding ??= standby.bind().then(() => participant.update({ stage: "paused" }), fail);
      if (allAre("paused")) await step({ phase: "switching", switcher: process });
    } else if (switcher === process) this.#switching ??= this.#switch(view).catch(fail);
  }

  async #switch(view: DeployView): Promise<void> {
    const warnings = await prepareWorld(this.#store, this.#rules, { secret, condition: unchanged(view) });
    const processes = view.incoming.map(({ process }) => process);
    await completeAttempt(this.#store, view, processes, warnings);
  }
}
