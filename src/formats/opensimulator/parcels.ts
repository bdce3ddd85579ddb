import { quote } from "../../base/errors.ts";
import { type Box, boxOutline, type Outline } from "../../geometry/shapes.ts";
import type { Zone } from "../../space/map.ts";
import { refuse } from "../files.ts";
import type { TileGrid } from "../tiled/grid.ts";
import { CellSet } from "../tiled/rectangles.ts";
import type { Warnings } from "../warnings.ts";
import type { XmlElement } from "../xml.ts";
import { textIn } from "./archive-xml.ts";
import type { Totals } from "./limits.ts";
import type { ManifestRegion } from "./manifest.ts";
import { square } from "./sizes.ts";

/** The side of the square that one bit stands for. */
const SQUARE_METRES = 4;
/** Any other reference would be taken for a file of the server's, and be served to players. */
const STREAM = /^https?:\/\//i;

/** A parcel whose region may not be known yet. */
export interface Parcel {
  readonly name: string;
  readonly description: string;
  readonly music: string;
  /** The side in metres of the square that its bitmap covers. */
  readonly side: number;
  readonly squares: CellSet;
  readonly place: string;
}

export function readParcel(root: XmlElement, place: string, totals: Totals): Parcel {
  const base64 = textIn(root, "Bitmap");
  if (/[^\w\s+/=]/.test(base64)) refuse(place, "its Bitmap is not base64");
  const bitmap = Buffer.from(base64, "base64");
  const across = Math.sqrt(bitmap.length * 8);
  if (!Number.isInteger(across)) refuse(place, `the ${bitmap.length} bytes of its Bitmap are not a square of bits`);
  // A slice of the XML would keep all of it in memory, bitmap included.
  const text = (name: string): string => structuredClone(textIn(root, name));
  return {
    name: text("Name"),
    description: text("Description"),
    music: text("MusicURL"),
    side: across * SQUARE_METRES,
    squares: squaresOf(bitmap, across, place, totals),
    place,
  };
}

function squaresOf(bitmap: Buffer, across: number, place: string, totals: Totals): CellSet {
  const squares = new CellSet();
  let previous = -1;
  let count = 0;
  for (let at = 0; at < bitmap.length; at++) {
    for (let bits = bitmap[at]!, index = at * 8; bits !== 0; bits >>= 1, index++) {
      if ((bits & 1) === 0) continue;
      const column = index % across;
      if (column === 0 || index !== previous + 1) totals.spend("strips of parcels", 1, place);
      squares.add(column, (index - column) / across);
      previous = index;
      count += 1;
    }
  }
  totals.spend("squares of parcels", count, place);
  return squares;
}

/** Returns no zone if the parcel has no land. */
export function zonesOf(parcel: Parcel, { x, y, size }: ManifestRegion, warnings: Warnings): Zone[] {
  const { name, description, music, side, squares, place } = parcel;
  const covers = `its Bitmap covers ${square(side)} m, but its region is ${square(size)} m`;
  if (side > size) refuse(place, covers);
  const outlineAround = (box: Box): Outline =>
    boxOutline(box).map((value, i) => value * SQUARE_METRES + (i % 2 === 0 ? x : y));
  // Of a grid whose cells merge, nothing else is asked.
  const pieces = [...squares.outlines({ merges: true, outlineAround } as TileGrid)];
  if (pieces.length === 0) {
    warnings.add(place, `the parcel ${quote(name)} has no land, so it is left out`);
    return [];
  }
  if (side < size) warnings.add(place, `${covers}, so it is put in the south-west corner`);
  const plays = STREAM.test(music);
  if (music && !plays) warnings.add(place, `MusicURL ${quote(music)} is not an http or https URL, so it is not played`);
  const features = plays ? { sounds: [{ url: music, volume: 1, loop: true }] } : {};
  const properties = { ...(description && { Description: description }), ...(music && { MusicURL: music }) };
  return [{ name, class: "parcel", priority: 0, shape: { kind: "tiles", pieces }, features, properties }];
}
