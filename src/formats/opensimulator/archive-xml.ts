import { quote } from "../../base/errors.ts";
import { refuse } from "../files.ts";
import { parseXml, type XmlElement } from "../xml.ts";
import { type RegionReading, spendText } from "./reading.ts";
import type { TarEntry } from "./tar.ts";

/** Parses an archive entry as XML, and then calls `use` with the root element, which must have the given name. */
export function readXml(
  entry: TarEntry,
  rootName: string,
  reading: RegionReading,
  use: (root: XmlElement) => void,
): void {
  const { size, place } = entry;
  if (size === 0) refuse(place, "it is empty");
  spendText(size, place, reading);
  const bytes = Buffer.alloc(size);
  entry.read(bytes, () => {
    // OpenSimulator declares UTF-16, and writes UTF-8.
    const text = new TextDecoder().decode(bytes);
    for (let at = text.indexOf("<"); at >= 0; at = text.indexOf("<", at + 1))
      reading.totals.spend("XML tags", 1, place);
    const root = parseXml(text, place);
    if (root.name !== rootName) refuse(place, `expected the element ${rootName}, not ${quote(root.name)}`);
    use(root);
  });
}

export function childrenOf(parent: XmlElement | undefined, name: string): XmlElement[] {
  return parent?.children.filter((child) => child.name === name) ?? [];
}

/** The text at a path such as `Terrain/WaterHeight`, or nothing. */
export function textIn(parent: XmlElement, path: string): string {
  let element: XmlElement | undefined = parent;
  for (const name of path.split("/")) element = childrenOf(element, name)[0];
  return element?.text.trim() ?? "";
}
