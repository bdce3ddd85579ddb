import { Writer } from "../../base/bytes.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import type { Plain } from "../../schema/field.ts";
import { Call } from "../../shard/handlers/call.ts";
import { runCall } from "../../shard/handlers/run.ts";
import { serveRequest } from "../../shard/messaging/requests.ts";
import type { RegionEntity } from "../entity.ts";
import type { PlayerState, QueuedCommand } from "../player.ts";
import type { Region } from "../region.ts";
import { refuseRequest } from "./answers.ts";

const scratch = new Writer();

/** Applies the player's commands that are due, in order, except that an input or a press does not wait behind a delayed action. */
export function applyCommands(region: Region, entity: RegionEntity, player: PlayerState): void {
  let actions = 0;
  let taken = 0;
  const { commands } = player;
  player.delayed = false;
  // A kick replaces the list, and so takes the rest away.
  while (entity.present && player.commands === commands && taken < commands.length) {
    const { command, earlyTicks } = commands[taken]!;
    const { tick, action, press, payload } = command;
    if (isEarly(region, tick)) break;
    if (action !== null && (++actions > LIMITS.actionsPerTick || !spendDefaultRate(region, entity, action, payload))) {
      // The input stays in the queue. Any older input that is applied before its turn comes is overruled here again.
      const input = commands.findLast(
        ({ command }, index) =>
          index > taken && command.action === null && !command.press && !isEarly(region, command.tick),
      );
      if (input) entity.steer(input.command.payload);
      applyWaitingPresses(region, entity, player, commands.slice(taken));
      player.delayed = player.pending.update = true;
      break;
    }
    taken++;
    player.setApplied(player.applied + 1);
    player.earlyTicks = earlyTicks;
    player.pending.update = true;
    if (press) {
      if (player.applied > (player.stored.pressed ?? 0)) entity.press(press);
    } else if (action === null) entity.setInput(payload);
    else applyAction(region, entity, player, action, payload, command.seenTick);
  }
  if (taken > 0 && player.commands === commands) player.commands = commands.slice(taken);
}

/** The presses stay in the queue, which a handoff sends again. So the player remembers the number of the last. */
function applyWaitingPresses(
  region: Region,
  entity: RegionEntity,
  player: PlayerState,
  waiting: readonly QueuedCommand[],
): void {
  for (const [index, { command }] of waiting.entries()) {
    const number = player.applied + 1 + index;
    if (!command.press || number <= (player.stored.pressed ?? 0)) continue;
    if (isEarly(region, command.tick)) return;
    player.update({ pressed: number });
    entity.press(command.press);
  }
}

/** For an action or a request. They have different names, and share the order and the rates. */
function applyAction(
  region: Region,
  entity: RegionEntity,
  player: PlayerState,
  name: string,
  payload: Plain,
  seenTick?: number,
): void {
  const [{ session }, number] = [player.stored, player.applied];
  region.trace("action", entity, `${session}.${number}`);
  const waitMs = spendRate(region, entity, player, name);
  const action = entity.type.actions.get(name);
  if (waitMs > 0) {
    region.context.host.count("actions_refused");
    if (action) player.tell({ refused: { action: name, retrySeconds: waitMs / 1000, number } });
    else refuseRequest(region, entity, number, waitMs);
  } else if (action) {
    const [handler, call] = [entity.behaviour.actions?.[name], new Call(region, entity)];
    call.seenTick = seenTick;
    // The gateway keeps the command until it is confirmed, so the handler gets a copy.
    if (handler) runCall(call, handler, `actions.${name}`, action.codec.check(payload));
  } else {
    const caller = { kind: "client", session, number, name } as const;
    serveRequest(
      region,
      entity,
      { name, payload, caller, dueMs: region.nowMs + TIMES.answerMs, forwards: 0 },
      seenTick,
    );
  }
}

/** No gateway lets a command be further ahead than this. A command that is has come by a wrong clock, and must not hold up the rest. */
function isEarly({ tick, context }: Region, dueTick: number): boolean {
  return dueTick > tick && (dueTick - tick - 2) * context.rules.catalog.tickMs <= TIMES.makeUpMs;
}

/** Gives whether the action may run now. The actions that have no rate of their own share one leaky bucket. */
function spendDefaultRate({ nowMs, context }: Region, entity: RegionEntity, action: string, payload: Plain): boolean {
  if (entity.behaviour.rates?.[action]) return true;
  const player = entity.player!;
  const [before, asOfMs] = player.recentActions ?? [0, nowMs];
  // A clock that was set back drains nothing for one tick, and the bucket goes by that clock from then on.
  const count = Math.max(0, before - (Math.max(0, nowMs - asOfMs) / 1000) * LIMITS.actionsPerSecond);
  if (count >= LIMITS.actionBurst) {
    player.recentActions = [count, nowMs];
    context.host.count("actions_delayed");
    return false;
  }
  scratch.length = 0;
  (entity.type.actions.get(action) ?? entity.type.requests.get(action))!.codec.write(scratch, payload);
  player.recentActions = [count + Math.max(1, scratch.length / LIMITS.bytesPerAction), nowMs];
  return true;
}

/**
 * Each use of an action costs an equal share of its rate's seconds, and a player may owe all of those seconds. Gives
 * how many milliseconds too early the action is, or 0 if it may run.
 */
function spendRate({ nowMs }: Region, { behaviour }: RegionEntity, player: PlayerState, action: string): number {
  const rate = behaviour.rates?.[action];
  if (!rate) return 0;
  const spanMs = 1000 * rate.seconds;
  const setPaidMs = (ms: number): void => player.update({ rested: { ...player.stored.rested, [action]: ms } });
  // Nobody can owe that much, except by a clock that was wrong.
  if ((player.stored.rested[action] ?? 0) - nowMs > spanMs + TIMES.makeUpMs) setPaidMs(nowMs + spanMs);
  const paidMs = Math.max(nowMs, player.stored.rested[action] ?? 0) + spanMs / rate.times;
  const waitMs = Math.round(paidMs - nowMs - spanMs);
  if (waitMs <= 0) setPaidMs(paidMs);
  return Math.max(0, waitMs);
}
