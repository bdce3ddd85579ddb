import { LIMITS, TIMES } from "../base/limits.ts";
import { Quota } from "../base/quota.ts";
import { type Box, boxAround, boxesMeet, grow } from "../geometry/shapes.ts";
import type { GameEvent, PathPoint, ReplayAnswer, ReplayRequest } from "../protocol/cluster/feed.ts";
import { bytesOf, isWithin, type ZoneShapes } from "./audiences.ts";
import { PlayerPaths, positionAt } from "./player-paths.ts";

/** Events for those nearby are filed by squares of this side, so that a replay reads only those along its path. */
const SQUARE_METRES = 64;

interface Logged {
  readonly event: GameEvent;
  readonly layout: ZoneShapes;
  readonly originator: string;
  readonly bytes: number;
  readonly loggedMs: number;
}

/** The events for one audience. Each topic has a bound of its own, so a busy one does not push out the others. */
interface Topic {
  events: Logged[];
  /** All that its events can reach, if they are for those nearby. */
  readonly square: Box | null;
  radius: number;
  readonly bytes: Quota;
  /** The highest serial of an event that was dropped before its time. */
  dropped: number;
}

/**
 * The events that one worker has lately sent, for clients that resume. They are kept here and not in a gateway, because
 * the gateway may be what broke, and because an event is then kept once however many hear it. When a bound is
 * reached, an originator that has more than half of it loses its oldest events first.
 */
export class EventLog {
  readonly paths = new PlayerPaths();
  /** By a player's or a service's id, "world" or a space, and then by the part of that space. */
  readonly #topics = new Map<string, Map<string, Topic>>();
  readonly #bytes = new Quota(LIMITS.eventLogBytes);

  add(event: GameEvent, layout: ZoneShapes, originator: string, steadyMs: number): void {
    const topic = this.#topicOf(event);
    const bytes = bytesOf(event);
    topic.events.push({ event, layout, originator, bytes, loggedMs: steadyMs });
    topic.bytes.add(originator, bytes);
    this.#bytes.add(originator, bytes);
    while (topic.bytes.total > topic.bytes.limit) {
      const { overShare } = topic.bytes;
      const index = overShare === undefined ? 0 : topic.events.findIndex((each) => each.originator === overShare);
      this.#noteDropped(topic, topic.events.splice(index, 1)[0]!, true);
    }
  }

  /** Drops the events and paths that are too old for any client to resume from. */
  dropExpired(steadyMs: number, tickMs: number): void {
    this.paths.expire(steadyMs - TIMES.replayMs, TIMES.replayMs / tickMs);
    this.#dropBefore(steadyMs - TIMES.replayMs, false);
  }

  /** Call it at the end of each tick. While the log is too large, every topic keeps its events for a shorter time. */
  enforceSizeLimit(steadyMs: number): void {
    const bytes = this.#bytes;
    for (const only of new Set([bytes.overShare, undefined])) {
      let keptMs: number = TIMES.replayMs;
      while (bytes.total > bytes.limit && (only === undefined || only === bytes.overShare)) {
        keptMs = Math.floor(keptMs * 0.75);
        this.#dropBefore(steadyMs - keptMs, true, only);
      }
    }
  }

  answer(request: ReplayRequest): ReplayAnswer {
    const { id, login, session, path, after } = request;
    const answer = { kind: "replayed", id, login, path: null, events: [], complete: true } as const;
    if (!path) return { ...answer, path: this.paths.of(id, session) };
    const topics = this.#topicsAlong([id, ...(request.watches ?? []).map(([service]) => service)], path);
    const missed = topics.flatMap(({ events }) =>
      events
        .slice(events.findLastIndex(({ event }) => event.serial <= after) + 1)
        .filter((event) => isFor(request, event)),
    );
    const kept = fitForClient(missed.sort((a, b) => a.event.serial - b.event.serial));
    const complete = kept.length === missed.length && topics.every(({ dropped }) => dropped <= after);
    return { ...answer, events: kept.map(({ event }) => event).reverse(), complete };
  }

