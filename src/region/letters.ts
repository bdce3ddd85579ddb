import { compareVersions, type Id } from "../base/ids.ts";
import { LIMITS, TIMES } from "../base/limits.ts";
import { typeOfEntity } from "../game/catalog.ts";
import type { EntityMessage, Hint } from "../protocol/cluster/shard.ts";
import type { EntityRecord } from "../protocol/rows/entities.ts";
import { keyOf, regionOfIndexKey } from "../protocol/rows/rows.ts";
import type { Plain } from "../schema/field.ts";
import type { RegionEntity } from "./entity.ts";
import type { Region, Trail } from "./region.ts";
import { runHandler } from "./run.ts";
import { finishTask } from "./timers.ts";

interface Search {
  readonly letters: EntityMessage[];
  /** Counted from the first time that it is asked for. */
  untilMs: number;
  askAtMs: number;
}

/** Gets each letter to its entity: here, along its trail, by its mirror or a hint, or else by asking everyone and the store. */
export class Letters {
  readonly #region: Region;
  #inbox: EntityMessage[] = [];
  readonly #searches = new Map<Id, Search>();
  #searching = 0;
  /** The oldest first. */
  readonly #hints = new Map<string, Hint>();

  constructor(region: Region) {
    this.#region = region;
  }

  get queued(): number {
    return this.#inbox.length + this.#searching;
  }

  send(to: Id, name: string, payload: Plain): void {
    this.take({ kind: "message", key: this.#region.site.mint("letter"), to, hops: 0, name, payload });
  }

  take(letter: EntityMessage): void {
    this.#region.corresponding = true;
    if (this.queued < LIMITS.lettersPerRegion) this.#inbox.push(letter);
    else this.#drop(letter, `${LIMITS.lettersPerRegion} messages are waiting in its region`);
  }

  /** Runs the handlers for the letters that came before this tick. */
  deliver(): void {
    const { entities } = this.#region;
    for (const id of this.#searches.keys()) {
      if (entities.has(id)) this.#inbox = [...this.#endSearch(id), ...this.#inbox];
    }
    if (this.#inbox.length === 0) return;
    for (const letter of this.#inbox.splice(0)) {
      const entity = entities.get(letter.to);
      if (!entity) this.#route(letter);
      else if (entity.started) this.#open(entity, letter);
      else this.#inbox.push(letter);
    }
  }

  /** Sends on those whose entity is not here, so that they take one tick as the others do. */
  forward(): void {
    const { entities, steadyMs } = this.#region;
    for (const letter of this.#inbox.splice(0)) {
      if (entities.has(letter.to)) this.#inbox.push(letter);
      else this.#route(letter);
    }
    const due: [Id, Search][] = [];
    for (const [id, search] of this.#searches) {
      if (steadyMs >= search.untilMs) for (const letter of this.#endSearch(id)) this.#drop(letter);
      else if (steadyMs >= search.askAtMs && due.length < LIMITS.searchesPerTick) due.push([id, search]);
    }
    if (due.length > 0) this.#ask(due);
  }

  found(id: Id, hint: Hint): void {
    if (hint.region === this.#region.id || !this.#searches.has(id)) return;
    this.#hints.delete(id);
    this.#hints.set(id, hint);
    if (this.#hints.size > LIMITS.hintsPerRegion) this.#hints.delete(this.#hints.keys().next().value!);
    for (const letter of this.#endSearch(id)) this.#pass(letter, hint.region);
  }

  park(): EntityMessage[] {
    return [...[...this.#searches.values()].flatMap(({ letters }) => letters), ...this.#inbox];
  }

  #open(entity: RegionEntity, letter: EntityMessage): void {
    const region = this.#region;
    if (letter.kind === "nudge") region.mail.nudged(entity, letter.key);
    else if (letter.kind === "result") finishTask(region, entity, letter.key, letter.outcome);
    else {
      region.trace("letter", entity, letter.key);
      runHandler(region, entity, entity.behaviour.messages?.[letter.name], `messages.${letter.name}`, letter.payload);
    }
  }

  #route(letter: EntityMessage): void {
    const { trails, site, id } = this.#region;
    const { to, hops } = letter;
    let search = this.#searches.get(to);
    if (!search) {
      // Two regions' old hints could point at each other, so a hint is good for the first hop only.
      const clues = [trails.get(to), site.replica.mirrors.get(to), hops === 0 ? this.#hints.get(to) : undefined];
      let best: Hint | Trail | undefined;
      for (const clue of clues) if (clue && (!best || compareVersions(clue, best) > 0)) best = clue;
      // A player that went offline here may be back by now, anywhere.
      const mayBeBack = best?.region === null && typeOfEntity(site.rules.catalog, to)?.player;
      if (best && best.region !== id && !mayBeBack) {
        if (best.region === null) this.#drop(letter);
        else this.#pass(letter, best.region);
        return;
      }
      search = { letters: [], untilMs: Infinity, askAtMs: 0 };
      this.#searches.set(to, search);
    }
    search.letters.push(letter);
    this.#searching++;
  }

  #pass(letter: EntityMessage, to: string): void {
    const { links } = this.#region;
    this.#region.corresponding = true;
    if (letter.hops >= LIMITS.letterHops) this.#drop(letter, `it has been forwarded ${LIMITS.letterHops} times`);
    else if (links.isFull(to)) this.#inbox.push(letter);
    else links.send(to, { ...letter, hops: letter.hops + 1 });
  }

  #ask(due: readonly [Id, Search][]): void {
    const region = this.#region;
    const { site, steadyMs } = region;
    for (const [id, search] of due) {
      search.untilMs = Math.min(search.untilMs, steadyMs + TIMES.searchMs);
      search.askAtMs = steadyMs + 2 * TIMES.retryMs;
      // To the back of the queue, so that each gets its turn.
      this.#searches.delete(id);
      this.#searches.set(id, search);
      site.seek(id, region.id);
    }
    const keys = due.map(([id]) => keyOf.entity(id));
    site.host.read(keys, (rows) => {
      due.forEach(([id, search], index) => {
        const row = rows?.[index];
        if (!row || this.#searches.get(id) !== search || region.phase === "closed") return;
        const { generation, hop } = row.value as EntityRecord;
        const owner = regionOfIndexKey(row.indexKey);
        if (owner === null) for (const letter of this.#endSearch(id)) this.#drop(letter);
        else this.found(id, { region: owner, generation, hop });
      });
    });
  }

  #endSearch(id: Id): EntityMessage[] {
    const { letters } = this.#searches.get(id)!;
    this.#searches.delete(id);
    this.#searching -= letters.length;
    return letters;
  }

  /** A nudge is repeated and a task has a deadline, so only a message is a loss. Without a cause, its target is not there. */
  #drop(letter: EntityMessage, cause?: string): void {
    if (letter.kind !== "message") return;
    const { site, id } = this.#region;
    site.host.count("messages_dropped");
    if (cause) site.warn(`a message was dropped: ${cause}`, { region: id, to: letter.to, message: letter.name });
  }
}
