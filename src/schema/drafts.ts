// A draft looks like a private copy of a value, but costs only as much as the parts of it that are used. A record's draft
// is a shallow copy. The draft of a list or a map is a proxy that keeps its changes apart from its base.

import { type Codec, narrow, type Plain } from "./field.ts";

/** A draft's base is changed in place later, so the draft must not be used once `checkRunning` throws. */
export interface DraftScope {
  checkRunning(): void;
}

const DRAFT = Symbol("draft");
/** How Node's `console.log` is told what to show. */
const INSPECT = Symbol.for("nodejs.util.inspect.custom");

export function createDraft<T>(codec: Codec<T>, base: T, scope: DraftScope): T {
  if (codec.containers) {
    const record = { ...base } as Plain;
    for (const member of codec.containers) record[member.name] = createDraft(member.codec, record[member.name], scope);
    return record as T;
  }
  if (base !== null && (codec.inner || codec.variants)) return createDraft(narrow(codec, base)!, base, scope) as T;
  if (!codec.item) return base;
  if (Array.isArray(base)) return new Proxy(LIST_TARGET, new ListDraft(codec.item, base, scope)) as T;
  return new Proxy(new MapDraft(codec.item, base as Map<string, unknown>, scope), MAP_HANDLER) as T;
}

/** What is behind the proxy of a list or a map. Undefined for any other value. */
export function draftBehind(value: unknown): ListDraft | MapDraft | undefined {
  return (value as { [DRAFT]?: ListDraft | MapDraft } | null | undefined)?.[DRAFT];
}

/** A copy of the arrays, maps and plain objects in any value, with no draft left in it. `structuredClone` refuses drafts. */
export function withoutDrafts(value: unknown, copies = new Map<unknown, unknown>()): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  if (value instanceof Map) {
    const copy = new Map();
    copies.set(value, copy);
    for (const [key, item] of value) copy.set(key, withoutDrafts(item, copies));
    return copy;
  }
  if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) return value;
  const copy = (Array.isArray(value) ? [...value] : { ...value }) as Plain;
  copies.set(value, copy);
  for (const key of Object.keys(copy)) copy[key] = withoutDrafts(copy[key], copies);
  return copy;
}

/** A proxy counts as an array only if its target is one. No trap lets anything reach this target. */
const LIST_TARGET = Object.defineProperty([], INSPECT, {
  configurable: true,
  value(this: unknown[]): unknown[] {
    return [...this];
  },
});

function indexOf(key: string | symbol): number {
  const index = typeof key === "string" ? Number(key) : Number.NaN;
  return Number.isInteger(index) ? index : -1;
}

/** The handler of a list's proxy. */
export class ListDraft implements ProxyHandler<unknown[]> {
  readonly base: readonly unknown[];
  /** By index, the drafts of the items that have been read. It is used until `items` is made. */
  drafts: Map<number, unknown> | null = null;
  /** The whole list, made by the first write. An item that has not been read is still that of the base. */
  items: unknown[] | null = null;
  readonly #item: Codec<unknown>;
  readonly #scope: DraftScope;
  /** The objects in `items` that do not belong to the base, and so may be handed out. */
  #own: Set<unknown> | null = null;

  constructor(item: Codec<unknown>, base: readonly unknown[], scope: DraftScope) {
    this.base = base;
    this.#item = item;
    this.#scope = scope;
  }

  get isUsed(): boolean {
    return this.items !== null || this.drafts !== null;
  }

  get(_: unknown[], key: string | symbol): unknown {
    if (key === DRAFT) return this;
    const items = this.#readable();
    const index = indexOf(key);
    if (index >= 0) return this.#itemAt(items, index);
    // The array's own versions of these three would move each later item through the proxy, and so draft them all.
    if (key === "splice") return (...args: [number, number, ...unknown[]]) => this.#splice(args);
    if (key === "shift") return () => this.#splice([0, 1])[0];
    if (key !== "unshift") return Reflect.get(items, key);
    return (...inserted: unknown[]) => {
      this.#splice([0, 0, ...inserted]);
      return this.items!.length;
    };
  }

  set(_: unknown[], key: string | symbol, value: unknown): boolean {
    const items = this.#writable();
    this.#own!.add(value);
    return Reflect.set(items, key, value);
  }

  defineProperty(target: unknown[], key: string | symbol, { value }: PropertyDescriptor): boolean {
    return this.set(target, key, value);
  }

