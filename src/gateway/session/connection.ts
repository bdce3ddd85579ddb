import type { Writer } from "../../base/bytes.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import type { ScheduledTimer } from "../../base/timer-queue.ts";
import type { Mirror } from "../../feed/mirror.ts";
import { FLAG } from "../../feed/table.ts";
import type { Socket, SocketListener } from "../../ports/host.ts";
import {
  CLOSE_CODES,
  type CloseName,
  type ControlMessage,
  type Hello,
  type LoginProgress,
  PART,
  PROTOCOL_VERSION,
} from "../../protocol/wire/constants.ts";
import type { Welcome } from "../../protocol/wire/welcome.ts";
import type { GatewayContext } from "../context.ts";
import { closeReason, REPLACED, type Rejection, readHello } from "../login/identity.ts";
import { Login, type LoginResult } from "../login/login.ts";
import { Spectator } from "../portals/spectator.ts";
import type { FrameWriter } from "../snapshot/frame-writer.ts";
import type { Round } from "../snapshot/round.ts";
import { worldVersionOf } from "../streaming/versions.ts";
import { ClientReader } from "./client-reader.ts";
import { type Ending, Session } from "./session.ts";

const REASONS: Readonly<Record<string, string>> = {
  replaced: REPLACED,
  despawned: "your character has left the world",
  full: "there is no room for you: try again later",
  refused: "you may not enter the world",
};
const TOO_SLOW = "you are not reading what you are sent";

/** One client's connection, from its hello until its region has been told that the connection has ended. */
export class ClientConnection implements SocketListener {
  session: Session | null = null;
  readonly #context: GatewayContext;
  readonly #reader: ClientReader;
  #socket: Socket | null;
  #login: Login | null = null;
  #spectator: Spectator | null = null;
  #hello: Hello | null = null;
  #helloMs = 0;
  #welcomed = false;
  /** The deadline for the welcome or, once the socket has closed, for the logout. */
  #deadline: ScheduledTimer | null = null;
  /** Runs from the hello to the welcome. */
  #progressTimer: ScheduledTimer | null = null;
  /** The session's frame writer, from the welcome until the socket closes. `#own` is the player's table row. */
  #frames: FrameWriter | null = null;
  #own = -1;
  /** Most rounds send a client nothing. These two save such a round from visiting the socket and the session. */
  #hasBuffered = false;
  #followsEveryTick = false;
  #blockedMs = Infinity;
  /** The code and reason to close with after the next frame. */
  #ending: Rejection | null = null;
  #sessionEnded = false;

  constructor(context: GatewayContext, socket: Socket) {
    this.#context = context;
    this.#socket = socket;
    this.#reader = new ClientReader(context, this, socket);
    this.#setLoginDeadline();
    context.connections.add(this);
  }

  /** Whether the connection will close after its next frame. */
  get isClosing(): boolean {
    return this.#ending !== null;
  }

  get playing(): boolean {
    return this.#frames !== null;
  }

  get buffered(): number {
    return this.#socket?.buffered ?? 0;
  }

  /** Its player's mirror, if that has been removed since the last round. */
  get removedMirror(): Mirror | undefined {
    const { flags, mirrors } = this.#context.replica.table;
    return this.#own >= 0 && flags[this.#own]! & FLAG.gone ? mirrors[this.#own] : undefined;
  }

