import { typeOfId } from "../../base/ids.ts";
import type { EntityRecord } from "../../protocol/rows/entities.ts";
import { nameIn } from "../../protocol/rows/rows.ts";
import type { Sampler } from "../audits/samples.ts";
import type { Cluster } from "../simulator/cluster.ts";
import type { AppliedCommit } from "../simulator/storage.ts";
import { PRIVATE_MARK, SERVER_MARK } from "./game.ts";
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
      if (put && nameIn(key, "entity") !== null) this.#checkRecord(put.value as EntityRecord);
    }
  }

  #checkRecord({ id, state, timers, tasks, started }: EntityRecord): void {
    const { journal } = this.#cluster;
    const { complaint = "", appraisals = 0 } = state as { complaint?: string; appraisals?: number };
    if (complaint) journal.violate(complaint.slice(0, 2), `${id}${complaint.slice(2)}`, id);
    if (
      this.#frozen() ||
      !started ||
      ["loot", "bond", "idol", "seam", "vole", "hound", "bolt", "board"].includes(typeOfId(id))
    )
      return;
    const pulses = timers.filter(({ name }) => name === "pulse").length;
    if (pulses !== 1) journal.violate("G2", `${id} has ${pulses} timers where it should have one`, id);
    const running = tasks.filter(({ ask }) => !ask).length;
    if (running !== appraisals) journal.violate("G2", `${id} has ${running} of its ${appraisals} tasks`, id);
  }
}
