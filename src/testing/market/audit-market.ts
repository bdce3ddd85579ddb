import { typeOfId } from "../../base/ids.ts";
import type { BaseRecord } from "../../protocol/rows/entities.ts";
import { nameIn } from "../../protocol/rows/rows.ts";
import type { Sampler } from "../audits/samples.ts";
import type { Cluster } from "../simulator/cluster.ts";
import type { AppliedCommit } from "../simulator/storage.ts";
import { DIVIDEND_SECONDS, PRIVATE_MARK, SERVER_MARK } from "./game.ts";
import { penEntities } from "./pen.ts";
import type { Pats } from "./world.ts";

/** Without faults, a message has arrived after this long. */
const DELIVERY_SECONDS = 2;
const PIN = new RegExp(`${PRIVATE_MARK}([^;]*);`, "g");

/** Checks that use knowledge of the built-in game, and so do not have to trust the trace. */
export class MarketAudit {
  readonly #cluster: Cluster;
  readonly #pats: Pats;
  readonly #frozen: () => boolean;

  constructor(cluster: Cluster, sampler: Sampler, pats: Pats, frozen: () => boolean) {
    this.#cluster = cluster;
    this.#pats = pats;
    this.#frozen = frozen;
    cluster.storage.watchers.add((commit) => this.#onCommit(commit));
    sampler.add(({ residents }) => {
      for (const { record } of residents) this.#checkRecord(record);
    });
  }

  checkFrame(bytes: Uint8Array, viewer: string): void {
    const { journal } = this.#cluster;
    const text = Buffer.from(bytes).toString("latin1");
    if (text.includes(SERVER_MARK)) journal.violate("G9", `the client of ${viewer} was sent a server field`, viewer);
    for (const [, owner] of text.matchAll(PIN)) {
      if (owner !== viewer)
        journal.violate("G9", `the client of ${viewer} was sent a private field of ${owner}`, viewer);
    }
  }

  /** `calm` says that there has been no fault yet. */
  checkMessages(calm: boolean): void {
    const { journal, timeline } = this.#cluster;
    for (const { sentAt, to, received } of this.#pats) {
      const due = calm && sentAt < timeline.now / 1000 - DELIVERY_SECONDS;
      if (received > 1 || (due && received === 0))
        journal.violate("G6", `a message reached ${to} ${received} times`, to);
    }
  }

  #onCommit({ changes }: AppliedCommit): void {
    for (const { key, put } of changes) {
      const id = nameIn(key, "entity");
      if (!put || id === null) continue;
      if (typeOfId(id) === "guild") this.#checkGuild(put.value as BaseRecord);
      else this.#checkRecord(put.value as BaseRecord);
    }
  }

  /** However late its dividends have been, the next is a whole number of intervals after the guild began. */
  #checkGuild({ id, state, timers }: BaseRecord): void {
    if (this.#frozen()) return;
    const intervals = timers.map(({ dueMs }) => (dueMs / 1000 - (state.foundedAt as number)) / DIVIDEND_SECONDS);
    if (intervals.length === 1 && Math.abs(intervals[0]! - Math.round(intervals[0]!)) < 0.001) return;
    this.#cluster.journal.violate("G13", `the dividend of ${id} is off its schedule: due at [${intervals}]`, id);
  }

  #checkRecord({ id, state, timers, tasks, started }: BaseRecord): void {
    const { journal } = this.#cluster;
    const { complaint = "", appraisals = 0 } = state as { complaint?: string; appraisals?: number };
    if (complaint) journal.violate(complaint.slice(0, 2), `${id}${complaint.slice(2)}`, id);
    if (
      this.#frozen() ||
      !started ||
      ["loot", "bond", "idol", "seam", "vole", "hound", "bolt", "board", ...Object.keys(penEntities)].includes(
        typeOfId(id),
      )
    )
      return;
    const pulses = timers.filter(({ name }) => name === "pulse").length;
    if (pulses !== 1) journal.violate("G2", `${id} has ${pulses} timers where it should have one`, id);
    const running = tasks.filter(({ ask }) => !ask).length;
    if (running !== appraisals) journal.violate("G2", `${id} has ${running} of its ${appraisals} tasks`, id);
  }
}
