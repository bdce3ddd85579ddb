import { hasPassed } from "../base/deadlines.ts";
import { messageOf } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import type { Rules } from "../game/rules.ts";
import type { Host } from "../ports/host.ts";
import type { Change, Row } from "../ports/store.ts";
import { type EntityRecord, locationOf, putEntity } from "../protocol/rows/entities.ts";
import { type CapacityRecord, indexKeyOf, keyOf, putUnclaimed } from "../protocol/rows/rows.ts";
import type { Capacity, CapacityAnswer } from "../space/zones/access.ts";
import { placeEntities, spawnsOf } from "./populate.ts";

interface Request {
  readonly venue: Capacity;
  readonly id: Id;
  readonly done: (answer: CapacityAnswer) => void;
}

const SLACK_HOLDERS = 16;

/**
 * The holders that still count, and the changes that make sure the others never will. A player who is being logged in
 * has its claim in an offline row, and raising that row's hop makes the login begin again.
 */
export function checkHolders(
  host: Host,
  { name, holders }: CapacityRecord,
  done: (checked: { live: Id[]; changes: Change[] } | null) => void,
): void {
  host.read(holders.map(keyOf.entity), (rows) => {
    const changes: Change[] = [];
    const live = holders.filter((_, index) => {
      const row = rows?.[index];
      const record = row?.value as EntityRecord | undefined;
      const seat = record?.whereabouts.seats.find(({ venue }) => venue === name);
      if (!row || !record || !seat) return false;
      if (row.indexKey !== indexKeyOf.offline || !hasPassed(seat.untilMs ?? 0, TIMES.journeyMs, host.now()))
        return true;
      const whereabouts = { ...record.whereabouts, seats: [] };
      changes.push(putEntity({ ...record, hop: record.hop + 1, whereabouts }, row.indexKey, row.version));
      return false;
    });
    done(rows && { live, changes });
  });
}

/** Gives out seats, and opens an instance for the first who asks. All who are waiting for one venue share a commit. */
export class Capacities {
  readonly #rules: Rules;
  readonly #host: Host;
  readonly #mint: (prefix: string) => Id;
  readonly #queues = new Map<string, Request[]>();

  constructor(rules: Rules, host: Host, mint: (prefix: string) => Id) {
    this.#rules = rules;
    this.#host = host;
    this.#mint = mint;
  }

  /** The player's row must list the seat already. */
  request(venue: Capacity, id: Id, done: (answer: CapacityAnswer) => void): void {
    const queue = this.#queues.get(venue.name);
    if (queue) queue.push({ venue, id, done });
    else {
      this.#queues.set(venue.name, []);
      this.#serve([{ venue, id, done }]);
    }
  }

  #serve(requests: readonly Request[]): void {
    const host = this.#host;
    const { name, capacity } = requests[0]!.venue;
    host.read([keyOf.venue(name)], (rows) => {
      const row = rows?.[0];
      const record = row?.value as CapacityRecord | undefined;
      if (!rows) this.#finish(requests, () => null);
      else if (!record || record.holders.length + requests.length <= Math.min(capacity, record.checkAt)) {
        this.#seat(requests, row, record, []);
      } else {
        checkHolders(host, record, (checked) => {
          if (!checked) return this.#finish(requests, () => null);
          const { live, changes } = checked;
          this.#seat(requests, row, { ...record, holders: live, checkAt: 2 * live.length + SLACK_HOLDERS }, changes);
        });
      }
    });
  }

  #seat(
    requests: readonly Request[],
    row: Row | undefined,
    before: CapacityRecord | undefined,
    changes: Change[],
  ): void {
    const { venue } = requests[0]!;
    const opens = !before && venue.key !== null;
    const space = before?.space ?? (opens ? `${venue.space}#${venue.key}#${this.#mint("").slice(1)}` : venue.space);
    const holders = new Set(before?.holders);
    const isGone = ({ venue: { only } }: Request): boolean => only !== null && only !== space;
    for (const request of requests) if (!isGone(request) && holders.size < venue.capacity) holders.add(request.id);
    const answerTo = (request: Request): CapacityAnswer => {
      if (isGone(request)) return "gone";
      return holders.has(request.id) ? { space } : "full";
    };
    if (requests.every((request) => typeof answerTo(request) === "string")) {
      this.#finish(requests, answerTo);
      return;
    }
    const value: CapacityRecord = {
      name: venue.name,
      space,
      holders: [...holders],
      checkAt: before?.checkAt ?? SLACK_HOLDERS,
    };
    const closes = venue.key !== null && !this.#rules.atlas.space(venue.space).options.persistent;
    // The tag changes even if the holders do not, so that nobody strikes off one who has just asked again.
    const put = { indexKey: closes ? indexKeyOf.instances : indexKeyOf.venues(space), version: this.#mint(""), value };
    const all = [{ key: keyOf.venue(venue.name), expect: row?.version ?? null, put }, ...changes];
    this.#host.commit(opens ? [...all, ...this.#furnish(space)] : all, (conflicts) => {
      if (conflicts?.length) this.#serve([...requests, ...this.#queues.get(venue.name)!.splice(0)]);
      else {
        if (conflicts && opens) this.#host.count("instances_opened");
        this.#finish(requests, (request) => conflicts && answerTo(request));
      }
    });
  }

  /** An instance whose `populate` throws opens empty. */
  #furnish(space: string): Change[] {
    const { atlas } = this.#rules;
    let records: EntityRecord[] = [];
    try {
      records = spawnsOf(this.#rules, atlas.space(space)).map(({ type, make }) => make(this.#mint(type)));
    } catch (error) {
      this.#host.count("handler_errors");
      this.#host.log("error", messageOf(error));
    }
    const regionOf = (record: EntityRecord): string => atlas.regionOf(locationOf(record))!;
    const regions = new Set(records.filter((record) => record.space === space).map(regionOf));
    return [
      ...placeEntities(this.#rules, records, this.#mint),
      ...Array.from(regions, (region) => putUnclaimed(region, null)),
    ];
  }

  #finish(requests: readonly Request[], answerTo: (request: Request) => CapacityAnswer): void {
    const { name } = requests[0]!.venue;
    for (const request of requests) request.done(answerTo(request));
    const next = this.#queues.get(name)!.splice(0);
    if (next.length > 0) this.#serve(next);
    else this.#queues.delete(name);
  }
}
