import type { Writer } from "../../base/bytes.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import type { Mirror } from "../../feed/mirror.ts";
import { FLAG } from "../../feed/table.ts";
import type { Socket, SocketListener } from "../../ports/host.ts";
import {
  CLOSE_CODES,
  type CloseName,
  type ControlMessage,
  type Hello,
  PART,
  PROTOCOL_VERSION,
} from "../../protocol/wire/constants.ts";
import type { Welcome } from "../../protocol/wire/welcome.ts";
import type { GatewayContext } from "../context.ts";
import { closeReason, REPLACED, type Rejection, readHello } from "../login/identity.ts";
import { Login, type Ticket } from "../login/login.ts";
import { Spectator } from "../portals/spectator.ts";
import { GONE } from "../snapshot/entries.ts";
import type { Frames } from "../snapshot/frames.ts";
import type { Round } from "../snapshot/round.ts";
import type { Viewing } from "../snapshot/viewers.ts";
import { ClientReader } from "./client-reader.ts";
import { type Ending, Session } from "./session.ts";

const REASONS: Readonly<Record<string, string>> = {
  replaced: REPLACED,
  despawned: "your character has left the world",
  full: "there is no room for you: try again later",
  refused: "you may not enter the world",
};
const TOO_SLOW = "you are not reading what you are sent";

/** One client, from its hello until its player has been seen off. */
export class ClientConnection implements SocketListener, Viewing {
  session: Session | null = null;
  readonly #context: GatewayContext;
  readonly #intake: ClientReader;
  #socket: Socket | null;
  #login: Login | null = null;
  #onlooker: Spectator | null = null;
  #hello: Hello | null = null;
  #helloMs = 0;
  #welcomed = false;
  /** For the welcome, or for the logout once the socket has gone. */
  #deadlineMs: number;
  /** Its frames, from the welcome until the socket goes, and its player's row in the table. */
  #frames: Frames | null = null;
  #own = -1;
  /** Its place in the rota, until it is finished. */
  #place: number | null = null;
  /** Whether its player must be followed in every round. */
  #watchful = false;
  #blockedMs = Infinity;
  /** How it closes after its next frame, and whether its session is then over too. */
  #ending: Rejection | null = null;
  #sessionEnded = false;

  constructor(context: GatewayContext, socket: Socket) {
    this.#context = context;
    this.#socket = socket;
    this.#intake = new ClientReader(context, this, socket);
    this.#deadlineMs = context.member.host.steady() + TIMES.loginMs;
    this.#enrol();
  }

  get playing(): boolean {
    return this.#frames !== null;
  }

  /** Its player's mirror, if that has been removed since the last round. */
  get removedMirror(): Mirror | undefined {
    const { flags, mirrors } = this.#context.replica.table;
    return this.#own >= 0 && flags[this.#own]! & FLAG.gone ? mirrors[this.#own] : undefined;
  }

