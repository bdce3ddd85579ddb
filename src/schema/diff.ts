import { quote } from "../base/errors.ts";
import { checkWithin, mapKey } from "./containers.ts";
import { draftBehind, ListDraft, type MapDraft } from "./drafts.ts";
import { BadValue, type Codec, narrow, type Plain, sameValue } from "./field.ts";
import type { EntryEdit, FieldEdit, ItemEdit, Patch } from "./patch.ts";

/** How far ahead a list's diff looks for the next item that both lists have. */
const LOOKAHEAD = 32;
/** Each splice moves the rest of the list, so the part of a list that needs more splices is replaced in one. */
const MAX_SPLICES = 256;

/**
 * The patch that turns a checked value into `next`, or undefined if they are equal. `next` may be anything, and this throws
 * the same `BadValue` as a check would. Of a draft of `base`, it visits only the parts that have been used.
 */
export function diff(codec: Codec<unknown>, base: unknown, next: unknown): Patch | undefined {
  if (base === next) return undefined;
  if (typeof base === "object" && base !== null && typeof next === "object" && next !== null) {
    if (codec.inner) return diff(codec.inner, base, next);
    if (codec.variants) return diffUnion(codec, base as Plain, next as Plain);
    if (Array.isArray(next) ? Array.isArray(base) : next instanceof Map && base instanceof Map) {
      return diffCollection(codec, base, next as unknown[] | Map<string, unknown>);
    }
    if (codec.members && !Array.isArray(next) && !(next instanceof Map)) return diffRecord(codec, base, next);
  }
  const value = codec.check(next);
  return value === base ? undefined : { set: value };
}

export function diffWithin(
  codec: Codec<unknown>,
  base: unknown,
  next: unknown,
  step: string | number,
): Patch | undefined {
  try {
    return diff(codec, base, next);
  } catch (error) {
    throw BadValue.within(error, step);
  }
}

/** Throws if a record has a key that is not one of its fields. */
export function checkKnownFields(codec: Codec<unknown>, record: object): void {
  let index = 0;
  for (const name in record) {
    if (name !== codec.members![index++]?.name && !Object.hasOwn(codec.fields!, name)) codec.check(record);
  }
}

function diffRecord(codec: Codec<unknown>, base: object, next: object): Patch | undefined {
  let fields: FieldEdit[] | undefined;
  checkKnownFields(codec, next);
  for (const member of codec.members!) {
    const { name } = member;
    const [was, given] = [(base as Plain)[name], (next as Plain)[name]];
    const edit =
      was !== given && diffWithin(member.codec, was, given === undefined ? member.codec.initial() : given, name);
    if (!edit) continue;
    fields ??= [];
    fields.push([name, edit]);
  }
  return fields && { fields };
}

function diffUnion(codec: Codec<unknown>, base: Plain, next: Plain): Patch | undefined {
  const tag = codec.tag!;
  if (base[tag] !== next[tag]) return { set: codec.check(next) };
  const patch = diff(narrow(codec, base)!, base, next);
  return patch && { ...patch, variant: { [tag]: base[tag] } };
}

function diffCollection(
  codec: Codec<unknown>,
  base: object,
  next: unknown[] | Map<string, unknown>,
): Patch | undefined {
  const found = draftBehind(next);
  const draft = found?.base === base ? found : undefined;
  if (draft && !draft.isUsed) return undefined;
  const size = Array.isArray(next) ? next.length : next.size;
  if (size > (codec.descriptor as { max: number }).max) codec.check(next);
  const item = codec.item!;
  if (Array.isArray(next)) {
    const items = draft instanceof ListDraft ? diffListDraft(item, draft) : diffList(item, base as unknown[], next);
    return items.length === 0 ? undefined : { items };
  }
  const entries = draft ? diffMapDraft(item, draft as MapDraft) : diffMap(item, base as Map<string, unknown>, next);
  if (entries.length <= size) return entries.length === 0 ? undefined : { entries };
  const value = codec.check(next);
  return sameValue(base, value) ? undefined : { set: value };
}

