import { quote } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { refuse } from "../files.ts";
import { toFlag, toNumber } from "../values.ts";
import { heldLua, type LevelSource, withoutLua } from "./source.ts";
import type { Tag } from "./tree.ts";

/** Orxonox reads numbers as C++ does, and levels have some such as `300.0f`. */
const FLOAT_SUFFIX = /(?<=[\d.])f$/i;
const BRACKETED = /^\{(.*)\}$|^\((.*)\)$/s;

/** Reads the attributes of an element, ignoring the case of their names. An absent attribute gives the fallback. */
export class LevelElement {
  readonly tag: Tag;
  readonly #source: LevelSource;

  constructor(tag: Tag, source: LevelSource) {
    this.tag = tag;
    this.#source = source;
  }

  get line(): number {
    return this.#source.lineAt(this.tag.index);
  }

  /** With a key, the message has the line of that attribute. */
  fail(cause: string, key = ""): never {
    refuse(this.#placeOf(key), cause);
  }

  warn(cause: string, key = ""): void {
    this.#source.warnings.add(this.#placeOf(key), cause);
  }

  /** Refuses an attribute's value for not being what is `wanted`. */
  reject(key: string, wanted: string): never {
    this.fail(`${key} must be ${wanted}, not ${quote(this.text(key))}`, key);
  }

  has(key: string): boolean {
    return this.tag.attributes.has(key.toLowerCase());
  }

  heldLua(key: string): boolean {
    return heldLua(this.#masked(key));
  }

  /** The attribute's text with any Lua removed. Empty if the attribute is absent. */
  text(key: string): string {
    return withoutLua(this.#masked(key)).trim();
  }

  flag(key: string, fallback: boolean): boolean {
    if (!this.has(key)) return fallback;
    const lost = this.heldLua(key) && this.text(key) === "";
    return this.#noted(key, lost ? fallback : toFlag(this.text(key), key, this.#placeOf(key)));
  }

  number(key: string, fallback: number): number {
    if (!this.has(key)) return fallback;
    return this.#noted(key, this.#numberIn(this.#masked(key), key, fallback));
  }

  /** Null if it is absent, or if Lua prints it. */
  integer(key: string): number | null {
    if (!this.has(key)) return null;
    if (this.heldLua(key) && !/^\d+$/.test(this.text(key))) {
      this.warn(`${key} holds Lua, which is not run, so it has no value`, key);
      return null;
    }
    const value = this.number(key, 0);
    return Number.isSafeInteger(value) ? value : this.reject(key, "a whole number");
  }

  /** A length, a time or a rate. */
  amount(key: string, fallback: number): number {
    const value = this.number(key, fallback);
    if (value < 0) this.reject(key, "0 or more");
    if (value > LIMITS.coordinateMetres) this.reject(key, `at most ${LIMITS.coordinateMetres}`);
    return value;
  }

  /** Reads as many numbers as the fallback has, in the file's order and axes. */
  numbers<List extends readonly number[]>(key: string, fallback: List): List {
    if (!this.has(key)) return fallback;
    const parts = this.#masked(key)
      .trim()
      .replace(BRACKETED, "$1$2")
      .split(",", fallback.length + 1);
    if (parts.length !== fallback.length) {
      if (this.heldLua(key)) return this.#noted(key, fallback);
      this.reject(key, `${fallback.length} numbers with commas between them`);
    }
    const values: readonly number[] = parts.map((part, at) =>
      this.#numberIn(part, key, fallback[at]!, "each part of "),
    );
    if (values.some((value) => Math.abs(value) > LIMITS.coordinateMetres)) {
      this.reject(key, `within ±${LIMITS.coordinateMetres}`);
    }
    return this.#noted(key, values as List);
  }

  #numberIn(masked: string, key: string, fallback: number, prefix = ""): number {
    const text = withoutLua(masked).trim().replace(FLOAT_SUFFIX, "");
    if (heldLua(masked) && (text === "" || !Number.isFinite(Number(text)))) return fallback;
    return toNumber(text, prefix + key, this.#placeOf(key)) + 0;
  }

  /** Warns if the value that is used may not be the one that was meant. */
  #noted<Value>(key: string, value: Value): Value {
    const used = `so ${quote(String(value))} is used`;
    if (this.heldLua(key)) this.warn(`${key} holds Lua, which is not run, ${used}`, key);
    if (this.tag.attributes.get(key.toLowerCase())?.repeated) this.warn(`${key} is given more than once, ${used}`, key);
    return value;
  }

  #masked(key: string): string {
    return this.tag.attributes.get(key.toLowerCase())?.value ?? "";
  }

  #placeOf(key: string): string {
    const { index } = this.tag.attributes.get(key.toLowerCase()) ?? this.tag;
    const name = /^\w{1,60}$/.test(this.tag.name) ? this.tag.name : quote(this.tag.name);
    return `${this.#source.placeAt(index)}, ${name}`;
  }
}
