import { Reader } from "../../base/bytes.ts";
import { compareVersions, type OwnershipVersion } from "../../base/ids.ts";
import { TIMES } from "../../base/limits.ts";
import type { Mirror } from "../../feed/mirror.ts";
import { type EntityType, typeOfEntity } from "../../game/catalog.ts";
import type { MemberContext } from "../../member/member.ts";
import type { Socket } from "../../ports/host.ts";
import type { OwnerUpdate, PlayerInput } from "../../protocol/cluster/players.ts";
import { readFields } from "../../protocol/wire/fields.ts";
import type { Boundary } from "../../space/boundaries/boundary.ts";
import { spaceOfRegion } from "../../space/grid/grid.ts";
import type { Space } from "../../space/space.ts";
import type { GatewayContext } from "../context.ts";
import type { Interest, Interests } from "../interest/interest.ts";
import { type Located, locate } from "../login/locate.ts";
import type { Ticket } from "../login/login.ts";
import type { OpenPortals } from "../portals/portals.ts";
import { Frames } from "../snapshot/frames.ts";
import type { Viewers, Viewing } from "../snapshot/viewers.ts";
import { EnvironmentStream } from "../streaming/environment.ts";
import { RoomStream } from "../streaming/rooms.ts";
import { soundUrlFor } from "../streaming/sound-urls.ts";
import { TerrainStream } from "../streaming/terrain.ts";
import { WallStream } from "../streaming/walls.ts";
import { PendingCommands } from "./commands.ts";
import { EventQueue } from "./event-queue.ts";
import type { Asker } from "./profile-lookups.ts";

export type Ending = Extract<Located, string>;

/** A region answers every drive, so this much silence means that the player is not where it was thought to be. */
const LOST_MS = TIMES.driveMs + 2 * TIMES.retryMs;
const RESEND_MS = 300;
/** A client whose commands get no answer at all gives its gateway up, though the fault may be a worker's. */
const REASSURE_MS = 3000;

/** A gateway's hold on one player: where it is, and the talk with its region. */
export class Session {
  readonly ticket: Ticket;
  readonly type: EntityType;
  readonly commands: PendingCommands;
  readonly frames: Frames;
  readonly events: EventQueue;
  readonly surroundings: EnvironmentStream;
  interest: Interest | null = null;
  link: PlayerInput["link"] = "up";
  /** Whether a region has taken the login, and sent the private fields. */
  begun = false;
  /** Whether any region has spoken of it. */
  reported = false;
  readonly #member: MemberContext;
  readonly #interests: Interests;
  readonly #portals: OpenPortals;
  readonly #viewers: Viewers;
  readonly #end: (ending: Ending) => void;
  /** The one that the client has been told of. */
  #space: string | null = null;
  #lookout: RoomStream | null = null;
  /** Null unless its client predicts. */
  #vicinity: WallStream | null = null;
  #region: string | null = null;
  #stamp: OwnershipVersion = { generation: 0, hop: 0 };
  /** The epoch of the region that the last drive went to, or 0 if everything should be sent again. */
  #epoch = 0;
  #life = 0;
  /** The last command that was unconfirmed when a worker died. */
  #suspect = 0;
  /** What a command needs to get from here to its region, as learnt from those that were on time here and late there. */
  #busMs = 0;
  #wantsFull = true;
  #drivenMs = 0;
  #resentMs = 0;
  /** Since when commands have waited with no word to the client. */
  #waitingMs = Infinity;
  #locateAtMs = 0;
  #lookups = 0;
  #over = false;

