import { expect, test } from "vitest";
import { Reader, Writer } from "../../base/bytes.ts";
import { seededRandom } from "../../base/random.ts";
import { ENTRY } from "../../protocol/wire/constants.ts";
import { type Entries, GONE, LONG, NEWS } from "./entries.ts";
import { Lists } from "./list.ts";
import type { Round } from "./round.ts";

const ROWS = 400;
const MARK = 7;
const LONG_BYTE = 200;
const NO_EXITS = { writeExit() {} };

/** One byte for each entry, with its runs spelt out. */
function unfolded(bytes: Uint8Array): number[] {
  const entries: number[] = [];
  for (const from = new Reader(bytes); !from.done; ) {
    const byte = from.u8();
    entries.push(...(byte === ENTRY.run ? Array(from.uint()).fill(ENTRY.predicted) : [byte]));
  }
  return entries;
}

const roundWith = (marks: Int32Array, reckoned = false) =>
  ({ stride: 1, marks, reckoned: reckoned && entries }) as Round;
const entries = { long: new Writer(), spans: Int32Array.from({ length: 2 * ROWS }, (_, at) => at % 2) } as Entries;
entries.long.u8(LONG_BYTE);

test.each([0, 0.7, 0.99])("lists that share their memory agree with plain arrays, where %f stand still", (still) => {
  const random = seededRandom(still);
  const lists = new Lists(NO_EXITS);
  const viewers = Array.from({ length: 5 }, (_, number) => ({ number, rows: [] as number[] }));
  for (const { number } of viewers) lists.empty(number);
  const codeOf = (reckoned: boolean) =>
    random() < 0.03 ? GONE : reckoned || random() < 0.1 ? LONG : NEWS | Math.floor(random() * ENTRY.gone);
  for (let turn = 0; turn < 500; turn++) {
    const viewer = viewers[turn % viewers.length]!;
    if (random() < 0.05) {
      lists.empty(viewer.number);
      viewer.rows = [];
    }
    const { number, rows } = viewer;
    const reckoned = number % 2 === 1;
    const codes = Int32Array.from({ length: ROWS }, () => (random() < still ? ENTRY.predicted : codeOf(reckoned)));
    const mark = random() < 0.3 ? MARK : 0;
    const marks = Int32Array.from({ length: ROWS }, () => (random() < 0.9 ? MARK : 1));
    const due = rows.map((row) => (mark !== 0 && marks[row] !== mark ? GONE : codes[row]!));

    expect(lists.hasNews(number, codes)).toBe(rows.some((row) => codes[row] !== ENTRY.predicted));
    const out = new Writer(1);
    expect(lists.write(out, roundWith(marks, reckoned), number, entries, codes, mark)).toBe(
      due.some((code) => code !== ENTRY.predicted),
    );
    expect(unfolded(out.take())).toEqual(due.map((code) => (code === LONG ? LONG_BYTE : code & 255)));
    viewer.rows = rows.filter((_, index) => due[index] !== GONE);
    if (mark !== 0) expect(viewer.rows.filter((row) => marks[row] === mark)).toEqual([]);
    for (let row = 0; row < ROWS; row++) {
      if (random() > 0.08 || viewer.rows.includes(row)) continue;
      viewer.rows.push(row);
      lists.push(number, row);
    }
    expect(viewers.map((each) => [...lists.rows(each.number)])).toEqual(viewers.map((each) => each.rows));
  }
  // Blocks that were given back have been used again.
  expect(lists.blocks.ints.length).toBeLessThan(viewers.length * 4 * 512);
});

test("a view in which all stand still takes three bytes", () => {
  const [lists, out] = [new Lists(NO_EXITS), new Writer()];
  lists.empty(0);
  for (let row = 0; row < ROWS; row++) lists.push(0, row);
  lists.write(out, roundWith(new Int32Array(ROWS)), 0, entries, new Int32Array(ROWS).fill(ENTRY.predicted), 0);
  expect(out.length).toBe(3);
});
