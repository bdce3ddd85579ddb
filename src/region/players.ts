import { LIMITS, TIMES } from "../base/limits.ts";
import type { Handler } from "../game/handlers.ts";
import { fitName, withNameFor } from "../game/names.ts";
import type { User } from "../game/setup.ts";
import { decode } from "../ports/encoding.ts";
import type { Greeting, OwnerUpdate, PlayerInput } from "../protocol/cluster/players.ts";
import type { Plain } from "../schema/field.ts";
import { hurry, isStalled } from "./arrivals.ts";
import { goOffline } from "./departures.ts";
import { NONE, type PlayerState, type RegionEntity } from "./entity.ts";
import { list } from "./listing.ts";
import { report } from "./publish.ts";
import type { Region } from "./region.ts";
import { runHandler } from "./run.ts";
import { settleSeats } from "./seats.ts";
import { leaveZones, reconcile } from "./zones.ts";

/** Silence is counted about this often. Between times, only players who are `attended` are looked at. */
const ROLL_CALL_MS = 200;

/** Takes the gateways' words, and applies the commands that are due. */
export function drivePlayers(region: Region, players: readonly RegionEntity[]): void {
  callRoll(region, players);
  if (region.drives) takeDrives(region);
  for (const entity of players) {
    if (!entity.attended || !entity.present) continue;
    const player = entity.player!;
    if (player.commands.length > 0 && !isStalled(region, entity)) applyCommands(region, entity, player);
    if (entity.involved) settleSeats(region, entity);
    if (region.steadyMs >= player.listAtMs && player.gateway && entity.present) list(region, entity, true);
    if (player.leaving ? player.commands.length === 0 : player.silentMs >= TIMES.resumeMs) logOut(region, entity);
    else if (player.silentMs >= TIMES.silentDriveMs) {
      rest(entity);
      // Or a move of its region would begin the count again.
      entity.stale = true;
    }
  }
}

function callRoll({ age, site }: Region, players: readonly RegionEntity[]): void {
  const { tickMs } = site.rules.catalog;
  const ticks = Math.ceil(ROLL_CALL_MS / tickMs);
  if (age % ticks !== 0) return;
  for (const entity of players) {
    entity.player!.silentMs += ticks * tickMs;
    entity.attended = true;
  }
}

/** The word on a player that is not here is kept for a moment, since the player may be about to arrive. */
function takeDrives(region: Region): void {
  const kept = region.drives!.filter(({ drive, untilMs }) => {
    const entity = region.entities.get(drive.id);
    if (entity) takeDrive(region, entity, drive);
    return !entity && region.steadyMs < untilMs;
  });
  region.drives = kept.length > 0 ? kept : null;
}

function takeDrive(region: Region, entity: RegionEntity, drive: PlayerInput): void {
  const player = entity.player!;
  if (!entity.present) return;
  entity.attended = true;
  if (drive.login < player.login) {
    dismiss(region, entity, drive, "replaced", null);
    return;
  }
  // Its gateway has missed the word of the kick, and may have brought it back.
  if (drive.login === player.login && player.kicked !== null) {
    player.leaving = true;
    dismiss(region, entity, drive, "left", player.kicked);
    return;
  }
  if (drive.login > player.login || !player.gateway) {
    if (!drive.greeting) return;
    logIn(region, entity, drive, drive.greeting);
  }
  if (drive.floor > player.applied) {
    player.commands = player.commands.slice(drive.floor - player.applied);
    player.applied = drive.floor;
  }
  const known = player.applied + player.commands.length + 1 - drive.first;
  if (known >= 0 && known < drive.commands.length && player.kicked === null) {
    const fresh = drive.commands.slice(known).map((command) => ({ command, earlyTicks: command.tick - region.tick }));
    player.commands = player.commands.concat(fresh);
  }
  player.fullReportDue ||= drive.full;
  player.reportDue ||= player.commands.length === 0 || known >= drive.commands.length;
  if (drive.link === "up") player.silentMs = 0;
  else if (drive.link === "left") player.leaving = true;
  else player.silentMs = Math.max(player.silentMs, TIMES.silentDriveMs);
}

function dismiss(
  region: Region,
  entity: RegionEntity,
  drive: PlayerInput,
  end: OwnerUpdate["end"],
  kicked: string | null,
): void {
  const { id, generation, hop, body } = entity;
  region.site.publisher.report(drive.gateway, {
    id,
    generation,
    hop,
    login: drive.login,
    region: region.id,
    x: body.x,
    y: body.y,
    applied: 0,
    earlyTicks: 0,
    fields: null,
    full: false,
    velocity: null,
    carried: false,
    kicked,
    end,
  });
}

