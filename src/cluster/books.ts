import { TIMES } from "../base/limits.ts";
import { EVERYONE } from "../ports/bus.ts";
import type { Host } from "../ports/host.ts";
import { removeRow } from "../ports/store.ts";
import type { Outbox } from "../protocol/outbox.ts";
import { shelfOf } from "../protocol/rows.ts";
import type { SpaceMap } from "../world/map.ts";
import type { Rules } from "../world/rules.ts";
import { Book, type Plan, planOfMap } from "../zones/book.ts";

/** Keeps the zones of the spaces that one member is using up to date. */
export class Books {
  /** Rises whenever a plan or a grid may have changed, and at each poll, after which each book must be asked for again. */
  version = 0;
  readonly #rules: Rules;
  readonly #host: Host;
  readonly #outbox: Outbox;
  readonly #maps = new Map<string, { readonly map: SpaceMap; readonly plan: Plan }>();
  readonly #books = new Map<string, Book>();
  #waiting: { readonly book: Book; readonly done: (book: Book | null) => void }[] = [];
  #reading = false;
  #pollMs = 0;

  constructor(rules: Rules, host: Host, outbox: Outbox) {
    this.#rules = rules;
    this.#host = host;
    this.#outbox = outbox;
  }

  /** A book that is not asked for, or marked as used, is dropped after two polls. */
  get(space: string): Book {
    let book = this.#books.get(space);
    if (!book) {
      book = new Book(this.#rules, this.#planOf(this.#rules.atlas.space(space).template));
      this.#books.set(space, book);
    }
    book.used = true;
    return book;
  }

  /** Gives null if the store did not answer. */
  load(space: string, done: (book: Book | null) => void): void {
    const book = this.get(space);
    if (book.loaded) done(book);
    else {
      this.#waiting.push({ book, done });
      this.#read();
    }
  }

  /** The regions or the map of a space have changed, and so those of its instances. */
  regrid(space: string): void {
    this.version++;
    this.#maps.delete(space);
    for (const [name, book] of this.#books) if (name.split("#")[0] === space) book.rebase(this.#planOf(space));
  }

  announce(space: string): void {
    this.changed(space);
    this.#outbox.post(EVERYONE, { kind: "zones", space });
  }

  changed(space: string): void {
    const book = this.#books.get(space);
    if (book) book.stale = true;
  }

  pump(steadyMs: number): void {
    for (const [name, { map }] of [...this.#maps]) if (map !== this.#rules.atlas.space(name).map) this.regrid(name);
    if (steadyMs - this.#pollMs >= TIMES.zonePollMs && !this.#reading) {
      this.#pollMs = steadyMs;
      this.version++;
      for (const [space, book] of this.#books) {
        if (!book.used) this.#books.delete(space);
        [book.used, book.stale] = [false, true];
      }
    }
    this.#read();
  }

  #planOf(template: string): Plan {
    const space = this.#rules.atlas.space(template);
    const known = this.#maps.get(template) ?? { map: space.map, plan: planOfMap(this.#rules, space) };
    this.#maps.set(template, known);
    return known.plan;
  }

  /** One listing at a time, so that an older answer never follows a newer. */
  #read(): void {
    if (this.#reading) return;
    const due = [...this.#books].filter(([, book]) => book.stale);
    if (due.length === 0) return;
    this.#reading = true;
    for (const [, book] of due) book.stale = false;
    const shelves = due.map(([space]) => shelfOf.zoneEdits(space));
    this.#host.list(shelves, (rows) => {
      due.forEach(([, book], index) => {
        book.stale ||= !rows;
        const spent = rows ? book.update(rows.filter(({ shelf }) => shelf === shelves[index])) : [];
        const changes = spent.map(removeRow);
        if (changes.length > 0) this.#host.commit(changes, () => {});
      });
      this.version++;
      this.#reading = false;
      const waiting = this.#waiting;
      this.#waiting = waiting.filter(({ book }) => rows && !book.loaded);
      for (const { book, done } of waiting) if (book.loaded || !rows) done(book.loaded ? book : null);
      if (this.#waiting.length > 0) this.#read();
    });
  }
}
