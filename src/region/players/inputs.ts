import { compareVersions } from "../../base/ids.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import type { Dismissal, OwnerUpdate, PlayerInput } from "../../protocol/cluster/players.ts";
import type { RegionEntity } from "../entity.ts";
import type { PlayerState } from "../player.ts";
import type { Region } from "../region.ts";
import { dismissPlayer, logIn } from "./sessions.ts";

/** The player inputs that gateways have sent to a region since its last tick. */
export class PlayerInputs {
  readonly #region: Region;
  #waiting: { readonly input: PlayerInput | Dismissal; readonly untilMs: number }[] = [];

  constructor(region: Region) {
    this.#region = region;
  }

  add(input: PlayerInput | Dismissal): void {
    this.#waiting.push({ input, untilMs: this.#region.context.host.steady() + TIMES.retryMs });
  }

  /** An input for a player that is not here is kept for a moment, since the player may be about to arrive. */
  apply(): void {
    const region = this.#region;
    if (this.#waiting.length === 0) return;
    this.#waiting = this.#waiting.filter(({ input, untilMs }) => {
      const entity = region.entities.get(input.id);
      if (entity && input.kind === "input") takeInput(region, entity, entity.player!, input);
      else if (entity && input.kind === "dismiss") dismissPlayer(region, entity, input);
      else if (input.kind === "input" && input.full && redirect(region, input)) return false;
      return !entity && region.steadyMs < untilMs;
    });
  }
}

/** The store names a player's last region until the handoff has landed, and the gateway would wait to ask it again. */
function redirect({ forwarding, context }: Region, { id, gateway, generation, hop }: PlayerInput): boolean {
  const address = forwarding.get(id);
  // A gateway that knows of a later handoff is right: the player is on its way back here.
  if (!address?.region || compareVersions(address, { generation, hop }) <= 0) return false;
  context.tellGateway(gateway, {
    kind: "moved",
    id,
    region: address.region,
    generation: address.generation,
    hop: address.hop,
  });
  return true;
}

function takeInput(region: Region, entity: RegionEntity, player: PlayerState, input: PlayerInput): void {
  const { login, kicked = null, gateway } = player.stored;
  if (input.login < login) {
    tellGateway(region, entity, input, "replaced", null);
    return;
  }
  // The gateway has missed the news of the kick, and may have brought the player back into the world.
  if (input.login === login && kicked !== null) {
    player.leaving = true;
    tellGateway(region, entity, input, "left", kicked);
    return;
  }
  if (input.login > login || !gateway) {
    if (!input.greeting) return;
    logIn(region, entity, input, input.greeting);
  }
  if (input.floor > player.applied) {
    player.commands = player.commands.slice(input.floor - player.applied);
    player.setApplied(input.floor);
  }
  const known = player.applied + player.commands.length + 1 - input.first;
  if (known >= 0 && known < input.commands.length && !isKicked(player)) {
    const fresh = input.commands.slice(known).map((command) => ({ command, earlyTicks: command.tick - region.tick }));
    player.commands = player.commands.concat(fresh);
  }
  player.pending.full ||= input.full;
  if (input.reportSteps) player.stepsToReport = LIMITS.reportedSteps;
  // New commands are answered when they are applied.
  player.pending.update ||= player.commands.length === 0 || known >= input.commands.length;
  if (input.link === "up") player.silentMs = 0;
  else if (input.link === "left") player.leaving = true;
  else player.silentMs = Math.max(player.silentMs, TIMES.silentInputMs);
}

function isKicked({ stored }: PlayerState): boolean {
  return typeof stored.kicked === "string";
}

/** Tells a gateway that the login which it speaks for is over. */
function tellGateway(
  region: Region,
  entity: RegionEntity,
  input: PlayerInput,
  end: OwnerUpdate["end"],
  kicked: string | null,
): void {
  const { id, generation, hop, body } = entity;
  region.context.publisher.sendOwnerUpdate(input.gateway, {
    id,
    generation,
    hop,
    login: input.login,
    region: region.id,
    x: body.x,
    y: body.y,
    applied: 0,
    earlyTicks: 0,
    delayed: false,
    fields: null,
    full: false,
    velocity: null,
    carried: false,
    kicked,
    end,
  });
}