  deleteProperty(_: unknown[], key: string | symbol): boolean {
    return Reflect.deleteProperty(this.#writable(), key);
  }

  has(_: unknown[], key: string | symbol): boolean {
    return key in this.#readable();
  }

  ownKeys(): (string | symbol)[] {
    return Reflect.ownKeys(this.#readable());
  }

  getOwnPropertyDescriptor(target: unknown[], key: string | symbol): PropertyDescriptor | undefined {
    const descriptor = Reflect.getOwnPropertyDescriptor(this.#readable(), key);
    return descriptor && { ...descriptor, value: this.get(target, key) };
  }

  preventExtensions(): boolean {
    return false;
  }

  setPrototypeOf(): boolean {
    return false;
  }

  #readable(): readonly unknown[] {
    this.#scope.checkRunning();
    return this.items ?? this.base;
  }

  #writable(): unknown[] {
    this.#scope.checkRunning();
    if (this.items) return this.items;
    this.items = this.base.slice();
    this.#own = new Set(this.drafts?.values());
    for (const [index, draft] of this.drafts ?? []) this.items[index] = draft;
    return this.items;
  }

  #itemAt(items: readonly unknown[], index: number): unknown {
    const item = items[index];
    if (typeof item !== "object" || item === null) return item;
    if (this.items) {
      this.items[index] = this.#owned(item);
      return this.items[index];
    }
    this.drafts ??= new Map();
    if (!this.drafts.has(index)) this.drafts.set(index, createDraft(this.#item, item, this.#scope));
    return this.drafts.get(index);
  }

  #owned(item: unknown): unknown {
    if (typeof item !== "object" || item === null || this.#own!.has(item)) return item;
    const draft = createDraft(this.#item, item, this.#scope);
    this.#own!.add(draft);
    return draft;
  }

  #splice(args: [number, number, ...unknown[]]): unknown[] {
    const items = this.#writable();
    for (const inserted of args.slice(2)) this.#own!.add(inserted);
    return items.splice(...args).map((removed) => this.#owned(removed));
  }
}

/** The target of a map's proxy. Without the proxy, `structuredClone` would silently give an empty object. */
export class MapDraft {
  readonly base: ReadonlyMap<string, unknown>;
  /** The drafts and new values of keys that keep their place in the base. */
  changed: Map<string, unknown> | null = null;
  /** The keys of the base that have lost their place. */
  deleted: Set<string> | null = null;
  /** The entries that come after those of the base. */
  added: Map<string, unknown> | null = null;
  readonly scope: DraftScope;
  readonly #item: Codec<unknown>;

  constructor(item: Codec<unknown>, base: ReadonlyMap<string, unknown>, scope: DraftScope) {
    this.base = base;
    this.scope = scope;
    this.#item = item;
  }

  get isUsed(): boolean {
    return this.changed !== null || this.deleted !== null || this.added !== null;
  }

  get size(): number {
    return this.base.size - (this.deleted?.size ?? 0) + (this.added?.size ?? 0);
  }

  has(key: string): boolean {
    return this.#isInPlace(key) || (this.added?.has(key) ?? false);
  }

  get(key: string): unknown {
    if (!this.#isInPlace(key)) return this.added?.get(key);
    if (this.changed?.has(key)) return this.changed.get(key);
    const item = this.base.get(key);
    if (typeof item !== "object" || item === null) return item;
    const draft = createDraft(this.#item, item, this.scope);
    this.set(key, draft);
    return draft;
  }

  set(key: string, value: unknown): this {
    if (this.#isInPlace(key)) this.changed = (this.changed ?? new Map()).set(key, value);
    else this.added = (this.added ?? new Map()).set(key, value);
    return this;
  }

  delete(key: string): boolean {
    if (!this.#isInPlace(key)) return this.added?.delete(key) ?? false;
    this.changed?.delete(key);
    this.deleted = (this.deleted ?? new Set<string>()).add(key);
    return true;
  }

  clear(): void {
    for (const key of this.keys()) this.delete(key);
  }

  *keys(): IterableIterator<string> {
    for (const key of this.base.keys()) if (!this.deleted?.has(key)) yield key;
    yield* this.added?.keys() ?? [];
  }

  *values(): IterableIterator<unknown> {
    for (const key of this.keys()) yield this.get(key);
  }

  *entries(): IterableIterator<[string, unknown]> {
    for (const key of this.keys()) yield [key, this.get(key)];
  }

  [Symbol.iterator](): IterableIterator<[string, unknown]> {
    return this.entries();
  }

  forEach(visit: (value: unknown, key: string, map: this) => void, thisArgument?: unknown): void {
    for (const key of this.keys()) visit.call(thisArgument, this.get(key), key, this);
  }

  [INSPECT](): Map<string, unknown> {
    return new Map(this);
  }

  #isInPlace(key: string): boolean {
    return this.base.has(key) && !this.deleted?.has(key);
  }
}

const MAP_HANDLER: ProxyHandler<MapDraft> = {
  get(draft, key, proxy) {
    if (key === DRAFT) return draft;
    draft.scope.checkRunning();
    // Game code gets only the proxy, and only what a Map has.
    if (key === "set") return (name: string, value: unknown) => draft.set(name, value) && proxy;
    if (key === "forEach") return MapDraft.prototype.forEach;
    if (key === "constructor") return Map;
    if (!(key in Map.prototype)) return undefined;
    const member = Reflect.get(key in draft ? draft : Map.prototype, key);
    return typeof member === "function" ? member.bind(draft) : member;
  },
  getPrototypeOf: () => Map.prototype,
  set: () => false,
  ownKeys: () => [],
};
