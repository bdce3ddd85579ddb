import type { z } from "zod";
import { quote } from "../../base/errors.ts";
import { choices } from "../../base/options.ts";
import { isRecord } from "../json.ts";

export type DocumentPath = readonly (string | number)[];

const NOUNS: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
};

export function valueAt(data: unknown, path: DocumentPath): unknown {
  const child = (value: unknown, key: string | number): unknown =>
    typeof value === "object" && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
  return path.reduce(child, data);
}

/** Formats a path, such as `spaces.hall.zones[2].shape`. */
export function formatPath(path: DocumentPath): string {
  const step = (key: string | number): string =>
    typeof key === "string" && /^[\w$-]{1,40}$/.test(key) ? `.${key}` : `[${quote(key)}]`;
  return path.map(step).join("").replace(/^\./, "") || "the file";
}

/** Suggests the most similar known word, or else lists them all. */
export function suggestion(word: string, known: readonly string[]): string {
  const distances = known.map((each) => distance(word.slice(0, 80).toLowerCase(), each.slice(0, 80).toLowerCase()));
  const least = distances.reduce((a, b) => Math.min(a, b), Infinity);
  if (least < word.length && least <= Math.max(2, word.length / 3)) {
    return `did you mean ${quote(known[distances.indexOf(least)])}?`;
  }
  return choices(known.map((each) => (/^\w+$/.test(each) ? each : quote(each))));
}

export function unknownKey(key: string, known: readonly string[]): string {
  return `has no ${quote(key)}; ${suggestion(key, known)}`;
}

function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, i) => i);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) next.push(Math.min(next[j]! + 1, row[j + 1]! + 1, row[j]! + +(a[i] !== b[j])));
    row = next;
  }
  return row[b.length]!;
}

/**
 * Validates `data` and returns it with defaults filled in, or calls `fail` with the error that best explains the
 * others.
 */
export function validate<Out>(
  schema: z.ZodType<Out>,
  data: unknown,
  fail: (at: DocumentPath, message: string) => never,
): Out {
  let result: z.ZodSafeParseResult<Out>;
  try {
    result = schema.safeParse(data, { error: demand });
  } catch (error) {
    // zod passes a list's faults as arguments, and about a hundred thousand of them overflow the stack.
    if (!(error instanceof RangeError)) throw error;
    return fail([], "one of its lists has too many wrong values to report");
  }
  if (result.success) return result.data;
  const { issue, path } = likeliest(result.error.issues, []);
  if (issue.code === "unrecognized_keys")
    return fail([...path, issue.keys[0]!], `${formatPath(path)} ${issue.message}`);
  if (issue.code === "invalid_key") {
    return fail(path, `${quote(path.at(-1))} cannot name a space: use 1 to 80 characters, and no #`);
  }
  const value = valueAt(data, path);
  if (value === undefined) return fail(path, `${formatPath(path.slice(0, -1))} lacks ${quote(path.at(-1))}`);
  const explained = Array.isArray(value) || isRecord(value) ? issue.code !== "invalid_type" : false;
  return fail(path, `${formatPath(path)} ${issue.message}${explained ? "" : `, not ${quote(value)}`}`);
}

/** A misspelt key comes first, since it also leaves a key missing. */
function likeliest(
  issues: readonly z.core.$ZodIssue[],
  above: DocumentPath,
): { issue: z.core.$ZodIssue; path: DocumentPath } {
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0]!;
  const path = [...above, ...(issue.path as DocumentPath)];
  const isMeant = ([first]: z.core.$ZodIssue[]): boolean => first!.code !== "invalid_type" || first!.path.length > 0;
  const meant = issue.code === "invalid_union" ? issue.errors.find(isMeant) : undefined;
  return meant ? likeliest(meant, path) : { issue, path };
}

function demand(issue: z.core.$ZodRawIssue): string | undefined {
  const oneOf = (values: readonly unknown[]): string => `must be ${values.map(quote).join(" or ")}`;
  switch (issue.code) {
    case "invalid_type": {
      const bare = issue.expected === "string" && ["number", "boolean"].includes(typeof issue.input);
      return `must be ${NOUNS[issue.expected] ?? "a set of keys and values"}${bare ? " in quotes" : ""}`;
    }
    case "too_small":
      return ["string", "array"].includes(issue.origin)
        ? "must have something in it"
        : `must be at least ${issue.minimum}`;
    case "too_big":
      return issue.origin === "array" ? `may have ${issue.maximum} items at most` : `must be at most ${issue.maximum}`;
    case "invalid_value":
      return oneOf(issue.values);
    case "invalid_union":
      return Array.isArray(issue.options) ? oneOf(issue.options) : undefined;
    default:
      return undefined;
  }
}
