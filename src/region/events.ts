import { Writer } from "../base/bytes.ts";
import { InputError, quote } from "../base/errors.ts";
import { isId } from "../base/ids.ts";
import { checkRange, choices } from "../base/options.ts";
import { cellAt } from "../grid/cells.ts";
import type { Hearers } from "../protocol/messages.ts";
import { checkWithin } from "../schema/containers.ts";
import { type EntityType, typeOfEntity } from "../world/catalog.ts";
import type { Entity } from "./entity.ts";
import type { Region } from "./region.ts";

const scratch = new Writer();

/** The function that sends an event to an `Audience`. */
export function planEvent(region: Region, entity: Entity, audience: unknown, name: string, given: unknown): () => void {
  const { publisher, rules } = region.site;
  const to = hearersOf(region, entity, audience);
  const types = to.kind === "player" ? [typeOfEntity(rules.catalog, to.id)!] : rules.catalog.types;
  const forms = rules.catalog.types.map((type) => (types.includes(type) ? formFor(type, name, given) : null));
  if (!forms.some(Boolean)) {
    const known = choices(new Set(types.flatMap(({ events }) => [...events.keys()])));
    throw new InputError(
      `${types.length === 1 ? `${types[0]!.name}.events` : "the game"} has no ${quote(name)}; ${known}`,
    );
  }
  const cell = to.kind === "near" ? cellAt(to.x, to.y, region.space.cellMetres) : undefined;
  return () => publisher.shout({ to, forms }, audience === entity.id ? (entity.player?.gateway ?? "") : cell);
}

function formFor({ events }: EntityType, name: string, given: unknown): Uint8Array | null {
  const event = events.get(name);
  if (!event) return null;
  const payload = checkWithin(event.codec, given, name);
  scratch.uint(event.index);
  event.codec.write(scratch, payload);
  return scratch.take();
}

function hearersOf({ site, space: { name: space, viewRadius } }: Region, { body }: Entity, audience: unknown): Hearers {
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
