// The ways in which a map can load and still break the game's code. The compiler checks none of them.
import { createRequire } from "node:module";
import { types } from "node:util";
import { InputError, messageOf } from "../../base/errors.ts";
import type { Id } from "../../base/ids.ts";
import { extensionOf, isFile, readText, shown } from "../../formats/files.ts";
import type { Place } from "../../game/handlers/me.ts";
import type { Rules } from "../../game/rules.ts";
import type { Newcomer } from "../../game/setup.ts";
import { forEachSpawn } from "../../member/populate.ts";
import type { Space } from "../../space/space.ts";
import { locatedMessageOf } from "../error-location.ts";
import { MODULE_EXTENSIONS } from "../world-file.ts";

/** Throws if something that the game needs is missing from these rules. */
type Check = (rules: Rules) => void;

/** A string literal of the form `space#marker`. */
const PLACE_LITERAL = /(["'`])([^"'`#]+#(?:(?!\1|\$\{).)+)\1/g;
const COMMENT_LINE = /^\s*(\/\/|\/?\*)/;

export function errorOf(check: Check, rules: Rules): string | null {
  try {
    check(rules);
    return null;
  } catch (error) {
    return locatedMessageOf(error);
  }
}

function placeCheck(place: Place, what: string): Check {
  return ({ atlas }) => {
    try {
      atlas.locate(place, 0, { space: atlas.first.name, heading: 0 });
    } catch (error) {
      throw new InputError(`${what}: ${messageOf(error)}`);
    }
  };
}

/** A check for each marker that the world's module, or a module that it imports, names in a string. */
export function namedPlaceChecks(file: string, { atlas }: Rules): Check[] {
  const modules = [...new Set([file, ...Object.keys(createRequire(import.meta.url).cache)])].filter(
    (each) => MODULE_EXTENSIONS.includes(extensionOf(each)) && !each.includes("node_modules") && isFile(each),
  );
  return modules.flatMap((module) =>
    readText(module)
      .split("\n")
      .flatMap((line, index) =>
        Array.from(COMMENT_LINE.test(line) ? [] : line.matchAll(PLACE_LITERAL), ([, , place]) => place!)
          .filter((place) => atlas.spaces.has(place.split("#")[0]!))
          .map((place) => placeCheck(place, `${shown(module)}:${index + 1} names "${place}"`)),
      ),
  );
}

export function populateChecks({ atlas }: Rules): Check[] {
  const check = (rules: Rules, { name, isTemplate }: Space): void => {
    let count = 0;
    const space = rules.atlas.space(isTemplate ? `${name}#trial#1` : name);
    forEachSpawn(
      rules,
      space,
      (type) => `${type}.0.${++count}` as Id,
      (spawn) => spawn.make(),
    );
  };
  return Array.from(atlas.spaces.values(), (space) => (rules) => check(rules, space));
}

/**
 * Asks `join` where a guest begins, since it may compute the name. A `join` that is asynchronous, takes `admin` or
 * expects a real user may have effects outside the world, so it is not called.
 */
function joinChecks({ world: { setup, options } }: Rules): Check[] {
  if (setup.auth || types.isAsyncFunction(options.join) || options.join.length > 2) return [];
  const enter = Object.assign((type: string, given = {}): Newcomer => ({ type, options: given }), {
    request: { name: "", options: {} },
    characters: [],
    refuse: (refused: string) => ({ refused }),
  });
  const guest = { id: "guest", name: "Guest" };
  try {
    const answer = options.join(guest, enter, undefined as never);
    if (answer instanceof Promise) answer.catch(() => {});
    const at = "options" in answer ? answer.options.at : undefined;
    return at === undefined ? [] : [placeCheck(at, "nobody could join")];
  } catch {
    // It has not seen the maps, so they are not the cause.
    return [];
  }
}

/**
 * Throws if `next` fails a check that `previous` passes. What was broken already is let through, so that a world can be
 * mended one save at a time. `previous` gives null if that world does not load.
 */
export function checkChange(file: string, next: Rules, previous: () => Rules | null): void {
  let before: Rules | null | undefined;
  for (const check of [...namedPlaceChecks(file, next), ...joinChecks(next), ...populateChecks(next)]) {
    const error = errorOf(check, next);
    if (error === null) continue;
    before ??= previous();
    if (!before) return;
    if (errorOf(check, before) === null) throw new InputError(error);
  }
}
