import { quote } from "../../../base/errors.ts";
import { refuse } from "../../files.ts";
import { square, terrainSide } from "../sizes.ts";
import type { OpenFile } from "./binary.ts";
import type { SampleLayout } from "./file-heights.ts";

const MAGIC = "TERRAGENTERRAIN ";
/** Far more than all the tags take. */
const HEADER_BYTES = 1024;
/** The file does not store the lengths of its chunks, so a tag that is not listed here cannot be skipped. */
const TAG_BYTES: ReadonlyMap<string, number> = new Map([
  ["SIZE", 4],
  ["XPTS", 4],
  ["YPTS", 4],
  ["SCAL", 12],
  ["CRAD", 4],
  ["CRVM", 4],
  ["ALTW", 4],
]);

export function terragenLayout(open: OpenFile, place: string): SampleLayout {
  const header = open.bytesAt(0, HEADER_BYTES);
  if (header.toString("latin1", 0, MAGIC.length) !== MAGIC) {
    refuse(place, `not a Terragen terrain: it does not begin with ${quote(MAGIC)}`);
  }
  const values = new Map<string, number>();
  let start = MAGIC.length;
  while (!values.has("ALTW")) {
    const here = `${place}, byte ${start}`;
    if (start + 8 > header.length) refuse(here, "the header is cut short, before the heights (ALTW)");
    const tag = header.toString("latin1", start, start + 4);
    const length = TAG_BYTES.get(tag) ?? refuse(here, `the tag ${quote(tag)} is unknown before the heights (ALTW)`);
    values.set(tag, header.readInt16LE(start + 4));
    start += 4 + length;
  }
  const points = (tag: string): number =>
    values.get(tag) ?? (values.get("SIZE") ?? refuse(place, `it has neither SIZE nor ${tag}`)) + 1;
  const across = points("XPTS");
  terrainSide(across, points("YPTS"), place);
  const needed = start + across * across * 2;
  if (open.size < needed) {
    refuse(place, `it is cut short: ${square(across)} samples take ${needed} bytes, and it has ${open.size}`);
  }
  const scale = values.get("ALTW")!;
  const base = header.readInt16LE(start - 2);
  const height = (bytes: Buffer, at: number): number => base + (bytes.readInt16LE(at) * scale) / 65536;
  return { start, across, sampleBytes: 2, northFirst: false, height };
}
