import { Writer } from "../base/bytes.ts";
import { TIMES } from "../base/limits.ts";
import type { ScheduledTimer } from "../base/timer-queue.ts";
import { Replica } from "../feed/replica.ts";
import { Subscriber } from "../feed/subscriber.ts";
import type { Rules } from "../game/rules.ts";
import { MemberContext } from "../member/member.ts";
import type { Enrolment, Host, Member, Socket, SocketListener } from "../ports/host.ts";
import type { Batch } from "../protocol/cluster/feed.ts";
import { type Message, numberOfMember } from "../protocol/cluster/packet.ts";
import { POSE_AGE } from "../protocol/wire/constants.ts";
import { describeGame } from "../protocol/wire/welcome.ts";
import { entrancesOf, portalTargetsOf } from "../space/zones/entrances.ts";
import type { GatewayContext } from "./context.ts";
import { Interests } from "./interest/interest.ts";
import { LoginQueue } from "./login/login-queue.ts";
import { type GatewayOptions, Redirector } from "./login/redirector.ts";
import { OverloadControl } from "./overload.ts";
import { OpenPortals } from "./portals/portals.ts";
import { Audiences } from "./session/audience.ts";
import { ClientConnection } from "./session/connection.ts";
import { ProfileLookups } from "./session/profile-lookups.ts";
import { Round } from "./snapshot/round.ts";
import { DatagramChannels } from "./udp/datagrams.ts";
import { VoiceCalls } from "./voice/calls.ts";
import { Targets } from "./watching/targets.ts";

/** How long a drain waits for the regions to take the last logouts. */
const DRAIN_MS = 2000;

/** Holds the players' connections, and builds what each one sees. */
export class Gateway implements Member {
  drained = false;
  readonly #context: GatewayContext;
  readonly #member: MemberContext;
  readonly #subscriber: Subscriber;
  readonly #round: Round;
  readonly #overloadControl: OverloadControl;
  readonly #out = new Writer(4096);
  /** The latest tick that any worker has sent. */
  #newest = 0;
  #roundMs = 0;
  /** Runs a round if no batch has started one for a long time. */
  #idleRound: ScheduledTimer | null = null;
  #draining = false;
  #isHandingOver = false;

