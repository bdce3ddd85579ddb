import { Document, isCollection, isMap, isPair, isScalar, visit } from "yaml";

const WIDTH = 100;

/** With `inline`, on one line. Otherwise lists of plain values, and small groups of them, each take one line. */
export function printYaml(value: unknown, inline = false): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  const isFlat = (node: unknown): boolean =>
    isCollection(node) && node.items.every((item) => isScalar(isPair(item) ? item.value : item));
  visit(document, {
    Scalar(_, node) {
      // In quotes these stay on one line, so the text can be indented afterwards.
      if (typeof node.value === "string" && /[\p{Cc}\u2028\u2029\ufeff]/u.test(node.value)) node.type = "QUOTE_DOUBLE";
    },
    Seq(_, node) {
      node.flow = inline || isFlat(node);
    },
    Map(_, node, ancestors) {
      const isLeaf = node.items.every(({ value: part }) => isScalar(part) || (!isMap(part) && isFlat(part)));
      node.flow = inline || (ancestors.length > 1 && isLeaf && JSON.stringify(node).length <= WIDTH);
    },
  });
  const options = { lineWidth: 0, doubleQuotedMinMultiLineLength: Infinity, flowCollectionPadding: false };
  return document.toString(options).trimEnd();
}

/** As `printYaml`. A `Map` is written as an object, in its own order. */
export function printJson(value: unknown, inline = false): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const isList = Array.isArray(value);
  const entries: [string, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  const parts = entries
    .filter(([, part]) => part !== undefined)
    .map(([key, part]) => `${isList ? "" : `${JSON.stringify(key)}: `}${printJson(part, inline)}`);
  const [open, close] = isList ? "[]" : "{}";
  const line = `${open}${parts.join(", ")}${close}`;
  const isPlain = isList && value.every((part) => typeof part !== "object");
  if (inline || isPlain || (line.length <= WIDTH && !line.includes("\n"))) return line;
  return `${open}\n  ${parts.join(",\n").replaceAll("\n", "\n  ")}\n${close}`;
}
