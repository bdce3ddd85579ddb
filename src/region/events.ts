import { Writer } from "../base/bytes.ts";
import { InputError, quote } from "../base/errors.ts";
import { isId } from "../base/ids.ts";
import { checkRange, choices } from "../base/options.ts";
import { shapesFor, type ZoneShapes } from "../feed/audiences.ts";
import { type EntityType, typeOfEntity } from "../game/catalog.ts";
import type { EventAudience, GameEvent } from "../protocol/cluster/feed.ts";
import { checkWithin } from "../schema/containers.ts";
import { cellAt } from "../space/grid/cells.ts";
import type { RegionEntity } from "./entity.ts";
import type { Region } from "./region.ts";

const scratch = new Writer();
const ANYWHERE: ZoneShapes = { depth: 0, shapes: [] };

/** The function that sends an event to an `Audience`. */
export function planEvent(
  region: Region,
  entity: RegionEntity,
  audience: unknown,
  name: string,
  given: unknown,
): () => void {
  const { rules } = region.site;
  const to = hearersOf(region, entity, audience);
  const types = to.kind === "player" ? [typeOfEntity(rules.catalog, to.id)!] : rules.catalog.types;
  const forms = rules.catalog.types.map((type) => (types.includes(type) ? formFor(type, name, given) : null));
  if (!forms.some(Boolean)) {
    const known = choices(new Set(types.flatMap(({ events }) => [...events.keys()])));
    throw new InputError(
      `${types.length === 1 ? `${types[0]!.name}.events` : "the game"} has no ${quote(name)}; ${known}`,
    );
  }
  if (audience === entity.id) return () => tellOwnClient(region, entity, { forms });
  const { cellMetres, depth } = region.space;
  const cell = to.kind === "near" ? cellAt(to.x, to.y, cellMetres) : undefined;
  const layout = { depth, shapes: to.kind === "zone" ? shapesFor(to.zone, region.zoneSet.plan.areas) : [] };
  return () => region.site.publisher.shout({ to, forms, tick: region.tick }, layout, region.steadyMs, cell);
}

/** Sends an event, a notice or an aside to the player's present session. */
export function tellOwnClient(
  { site, tick, steadyMs }: Region,
  { id, player }: RegionEntity,
  content: Pick<GameEvent, "forms" | "notice" | "aside">,
): void {
  if (!player?.gateway) return;
  const to = { kind: "player", id, session: player.session } as const;
  site.publisher.shout({ to, tick, ...content }, ANYWHERE, steadyMs, player.gateway);
}

/** Notes where a player is, for the replay of events to its client. */
export function notePosition({ site, tick, steadyMs }: Region, entity: RegionEntity): void {
  const { id, type, player, space, body, hop, jumped } = entity;
  if (!player?.gateway || type.events.size === 0) return;
  const point = { space, x: body.x, y: body.y, z: body.z, tick, hop, jumped };
  site.publisher.events.paths.note(id, player.session, point, steadyMs);
}

function formFor({ events }: EntityType, name: string, given: unknown): Uint8Array | null {
  const event = events.get(name);
  if (!event) return null;
  const payload = checkWithin(event.codec, given, name);
  scratch.uint(event.index);
  event.codec.write(scratch, payload);
  return scratch.take();
}

function hearersOf(
  { site, space: { name: space, viewRadius } }: Region,
  { body }: RegionEntity,
  audience: unknown,
): EventAudience {
  const { radius, zone } = (audience ?? {}) as { radius?: unknown; zone?: unknown };
  if (audience === "world") return { kind: audience };
  if (audience === "space") return { kind: audience, space };
  if (isId(audience) && typeOfEntity(site.rules.catalog, audience)?.player) return { kind: "player", id: audience };
  if (typeof zone === "string") return { kind: "zone", space, zone };
  if (radius === undefined) {
    throw new InputError(
      `an event is for a player's id, { radius }, { zone }, "space" or "world", not ${quote(audience)}`,
    );
  }
  const { x, y, z } = body;
  return { kind: "near", space, x, y, z, radius: checkRange(radius, 0, viewRadius, "the radius of an event") };
}
