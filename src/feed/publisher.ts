import { Writer } from "../base/bytes.ts";
import type { OwnershipVersion } from "../base/ids.ts";
import { LIMITS, TIMES } from "../base/limits.ts";
import type { Attitude } from "../geometry/rotation.ts";
import type { Pose } from "../geometry/shapes.ts";
import type { GameEvent, RegionNews, Watch } from "../protocol/cluster/feed.ts";
import { isGateway } from "../protocol/cluster/packet.ts";
import type { PacketWriter } from "../protocol/cluster/packet-writer.ts";
import type { OwnerUpdate } from "../protocol/cluster/players.ts";
import { type FieldBytes, writeFields } from "../protocol/wire/fields.ts";
import { cellKey, cellOf } from "../space/grid/cells.ts";
import type { ZoneShapes } from "./audiences.ts";
import { ChangeLog } from "./change-log.ts";
import type { FeedContext } from "./context.ts";
import { EventLog } from "./event-log.ts";
import { OP, type Step, UNRESTRICTED, type VoiceRestrictions, writePose, writeRestrictions } from "./ops.ts";
import type { TargetPublisher } from "./target-feed.ts";

/** What the feed reads of an entity. */
export interface PublishedEntity extends OwnershipVersion {
  readonly id: string;
  readonly body: Readonly<Pose & Attitude>;
  publicFields(): Readonly<FieldBytes>;
  voiceRestrictions(): VoiceRestrictions;
}

/** An entity's stay in one cell. */
export interface FeedEntry {
  readonly slot: number;
  readonly cell: Cell;
  readonly region: string;
  readonly subject: PublishedEntity;
  /** Those of its cell. */
  readonly column: number;
  readonly row: number;
  /** As last published. */
  pitch: number;
  roll: number;
  /** The tick of its last jump, or 0, for those who begin to watch just afterwards. */
  jumpTick: number;
}

class Cell {
  readonly space: string;
  readonly key: number;
  readonly entries = new Set<FeedEntry>();
  place = -1;
  watchers = 0;

  constructor(space: string, key: number) {
    this.space = space;
    this.key = key;
  }
}

class Subscription {
  readonly session: number;
  readonly cells = new Set<Cell>();
  /** Taken in order, and applied after the changes of the current tick. */
  watches: Watch[] = [];
  ownerUpdates: OwnerUpdate[] = [];
  events: GameEvent[] = [];
  watched = 0;
  number = 0;
  sentMs = 0;

  constructor(session: number) {
    this.session = session;
  }
}

/** One worker's feed. Each change is encoded once, and copied to those who watch its cell. */
export class Publisher {
  readonly events = new EventLog();
  /** Adds the entities that players watch to the batches. */
  targets: TargetPublisher | null = null;
  readonly #packets: PacketWriter;
  readonly #address: string;
  readonly #spaces = new Map<string, Map<number, Cell>>();
  readonly #subscriptions = new Map<string, Subscription>();
  /**
   * Each member's latest session, oldest first. It is kept after the subscription ends. Otherwise a late copy of the
   * first watch would restart the batch numbers, and the subscriber would skip those batches as duplicates.
   */
  readonly #sessions = new Map<string, number>();
  /** The epochs of the regions whose solids have all entered, and how those have changed in this tick. */
  readonly #regions = new Map<string, number>();
  #regionNews: RegionNews[] = [];
  readonly #out = new Writer();
  readonly #freeSlots: number[] = [];
  /**
   * A subscriber's new cells are sent after the tick's operations, so a freed slot is not reused until the tick has
   * ended.
   */
  readonly #restingSlots: number[] = [];
  readonly #log = new ChangeLog<Cell>();
  #slots = 0;
  #serial = 0;
  /** The tick after the last one that was flushed. */
  #nextTick = 0;

  /** The worker itself, at `address`, gets every cell, so a large region need watch only the strip along its border. */
  constructor({ packets, address, timers, host, rules }: FeedContext) {
    timers.every(TIMES.pollMs, () => this.events.dropExpired(host.steady(), rules.catalog.tickMs));
    this.#packets = packets;
    this.#address = address;
  }

