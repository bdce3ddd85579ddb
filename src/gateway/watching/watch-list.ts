import type { Writer } from "../../base/bytes.ts";
import type { Id } from "../../base/ids.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { typeOfEntity } from "../../game/catalog.ts";
import type { MemberContext } from "../../member/member.ts";
import type { WatchReport } from "../../protocol/cluster/watching.ts";
import type { WatchRecord } from "../../protocol/rows/watches.ts";
import { WATCHED } from "../../protocol/wire/constants.ts";
import { type ViewerSource, VisibilityCache } from "../interest/visibility-cache.ts";
import type { Target, Watcher } from "./target.ts";
import type { Targets } from "./targets.ts";

const NOT_SHOWN = -1;

class PlayerWatch implements Watcher {
  readonly player: string;
  readonly target: Target;
  record: WatchRecord;
  /** The revision of the target that the client has. */
  revision = NOT_SHOWN;
  /** Whether this gateway has seen the service with a row since the watch was renewed, and then seen it deleted. */
  sawStored = false;
  sawDeleted = false;
  readonly #unsent: Set<PlayerWatch>;

  constructor(player: string, target: Target, record: WatchRecord, unsent: Set<PlayerWatch>) {
    this.player = player;
    this.target = target;
    this.record = record;
    this.#unsent = unsent;
  }

  /** A blank service is shown with its initial state, unless it is what a deletion has left. */
  get isGone(): boolean {
    const { status } = this.target;
    return this.sawDeleted || status === "missing" || (status === "blank" && (this.sawStored || !!this.record.existed));
  }

  changed(): void {
    this.sawStored ||= this.target.status === "stored";
    this.#unsent.add(this);
  }

  deleted(): void {
    this.sawDeleted = this.sawStored;
    this.#unsent.add(this);
  }
}

/** One session's watches. It writes the watched section of the client's frames, as `docs/protocol.md` specifies it. */
export class WatchList {
  /** As the player's region last gave them. */
  records: readonly WatchRecord[] = [];
  readonly #member: MemberContext;
  readonly #targets: Targets;
  readonly #viewer: ViewerSource;
  readonly #visibility: VisibilityCache;
  readonly #watches = new Map<string, PlayerWatch>();
  /** The watches of which the client may have to be told something. */
  readonly #unsent = new Set<PlayerWatch>();
  /** The numbers of the targets that the client has, and that are no longer watched. */
  readonly #dropped: number[] = [];
  /** Whether a frame has been written. Until then, the viewer lacks its public fields. */
  #hasBegun = false;
  /** While the client has been told that more is to come, the time at which it is told otherwise at the latest. */
  #loadingUntilMs: number | null = null;

  constructor(member: MemberContext, targets: Targets, viewer: ViewerSource) {
    this.#member = member;
    this.#targets = targets;
    this.#viewer = viewer;
    this.#visibility = new VisibilityCache(viewer);
  }

  get hasUnsent(): boolean {
    return this.#unsent.size + this.#dropped.length > 0 || this.#loadingUntilMs !== null;
  }

  set(records: readonly WatchRecord[]): void {
    const ids = new Set<string>(records.map(({ id }) => id));
    this.records = records;
    for (const [id, watch] of this.#watches) {
      if (ids.has(id)) continue;
      if (watch.revision !== NOT_SHOWN) this.#dropped.push(watch.target.row);
      this.#watches.delete(id);
      this.#unsent.delete(watch);
      this.#targets.release(watch.target, watch);
    }
    for (const record of records) {
      const watch = this.#watches.get(record.id) ?? this.#add(record);
      if (!watch) continue;
      if (watch.record.renewedMs !== record.renewedMs) watch.sawStored = watch.sawDeleted = false;
      watch.record = record;
      watch.changed();
    }
  }

  /** Call it when some of the player's own fields have changed. */
  noteOwnChanges(changedFields: readonly unknown[]): void {
    if (this.#visibility.noteOwnChanges(changedFields)) for (const watch of this.#watches.values()) watch.changed();
  }

  /** Whether the player gets a service's events. Without a `visible` rule, that does not wait for the service's state. */
  hears(id: Id): boolean {
    const watch = this.#watches.get(id);
    if (!watch || watch.sawDeleted) return false;
    if (!this.#member.rules.world.behaviours.get(watch.target.type.name)?.visible) return true;
    const { changes } = this.#viewer.fields;
    if (changes) this.noteOwnChanges(changes);
    return this.#hasBegun && this.#shows(watch);
  }

  /** Returns whether it has written anything. */
  write(out: Writer, isFirstFrame: boolean): boolean {
    const start = out.length;
    this.#hasBegun = true;
    if (this.#dropped.length > 0) for (const row of this.#dropped.splice(0)) writeRemoval(out, row);
    for (const watch of this.#unsent) {
      const { target, revision } = watch;
      const isShown = this.#shows(watch);
      if (!isShown) {
        if (revision !== NOT_SHOWN) writeRemoval(out, target.row);
      } else if (revision === NOT_SHOWN || revision < target.revision - 1) {
        if (out.length - start > LIMITS.watchedBytesPerFrame) continue;
        out.raw(target.whole);
      } else if (revision < target.revision) out.raw(target.patch);
      watch.revision = isShown ? target.revision : NOT_SHOWN;
      this.#unsent.delete(watch);
    }
    if (isFirstFrame || this.#loadingUntilMs !== null) this.#writeProgress(out);
    return out.length > start;
  }

  /** What the player's region should be told, if anything. */
  report(): Pick<WatchReport, "existed" | "ended"> | null {
    const oldestMs = this.#member.host.steady() - TIMES.watchAbsentMs;
    const [existed, ended]: [WatchRecord[], WatchRecord[]] = [[], []];
    for (const record of this.records) {
      const watch = this.#watches.get(record.id);
      if (!watch || watch.sawDeleted || (watch.isGone && watch.target.absentSinceMs <= oldestMs)) ended.push(record);
      else if (watch.sawStored && !record.existed) existed.push(record);
    }
    return existed.length + ended.length > 0 ? { existed, ended } : null;
  }

  /** Null if the game no longer has the target's type. */
  #add(record: WatchRecord): PlayerWatch | null {
    const type = typeOfEntity(this.#member.rules.catalog, record.id);
    if (!type) return null;
    const watch = new PlayerWatch(this.#viewer.id, this.#targets.open(record.id, type), record, this.#unsent);
    watch.target.watchers.add(watch);
    this.#watches.set(record.id, watch);
    return watch;
  }

  /** A watch has no distance, so a rule gets an infinite one. A player always sees itself. */
  #shows({ target, isGone }: PlayerWatch): boolean {
    if (isGone || target.status === "unknown" || target.status === "unstarted") return false;
    return target.id === this.#viewer.id || !this.#visibility.hides(this.#targets.filters, target.row, Infinity);
  }

  /** A client that has reconnected keeps what it had, until every target's state is known here. */
  #writeProgress(out: Writer): void {
    const steadyMs = this.#member.host.steady();
    const isLoading =
      this.#unsent.size > 0 || [...this.#watches.values()].some(({ target }) => target.status === "unknown");
    if (this.#loadingUntilMs === null) {
      if (!isLoading) return;
      this.#loadingUntilMs = steadyMs + TIMES.searchMs;
      out.u8(WATCHED.loading);
    } else if (!isLoading || steadyMs >= this.#loadingUntilMs) {
      this.#loadingUntilMs = null;
      out.u8(WATCHED.loaded);
    }
  }
}

function writeRemoval(out: Writer, row: number): void {
  out.u8(WATCHED.remove);
  out.uint(row);
}
