import path from "node:path";
import { quote } from "../../base/errors.ts";
import type { Color, Properties, Property } from "../../space/map.ts";
import { isRemote, refuse, resolveFrom } from "../files.ts";
import { isRecord } from "../json.ts";
import { toFlag, toNumber } from "../values.ts";
import { classNamed, defaultsOf } from "./classes.ts";
import { MAX_NESTING } from "./limits.ts";
import type { NamedObject } from "./model.ts";
import type { TiledNode } from "./node.ts";
import type { Project } from "./project.ts";

const TYPES = ["string", "int", "float", "bool", "color", "file", "object", "class", "list"] as const;

/** What the meaning of a property depends on. */
export interface PropertyScope {
  /** The map's folder, to which the file properties of tilesets, templates and classes are made relative. */
  readonly home: string;
  readonly project: Project;
}

/** Names come from the user, so objects are built by `Object.fromEntries`, to which `__proto__` is an ordinary name. */
export function readProperties(owner: TiledNode, scope: PropertyScope, depth = 0): Properties {
  const dictionary = owner.get("properties");
  if (isRecord(dictionary)) return readDictionary(owner, dictionary, owner.get("propertytypes"), scope, depth);
  const holder = owner.xml ? owner.child("properties") : owner;
  const nodes = [...(holder?.list("properties", "property") ?? [])];
  const plain: [string, Property][] = [];
  const flattened: Properties[] = [];
  for (const node of nodes) {
    const members = depth === 0 ? readShippedClass(node, scope) : null;
    if (members) flattened.push(members);
    else plain.push([node.text("name"), readValue(node, scope, depth)]);
  }
  return overlay([...flattened, Object.fromEntries(plain)]);
}

/** The members of a property whose type is one of Marchland's classes, or null for any other property. */
function readShippedClass(node: TiledNode, scope: PropertyScope): Properties | null {
  const className = classOfValue(node);
  if (!classNamed(className) || node.choice("type", TYPES, "string") !== "class") return null;
  return withClassDefaults(className, readClassValue(node, scope, 1));
}

/** Maps and projects spell this key differently. */
function classOfValue(node: TiledNode): string {
  return node.text("propertytype", "") || node.text("propertyType", "");
}

function readClassValue(node: TiledNode, scope: PropertyScope, depth: number): Properties {
  const className = classOfValue(node);
  // A JSON map does not say what type a member has. The project's word is taken only where the value still fits it.
  const readMember = ([name, value]: [string, unknown]): [string, Property] => {
    const declared = scope.project.member(className, name);
    const isPath = declared?.get("type") === "file" && typeof value === "string";
    const type = isPath ? "file" : classNamed(className)?.[name]?.type;
    const member = { type, propertytype: declared && classOfValue(declared), value };
    return [name, readValue(node.inner(`property ${quote(name)}`, member), scope, depth)];
  };
  const saved = node.xml
    ? readProperties(node, scope, depth)
    : Object.fromEntries(Object.entries(node.child("value")?.values ?? {}).map(readMember));
  return scope.project.withDefaults(className, ["property"], saved, node.place);
}

/** Tiled does not save the members that are left at their defaults. */
export function withClassDefaults(className: string, saved: Properties): Properties {
  const members = classNamed(className);
  return members ? overlay([defaultsOf(members), saved]) : saved;
}

/** A name in a later set hides that name in the earlier ones, whatever its letter case. */
export function overlay(sets: readonly Properties[]): Properties {
  if (sets.length === 1) return sets[0]!;
  const lastSet = new Map(sets.flatMap((set, i) => Object.keys(set).map((name) => [folded(name), i] as const)));
  return Object.fromEntries(
    sets.flatMap((set, i) => Object.entries(set).filter(([name]) => lastSet.get(folded(name)) === i)),
  );
}

export function folded(name: string): string {
  return name.trim().toLowerCase();
}