  inView(): string[] {
    const { mirrors } = this.#context.replica.table;
    const rows = (this.#frames ?? this.#spectator?.frames)?.interestSet.rows ?? [];
    const ids = rows.flatMap((row): string | never[] => mirrors[row]?.id ?? []);
    return this.session ? [this.session.ticket.entity, ...ids] : ids;
  }

  message(data: string | Uint8Array): void {
    if (!this.#socket) return;
    if (!this.#hello) this.#greet(data);
    else if (this.#welcomed) this.#reader.frame(data);
    else this.close("bad_frame", "nothing is due before the welcome");
    this.session?.sendInputSoon();
  }

  datagram(bytes: Uint8Array): void {
    this.#reader.datagram(bytes);
    this.session?.sendInputSoon();
  }

  /** Sends a control message. A client that is not reading is cut off instead. */
  tell(message: ControlMessage): void {
    const socket = this.#socket;
    if (socket && socket.buffered > LIMITS.eventBytesPerClient) this.close("too_slow", TOO_SLOW);
    else if (this.#welcomed) socket?.sendText(JSON.stringify(message));
    this.#hasBuffered = true;
  }

  /** Sends the client to another gateway if there is one, and otherwise closes as given. */
  turnAway(code: CloseName, reason: string): void {
    const hello = this.#hello;
    const url =
      hello && this.#socket && !hello.portalKey && this.#context.redirector.fallbackUrl(this.session?.region ?? null);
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
    else this.#context.closing.add(this);
  }

  /** Call it after each round while the connection is closing. The close waits for any replay of events. */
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
    else if (!this.#welcomed && code !== "restarting" && code !== "left") host.count("logins_refused");
    this.#detach(code === "bad_frame" || code === "flooding" || code === "kicked");
    socket.close(CLOSE_CODES[code], closeReason(reason));
    if (this.#sessionEnded) this.#finish();
  }

  /** Appends this round's frame, if there is one. */
  writeFrame(out: Writer, round: Round, steadyMs: number): void {
    if (this.#spectator) {
      if (!this.#skipsFrame(this.#spectator.frames, steadyMs)) this.#spectator.writeFrame(out, round);
      return;
    }
    const { removedMirror } = this;
    if (removedMirror) this.#frames?.setFields(removedMirror.fields.whole());
    const found = (this.#own < 0 || removedMirror !== undefined) && this.#findOwn();
    const frames = this.#frames;
    const own = this.#own;
    if (!frames || (!this.#ending && this.#skipsFrame(frames, steadyMs))) return;
    const jumped = own >= 0 && (found || frames.needsReset || (round.changedParts[own]! & PART.jump) !== 0);
    const isTurn = jumped || frames.isTurn(round);
    if (own >= 0 && (isTurn || this.#followsEveryTick)) {
      this.session!.follow(round.table.mirrors[own]!, jumped);
      this.#followsEveryTick = this.session!.surroundings.environment.varies;
    }
    frames.write(out, round, own, isTurn);
  }

  sendFrame(bytes: Uint8Array, start: number, end: number, tick: number): void {
    this.#context.datagrams.frameSent(this, bytes[start]!, tick);
    this.#socket?.sendFrame(bytes, start, end);
    this.#hasBuffered = (this.#socket?.buffered ?? 0) > 0;
  }

  /** Looks up the player's mirror, and welcomes the client when it first finds the mirror. */
  #findOwn(): boolean {
    const [socket, session] = [this.#socket, this.session];
    const own = socket && session?.begun && this.#context.replica.mirrors.get(session.ticket.entity);
    this.#own = own ? own.row : -1;
    if (!own) return false;
    session.frames.setSpace(this.#context.member.rules.atlas.space(own.space));
    if (!this.#welcomed) this.#welcome(socket, session);
    return true;
  }

  /** A client that is not reading gets no frames, and is cut off if that goes on for too long. */
  #skipsFrame(frames: FrameWriter, steadyMs: number): boolean {
    const buffered = this.#hasBuffered ? this.#socket!.buffered : 0;
    const blocked = buffered > LIMITS.socketBufferBytes;
    this.#hasBuffered = buffered > 0;
    this.#blockedMs = blocked ? Math.min(this.#blockedMs, steadyMs) : Infinity;
    if (!blocked) return false;
    this.#context.member.host.count("frames_skipped");
    frames.needsReset = true;
    if (steadyMs - this.#blockedMs >= TIMES.silentClientMs || frames.eventBytes > LIMITS.eventBytesPerClient) {
      this.close("too_slow", TOO_SLOW);
    }
    return true;
  }

  #greet(data: string | Uint8Array): void {
    const { redirector, entrances } = this.#context;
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
    else if (redirector.room < 0 && !this.#replaceOldSocket(hello))
      this.turnAway("full", "the server is full: try again later");
    else this.#logIn();
  }

  /** On a full gateway, a resuming client takes the place of its old socket, which can seem open for a long time. */
  #replaceOldSocket({ resume }: Hello): boolean {
    const others = resume === undefined ? [] : [...this.#context.connections];
    const old = others.find(({ playing, session }) => playing && session!.ticket.resume === resume);
    old?.close("replaced", REPLACED);
    return old !== undefined;
  }

  #watch(key: string): void {
    const { spots, member } = this.#context;
    const spot = spots.get(member.host.hash(key));
    if (!spot) this.close("refused", "the world has issued no such key");
    else if (spot.spectators >= LIMITS.spectatorsPerKey) this.close("full", "too many portals are using this key");
    else {
      this.#spectator = new Spectator(this.#context, spot);
      this.#socket!.sendText(JSON.stringify(this.#spectator.welcome));
      this.#welcomed = true;
      this.#deadline?.cancel();
    }
  }

  #logIn(): void {
    const { member, loginQueue, entrances } = this.#context;
    const { entrance } = this.#hello!;
    const hello = { ...this.#hello!, entrance: entrance && entrances.get(entrance) };
    if (loginQueue.isFull) {
      this.turnAway("busy", "too many are logging in: try again");
      return;
    }
    // Without this, a client could not tell a long queue from a dead gateway.
    this.#progressTimer ??= member.timers.every(TIMES.loginMs / 2, () => {
      const progress: LoginProgress = { queued: this.#login!.isQueued };
      this.#socket?.sendText(JSON.stringify(progress));
    });
    this.#login = new Login(member, loginQueue, hello, {
      advanced: () => this.#setLoginDeadline(),
      done: (result) => this.#admitted(result),
    });
    this.#login.start();
  }

  /** Each step of a login has the whole time, and the wait for other logins does not count. */
  #setLoginDeadline(): void {
    this.#setDeadline(TIMES.loginMs, () => {
      if (!this.#login?.isQueued) this.close("login_timeout", "the login took too long");
    });
  }

  #admitted(result: LoginResult): void {
    if (result === null || "code" in result) {
      if (result) this.close(result.code, result.reason);
      return;
    }
    if ("choices" in result) {
      this.#socket?.sendText(JSON.stringify(result));
      this.close("left", "");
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
    this.session = new Session(this.#context, result, this, (ending) => this.#ended(ending));
    sessions.set(result.entity, this);
    this.#context.connections.add(this);
    if (this.#socket) {
      this.#setLoginDeadline();
      this.session.locate();
    } else this.#detach(false);
  }

  #welcome(socket: Socket, { ticket, type, frames, events, region }: Session): void {
    const { entity: id, resumed, resume, guest, characters } = ticket;
    const { schema, member } = this.#context;
    const timing = { helloMs: this.#helloMs, movement: type.movement?.recipe };
    const welcome: Welcome = {
      protocol: PROTOCOL_VERSION,
      schema,
      version: worldVersionOf(member.rules),
      id,
      type: type.index,
      resumed,
      resume,
      guest,
      characters,
      ...timing,
    };
    socket.sendText(JSON.stringify(welcome));
    this.#welcomed = true;
    this.#frames = frames;
    events.startReplay();
    this.#progressTimer?.cancel();
    this.#deadline?.cancel();
    const better = !this.#hello!.stay && !resumed && region !== null && this.#context.redirector.watcherOf(region);
    if (better) this.close("redirected", better);
  }

  /** Lets go of the socket. The player stays in the world for a resume, unless it `left` or never got a resume key. */
  #detach(left: boolean): void {
    const { session } = this;
    this.#spectator?.dispose();
    this.#context.profileLookups.forget(this);
    this.#context.datagrams.close(this);
    this.#context.calls?.forget(this, !left && !this.#sessionEnded);
    this.#socket = this.#frames = this.#spectator = null;
    this.#own = -1;
    this.#progressTimer?.cancel();
    this.#login?.cancel();
    if (!session) this.#finish();
    else if (left || !(this.#welcomed || session.ticket.resumed)) {
      session.setLink("left");
      this.#setDeadline(TIMES.resumeMs, () => this.#finish());
    } else {
      // The region keeps the player for a resume. It only has to be told once that the connection has dropped.
      session.setLink("dropped");
      this.#setDeadline(0, () => {
        session.sendInput();
        this.#finish();
      });
    }
  }

  #ended(ending: Ending): void {
    // The `logout` handler of the session that this login replaced has despawned the character, so it needs a new one.
    if (ending === "despawned" && this.#socket && !this.session?.reported && !this.session?.ticket.resumed) {
      this.#endSession();
      this.#logIn();
      return;
    }
    this.#sessionEnded = true;
    const kicked = this.session?.ticket.kicked;
    if (ending === "offline" || !this.#socket) this.#finish();
    else if (kicked !== undefined) this.closeAfterFrame("kicked", kicked);
    else this.closeAfterFrame(ending, REASONS[ending]!);
  }

  #setDeadline(ms: number, run: () => void): void {
    this.#deadline?.cancel();
    this.#deadline = this.#context.member.timers.after(ms, run);
  }

  #endSession(): void {
    if (this.session) this.#context.sessions.delete(this.session.ticket.entity);
    this.session?.dispose();
    this.session = null;
  }

  #finish(): void {
    this.#context.connections.delete(this);
    this.#progressTimer?.cancel();
    this.#deadline?.cancel();
    this.#endSession();
  }
}
