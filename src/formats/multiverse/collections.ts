import { realpathSync } from "node:fs";
import { quote } from "../../base/errors.ts";
import type { Element } from "./element.ts";
import type { WorldReading } from "./reading.ts";

const MAX_NESTING = 32;

/** Returns the boundaries and waypoints under a root, in order. Each collection is included where it is first named. */
export function gather(root: Element, reading: WorldReading): Element[] {
  const { budget, folders, warnings } = reading;
  const found: Element[] = [];
  /** The files already visited, by real path, so that a cycle ends even through symbolic links. */
  const seen = new Set<string>();

  const visit = (collection: Element, around: readonly string[]): void => {
    for (const element of collection.children("Boundary", "Waypoint", "WorldCollection")) {
      if (element.tag === "WorldCollection") {
        follow(element, around);
      } else {
        budget.spend("zones and markers", 1, element.place);
        found.push(element);
      }
    }
  };

  const follow = (link: Element, around: readonly string[]): void => {
    const reference = link.text("Filename", "").trim() || `${link.text("Name").trim()}.mwc`;
    const file =
      folders.find(link.file, reference) ??
      warnings.find(link.file, "collection", reference, "its zones and markers are left out");
    if (!file) return;
    const real = realpathSync.native(file);
    if (around.includes(real)) warnings.add(link.place, `${quote(reference)} contains itself, and is read only once`);
    if (around.includes(real) || seen.has(real)) return;
    if (around.length > MAX_NESTING) link.fail(`collections are nested more than ${MAX_NESTING} deep`);
    seen.add(real);
    visit(reading.open(file, "WorldObjectCollection"), [...around, real]);
  };

  visit(root, [realpathSync.native(root.file)]);
  return found;
}
