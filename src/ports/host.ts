import type { Admin } from "../game/admin.ts";
import type { Peer, PeerEvents } from "./peer.ts";
import type { HandlerProbe } from "./probe.ts";
import type { Change, IndexRange, Row } from "./store.ts";

export type Outcome<T = unknown> =
  { readonly ok: true; readonly value: T } | { readonly ok: false; readonly error: string };

/** Gets null if the call failed, and the message too if that was a `PermanentStoreError`. */
export type StoreCallback<T> = (answer: T | null, permanentError?: string) => void;

export type Work = (signal: AbortSignal) => unknown;

/** What each counter counts. A server exports it as `marchland_NAME_total`. */
export const COUNTERS = {
  handoffs: "Entities that left one region for another",
  takeovers: "Regions recovered from a worker that did not release them",
  region_moves: "Regions released to another worker",
  regions_abandoned: "Regions dropped because the store refused their commit or another worker holds them",
  instances_opened: "Instances made from their templates",
  instances_closed: "Instances closed because they were empty",
  rooms_woken: "Rooms that became live",
  commits: "Commits that landed",
  rows_migrated: "Rows that were brought up to date with a changed definition",
  migrations_failed: "Rows that could not be migrated, and were left as they are",
  store_failures: "Store calls that failed or had an unknown outcome",
  handler_errors: "Handlers and movement steps that threw",
  calls_quarantined: "Calls of handlers that were left out because they are quarantined",
  messages_dropped: "Messages that found no target, or met a full queue",
  durable_dropped:
    "Durable messages that became dead letters, since neither their target nor their sender could take them",
  tasks_refused: "Tasks that met a full queue",
  departures_delayed: "Ticks that an entity waited at a border because the link to its neighbour was full",
  feed_resets: "Feeds begun anew after a gap",
  logins: "Logins and resumptions",
  logins_refused: "Logins that failed, timed out or met a full queue",
  clients_cut_off: "Connections closed for a bad frame, flooding or not reading",
  addresses_refused: "Connections and HTTP requests refused because their address had too many",
  requests_dropped: "HTTP requests that came too slowly, piled up, were not read, or met a busy route",
  profiles_delayed: "Ticks in which a client's questions about profiles had to wait",
  commands_dropped: "Commands given up because one worker after another died with them unconfirmed",
  replays_incomplete: "Resumptions that may have missed events, because of a limit or a worker that did not answer",
  redirects: "Clients sent to another gateway",
  links_broken: "Connections to other worlds that failed, ended or broke a limit",
  linked_entities_dropped: "Entities of other worlds that were not shown because there were too many",
  actions_delayed: "Ticks in which a player's actions waited for the default rate",
  actions_refused: "Actions that came more often than their rate",
  rounds_shed: "Rounds of frames that an overloaded gateway left out",
  frames_sent: "State frames sent to clients",
  frames_skipped: "State frames withheld from clients that were behind",
  bytes_sent: "Bytes of state frames sent to clients",
  bytes_received: "Bytes of command frames from clients",
  datagrams_sent: "Datagrams sent to clients",
  datagrams_received: "Datagrams from clients",
  channels_failed: "Offers of a channel of datagrams that were refused, or never opened",
  signals_relayed: "WebRTC signals passed on to a peer",
  signals_dropped: "WebRTC signals that were for no peer, too large or too frequent, or whose recipient was behind",
} as const;

export type Counter = keyof typeof COUNTERS;

export function zeroCounts(): Record<Counter, number> {
  return Object.fromEntries(Object.keys(COUNTERS).map((name) => [name, 0])) as Record<Counter, number>;
}

/** A step in the history of a region or of one of its entities. The simulator checks the guarantees against these. */
export interface Trace {
  readonly kind: RegionStep | EntityStep;
  readonly region: string;
  readonly epoch: number;
  readonly id?: string;
  readonly generation?: number;
  readonly hop?: number;
  /**
   * claim: "recovered" or "woken". depart: the destination. action: `session.number`. message: the message's key.
   * durable: `key stage`. enter and leave: `reason key`.
   */
  readonly detail?: string;
}
export type RegionStep = "claim" | "release" | "abandon";
export type EntityStep =
  | ("spawn" | "arrive" | "adopt")
  | ("despawn" | "depart" | "offline" | "discard")
  | ("enter" | "leave")
  | ("confirm" | "action" | "message" | "durable");

