import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { InputError, quote } from "../../base/errors.ts";
import { shown } from "../../formats/files.ts";
import { identitiesOf } from "../../formats/names.ts";
import { type Edit, editWorld, type OpenedWorld, openWorld, StaleEdits } from "../../formats/world/edit.ts";
import type { Rules } from "../../game/rules.ts";
import type { EditableSpace, EditableSpaceAnswer } from "../../protocol/wire/inspector.ts";
import type { SpaceMap } from "../../space/map.ts";
import type { Space } from "../../space/space.ts";
import { BUILT_IN_TRIGGERS } from "../../space/zones/built-in.ts";
import { checkZones } from "../../space/zones/check.ts";
import { placesOf } from "./charts.ts";
import type { DevHooks } from "./dev-hooks.ts";

const SAVE_BYTES = 4 << 20;
const DESTINATIONS = 1000;

/** Finds a space's map in the opened file. The world may know the space by another name than the file does. */
function mapOf({ maps, file }: OpenedWorld, space: Space): SpaceMap {
  for (const identity of identitiesOf(space.map)) {
    const namesakes = maps.filter((map) => identitiesOf(map).includes(identity));
    const map = namesakes.find((each) => identitiesOf(each)[0] === identity) ?? namesakes[0];
    if (map) return map;
  }
  throw new InputError(`${shown(file)} no longer has the space ${quote(space.name)}`);
}

function sheetOf(rules: Rules, space: Space, file: string, opened: OpenedWorld): EditableSpace {
  const { zones, doors, sphericalDoors = [], boundaries = [], markers } = mapOf(opened, space);
  const { triggers = {}, guards = {} } = rules.world.options;
  // Other spaces come first, since the editor gives a new door the first destination.
  const spaces = [...rules.atlas.spaces.values()].sort((a, b) => Number(a === space) - Number(b === space));
  const destinations = spaces.flatMap(({ name, map }) => [
    ...map.markers.flatMap((marker) => (marker.name ? `${name}#${marker.name}` : [])),
    name,
  ]);
  return {
    version: opened.version,
    file: shown(opened.file),
    imported: shown(file) === shown(opened.file) ? null : shown(file),
    dimensions: space.dimensions,
    places: [
      ...placesOf("zone", zones),
      ...placesOf("door", [...doors, ...sphericalDoors]),
      ...placesOf("boundary", boundaries),
      ...placesOf("marker", markers),
    ],
    warnings: [...opened.warnings, ...checkZones(rules)],
    names: {
      destinations: [...new Set(destinations)].slice(0, DESTINATIONS),
      triggers: Object.keys({ ...BUILT_IN_TRIGGERS, ...triggers }),
      guards: Object.keys(guards),
      features: [...rules.catalog.features.keys()],
    },
  };
}

/** A request names a space and never a file, so only the world's own maps can be read or written. */
export function editorRoutes(rules: Rules, devHooks: DevHooks): Hono {
  const inCode = ({ name }: Space): string =>
    `the space ${quote(name)} is made in code, so there is no file to save to. Give it a map to edit it here`;
  const limit = bodyLimit({
    maxSize: SAVE_BYTES,
    onError: (c) => c.json({ error: `one save can take at most ${SAVE_BYTES >> 20} MiB` }, 413),
  });

  return new Hono()
    .get("/sheet", (c) => {
      const space = rules.atlas.declared(c.req.query("space") ?? "");
      const file = devHooks.mapFileOf(space.name);
      const answer: EditableSpaceAnswer = file
        ? sheetOf(rules, space, file, openWorld(file))
        : { whyNot: inCode(space) };
      return c.json(answer);
    })
    .post("/sheet", limit, async (c) => {
      const space = rules.atlas.declared(c.req.query("space") ?? "");
      const file = devHooks.mapFileOf(space.name);
      if (!file) throw new InputError(inCode(space));
      const changes: unknown = await c.req.json().catch(() => null);
      if (!Array.isArray(changes)) throw new InputError("a save must be a list of changes, in JSON");
      const { name } = mapOf(openWorld(file), space);
      const edits = changes.map((change): Edit => ({ ...change, space: name }));
      try {
        return c.json(sheetOf(rules, space, file, editWorld(file, c.req.query("version") ?? "", edits)));
      } catch (error) {
        if (error instanceof StaleEdits) return c.json({ error: error.message }, 409);
        throw error;
      }
    });
}
