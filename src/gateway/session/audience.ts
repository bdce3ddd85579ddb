import { Writer } from "../../base/bytes.ts";
import { isWithin, shapesFor } from "../../feed/audiences.ts";
import type { Mirror, WatchedCell } from "../../feed/mirror.ts";
import type { EventAudience, GameEvent } from "../../protocol/cluster/feed.ts";
import { cellKey, eachCell } from "../../space/grid/cells.ts";
import type { GatewayContext } from "../context.ts";
import type { EncodedEvent } from "../snapshot/event-writer.ts";
import type { EventQueue } from "./event-queue.ts";

/** Some of the gateway's players: the mirror and the event queue of each. */
interface Listeners {
  readonly mirrors: Mirror[];
  readonly queues: EventQueue[];
}

/**
 * Gives the events of one batch to the gateway's players, by where they are at the end of the batch's tick. The players
 * of a cell or a space are looked up once for all the events.
 */
export class Audiences {
  readonly #context: GatewayContext;
  readonly #worker: number;
  /** By entity type, the batch's events back to back, so that a player who hears several gets them with one copy. */
  readonly #bytesByType: Writer[] = [];
  readonly #byCell = new Map<WatchedCell, Listeners>();
  #bySpace: Map<string, Listeners> | null = null;
  /** A player who was kicked or despawned in this tick has left its cell, and is still owed the tick's events. */
  readonly #removed: Listeners = { mirrors: [], queues: [] };

  constructor(context: GatewayContext, worker: number) {
    this.#context = context;
    this.#worker = worker;
    for (const { removedMirror } of context.closing) if (removedMirror) this.#add(this.#removed, removedMirror);
  }

  deliver(event: GameEvent): void {
    const { sessions } = this.#context;
    const { to } = event;
    if (to.kind === "player") {
      const session = sessions.get(to.id)?.session;
      if (session && (to.session === undefined || to.session === session.ticket.session)) {
        session.events.hear(this.#worker, event);
      }
      return;
    }
    const encoded = event.forms.map((form, type) => form && this.#share(form, type));
    if (to.kind === "watchers") {
      for (const { player } of this.#context.targets.watchersOf(to.id))
        sessions.get(player)?.session?.events.hear(this.#worker, event, encoded);
    } else if (to.kind !== "world") this.#deliverByPosition(event, to, encoded);
    else for (const { session } of sessions.values()) session?.events.hear(this.#worker, event, encoded);
  }

  #deliverByPosition(
    event: GameEvent,
    to: Extract<EventAudience, { space: string }>,
    encoded: readonly (EncodedEvent | null)[],
  ): void {
    const { member, replica } = this.#context;
    const { cellMetres, depth } = member.rules.atlas.space(to.space);
    const groups = this.#removed.mirrors.some(({ space }) => space === to.space) ? [this.#removed] : [];
    if (to.kind === "near") {
      const { x, y, radius } = to;
      const box = { minX: x - radius, minY: y - radius, maxX: x + radius, maxY: y + radius };
      eachCell(box, cellMetres, (column, line) => {
        const cell = replica.cell(to.space, cellKey(column, line));
        if (cell) groups.push(this.#inCell(cell));
      });
    } else groups.push(...this.#inSpace(to.space));
    // Zones are read only for a space that one of the players is in.
    if (groups.length === 0) return;
    const shapes = to.kind === "zone" ? shapesFor(to.zone, member.zoneSets.get(to.space).snapshot.areas) : [];
    const layout = { depth, shapes };
    for (const { mirrors, queues } of groups) {
      for (let index = 0; index < mirrors.length; index++) {
        if (isWithin(to, layout, mirrors[index]!)) queues[index]!.hear(this.#worker, event, encoded);
      }
    }
  }

  #share(form: Uint8Array, type: number): EncodedEvent {
    this.#bytesByType[type] ??= new Writer();
    const source = this.#bytesByType[type];
    source.raw(form);
    return { source, start: source.length - form.length, end: source.length };
  }

  #inCell(cell: WatchedCell): Listeners {
    let listeners = this.#byCell.get(cell);
    if (listeners) return listeners;
    listeners = { mirrors: [], queues: [] };
    for (const row of cell.rows) this.#add(listeners, this.#context.replica.table.mirrors[row]!);
    this.#byCell.set(cell, listeners);
    return listeners;
  }

  /** Empty if none of the players is in the space. */
  #inSpace(space: string): Listeners[] {
    if (!this.#bySpace) {
      this.#bySpace = new Map();
      for (const id of this.#context.sessions.keys()) {
        const mirror = this.#context.replica.mirrors.get(id);
        if (!mirror) continue;
        if (!this.#bySpace.has(mirror.space)) this.#bySpace.set(mirror.space, { mirrors: [], queues: [] });
        this.#add(this.#bySpace.get(mirror.space)!, mirror);
      }
    }
    const listeners = this.#bySpace.get(space);
    return listeners ? [listeners] : [];
  }

  #add({ mirrors, queues }: Listeners, mirror: Mirror): void {
    const session = mirror.type.player && this.#context.sessions.get(mirror.id)?.session;
    if (!session) return;
    mirrors.push(mirror);
    queues.push(session.events);
  }
}