/** A gateway's or worker's only access to the outside world. No callback is called before its method has returned. */
export interface Host {
  /**
   * The wall clock, in milliseconds since 1970. It may jump, so use it only for ticks and for times that other members
   * read.
   */
  now(): number;
  /** A monotonic clock, in milliseconds. Every wait and time-out within one member uses it. */
  steady(): number;
  /** Milliseconds from an arbitrary start, for measuring how long work takes. */
  stopwatch(): number;
  readonly probe: HandlerProbe;
  random(): number;
  /** Letters and digits that nobody can guess. */
  secret(): string;
  /** Letters and digits from which nobody can recover the text. */
  hash(text: string): string;
  /** As `Bus.send`. */
  send(to: string, packet: unknown): void;
  /** One attempt at each method of `Store`. Members call these through a `StoreClient`, which retries. */
  read(keys: readonly string[], done: StoreCallback<(Row | undefined)[]>): void;
  list(indexKeys: readonly string[], done: StoreCallback<Row[]>): void;
  range(range: IndexRange, done: StoreCallback<Row[]>): void;
  commit(changes: readonly Change[], done: StoreCallback<string[]>): void;
  /**
   * Runs a hook or a task of the game, which may throw or return a promise. At the deadline, `done` gets a failure and
   * the work's signal is aborted. An outcome that arrives after that goes to `late`.
   */
  run(work: Work, deadlineMs: number, done: (outcome: Outcome) => void, late?: (outcome: Outcome) => void): void;
  /** What hooks and tasks get as their last argument. */
  readonly admin: Admin;
  /** Erases a user whose row says that it is being erased. It is work for `run`. */
  finishErasure(user: string): Promise<unknown>;
  /** Ends the session of a user whose ban says that this is still to be done. It is work for `run`. */
  finishBan(user: string): Promise<unknown>;
  /** Opens a WebSocket to another world. It is closed if the other side falls silent, or sends too large a frame. */
  dial(url: string, listener: DialListener): Dialled;
  log(level: "info" | "warn" | "error", message: string, details?: Readonly<Record<string, unknown>>): void;
  count(counter: Counter, by?: number): void;
  /** How long one tick of a worker, or one round of frames of a gateway, took. */
  timed(what: "tick" | "frames", ms: number): void;
  readonly trace?: (step: Trace) => void;
  /** The member cannot go on, and its process should end with this message. */
  fail(message: string): void;
}

/** What a member is given when it joins the cluster. */
export interface Enrolment {
  /** The member's number, which the store never gives out twice. */
  readonly number: number;
  /** Members with lower numbers are known to be dead, so their regions are taken over without a wait. */
  readonly deadBelow: number;
}

/** A gateway or a worker, as its host drives it. */
export interface Member {
  readonly address: string;
  /** Takes a packet that was sent to this member's address or to everyone. */
  receive(packet: unknown): void;
  /**
   * Does the work that is due, and returns the wall-clock time at which to call it again. An early call does no harm.
   */
  pump(): number;
  /** Tells the cluster that a member has certainly ended. */
  announceEnd(address: string): void;
  /** Begins an orderly stop. Keep pumping until `drained`. */
  drain(): void;
  readonly drained: boolean;
  /** Describes what would be lost if the member stopped now. Null if nothing would be lost. */
  unsaved?(): string | null;
  /** A gateway is healthy if it knows of a live worker. A worker is healthy if it hears the bus. */
  readonly healthy: boolean;
  /** Current sizes, by name. A server exports each as `marchland_NAME`. */
  gauges(): Record<string, number>;
}

/** A client's connection, as a gateway uses it. */
export interface Socket {
  sendText(text: string): void;
  /** The bytes are valid only during the call. */
  sendFrame(bytes: Uint8Array, start: number, end: number): void;
  /** The reason has at most 120 bytes. */
  close(code: number, reason: string): void;
  /** How many bytes are still waiting in the send buffer. */
  readonly buffered: number;
  /** Answers the client's offer of a datagram channel. Null if the offer is refused. */
  answer?(offer: string, events: PeerEvents): Peer | null;
}

/** What a transport tells a gateway about one connection. */
export interface SocketListener {
  message(data: string | Uint8Array): void;
  closed(code: number): void;
}

export interface DialListener {
  readonly open: () => void;
  readonly message: (data: string | Uint8Array) => void;
  /** Called once, also when the socket never opened. */
  readonly closed: (reason: string) => void;
}

export interface Dialled {
  send(text: string): void;
  close(): void;
}
