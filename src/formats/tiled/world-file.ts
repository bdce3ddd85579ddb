import { readdirSync } from "node:fs";
import path from "node:path";
import { runInNewContext } from "node:vm";
import { messageOf, quote } from "../../base/errors.ts";
import { toNumber } from "../values.ts";
import type { Warnings } from "../warnings.ts";
import { TiledNode } from "./node.ts";

const PATTERN_TIMEOUT_MS = 1000;

/** A map of a `.world`, at a position in pixels. */
export interface WorldMember {
  readonly file: string;
  readonly x: number;
  readonly y: number;
}

/** The listed maps and then those that the patterns find, by name. There is at least one. */
export function readWorldFile(file: string, warnings: Warnings): WorldMember[] {
  const root = TiledNode.open(file, "world");
  const members = new Map<string, WorldMember>();
  const add = (reference: string, x: number, y: number): void => {
    const found = warnings.find(file, "map", reference, "its ground is walled off");
    if (found) members.set(`${x},${y},${found}`, { file: found, x, y });
  };

  const listed = [...root.list("maps", "map")];
  for (const map of listed) add(map.text("fileName").trim(), map.number("x", 0), map.number("y", 0));
  for (const pattern of root.list("patterns", "pattern")) {
    const position = (capture: string | undefined, axis: "X" | "Y", name: string): number =>
      toNumber(capture, `the ${axis} captured from ${quote(name)}`, pattern.place) *
        pattern.number(`multiplier${axis}`, 1) +
      pattern.number(`offset${axis}`, 0);
    const matches = matchesBeside(pattern);
    if (matches.length === 0) warnings.add(pattern.place, `no file matches ${quote(pattern.text("regexp"))}`);
    for (const { input, 1: x, 2: y } of matches) add(input, position(x, "X", input), position(y, "Y", input));
  }

  if (members.size > 0) return [...members.values()];
  if (listed[0]) root.fail(`none of its maps exists, such as ${quote(listed[0].text("fileName"))}`);
  return root.fail("it lists no maps, and no file beside it matches a pattern");
}

function matchesBeside(pattern: TiledNode): RegExpExecArray[] {
  const source = pattern.text("regexp");
  let matches: (RegExpExecArray | null)[];
  try {
    // An unanchored pattern also finds a map's backups and exported pictures.
    const names = readdirSync(path.dirname(pattern.file)).filter((name) => /\.(tmx|tmj|json)$/i.test(name));
    const scope = { names: names.sort(), regexp: new RegExp(source) };
    // A pattern can backtrack for years, and only a script can be given a time limit.
    matches = runInNewContext("names.map((name) => regexp.exec(name))", scope, { timeout: PATTERN_TIMEOUT_MS });
  } catch (error) {
    pattern.fail(`regexp ${quote(source)} cannot be used: ${messageOf(error).split(": ").at(-1)}`);
  }
  const found = matches.filter((match) => match !== null);
  if (found.some((match) => match.length < 3)) pattern.fail(`regexp ${quote(source)} must capture x and y`);
  return found;
}
