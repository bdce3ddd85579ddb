import { WATCHED } from "../protocol/wire/constants.ts";
import type { Plain } from "../schema/field.ts";
import type { TypeDecoder } from "./decoders.ts";
import { Listeners } from "./listeners.ts";
import { applyFields, type FieldHolder, type FrameChanges, setType } from "./view.ts";

/** The object that a game holds. */
export interface WatchedItem {
  readonly id: string;
  readonly type: string;
  readonly state: Plain;
}

interface Decoded extends FieldHolder {
  readonly shown: WatchedItem;
}

/** Decodes the watched section of state frames. */
export class WatchedItems {
  readonly items = new Map<string, WatchedItem>();
  readonly appeared = new Listeners<[WatchedItem]>();
  readonly changed = new Listeners<[WatchedItem, string[]]>();
  readonly gone = new Listeners<[WatchedItem]>();
  readonly #byNumber = new Map<number, Decoded>();
  /** By id, those of an earlier connection that the present one has yet to send. They keep their objects. */
  readonly #stale = new Map<string, Decoded>();

  /** For a new character or another world. */
  clear(): void {
    const lost = [...this.items.values()];
    for (const map of [this.items, this.#byNumber, this.#stale]) map.clear();
    for (const item of lost) this.gone.call(item);
  }

  /** Gives the function that tells the game, once the whole frame is applied. */
  read({ watched: from, zones }: FrameChanges, types: readonly TypeDecoder[]): () => void {
    const calls: (() => void)[] = [];
    const remove = ({ shown }: Decoded): void => {
      if (this.items.delete(shown.id)) calls.push(() => this.gone.call(shown));
    };
    let isLoaded = zones?.first === true;
    if (isLoaded) {
      for (const known of this.#byNumber.values()) this.#stale.set(known.shown.id, known);
      this.#byNumber.clear();
    }
    while (from && !from.done) {
      const kind = from.u8();
      if (kind >= WATCHED.loading) {
        isLoaded = kind === WATCHED.loaded;
        continue;
      }
      const number = from.uint();
      let known = this.#byNumber.get(number);
      if (kind === WATCHED.remove) {
        remove(known!);
        this.#byNumber.delete(number);
        continue;
      }
      if (kind === WATCHED.whole) {
        const [type, id] = [types[from.uint()]!, from.string()];
        known ??= this.#stale.get(id);
        known ??= { shown: { id, type: type.name, state: {} }, type, containers: [], hidden: {} };
        setType(known, type);
        this.#stale.delete(id);
        this.#byNumber.set(number, known);
      }
      const { shown } = known!;
      const names = applyFields(from, known!);
      if (known!.type.isHidden) continue;
      if (!this.items.has(shown.id)) calls.push(() => this.appeared.call(shown));
      else if (names.length > 0) calls.push(() => this.changed.call(shown, names));
      this.items.set(shown.id, shown);
    }
    if (isLoaded) {
      this.#stale.forEach(remove);
      this.#stale.clear();
    }
    return () => {
      for (const call of calls) call();
    };
  }
}
