import { quote } from "../../base/errors.ts";
import { refuse } from "../files.ts";
import type { XmlElement } from "../xml.ts";
import { childrenOf, textIn } from "./archive-xml.ts";
import { UNIT } from "./limits.ts";
import type { RegionReading } from "./reading.ts";
import { regionSide } from "./sizes.ts";

/** A region as `archive.xml` lists it. */
export interface ManifestRegion {
  readonly id: string;
  readonly x: number;
  readonly y: number;
  readonly size: number;
  readonly place: string;
}

/** By their folders under `regions/`. An archive's only region has none. */
export function readManifest(root: XmlElement, file: string, reading: RegionReading): Map<string, ManifestRegion> {
  const [regions] = childrenOf(root, "regions");
  if (!regions) {
    const size = sizeOf(textIn(root, "region_info/size_in_meters"), file, reading);
    return new Map([["", { id: "", x: 0, y: 0, size, place: file }]]);
  }
  const listed = new Map<string, ManifestRegion>();
  for (const [row, rowElement] of childrenOf(regions, "row").entries()) {
    for (const [column, element] of childrenOf(rowElement, "region").entries()) {
      if (element.children.every(({ text }) => text.trim() === "")) continue;
      const place = `${file}, line ${element.line}`;
      reading.totals.spend("regions", 1, place);
      const dir = textIn(element, "dir") || refuse(place, "the region has no dir");
      if (listed.has(dir)) refuse(place, `two regions have the dir ${quote(dir)}`);
      const size = sizeOf(textIn(element, "size_in_meters"), place, reading);
      listed.set(dir, { id: textIn(element, "id"), x: column * UNIT, y: row * UNIT, size, place });
    }
  }
  if (listed.size === 0) refuse(file, "it lists no region");
  return listed;
}

function sizeOf(text: string, place: string, { warnings }: RegionReading): number {
  if (text === "") return UNIT;
  const [, x, y] =
    /^(\d{1,15})\s*,\s*(\d{1,15})$/.exec(text) ??
    refuse(place, `size_in_meters must be two whole numbers, such as 512,512, not ${quote(text)}`);
  return regionSide(Number(x), Number(y), place, warnings);
}