  #topicsAlong(ids: readonly string[], path: readonly PathPoint[]): Topic[] {
    const topicsOf = (key: string): Topic[] => [...(this.#topics.get(key)?.values() ?? [])];
    const local = [...new Set(path.map(({ space }) => space))].flatMap((space) => {
      const walked = boxAround(path.flatMap((point) => (point.space === space ? [point.x, point.y] : [])));
      return topicsOf(`space ${space}`).filter(
        ({ square, radius }) => !square || boxesMeet(square, grow(walked, radius + 1)),
      );
    });
    return [...ids.flatMap(topicsOf), ...topicsOf("world"), ...local];
  }

  #topicOf({ to }: GameEvent): Topic {
    const key = "id" in to ? to.id : to.kind === "world" ? to.kind : `space ${to.space}`;
    const corner = to.kind === "near" ? [to.x, to.y].map((at) => Math.floor(at / SQUARE_METRES) * SQUARE_METRES) : null;
    const part = to.kind === "zone" ? `zone ${to.zone}` : String(corner);
    const parts = this.#topics.get(key) ?? new Map<string, Topic>();
    let topic = parts.get(part);
    if (!topic) {
      const square = corner && boxAround([...corner, ...corner.map((at) => at + SQUARE_METRES)]);
      topic = { events: [], square, radius: 0, bytes: new Quota(LIMITS.eventBytesPerClient), dropped: 0 };
      this.#topics.set(key, parts.set(part, topic));
    }
    if (to.kind === "near") topic.radius = Math.max(topic.radius, to.radius);
    return topic;
  }

  /** `only` is an originator. */
  #dropBefore(oldestMs: number, early: boolean, only?: string): void {
    for (const [key, parts] of this.#topics) {
      for (const [part, topic] of parts) {
        if ((topic.events[0]?.loggedMs ?? Infinity) <= oldestMs) {
          topic.events = topic.events.filter((logged) => {
            const goes = logged.loggedMs <= oldestMs && logged.originator === (only ?? logged.originator);
            if (goes) this.#noteDropped(topic, logged, early);
            return !goes;
          });
        }
        if (!early && topic.events.length === 0) parts.delete(part);
      }
      if (parts.size === 0) this.#topics.delete(key);
    }
  }

  #noteDropped(topic: Topic, { event, originator, bytes }: Logged, early: boolean): void {
    topic.bytes.add(originator, -bytes);
    this.#bytes.add(originator, -bytes);
    // Once an event has expired, nobody can resume from before it, nor from before the older events that were dropped.
    if (early) topic.dropped = Math.max(topic.dropped, event.serial);
    else if (event.serial > topic.dropped) topic.dropped = 0;
  }
}

/** Leaves out the oldest events until the rest fit into one replay. */
function fitForClient(oldestFirst: readonly Logged[]): Logged[] {
  const quota = new Quota(LIMITS.eventBytesPerClient);
  for (const { originator, bytes } of oldestFirst) quota.add(originator, bytes);
  const drop = ({ originator, bytes }: Logged): boolean => {
    const isNeeded = quota.total > quota.limit;
    if (isNeeded) quota.add(originator, -bytes);
    return isNeeded;
  };
  return oldestFirst
    .filter((each) => !(each.originator === quota.overShare && drop(each)))
    .filter((each) => !drop(each));
}

/** A path begins with its session, so nothing from before the login is replayed. */
function isFor(
  { id, session, type, path, watches }: ReplayRequest,
  { event: { to, tick, forms }, layout }: Logged,
): boolean {
  // A player may watch another player, whose own events are under the same key.
  if (to.kind === "player" && to.id !== id) return false;
  if (to.kind === "watchers" && !watches?.some(([service, since]) => service === to.id && since < tick)) return false;
  if (to.kind === "player" && to.session !== undefined) return to.session === session;
  const at = forms[type] ? positionAt(path!, tick) : null;
  return at !== null && (!("space" in to) || isWithin(to, layout, at));
}
