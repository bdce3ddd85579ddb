import { Writer } from "../base/bytes.ts";
import { InputError, quote } from "../base/errors.ts";
import { isId } from "../base/ids.ts";
import { choices } from "../base/options.ts";
import { type Catalog, type EntityType, typeOfEntity } from "../game/catalog.ts";
import type { EventAudience } from "../protocol/cluster/feed.ts";
import { checkWithin } from "../schema/containers.ts";
import type { ServiceEntity } from "./entity.ts";
import type { ServiceShard } from "./shard.ts";

const scratch = new Writer();

/** The audience of a service's `emitTo`. */
export function checkAudience(catalog: Catalog, audience: unknown): EventAudience {
  if (audience === "world") return { kind: audience };
  if (isId(audience) && typeOfEntity(catalog, audience)?.player) return { kind: "player", id: audience };
  throw new InputError(`a service's event is for a player's id or "world", not ${quote(audience)}`);
}

/** Throws if the event is wrong, and otherwise gives the function that sends it. */
export function planServiceEvent(
  shard: ServiceShard,
  service: ServiceEntity,
  to: EventAudience,
  name: string,
  given: unknown,
): () => void {
  const { publisher, rules } = shard.context;
  const { types } = rules.catalog;
  const receivers = to.kind === "player" ? [typeOfEntity(rules.catalog, to.id)!] : types.filter(({ player }) => player);
  const isOwn = to.kind === "watchers" || service.type.events.has(name);
  const forms = types.map((type) =>
    receivers.includes(type) ? encode(service, type, isOwn ? service.type : type, name, given) : null,
  );
  if (!forms.some(Boolean)) {
    const declaring = isOwn ? [service.type] : [service.type, ...receivers];
    const known = choices(new Set(declaring.flatMap(({ events }) => [...events.keys()])));
    throw new InputError(`${service.type.name} has no event ${quote(name)} to send; ${known}`);
  }
  const originator = shard.messages.originatorFor(service);
  return () => publisher.emit({ to, forms, tick: shard.tick }, { depth: 0, shapes: [] }, originator, shard.steadyMs);
}

/** As `docs/protocol.md` specifies under "Events". Null if `declaring` has no such event. */
function encode(
  { id }: ServiceEntity,
  receiver: EntityType,
  declaring: EntityType,
  name: string,
  given: unknown,
): Uint8Array | null {
  const event = declaring.events.get(name);
  if (!event) return null;
  const payload = checkWithin(event.codec, given, name);
  scratch.uint(receiver.events.size);
  scratch.string(id);
  scratch.uint(declaring.index);
  scratch.uint(event.index);
  event.codec.write(scratch, payload);
  return scratch.take();
}
