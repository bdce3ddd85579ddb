import { messageOf, quote } from "../base/errors.ts";
import { lineAndColumn, refuse, shown } from "./files.ts";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const stated = /^(.*?)(?: in JSON)? at position (\d+)/.exec(messageOf(error));
    const index = stated ? Number(stated[2]) : firstBadValue(text);
    const { line, column } = lineAndColumn(text, index);
    const place = `${shown(file)}, line ${line}, column ${column}`;
    if (text.slice(index).trim() === "") refuse(place, "the JSON is cut short");
    const near = text.slice(index, index + 24).split(/[\r\n]/)[0] || text[index];
    refuse(place, `invalid JSON at ${quote(near)}: ${stated?.[1] ?? "Expected a value"}`);
  }
}

/** V8 gives no position when it wants a value and finds none, as with `NaN` or a comma before `]`. */
function firstBadValue(text: string): number {
  const token = /[ \t\r\n]*(?:([,:\]}])|"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*|true|false|null|[[{]|())/y;
  let before = ":";
  for (;;) {
    const [, mark, nothing] = token.exec(text)!;
    if (nothing !== undefined) return token.lastIndex;
    if (mark && (before === "," || before === ":" || (before === "[" && mark !== "]"))) return token.lastIndex - 1;
    before = text[token.lastIndex - 1]!;
  }
}
