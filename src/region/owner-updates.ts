// What only a player's own gateway hears.

import { Writer } from "../base/bytes.ts";
import type { ZoneShapes } from "../feed/audiences.ts";
import type { EntityType } from "../game/catalog.ts";
import type { GameEvent } from "../protocol/cluster/feed.ts";
import type { OwnerUpdate } from "../protocol/cluster/players.ts";
import { writeFields } from "../protocol/wire/fields.ts";
import { DIRTY } from "../shard/entity.ts";
import type { RegionEntity } from "./entity.ts";
import { isRiding } from "./mount-groups.ts";
import type { PlayerState } from "./player.ts";
import type { Region } from "./region.ts";

const scratch = new Writer();
const ANYWHERE: ZoneShapes = { depth: 0, shapes: [] };
/** A player's position is noted this often and at each input, so its path is nearly straight between the notes. */
const PATH_NOTE_MS = 200;

/** Called once a tick, after the public fields have been published. It sends an owner update only if there is news. */
export function updateOwner(region: Region, entity: RegionEntity, player: PlayerState): void {
  const { pending } = player;
  const isNoteDue = region.age % Math.ceil(PATH_NOTE_MS / region.context.rules.catalog.tickMs) === 0;
  if (isNoteDue || pending.update || entity.isDirty(DIRTY.jump)) notePosition(region, entity);
  const hasMotionNews = player.carried !== isRiding(entity) || entity.motionReports!.isDue(region);
  if (entity.hasUnpublishedFields || hasMotionNews || pending.update || pending.full)
    sendOwnerUpdate(region, entity, null);
}

/**
 * `last` is for the last update from this region. That of a handoff has no fields, since it could arrive after the next
 * region's first update, which has them all.
 */
export function sendOwnerUpdate(
  region: Region,
  entity: RegionEntity,
  last: { to?: string; end?: OwnerUpdate["end"] } | null,
): void {
  const { id, generation, hop, body, type, player } = entity;
  if (!player?.stored.gateway) return;
  const { pending, applied, earlyTicks } = player;
  const { gateway, login, kicked = null, watches } = player.stored;
  for (const notice of pending.notices.splice(0)) tellOwnClient(region, entity, { forms: [], notice });
  for (const control of pending.controlMessages.splice(0)) tellOwnClient(region, entity, { forms: [], control });
  const full = !last && pending.full;
  const changed = entity.takeChangedFields(type.publicCount, type.ownCount);
  // A gateway that has missed an update ignores patches, and after the last update it cannot ask for whole values.
  const values = full || last?.end ? entity.wholeFields(type.publicCount, type.ownCount) : !last && changed;
  if (values) writeFields(scratch, values);
  const fields = values ? scratch.take() : null;
  const hasWatchNews = !last && (full || watches !== entity.sentWatches);
  entity.sentWatches = watches;
  player.carried = isRiding(entity);
  pending.update = pending.full = false;
  region.context.publisher.sendOwnerUpdate(gateway, {
    id,
    generation,
    hop,
    login,
    region: last?.to ?? region.id,
    x: body.x,
    y: body.y,
    applied,
    earlyTicks,
    delayed: player.delayed && player.commands.length > 0,
    fields,
    full,
    ...(hasWatchNews && watches && { watches }),
    ...entity.motionReports!.take(region, full),
    carried: player.carried,
    kicked,
    end: last?.end ?? null,
  });
}

/** Sends an event, a notice or a control message to the player's present session. */
export function tellOwnClient(
  { context, tick, steadyMs, messages }: Region,
  entity: RegionEntity,
  content: Pick<GameEvent, "forms" | "notice" | "control">,
): void {
  const { id, player } = entity;
  if (!player?.stored.gateway) return;
  const to = { kind: "player", id, session: player.stored.session } as const;
  context.publisher.emit(
    { to, tick, ...content },
    ANYWHERE,
    messages.originatorFor(entity),
    steadyMs,
    player.stored.gateway,
  );
}

/** Notes where a player is, so that the events which it misses in a broken connection can be replayed. */
function notePosition({ context, tick, steadyMs }: Region, entity: RegionEntity): void {
  const { id, type, player, space, body, hop } = entity;
  const canSend = ({ isService, events }: EntityType): boolean => isService && events.size > 0;
  if (!player?.stored.gateway || (type.events.size === 0 && !context.rules.catalog.types.some(canSend))) return;
  const point = { space, x: body.x, y: body.y, z: body.z, tick, hop, jumped: entity.isDirty(DIRTY.jump) };
  context.publisher.events.paths.note(id, player.stored.session, point, steadyMs);
}
