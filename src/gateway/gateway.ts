import { Writer } from "../base/bytes.ts";
import { TIMES } from "../base/limits.ts";
import { Replica } from "../feed/replica.ts";
import { Subscriber } from "../feed/subscriber.ts";
import type { Rules } from "../game/rules.ts";
import { MemberContext } from "../member/member.ts";
import {
  type Enrolment,
  FRAME_HEADROOM,
  type Host,
  type Member,
  type Socket,
  type SocketListener,
} from "../ports/host.ts";
import type { Batch } from "../protocol/cluster/feed.ts";
import { type Message, numberOfMember } from "../protocol/cluster/packet.ts";
import { BASIS } from "../protocol/wire/constants.ts";
import { describeGame } from "../protocol/wire/welcome.ts";
import { entrancesOf, spotsOf } from "../space/zones/entrances.ts";
import type { GatewayContext } from "./context.ts";
import { Interests } from "./interest/interest.ts";
import { LoginQueue } from "./login/login-queue.ts";
import { type GatewayOptions, Redirector } from "./login/redirector.ts";
import { Pace } from "./overload.ts";
import { OpenPortals } from "./portals/portals.ts";
import { audienceOf } from "./session/audience.ts";
import { ClientConnection } from "./session/connection.ts";
import { ProfileLookups } from "./session/profile-lookups.ts";
import { Rota } from "./session/rota.ts";
import { Round } from "./snapshot/round.ts";
import { Viewers } from "./snapshot/viewers.ts";
import { DatagramChannels } from "./udp/datagrams.ts";

/** How long a drain waits for the regions to take the last logouts. */
const DRAIN_MS = 2000;

/** Holds the players' connections, and builds what each one sees. */
export class Gateway implements Member {
  drained = false;
  readonly #context: GatewayContext;
  readonly #member: MemberContext;
  readonly #subscriber: Subscriber;
  readonly #round: Round;
  readonly #pace: Pace;
  readonly #out = new Writer(4096);
  /** The latest tick that any worker has sent. */
  #newest = 0;
  #roundMs = 0;
  /** That of the zones and the terrain, as of the last round. */
  #groundVersion = 0;
  #drainMs = Infinity;

