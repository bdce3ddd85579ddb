import { statSync } from "node:fs";
import { CST, isAlias, isMap, isScalar, isSeq, Lexer, type Pair, type ParsedNode, parseDocument } from "yaml";
import { oneLine, quote } from "../../base/errors.ts";
import { extensionOf, isFile, lineAndColumn, readText, refuse, shown } from "../files.ts";
import { isRecord, parseJson } from "../json.ts";
import type { DocumentPath } from "./validate.ts";

export const WORLD_EXTENSIONS: readonly string[] = [".yaml", ".yml"];
export const MAX_WORLD_BYTES = 4 * 2 ** 20;
const MAX_DEPTH = 64;
/** Over all aliases, counted as values and characters. */
const MAX_REPEATED = 100_000;

export type SourceEntry = Pair<ParsedNode, ParsedNode | null>;

/** Tiled has `.json` files too, so one is a world file only if its outermost keys say so. */
export function isWorldJson(file: string): boolean {
  if (extensionOf(file) !== ".json") return false;
  try {
    const text = readText(file);
    const data: unknown = /"(marchland|spaces)"\s*:/.test(text) && JSON.parse(text);
    return isRecord(data) && ("marchland" in data || "spaces" in data) && !("layers" in data);
  } catch {
    // Either reader says the same of a file that is missing or is not JSON.
    return false;
  }
}

export function keyOf({ key }: SourceEntry): string {
  return isScalar(key) ? key.source : "";
}

function checkSize(file: string, bytes: number): void {
  if (bytes <= MAX_WORLD_BYTES) return;
  const advice = "include a large map in place of spelling it out";
  refuse(shown(file), `it has ${bytes} bytes; a world file may have ${MAX_WORLD_BYTES / 2 ** 20} MiB, so ${advice}`);
}

/** The text of a world file, the plain data that it holds, and where each part of that is written. */
export class Source {
  readonly file: string;
  readonly text: string;
  readonly isJson: boolean;
  readonly root: ParsedNode;
  readonly data: unknown;
  readonly #anchors = new Map<string, { value: unknown; size: number; height: number }>();
  #size = 0;
  #repeated = 0;
  #deepest = 0;

  static read(file: string): Source {
    if (isFile(file)) checkSize(file, statSync(file).size);
    return new Source(file, readText(file));
  }

  constructor(file: string, given: string) {
    // YAML allows a carriage return alone to end a line, and the library does not.
    const text = given.replace(/\r(?!\n)/g, "\n");
    this.file = file;
    this.text = text;
    this.isJson = extensionOf(file) === ".json";
    checkSize(file, Buffer.byteLength(text));
    if (this.isJson) parseJson(text, file);
    this.#checkNesting();
    // The library's own search for repeated keys is quadratic.
    const document = parseDocument(text, {
      uniqueKeys: false,
      prettyErrors: false,
      schema: "core",
      resolveKnownTags: false,
    });
    const [fault] = [...document.errors, ...document.warnings];
    if (fault?.code === "MULTIPLE_DOCS") this.#failAt(fault.pos[0], "a world file is one YAML document");
    if (fault && /^.*\u00a0/.test(text.slice(fault.pos[0]))) {
      this.#failAt(fault.pos[0], "invalid YAML: this line has a no-break space (U+00A0); use an ordinary one");
    }
    if (fault) this.#failAt(fault.pos[0], `invalid YAML: ${oneLine(fault.message.slice(0, 200))}`);
    this.root = document.contents ?? refuse(shown(file), "it is empty");
    this.data = this.#plain(this.root, 0);
  }

  /** The nodes from the root along a path, as far as it is written out. */
  nodesAlong(path: DocumentPath): { node: ParsedNode | null; entry?: SourceEntry }[] {
    const nodes: ReturnType<Source["nodesAlong"]> = [{ node: this.root }];
    for (const key of path) {
      const { node } = nodes.at(-1)!;
      const entry = isMap(node) ? node.items.find((each) => keyOf(each) === key) : undefined;
      const item = isSeq(node) ? node.items[Number(key)] : undefined;
      if (!entry && !item) break;
      nodes.push({ node: entry ? entry.value : item!, entry });
    }
    return nodes;
  }

