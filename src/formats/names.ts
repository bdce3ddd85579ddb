import path from "node:path";
import type { SpaceMap } from "../world/map.ts";

/** `name`, or else `name-2`, `name-3` and so on. */
export function unusedName(name: string, isTaken: (name: string) => boolean): string {
  let unused = name;
  for (let count = 2; isTaken(unused); count++) unused = `${name}-${count}`;
  return unused;
}

/** The file's stem, unlike the name of any map in `others`. */
export function spaceName(file: string, others: readonly Pick<SpaceMap, "name">[]): string {
  // In an address, "#" ends the space's name.
  const stem = path.parse(file).name.replaceAll("#", "-");
  return unusedName(stem, (taken) => others.some(({ name }) => name === taken));
}