  constructor(rules: Rules, host: Host, enrolment: Enrolment, options: GatewayOptions = {}) {
    const member = new MemberContext(rules, host, "g", enrolment, {
      handle: (from, message) => this.#handle(from, message),
      gauges: () => this.gauges(),
      load: () => 0,
      draining: () => this.#draining,
      regions: () => [],
      gatewayStatus: (whole) => this.#context.redirector.gatewayStatus(whole),
    });
    const replica = new Replica(member, "views");
    replica.onNotice = ({ row }, json) => this.#round.notices.push({ row, json });
    this.#round = new Round(replica.table, rules, host, member.monitor);
    this.#overloadControl = new OverloadControl(rules.catalog.tickMs);
    this.#member = member;
    const targets = new Targets(member);
    this.#subscriber = new Subscriber(member, replica, targets);
    const interests = new Interests(member, replica);
    const connections = new Set<ClientConnection>();
    this.#context = {
      member,
      replica,
      interests,
      targets,
      portals: new OpenPortals(member, replica.table, interests),
      profileLookups: new ProfileLookups(member),
      datagrams: new DatagramChannels(member.host, member.timers),
      calls: [...rules.atlas.spaces.values()].some(({ voice }) => voice) ? new VoiceCalls(member, replica) : null,
      redirector: new Redirector(member, interests, options, () => connections.size),
      entrances: entrancesOf(rules.atlas),
      spots: new Map(portalTargetsOf(rules.atlas).map((spot) => [host.hash(spot.key), { ...spot, spectators: 0 }])),
      loginQueue: new LoginQueue(),
      schema: describeGame(rules.catalog),
      connections,
      closing: new Set(),
      sessionsStarted: 0,
      sessions: new Map(),
    };
    this.#scheduleIdleRound();
  }

  get address(): string {
    return this.#member.address;
  }

  get healthy(): boolean {
    const { membership } = this.#member;
    return !this.#draining && membership.hearsBus && membership.workers.length > 0;
  }

  accept(socket: Socket): SocketListener {
    return new ClientConnection(this.#context, socket);
  }

  receive(packet: unknown): void {
    this.#member.receive(packet);
  }

  announceEnd(address: string): void {
    this.#member.announceEnd(address);
  }

  drain(): void {
    if (this.#draining) return;
    this.#draining = true;
    this.#member.timers.after(DRAIN_MS, () => this.#finishDrain());
  }

  /**
   * Drains for a deploy, once the workers have released their shards. Their event logs end with them, so each client is
   * sent all that it is owed before it is closed. It is not redirected, since the other gateways are stopping too.
   */
  handOver(): void {
    this.#isHandingOver = true;
    this.drain();
    this.#closeConnections();
  }

  /** Does the work of one tick, and returns the time at which to call it next: just before the workers' next tick. */
  pump(): number {
    const member = this.#member;
    const { connections, interests } = this.#context;
    const { tickMs } = member.rules.catalog;
    const nowMs = member.host.now();
    // Sessions send player input from timers. The watches must reach a worker first, or the worker would have no
    // subscription to send its owner updates to.
    this.#subscriber.sendWatches(member.membership.workers);
    if (this.#draining) this.#closeConnections();
    const heartbeatMs = member.pump(nowMs, member.host.steady());
    interests.requestUnheldRegions();
    this.#context.targets.pump();
    member.flush();
    if (this.#draining && connections.size === 0) this.#finishDrain();
    const leadMs = Math.min(TIMES.leadMs, tickMs / 4);
    const inputMs = (Math.floor((nowMs + leadMs) / tickMs) + 1) * tickMs - leadMs;
    return tickMs > TIMES.heartbeatMs ? Math.min(heartbeatMs, inputMs) : inputMs;
  }

  gauges(): Record<string, number> {
    const { connections, loginQueue, replica } = this.#context;
    const all = [...connections];
    return {
      players: all.filter(({ playing }) => playing).length,
      channels: this.#context.datagrams.size,
      portals: this.#context.portals.size,
      voice_players: this.#context.calls?.size ?? 0,
      strain: this.#overloadControl.overload,
      mirrors: replica.mirrors.size,
      watched: this.#context.targets.size,
      terrain_tiles: this.#member.terrains.tileCount,
      queued_logins: loginQueue.size,
      queued_commands: all.reduce((sum, { session }) => sum + (session?.commands.waiting.length ?? 0), 0),
    };
  }

  #closeConnections(): void {
    const { connections, portals } = this.#context;
    for (const connection of connections) {
      if (this.#isHandingOver) connection.closeAfterFrame("restarting", "a new version is starting");
      else connection.turnAway("restarting", "the gateway is stopping");
    }
    if (this.#isHandingOver) this.#sendFrames(this.#member.host.steady());
    portals.closeAll();
  }

  #finishDrain(): void {
    if (this.drained) return;
    this.drained = true;
    this.#member.announceEnd(this.#member.address);
  }

  /** Frames must go out even while there is no worker to time them. */
  #scheduleIdleRound(): void {
    this.#idleRound?.cancel();
    this.#idleRound = this.#member.timers.after(TIMES.silentFeedMs, () => this.#sendFrames(this.#member.host.steady()));
  }

  #handle(from: string, message: Message): void {
    if (message.kind === "batch") this.#take(from, message);
    else if (message.kind === "moved") this.#context.sessions.get(message.id)?.session?.moved(message);
    else if (message.kind === "replayed") {
      const session = this.#context.sessions.get(message.id)?.session;
      if (session?.ticket.login === message.login) session.events.replayed(from, message);
    } else this.#context.calls?.receive(from, message);
  }

  /**
   * Applies a worker's batch. A round starts once every worker that is keeping up has sent the tick, so that an entity
   * which crosses between two workers is seen in one of them. A slow worker is awaited only until the next tick
   * begins.
   */
  #take(worker: string, batch: Batch): void {
    const steadyMs = this.#member.host.steady();
    const round = this.#round;
    const { sessions } = this.#context;
    if (!this.#subscriber.admits(worker, batch)) return;
    if (batch.tick > this.#newest && this.#newest > round.tick) this.#sendFrames(steadyMs);
    this.#subscriber.apply(worker, batch);
    // A feed that starts again may have lost owner updates.
    if (batch.number === 1) for (const { session } of sessions.values()) session?.resync();
    for (const report of batch.ownerUpdates) {
      const connection = sessions.get(report.id);
      if (connection?.session?.ticket.login !== report.login) continue;
      if (report.kicked !== null) connection.closeAfterFrame("kicked", report.kicked);
      connection.session?.report(report, steadyMs);
    }
    for (const update of batch.targets ?? []) this.#context.targets.apply(worker, update);
    if (batch.events.length > 0) {
      const audiences = new Audiences(this.#context, numberOfMember(worker));
      for (const event of batch.events) audiences.deliver(event);
    }
    // The worker with the fastest clock has gone, or a clock has been set back. Follow the earlier ticks from now on.
    const adrift = batch.tick < round.tick && steadyMs - this.#roundMs > TIMES.makeUpMs;
    this.#newest = adrift ? batch.tick : Math.max(this.#newest, batch.tick);
    if (adrift || (this.#newest > round.tick && this.#subscriber.reached(this.#newest, round.tick))) {
      this.#sendFrames(steadyMs);
    }
  }

  #sendFrames(steadyMs: number): void {
    const { host } = this.#member;
    const { replica, connections } = this.#context;
    const round = this.#round;
    const startMs = host.stopwatch();
    this.#scheduleIdleRound();
    if (!this.#isHandingOver && this.#overloadControl.isResting(startMs)) {
      host.count("rounds_shed");
      return;
    }
    this.#roundMs = steadyMs;
    replica.coast(this.#newest);
    this.#context.portals.updateImages(steadyMs);
    round.begin(this.#newest);
    this.#context.targets.beginRound();
    this.#subscriber.eachStale(round.tick, (row, ticks) => {
      round.poseAges[row] = ticks !== null && ticks < POSE_AGE.riding ? ticks : POSE_AGE.guess;
    });
    // All frames are built before any is sent, because each system call pushes the mirror table out of the CPU's cache.
    const out = this.#out;
    const frames: { readonly connection: ClientConnection; readonly start: number; readonly end: number }[] = [];
    out.length = 0;
    for (const connection of connections) {
      const start = out.length;
      connection.writeFrame(out, round, steadyMs);
      if (out.length > start) frames.push({ connection, start, end: out.length });
    }
    this.#context.calls?.update(round, steadyMs);
    round.end();
    for (const { connection, start, end } of frames) connection.sendFrame(out.buffer, start, end, round.tick);
    this.#context.datagrams.send(round, steadyMs);
    for (const connection of this.#context.closing) connection.framesSent();
    host.count("frames_sent", frames.length);
    host.count("bytes_sent", out.length);
    const endMs = host.stopwatch();
    host.timed("frames", endMs - startMs);
    this.#overloadControl.finished(startMs, endMs, round.elapsed);
    round.overload = this.#context.loginQueue.overload = this.#overloadControl.overload;
  }
}
