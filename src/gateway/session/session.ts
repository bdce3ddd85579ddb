import { Reader } from "../../base/bytes.ts";
import { compareVersions, type OwnershipVersion } from "../../base/ids.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import type { ScheduledTimer } from "../../base/timer-queue.ts";
import type { Mirror } from "../../feed/mirror.ts";
import { type EntityType, typeOfEntity } from "../../game/catalog.ts";
import type { MemberContext } from "../../member/member.ts";
import type { OwnerUpdate, PlayerInput, PlayerMoved } from "../../protocol/cluster/players.ts";
import type { WatchRecord } from "../../protocol/rows/watches.ts";
import type { FieldBytes } from "../../protocol/wire/fields.ts";
import { readFields } from "../../protocol/wire/fields.ts";
import { isWhole } from "../../schema/patch-codec.ts";
import { spaceOfRegion } from "../../space/grid/grid.ts";
import type { GatewayContext } from "../context.ts";
import { type Located, locate } from "../login/locate.ts";
import type { Ticket } from "../login/login.ts";
import { FrameWriter } from "../snapshot/frame-writer.ts";
import { Surroundings } from "../streaming/surroundings.ts";
import type { Targets } from "../watching/targets.ts";
import { WatchList } from "../watching/watch-list.ts";
import { PendingCommands } from "./commands.ts";
import { EventQueue } from "./event-queue.ts";
import type { ProfileClient } from "./profile-lookups.ts";

/** What a session needs of its connection. */
interface SessionOwner extends ProfileClient {
  readonly isClosing: boolean;
}

export type Ending = Extract<Located, string>;

/** A region answers every player input. After this much silence the player may be elsewhere, so the store is asked. */
const LOST_MS = TIMES.inputMs + 2 * TIMES.retryMs;
const RESEND_MS = 300;
/**
 * The last ack is repeated this often while commands wait. Otherwise the client would abandon its gateway over a
 * worker's fault.
 */
const REPEAT_ACK_MS = 3000;

/**
 * A gateway's state for one player. It tracks the player's region, sends player input there, and applies the owner
 * updates.
 */
export class Session {
  readonly ticket: Ticket;
  readonly type: EntityType;
  readonly commands: PendingCommands;
  readonly frames: FrameWriter;
  readonly events: EventQueue;
  readonly surroundings: Surroundings;
  link: PlayerInput["link"] = "up";
  /** Whether a region has taken the login, and sent the private fields. */
  begun = false;
  /** Whether any owner update has arrived. */
  reported = false;
  /** The client has asked for reports of steps, and the region has yet to be told. */
  wantsStepReports = false;
  readonly #member: MemberContext;
  readonly #targets: Targets;
  readonly #owner: SessionOwner;
  readonly #end: (ending: Ending) => void;
  #region: string | null = null;
  #version: OwnershipVersion = { generation: 0, hop: 0 };
  /** The epoch of the region that the last player input went to, or 0 if everything should be sent again. */
  #epoch = 0;
  #incarnation = 0;
  /** The last command that was unconfirmed when a worker died. */
  #suspectCommand = 0;
  /** How many workers have died with that command unconfirmed. */
  #deaths = 0;
  /** The estimated delay from here to the region. It grows when a command was on time here and late there. */
  #busMs = 0;
  #wantsFull = true;
  #inputSentMs = 0;
  /** When the unconfirmed commands were last sent from the first, or the region last confirmed some. */
  #resentMs = 0;
  #inputTimer: ScheduledTimer | null = null;
  #inputDueMs = Infinity;
  #locateTimer: ScheduledTimer | null = null;
  #repeatAckTimer: ScheduledTimer | null = null;
  #watchReportTimer: ScheduledTimer | null = null;
  /** How many store lookups are under way. */
  #lookups = 0;
  #over = false;

  constructor(context: GatewayContext, ticket: Ticket, owner: SessionOwner, end: (ending: Ending) => void) {
    const { member } = context;
    this.ticket = ticket;
    this.type = typeOfEntity(member.rules.catalog, ticket.entity)!;
    this.commands = new PendingCommands(this.type, ticket.resumed);
    this.frames = new FrameWriter({ id: ticket.entity, type: this.type }, context.sessionsStarted++);
    this.events = new EventQueue(member, ticket, this.type.index, this.frames, owner);
    this.surroundings = new Surroundings(context, ticket, this.type, this.frames);
    this.#member = member;
    this.#targets = context.targets;
    this.#owner = owner;
    this.#end = end;
  }

  get region(): string | null {
    return this.#region;
  }

  /** For when owner updates may have been lost: sends the region everything again, and asks it for everything. */
  resync(): void {
    this.#wantsFull = true;
    this.#epoch = 0;
    this.sendInputSoon();
  }

  setLink(link: "dropped" | "left"): void {
    this.link = link;
    this.#epoch = 0;
    this.sendInputSoon();
  }

