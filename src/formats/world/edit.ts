import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { InputError, quote } from "../../base/errors.ts";
import { choices } from "../../base/options.ts";
import type { Conventions, Features, MapSet, Properties } from "../../space/map.ts";
import { checkProperties } from "../../space/options.ts";
import { extensionOf, readBytes, refuse, shown } from "../files.ts";
import { formatOf, readMaps } from "../index.ts";
import { spaceName } from "../names.ts";
import { type EntryFields, fieldsOf, pathFrom, withoutDefaults } from "./entries.ts";
import { referenceTo } from "./lists.ts";
import { printYaml } from "./print.ts";
import { type Provenance, type WorldMaps, WorldReader } from "./read.ts";
import { saveAtomically } from "./save.ts";
import { ITEMS, LISTS, type List, VERSION } from "./schema.ts";
import { Source } from "./source.ts";
import type { Item } from "./space.ts";
import { change } from "./splice.ts";
import { type DocumentPath, validate, valueAt } from "./validate.ts";

/** An item as a map has it, or as a world file would, without the keys that have defaults. */
type Value<L extends List> = Item<L> | Omit<z.input<(typeof ITEMS)[L]>, "replaces">;

/** An `index` is into the space's list as it was opened, whatever other edits come with this one. */
export type Edit = {
  [L in List]: { readonly space: string; readonly list: L } & (
    | { readonly action: "add"; readonly value: Value<L> }
    | { readonly action: "replace"; readonly index: number; readonly value: Value<L> }
    | { readonly action: "remove"; readonly index: number }
  );
}[List];

export interface OpenedWorld extends MapSet {
  /** Where edits go. It may not exist yet. */
  readonly file: string;
  /** It changes with that file's text, and with what its included maps put in the lists. */
  readonly version: string;
}

export interface EditOptions {
  /** Those of the space's options, which decide what an included map puts in the lists. */
  readonly conventions?: Conventions;
  /** Maps the sound URLs of a running world back to their files, for values that were copied from the running world. */
  readonly sounds?: ReadonlyMap<string, string>;
  /** Called with the result before it is saved. It may throw to refuse the save. */
  readonly check?: (result: OpenedWorld) => void;
  /** Gives the result without saving it. */
  readonly dryRun?: boolean;
}

/** Thrown if somebody else has changed the world, so that the edits' indexes may now refer to other items. */
export class StaleEdits extends InputError {}

/** Where a map's edits are kept: in a world file itself, and for `office.tmj` in `office.tmj.yaml`. */
export function editsFileOf(map: string): string {
  const file = path.resolve(map);
  return formatOf(file) === "world" ? file : `${file}.yaml`;
}

/** A map of any format, with the edits that have been saved for it. */
export function openWorld(map: string, conventions?: Conventions): OpenedWorld {
  const source = sourceOf(map);
  return opened(source, read(source, conventions));
}

/** Applies all of the edits or, with an `InputError`, none. `version` is that of the world in which they were made. */
export function editWorld(
  map: string,
  version: string,
  edits: readonly Edit[],
  options: EditOptions = {},
): OpenedWorld {
  const original = sourceOf(map);
  const { file } = original;
  const stale = (): never => {
    throw new StaleEdits(`${shown(file)}: it, or a map that it includes, has changed since it was read`);
  };
  const before = read(original, options.conventions);
  if (opened(original, before).version !== version) stale();
  checkEdits(file, before, edits);

  // A removal moves what follows it in the file, so removals go last, and from the end.
  const rank = (edit: Edit): number => {
    return edit.action === "remove" ? 1 / (1 + (originOf(before, edit).own ?? 0)) : 0;
  };
  let source = original;
  for (const edit of edits.toSorted((a, b) => rank(a) - rank(b))) source = apply(source, before, edit, options);
  const after = opened(source, read(source, options.conventions));
  options.check?.(after);
  if (options.dryRun || source.text === original.text) return after;
  if (sourceOf(map).text !== original.text) stale();
  const mark = existsSync(file) && readBytes(file).toString("utf8", 0, 3) === "\ufeff" ? "\ufeff" : "";
  saveAtomically(file, mark + source.text);
  return after;
}

function sourceOf(map: string): Source {
  const [imported, file] = [path.resolve(map), editsFileOf(map)];
  if (imported === file || existsSync(file)) return Source.read(file);
  const space = printYaml(spaceName(imported, []).slice(0, 80));
  const include = printYaml({ include: pathFrom(file, imported) });
  return new Source(file, `marchland: ${VERSION}\nspaces:\n  ${space}:\n    ${include}\n`);
}

function read(source: Source, conventions?: Conventions): WorldMaps {
  return new WorldReader({ formatOf, readMaps }).read(source, conventions);
}

function opened({ file, text }: Source, { maps, warnings }: MapSet): OpenedWorld {
  const lists = maps.map((map) => [map.name, ...LISTS.map((list) => map[list])]);
  const version = createHash("sha256").update(text).update(JSON.stringify(lists)).digest("hex");
  return { file, version, maps, warnings };
}

