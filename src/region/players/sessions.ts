import { TIMES } from "../../base/limits.ts";
import type { Handler } from "../../game/handlers/behaviour.ts";
import { fitName, withNameFor } from "../../game/names.ts";
import type { User } from "../../game/setup.ts";
import { decode } from "../../ports/encoding.ts";
import type { Dismissal, Greeting, PlayerInput } from "../../protocol/cluster/players.ts";
import type { Plain } from "../../schema/field.ts";
import { runHandler } from "../../shard/handlers/run.ts";
import { NO_MOTION } from "../../space/movement/motion.ts";
import type { RegionEntity } from "../entity.ts";
import { sendOwnerUpdate } from "../owner-updates.ts";
import type { Region } from "../region.ts";
import { settleReservations } from "../reservations.ts";
import { applyCommands } from "./commands.ts";
import { announcePresence } from "./presence.ts";

/** One tick of a player: its commands, its entry in the directory, and the end of its session. */
export function maintainSession(region: Region, entity: RegionEntity): void {
  const player = entity.player!;
  player.silentMs += region.context.rules.catalog.tickMs;
  if (player.commands.length > 0 && !region.arrivals.isStalled(entity)) applyCommands(region, entity, player);
  settleReservations(region, entity);
  if (region.steadyMs >= player.presenceDueMs && player.stored.gateway && entity.present)
    announcePresence(region, entity, true);
  if (player.leaving ? player.commands.length === 0 : player.silentMs >= TIMES.resumeMs) logOut(region, entity);
  // This also has its silence stored, so that a move of its region does not begin the count again.
  else if (player.silentMs >= TIMES.silentInputMs) standStill(entity);
}

/** For a new login, and for the resumption of a session. */
export function logIn(
  region: Region,
  entity: RegionEntity,
  { login, session, gateway }: PlayerInput,
  { profile, user }: Greeting,
): void {
  const player = entity.player!;
  const before = player.stored;
  const isNewSession = session !== before.session || !before.gateway;
  // An offline player has zones only if release 0.1.0 upgraded the store while it was online.
  if (!before.gateway) region.leaveZones(entity, "disconnected");
  if (login > before.login) sendOwnerUpdate(region, entity, { end: "replaced" });
  if (isNewSession) runLogout(region, entity);
  if (!entity.present) return;
  if (session !== before.session) {
    player.setApplied(0);
    if (before.pressed) player.update({ pressed: 0 });
    player.commands = [];
    standStill(entity);
  }
  player.update({ login, session, gateway, kicked: null });
  player.leaving = false;
  player.pending.full = true;
  if (isNewSession) {
    player.update({ profile });
    player.presenceDueMs = 0;
    player.loggedOut = false;
    runHandler(region, entity, fittingNames(entity), "login", user && decode(user));
  }
  region.reconcileZones(entity);
}

/** Ends the session at once, with no wait for a resumption. The player logs out in this tick. */
export function dismissPlayer(region: Region, entity: RegionEntity, { login, kicked }: Dismissal): void {
  const player = entity.player!;
  if (player.stored.login > login) return;
  if (kicked !== null) player.update({ kicked });
  else {
    sendOwnerUpdate(region, entity, { end: "replaced" });
    player.update({ login });
  }
  player.commands = [];
  player.leaving = player.pending.update = true;
  // Somebody is waiting for the row to go offline.
  region.ownership.hurry();
}

function logOut(region: Region, entity: RegionEntity): void {
  if (!entity.present) return;
  standStill(entity);
  if (entity.hold) {
    region.arrivals.hurry(entity.hold);
    return;
  }
  runLogout(region, entity);
  region.leaveZones(entity, "disconnected");
  if (!entity.present) return;
  if (entity.motion) entity.setMotion(NO_MOTION);
  entity.player!.update({ leftMs: region.nowMs });
  region.takeOffline(entity);
}

/** Runs the `logout` handler, once for each run of `login`. The handler may despawn the player, which calls this again. */
export function runLogout(region: Region, entity: RegionEntity): void {
  const { player } = entity;
  if (!player?.stored.gateway || player.loggedOut) return;
  player.loggedOut = true;
  runHandler(region, entity, entity.behaviour.logout, "logout");
}

/** The `login` handler, made so that the length of a user's name cannot fail it. */
function fittingNames({ type, behaviour: { login } }: RegionEntity): Handler | undefined {
  if (!login) return undefined;
  return (me, argument) => {
    // A gateway whose world has no `login` handler yet sends no user.
    const user = argument ? withNameFor(type, argument as User) : null;
    const result = login(me, user);
    const { state } = me as { state: Plain };
    Object.assign(state, fitName(type.state.descriptor, state, user?.name));
    return result;
  };
}

function standStill(entity: RegionEntity): void {
  entity.setInput(entity.type.input.initial());
}
