import { TIMES } from "../base/limits.ts";
import type { RegionMessage } from "../protocol/cluster/shard.ts";
import { checkHolds, isStalled, takeFetch, takeOffer } from "./arrivals.ts";
import { board } from "./boarding.ts";
import { commitIfDue, isOnBeat } from "./commits.ts";
import { depart, despawn } from "./departures.ts";
import type { RegionEntity } from "./entity.ts";
import { travel } from "./journeys.ts";
import { makeUp, step } from "./movement.ts";
import { gather } from "./party.ts";
import { drivePlayers } from "./players.ts";
import { isStranded } from "./projectiles.ts";
import { publish } from "./publish.ts";
import type { Region } from "./region.ts";
import { runHandler, startEntities } from "./run.ts";
import { fireTimers } from "./timers.ts";
import { reconcile } from "./zones.ts";

const TICKS_PER_TIDYING = 64;

/** Takes what has come for a region between two ticks. No game code runs until the next. */
export function receive(region: Region, message: RegionMessage): void {
  if (message.kind === "drive") {
    region.drives ??= [];
    region.drives.push({ drive: message, untilMs: region.site.host.steady() + TIMES.retryMs });
  } else if (message.kind === "taken") region.links.taken(message);
  else if (message.kind === "found") region.letters.found(message.id, message.hint);
  else if (message.kind === "outcome") region.letters.take(message.letter);
  else if (message.kind === "fetch") takeFetch(region, message.landed);
  else if (message.kind === "rooms") region.rooms?.want(message.cell, message.reach);
  else if (message.kind === "hurry") region.hurried = true;
  else if (region.phase === "open") {
    region.corresponding = true;
    region.busyMs = region.site.host.steady();
    for (const item of region.links.receive(message)) {
      if (item.kind === "offer") takeOffer(region, message.from, item);
      else region.letters.take(item);
    }
  }
}

export function runTick(region: Region, tick: number, steadyMs: number): void {
  region.tick = tick;
  region.steadyMs = steadyMs;
  region.nowMs = Math.round(tick * region.site.rules.catalog.tickMs);
  region.zoneSet.used = true;
  region.retired = region.space.grid.lacks(region.id);
  region.sighted ||=
    region.age > 0 && (region.site.isFed() || region.age * region.site.rules.catalog.tickMs > TIMES.pollMs);
  // The first tick only moves things on, so that the first handler's query finds its mirrors.
  if (region.age++ > 0) simulate(region);
  else if (region.running) catchUp(region);
  // Walkers leave together, with the commit that stores them, which costs less than a few on every tick.
  // One that is held has to begin asking for its release.
  const kept = isOnBeat(region) ? region.margin : region.leeway;
  for (const entity of region.entities.values()) {
    if (entity.involved) proceed(region, entity);
    if (entity.present) depart(region, entity, entity.hold ? region.margin : kept);
  }
  region.rooms?.tend();
  region.spawners?.tend();
  for (const entity of region.entities.values()) publish(region, entity);
  if (region.corresponding) correspond(region);
  if (region.age % TICKS_PER_TIDYING === 0) forgetTrails(region);
  commitIfDue(region);
}

function proceed(region: Region, entity: RegionEntity): void {
  const { journey, ride, riders } = entity.where;
  if (ride || riders.length > 0) gather(region, entity);
  if (!entity.started || isStalled(region, entity)) return;
  if (journey) travel(region, entity, journey);
  else if (ride && ride.untilMs !== null) board(region, entity, ride);
}

function correspond(region: Region): void {
  const { letters, links, mail, holds, steadyMs } = region;
  letters.forward();
  if (!links.idle) links.flush(steadyMs);
  checkHolds(region, steadyMs);
  region.corresponding = letters.queued + holds.size > 0 || !links.idle || mail.busy;
}

/** Observers have carried a moved region's walkers on, so publishing their stored poses would pull them back. */
function catchUp(region: Region): void {
  for (const entity of region.entities.values()) {
    if (isStalled(region, entity)) continue;
    reconcile(region, entity);
    makeUp(region, entity);
    step(region, entity);
  }
}

function simulate(region: Region): void {
  const { entities, running, nowMs, stepContext } = region;
  const players: RegionEntity[] = [];
  for (const entity of entities.values()) {
    if (entity.player) players.push(entity);
    if ((region.condemned && !entity.player) || (!running && isStranded(region, entity))) despawn(region, entity);
    else reconcile(region, entity);
    if (running && !isStalled(region, entity)) makeUp(region, entity);
  }
  startEntities(region);
  if (region.corresponding) {
    region.letters.deliver();
    region.mail.deliver();
  }
  drivePlayers(region, players);
  for (const entity of entities.values()) {
    if (!entity.started || isStalled(region, entity)) continue;
    if (entity.dueMs !== null && entity.dueMs <= nowMs) fireTimers(region, entity);
    if (running && entity.tick < region.tick) runHandler(region, entity, entity.behaviour.tick, "tick", stepContext.dt);
  }
  startEntities(region);
  if (running) for (const entity of entities.values()) if (!isStalled(region, entity)) step(region, entity);
}

/** A trail also keeps an old row or offer from bringing its entity back, so it stays until its commit has landed. */
function forgetTrails(region: Region): void {
  const landed = region.record.serial - Number(region.committing);
  const oldest = region.age - TIMES.trailMs / region.site.rules.catalog.tickMs;
  const settled = !region.committing && region.ledger.size === 0;
  for (const [id, { age, serial }] of region.trails) {
    if (age > oldest || (serial > landed && !settled)) return;
    region.trails.delete(id);
  }
}