  inView(): string[] {
    const { viewers, replica } = this.#context;
    const viewer = (this.#frames ?? this.#onlooker)?.viewer;
    const rows = viewer === undefined ? [] : viewers.sights.lists.rows(viewer);
    const ids = Array.from(rows).flatMap((row): string | never[] => replica.table.mirrors[row]?.id ?? []);
    return this.session ? [this.session.ticket.entity, ...ids] : ids;
  }

  message(data: string | Uint8Array): void {
    if (!this.#socket) return;
    this.#dueAt(-Infinity);
    if (!this.#hello) this.#greet(data);
    else if (this.#welcomed) this.#intake.frame(data);
    else this.close("bad_frame", "nothing is due before the welcome");
  }

  datagram(bytes: Uint8Array): void {
    this.#dueAt(-Infinity);
    this.#intake.datagram(bytes);
  }

  /** One that does not read gets none. */
  tell(aside: ControlMessage): void {
    const socket = this.#socket;
    if (socket && socket.buffered > LIMITS.eventBytesPerClient) this.close("too_slow", TOO_SLOW);
    else if (this.#welcomed) socket?.sendText(JSON.stringify(aside));
  }

  /** Sends the client to another gateway if there is one, and otherwise closes as given. */
  turnAway(code: CloseName, reason: string): void {
    const hello = this.#hello;
    const url = hello && this.#socket && !hello.portalKey && this.#context.usher.refuge(this.session?.region ?? null);
    if (url && !(hello.stay && !this.#welcomed)) this.close("redirected", url);
    else this.close(code, reason);
  }

  /** Code 1001 is no logout: a proxy sends it when it reloads. */
  closed(code: number): void {
    if (this.#ending) this.#closeNow();
    else if (this.#socket) this.#detach(code === CLOSE_CODES.left);
  }

  /** Closes once the client has been sent the events and the changes of its last tick. */
  closeAfterFrame(code: CloseName, reason: string): void {
    this.#ending ??= { code, reason };
    if (!this.#frames) this.#closeNow();
    else {
      this.#context.closing.add(this);
      this.#context.viewers.disturb(this.#frames.viewer);
    }
  }

  /** For one that is closing, after each round of frames. */
  framesSent(): void {
    if (!this.session?.events.replaying) this.#closeNow();
  }

  #closeNow(): void {
    this.close(this.#ending!.code, this.#ending!.reason);
  }

  close(givenCode: CloseName, givenReason: string): void {
    const socket = this.#socket;
    const { code, reason } = this.#ending ?? { code: givenCode, reason: givenReason };
    this.#ending = null;
    this.#context.closing.delete(this);
    if (!socket) return;
    const { host } = this.#context.member;
    if (code === "bad_frame" || code === "flooding" || code === "too_slow") host.count("clients_cut_off");
    else if (code === "redirected") host.count("redirects");
    else if (!this.#welcomed && code !== "restarting") host.count("logins_refused");
    this.#detach(code === "bad_frame" || code === "flooding" || code === "kicked");
    socket.close(CLOSE_CODES[code], closeReason(reason));
    if (this.#sessionEnded) this.#finish();
  }

  /** For when its session may be due sooner or later than it was. */
  reschedule(): void {
    this.#dueAt(Math.min(this.session?.dueMs ?? Infinity, this.#deadlineMs));
  }

  pump(steadyMs: number): void {
    const { session } = this;
    if (this.playing) session!.events.pump(steadyMs);
    // The session would bring a kicked player back into the world.
    if (this.#ending) return;
    session?.pump(steadyMs);
    this.reschedule();
    if (session?.link === "dropped") this.#finish();
    else if (steadyMs < this.#deadlineMs) return;
    else if (this.#socket) this.close("login_timeout", "the login took too long");
    else this.#finish();
  }

  frame(out: Writer, round: Round, steadyMs: number): void {
    if (this.#onlooker) {
      if (!this.#skips(this.#onlooker, steadyMs)) this.#onlooker.write(out, round);
      return;
    }
    const { viewers } = this.#context;
    const { removedMirror } = this;
    if (removedMirror) this.#frames?.setPublicFields(removedMirror);
    const found = (this.#own < 0 || round.stepped.codes[this.#own] === GONE) && this.#findOwn();
    const frames = this.#frames;
    const own = this.#own;
    if (!frames || (!this.#ending && this.#skips(frames, steadyMs))) return;
    const leapt = own >= 0 && (found || frames.reset || (round.parts[own]! & PART.jump) !== 0);
    const refresh = leapt || viewers.hasTurn(round, frames.viewer);
    if (own >= 0 && (refresh || this.#watchful)) {
      this.session!.follow(round.table.mirrors[own]!, leapt);
      this.#watchful = this.session!.surroundings.varies;
    }
    frames.write(out, round, own, refresh);
    if (this.#watchful) viewers.disturb(frames.viewer);
  }

  #findOwn(): boolean {
    const [socket, session] = [this.#socket, this.session];
    const own = socket && session?.begun && this.#context.replica.mirrors.get(session.ticket.entity);
    this.#own = own ? own.row : -1;
    if (!own) return false;
    session.frames.found(this.#context.member.rules.atlas.space(own.space));
    if (!this.#welcomed) this.#welcome(socket, session);
    return true;
  }

  #skips(frames: { reset: boolean; readonly viewer: number; readonly eventBytes?: number }, steadyMs: number): boolean {
    const blocked = this.#context.viewers.isBlocked(frames.viewer);
    this.#blockedMs = blocked ? Math.min(this.#blockedMs, steadyMs) : Infinity;
    if (!blocked) return false;
    this.#context.member.host.count("frames_skipped");
    frames.reset = true;
    if (steadyMs - this.#blockedMs >= TIMES.silentClientMs || (frames.eventBytes ?? 0) > LIMITS.eventBytesPerClient) {
      this.close("too_slow", TOO_SLOW);
    }
    return true;
  }

  #greet(data: string | Uint8Array): void {
    const { usher, entrances } = this.#context;
    const hello = readHello(data);
    if ("code" in hello) {
      this.close(hello.code, hello.reason);
      return;
    }
    const { portalKey, entrance } = hello;
    this.#hello = hello;
    this.#helloMs = this.#context.member.host.now();
    if (portalKey !== undefined) this.#watch(portalKey);
    else if (entrance !== undefined && !entrances.has(entrance))
      this.close("refused", "the world has no such entrance");
    else if (usher.room < 0 && !this.#oust(hello)) this.turnAway("full", "the server is full: try again later");
    else this.#logIn();
  }

  /** A client that resumes may have the place of its old socket, which can seem open for a long time. */
  #oust({ resume }: Hello): boolean {
    const others = resume === undefined ? [] : [...this.#context.connections];
    const old = others.find(({ playing, session }) => playing && session!.ticket.resume === resume);
    old?.close("replaced", REPLACED);
    return old !== undefined;
  }

  #watch(key: string): void {
    const { spots, member } = this.#context;
    const spot = spots.get(member.host.hash(key));
    if (!spot) this.close("refused", "the world has issued no such key");
    else if (spot.onlookers >= LIMITS.onlookersPerKey) this.close("full", "too many portals are using this key");
    else {
      this.#onlooker = new Spectator(this.#context, spot, this, this.#socket!);
      this.#socket!.sendText(JSON.stringify(this.#onlooker.welcome));
      this.#welcomed = true;
      this.#deadlineMs = Infinity;
    }
  }

  #logIn(): void {
    const { member, admission, entrances } = this.#context;
    const { entrance } = this.#hello!;
    const hello = { ...this.#hello!, entrance: entrance && entrances.get(entrance) };
    this.#login = new Login(member, hello, (result) => {
      admission.leave();
      this.#admitted(result);
    });
    if (!admission.enter(this.#login)) this.turnAway("busy", "too many are logging in: try again");
  }

  #admitted(result: Ticket | Rejection | null): void {
    if (result === null || "code" in result) {
      if (result) this.close(result.code, result.reason);
      return;
    }
    const { member, sessions } = this.#context;
    const rival = sessions.get(result.entity);
    if (rival && rival.session!.ticket.login > result.login) {
      this.#ended("replaced");
      return;
    }
    if (rival) {
      rival.close("replaced", REPLACED);
      rival.#finish();
    }
    member.host.count("logins");
    this.session = new Session(this.#context, result, this, this.#socket, (ending) => this.#ended(ending));
    this.session.frames.reckoned = this.#hello!.reckoned === true;
    sessions.set(result.entity, this);
    this.#enrol();
    if (this.#socket) this.session.pump(member.host.steady());
    else this.#detach(false);
  }

  #welcome(socket: Socket, { ticket, type, frames, region }: Session): void {
    const { entity: id, resumed, resume, guest } = ticket;
    const { schema } = this.#context;
    const timing = { helloMs: this.#helloMs, movement: type.movement?.recipe };
    const welcome: Welcome = {
      protocol: PROTOCOL_VERSION,
      schema,
      id,
      type: type.index,
      resumed,
      resume,
      guest,
      ...timing,
    };
    socket.sendText(JSON.stringify(welcome));
    this.#welcomed = true;
    this.#frames = frames;
    this.#deadlineMs = Infinity;
    const better = !this.#hello!.stay && !resumed && region !== null && this.#context.usher.watcherOf(region);
    if (better) this.close("redirected", better);
  }

  /** A player stays to be resumed unless it `left`, or its client never had the key to resume it with. */
  #detach(left: boolean): void {
    const { session } = this;
    this.#onlooker?.dispose();
    this.#context.enquiries.forget(this);
    this.#context.datagrams.close(this);
    this.#socket = this.#frames = this.#onlooker = null;
    this.#own = -1;
    if (session) this.#context.viewers.cutOff(session.frames.viewer);
    this.#dueAt(-Infinity);
    this.#deadlineMs = this.#context.member.host.steady() + TIMES.resumeMs;
    if (this.#login) this.#login.cancelled = true;
    if (!session) this.#finish();
    else session.setLink(left || !(this.#welcomed || session.ticket.resumed) ? "left" : "dropped");
  }

  #ended(ending: Ending): void {
    // The `logout` handler of the session that this login replaced has despawned the character, so it needs a new one.
    if (ending === "despawned" && this.#socket && !this.session?.reported && !this.session?.ticket.resumed) {
      this.#finish();
      this.#enrol();
      this.#logIn();
      return;
    }
    this.#sessionEnded = true;
    if (ending === "offline" || !this.#socket) this.#finish();
    else this.closeAfterFrame(ending, REASONS[ending]!);
  }

  #enrol(): void {
    this.#context.connections.add(this);
    this.#place ??= this.#context.rota.add(this);
    this.#dueAt(-Infinity);
  }

  #dueAt(ms: number): void {
    if (this.#place !== null) this.#context.rota.set(this.#place, ms);
  }

  #finish(): void {
    const { connections, rota, sessions } = this.#context;
    connections.delete(this);
    if (this.#place !== null) rota.remove(this.#place);
    this.#place = null;
    if (this.session) sessions.delete(this.session.ticket.entity);
    this.session?.dispose();
    this.session = null;
  }
}