  dispose(): void {
    this.#over = true;
    this.surroundings.dispose();
    this.events.dispose();
    this.frames.watches?.set([]);
    this.#watchReportTimer?.cancel();
    for (const timer of [this.#inputTimer, this.#locateTimer, this.#repeatAckTimer]) timer?.cancel();
  }

  /** A mirror that is older than the last owner update must not move the interest back. */
  follow(own: Mirror, jumped: boolean): void {
    if (compareVersions(own, this.#version) >= 0) this.surroundings.lookAt(own.space, own.x, own.y);
    this.surroundings.follow(own, jumped);
  }

  /** Whether the region has confirmed everything that this session has to send. */
  get #settled(): boolean {
    return this.commands.waiting.length === 0 && !this.#wantsFull && this.#epoch !== 0 && this.link === "up";
  }

  /** Has the next tick pass on any new commands. */
  sendInputSoon(): void {
    this.#scheduleInput(0);
  }

  /** Keeps the timer that is already set, if that one is due earlier. */
  #scheduleInput(afterMs: number): void {
    const { host, timers } = this.#member;
    const dueMs = host.steady() + afterMs;
    if (this.#over || dueMs >= this.#inputDueMs) return;
    this.#inputDueMs = dueMs;
    this.#inputTimer?.cancel();
    this.#inputTimer = timers.after(afterMs, () => {
      this.#inputDueMs = Infinity;
      // The player of a closing connection may have been kicked, and player input would keep it in the world.
      if (!this.#owner.isClosing) this.sendInput();
      // A settled session needs only a keep-alive. If its region moves, the new holder sends an owner update unasked.
      const isIdle = this.#settled && this.#lookups === 0;
      this.#scheduleInput(isIdle ? Math.max(0, this.#inputSentMs + TIMES.inputMs - host.steady()) : 0);
    });
  }

  /** Sends player input to the region if there are new commands, or if a resend or a keep-alive is due. */
  sendInput(): void {
    const { host, timers } = this.#member;
    const steadyMs = host.steady();
    if (this.commands.waiting.length > 0) {
      this.#repeatAckTimer ??= timers.every(REPEAT_ACK_MS, () => this.frames.repeatAck(this.commands.floor));
    }
    const holder = this.#region !== null && this.#member.membership.holders.get(this.#region);
    if (!holder) return;
    const { commands, link } = this;
    if (holder.life !== this.#incarnation) this.#noteIncarnation(holder.life);
    const unanswered = commands.sent > 0 || this.#wantsFull || link === "left";
    if (holder.epoch !== this.#epoch || (unanswered && steadyMs - this.#resentMs >= RESEND_MS)) commands.sent = 0;
    else if (commands.sent === commands.waiting.length && steadyMs - this.#inputSentMs < TIMES.inputMs) return;
    const { entity: id, login, session, greeting } = this.ticket;
    const { floor, sent, waiting } = commands;
    const { address: gateway, packets } = this.#member;
    const [first, full] = [floor + sent + 1, this.#wantsFull];
    const region = this.#region!;
    const unsent = waiting.slice(sent);
    packets.post(holder.worker, {
      kind: "input",
      region,
      gateway,
      id,
      generation: this.#version.generation,
      hop: this.#version.hop,
      login,
      session,
      greeting: full ? greeting : null,
      floor,
      first,
      commands: unsent,
      link,
      full,
      ...(this.wantsStepReports && { reportSteps: true }),
    });
    this.wantsStepReports = false;
    if (sent === 0) this.#resentMs = steadyMs;
    commands.sent = waiting.length;
    this.#epoch = holder.epoch;
    this.#inputSentMs = steadyMs;
  }

  report(report: OwnerUpdate, steadyMs: number): void {
    const { frames } = this;
    const { applied, earlyTicks, fields, end } = report;
    const order = compareVersions(report, this.#version);
    if (end === "replaced") this.#end(end);
    if (end === "replaced" || report.generation < this.#version.generation) return;
    this.reported = true;
    if (this.commands.confirm(applied)) {
      const { earlyMs } = this.commands;
      const { tickMs } = this.#member.rules.catalog;
      // Delayed actions look late to the next region after a handoff. To count that would delay every input and press.
      const wasLate = earlyTicks < 0 && !report.delayed;
      this.#busMs =
        wasLate && earlyMs >= this.#busMs ? Math.min(this.#busMs + tickMs / 4, 4 * tickMs) : this.#busMs * 0.99;
      this.#acknowledge(applied, Math.round(earlyMs - this.#busMs));
      this.#resentMs = steadyMs;
    }
    if (order < 0) return;
    // A long queue of delayed actions must not cross the bus again and again.
    if (report.delayed && !this.#wantsFull) this.#resentMs = steadyMs;
    this.#scheduleLocate(LOST_MS);
    const handedOff = order > 0 && this.#settled && report.generation === this.#version.generation;
    this.#setOwner(report.region, report);
    this.surroundings.lookAt(spaceOfRegion(report.region), report.x, report.y);
    if (handedOff) this.#awaitReport(steadyMs);
    frames.setMotion(report.velocity, report.carried, this.surroundings.streamsWalls && this.commands.hasActiveInput);
    frames.motion.take(report, this.#member.rules.catalog);
    if (report.full) [this.#wantsFull, this.begun] = [false, true];
    if (fields) this.#takeFields(fields);
    if (report.watches || (report.full && frames.watches)) this.#takeWatches(report.watches ?? []);
    if (end === "despawned") this.#end(end);
    else if (end === "left" && this.link === "left") this.#end("offline");
    else if (end === "left") this.#scheduleLocate(2 * TIMES.commitMs);
  }

  moved(to: PlayerMoved): void {
    if (compareVersions(to, this.#version) > 0) this.#setOwner(to.region, to);
  }

  /** Until the full update has come, an earlier update may be missing, so a patch may not fit. */
  #takeFields(encoded: Uint8Array): void {
    const fields: FieldBytes = [];
    readFields(new Reader(encoded), (index, bytes) => {
      if (!this.#wantsFull || isWhole(this.type.fields[index]!.codec, bytes)) fields[index] = bytes;
    });
    this.frames.setFields(fields);
  }

  #takeWatches(records: readonly WatchRecord[]): void {
    const { frames } = this;
    frames.watches ??= new WatchList(this.#member, this.#targets, frames.interestSet.visibility.player!);
    frames.watches.set(records);
    this.#watchReportTimer ??= this.#member.timers.every(TIMES.pollMs, () => this.#reportWatches());
  }

  #reportWatches(): void {
    const { membership, packets } = this.#member;
    const [region, id] = [this.#region!, this.ticket.entity];
    const [holder, report] = [membership.holders.get(region), this.frames.watches!.report()];
    if (holder && report) packets.post(holder.worker, { kind: "watchReport", region, id, ...report });
  }

  #acknowledge(number: number, earlyMs: number): void {
    this.frames.acknowledge(number, earlyMs);
    this.#repeatAckTimer?.cancel();
    this.#repeatAckTimer = null;
  }

  /**
   * After a handoff, the new region sends a full owner update unasked. It is asked only if that update does not
   * arrive.
   */
  #awaitReport(steadyMs: number): void {
    this.#epoch = this.#member.membership.holders.get(this.#region!)?.epoch ?? 0;
    this.#resentMs = steadyMs;
  }

  /**
   * A new incarnation means that the region's worker died. An action that hangs is quarantined after two deaths. One
   * that ends its process at once, as `process.exit` does, leaves the watchdog no time to name it. So as a last resort,
   * commands that stay unconfirmed through more deaths than that are dropped.
   */
  #noteIncarnation(incarnation: number): void {
    const { commands } = this;
    const { host } = this.#member;
    const recovered = this.#incarnation !== 0;
    const count = this.#suspectCommand - commands.floor;
    this.#incarnation = incarnation;
    if (!recovered) return;
    // The login may have been rolled back.
    this.resync();
    if (count <= 0) [this.#suspectCommand, this.#deaths] = [commands.floor + commands.sent, 1];
    else if (++this.#deaths >= LIMITS.deathsPerCommand) {
      host.count("commands_dropped", count);
      host.log("warn", "gave up commands that one worker after another died with", {
        entity: this.ticket.entity,
        count,
      });
      commands.confirm(this.#suspectCommand);
      this.#acknowledge(this.#suspectCommand, 0);
    }
  }

  #setOwner(region: string, { generation, hop }: OwnershipVersion): void {
    if (generation === this.#version.generation && hop === this.#version.hop && region === this.#region) return;
    this.#version = { generation, hop };
    if (region !== this.#region) this.#incarnation = 0;
    this.#region = region;
    this.resync();
  }

  #scheduleLocate(afterMs: number): void {
    this.#locateTimer?.cancel();
    this.#locateTimer = this.#member.timers.after(afterMs, () => {
      // The player of a closing connection may have been kicked, and a lookup would bring it back into the world.
      if (this.#owner.isClosing) this.#scheduleLocate(0);
      else this.locate();
    });
  }

  /** Looks the player up in the store, and brings it into the world if it is offline. */
  locate(): void {
    const wanted = { lookup: () => !this.#over, entering: () => this.link === "up" && !this.#over };
    this.#lookups++;
    this.sendInputSoon();
    locate(this.#member, this.ticket, wanted, (found) => {
      this.#lookups--;
      if (!this.#over) this.#located(found);
    });
  }

  #located(found: Located): void {
    const { membership, packets } = this.#member;
    this.#scheduleLocate(found && this.begun ? TIMES.pollMs : 2 * TIMES.retryMs);
    if (typeof found === "string") this.#end(found);
    else if (found && compareVersions(found.record, this.#version) >= 0) {
      const { region, record } = found;
      const holder = membership.holders.get(region);
      // The stored position may be out of date, so it must not move the interest of a player that is already being
      // followed.
      const followed =
        this.surroundings.interest !== null && region === this.#region && compareVersions(record, this.#version) === 0;
      this.#setOwner(region, record);
      if (!followed) this.surroundings.lookAt(spaceOfRegion(region), record.body[0]!, record.body[1]!);
      // A region that has lost the login sends nothing until it gets the greeting again, which goes with a full
      // request.
      this.#wantsFull = true;
      if (holder) packets.post(holder.worker, { kind: "fetch", region });
    }
  }
}
