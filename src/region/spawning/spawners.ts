import { hasPassed } from "../../base/deadlines.ts";
import type { Id } from "../../base/ids.ts";
import { TIMES } from "../../base/limits.ts";
import { typeNamed } from "../../game/catalog.ts";
import { boxContains } from "../../geometry/shapes.ts";
import type { Row } from "../../ports/store.ts";
import { JUST_SPAWNED, newRecord, putEntity } from "../../protocol/rows/entities.ts";
import type { SpawnPointRecord } from "../../protocol/rows/rows.ts";
import { indexKeyOf, keyOf } from "../../protocol/rows/rows.ts";
import type { SpawnPoint } from "../../space/spawners.ts";
import type { Region } from "../region.ts";

interface Watch {
  readonly point: SpawnPoint;
  readonly key: string;
  /** The entity that its row named when it was last read. */
  spawned: Id | null;
  /** Infinity while the store has yet to answer a read or a change. */
  checkMs: number;
}

/**
 * Keeps the spawn points of one region filled. A spawn point's row names its entity, which is stored whatever its type, and
 * is alive exactly as long as it has a row of its own. One commit inserts that row and changes the spawn point's, and the
 * entity then arrives from the store. So no crash leaves two, and the entity need not tell its spawn point when it despawns.
 */
export class Spawners {
  readonly #region: Region;
  #watches: Watch[] | undefined;
  #checkMs = 0;

  constructor(region: Region) {
    this.#region = region;
  }

  maintain(): void {
    const { context, entities, steadyMs } = this.#region;
    if (steadyMs < this.#checkMs || !this.#active) return;
    this.#watches ??= this.#watch();
    this.#checkMs = this.#watches.length > 0 ? steadyMs + TIMES.commitMs : Infinity;
    const inSight = (id: Id | null): boolean => id !== null && (entities.has(id) || context.replica.mirrors.has(id));
    const due = this.#watches.filter(({ spawned, checkMs }) => steadyMs >= checkMs && !inSight(spawned));
    if (due.length === 0) return;
    for (const watch of due) watch.checkMs = Infinity;
    const keys = due.flatMap(({ key, spawned }) => (spawned ? [key, keyOf.entity(spawned)] : key));
    const take = (rows: (Row | undefined)[]): void => {
      const found = new Map(rows.flatMap((row) => (row ? [[row.key, row] as const] : [])));
      for (const watch of due) {
        watch.checkMs = this.#region.steadyMs + TIMES.pollMs;
        if (this.#active) this.#review(watch, found);
      }
    };
    context.store.read([...new Set(keys)], take, () => this.#region.ownership.phase !== "closed");
  }

  get #active(): boolean {
    const { running, ownership, instanceClosed, retired } = this.#region;
    return running && ownership.phase === "open" && !instanceClosed && !retired;
  }

  #watch(): Watch[] {
    const { context, space, square } = this.#region;
    return (context.rules.spawnPoints.get(space.template) ?? [])
      .filter(({ home }) => boxContains(square.box, home.x, home.y))
      .map((point) => ({ point, key: keyOf.slot(`${space.name}@@${point.name}`), spawned: null, checkMs: 0 }));
  }

  #review(watch: Watch, found: ReadonlyMap<string, Row>): void {
    const { nowMs, steadyMs } = this.#region;
    const row = found.get(watch.key) as Row<SpawnPointRecord> | undefined;
    const { tenant: spawned = null, untilMs = 0 } = row?.value ?? {};
    if (spawned !== watch.spawned) Object.assign(watch, { spawned, checkMs: 0 });
    else if (spawned && found.has(keyOf.entity(spawned))) return;
    else if (spawned && watch.point.respawnMs > 0) this.#write(watch, row, null, nowMs + watch.point.respawnMs);
    else if (!hasPassed(untilMs, watch.point.respawnMs, nowMs)) watch.checkMs = steadyMs + untilMs - nowMs;
    else this.#write(watch, row, this.#spawn(watch.point), 0);
  }

  #spawn({ type, home }: SpawnPoint): Id {
    const region = this.#region;
    const { context, space, tick } = region;
    const { batch } = region.ownership;
    const state = typeNamed(context.rules.catalog, type).state.check({});
    const whereabouts = { ...JUST_SPAWNED, origin: { slot: null, regrowMs: null, kept: true } };
    const record = { ...newRecord(context.mint(type), { space: space.name, ...home }, state, null), tick, whereabouts };
    batch.changes.push(putEntity(record, indexKeyOf.arrivals(region.id), null));
    batch.landed.push(() => region.arrivals.notify());
    return record.id;
  }

  #write(watch: Watch, before: Row | undefined, spawned: Id | null, untilMs: number): void {
    const { space, nowMs, steadyMs } = this.#region;
    const { batch } = this.#region.ownership;
    const value: SpawnPointRecord = { tenant: spawned, untilMs };
    const put = { indexKey: indexKeyOf.slots(space.name), version: spawned ?? String(untilMs), value };
    watch.checkMs = Infinity;
    batch.changes.push({ key: watch.key, expect: before?.version ?? null, put });
    batch.landed.push(() => Object.assign(watch, { spawned, checkMs: steadyMs + untilMs - nowMs }));
  }
}
