import { LIMITS, TIMES } from "../base/limits.ts";
import { type Box, boxAround, boxesMeet, grow } from "../geometry/shapes.ts";
import type { GameEvent, PathPoint, ReplayAnswer, ReplayRequest } from "../protocol/cluster/feed.ts";
import { bytesOf, isWithin, type ZoneShapes } from "./audiences.ts";
import { PlayerPaths, positionAt } from "./player-paths.ts";

/** Events for those nearby are filed by squares of this side, so that a replay reads only those along its path. */
const SQUARE_METRES = 64;

interface Logged {
  readonly event: GameEvent;
  readonly layout: ZoneShapes;
  readonly bytes: number;
  readonly loggedMs: number;
}

/** The events for one audience. Each topic has a bound of its own, so a busy one does not push out the others. */
interface Topic {
  readonly events: Logged[];
  /** All that its events can reach, if they are for those nearby. */
  readonly square: Box | null;
  radius: number;
  bytes: number;
  /** The serial of the last event that was dropped before its time. */
  dropped: number;
}

/**
 * The events that one worker has lately sent, for clients that resume. They are kept here and not in a gateway, because
 * the gateway may be what broke, and because an event is then kept once however many hear it.
 */
export class EventLog {
  readonly paths = new PlayerPaths();
  /** By a player's id, "world" or a space, and then by the part of that space. */
  readonly #topics = new Map<string, Map<string, Topic>>();
  #bytes = 0;

  add(event: GameEvent, layout: ZoneShapes, steadyMs: number): void {
    const topic = this.#topicOf(event);
    const bytes = bytesOf(event);
    topic.events.push({ event, layout, bytes, loggedMs: steadyMs });
    topic.bytes += bytes;
    this.#bytes += bytes;
    while (topic.bytes > LIMITS.eventBytesPerClient) topic.dropped = this.#dropOldest(topic);
  }

  /** Drops the events and paths that are too old for any client to resume from. */
  dropExpired(steadyMs: number, tickMs: number): void {
    this.paths.expire(steadyMs - TIMES.replayMs, TIMES.replayMs / tickMs);
    this.#dropBefore(steadyMs - TIMES.replayMs, false);
  }

  /** Call it at the end of each tick. While the log is too large, every topic keeps its events for a shorter time. */
  enforceSizeLimit(steadyMs: number): void {
    for (let keptMs: number = TIMES.replayMs; this.#bytes > LIMITS.eventLogBytes; ) {
      keptMs = Math.floor(keptMs * 0.75);
      this.#dropBefore(steadyMs - keptMs, true);
    }
  }

  answer(request: ReplayRequest): ReplayAnswer {
    const { id, login, session, path, after } = request;
    const answer = { kind: "replayed", id, login, path: null, events: [], complete: true } as const;
    if (!path) return { ...answer, path: this.paths.of(id, session) };
    const topics = this.#topicsAlong(id, path);
    const missed = topics.flatMap(({ events }) =>
      events
        .slice(events.findLastIndex(({ event }) => event.serial <= after) + 1)
        .filter((event) => isFor(request, event)),
    );
    missed.sort((a, b) => b.event.serial - a.event.serial);
    let room: number = LIMITS.eventBytesPerClient;
    const newest = missed.filter(({ bytes }) => {
      room -= bytes;
      return room >= 0;
    });
    const complete = room >= 0 && topics.every(({ dropped }) => dropped <= after);
    return { ...answer, events: newest.map(({ event }) => event), complete };
  }

  #topicsAlong(id: string, path: readonly PathPoint[]): Topic[] {
    const topicsOf = (key: string): Topic[] => [...(this.#topics.get(key)?.values() ?? [])];
    const local = [...new Set(path.map(({ space }) => space))].flatMap((space) => {
      const walked = boxAround(path.flatMap((point) => (point.space === space ? [point.x, point.y] : [])));
      return topicsOf(`space ${space}`).filter(
        ({ square, radius }) => !square || boxesMeet(square, grow(walked, radius + 1)),
      );
    });
    return [...topicsOf(id), ...topicsOf("world"), ...local];
  }

  #topicOf({ to }: GameEvent): Topic {
    const key = to.kind === "player" ? to.id : to.kind === "world" ? to.kind : `space ${to.space}`;
    const corner = to.kind === "near" ? [to.x, to.y].map((at) => Math.floor(at / SQUARE_METRES) * SQUARE_METRES) : null;
    const part = to.kind === "zone" ? `zone ${to.zone}` : String(corner);
    const parts = this.#topics.get(key) ?? new Map<string, Topic>();
    let topic = parts.get(part);
    if (!topic) {
      const square = corner && boxAround([...corner, ...corner.map((at) => at + SQUARE_METRES)]);
      topic = { events: [], square, radius: 0, bytes: 0, dropped: 0 };
      this.#topics.set(key, parts.set(part, topic));
    }
    if (to.kind === "near") topic.radius = Math.max(topic.radius, to.radius);
    return topic;
  }

  #dropBefore(oldestMs: number, early: boolean): void {
    for (const [key, parts] of this.#topics) {
      for (const [part, topic] of parts) {
        while (topic.events.length > 0 && topic.events[0]!.loggedMs <= oldestMs) {
          const serial = this.#dropOldest(topic);
          topic.dropped = early ? serial : 0;
        }
        if (!early && topic.events.length === 0) parts.delete(part);
      }
      if (parts.size === 0) this.#topics.delete(key);
    }
  }

  /** Returns its serial. */
  #dropOldest(topic: Topic): number {
    const { event, bytes } = topic.events.shift()!;
    topic.bytes -= bytes;
    this.#bytes -= bytes;
    return event.serial;
  }
}

/** A path begins with its session, so nothing from before the login is replayed. */
function isFor({ session, type, path }: ReplayRequest, { event: { to, tick, forms }, layout }: Logged): boolean {
  if (to.kind === "player" && to.session !== undefined) return to.session === session;
  const at = forms[type] ? positionAt(path!, tick) : null;
  return at !== null && (!("space" in to) || isWithin(to, layout, at));
}
