import { typeOfEntity } from "../game/catalog.ts";
import { serviceShardNumber } from "../protocol/rows/services.ts";
import type { Shard } from "../shard/shard.ts";

const NAMED_AT_MOST = 20;

/** Says what is lost if these shards never reach the store. Null if there are none. */
export function describeLoss(shards: readonly Shard[], steadyMs: number): string | null {
  if (shards.length === 0) return null;
  const sinceMs = Math.min(...shards.map(({ ownership }) => ownership.inFlightSinceMs ?? steadyMs));
  const held = shards.flatMap(({ entities }) => [...entities.values()]);
  const transient = held.filter(({ stored }) => !stored);
  const players = shards.flatMap(({ entities, forwarding, context }) =>
    [...entities.keys(), ...forwarding.unsaved()].filter((id) => typeOfEntity(context.rules.catalog, id)?.player),
  );
  const regions = shards.filter(({ id }) => serviceShardNumber(id) === null);
  const services = held.filter(({ type, started }) => type.isService && started);
  const some = (names: readonly string[]): string =>
    `${names.length} (${names.slice(0, NAMED_AT_MOST).join(", ")}${names.length > NAMED_AT_MOST ? ", …" : ""})`;
  return (
    `Lost: the changes of the last ${Math.ceil((steadyMs - sinceMs) / 1000)} s, and ${transient.length} transient entities. ` +
    `Regions: ${some(regions.map(({ id }) => id))}. Players: ${some([...new Set(players)])}.` +
    (services.length > 0 ? ` Services: ${some(services.map(({ id }) => id))}.` : "")
  );
}
