import { messageOf } from "../base/errors.ts";
import { TIMES } from "../base/limits.ts";
import type { Node } from "../cluster/node.ts";
import type { Change, Row } from "../ports/store.ts";
import {
  bodyAt,
  type EntityRecord,
  locationOf,
  putEntity,
  type Seat,
  type Whereabouts,
} from "../protocol/entity-rows.ts";
import { type MailRecord, moveMail, shelfOf } from "../protocol/rows.ts";
import type { Atlas, Location } from "../world/atlas.ts";
import { clearanceOf, typeOfEntity } from "../world/catalog.ts";
import { Doorkeeper, type Venue, venueOfArea, venueOfSpace } from "../zones/access.ts";
import type { Area } from "../zones/area.ts";

/** Null if the store did not answer, or the row has changed. */
export type Entered = { readonly region: string; readonly record: EntityRecord } | "full" | "refused" | null;

/**
 * Brings an offline player into the world, past the same guards and capacities as a journey. Failing the entrance that it
 * asked for and its own spot, it tries that space's entry, each return point, and the world's entry.
 */
export class Entering {
  readonly #node: Node;
  readonly #done: (entered: Entered) => void;
  readonly #doorkeeper: Doorkeeper;
  readonly #places: Location[];
  readonly #barred = new Set<string>();
  #record: EntityRecord;
  #tag: string;
  #seats: Seat[] = [];
  #refusal: "full" | "refused" = "refused";

  constructor(node: Node, row: Row, entrance: string | undefined, done: (entered: Entered) => void) {
    const { rules, host } = node;
    const record = row.value as EntityRecord;
    const { id, player, state, whereabouts } = record;
    const [own, radius] = [locationOf(record), clearanceOf(typeOfEntity(rules.catalog, id))];
    this.#node = node;
    this.#done = done;
    this.#record = record;
    this.#tag = row.tag;
    this.#doorkeeper = new Doorkeeper(rules, id, player!.user, state, (where, error) => {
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
    const { atlas } = this.#node.rules;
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
    const venue = venueOfSpace(target, key);
    if (!open || !target.grid.contains(place.x, place.y) || !this.#doorkeeper.admits(target.options.guard, null))
      this.tryNext();
    else if (venue) this.#reserve(venue, target.name, (space) => this.#tryZones({ ...place, space }));
    else this.#tryZones(place);
  }

  #tryZones(place: Location): void {
    const { books, rules } = this.#node;
    books.load(place.space, (book) => {
      const type = typeOfEntity(rules.catalog, this.#record.id)!;
      const areas = book?.plan.watchedBy(type).at(place.x, place.y);
      const zones = areas?.filter(({ door }) => !door);
      if (!zones) this.#done(null);
      else if (zones.every(({ guard, zone }) => this.#doorkeeper.admits(guard, zone))) this.#seatIn(zones, place);
      else this.tryNext();
    });
  }

  #seatIn([zone, ...others]: readonly Area[], place: Location): void {
    const venue = zone && venueOfArea(place.space, zone);
    if (!zone) this.#arrive(place);
    else if (venue) this.#reserve(venue, null, () => this.#seatIn(others, place));
    else this.#seatIn(others, place);
  }

  /** If there is no seat, `bars` is a space in which no other spot is worth trying. */
  #reserve(venue: Venue, bars: string | null, then: (space: string) => void): void {
    const { host, venues } = this.#node;
    const claim = { venue: venue.name, space: null, untilMs: host.now() + TIMES.journeyMs };
    const seats = [...this.#seats.map((seat) => ({ ...seat, untilMs: claim.untilMs })), claim];
    this.#save({}, { seats }, shelfOf.offline, [], () =>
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
    const { host, rules } = this.#node;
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
    host.list([shelfOf.kept(id)], (kept) => {
      const mail = kept?.map(({ value }) => moveMail(value as MailRecord, shelfOf.post(region)));
      const pose = { space, body: bodyAt(place) };
      if (!mail) this.#done(null);
      else this.#save(pose, where, shelfOf.arrivals(region), mail, () => this.#done({ region, record: this.#record }));
    });
  }

  #save(
    news: Partial<EntityRecord>,
    where: Partial<Whereabouts>,
    shelf: string,
    more: Change[],
    then: () => void,
  ): void {
    const before = this.#record;
    const record = { ...before, ...news, hop: before.hop + 1, whereabouts: { ...before.whereabouts, ...where } };
    const change = putEntity(record, shelf, this.#tag);
    this.#node.host.commit([change, ...more], (conflicts) => {
      if (conflicts?.length !== 0) return this.#done(null);
      this.#record = record;
      this.#tag = change.put!.tag;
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
