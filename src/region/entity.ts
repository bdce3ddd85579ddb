import { Writer } from "../base/bytes.ts";
import type { Id } from "../base/ids.ts";
import type { FeedEntry } from "../feed/publisher.ts";
import { type EntityType, typeOfEntity } from "../game/catalog.ts";
import type { Behaviour } from "../game/handlers.ts";
import type { Profile } from "../game/profiles.ts";
import type { Rules } from "../game/rules.ts";
import type {
  EntityRecord,
  PlayerRecord,
  Reservation,
  RunningTask,
  Timer,
  Whereabouts,
} from "../protocol/rows/entities.ts";
import type { Command, ControlMessage } from "../protocol/wire/constants.ts";
import type { FieldBytes } from "../protocol/wire/fields.ts";
import type { Plain } from "../schema/field.ts";
import { carryRemoved, collectRemoved, restoreRemoved } from "../schema/removed.ts";
import type { Location } from "../space/atlas.ts";
import type { Body } from "../space/movement/movement.ts";
import type { Area } from "../space/zones/area.ts";
import type { Tracker } from "../space/zones/tracker.ts";
import type { ZoneSnapshot } from "../space/zones/zone-set.ts";
import type { Hold } from "./ledger.ts";

const NO_BEHAVIOUR: Behaviour = {};
const scratch = new Writer();
/** Lists that are looked at on every tick are nearly always empty, and one shared list stays in the cache. */
export const NONE: readonly never[] = [];

/** Every tick reads these of every entity. Spreading and decoding give objects of many layouts, which are slow to read. */
function uniform(where: Whereabouts): Whereabouts {
  const { zones, zonesAsOfMs, arriving, journey, returns, ride, landed, wear, origin, flight } = where;
  const seats = where.seats.length > 0 ? where.seats : NONE;
  const riders = where.riders.length > 0 ? where.riders : NONE;
  const usual = { zones, zonesAsOfMs, arriving, journey, seats, returns, ride, riders, landed, wear, origin };
  return flight ? Object.assign(usual, { flight }) : usual;
}

function isInvolved({ journey, ride, riders, seats }: Whereabouts): boolean {
  return Boolean(journey || ride) || riders.length + seats.length > 0;
}

/** A player's side of an entity. Only what a `PlayerRecord` has travels: its gateway repeats the rest. */
export class PlayerState {
  readonly user: string;
  login: number;
  session: number;
  applied: number;
  gateway: string | null;
  silentMs: number;
  profile: Profile;
  /** When to see that the directory has it right. */
  listAtMs = 0;
  /** For each action with a rate, the time by which all its uses so far are paid for. */
  rested: Readonly<Record<string, number>>;
  /** The first has the number `applied + 1`. */
  commands: readonly { readonly command: Command; readonly earlyTicks: number }[] = NONE;
  asides: ControlMessage[] = [];
  kicked: string | null;
  owesLogout: boolean;
  /** As last reported. */
  carried = false;
  /** As JSON: for its own client, and for those who see it. */
  notices: string[] = [];
  publicNotices: string[] | null = null;
  /** The seats that have been asked for from here, and the last that was denied. */
  readonly asking = new Set<Reservation>();
  denial: { venue: string; only: string | null; answer: "full" | "gone"; untilMs: number } | null = null;
  refusedMs = -Infinity;
  earlyTicks = 0;
  leaving = false;
  /** Its `logout` handler has run since its last login. */
  loggedOut = false;
  reportDue = true;
  fullReportDue = true;

  constructor({ user, login, session, applied, gateway, silentMs, profile, rested, kicked, owesLogout }: PlayerRecord) {
    this.user = user;
    this.login = login;
    this.session = session;
    this.applied = applied;
    this.gateway = gateway;
    this.silentMs = silentMs;
    this.profile = profile;
    this.rested = rested;
    this.kicked = kicked ?? null;
    this.owesLogout = owesLogout ?? false;
  }

  record(): PlayerRecord {
    const { user, login, session, applied, gateway, silentMs, profile, rested, kicked } = this;
    return {
      user,
      login,
      session,
      applied,
      gateway,
      silentMs,
      profile,
      rested,
      kicked,
      ...(this.owesLogout && { owesLogout: true }),
    };
  }
}

/** An entity in the region that owns it. State, input, timers and tasks are replaced and never changed, so a record can share them. */
export class RegionEntity {
  // What every tick reads comes first, so that it is fetched together.
  readonly type: EntityType;
  readonly behaviour: Behaviour;
  readonly body: Body;
  readonly player: PlayerState | null;
  /** A field that began as `undefined` would get a new box for each step. */
  tick = 0;
  stepX = 0;
  stepY = 0;
  stepZ = 0;
  input: Plain;
  started: boolean;
  /** False once it has left this region, for any reason. */
  present = true;
  /** It has a journey, a ride, riders or seats. Otherwise a tick need not read `where`. */
  involved = false;
  /** Whether a tick must read `player`. Handlers and drives set it, and so must whatever else changes a player. */
  attended = true;
  /** The first moment at which a timer or a task is due. Without any it is null, which needs no box on the heap. */
  dueMs: number | null = null;
  hold: Hold | null = null;
  /** Its row is out of date, though only in ways that can wait. */
  stale = false;
  /** The zones that its memberships agree with, and its way through those that matter to it. */
  plan: ZoneSnapshot | null = null;
  tracker: Tracker<Area> | null = null;
  /** Where it goes at the end of this tick. */
  destination: Location | null = null;
  /** It should have left, but its next region cannot take it yet. */
  waiting = false;
  entry: FeedEntry | null = null;
  moved = false;
  jumped = false;
  changedFields: Set<number> | null = null;

