import { quote } from "../../base/errors.ts";
import type { Vector } from "../../geometry/rotation.ts";
import { clamp } from "../../geometry/shapes.ts";
import type { Color } from "../../space/map.ts";
import { readText, refuse, shown } from "../files.ts";
import { MAX_METRES } from "../limits.ts";
import { toFlag, toNumber } from "../values.ts";
import { parseXml, type XmlElement } from "../xml.ts";

const MM_PER_METRE = 1000;

/** An element of a Multiverse file, whose values come out in Marchland's units and axes. */
export class Element {
  readonly file: string;
  /** Used in error messages. */
  readonly place: string;
  readonly #shownFile: string;
  readonly #xml: XmlElement;
  /** Names this element, or else the nearest one around it that has a name. */
  readonly #label: string;

  private constructor(file: string, shownFile: string, xml: XmlElement, outerLabel: string) {
    const { Name } = xml.attributes;
    this.file = file;
    this.#shownFile = shownFile;
    this.#xml = xml;
    this.#label = Name ? `, ${xml.name} ${quote(Name)}` : outerLabel;
    this.place = `${shownFile}, line ${xml.line}${this.#label}${Name ? "" : `, ${xml.name}`}`;
  }

  static open(file: string, tag: "World" | "WorldObjectCollection"): Element {
    const text = readText(file);
    if (text.trim() === "") refuse(shown(file), "it is empty");
    const root = new Element(file, shown(file), parseXml(text, file), "");
    if (root.tag !== tag) root.fail(`the root element must be ${tag}, not ${quote(root.tag)}`);
    return root;
  }

  get tag(): string {
    return this.#xml.name;
  }

  get name(): string {
    return this.text("Name", "").trim();
  }

  fail(cause: string): never {
    refuse(this.place, cause);
  }

  /** Returns the children that have any of these tags, in the file's order. */
  children(...tags: string[]): Element[] {
    const found = this.#xml.children.filter(({ name }) => tags.includes(name));
    return found.map((child) => new Element(this.file, this.#shownFile, child, this.#label));
  }

  child(tag: string): Element | undefined {
    return this.children(tag)[0];
  }

  need(tag: string): Element {
    return this.child(tag) ?? this.fail(`${tag} is missing`);
  }

  // In the readers below, an attribute without a fallback is required.

  text(key: string, fallback?: string): string {
    return this.#xml.attributes[key] ?? fallback ?? this.fail(`${key} is missing`);
  }

  number(key: string, fallback?: number): number {
    return toNumber(this.text(key, fallback?.toString()), key, this.place);
  }

  integer(key: string, low: number, high: number, fallback?: number): number {
    const value = this.number(key, fallback);
    if (Number.isInteger(value) && value >= low && value <= high) return value;
    this.fail(`${key} must be a whole number from ${low} to ${high}, not ${quote(this.text(key))}`);
  }

  flag(key: string, fallback?: boolean): boolean {
    return toFlag(this.text(key, fallback?.toString()), key, this.place);
  }

  metres(key: string, fallbackMm?: number): number {
    const metres = this.number(key, fallbackMm) / MM_PER_METRE;
    if (Math.abs(metres) > MAX_METRES) this.fail(`${key} is ${quote(this.text(key))} mm; the limit is ${MAX_METRES} m`);
    // Round it, or 108850.1 mm would show as 108.85010000000001 m.
    return Number(metres.toPrecision(15));
  }

  position(): Vector {
    return [this.metres("x"), 0 - this.metres("z"), this.metres("y", 0)];
  }

  direction(): Vector {
    return [this.number("x"), 0 - this.number("z"), this.number("y")];
  }

  color(fallback?: number): Color {
    const part = (key: string): number => clamp(this.number(key, fallback), 0, 1);
    return [part("R"), part("G"), part("B")];
  }
}
