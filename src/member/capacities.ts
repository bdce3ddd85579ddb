import { hasPassed } from "../base/deadlines.ts";
import { messageOf } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import type { Change, Row } from "../ports/store.ts";
import { type EntityRecord, locationOf, putEntity } from "../protocol/rows/entities.ts";
import { type CapacityRecord, indexKeyOf, keyOf, putUnclaimed } from "../protocol/rows/rows.ts";
import type { Capacity, CapacityAnswer } from "../space/zones/access.ts";
import type { MemberBase } from "./member-base.ts";
import { placeEntities, spawnsOf } from "./populate.ts";

interface Request {
  readonly capacity: Capacity;
  readonly id: Id;
  readonly done: (answer: CapacityAnswer) => void;
}

/** The holders are checked again when their number has doubled and grown by this many, even if there is still room. */
const SLACK_HOLDERS = 16;

/**
 * Finds the holders whose reservations still count, and the changes that stop the other holders from using theirs. A
 * player who is logging in has its reservation in an offline row, and raising that row's hop restarts the login.
 */
export function checkHolders(
  { host, store }: Pick<MemberBase, "host" | "store">,
  { name, holders }: CapacityRecord,
  done: (checked: { live: Id[]; changes: Change[] }) => void,
): void {
  store.read(holders.map(keyOf.entity), (rows) => {
    const changes: Change[] = [];
    const live = holders.filter((_, index) => {
      const row = rows[index];
      const record = row?.value as EntityRecord | undefined;
      const reservation = record?.whereabouts.seats.find(({ venue }) => venue === name);
      if (!row || !record || !reservation) return false;
      const expired = hasPassed(reservation.untilMs ?? 0, TIMES.journeyMs, host.now());
      if (row.indexKey !== indexKeyOf.offline || !expired) return true;
      const whereabouts = { ...record.whereabouts, seats: [] };
      changes.push(putEntity({ ...record, hop: record.hop + 1, whereabouts }, row.indexKey, row.version));
      return false;
    });
    done({ live, changes });
  });
}

/**
 * Grants reservations in places that have a capacity, and opens an instance for the first player who asks for it. All
 * the requests that are waiting for one capacity share a commit.
 */
export class Capacities {
  readonly #member: MemberBase;
  /** By capacity name: the requests that wait for the batch that is under way. */
  readonly #queues = new Map<string, Request[]>();

  constructor(member: MemberBase) {
    this.#member = member;
  }

  /** The player's stored row must already list the reservation, or `checkHolders` could remove it again. */
  request(capacity: Capacity, id: Id, done: (answer: CapacityAnswer) => void): void {
    const queue = this.#queues.get(capacity.name);
    if (queue) queue.push({ capacity, id, done });
    else {
      this.#queues.set(capacity.name, []);
      this.#serve([{ capacity, id, done }]);
    }
  }

  #serve(requests: readonly Request[]): void {
    const { name, capacity: limit } = requests[0]!.capacity;
    this.#member.store.read([keyOf.capacity(name)], ([row]) => {
      const record = row?.value as CapacityRecord | undefined;
      if (!record || record.holders.length + requests.length <= Math.min(limit, record.checkAt)) {
        this.#reserve(requests, row, record, []);
        return;
      }
      checkHolders(this.#member, record, ({ live, changes }) => {
        this.#reserve(requests, row, { ...record, holders: live, checkAt: 2 * live.length + SLACK_HOLDERS }, changes);
      });
    });
  }

  #reserve(
    requests: readonly Request[],
    row: Row | undefined,
    before: CapacityRecord | undefined,
    changes: Change[],
  ): void {
    const { host, store, rules, mint } = this.#member;
    const { name, key, space: template, capacity: limit } = requests[0]!.capacity;
    const opensInstance = !before && key !== null;
    const space = before?.space ?? (opensInstance ? `${template}#${key}#${mint("").slice(1)}` : template);
    const holders = new Set(before?.holders);
    const isGone = ({ capacity: { only } }: Request): boolean => only !== null && only !== space;
    for (const request of requests) if (!isGone(request) && holders.size < limit) holders.add(request.id);
    const answerTo = (request: Request): CapacityAnswer => {
      if (isGone(request)) return "gone";
      return holders.has(request.id) ? { space } : "full";
    };
    if (requests.every((request) => typeof answerTo(request) === "string")) {
      this.#finish(requests, answerTo);
      return;
    }

    const value: CapacityRecord = { name, space, holders: [...holders], checkAt: before?.checkAt ?? SLACK_HOLDERS };
    const closesWhenEmpty = key !== null && !rules.atlas.space(template).options.persistent;
    // The version changes even if the holders do not. Otherwise another member, which had found a holder's reservation
    // expired, could remove that holder just after it had asked again.
    const put = {
      indexKey: closesWhenEmpty ? indexKeyOf.instances : indexKeyOf.capacities(space),
      version: mint(""),
      value,
    };
    const all = [{ key: keyOf.capacity(name), expect: row?.version ?? null, put }, ...changes];
    store.commit(opensInstance ? [...all, ...this.#populate(space)] : all, (conflicts) => {
      // The conflict may be with an earlier attempt of this very commit. Serving a request twice does no harm.
      if (conflicts.length > 0) this.#serve([...requests, ...this.#queues.get(name)!.splice(0)]);
      else {
        if (opensInstance) host.count("instances_opened");
        this.#finish(requests, answerTo);
      }
    });
  }

  /** The rows of a new instance's entities and regions. An instance whose `populate` throws opens empty. */
  #populate(space: string): Change[] {
    const { host, rules, mint } = this.#member;
    let records: EntityRecord[] = [];
    try {
      records = spawnsOf(rules, rules.atlas.space(space)).map(({ type, make }) => make(mint(type)));
    } catch (error) {
      host.count("handler_errors");
      host.log("error", messageOf(error));
    }
    const regionOf = (record: EntityRecord): string => rules.atlas.regionOf(locationOf(record))!;
    const regions = new Set(records.filter((record) => record.space === space).map(regionOf));
    return [
      ...placeEntities(rules, records, mint),
      ...Array.from(regions, (region) => putUnclaimed(space, region, null)),
    ];
  }

  #finish(requests: readonly Request[], answerTo: (request: Request) => CapacityAnswer): void {
    const { name } = requests[0]!.capacity;
    for (const request of requests) request.done(answerTo(request));
    const next = this.#queues.get(name)!.splice(0);
    if (next.length > 0) this.#serve(next);
    else this.#queues.delete(name);
  }
}
