import type { ListName, MapEdit, MapPlace } from "../protocol/wire/inspector.ts";

const UNDO_STEPS = 200;

/** The new value of each changed place, by key, or null if the place is deleted. */
type Changes = ReadonlyMap<string, MapPlace | null>;

function listOf({ kind, value }: MapPlace): ListName {
  if (kind === "door" && "center" in value) return "sphericalDoors";
  return kind === "boundary" ? "boundaries" : `${kind}s`;
}

const same = (a: MapPlace | null | undefined, b: typeof a): boolean =>
  JSON.stringify(a?.value) === JSON.stringify(b?.value);

/** The unsaved changes to one space, with undo and redo, on top of the places in its file. */
export class Draft {
  #base = new Map<string, MapPlace>();
  #changes: Changes = new Map();
  #past: Changes[] = [];
  #future: Changes[] = [];
  #gesture: object | null = null;
  #added = 0;

  get places(): MapPlace[] {
    return [...new Map([...this.#base, ...this.#changes]).values()].filter((place) => place !== null);
  }

  get size(): number {
    return this.#changed.length;
  }

  get canUndo(): boolean {
    return this.#past.length > 0;
  }

  get canRedo(): boolean {
    return this.#future.length > 0;
  }

  get #changed(): [string, MapPlace | null][] {
    return [...this.#changes].filter(([key, place]) => !same(place, this.#base.get(key)));
  }

  /** Returns a key for a new place. It cannot clash with the key of a place in the file. */
  newKey(): string {
    return `new ${++this.#added}`;
  }

  /** Records a change. Consecutive changes with the same `gesture` are undone together. */
  put(key: string, place: MapPlace | null, gesture: object = {}): void {
    if (gesture !== this.#gesture) this.#past = [...this.#past, this.#changes].slice(-UNDO_STEPS);
    [this.#gesture, this.#future] = [gesture, []];
    this.#changes = new Map(this.#changes).set(key, place);
  }

  undo(): void {
    this.#step(this.#past, this.#future);
  }

  redo(): void {
    this.#step(this.#future, this.#past);
  }

  /**
   * Reapplies the changes on top of the file's current places. Returns the names of places that were changed in both.
   */
  rebase(places: readonly MapPlace[]): string[] {
    const before = this.#base;
    const changed = new Map(this.#changed);
    this.#base = new Map(places.map((place) => [place.key, place]));
    // Drop changes that were reverted, so that they do not hide the file's new values.
    this.#changes = changed;
    return this.#changed.flatMap(([key]) => {
      const old = before.get(key);
      return old && !same(old, this.#base.get(key)) ? old.value.name : [];
    });
  }

  /** The edits that a save sends, each with the key of its place. */
  changes(): { key: string; change: MapEdit }[] {
    return this.#changed.map(([key, place]) => {
      const old = this.#base.get(key);
      if (!old) return { key, change: { action: "add", list: listOf(place!), value: place!.value } };
      const list = listOf(old);
      const index = [...this.#base.values()].filter((each) => listOf(each) === list).indexOf(old);
      if (!place) return { key, change: { action: "remove", list, index } };
      return { key, change: { action: "replace", list, index, value: place.value } };
    });
  }

  #step(from: Changes[], to: Changes[]): void {
    if (from.length === 0) return;
    to.push(this.#changes);
    [this.#changes, this.#gesture] = [from.pop()!, null];
  }
}
