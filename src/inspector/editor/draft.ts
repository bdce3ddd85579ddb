import type { Point } from "../../geometry/shapes.ts";
import type { ListName, MapEdit, MapPlace } from "../../protocol/wire/inspector.ts";

const UNDO_STEPS = 200;

type Places = ReadonlyMap<string, MapPlace>;

/** One step of the history. Null means that the place does not exist. */
interface UndoStep {
  readonly key: string;
  readonly before: MapPlace | null;
  readonly after: MapPlace | null;
}

export function listOf({ kind, value }: MapPlace): ListName {
  if (kind === "door" && "center" in value) return "sphericalDoors";
  return kind === "boundary" ? "boundaries" : `${kind}s`;
}

const sorted = (_key: string, part: unknown): unknown =>
  typeof part === "object" && part && !Array.isArray(part)
    ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
    : part;

const same = (a: MapPlace | null | undefined, b: typeof a): boolean =>
  a === b || JSON.stringify(a?.value, sorted) === JSON.stringify(b?.value, sorted);

const byKey = (places: readonly MapPlace[]): Places => new Map(places.map((place) => [place.key, place]));

const differing = (a: Places, b: Places): string[] =>
  [...new Set([...a.keys(), ...b.keys()])].filter((key) => !same(a.get(key), b.get(key)));

/** The unsaved changes to one space, with undo and redo, on top of the places in its file. */
export class Draft {
  /** The corners of the polygon that is being drawn. */
  readonly corners: Point[] = [];
  #base: Places = new Map();
  /** The new value of each changed place, by key, or null if the place is deleted. */
  #changes = new Map<string, MapPlace | null>();
  #past: UndoStep[] = [];
  #future: UndoStep[] = [];
  /** The keys of places that were changed both here and in the file. */
  readonly #conflicts = new Set<string>();
  /** A save that has not been seen in the file yet: the places as they were sent, and as the file will have them. */
  #saving: { readonly sent: Places; readonly expected: Places; readonly keys: readonly string[] } | null = null;
  #gesture: object | null = null;
  #added = 0;

  /** Each list is in the order that the file will have after a save. */
  get places(): MapPlace[] {
    return [...new Map([...this.#base, ...this.#changes]).values()].filter((place) => place !== null);
  }

  /** The places in the file. */
  get saved(): MapPlace[] {
    return [...this.#base.values()];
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

  /** The names of the places whose change in the file a save would overwrite. */
  get conflicts(): string[] {
    const both = this.#changed.filter(([key]) => this.#conflicts.has(key));
    return both.map(([key, place]) => (place ?? this.#base.get(key)!).value.name || "(no name)");
  }

  get #changed(): [string, MapPlace | null][] {
    return [...this.#changes].filter(([key, place]) => !same(place, this.#base.get(key)));
  }

  /** Returns a key for a new place. It cannot clash with the key of a place in the file. */
  newKey(): string {
    return `new ${++this.#added}`;
  }

  /** Records a change. Consecutive changes to one place with the same `gesture` are undone together. */
  put(key: string, place: MapPlace | null, gesture: object = {}): void {
    const continues = gesture === this.#gesture && this.#past.at(-1)?.key === key;
    const before = continues ? this.#past.pop()!.before : this.#current(key);
    this.#past = [...this.#past, { key, before, after: place }].slice(-UNDO_STEPS);
    [this.#gesture, this.#future] = [gesture, []];
    this.#changes.set(key, place);
  }

  undo(): void {
    this.#step(this.#past, this.#future, "before");
  }

  redo(): void {
    this.#step(this.#future, this.#past, "after");
  }

  /**
   * Call this before a save is sent, with the places that the file will then have. `rebase` recognises them, so the
   * changes count as saved even if the reply is lost.
   */
  expectSave(places: readonly MapPlace[]): void {
    const expected = byKey(places);
    this.#saving = { sent: byKey(this.places), expected, keys: differing(this.#base, expected) };
  }

  /** Reapplies the changes on top of the file's current places. Returns the new key of each place that was saved. */
  rebase(places: readonly MapPlace[]): ReadonlyMap<string, string> {
    const [next, saving] = [byKey(places), this.#saving];
    const hasLanded = saving?.keys.every((key) => same(saving.expected.get(key), next.get(key)));
    const newKeys = saving && hasLanded ? this.#markSaved(saving.sent, saving.expected) : new Map();
    const outside = new Set(differing(this.#base, next));
    // Drop changes that were reverted, so that they do not hide the file's new values.
    this.#changes = new Map(this.#changed);
    this.#base = next;
    // These steps lead between values that the file no longer has, so taking one would overwrite the file's change.
    this.#past = this.#past.filter(({ key }) => !outside.has(key));
    this.#future = this.#future.filter(({ key }) => !outside.has(key));
    for (const [key, after] of this.#changed.filter(([key]) => outside.has(key))) {
      this.#conflicts.add(key);
      this.#past.push({ key, before: next.get(key) ?? null, after });
    }
    return newKeys;
  }

  /** The edits that a save sends, each with the key of its place. */
  changes(): { key: string; change: MapEdit }[] {
    return this.#changed.map(([key, place]) => {
      const old = this.#base.get(key);
      if (!old) return { key, change: { action: "add", list: listOf(place!), value: place!.value } };
      const list = listOf(old);
      const index = this.saved.filter((each) => listOf(each) === list).indexOf(old);
      if (!place) return { key, change: { action: "remove", list, index } };
      return { key, change: { action: "replace", list, index, value: place.value } };
    });
  }

  #current(key: string): MapPlace | null {
    return (this.#changes.has(key) ? this.#changes : this.#base).get(key) ?? null;
  }

  /** A key holds its place's name, so a save changes keys. The history and any later changes move to the new keys. */
  #markSaved(sent: Places, saved: Places): Map<string, string> {
    const inOrder = (places: Places): MapPlace[] =>
      [...places.values()].sort((a, b) => listOf(a).localeCompare(listOf(b)));
    const results = inOrder(saved);
    const newKeys = new Map(inOrder(sent).map(({ key }, index) => [key, results[index]?.key ?? this.newKey()]));
    const keyOf = (old: string): string => {
      // A deleted place's key may now belong to its namesake.
      if (!newKeys.has(old)) newKeys.set(old, this.newKey());
      return newKeys.get(old)!;
    };
    const moved = (place: MapPlace | null): MapPlace | null => place && { ...place, key: keyOf(place.key) };
    const movedStep = ({ key, before, after }: UndoStep): UndoStep => ({
      key: keyOf(key),
      before: moved(before),
      after: moved(after),
    });
    const later = differing(sent, byKey(this.places));
    this.#changes = new Map(later.map((key) => [keyOf(key), moved(this.#current(key))]));
    [this.#past, this.#future] = [this.#past.map(movedStep), this.#future.map(movedStep)];
    [this.#base, this.#saving, this.#gesture] = [saved, null, null];
    this.#conflicts.clear();
    return newKeys;
  }

  #step(from: UndoStep[], to: UndoStep[], side: "before" | "after"): void {
    const step = from.pop();
    if (!step) return;
    to.push(step);
    this.#changes.set(step.key, step[side]);
    this.#gesture = null;
  }
}
