import { InputError, quote } from "../../base/errors.ts";
import { type Id, isId, isServiceId } from "../../base/ids.ts";
import { LIMITS } from "../../base/limits.ts";
import { typeOfEntity } from "../../game/catalog.ts";
import type { WatchReport } from "../../protocol/cluster/watching.ts";
import type { WatchRecord } from "../../protocol/rows/watches.ts";
import type { Call } from "../../shard/handlers/call.ts";
import type { RegionEntity } from "../entity.ts";
import type { PlayerState } from "../player.ts";
import type { Region } from "../region.ts";

/** The watches that a running handler has left its player with so far. */
const planned = new WeakMap<Call<RegionEntity>, readonly WatchRecord[]>();

export function watch(call: Call<RegionEntity>, target: unknown): void {
  plan(call, "watch", target, (watches, id) => {
    const { nowMs } = call.shard;
    const old = watches.find((each) => each.id === id);
    if (!old && watches.length >= LIMITS.watchesPerPlayer) {
      throw new RangeError(
        `a player can have only ${LIMITS.watchesPerPlayer} watches, so it cannot watch ${quote(id)}`,
      );
    }
    if (!old) return [...watches, { id, sinceMs: nowMs, renewedMs: nowMs }];
    // The service may just have been deleted, and then this watch is for the next one with its key.
    return isServiceId(id) ? watches.with(watches.indexOf(old), { id, sinceMs: old.sinceMs, renewedMs: nowMs }) : null;
  });
}

export function unwatch(call: Call<RegionEntity>, target: unknown): void {
  plan(call, "unwatch", target, (watches, id) => {
    const rest = watches.filter((each) => each.id !== id);
    return rest.length < watches.length ? rest : null;
  });
}

export function takeWatchReport(region: Region, { id, existed, ended }: WatchReport): void {
  const player = region.entities.get(id)?.player;
  if (!player?.stored.watches) return;
  const isIn = (list: readonly WatchRecord[], { id, renewedMs }: WatchRecord): boolean =>
    list.some((each) => each.id === id && each.renewedMs === renewedMs);
  const kept = player.stored.watches.filter((each) => !isIn(ended, each));
  setWatches(
    player,
    kept.map((each) => (isIn(existed, each) ? { ...each, existed: true } : each)),
  );
}

/** `change` gives the new list, or null for no change. */
function plan(
  call: Call<RegionEntity>,
  method: string,
  target: unknown,
  change: (watches: readonly WatchRecord[], id: Id) => readonly WatchRecord[] | null,
): void {
  const { player } = call.living(method);
  if (!player) throw new InputError(`only a player can ${method}`);
  if (target === null) return;
  if (!isId(target) || !typeOfEntity(call.shard.context.rules.catalog, target)) {
    throw new InputError(`me.${method} takes the id of an entity or a service, not ${quote(target)}`);
  }
  const watches = change(planned.get(call) ?? player.stored.watches ?? [], target);
  if (!watches) return;
  planned.set(call, watches);
  call.defer(() => setWatches(player, watches));
}

function setWatches(player: PlayerState, watches: readonly WatchRecord[]): void {
  player.update({ watches });
  player.pending.update = true;
}
