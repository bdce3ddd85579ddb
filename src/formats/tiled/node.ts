import { quote } from "../../base/errors.ts";
import { readText, refuse, shown } from "../files.ts";
import { isRecord, parseJson } from "../json.ts";
import { toFlag, toNumber } from "../values.ts";
import { parseXml, type XmlElement } from "../xml.ts";

/** An XML element or a JSON object. Tiled names their fields alike, so that one reader serves both. */
export class TiledNode {
  readonly file: string;
  readonly place: string;
  readonly values: Readonly<Record<string, unknown>>;
  /** Null in JSON. */
  readonly xml: XmlElement | null;
  readonly #shownFile: string;

  private constructor(file: string, shownFile: string, place: string, values: unknown, xml: XmlElement | null) {
    if (!isRecord(values)) refuse(place, `expected an object, not ${quote(values)}`);
    this.file = file;
    this.#shownFile = shownFile;
    this.place = place;
    this.values = values;
    this.xml = xml;
  }

  static open(file: string, kind: "map" | "tileset" | "template" | "world" | "project"): TiledNode {
    const text = readText(file);
    const name = shown(file);
    if (text.trim() === "") refuse(name, "it is empty");
    const root = text.trimStart().startsWith("<")
      ? TiledNode.#ofElement(file, name, parseXml(text, file))
      : new TiledNode(file, name, name, parseJson(text, file), null);
    const type = root.xml?.name ?? root.text("type", kind);
    if (type.trim().toLowerCase() !== kind) root.fail(`not a Tiled ${kind}: its type is ${quote(type)}`);
    return root;
  }

  static #ofElement(file: string, shownFile: string, element: XmlElement): TiledNode {
    const { name } = element.attributes;
    const place = `${shownFile}, line ${element.line}${name ? `, ${element.name} ${quote(name)}` : ""}`;
    return new TiledNode(file, shownFile, place, element.attributes, element);
  }

  fail(cause: string): never {
    refuse(this.place, cause);
  }

  get(key: string): unknown {
    return Object.hasOwn(this.values, key) ? (this.values[key] ?? undefined) : undefined;
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  // In the readers below, a field without a fallback is required.

  text(key: string, fallback?: string): string {
    const value = this.#need(key, fallback);
    if (typeof value === "number") return String(value);
    return typeof value === "string" ? value : this.fail(`${key} must be text, not ${quote(value)}`);
  }

  number(key: string, fallback?: number): number {
    // A script that writes JSON turns NaN into null, which must not pass for a field left out.
    return toNumber(this.values[key] === null ? null : this.#need(key, fallback), key, this.place);
  }

  integer(key: string, low: number, high: number, fallback?: number): number {
    const value = this.number(key, fallback);
    if (Number.isInteger(value) && value >= low && value <= high) return value;
    this.fail(`${key} must be a whole number from ${low} to ${high}, not ${quote(this.get(key) ?? value)}`);
  }

  flag(key: string, fallback: boolean): boolean {
    return toFlag(this.#need(key, fallback), key, this.place);
  }

  choice<const T extends string>(key: string, options: readonly T[], fallback?: T): T {
    const value = this.text(key, fallback);
    const word = value.trim().toLowerCase() || fallback;
    const found = options.find((option) => option === word);
    return found ?? this.fail(`${key} must be one of ${options.join(", ")}, not ${quote(value)}`);
  }

  /** The child element, or the object under the key, of that name. */
  child(name: string): TiledNode | null {
    if (!this.xml) return this.has(name) ? this.inner(name, this.get(name)) : null;
    const element = this.xml.children.find((child) => child.name === name);
    return element ? TiledNode.#ofElement(this.file, this.#shownFile, element) : null;
  }

  /** The JSON list under `key`, or the child elements with these tags. Messages call each by the first tag. */
  *list(key: string, ...tags: [string, ...string[]]): Generator<TiledNode> {
    if (this.xml) {
      for (const child of this.xml.children)
        if (tags.includes(child.name)) yield TiledNode.#ofElement(this.file, this.#shownFile, child);
      return;
    }
    const items = this.get(key) ?? [];
    if (!Array.isArray(items)) this.fail(`${key} must be a list, not ${quote(items)}`);
    for (const [index, item] of items.entries()) {
      const label = isRecord(item) ? item.name || item.id : undefined;
      yield this.inner(label === undefined ? `${key}[${index}]` : `${tags[0]} ${quote(label)}`, item);
    }
  }

  /** Wraps a JSON object that lies within this one. */
  inner(label: string, values: unknown): TiledNode {
    return new TiledNode(this.file, this.#shownFile, `${this.place}, ${label}`, values, null);
  }

  #need(key: string, fallback: unknown): unknown {
    return this.get(key) ?? fallback ?? this.fail(`${key} is missing`);
  }
}