  readonly id: Id;
  space: string;
  generation: number;
  hop: number;
  state: Plain;
  where: Whereabouts;
  timers: readonly Timer[] = [];
  /** The region that counts its timers. */
  tally: { timerCount: number } | null = null;
  tasks: readonly RunningTask[] = [];

  /** The tag that its row has once the commits made so far have landed, or null if it has none. */
  rowVersion: string | null;
  /** What this region or its handoff last wrote to its row, and whether the region's row of progress has something later. */
  saved: EntityRecord | null = null;
  ahead = false;

  /** How long it has waited for its vehicle or a rider. */
  missingMs = 0;
  /** How often it has been sent away from where there is no region, and when it last was. */
  rescues = 0;
  rescuedMs = -Infinity;
  readonly #bytes: FieldBytes = [];
  /** Whether its state holds fields that the game has removed. */
  readonly #hasRemoved: boolean;

  constructor({ catalog, world }: Rules, record: EntityRecord, rowVersion: string | null) {
    // By index: an array pattern goes through an iterator, which is slow until this is compiled, and slow to compile.
    const {
      0: x = 0,
      1: y = 0,
      2: z = 0,
      3: heading = 0,
      4: vx = 0,
      5: vy = 0,
      6: vz = 0,
      7: pitch = 0,
      8: roll = 0,
    } = record.body;
    this.id = record.id;
    this.type = typeOfEntity(catalog, record.id)!;
    this.behaviour = world.behaviours.get(this.type.name) ?? NO_BEHAVIOUR;
    this.body = { x, y, z, heading, pitch, roll, vx, vy, vz };
    this.player = record.player && new PlayerState(record.player);
    this.space = record.space;
    this.generation = record.generation;
    this.hop = record.hop;
    this.tick = record.tick;
    this.input = this.type.input.check(record.input, true);
    this.#hasRemoved = record.removed !== undefined;
    this.state = record.removed ? restoreRemoved(record.state, record.removed, "hidden") : record.state;
    this.started = record.started;
    this.where = uniform(record.whereabouts);
    this.involved = isInvolved(this.where);
    this.rowVersion = rowVersion;
    this.schedule(record.timers, record.tasks);
  }

  /** Whether it has a row while it lives. */
  get stored(): boolean {
    return this.where.origin?.kept ?? this.type.stored;
  }

  schedule(timers: readonly Timer[], tasks: readonly RunningTask[]): void {
    if (this.tally) this.tally.timerCount += timers.length - this.timers.length;
    this.timers = timers;
    this.tasks = tasks;
    this.dueMs = null;
    if (timers.length + tasks.length === 0) return;
    for (const { dueMs } of [...timers, ...tasks]) this.dueMs = Math.min(this.dueMs ?? dueMs, dueMs);
  }

  update(news: Partial<Whereabouts>): void {
    this.where = uniform({ ...this.where, ...news });
    this.involved = isInvolved(this.where);
    this.stale = this.attended = true;
  }

  setState(state: Plain, changed: readonly number[]): void {
    if (this.#hasRemoved) carryRemoved(this.state, state);
    this.state = state;
    for (const index of changed) {
      if (index >= this.type.ownCount) continue;
      this.#bytes[index] = undefined;
      this.changedFields ??= new Set();
      this.changedFields.add(index);
    }
  }

  /** The encoded fields numbered from `start` up to `end`: all of them, or `only` those. */
  fieldBytes(start: number, end: number, only?: ReadonlySet<number>): FieldBytes {
    const fields: FieldBytes = [];
    for (let index = start; index < end; index++) {
      if (only && !only.has(index)) continue;
      if (!this.#bytes[index]) {
        const { name, codec } = this.type.fields[index]!;
        codec.write(scratch, this.state[name]);
        this.#bytes[index] = scratch.take();
      }
      fields[index] = this.#bytes[index];
    }
    return fields;
  }

  publicFields(): FieldBytes {
    return this.fieldBytes(0, this.type.publicCount);
  }

  record(): EntityRecord {
    const { id, generation, hop, space, tick, input, state, timers, tasks, started } = this;
    const { x, y, z, heading, vx, vy, vz, pitch, roll } = this.body;
    const body = [x, y, z, heading, vx, vy, vz, pitch, roll];
    const player = this.player?.record() ?? null;
    return {
      id,
      generation,
      hop,
      space,
      body,
      tick,
      input,
      state,
      ...(this.#hasRemoved && { removed: collectRemoved(state) }),
      timers,
      tasks,
      started,
      player,
      whereabouts: this.where,
    };
  }
}