  constructor(
    context: GatewayContext,
    ticket: Ticket,
    owner: Viewing & Asker,
    socket: Socket | null,
    end: (ending: Ending) => void,
  ) {
    const { member, interests, portals, viewers } = context;
    this.ticket = ticket;
    this.type = typeOfEntity(member.rules.catalog, ticket.entity)!;
    this.commands = new PendingCommands(this.type, ticket.resumed);
    this.frames = new Frames(ticket.entity, this.type, viewers, owner, socket);
    this.events = new EventQueue(member, ticket, this.type.index, this.frames, owner);
    this.surroundings = new EnvironmentStream(member.rules.catalog, (url) =>
      soundUrlFor(member, ticket, this.#space!, url),
    );
    this.#member = member;
    this.#interests = interests;
    this.#portals = portals;
    this.#viewers = viewers;
    this.#end = end;
  }

  get region(): string | null {
    return this.#region;
  }

  /** Reports may have been lost. */
  doubt(): void {
    this.#wantsFull = true;
    this.#epoch = 0;
  }

  setLink(link: "dropped" | "left"): void {
    this.link = link;
    this.#epoch = 0;
  }

  dispose(): void {
    this.#over = true;
    if (this.interest) this.#interests.drop(this.interest);
    this.interest = null;
    this.#portals.release(this.#viewers.sights.portals[this.frames.viewer]!);
    this.frames.dispose();
  }

  wantWalls(): void {
    this.#vicinity ??= new WallStream();
    this.#viewers.refollow(this.frames.viewer);
  }

  /** Keeps the interest, the surroundings and the terrain up with the player, between reports. */
  follow(own: Mirror, leapt: boolean): void {
    const { space, x, y } = own;
    if (compareVersions(own, this.#stamp) >= 0) this.#lookAt(space, x, y);
    const { frames, surroundings } = this;
    const { zoneSets, rules } = this.#member;
    const here = rules.atlas.space(space);
    const boundaries = this.#space === space ? undefined : this.#enter(here);
    const rooms = this.#lookout?.follow(own);
    frames.news = surroundings.update(zoneSets.get(space).plan, x, y, leapt, this.#lookout?.features);
    const region = surroundings.regionNews(here.grid, own.region);
    const walls = this.#vicinity?.follow(here, own, rooms !== undefined);
    if (region || rooms || boundaries || walls) frames.news = { region, rooms, boundaries, walls, ...frames.news };
    frames.follow(x, y);
    // Any step may lead into another room.
    if (this.#lookout) this.#viewers.refollow(frames.viewer);
    else this.#viewers.followed(frames.viewer, x, y);
  }

  /** Gives the boundaries that the client should know of, if there are any. */
  #enter(space: Space): Boundary[] | undefined {
    const { terrains, rules } = this.#member;
    const [terrain, { boundaries }] = [terrains.get(space), space.confinesOf(this.type)];
    this.#space = space.name;
    this.#lookout = space.rooms && new RoomStream(space.rooms, space.roomReach);
    this.frames.horizon?.dispose();
    this.frames.horizon = terrain && new TerrainStream(space, terrain, rules.catalog.tickRate);
    return boundaries.length > 0 ? boundaries.map(({ entities: _, ...rest }) => rest) : undefined;
  }

  /** When it next needs a pump, unless a command or a report comes. A region's new holder reports unasked. */
  get dueMs(): number {
    const resting = this.#settled && this.#lookups === 0 && !this.events.replaying;
    return resting ? Math.min(this.#locateAtMs, this.#drivenMs + TIMES.driveMs) : -Infinity;
  }

  /** Whether its region has all that it should. */
  get #settled(): boolean {
    return this.commands.waiting.length === 0 && !this.#wantsFull && this.#epoch !== 0 && this.link === "up";
  }

  pump(steadyMs: number): void {
    if (steadyMs >= this.#locateAtMs) this.#locate();
    this.#waitingMs = this.commands.waiting.length === 0 ? Infinity : Math.min(this.#waitingMs, steadyMs);
    if (steadyMs - this.#waitingMs >= REASSURE_MS) {
      this.#waitingMs = steadyMs;
      this.#viewers.reassure(this.frames.viewer, this.commands.floor);
    }
    const holder = this.#region !== null && this.#member.membership.holders.get(this.#region);
    if (!holder) return;
    const { commands, link } = this;
    if (holder.life !== this.#life) this.#survive(holder.life);
    const unanswered = commands.sent > 0 || this.#wantsFull || link === "left";
    if (holder.epoch !== this.#epoch || (unanswered && steadyMs - this.#resentMs >= RESEND_MS)) commands.sent = 0;
    else if (commands.sent === commands.waiting.length && steadyMs - this.#drivenMs < TIMES.driveMs) return;
    const { entity: id, login, session, greeting } = this.ticket;
    const { floor, sent, waiting } = commands;
    const { address: gateway, packets } = this.#member;
    const [first, full] = [floor + sent + 1, this.#wantsFull];
    const region = this.#region!;
    const unsent = waiting.slice(sent);
    packets.post(holder.worker, {
      kind: "drive",
      region,
      gateway,
      id,
      login,
      session,
      greeting: full ? greeting : null,
      floor,
      first,
      commands: unsent,
      link,
      full,
    });
    if (sent === 0) this.#resentMs = steadyMs;
    commands.sent = waiting.length;
    this.#epoch = holder.epoch;
    this.#drivenMs = steadyMs;
  }

  report(report: OwnerUpdate, steadyMs: number): void {
    const { frames } = this;
    const { applied, earlyTicks, fields, end } = report;
    const order = compareVersions(report, this.#stamp);
    if (end === "replaced") this.#end(end);
    if (end === "replaced" || report.generation < this.#stamp.generation) return;
    this.reported = true;
    if (this.commands.confirm(applied)) {
      const { earlyMs } = this.commands;
      const { tickMs } = this.#member.rules.catalog;
      this.#busMs =
        earlyTicks < 0 && earlyMs >= this.#busMs ? Math.min(this.#busMs + tickMs / 4, 4 * tickMs) : this.#busMs * 0.99;
      this.#viewers.acknowledge(frames.viewer, applied, Math.round(earlyMs - this.#busMs));
      this.#waitingMs = Infinity;
      this.#resentMs = steadyMs;
    }
    if (order < 0) return;
    this.#locateAtMs = steadyMs + LOST_MS;
    const handedOff = order > 0 && this.#settled && report.generation === this.#stamp.generation;
    this.#aim(report.region, report, report.x, report.y);
    if (handedOff) this.#awaitReport(steadyMs);
    frames.setMotion(report.velocity, report.carried, this.#vicinity !== null && this.commands.pushing);
    // Its mirror has a new region now.
    if (report.full) this.#viewers.refollow(frames.viewer);
    if (fields) readFields(new Reader(fields), (index, bytes) => frames.setField(index, bytes));
    if (report.full) [this.#wantsFull, this.begun] = [false, true];
    if (end === "despawned") this.#end(end);
    else if (end === "left" && this.link === "left") this.#end("offline");
    else if (end === "left") this.#locateAtMs = steadyMs + 2 * TIMES.commitMs;
  }

  /** A new region reports in full by itself. With no command to pass on, it is asked only if that report stays away. */
  #awaitReport(steadyMs: number): void {
    this.#epoch = this.#member.membership.holders.get(this.#region!)?.epoch ?? 0;
    this.#resentMs = steadyMs;
  }

  /** An action whose handler never returns would kill one worker after another, so it is given up after the second. */
  #survive(life: number): void {
    const { commands } = this;
    const { host } = this.#member;
    const recovered = this.#life !== 0;
    const count = this.#suspect - commands.floor;
    this.#life = life;
    if (!recovered) return;
    // The login may have been rolled back.
    this.doubt();
    if (count > 0) {
      host.count("commands_dropped", count);
      host.log("warn", "gave up commands that two workers died with", { entity: this.ticket.entity, count });
      commands.confirm(this.#suspect);
      this.#viewers.acknowledge(this.frames.viewer, this.#suspect, 0);
    } else this.#suspect = commands.floor + commands.sent;
  }

  #aim(region: string, { generation, hop }: OwnershipVersion, x: number, y: number): void {
    if (generation !== this.#stamp.generation || hop !== this.#stamp.hop || region !== this.#region) {
      this.#stamp = { generation, hop };
      if (region !== this.#region) this.#life = 0;
      this.#region = region;
      this.doubt();
    }
    this.#lookAt(spaceOfRegion(region), x, y);
  }

  #lookAt(space: string, x: number, y: number): void {
    const interest = this.#interests.follow(this.interest, this.#member.rules.atlas.space(space), x, y);
    if (interest === this.interest) return;
    const { viewer } = this.frames;
    const { sights } = this.#viewers;
    const before = sights.portals[viewer]!;
    this.interest = interest;
    sights.aim(viewer, interest.cells);
    sights.portals[viewer] = this.#portals.hold(interest.space, interest, interest.reach);
    this.#portals.release(before);
  }

  #locate(): void {
    const wanted = (): boolean => this.link === "up" && !this.#over;
    this.#locateAtMs = Infinity;
    this.#lookups++;
    locate(this.#member, this.ticket, wanted, (found) => {
      this.#lookups--;
      if (!this.#over) this.#located(found);
    });
  }

  #located(found: Located): void {
    const { host, membership, packets } = this.#member;
    this.#locateAtMs = host.steady() + (found && this.begun ? TIMES.pollMs : 2 * TIMES.retryMs);
    if (typeof found === "string") this.#end(found);
    else if (found && compareVersions(found.record, this.#stamp) >= 0) {
      const { region, record } = found;
      const holder = membership.holders.get(region);
      // The place in a row may be a cell behind, so it is no news of a player that is being followed already.
      const followed = this.interest !== null && region === this.#region && compareVersions(record, this.#stamp) === 0;
      if (!followed) this.#aim(region, record, record.body[0]!, record.body[1]!);
      // A region that has lost the login is silent until it is greeted.
      this.#wantsFull = true;
      if (holder) packets.post(holder.worker, { kind: "fetch", region });
    }
  }
}