/** The form of early JSON maps. */
export function readDictionary(
  owner: TiledNode,
  values: object,
  types: unknown,
  scope: PropertyScope,
  depth = 0,
): Properties {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]: [string, unknown]) => {
      const type = isRecord(types) && Object.hasOwn(types, name) ? types[name] : undefined;
      return [name, readValue(owner.inner(`property ${quote(name)}`, { type, value }), scope, depth)];
    }),
  );
}

function readValue(node: TiledNode, scope: PropertyScope, depth: number): Property {
  if (depth > MAX_NESTING) node.fail(`properties are nested more than ${MAX_NESTING} deep`);
  const value = node.get("value") ?? node.xml?.text;
  const type = node.choice("type", TYPES, impliedType(value));
  if (type === "list") return readList(node, scope, depth + 1);
  if (type === "class") return readClassValue(node, scope, depth + 1);
  if (value === undefined) return null;
  if (type === "bool") return toFlag(value, "the value", node.place);
  if (type === "float") return toNumber(value, "the value", node.place);
  if (type === "int" || type === "object") {
    const number = toNumber(value, "the value", node.place);
    if (!Number.isInteger(number)) node.fail(`the value must be a whole number, not ${quote(value)}`);
    return type === "object" && number === 0 ? null : number;
  }
  if (typeof value === "object") node.fail(`the value must be text, not ${quote(value)}`);
  const text = String(value);
  if (type === "color" && text !== "") toColor(text, "the value", node.place);
  if (type !== "file" || text === "" || isRemote(text) || path.dirname(node.file) === scope.home) return text;
  return path.relative(scope.home, resolveFrom(node.file, text)).replaceAll(path.sep, "/");
}

function readList(node: TiledNode, scope: PropertyScope, depth: number): Property[] {
  const items = node.get("value");
  const nodes = Array.isArray(items)
    ? items.map((item, i) => node.inner(`item ${i + 1}`, isRecord(item) && "value" in item ? item : { value: item }))
    : [...node.list("value", "item")];
  return nodes.map((item) => readValue(item, scope, depth));
}

function impliedType(value: unknown): (typeof TYPES)[number] {
  if (typeof value === "number") return "float";
  if (typeof value === "boolean") return "bool";
  if (Array.isArray(value)) return "list";
  return isRecord(value) ? "class" : "string";
}

/** From `#RRGGBB` or `#AARRGGBB`, without the alpha. */
export function toColor(value: unknown, name: string, place: string): Color {
  const digits = typeof value === "string" && /^#?(?:[\da-f]{2})?([\da-f]{6})$/i.exec(value.trim())?.[1];
  if (!digits) refuse(place, `${name} must be a colour such as #ff8800, not ${quote(value)}`);
  const rgb = Number.parseInt(digits, 16);
  return [(rgb >> 16) / 255, ((rgb >> 8) & 255) / 255, (rgb & 255) / 255];
}

/** People type these names by hand, so letter case and stray spaces do not count. */
export function sameName(typed: string, name: string): boolean {
  return folded(typed) === name.toLowerCase();
}

type Owner = Pick<NamedObject, "properties" | "place">;

/** A property that Marchland itself acts on. An empty one counts as not set. */
export function setting({ properties }: Owner, name: string): Property | undefined {
  const key = Object.keys(properties).findLast((typed) => sameName(typed, name));
  const value = key === undefined ? null : properties[key];
  return value === null || (typeof value === "string" && value.trim() === "") ? undefined : value;
}

export function flagSetting(owner: Owner, name: string): boolean | undefined {
  const value = setting(owner, name);
  return value === undefined ? undefined : toFlag(value, name, owner.place);
}

export function numberSetting(owner: Owner, name: string): number | undefined {
  const value = setting(owner, name);
  return value === undefined ? undefined : toNumber(value, name, owner.place);
}

export function textSetting(owner: Owner, name: string): string | undefined {
  const value = setting(owner, name);
  if (value !== undefined && typeof value !== "string")
    refuse(owner.place, `${name} must be text, not ${quote(value)}`);
  return value?.trim();
}
