import { hasPassed } from "../base/deadlines.ts";
import type { Id } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import { typeNamed } from "../game/catalog.ts";
import { boxContains } from "../geometry/shapes.ts";
import type { Row } from "../ports/store.ts";
import { JUST_SPAWNED, newRecord, putEntity } from "../protocol/rows/entities.ts";
import { indexKeyOf, keyOf, type SpawnPointRecord } from "../protocol/rows/rows.ts";
import type { SpawnPoint } from "../space/spawners.ts";
import type { Region } from "./region.ts";

interface Watch {
  readonly den: SpawnPoint;
  readonly key: string;
  /** Whom its row named when it was last read. */
  tenant: Id | null;
  /** Infinity while the store has yet to answer a read or a change. */
  checkMs: number;
}

/**
 * Keeps the dens whose homes are in one region filled. A den's row names its *tenant*, which is stored whatever its
 * type, and is alive exactly as long as it has a row of its own. One commit inserts that row and changes the den's, and
 * the tenant then arrives from the store. So no crash leaves two, and a tenant owes its den no word, wherever it dies.
 */
export class Spawners {
  readonly #region: Region;
  #watches: Watch[] | undefined;
  #checkMs = 0;

  constructor(region: Region) {
    this.#region = region;
  }

  tend(): void {
    const { site, entities, steadyMs } = this.#region;
    if (steadyMs < this.#checkMs || !this.#active) return;
    this.#watches ??= this.#watch();
    this.#checkMs = this.#watches.length > 0 ? steadyMs + TIMES.commitMs : Infinity;
    const inSight = (id: Id | null): boolean => id !== null && (entities.has(id) || site.replica.mirrors.has(id));
    const due = this.#watches.filter(({ tenant, checkMs }) => steadyMs >= checkMs && !inSight(tenant));
    if (due.length === 0) return;
    for (const watch of due) watch.checkMs = Infinity;
    const keys = due.flatMap(({ key, tenant }) => (tenant ? [key, keyOf.entity(tenant)] : key));
    site.host.read([...new Set(keys)], (rows) => {
      const found = new Map(rows?.flatMap((row) => (row ? [[row.key, row] as const] : [])));
      for (const watch of due) {
        watch.checkMs = this.#region.steadyMs + TIMES.pollMs;
        if (rows && this.#active) this.#review(watch, found);
      }
    });
  }

  get #active(): boolean {
    const { running, phase, condemned, retired } = this.#region;
    return running && phase === "open" && !condemned && !retired;
  }

  #watch(): Watch[] {
    const { site, space, square } = this.#region;
    return (site.rules.spawnPoints.get(space.template) ?? [])
      .filter(({ home }) => boxContains(square.box, home.x, home.y))
      .map((den) => ({ den, key: keyOf.slot(`${space.name}@@${den.name}`), tenant: null, checkMs: 0 }));
  }

  #review(watch: Watch, found: ReadonlyMap<string, Row>): void {
    const { nowMs, steadyMs } = this.#region;
    const row = found.get(watch.key) as Row<SpawnPointRecord> | undefined;
    const { tenant = null, untilMs = 0 } = row?.value ?? {};
    if (tenant !== watch.tenant) Object.assign(watch, { tenant, checkMs: 0 });
    else if (tenant && found.has(keyOf.entity(tenant))) return;
    else if (tenant && watch.den.respawnMs > 0) this.#write(watch, row, null, nowMs + watch.den.respawnMs);
    else if (!hasPassed(untilMs, watch.den.respawnMs, nowMs)) watch.checkMs = steadyMs + untilMs - nowMs;
    else this.#write(watch, row, this.#spawn(watch.den), 0);
  }

  #spawn({ type, home }: SpawnPoint): Id {
    const region = this.#region;
    const { site, space, ledger, tick } = region;
    const state = typeNamed(site.rules.catalog, type).state.check({});
    const whereabouts = { ...JUST_SPAWNED, origin: { slot: null, regrowMs: null, kept: true } };
    const record = { ...newRecord(site.mint(type), { space: space.name, ...home }, state, null), tick, whereabouts };
    ledger.changes.push(putEntity(record, indexKeyOf.arrivals(region.id), null));
    ledger.afterwards.push(() => {
      region.fetching = true;
    });
    return record.id;
  }

  #write(watch: Watch, before: Row | undefined, tenant: Id | null, untilMs: number): void {
    const { ledger, space, nowMs, steadyMs } = this.#region;
    const value: SpawnPointRecord = { tenant, untilMs };
    const put = { indexKey: indexKeyOf.slots(space.name), version: tenant ?? String(untilMs), value };
    watch.checkMs = Infinity;
    ledger.changes.push({ key: watch.key, expect: before?.version ?? null, put });
    ledger.afterwards.push(() => Object.assign(watch, { tenant, checkMs: steadyMs + untilMs - nowMs }));
  }
}
