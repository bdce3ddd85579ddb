import { QuoteType, Tokenizer, type TokenizerCallbacks } from "htmlparser2";
import { quote } from "../../base/errors.ts";
import { refuse } from "../files.ts";
import { heldLua, type LevelSource, withoutLua } from "./source.ts";

export const MAX_NODES = 500_000;
export const MAX_DEPTH = 256;

export interface Attribute {
  /** With its entities decoded and its Lua masked. */
  readonly value: string;
  /** Where the attribute begins. */
  readonly index: number;
  readonly repeated: boolean;
}

export interface Tag {
  /** As the file spells it. */
  readonly name: string;
  /** The name in lower case. */
  readonly kind: string;
  readonly index: number;
  readonly parent: Tag | undefined;
  /** By their names in lower case. */
  readonly attributes: Map<string, Attribute>;
  /** Lua stands among the attributes, and may have printed more of them. */
  scripted: boolean;
}

/** Every element, in the file's order. */
export function parseTags(source: LevelSource): Tag[] {
  const builder = new Builder(source);
  const tokenizer = new Tokenizer({ xmlMode: true }, builder);
  tokenizer.write(source.masked);
  tokenizer.end();
  return builder.tags;
}

/**
 * Uses only the tokenizer, since the library's `Parser` would not close `<A b=1/>`, and silently repairs broken
 * nesting.
 */
class Builder implements TokenizerCallbacks {
  readonly tags: Tag[] = [];
  readonly #source: LevelSource;
  /** The last of these is the one whose attributes are being read. */
  readonly #open: Tag[] = [];
  #nodes = 0;
  #inTag = false;
  #endsInSlash = false;
  #key = "";
  #keyIndex = 0;
  #value = "";

  constructor(source: LevelSource) {
    this.#source = source;
  }

  onopentagname(index: number, end: number): void {
    this.#count(index);
    if (this.#open.length === MAX_DEPTH) this.#fail(index, `elements are nested more than ${MAX_DEPTH} deep`);
    const name = this.#nameAt(index, end);
    const parent = this.#open.at(-1);
    const tag: Tag = { name, kind: name.toLowerCase(), index, parent, attributes: new Map(), scripted: false };
    this.tags.push(tag);
    this.#open.push(tag);
    this.#inTag = true;
    this.#endsInSlash = false;
  }

  onattribname(index: number, end: number): void {
    this.#count(index);
    if (heldLua(this.#source.masked.slice(index, end))) this.#open.at(-1)!.scripted = true;
    this.#key = this.#nameAt(index, end);
    this.#keyIndex = index;
    this.#value = "";
  }

  onattribdata(index: number, end: number): void {
    this.#value += this.#source.masked.slice(index, end);
  }

  onattribentity(codePoint: number): void {
    this.#value += String.fromCodePoint(codePoint);
  }

  onattribend(quoting: QuoteType, end: number): void {
    if (this.#key === "") return;
    const { name, attributes } = this.#open.at(-1)!;
    if (quoting === QuoteType.NoValue || /["'<]/.test(this.#key)) {
      const cause = `${quote(this.#key)} in the tag ${quote(name)} is no attribute with a value`;
      this.#fail(this.#keyIndex, `${cause}; a quotation mark or ">" may be missing before it`);
    }
    this.#endsInSlash = quoting === QuoteType.Unquoted && this.#source.masked.startsWith("/>", end - 1);
    const key = this.#key.toLowerCase();
    const value = this.#endsInSlash ? this.#value.slice(0, -1) : this.#value;
    attributes.set(key, { value, index: this.#keyIndex, repeated: attributes.has(key) });
  }

  onopentagend(): void {
    this.#inTag = false;
    if (this.#endsInSlash) this.#open.pop();
  }

  onselfclosingtag(): void {
    this.#inTag = false;
    this.#open.pop();
  }

  onclosetag(index: number, end: number): void {
    this.#count(index);
    const name = this.#nameAt(index, end);
    const kind = name.toLowerCase();
    const depth = this.#open.findLastIndex((tag) => tag.kind === kind);
    if (depth < 0) {
      this.#warn(index, `${quote(`</${name}>`)} closes nothing, and is ignored`);
      return;
    }
    for (const tag of this.#open.splice(depth).slice(1)) {
      const line = this.#source.lineAt(index);
      this.#warn(tag.index, `${quote(tag.name)} is not closed, so it holds everything up to line ${line}`);
    }
  }

  oncomment(index: number, end: number): void {
    if (end >= this.#source.masked.length) this.#fail(index, 'the level is cut short: "<!--" has no "-->"');
  }

  onend(): void {
    const tag = this.#open.at(-1);
    if (tag) {
      const fault = this.#inTag ? `the tag ${quote(tag.name)} does not end` : `${quote(tag.name)} is not closed`;
      this.#fail(tag.index, `the level is cut short: ${fault}`);
    }
    const { masked, text } = this.#source;
    const last = masked.lastIndexOf("<");
    if (this.tags.length > 0 && last > masked.lastIndexOf(">")) {
      this.#fail(last, `the level is cut short: the tag ${quote(text.slice(last))} does not end`);
    }
  }

  // A level keeps nothing in these.
  oncdata(): void {}
  ondeclaration(): void {}
  onprocessinginstruction(): void {}
  ontext(): void {}
  ontextentity(): void {}

  #nameAt(index: number, end: number): string {
    return withoutLua(this.#source.masked.slice(index, end));
  }

  #count(index: number): void {
    if (++this.#nodes > MAX_NODES) this.#fail(index, `more than ${MAX_NODES} tags and attributes, which is the limit`);
  }

  #warn(index: number, cause: string): void {
    this.#source.warnings.add(this.#source.placeAt(index), cause);
  }

  #fail(index: number, cause: string): never {
    refuse(this.#source.placeAt(index), cause);
  }
}