  placeOf(path: DocumentPath): string {
    const { node, entry } = this.nodesAlong(path).at(-1)!;
    return this.#placeAt((entry?.key ?? node!).range[0]);
  }

  fail(path: DocumentPath, cause: string): never {
    refuse(this.placeOf(path), cause);
  }

  #placeAt(index: number): string {
    const { line, column } = lineAndColumn(this.text, index);
    return `${shown(this.file)}, line ${line}, column ${column}`;
  }

  #failAt(index: number, cause: string): never {
    refuse(this.#placeAt(index), cause);
  }

  /** The parser takes a long time, and much memory, to find that brackets or dashes go too deep. */
  #checkNesting(): void {
    let [brackets, dashes, index] = [0, 0, 0];
    for (const token of new Lexer().lex(this.text)) {
      const type = CST.tokenType(token);
      if (type === "flow-seq-start" || type === "flow-map-start") brackets++;
      else if (type === "flow-seq-end" || type === "flow-map-end") brackets--;
      else if (type === "seq-item-ind" || type === "explicit-key-ind") dashes++;
      else if (type === "newline") dashes = 0;
      if (brackets + dashes > MAX_DEPTH) this.#failAt(index, `it is nested more than ${MAX_DEPTH} deep`);
      // What follows a stray bracket would be one error for each token, and the parser reports the first.
      if (brackets < 0) this.#failAt(index, `invalid YAML: ${quote(token)} closes nothing`);
      if (this.text.startsWith(token, index)) index += token.length;
    }
  }

  #plain(node: ParsedNode | null, depth: number): unknown {
    if (node === null) return null;
    const [at] = node.range;
    if (isAlias(node)) {
      const anchor = this.#anchors.get(node.source);
      if (!anchor) this.#failAt(at, `the alias ${quote(node.source)} has no finished anchor before it`);
      this.#size += anchor.size;
      this.#repeated += anchor.size;
      if (this.#repeated > MAX_REPEATED)
        this.#failAt(at, `aliases repeat more than ${MAX_REPEATED} values and letters`);
      this.#reach(depth + anchor.height, at);
      return anchor.value;
    }
    const [before, deepest] = [this.#size++, this.#deepest];
    this.#deepest = 0;
    this.#reach(depth, at);
    let value: unknown;
    if (isMap(node)) value = this.#record(node.items, depth, at);
    else if (isSeq(node)) value = node.items.map((item) => this.#plain(item, depth + 1));
    else {
      value = node.value;
      if (typeof value === "string") this.#size += value.length;
      if (typeof value === "number" && !Number.isFinite(value)) {
        this.#failAt(at, `${quote(node.source)} is not a finite number`);
      }
    }
    if (node.anchor)
      this.#anchors.set(node.anchor, { value, size: this.#size - before, height: this.#deepest - depth });
    this.#deepest = Math.max(this.#deepest, deepest);
    return value;
  }

  #reach(depth: number, at: number): void {
    if (depth > MAX_DEPTH) this.#failAt(at, `it is nested more than ${MAX_DEPTH} deep`);
    this.#deepest = Math.max(this.#deepest, depth);
  }

  #record(entries: readonly SourceEntry[], depth: number, start: number): Record<string, unknown> {
    const record: Record<string, unknown> = {};
    for (const entry of entries) {
      const [key, at] = [keyOf(entry), entry.key?.range[0] ?? start];
      if (!isScalar(entry.key)) this.#failAt(at, "a key must be text");
      if (key === "__proto__") this.#failAt(at, '"__proto__" cannot be a key');
      if (Object.hasOwn(record, key)) this.#failAt(at, `the key ${quote(key)} is given twice`);
      this.#size += key.length;
      record[key] = this.#plain(entry.value, depth + 1);
    }
    return record;
  }
}
