import { LIMITS, TIMES } from "../../base/limits.ts";
import { runHandler } from "../../shard/handlers/run.ts";
import type { RegionEntity } from "../entity.ts";
import type { PlayerState } from "../player.ts";
import type { Region } from "../region.ts";

/** Applies the player's commands that are due, in order. */
export function applyCommands(region: Region, entity: RegionEntity, player: PlayerState): void {
  let actions = 0;
  let taken = 0;
  const { commands } = player;
  // A kick replaces the list, and so takes the rest away.
  while (entity.present && player.commands === commands && taken < commands.length) {
    const { command, earlyTicks } = commands[taken]!;
    const { tick, action, payload } = command;
    if (isEarly(region, tick) || (action !== null && ++actions > LIMITS.actionsPerTick)) break;
    taken++;
    player.setApplied(player.applied + 1);
    player.earlyTicks = earlyTicks;
    player.pending.update = true;
    if (action === null) entity.setInput(payload);
    else {
      region.trace("action", entity, `${player.stored.session}.${player.applied}`);
      if (!spendRate(region, entity, player, action)) continue;
      // The gateway keeps the command until it is confirmed, so the handler gets a copy.
      const copy = entity.type.actions.get(action)!.codec.check(payload);
      runHandler(region, entity, entity.behaviour.actions?.[action], `actions.${action}`, copy);
    }
  }
  if (taken > 0 && player.commands === commands) player.commands = commands.slice(taken);
}

/** No gateway lets a command be further ahead than this. A command that is has come by a wrong clock, and must not hold up the rest. */
function isEarly({ tick, context }: Region, dueTick: number): boolean {
  return dueTick > tick && (dueTick - tick - 2) * context.rules.catalog.tickMs <= TIMES.makeUpMs;
}

/**
 * Each use of an action costs an equal share of its rate's seconds, and a player may owe all of those seconds. Gives
 * whether the action may run, and tells the client if it may not.
 */
function spendRate(
  { nowMs, context }: Region,
  { behaviour }: RegionEntity,
  player: PlayerState,
  action: string,
): boolean {
  const rate = behaviour.rates?.[action];
  if (!rate) return true;
  const spanMs = 1000 * rate.seconds;
  const setPaidMs = (ms: number): void => player.update({ rested: { ...player.stored.rested, [action]: ms } });
  // Nobody can owe that much, except by a clock that was wrong.
  if ((player.stored.rested[action] ?? 0) - nowMs > spanMs + TIMES.makeUpMs) setPaidMs(nowMs + spanMs);
  const paidMs = Math.max(nowMs, player.stored.rested[action] ?? 0) + spanMs / rate.times;
  const waitMs = Math.round(paidMs - nowMs - spanMs);
  if (waitMs <= 0) setPaidMs(paidMs);
  else {
    player.tell({ refused: { action, retrySeconds: waitMs / 1000 } });
    context.host.count("actions_refused");
  }
  return waitMs <= 0;
}
