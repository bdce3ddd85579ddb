import { messageOf } from "../../base/errors.ts";
import { TIMES } from "../../base/limits.ts";
import { clearanceOf, typeOfEntity } from "../../game/catalog.ts";
import type { MemberContext } from "../../member/member.ts";
import type { Change, Row } from "../../ports/store.ts";
import type { EntityRecord, Reservation, Whereabouts } from "../../protocol/rows/entities.ts";
import { bodyAt, locationOf, putEntity } from "../../protocol/rows/entities.ts";
import type { DurableRecord } from "../../protocol/rows/rows.ts";
import { indexKeyOf, keyOf, moveDurable } from "../../protocol/rows/rows.ts";
import type { Atlas, Location } from "../../space/atlas.ts";
import type { Capacity, CapacityAnswer } from "../../space/zones/access.ts";
import { Guards } from "../../space/zones/access.ts";
import type { AdmissionRequest, Applicant } from "../../space/zones/admission.ts";
import { admit } from "../../space/zones/admission.ts";

/** Null if the row of the player or its user has changed meanwhile, so that the login has to look again. */
export type Entered = { readonly region: string; readonly record: EntityRecord } | "full" | "refused" | null;

export interface OfflinePlayer {
  readonly row: Row;
  /** The durable messages that wait for it, listed after the row was read. Adding another changes the row's version. */
  readonly messages: readonly Row[];
}

/**
 * Brings an offline player into the world, past the same guards and capacities as a journey. It tries the entrance that
 * the client asked for, the player's own position, that space's entry, each return point, and the world's entry.
 */
export class Entering {
  readonly #member: MemberContext;
  readonly #done: (entered: Entered) => void;
  readonly #guards: Guards;
  readonly #places: Location[];
  /** The spaces that have no room, in which no other place is worth trying. */
  readonly #barred = new Set<string>();
  /** For the place that is being tried, by the name of the capacity. */
  readonly #answers = new Map<string, CapacityAnswer>();
  readonly #messages: readonly Row[];
  /** The condition that the login is still the latest. A later login may have brought in another character. */
  readonly #isLatest: Change;
  #record: EntityRecord;
  #version: string;
  #refusal: "full" | "refused" = "refused";

