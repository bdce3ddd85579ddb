import { compareStamps, type Id } from "../base/ids.ts";
import { LIMITS, TIMES } from "../base/limits.ts";
import type { EntityRecord } from "../protocol/entity-rows.ts";
import type { Hint, Letter } from "../protocol/messages.ts";
import { keyOf, regionOfShelf } from "../protocol/rows.ts";
import type { Plain } from "../schema/field.ts";
import { typeOfEntity } from "../world/catalog.ts";
import type { Entity } from "./entity.ts";
import type { Region, Trail } from "./region.ts";
import { runHandler } from "./run.ts";
import { finishTask } from "./timers.ts";

interface Search {
  readonly letters: Letter[];
  readonly untilMs: number;
  askAtMs: number;
}

/** Gets each letter to its entity: here, along its trail, by its mirror or a hint, or else by asking everyone and the store. */
export class Letters {
  readonly #region: Region;
  #inbox: Letter[] = [];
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

  take(letter: Letter): void {
    this.#region.corresponding = true;
    if (this.queued < LIMITS.lettersPerRegion) this.#inbox.push(letter);
    else this.#drop(letter);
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
    for (const [id, search] of this.#searches) {
      if (steadyMs >= search.untilMs) for (const letter of this.#endSearch(id)) this.#drop(letter);
      else if (steadyMs >= search.askAtMs) this.#ask(id, search);
    }
  }

  found(id: Id, hint: Hint): void {
    if (hint.region === this.#region.id || !this.#searches.has(id)) return;
    this.#hints.delete(id);
    this.#hints.set(id, hint);
    if (this.#hints.size > LIMITS.hintsPerRegion) this.#hints.delete(this.#hints.keys().next().value!);
    for (const letter of this.#endSearch(id)) this.#pass(letter, hint.region);
  }

  park(): Letter[] {
    return [...[...this.#searches.values()].flatMap(({ letters }) => letters), ...this.#inbox];
  }

  #open(entity: Entity, letter: Letter): void {
    const region = this.#region;
    if (letter.kind === "nudge") region.mail.nudged(entity, letter.key);
    else if (letter.kind === "result") finishTask(region, entity, letter.key, letter.outcome);
    else {
      region.trace("letter", entity, letter.key);
      runHandler(region, entity, entity.behaviour.messages?.[letter.name], `messages.${letter.name}`, letter.payload);
    }
  }

  #route(letter: Letter): void {
    const { trails, site, id, steadyMs } = this.#region;
    const { to, hops } = letter;
    let search = this.#searches.get(to);
    if (!search) {
      // Two regions' old hints could point at each other, so a hint is good for the first hop only.
      const clues = [trails.get(to), site.replica.mirrors.get(to), hops === 0 ? this.#hints.get(to) : undefined];
      let best: Hint | Trail | undefined;
      for (const clue of clues) if (clue && (!best || compareStamps(clue, best) > 0)) best = clue;
      // A player that went offline here may be back by now, anywhere.
      const mayBeBack = best?.region === null && typeOfEntity(site.rules.catalog, to)?.player;
      if (best && best.region !== id && !mayBeBack) {
        if (best.region === null) this.#drop(letter);
        else this.#pass(letter, best.region);
        return;
      }
      if (this.#searches.size >= LIMITS.searchesPerRegion) {
        this.#drop(letter);
        return;
      }
      search = { letters: [], untilMs: steadyMs + TIMES.searchMs, askAtMs: 0 };
      this.#searches.set(to, search);
    }
    search.letters.push(letter);
    this.#searching++;
  }

  #pass(letter: Letter, to: string): void {
    const { links } = this.#region;
    this.#region.corresponding = true;
    if (letter.hops >= LIMITS.letterHops || links.isFull(to)) this.#drop(letter);
    else links.send(to, { ...letter, hops: letter.hops + 1 });
  }

  #ask(id: Id, search: Search): void {
    const region = this.#region;
    search.askAtMs = region.steadyMs + 2 * TIMES.retryMs;
    region.site.seek(id, region.id);
    region.site.host.read([keyOf.entity(id)], (rows) => {
      const row = rows?.[0];
      if (!row || this.#searches.get(id) !== search || region.phase === "closed") return;
      const { generation, hop } = row.value as EntityRecord;
      const owner = regionOfShelf(row.shelf);
      if (owner === null) for (const letter of this.#endSearch(id)) this.#drop(letter);
      else this.found(id, { region: owner, generation, hop });
    });
  }

  #endSearch(id: Id): Letter[] {
    const { letters } = this.#searches.get(id)!;
    this.#searches.delete(id);
    this.#searching -= letters.length;
    return letters;
  }

  /** A nudge is repeated and a task has a deadline, so only a message is a loss. */
  #drop(letter: Letter): void {
    if (letter.kind === "message") this.#region.site.host.count("messages_dropped");
  }
}