function logIn(
  region: Region,
  entity: RegionEntity,
  { login, session, gateway }: PlayerInput,
  { profile, user }: Greeting,
): void {
  const player = entity.player!;
  const afresh = session !== player.session || !player.gateway;
  // It has zones only if the world was upgraded while it was online.
  if (!player.gateway) leaveZones(region, entity, "disconnected");
  if (login > player.login) report(region, entity, { end: "replaced" });
  if (afresh) runLogout(region, entity);
  if (!entity.present) return;
  if (session !== player.session) {
    Object.assign(player, { session, applied: 0, commands: NONE });
    rest(entity);
  }
  Object.assign(player, { login, gateway, leaving: false, kicked: null, fullReportDue: true });
  region.touch(entity);
  if (afresh) Object.assign(player, { profile, listAtMs: 0, loggedOut: false });
  if (afresh) runHandler(region, entity, fittingNames(entity), "login", user && decode(user));
  reconcile(region, entity);
}

function applyCommands(region: Region, entity: RegionEntity, player: PlayerState): void {
  let actions = 0;
  let taken = 0;
  const { commands } = player;
  // A kick takes the rest away.
  while (entity.present && player.commands === commands && taken < commands.length) {
    const { command, earlyTicks } = commands[taken]!;
    const { tick, action, payload } = command;
    if (isEarly(region, tick) || (action !== null && ++actions > LIMITS.actionsPerTick)) break;
    taken++;
    player.applied++;
    player.earlyTicks = earlyTicks;
    player.reportDue = entity.stale = true;
    if (action === null) entity.input = payload;
    else {
      region.trace("action", entity, `${player.session}.${player.applied}`);
      if (!isInTime(region, entity, player, action)) continue;
      // The gateway keeps the command until it is confirmed, so the handler gets a copy.
      const copy = entity.type.actions.get(action)!.codec.check(payload);
      runHandler(region, entity, entity.behaviour.actions?.[action], `actions.${action}`, copy);
    }
  }
  if (taken > 0 && player.commands === commands)
    player.commands = taken < commands.length ? commands.slice(taken) : NONE;
}

/** No gateway lets a command be further ahead than this. One that is has come by another clock, and would hold up all the rest. */
function isEarly({ tick, site }: Region, dueTick: number): boolean {
  return dueTick > tick && (dueTick - tick - 2) * site.rules.catalog.tickMs <= TIMES.makeUpMs;
}

/** Each use costs an equal share of the rate's seconds, and a player may owe all of them. Tells the client if it says no. */
function isInTime({ nowMs, site }: Region, { behaviour }: RegionEntity, player: PlayerState, action: string): boolean {
  const rate = behaviour.rates?.[action];
  if (!rate) return true;
  const spanMs = 1000 * rate.seconds;
  // Nobody can owe that much, except by a clock that was wrong.
  if ((player.rested[action] ?? 0) - nowMs > spanMs + TIMES.makeUpMs)
    player.rested = { ...player.rested, [action]: nowMs + spanMs };
  const restedMs = Math.max(nowMs, player.rested[action] ?? 0) + spanMs / rate.times;
  const waitMs = Math.round(restedMs - nowMs - spanMs);
  if (waitMs > 0) player.asides.push({ refused: { action, retrySeconds: waitMs / 1000 } });
  else player.rested = { ...player.rested, [action]: restedMs };
  if (waitMs > 0) site.host.count("actions_refused");
  return waitMs <= 0;
}

function logOut(region: Region, entity: RegionEntity): void {
  if (!entity.present) return;
  rest(entity);
  if (entity.hold) {
    hurry(region, entity.hold);
    return;
  }
  runLogout(region, entity);
  leaveZones(region, entity, "disconnected");
  if (entity.present) goOffline(region, entity);
}

/** Runs the `logout` handler, once for each run of `login`. It may despawn the player, which would run it again. */
export function runLogout(region: Region, entity: RegionEntity): void {
  const { player } = entity;
  if (!(player?.gateway || player?.owesLogout) || player.loggedOut) return;
  player.owesLogout = false;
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

function rest(entity: RegionEntity): void {
  entity.input = entity.type.input.initial();
}
