import { isDeepStrictEqual } from "node:util";
import { isCollection, isMap, isPair, isSeq, type ParsedNode } from "yaml";
import { InputError } from "../../base/errors.ts";
import { isRecord } from "../json.ts";
import { printJson, printYaml } from "./print.ts";
import { keyOf, Source, type SourceEntry } from "./source.ts";
import { type DocumentPath, formatPath, valueAt } from "./validate.ts";

type Part = ParsedNode | SourceEntry;
type Collection = Extract<ParsedNode, { items: unknown }>;

/**
 * Sets the value at a path, or with undefined removes it. The index after a list's last appends. Printing the whole
 * document would change its author's spacing, so only the text of the nodes that differ is replaced.
 */
export function change(source: Source, path: DocumentPath, value: unknown): Source {
  const old = valueAt(source.data, path);
  if (isDeepStrictEqual(old, value)) return source;
  if (isRecord(old) && isRecord(value) && Object.keys(value).some((key) => Object.hasOwn(old, key))) {
    const keys = new Set([...Object.keys(value), ...Object.keys(old)]);
    return [...keys].reduce((next, key) => change(next, [...path, key], valueAt(value, [key])), source);
  }
  const wanted = withValue(source.data, path, value);
  const text = spliced(source, path, wanted, value === undefined);
  try {
    const next = new Source(source.file, text);
    if (isDeepStrictEqual(next.data, wanted)) return next;
  } catch (error) {
    if (!(error instanceof InputError) || !error.message.includes("no finished anchor")) throw error;
  }
  source.fail(path, `${formatPath(path)} cannot be changed by itself; if an alias shares it, write that out first`);
}

function withValue(data: unknown, [key, ...rest]: DocumentPath, value: unknown): unknown {
  if (key === undefined) return value;
  const part = withValue(valueAt(data, [key]), rest, value);
  if (typeof key === "number")
    return ((data ?? []) as unknown[]).toSpliced(key, 1, ...(part === undefined ? [] : [part]));
  const { [key]: _, ...others } = (data ?? {}) as Record<string, unknown>;
  return part === undefined ? others : { ...(data as object), [key]: part };
}

function spliced(source: Source, path: DocumentPath, wanted: unknown, removing: boolean): string {
  const { text, isJson } = source;
  const nodes = source.nodesAlong(path);
  const depth = nodes.length - 1;
  const { node, entry } = nodes[depth]!;
  const parent = nodes[depth - 1]?.node as Collection;
  const newline = text.includes("\r\n") ? "\r\n" : "\n";

  const lineStart = (index: number): number => text.lastIndexOf("\n", index - 1) + 1;
  const lineEnd = (index: number): number => index + text.slice(index).search(/\r?\n|$/);
  const startsLine = (index: number): boolean => text.slice(lineStart(index), index).trim() === "";
  const startOf = (part: Part): number => (isPair(part) ? part.key : part).range[0];
  /** Before any comment or blank line that follows. */
  const endOf = (part: Part): number => {
    if (isPair(part)) return endOf(part.value ?? part.key);
    if (isCollection(part) && !part.flow) return endOf(part.items.at(-1)!);
    return text.slice(0, part.range[1]).trimEnd().length;
  };
  const put = (from: number, to: number, words = "", indentAt = from): string => {
    const indent = text.slice(lineStart(indentAt), indentAt).replace(/[^\t]/g, " ");
    return text.slice(0, from) + words.replaceAll("\n", newline + indent) + text.slice(to);
  };
  /** The entry or the item that the first `steps` of the path lead to. */
  const print = (steps: number, inside: Collection, inline: boolean): string => {
    const [key, value] = [path[steps - 1], valueAt(wanted, path.slice(0, steps))];
    if (isJson) return `${isMap(inside) ? `${JSON.stringify(key)}: ` : ""}${printJson(value, inline)}`;
    const printed = printYaml(isMap(inside) ? new Map([[key, value]]) : [value], inside.flow);
    return inside.flow ? printed.slice(1, -1) : printed;
  };

  if (depth < path.length && isCollection(node) && node.items.length > 0) {
    const last = node.items.at(-1)!;
    const end = endOf(last);
    if (!node.flow) return put(lineEnd(end), lineEnd(end), `\n${print(depth + 1, node, false)}`, node.range[0]);
    const tall = startsLine(startOf(last));
    return put(end, end, `,${tall ? "\n" : " "}${print(depth + 1, node, !tall)}`, startOf(last));
  }

  const part = entry ?? node!;
  const [start, end] = [startOf(part), endOf(part)];
  if (!removing || depth < path.length) {
    const words = print(depth, parent, !startsLine(start));
    return put(start, end, isSeq(parent) && !parent.flow ? words.slice("- ".length) : words);
  }

  const parts: Part[] = parent.items;
  if (parts.length === 1) return spliced(source, path.slice(0, -1), wanted, false);
  const index = isMap(parent) ? parent.items.findIndex((each) => keyOf(each) === path.at(-1)) : Number(path.at(-1));
  const [before, after] = [parts[index - 1], parts[index + 1]];
  if (parent.flow) return after ? put(start, startOf(after)) : put(endOf(before!), end);
  const dashes = isSeq(parent) ? [...text.slice(0, start).matchAll(/^[ ]*-(?=\s)/gm)] : [];
  const first = dashes.at(-1)?.index ?? start;
  // The first key of a list's item shares its line with the dash.
  if (!startsLine(first)) return put(start, lineEnd(end) + text.slice(lineEnd(end)).search(/\S/));
  return put(lineStart(first) - newline.length, lineEnd(end));
}