  constructor(
    member: MemberContext,
    { row, messages }: OfflinePlayer,
    { user, login, entrance }: { readonly user: string; readonly login: number; readonly entrance?: string },
    done: (entered: Entered) => void,
  ) {
    const { rules, host } = member;
    const record = row.value as EntityRecord;
    const { id, player, state, whereabouts } = record;
    const [own, radius] = [locationOf(record), clearanceOf(typeOfEntity(rules.catalog, id))];
    this.#member = member;
    this.#done = done;
    this.#messages = messages;
    this.#isLatest = { key: keyOf.user(user), expect: String(login) };
    this.#record = record;
    this.#version = row.version;
    this.#guards = new Guards(
      rules,
      id,
      player!.user,
      state,
      (where, error) => {
        host.count("handler_errors");
        host.log("error", `${where} failed: ${messageOf(error)}`, { entity: id });
      },
      (where, code) => member.monitor.run(typeOfEntity(rules.catalog, id)!, where, id, code),
    );
    this.#places = [
      ...(entrance === undefined ? [] : locateEntrance(rules.atlas, entrance, radius, own)),
      ...(whereabouts.journey?.door === null ? [whereabouts.journey.to] : []),
      own,
      rules.atlas.start(radius, own.space),
      ...whereabouts.returns.toReversed(),
      rules.atlas.start(radius),
    ];
  }

  tryNext(): void {
    const to = this.#places.shift();
    this.#answers.clear();
    if (!to) {
      this.#done(this.#refusal);
      return;
    }
    const target = this.#member.rules.atlas.space(to.space);
    const { journey } = this.#record.whereabouts;
    const named = journey?.to === to ? journey.instance : null;
    const instance = target.isTemplate ? (named ?? this.#guards.keyFor(target)) : null;
    const isOpen = !this.#barred.has(target.name) && !(target.isTemplate && instance === null);
    if (isOpen && target.grid.contains(to.x, to.y)) this.#admit({ to, instance });
    else this.tryNext();
  }

  /** Admission stops at the first thing that it has to wait for, and is run again once that has been fetched. */
  #admit(request: AdmissionRequest): void {
    const { rules, zoneSets } = this.#member;
    const again = (): void => this.#admit(request);
    let fetchMissing = again;
    const applicant: Applicant = {
      type: typeOfEntity(rules.catalog, this.#record.id)!,
      guards: () => this.#guards,
      reserve: (capacity) => {
        fetchMissing = (): void => this.#reserve(capacity, again);
        return this.#answers.get(capacity.name) ?? "waiting";
      },
      zonesOf: (space) => {
        fetchMissing = (): void => zoneSets.load(space, again);
        return zoneSets.get(space).loaded ? zoneSets.get(space).snapshot : null;
      },
    };
    const answer = admit(rules.atlas, applicant, request);
    if (answer === "waiting") fetchMissing();
    else if ("to" in answer) this.#arrive(answer.to);
    else {
      if (answer.reason === "full") this.#refusal = "full";
      if (answer.reason !== "guard" && answer.area === null) this.#barred.add(answer.space);
      this.tryNext();
    }
  }

  /** The reservation goes into the player's own row before the capacity's row is asked. */
  #reserve(capacity: Capacity, done: () => void): void {
    const { host, capacities } = this.#member;
    if (!capacities.mayApply(capacity, this.#record.id)) {
      this.#answers.set(capacity.name, "full");
      done();
      return;
    }
    const untilMs = host.now() + TIMES.journeyMs;
    const seats = [...this.#reservations(untilMs), { venue: capacity.name, space: null, untilMs }];
    this.#save({}, { seats }, indexKeyOf.offline, [], () =>
      capacities.request(capacity, this.#record.id, (answer) => {
        this.#answers.set(capacity.name, answer);
        done();
      }),
    );
  }

  #reservations(untilMs: number | null): Reservation[] {
    return [...this.#answers].flatMap(([venue, answer]) =>
      typeof answer === "string" ? [] : { venue, space: answer.space, untilMs },
    );
  }

  /** Gives the player to its region, together with the durable messages that have waited for it. */
  #arrive(place: Location): void {
    const { rules } = this.#member;
    const { started, whereabouts } = this.#record;
    const { space } = place;
    const region = rules.atlas.regionOf(place);
    if (region === undefined) {
      this.#done(null);
      return;
    }
    const used = whereabouts.returns.findLastIndex((point) => point.space === space && space !== this.#record.space);
    const returns = used < 0 ? whereabouts.returns : whereabouts.returns.slice(0, used);
    const arriving = started ? "connected" : "spawned";
    const where = { seats: this.#reservations(null), journey: null, zonesAsOfMs: 0, returns, arriving } as const;
    const messages = this.#messages.map(({ value }) => moveDurable(value as DurableRecord, indexKeyOf.outbox(region)));
    const pose = { space, body: bodyAt(place) };
    this.#save(pose, where, indexKeyOf.arrivals(region), messages, () => this.#done({ region, record: this.#record }));
  }

  #save(
    changes: Partial<EntityRecord>,
    where: Partial<Whereabouts>,
    indexKey: string,
    more: Change[],
    done: () => void,
  ): void {
    const before = this.#record;
    const record = { ...before, ...changes, hop: before.hop + 1, whereabouts: { ...before.whereabouts, ...where } };
    const change = putEntity(record, indexKey, this.#version);
    this.#member.store.commit([change, this.#isLatest, ...more], (conflicts) => {
      if (conflicts.length > 0) return this.#done(null);
      this.#record = record;
      this.#version = change.put!.version;
      done();
    });
  }
}

/** Gives no place if the entrance's region has been removed, or has no free ground. */
function locateEntrance(atlas: Atlas, entrance: string, radius: number, { heading }: Location): Location[] {
  try {
    return [atlas.locate(entrance, radius, { space: atlas.first.name, heading })];
  } catch {
    return [];
  }
}
