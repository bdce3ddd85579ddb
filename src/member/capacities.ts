import { hasPassed } from "../base/deadlines.ts";
import { messageOf } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import { EVERYONE } from "../ports/bus.ts";
import type { Change, Row } from "../ports/store.ts";
import { type EntityRecord, locationOf, putEntity } from "../protocol/rows/entities.ts";
import { type CapacityRecord, indexKeyOf, keyOf, putUnclaimed } from "../protocol/rows/rows.ts";
import type { Capacity, CapacityAnswer } from "../space/zones/access.ts";
import { FullCapacity } from "./full-capacity.ts";
import type { MemberBase } from "./member-base.ts";
import { placeEntities, spawnsOf } from "./populate.ts";

interface Request {
  readonly capacity: Capacity;
  readonly id: Id;
  readonly done: (answer: CapacityAnswer) => void;
}

/** The holders are checked again when their number has doubled and grown by this many, even if there is still room. */
const SLACK_HOLDERS = 16;
/** A full capacity is remembered for this long after it last turned a player away. */
const REMEMBER_FULL_MS = 10_000;

/**
 * Finds the holders whose reservations still count, and the changes that stop the other holders from using theirs. A
 * player who is logging in has its reservation in an offline row, and raising that row's hop restarts the login.
 */
export function checkHolders(
  { host, store }: Pick<MemberBase, "host" | "store">,
  { name, holders }: Pick<CapacityRecord, "name" | "holders">,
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
  readonly #full = new Map<string, FullCapacity>();

  constructor(member: MemberBase) {
    this.#member = member;
  }

  /** False if the capacity is known to be full. Ask before storing a reservation, and once for each request. */
  mayApply(capacity: Capacity, id: Id): boolean {
    return this.#full.get(capacity.name)?.mayApply(capacity, id, this.#member.host.steady()) ?? true;
  }

  /** Tells every member that a commit has dropped a player's reservation. */
  announceVacancy(capacity: string, id: Id): void {
    this.#member.packets.post(EVERYONE, { kind: "vacancy", capacity, id });
  }

  noteVacancy(capacity: string, id: Id): void {
    this.#full.get(capacity)?.vacate(id);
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
      const full = this.#full.get(name);
      if (!record || record.holders.length + requests.length <= Math.min(limit, full ? limit : record.checkAt)) {
        this.#reserve(requests, row, record, []);
        return;
      }
      if (!full && record.holders.length + requests.length > limit) this.#remember(name);
      const suspects = full ? record.holders.filter((id) => full.hasVacated(id)) : record.holders;
      this.#check(record, suspects, (gone, changes) => {
        const holders = record.holders.filter((id) => !gone.has(id));
        this.#reserve(requests, row, { ...record, holders, checkAt: 2 * holders.length + SLACK_HOLDERS }, changes);
      });
    });
  }

  /** Finds which of these holders have left. */
  #check({ name }: CapacityRecord, holders: readonly Id[], done: (gone: Set<Id>, changes: Change[]) => void): void {
    const gone = new Set(holders);
    if (gone.size === 0) {
      done(gone, []);
      return;
    }
    const note = this.#full.get(name)?.beginCheck();
    checkHolders(this.#member, { name, holders }, ({ live, changes }) => {
      for (const id of live) gone.delete(id);
      note?.(live, gone);
      done(gone, changes);
    });
  }

  /** While players wait, a poll finds the vacancies whose announcement was lost, at a cost that does not grow with the capacity. */
  #remember(name: string): void {
    const { host, store, timers } = this.#member;
    const full = new FullCapacity();
    const again = (): void => void timers.after(TIMES.pollMs, poll);
    const poll = (): void => {
      const { updates, deniedMs } = full;
      if (!this.#queues.has(name) && host.steady() - deniedMs >= REMEMBER_FULL_MS) this.#full.delete(name);
      else if (updates === 0) again();
      else store.read([keyOf.capacity(name)], ([row]) => take(row?.value as CapacityRecord | undefined, updates));
    };
    const take = (record: CapacityRecord | undefined, updates: number): void => {
      if (!record) {
        this.#full.delete(name);
        return;
      }
      // A request that has been answered meanwhile may have seen a later row.
      if (full.updates === updates) full.update(record);
      // Some applicants never come to ask.
      full.applicants = 0;
      this.#check(record, full.nextToPoll(record.holders), again);
    };
    this.#full.set(name, full);
    again();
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
      this.#finish(requests, answerTo, row?.value as CapacityRecord | undefined);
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
        this.#finish(requests, answerTo, value);
      }
    });
  }

  /** The rows of a new instance's entities and regions. An instance whose `populate` throws opens empty. */
  #populate(space: string): Change[] {
    const { host, rules, mint } = this.#member;
    let records: EntityRecord[] = [];
    try {
      records = spawnsOf(rules, rules.atlas.space(space), mint).map(({ make }) => make());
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

  #finish(
    requests: readonly Request[],
    answerTo: (request: Request) => CapacityAnswer,
    stored: CapacityRecord | undefined,
  ): void {
    const { name } = requests[0]!.capacity;
    const full = this.#full.get(name);
    if (full && stored) {
      full.update(stored);
      full.applicants = Math.max(0, full.applicants - requests.length);
      if (requests.some((request) => answerTo(request) === "full")) full.deniedMs = this.#member.host.steady();
    }
    for (const request of requests) request.done(answerTo(request));
    const next = this.#queues.get(name)!.splice(0);
    if (next.length > 0) this.#serve(next);
    else this.#queues.delete(name);
  }
}