  constructor(rules: Rules, host: Host, enrolment: Enrolment, options: GatewayOptions = {}) {
    const member = new MemberContext(rules, host, "g", enrolment, {
      handle: (from, message) => this.#handle(from, message),
      gauges: () => this.gauges(),
      load: () => 0,
      draining: () => this.#drainMs < Infinity,
      regions: () => [],
      gate: (whole) => this.#context.usher.gate(whole),
    });
    const replica = new Replica(rules, "views");
    replica.onNotice = ({ row }, json) => this.#round.notices.push({ row, json });
    this.#round = new Round(replica.table, rules, host);
    this.#pace = new Pace(rules.catalog.tickMs);
    this.#member = member;
    this.#subscriber = new Subscriber(member.host, member.packets, replica);
    const interests = new Interests(member, replica);
    const connections = new Set<ClientConnection>();
    const viewers = new Viewers();
    this.#context = {
      member,
      replica,
      interests,
      portals: new OpenPortals(member, replica.table, interests),
      enquiries: new ProfileLookups(member),
      datagrams: new DatagramChannels(member.host, viewers.sights),
      usher: new Redirector(member, interests, options, () => connections.size),
      entrances: entrancesOf(rules.atlas),
      spots: new Map(spotsOf(rules.atlas).map((spot) => [host.hash(spot.key), { ...spot, onlookers: 0 }])),
      viewers,
      admission: new LoginQueue(),
      schema: describeGame(rules.catalog),
      connections,
      closing: new Set(),
      rota: new Rota(),
      sessions: new Map(),
    };
  }

  get address(): string {
    return this.#member.address;
  }

  get healthy(): boolean {
    const { membership } = this.#member;
    return this.#drainMs === Infinity && membership.hearsBus && membership.workers.length > 0;
  }

  accept(socket: Socket): SocketListener {
    return new ClientConnection(this.#context, socket);
  }

  receive(packet: unknown): void {
    this.#member.receive(packet);
  }

  bury(address: string): void {
    this.#member.bury(address);
  }

  drain(): void {
    this.#drainMs = Math.min(this.#drainMs, this.#member.host.steady());
  }

  pump(): number {
    const member = this.#member;
    const { connections, interests, portals, enquiries, rota } = this.#context;
    const { tickMs } = member.rules.catalog;
    const [nowMs, steadyMs] = [member.host.now(), member.host.steady()];
    const draining = this.#drainMs < Infinity;
    const heartbeatMs = member.pump(nowMs, steadyMs);
    // Watches go before drives, so that a worker has somewhere to send its reports.
    this.#subscriber.pump(member.membership.workers, steadyMs);
    if (draining) for (const connection of connections) connection.turnAway("restarting", "the gateway is stopping");
    rota.pump(steadyMs, (connection) => connection.pump(steadyMs));
    if (draining) portals.closeAll();
    portals.pump(steadyMs);
    interests.pump(steadyMs);
    enquiries.pump();
    // With no worker to time them, frames must still go out.
    if (steadyMs - this.#roundMs > TIMES.silentFeedMs) this.#sendFrames(steadyMs);
    member.flush();
    if (draining && !this.drained && (connections.size === 0 || steadyMs - this.#drainMs > DRAIN_MS)) {
      this.drained = true;
      member.bury(member.address);
    }
    const leadMs = Math.min(TIMES.leadMs, tickMs / 4);
    const driveMs = (Math.floor((nowMs + leadMs) / tickMs) + 1) * tickMs - leadMs;
    return tickMs > TIMES.heartbeatMs ? Math.min(heartbeatMs, driveMs) : driveMs;
  }

  gauges(): Record<string, number> {
    const { connections, admission, replica } = this.#context;
    const all = [...connections];
    return {
      players: all.filter(({ playing }) => playing).length,
      channels: this.#context.datagrams.size,
      portals: this.#context.portals.size,
      strain: this.#pace.strain,
      mirrors: replica.mirrors.size,
      terrain_tiles: this.#member.terrains.tileCount,
      queued_logins: admission.size,
      queued_commands: all.reduce((sum, { session }) => sum + (session?.commands.waiting.length ?? 0), 0),
    };
  }

  #handle(from: string, message: Message): void {
    if (message.kind === "batch") this.#take(from, message);
    else if (message.kind === "replayed") {
      const session = this.#context.sessions.get(message.id)?.session;
      if (session?.ticket.login === message.login) session.events.replayed(from, message);
    }
  }

  /**
   * A round of frames goes out once every worker that is keeping up has sent the tick, so that an entity which crosses
   * between two of them is seen in one or the other. It waits for none beyond the start of the next tick.
   */
  #take(worker: string, batch: Batch): void {
    const steadyMs = this.#member.host.steady();
    const round = this.#round;
    const { sessions } = this.#context;
    if (!this.#subscriber.admits(worker, batch, steadyMs)) return;
    if (batch.tick > this.#newest && this.#newest > round.tick) this.#sendFrames(steadyMs);
    this.#subscriber.apply(worker, batch, steadyMs);
    for (const connection of batch.number === 1 ? sessions.values() : []) {
      connection.session?.doubt();
      connection.reschedule();
    }
    for (const report of batch.reports) {
      const connection = sessions.get(report.id);
      if (connection?.session?.ticket.login !== report.login) continue;
      if (report.kicked !== null) connection.closeAfterFrame("kicked", report.kicked);
      connection.session?.report(report, steadyMs);
      connection.reschedule();
    }
    const source = numberOfMember(worker);
    for (const shout of batch.shouts) {
      for (const { events } of audienceOf(this.#context, shout.to)) events.hear(source, shout);
    }
    // The worker whose clock led has gone, or a clock has been set back.
    const adrift = batch.tick < round.tick && steadyMs - this.#roundMs > TIMES.makeUpMs;
    this.#newest = adrift ? batch.tick : Math.max(this.#newest, batch.tick);
    if (adrift || (this.#newest > round.tick && this.#subscriber.reached(this.#newest, round.tick))) {
      this.#sendFrames(steadyMs);
    }
  }

  #sendFrames(steadyMs: number): void {
    const { host, zoneSets, terrains } = this.#member;
    const { replica, viewers } = this.#context;
    const round = this.#round;
    const startMs = host.stopwatch();
    if (this.#pace.isResting(startMs)) {
      host.count("rounds_shed");
      return;
    }
    this.#roundMs = steadyMs;
    replica.coast(this.#newest);
    this.#context.portals.reflect(steadyMs);
    round.begin(this.#newest);
    this.#subscriber.eachStale(round.tick, (row, ticks) => {
      round.bases[row] = ticks !== null && ticks < BASIS.carried ? ticks : BASIS.guess;
    });
    if (zoneSets.version + terrains.version !== this.#groundVersion) viewers.refollowAll();
    this.#groundVersion = zoneSets.version + terrains.version;
    // Every frame is built before any is sent, since each system call pushes the tables out of the cache.
    const out = this.#out;
    // Only the first frame needs room before it. Each of the others has the tail of one that has been sent.
    out.length = FRAME_HEADROOM;
    viewers.write(out, round, steadyMs);
    round.end();
    const count = viewers.send(out.buffer, FRAME_HEADROOM);
    this.#context.datagrams.send(round, steadyMs);
    for (const connection of this.#context.closing) connection.framesSent();
    host.count("frames_sent", count);
    host.count("bytes_sent", out.length - FRAME_HEADROOM);
    const endMs = host.stopwatch();
    host.timed("frames", endMs - startMs);
    this.#pace.finished(startMs, endMs, round.elapsed);
    round.strain = this.#context.admission.strain = this.#pace.strain;
  }
}