  enter(space: string, side: number, region: string, subject: PublishedEntity, jumped: boolean): FeedEntry {
    const { x, y, pitch, roll } = subject.body;
    const column = cellOf(x, side);
    const row = cellOf(y, side);
    const cell = this.#cell(space, cellKey(column, row));
    const slot = this.#freeSlots.pop() ?? this.#slots++;
    const entry = { slot, cell, region, subject, column, row, pitch, roll, jumpTick: jumped ? this.#nextTick : 0 };
    cell.entries.add(entry);
    this.targets?.entered(region, subject.id);
    writeEnter(this.#log.in(cell), entry, jumped);
    return entry;
  }

  /** Whether an entity at this point has to enter another cell. */
  hasLeft({ column, row }: FeedEntry, { x, y }: Readonly<Pose>, side: number): boolean {
    return cellOf(x, side) !== column || cellOf(y, side) !== row;
  }

  pose(entry: FeedEntry, jumped: boolean): void {
    const { body } = entry.subject;
    if (jumped) entry.jumpTick = this.#nextTick;
    writePose(this.#begin(entry, jumped ? OP.jump : OP.pose), body);
    this.#tilt(entry);
  }

  #tilt(entry: FeedEntry): void {
    const { body } = entry.subject;
    if (body.pitch === entry.pitch && body.roll === entry.roll) return;
    [entry.pitch, entry.roll] = [body.pitch, body.roll];
    writeTilt(this.#begin(entry, OP.tilt), entry);
  }

  fields(entry: FeedEntry, changed: Readonly<FieldBytes>): void {
    writeFields(this.#begin(entry, OP.fields), changed);
  }

  voice(entry: FeedEntry): void {
    writeRestrictions(this.#begin(entry, OP.voice), entry.subject.voiceRestrictions());
  }

  notice(entry: FeedEntry, json: string): void {
    this.#begin(entry, OP.notice).string(json);
  }

  /** Observers keep the entity, at `to`, until it enters somewhere. Meanwhile they may go on by its last step. */
  moved(entry: FeedEntry, to: Readonly<Pose>, jumped: boolean, step: Readonly<Step>, op: number): void {
    this.#tilt(entry);
    const out = this.#begin(entry, op);
    writePose(out, to);
    out.u8(Number(jumped));
    out.f64(step.stepX);
    out.f64(step.stepY);
    out.f64(step.stepZ);
    this.#close(entry);
  }

  gone(entry: FeedEntry, despawned: boolean): void {
    this.#begin(entry, despawned ? OP.despawned : OP.gone);
    this.#close(entry);
  }

  /** Tells workers that every solid of the region has entered. */
  addRegion(region: string, epoch: number): void {
    this.#regions.set(region, epoch);
    this.#regionNews.push([region, epoch]);
  }

  removeRegion(region: string): void {
    if (this.#regions.delete(region)) this.#regionNews.push([region, null]);
  }

  /** Queues an owner update. A gateway with no subscription misses it, and asks again once it has subscribed. */
  sendOwnerUpdate(gateway: string, update: OwnerUpdate): void {
    this.#subscriptions.get(gateway)?.ownerUpdates.push(update);
  }

  /**
   * Queues an event for every gateway, or `only` for the named gateway, or for the gateways that watch the cell with
   * that key.
   */
  emit(
    event: Omit<GameEvent, "serial">,
    layout: ZoneShapes,
    originator: string,
    steadyMs: number,
    only?: string | number,
  ): void {
    const numbered = { ...event, serial: ++this.#serial };
    this.events.add(numbered, layout, originator, steadyMs);
    const cell =
      "space" in event.to && typeof only === "number" ? this.#spaces.get(event.to.space)?.get(only) : undefined;
    for (const [member, { cells, events }] of this.#subscriptions) {
      if (only === undefined ? isGateway(member) : only === member || (cell && isGateway(member) && cells.has(cell)))
        events.push(numbered);
    }
  }

  watch(from: string, watch: Watch): void {
    let subscription = this.#subscriptions.get(from);
    if (watch.number === 1 && watch.session > (this.#sessions.get(from) ?? 0)) {
      this.forget(from);
      this.#sessions.delete(from);
      this.#sessions.set(from, watch.session);
      subscription = new Subscription(watch.session);
      this.#subscriptions.set(from, subscription);
      if (this.#sessions.size > LIMITS.formerMembers) this.#forgetOldest();
    }
    if (subscription?.session !== watch.session || watch.number !== subscription.watched + 1) return;
    subscription.watched++;
    subscription.watches.push(watch);
    if (watch.targets) this.targets?.subscribe(from, watch.targets);
  }

  forget(member: string): void {
    for (const cell of this.#subscriptions.get(member)?.cells ?? []) this.#unwatch(cell);
    this.#subscriptions.delete(member);
    this.targets?.forget(member);
  }

  /** Ends a tick. Gateways time their frames by the batches, so they get one even when nothing changed. */
  flush(tick: number, steadyMs: number): void {
    const out = this.#out;
    this.#nextTick = tick + 1;
    for (const [member, subscription] of this.#subscriptions) {
      const { cells, watches, ownerUpdates, events, session, watched } = subscription;
      const own = member === this.#address;
      if (own && subscription.number === 0) this.#writeAll();
      else this.#log.copy(out, own ? null : cells);
      if (!own) for (const watch of watches) this.#apply(watch, cells);
      const regions = subscription.number === 0 ? [...this.#regions] : this.#regionNews;
      const idle = out.length + watches.length + regions.length === 0 && !isGateway(member);
      if (idle && steadyMs - subscription.sentMs < TIMES.idleFeedMs) continue;
      const number = ++subscription.number;
      const targets = this.targets?.take(member);
      this.#packets.post(member, {
        kind: "batch",
        session,
        number,
        watched,
        tick,
        bytes: out.take(),
        ownerUpdates,
        events,
        ...(targets && { targets }),
        ...(regions.length > 0 && !isGateway(member) && { regions }),
      });
      subscription.watches = [];
      subscription.ownerUpdates = [];
      subscription.events = [];
      subscription.sentMs = steadyMs;
    }
    if (this.#regionNews.length > 0) this.#regionNews = [];
    this.events.enforceSizeLimit(steadyMs);
    for (const cell of this.#log.clear()) this.#dropIfUnused(cell);
    for (const slot of this.#restingSlots.splice(0)) this.#freeSlots.push(slot);
  }

  #forgetOldest(): void {
    for (const member of this.#sessions.keys()) {
      if (!this.#subscriptions.has(member) && this.#sessions.delete(member)) return;
    }
  }

  #writeAll(): void {
    for (const cells of this.#spaces.values()) {
      for (const { entries } of cells.values()) for (const entry of entries) writeEnter(this.#out, entry, false);
    }
  }

  #apply({ add, remove }: Watch, cells: Set<Cell>): void {
    const out = this.#out;
    for (const [space, key] of remove) {
      const cell = this.#cell(space, key);
      for (const { slot } of cell.entries) {
        out.u8(OP.gone);
        out.uint(slot);
      }
      cells.delete(cell);
      this.#unwatch(cell);
    }
    for (const [space, key] of add) {
      const cell = this.#cell(space, key);
      cells.add(cell);
      cell.watchers++;
      for (const entry of cell.entries) writeEnter(out, entry, false);
    }
  }

  #begin({ cell, slot }: FeedEntry, op: number): Writer {
    const out = this.#log.in(cell);
    out.u8(op);
    out.uint(slot);
    return out;
  }

  #close(entry: FeedEntry): void {
    entry.cell.entries.delete(entry);
    this.#restingSlots.push(entry.slot);
  }

  #cell(space: string, key: number): Cell {
    const cells = this.#spaces.get(space) ?? new Map<number, Cell>();
    const cell = cells.get(key) ?? new Cell(space, key);
    this.#spaces.set(space, cells.set(key, cell));
    return cell;
  }

  #unwatch(cell: Cell): void {
    cell.watchers--;
    this.#dropIfUnused(cell);
  }

  #dropIfUnused({ space, key, watchers, entries, place }: Cell): void {
    if (watchers > 0 || entries.size > 0 || place >= 0) return;
    const cells = this.#spaces.get(space);
    cells?.delete(key);
    if (cells?.size === 0) this.#spaces.delete(space);
  }
}

function writeTilt(out: Writer, { pitch, roll }: Readonly<Omit<Attitude, "heading">>): void {
  out.f64(pitch);
  out.f64(roll);
}

function writeEnter(out: Writer, { slot, region, subject, jumpTick }: FeedEntry, jumped: boolean): void {
  out.u8(OP.enter);
  out.uint(slot);
  out.string(subject.id);
  out.string(region);
  out.uint(subject.generation);
  out.uint(subject.hop);
  out.u8(Number(jumped));
  out.uint(jumpTick);
  writePose(out, subject.body);
  writeTilt(out, subject.body);
  writeFields(out, subject.publicFields());
  const restrictions = subject.voiceRestrictions();
  if (restrictions === UNRESTRICTED) return;
  out.u8(OP.voice);
  out.uint(slot);
  writeRestrictions(out, restrictions);
}