function diffListDraft(item: Codec<unknown>, { base, items, drafts }: ListDraft): ItemEdit[] {
  if (items) return diffList(item, base, items);
  const edits: ItemEdit[] = [];
  for (const [index, draft] of drafts!) {
    const edit = diffWithin(item, base[index], draft, index);
    if (edit) edits.push([index, edit]);
  }
  return edits;
}

/** A greedy diff: at each difference, it looks for the shortest run of replaced, deleted or inserted items. */
function diffList(item: Codec<unknown>, base: readonly unknown[], next: readonly unknown[]): ItemEdit[] {
  const edits: ItemEdit[] = [];
  const matches = (from: number, to: number): boolean => base[from] === next[to] || sameValue(base[from], next[to]);
  let [from, to, baseEnd, nextEnd] = [0, 0, base.length, next.length];
  while (from < baseEnd && to < nextEnd && matches(from, to)) to = ++from;
  while (from < baseEnd && to < nextEnd && matches(baseEnd - 1, nextEnd - 1)) {
    baseEnd--;
    nextEnd--;
  }
  const resumesAt = (deleted: number, inserted: number): boolean =>
    from + deleted < baseEnd && to + inserted < nextEnd && matches(from + deleted, to + inserted);
  const findRun = (): [deleted: number, inserted: number] | undefined => {
    for (let length = 1; length <= LOOKAHEAD; length++) {
      if (resumesAt(length, length)) return [length, length];
      if (resumesAt(length, 0)) return [length, 0];
      if (resumesAt(0, length)) return [0, length];
    }
    return undefined;
  };
  let splices = 0;
  while (from < baseEnd || to < nextEnd) {
    if (resumesAt(0, 0)) {
      from++;
      to++;
      continue;
    }
    const [deleted, inserted] = (splices < MAX_SPLICES && findRun()) || [baseEnd - from, nextEnd - to];
    if (deleted === inserted) {
      for (let step = 0; step < deleted; step++) {
        const edit = diffWithin(item, base[from + step], next[to + step], to + step);
        if (edit) edits.push([to + step, edit]);
      }
    } else {
      const values = Array.from({ length: inserted }, (_, step) => checkWithin(item, next[to + step], to + step));
      edits.push([to, deleted, values]);
      splices++;
    }
    from += deleted;
    to += inserted;
  }
  return edits;
}

function diffMapDraft(item: Codec<unknown>, { base, changed, deleted, added }: MapDraft): EntryEdit[] {
  const edits: EntryEdit[] = [];
  for (const [key, value] of changed ?? []) pushChange(edits, item, key, base.get(key), value);
  for (const key of deleted ?? []) edits.push([key, null]);
  for (const [key, value] of added ?? []) edits.push(addition(item, key, value));
  return edits;
}

/** The order of a map counts, so an entry that is out of its old order is deleted and added again. */
function diffMap(item: Codec<unknown>, base: Map<string, unknown>, next: Map<string, unknown>): EntryEdit[] {
  const edits: EntryEdit[] = [];
  const entries = [...next];
  let kept = 0;
  for (const [key, was] of base) {
    if (entries[kept]?.[0] === key) pushChange(edits, item, key, was, entries[kept++]![1]);
    else edits.push([key, null]);
  }
  for (const [key, value] of entries.slice(kept)) edits.push(addition(item, key, value));
  return edits;
}

function pushChange(edits: EntryEdit[], item: Codec<unknown>, key: string, was: unknown, value: unknown): void {
  try {
    const edit = diff(item, was, value);
    if (edit) edits.push([key, edit]);
  } catch (error) {
    throw BadValue.within(error, quote(key));
  }
}

function addition(item: Codec<unknown>, key: string, value: unknown): EntryEdit {
  return [checkWithin(mapKey, key, "key"), { set: checkWithin(item, value, quote(key)) }];
}
