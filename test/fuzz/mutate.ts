import { pick, type Random } from "../../src/base/random.ts";

/** The named parts of one input: files, or frames in their order. */
export type Sample = Readonly<Record<string, string | Uint8Array>>;

const NUMBERS = [
  ...["0", "-0", "-1", "0.5", "255", "256", "8192", "65536", "1000000", "99999999", "2147483648", "4294967295"],
  ...["9007199254740993", "1e-320", "1e-9", "1e39", "1e308", "-1e308", "1e999", "-1e999"],
];
const WORDS = [
  ...["", " ", "__proto__", "constructor", "toString", "NaN", "Infinity", "-Infinity", "true", "..", "#", "%", "a#b"],
  ...[
    "\\u0000",
    "\\ud800",
    "\0",
    "é😀",
    "&amp;",
    "&#0;",
    "<?lua x ?>",
    "1,2",
    "NaN,1,1",
    "1e999,0,0",
    "x".repeat(5000),
  ],
];
const VALUES = ["null", "true", "[]", "{}", "[null]", "[[]]", '{"__proto__":{"polluted":1}}', '{"toString":0}'];
const DEEP = 20_000;
const RUNS = [
  ...[NaN, Infinity, -Infinity, 1e38].flatMap((value) => [Float32Array.of(value), Float64Array.of(value)]),
  Float64Array.of(1e308),
  ...["00", "7f", "80", "ff", "ffff03", "ffffffff0f", "ffffffffffffff0f", "ffffffff", "7fffffff", "00000000"].map(
    (hex) => Uint8Array.from(Buffer.from(hex, "hex")),
  ),
  new TextEncoder().encode("\x09__proto__"),
].map(({ buffer }) => Buffer.from(buffer));

const below = (random: Random, end: number): number => Math.floor(random() * end);

function mutateBytes(random: Random, given: Uint8Array): Buffer {
  const bytes = Buffer.from(given);
  // Headers are at the start, and say the most.
  const at = below(random, random() < 0.4 ? Math.min(48, bytes.length) : bytes.length);
  const span = 1 + below(random, 24);
  const run = pick(random, RUNS)!;
  const splice = (dropped: number, added: Uint8Array): Buffer =>
    Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + dropped)]);
  return pick(random, [
    () => splice(1, Buffer.of(bytes[at]! ^ (1 << below(random, 8)))),
    () => splice(1, Buffer.of(below(random, 256))),
    () => splice(run.length, run),
    () => splice(run.length, run),
    () => splice(1, run),
    () => splice(span, Buffer.alloc(0)),
    () => splice(0, bytes.subarray(at, at + span)),
    () => bytes.subarray(0, at),
  ])!();
}

/** Puts another value in the place of one anywhere within. */
function mutateJson(random: Random, text: string, words: readonly string[]): string {
  const mark = "\u0001";
  let count = 0;
  const root = JSON.parse(text, (_, value) => {
    count++;
    return value;
  });
  let left = below(random, count);
  const marked = JSON.stringify(root, (_, value) => (left-- === 0 ? mark : value));
  const deep = "[".repeat(DEEP) + "]".repeat(DEEP);
  const choices = [VALUES, VALUES, NUMBERS, words.map((word) => JSON.stringify(word)), [text, deep]];
  return marked.replace(JSON.stringify(mark), () => pick(random, pick(random, choices)!)!);
}

function mutateText(random: Random, text: string, names: readonly string[]): string {
  const replace = (pattern: RegExp, by: (found: string) => string): string => {
    const found = pick(random, [...text.matchAll(pattern)]);
    return found ? text.slice(0, found.index) + by(found[0]) + text.slice(found.index + found[0].length) : text;
  };
  const quoted = /"[^"\n]*"/g;
  const words = [...WORDS, ...names];
  const item = /<\w[^<>]*\/>|\{[^{}]*\},|"\w+":[^,{[\]}]*,| \w+="[^"]*"|^.*\n/gm;
  const number = (): string => replace(/-?\d+(\.\d+)?/g, () => pick(random, random() < 0.9 ? NUMBERS : WORDS)!);
  const structure = (): string => {
    try {
      return mutateJson(random, text, words);
    } catch {
      return replace(/<(\w+)[^<>]*\/>/g, (tag) => {
        const depth = pick(random, [2, 40, 1000])!;
        return tag.replace(/\/>$/, ">").repeat(depth) + `</${/\w+/.exec(tag)}>`.repeat(depth);
      });
    }
  };
  return pick(random, [
    ...[number, number, number, structure, structure],
    () => replace(quoted, () => `"${pick(random, words)}"`),
    () => replace(quoted, (same) => pick(random, text.match(quoted) ?? []) ?? same),
    // One file named in the place of another makes cycles.
    () => replace(/\w+\.[a-z]\w+/g, () => pick(random, names)!),
    () => replace(/\w+/g, () => pick(random, words)!),
    () => replace(item, (found) => found.repeat(pick(random, [0, 0, 2, 50])!)),
    () => mutateBytes(random, Buffer.from(text)).toString(),
  ])!();
}

/** The sample with one to four changes. */
export function mutate(random: Random, sample: Sample): Sample {
  const names = Object.keys(sample);
  const changed = { ...sample };
  for (let left = pick(random, [1, 1, 1, 2, 2, 4])!; left > 0; left--) {
    const name = pick(random, names)!;
    const part = changed[name]!;
    changed[name] = typeof part === "string" ? mutateText(random, part, names) : mutateBytes(random, part);
  }
  return changed;
}
