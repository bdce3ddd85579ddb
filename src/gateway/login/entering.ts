import { messageOf } from "../../base/errors.ts";
import { TIMES } from "../../base/limits.ts";
import { clearanceOf, typeOfEntity } from "../../game/catalog.ts";
import type { MemberContext } from "../../member/member.ts";
import type { Change, Row } from "../../ports/store.ts";
import {
  bodyAt,
  type EntityRecord,
  locationOf,
  putEntity,
  type Reservation,
  type Whereabouts,
} from "../../protocol/rows/entities.ts";
import { type DurableRecord, indexKeyOf, moveDurable } from "../../protocol/rows/rows.ts";
import type { Atlas, Location } from "../../space/atlas.ts";
import { type Capacity, capacityOfArea, capacityOfSpace, Guards } from "../../space/zones/access.ts";
import type { Area } from "../../space/zones/area.ts";

/** Null if the store did not answer, or the row has changed. */
export type Entered = { readonly region: string; readonly record: EntityRecord } | "full" | "refused" | null;

/**
 * Brings an offline player into the world, past the same guards and capacities as a journey. Failing the entrance that it
 * asked for and its own spot, it tries that space's entry, each return point, and the world's entry.
 */
export class Entering {
  readonly #member: MemberContext;
  readonly #done: (entered: Entered) => void;
  readonly #doorkeeper: Guards;
  readonly #places: Location[];
  readonly #barred = new Set<string>();
  #record: EntityRecord;
  #version: string;
  #seats: Reservation[] = [];
  #refusal: "full" | "refused" = "refused";

  constructor(member: MemberContext, row: Row, entrance: string | undefined, done: (entered: Entered) => void) {
    const { rules, host } = member;
    const record = row.value as EntityRecord;
    const { id, player, state, whereabouts } = record;
    const [own, radius] = [locationOf(record), clearanceOf(typeOfEntity(rules.catalog, id))];
    this.#member = member;
    this.#done = done;
    this.#record = record;
    this.#version = row.version;
    this.#doorkeeper = new Guards(rules, id, player!.user, state, (where, error) => {
      host.count("handler_errors");
      host.log("error", `${where} failed: ${messageOf(error)}`, { entity: id });
    });
    this.#places = [
      ...(entrance === undefined ? [] : placeOf(rules.atlas, entrance, radius, own)),
      ...(whereabouts.journey?.door === null ? [whereabouts.journey.to] : []),
      own,
      rules.atlas.start(radius, own.space),
      ...whereabouts.returns.toReversed(),
      rules.atlas.start(radius),
    ];
  }

  tryNext(): void {
    const { atlas } = this.#member.rules;
    const place = this.#places.shift();
    this.#seats = [];
    if (!place) {
      this.#done(this.#refusal);
      return;
    }
    const target = atlas.space(place.space);
    const { journey } = this.#record.whereabouts;
    const named = journey?.to === place ? journey.instance : null;
    const key = target.isTemplate ? (named ?? this.#doorkeeper.keyFor(target)) : target.key;
    const open = !this.#barred.has(target.name) && !(target.isTemplate && key === null);
    const venue = capacityOfSpace(target, key);
    if (!open || !target.grid.contains(place.x, place.y) || !this.#doorkeeper.admits(target.options.guard, null))
      this.tryNext();
    else if (venue) this.#reserve(venue, target.name, (space) => this.#tryZones({ ...place, space }));
    else this.#tryZones(place);
  }

  #tryZones(place: Location): void {
    const { zoneSets, rules } = this.#member;
    zoneSets.load(place.space, (zoneSet) => {
      const type = typeOfEntity(rules.catalog, this.#record.id)!;
      const areas = zoneSet?.plan.watchedBy(type).at(place.x, place.y);
      const zones = areas?.filter(({ door }) => !door);
      if (!zones) this.#done(null);
      else if (zones.every(({ guard, zone }) => this.#doorkeeper.admits(guard, zone))) this.#seatIn(zones, place);
      else this.tryNext();
    });
  }

  #seatIn([zone, ...others]: readonly Area[], place: Location): void {
    const venue = zone && capacityOfArea(place.space, zone);
    if (!zone) this.#arrive(place);
    else if (venue) this.#reserve(venue, null, () => this.#seatIn(others, place));
    else this.#seatIn(others, place);
  }

  /** If there is no seat, `bars` is a space in which no other spot is worth trying. */
  #reserve(venue: Capacity, bars: string | null, then: (space: string) => void): void {
    const { host, venues } = this.#member;
    const claim = { venue: venue.name, space: null, untilMs: host.now() + TIMES.journeyMs };
    const seats = [...this.#seats.map((seat) => ({ ...seat, untilMs: claim.untilMs })), claim];
    this.#save({}, { seats }, indexKeyOf.offline, [], () =>
      venues.request(venue, this.#record.id, (answer) => {
        if (answer === null) this.#done(null);
        else if (typeof answer === "object") {
          this.#seats.push({ venue: venue.name, space: answer.space, untilMs: null });
          then(answer.space);
        } else {
          if (answer === "full") this.#refusal = answer;
          if (bars !== null) this.#barred.add(bars);
          this.tryNext();
        }
      }),
    );
  }

  #arrive(place: Location): void {
    const { host, rules } = this.#member;
    const { id, started, whereabouts } = this.#record;
    const { space } = place;
    const region = rules.atlas.regionOf(place);
    if (region === undefined) {
      this.#done(null);
      return;
    }
    const used = whereabouts.returns.findLastIndex((point) => point.space === space && space !== this.#record.space);
    const returns = used < 0 ? whereabouts.returns : whereabouts.returns.slice(0, used);
    const arriving = started ? "connected" : "spawned";
    const where = { seats: this.#seats, journey: null, zonesAsOfMs: 0, returns, arriving } as const;
    host.list([indexKeyOf.kept(id)], (kept) => {
      const mail = kept?.map(({ value }) => moveDurable(value as DurableRecord, indexKeyOf.post(region)));
      const pose = { space, body: bodyAt(place) };
      if (!mail) this.#done(null);
      else
        this.#save(pose, where, indexKeyOf.arrivals(region), mail, () => this.#done({ region, record: this.#record }));
    });
  }

  #save(
    news: Partial<EntityRecord>,
    where: Partial<Whereabouts>,
    indexKey: string,
    more: Change[],
    then: () => void,
  ): void {
    const before = this.#record;
    const record = { ...before, ...news, hop: before.hop + 1, whereabouts: { ...before.whereabouts, ...where } };
    const change = putEntity(record, indexKey, this.#version);
    this.#member.host.commit([change, ...more], (conflicts) => {
      if (conflicts?.length !== 0) return this.#done(null);
      this.#record = record;
      this.#version = change.put!.version;
      then();
    });
  }
}

/** None if its region has been removed, or it has no free ground. */
function placeOf(atlas: Atlas, entrance: string, radius: number, { heading }: Location): Location[] {
  try {
    return [atlas.locate(entrance, radius, { space: atlas.first.name, heading })];
  } catch {
    return [];
  }
}
