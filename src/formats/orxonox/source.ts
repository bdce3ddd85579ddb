import { statSync } from "node:fs";
import { isFile, readText, refuse, shown } from "../files.ts";
import { Warnings } from "../warnings.ts";

export const MAX_LEVEL_BYTES = 16 * 2 ** 20;

/** Replaces each character of Lua. XML forbids this character, and the tokenizer treats it as a letter. */
const MASK = "\uffff";
const MASKS = /\uffff+/g;

export function heldLua(masked: string): boolean {
  return masked.includes(MASK);
}

export function withoutLua(masked: string): string {
  return masked.replace(MASKS, "");
}

/** A level's text, which can turn an index in the text into a position for an error message. */
export class LevelSource {
  readonly warnings = new Warnings();
  readonly shownFile: string;
  readonly text: string;
  /** The text with its Lua masked. An index means the same in both. */
  readonly masked: string;
  readonly #lineStarts = [0];

  constructor(file: string) {
    this.shownFile = shown(file);
    const size = isFile(file) ? statSync(file).size : 0;
    if (size > MAX_LEVEL_BYTES) {
      refuse(this.shownFile, `it has ${size} bytes; the limit for a level is ${MAX_LEVEL_BYTES / 2 ** 20} MiB`);
    }
    // Text from a web page has no-break spaces, which would become part of the name beside them.
    this.text = readText(file).replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
    if (this.text.trim() === "") refuse(this.shownFile, "it is empty");
    for (const { index } of this.text.matchAll(/\n/g)) this.#lineStarts.push(index + 1);
    this.masked = this.#mask();
  }

  lineAt(index: number): number {
    let [low, high] = [1, this.#lineStarts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#lineStarts[middle]! > index) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  placeAt(index: number): string {
    return `${this.shownFile}, line ${this.lineAt(index)}`;
  }

  /** Lua comes first in Orxonox too, so a block may hold quotes and `-->` wherever it stands. */
  #mask(): string {
    const opening = /<\?lua/gi;
    const stringOrClosing = /(?<!\\)".*?(?<!\\)"|\?>/g;
    let masked = "";
    for (let block = opening.exec(this.text); block; block = opening.exec(this.text)) {
      stringOrClosing.lastIndex = opening.lastIndex;
      let found = stringOrClosing.exec(this.text);
      while (found && found[0] !== "?>") found = stringOrClosing.exec(this.text);
      if (!found) refuse(this.placeAt(block.index), 'the level is cut short: "<?lua" has no "?>"');
      opening.lastIndex = stringOrClosing.lastIndex;
      masked += this.text.slice(masked.length, block.index) + MASK.repeat(opening.lastIndex - block.index);
    }
    return masked + this.text.slice(masked.length);
  }
}
