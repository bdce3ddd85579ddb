import { Writer } from "../../base/bytes.ts";
import { InputError, quote } from "../../base/errors.ts";
import { isId } from "../../base/ids.ts";
import { checkRange, choices } from "../../base/options.ts";
import { shapesFor } from "../../feed/audiences.ts";
import type { EntityType } from "../../game/catalog.ts";
import { typeOfEntity } from "../../game/catalog.ts";
import type { EventAudience } from "../../protocol/cluster/feed.ts";
import { checkWithin } from "../../schema/containers.ts";
import { cellAt } from "../../space/grid/cells.ts";
import type { RegionEntity } from "../entity.ts";
import { tellOwnClient } from "../owner-updates.ts";
import type { Region } from "../region.ts";

const scratch = new Writer();

/** Throws if the event or its audience is wrong, and otherwise gives the function that sends it. */
export function planEvent(
  region: Region,
  entity: RegionEntity,
  audience: unknown,
  name: string,
  given: unknown,
): () => void {
  const { rules } = region.context;
  const to = audienceOf(region, entity, audience);
  const types = to.kind === "player" ? [typeOfEntity(rules.catalog, to.id)!] : rules.catalog.types;
  const forms = rules.catalog.types.map((type) => (types.includes(type) ? encodeEvent(type, name, given) : null));
  if (!forms.some(Boolean)) {
    const known = choices(new Set(types.flatMap(({ events }) => [...events.keys()])));
    throw new InputError(
      `${types.length === 1 ? `${types[0]!.name}.events` : "the game"} has no ${quote(name)}; ${known}`,
    );
  }
  if (audience === entity.id) return () => tellOwnClient(region, entity, { forms });
  const { cellMetres, depth } = region.space;
  const cell = to.kind === "near" ? cellAt(to.x, to.y, cellMetres) : undefined;
  const layout = { depth, shapes: to.kind === "zone" ? shapesFor(to.zone, region.zoneSet.snapshot.areas) : [] };
  const originator = region.messages.originatorFor(entity);
  return () =>
    region.context.publisher.emit({ to, forms, tick: region.tick }, layout, originator, region.steadyMs, cell);
}

function encodeEvent({ events }: EntityType, name: string, given: unknown): Uint8Array | null {
  const event = events.get(name);
  if (!event) return null;
  const payload = checkWithin(event.codec, given, name);
  scratch.uint(event.index);
  event.codec.write(scratch, payload);
  return scratch.take();
}

function audienceOf(
  { context, space: { name: space, viewRadius } }: Region,
  { body }: RegionEntity,
  audience: unknown,
): EventAudience {
  const { radius, zone } = (audience ?? {}) as { radius?: unknown; zone?: unknown };
  if (audience === "world") return { kind: audience };
  if (audience === "space") return { kind: audience, space };
  if (isId(audience) && typeOfEntity(context.rules.catalog, audience)?.player) return { kind: "player", id: audience };
  if (typeof zone === "string") return { kind: "zone", space, zone };
  if (radius === undefined) {
    throw new InputError(
      `an event is for a player's id, { radius }, { zone }, "space" or "world", not ${quote(audience)}`,
    );
  }
  const { x, y, z } = body;
  return { kind: "near", space, x, y, z, radius: checkRange(radius, 0, viewRadius, "the radius of an event") };
}
