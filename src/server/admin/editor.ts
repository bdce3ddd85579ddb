import { type Context, Hono } from "hono";
import { z } from "zod";
import { InputError, quote } from "../../base/errors.ts";
import { shown } from "../../formats/files.ts";
import { identitiesOf } from "../../formats/names.ts";
import {
  type Edit,
  type EditOptions,
  editsFileOf,
  editWorld,
  type OpenedWorld,
  openWorld,
  StaleEdits,
} from "../../formats/world/edit.ts";
import { featuresFrom } from "../../formats/world/entries.ts";
import { LISTS } from "../../formats/world/schema.ts";
import type { Rules } from "../../game/rules.ts";
import type { EditableSpace, EditableSpaceAnswer, PlaceQuery } from "../../protocol/wire/inspector.ts";
import type { SpaceMap } from "../../space/map.ts";
import type { Space } from "../../space/space.ts";
import { BUILT_IN_TRIGGERS } from "../../space/zones/built-in.ts";
import { bodyLimit } from "../http/body-limit.ts";
import { placesOf } from "./charts.ts";
import type { DevHooks } from "./dev-hooks.ts";
import { warningsOf } from "./place-warnings.ts";

const SAVE_BYTES = 4 << 20;
const DESTINATIONS = 1000;
/** The place's value is checked later, since its faults are the answer. */
const PLACE_QUERY = z.object({
  list: z.enum(LISTS),
  place: z.object({ kind: z.string(), value: z.object({}) }),
  markers: z.object({ present: z.array(z.string()), removed: z.array(z.string()) }),
});

/** Finds a space's map in the opened file. The world may know the space by another name than the file does. */
function mapOf({ maps, file }: OpenedWorld, space: Space): SpaceMap {
  for (const identity of identitiesOf(space.map)) {
    const namesakes = maps.filter((map) => identitiesOf(map).includes(identity));
    const map = namesakes.find((each) => identitiesOf(each)[0] === identity) ?? namesakes[0];
    if (map) return map;
  }
  throw new InputError(`${shown(file)} no longer has the space ${quote(space.name)}`);
}

function worldNameOf({ atlas }: Rules, file: string, name: string): string {
  const map = atlas.spaces.has(name) ? undefined : openWorld(file).maps.find((each) => each.name === name);
  const isIt = (space: Space): boolean =>
    space.map.file !== "" && identitiesOf(space.map).includes(identitiesOf(map!)[0]!);
  return (map && [...atlas.spaces.values()].find(isIt)?.name) ?? name;
}

function sheetOf(rules: Rules, devHooks: DevHooks, space: Space, opened: OpenedWorld): EditableSpace {
  const file = devHooks.mapFileOf(space.name);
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
      ...placesOf(
        "zone",
        zones.map((zone) => ({ ...zone, features: featuresFrom(opened.file, zone.features) })),
      ),
      ...placesOf("door", [...doors, ...sphericalDoors]),
      ...placesOf("boundary", boundaries),
      ...placesOf("marker", markers),
    ],
    warnings: [...new Set([...opened.warnings, ...devHooks.warnings()])],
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
  const limit = bodyLimit({
    maxSize: SAVE_BYTES,
    onError: (c) => c.json({ error: `one save can take at most ${SAVE_BYTES >> 20} MiB` }, 413),
  });

  const spaceOf = (c: Context): { space: Space; file: string } => {
    const space = rules.atlas.declared(c.req.query("space") ?? "");
    return { space, file: devHooks.mapFileOf(space.name) };
  };
  const edit = async (c: Context, options: EditOptions): Promise<Response> => {
    const { space, file } = spaceOf(c);
    const { conventions } = space.options;
    const changes: unknown = await c.req.json().catch(() => null);
    if (!Array.isArray(changes)) throw new InputError("a save must be a list of changes, in JSON");
    const { name } = mapOf(openWorld(file, conventions), space);
    const edits = changes.map((change): Edit => ({ ...change, space: name }));
    try {
      return c.json(
        sheetOf(
          rules,
          devHooks,
          space,
          editWorld(file, c.req.query("version") ?? "", edits, { ...options, conventions }),
        ),
      );
    } catch (error) {
      if (error instanceof StaleEdits) return c.json({ error: error.message }, 409);
      throw error;
    }
  };

  return new Hono()
    .get("/sheet", (c) => {
      let answer: EditableSpaceAnswer;
      try {
        const { space, file } = spaceOf(c);
        answer = sheetOf(rules, devHooks, space, openWorld(file, space.options.conventions));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        answer = { whyNot: error.message };
      }
      return c.json(answer);
    })
    .post("/sheet", limit, (c) => edit(c, { check: devHooks.checkSave }))
    .post("/sheet/preview", limit, (c) =>
      edit(c, { dryRun: true, check: c.req.query("check") === "true" ? devHooks.checkSave : undefined }),
    )
    .post("/warnings", limit, async (c) => {
      const { file } = spaceOf(c);
      const query: PlaceQuery = await c.req.json().catch(() => null);
      if (!PLACE_QUERY.safeParse(query).success) throw new InputError("this takes a place and the drafts' markers");
      const spaceNamed = (name: string): string => worldNameOf(rules, file, name);
      return c.json(warningsOf({ rules, file: editsFileOf(file), spaceNamed }, query));
    });
}
