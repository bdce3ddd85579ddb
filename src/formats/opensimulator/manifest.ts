import { quote } from "../../base/errors.ts";
import { refuse } from "../files.ts";
import { childrenOf, readXml, textIn } from "./archive-xml.ts";
import { UNIT } from "./limits.ts";
import type { Reading } from "./reading.ts";
import { regionSide } from "./sizes.ts";
import type { TarEntry } from "./tar.ts";

/** A region as `archive.xml` lists it. */
export interface Listed {
  /** Its folder under `regions/`, or nothing if it is the archive's only region. */
  readonly dir: string;
  readonly id: string;
  readonly x: number;
  readonly y: number;
  readonly size: number;
  readonly place: string;
}

export function readManifest(entry: TarEntry, reading: Reading): Listed[] {
  const root = readXml(entry, "archive", reading);
  const [regions] = childrenOf(root, "regions");
  if (!regions) {
    const size = sizeOf(textIn(root, "region_info/size_in_meters"), entry.place, reading);
    return [{ dir: "", id: textIn(root, "creation_info/id"), x: 0, y: 0, size, place: entry.place }];
  }
  const listed = new Map<string, Listed>();
  for (const [row, rowElement] of childrenOf(regions, "row").entries()) {
    for (const [column, element] of childrenOf(rowElement, "region").entries()) {
      if (element.children.every(({ text }) => text.trim() === "")) continue;
      const place = `${entry.place}, line ${element.line}`;
      reading.totals.spend("regions", 1, place);
      const dir = textIn(element, "dir") || refuse(place, "the region has no dir");
      if (listed.has(dir)) refuse(place, `two regions have the dir ${quote(dir)}`);
      const size = sizeOf(textIn(element, "size_in_meters"), place, reading);
      listed.set(dir, { dir, id: textIn(element, "id"), x: column * UNIT, y: row * UNIT, size, place });
    }
  }
  if (listed.size === 0) refuse(entry.place, "it lists no region");
  return [...listed.values()];
}

function sizeOf(text: string, place: string, { warnings }: Reading): number {
  if (text === "") return UNIT;
  const [, x, y] =
    /^(\d{1,15})\s*,\s*(\d{1,15})$/.exec(text) ??
    refuse(place, `size_in_meters must be two whole numbers, such as 512,512, not ${quote(text)}`);
  return regionSide(Number(x), Number(y), place, warnings);
}