function itemsOf({ maps }: MapSet, { space, list }: Edit): readonly Item<List>[] {
  return maps.find(({ name }) => name === space)![list] ?? [];
}

function originOf(world: WorldMaps, edit: Edit & { index: number }): { own?: number; included?: number } {
  const provenance = world.provenances.get(edit.space)!;
  return provenance.declared ? provenance.origins[edit.list][edit.index]! : { included: edit.index };
}

/** Edits come from a browser, so validate everything about them. */
function checkEdits(file: string, world: WorldMaps, edits: readonly Edit[]): void {
  if (!Array.isArray(edits as unknown)) refuse(shown(file), `edits must be a list, not ${quote(edits)}`);
  const touched = new Set<string>();
  for (const [number, edit] of edits.entries()) {
    const fail = (cause: string): never => refuse(`${shown(file)}, edit ${number + 1}`, cause);
    const among = (what: string, value: string, known: readonly string[]): unknown =>
      known.includes(value) || fail(`there is no ${what} ${quote(value)}; ${choices(known)}`);
    among("action", edit?.action, ["add", "replace", "remove"]);
    among("space", edit.space, [...world.provenances.keys()]);
    among("list", edit.list, LISTS);
    if (edit.action !== "add") {
      const { length } = itemsOf(world, edit);
      const what = `index ${quote(edit.index)} of the ${length} ${edit.list} of the space ${quote(edit.space)}`;
      if (!Number.isInteger(edit.index) || edit.index < 0 || edit.index >= length) fail(`there is no ${what}`);
      if (touched.has(`${edit.space}#${edit.list}#${edit.index}`)) fail(`an earlier edit has changed ${what}`);
      touched.add(`${edit.space}#${edit.list}#${edit.index}`);
    }
    if (edit.action === "remove") continue;
    validate<unknown>(ITEMS[edit.list], edit.value ?? null, (_, cause) =>
      fail(cause.replace(/^the file/, "the value")),
    );
    if ("replaces" in edit.value) fail('the value cannot have "replaces"');
    checkProperties((valueAt(edit.value, ["properties"]) ?? {}) as Properties);
  }
}

function apply(given: Source, world: WorldMaps, edit: Edit, { sounds }: EditOptions): Source {
  const { file } = given;
  const provenance = world.provenances.get(edit.space)!;
  const space = ["spaces", edit.space];
  const list = [...space, edit.list];
  const isNew = !provenance.declared && valueAt(given.data, space) === undefined;
  const source = isNew ? change(given, space, { include: includeOf(file, provenance) }) : given;
  const append = (to: Source, at: DocumentPath, value: unknown): Source =>
    change(to, [...at, (valueAt(to.data, at) as unknown[] | undefined)?.length ?? 0], value);

  const fields = edit.action === "remove" ? {} : fieldsOf(file, withFiles(edit.value, sounds));
  if (edit.action === "add") return append(source, list, withoutDefaults(edit.list, fields));
  const { own, included } = originOf(world, edit);
  const theirs = provenance.declared ? (provenance.base[edit.list] ?? []) : itemsOf(world, edit);
  const reference = included === undefined ? undefined : referenceTo(theirs, included);
  if (edit.action === "remove") {
    const without = own === undefined ? source : change(source, [...list, own], undefined);
    return reference === undefined ? without : append(without, [...space, "remove", edit.list], reference);
  }

  const loaded = fieldsOf(file, itemsOf(world, edit)[edit.index]!);
  if (isDeepStrictEqual(loaded, fields)) return given;
  if (own === undefined) return append(source, list, { replaces: reference, ...withoutDefaults(edit.list, fields) });
  // Unchanged fields keep the form that their author wrote, such as a rectangle or an explicit default.
  const written = Object.entries(valueAt(source.data, [...list, own]) as EntryFields);
  const kept = written.filter(([key]) => key === "replaces" || isDeepStrictEqual(loaded[key], fields[key]));
  return change(source, [...list, own], { ...withoutDefaults(edit.list, fields), ...Object.fromEntries(kept) });
}

/** A space that only doors lead to is named by its own file, unless it would be another space when read alone. */
function includeOf(from: string, { include: { file, set, map } }: Provenance & { declared: false }): unknown {
  const standsAlone = set.maps.every((each) => !each.identities && extensionOf(each.file) !== ".world");
  return standsAlone ? pathFrom(from, map.file) : { file: pathFrom(from, file), space: map.name };
}

function withFiles(value: object, files: EditOptions["sounds"]): object {
  const features = valueAt(value, ["features"]) as Features | undefined;
  const sounds = features?.sounds?.map((sound) => ({ ...sound, url: files?.get(sound.url) ?? sound.url }));
  return sounds ? { ...value, features: { ...features, sounds } } : value;
}
