import { z } from "zod";
import { LIMITS } from "../../base/limits.ts";
import { REACTIONS } from "../../space/boundaries/boundary.ts";
import { type Conventions, type Properties, VOICE_MODES } from "../../space/map.ts";
import { MAX_PLANTS } from "../limits.ts";
import { unknownKey } from "./validate.ts";

export const VERSION = 1;
/** The lists of which a space can replace and remove what it includes. */
export const LISTS = ["zones", "markers", "doors", "sphericalDoors", "boundaries", "portals"] as const;
export type List = (typeof LISTS)[number];

function record<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => (issue.code === "unrecognized_keys" ? unknownKey(issue.keys[0]!, Object.keys(shape)) : undefined),
  });
}

const FAR = LIMITS.coordinateMetres;
const metres = z.number().min(-FAR).max(FAR).meta({ id: "metres" });
const length = z.number().min(0).max(FAR).meta({ id: "length" });
const angle = z.number().meta({ id: "angle", description: "In radians. A heading runs from +x towards +y" });
const share = z.number().min(0).max(1);
const whole = z.int().min(-FAR).max(FAR);
const triple = <Part extends z.ZodType>(part: Part, error: string) => z.tuple([part, part, part], { error });
const vector = triple(metres, "must be [x, y, z]").meta({ id: "vector", description: "[x, y, z]" });
const color = triple(share, "must be [red, green, blue], from 0 to 1").meta({
  id: "color",
  description: "[red, green, blue], from 0 to 1",
});
const label = z.string().default("");
const file = z.string().min(1).meta({ id: "file", description: "A path, from this file's folder" });
const to = z.string().min(1).meta({ id: "to", description: "space#marker, space, or another world's URL" });
// Whatever a document holds is JSON data.
const data = z.record(z.string(), z.unknown()).meta({ id: "properties" }) as z.ZodType<Properties, Properties>;
const properties = data.default({});

const outline = (least: number) =>
  z
    .array(metres)
    .min(2 * least, `must be x, y, x, y, … for at least ${least} points`)
    .refine((numbers) => numbers.length % 2 === 0, "must be x, y, x, y, …, and its last x has no y")
    .describe("x, y, x, y, …");

const shape = z
  .discriminatedUnion("kind", [
    record({ kind: z.literal("polygon"), points: outline(3) }),
    record({ kind: z.literal("rectangle"), x: metres, y: metres, width: length, height: length }),
    record({ kind: z.literal("circle"), x: metres, y: metres, radius: length }),
    record({ kind: z.literal("tiles"), pieces: z.array(outline(3)).min(1) }),
  ])
  .meta({ id: "shape" });

const plants = {
  name: label,
  count: z.int().min(0).max(MAX_PLANTS),
  minHeight: length.default(1),
  maxHeight: length.default(1),
};
const seed = z.int().default(0);
const features = record({
  fog: record({ near: z.number().default(0), far: z.number(), color })
    .refine(({ near, far }) => near <= far, { path: ["far"], error: "must be at least near" })
    .optional(),
  ambientLight: record({ color }).optional(),
  directionalLight: record({ direction: vector, diffuse: color, specular: color }).optional(),
  sounds: z.array(record({ url: file, volume: share.default(1), loop: z.boolean().default(false) })).optional(),
  forests: z
    .array(
      record({
        name: label,
        seed,
        windSpeed: z.number().default(0),
        windDirection: vector.default([1, 0, 0]),
        trees: z.array(record(plants)),
      }),
    )
    .optional(),
  grass: record({ name: label, seed, plants: z.array(record({ ...plants, color })) }).optional(),
  water: record({ height: metres }).optional(),
  voice: z.enum(VOICE_MODES).optional().describe("Who can talk with whom, in a space that has voice"),
})
  .meta({ id: "features", description: "A game's own features go in properties" })
  .default({});

const reference = z
  .union([z.string(), record({ name: z.string(), nth: z.int().min(1) })], { error: "must be a name or { name, nth }" })
  .meta({ id: "reference", description: "One of the included map's: its name, or the nth that has that name" });
const named = { name: label, replaces: reference.optional() };
const pose = { x: metres, y: metres, z: metres.default(0), heading: angle.default(0) };
const tilt = { pitch: angle.optional(), roll: angle.optional() };

export const ITEMS = {
  zones: record({ ...named, class: label, priority: z.number().default(0), shape, features, properties }),
  markers: record({ ...named, class: label, ...pose, ...tilt, properties }),
  doors: record({ ...named, shape, to, properties }),
  sphericalDoors: record({
    ...named,
    center: vector,
    radius: length,
    to,
    delay: length.default(0).describe("The seconds for which it stays shut to what has arrived inside it"),
    properties: data.optional(),
  }),
  boundaries: record({
    ...named,
    name: z.string().optional(),
    center: vector.optional(),
    radius: length,
    reaction: z.enum(REACTIONS).optional(),
    warnDistance: z.number().min(0).optional(),
    showDistance: z.number().min(0).optional(),
    damage: z.number().min(0).optional(),
    entities: z.array(z.string()).optional().describe("The entity types that it applies to. All, unless given"),
  }),
  portals: record({
    ...named,
    ...pose,
    to,
    key: z.string().optional(),
    radius: length.optional(),
    opening: length.optional(),
    bothWays: z.boolean().optional(),
    door: z.boolean().optional(),
    guard: z.string().optional(),
  }),
};

const region = record({
  name: z.string().min(1),
  x: whole,
  y: whole,
  size: z.int().min(1).max(LIMITS.regionMetres).optional(),
  uuid: z.string().optional(),
  landing: record({ x: metres, y: metres, z: metres.optional() }).optional(),
  capacity: z.int().min(0).max(LIMITS.capacity).optional(),
  properties: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()], { error: "must be text, a number or a flag" }))
    .optional(),
});

const references = z.array(reference).optional();
const space = record({
  include: z
    .union([file, record({ file, space: z.string() })], { error: "must be a path or { file, space }" })
    .optional()
    .describe("A map of any format, which this space begins as"),
  remove: record(Object.fromEntries(LISTS.map((list) => [list, references])) as Record<List, typeof references>)
    .optional()
    .describe("What to leave out of the included map"),
  bounds: record({ minX: metres, minY: metres, maxX: metres, maxY: metres })
    .refine(({ minX, maxX }) => minX < maxX, { path: ["maxX"], error: "must be more than minX" })
    .refine(({ minY, maxY }) => minY < maxY, { path: ["maxY"], error: "must be more than minY" })
    .nullish()
    .describe("The edge, which is a wall"),
  northUp: z.boolean().optional().describe("+y is shown up the screen"),
  dimensions: z.literal([2, 3]).optional().describe("With 3, it is flown through"),
  entry: record({ x: metres, y: metres, z: metres.optional(), heading: angle.optional(), ...tilt })
    .optional()
    .describe("Where players arrive"),
  art: file.optional().describe("A Tiled map whose pictures are drawn on the ground"),
  terrain: z
    .union([file, z.array(record({ file, x: whole.default(0), y: whole.default(0) })).max(4096)], {
      error: "must be a path or a list of { file, x, y }",
    })
    .optional()
    .describe("A terrain file at (0, 0), or several with their corners"),
  regions: z.array(region).optional().describe("With these, the space has no other regions"),
  features,
  properties,
  zones: z.array(ITEMS.zones).default([]),
  markers: z.array(ITEMS.markers).default([]),
  doors: z.array(ITEMS.doors).default([]),
  sphericalDoors: z.array(ITEMS.sphericalDoors).default([]),
  boundaries: z.array(ITEMS.boundaries).default([]),
  portals: z.array(ITEMS.portals).default([]),
  paths: z.array(record({ name: label, class: label, points: outline(1), properties })).default([]),
  walls: z
    .array(record({ points: outline(2), solid: z.boolean().default(false).describe("A filled polygon, not a line") }))
    .default([]),
});

const names = (description: string) => z.array(z.string().min(1).max(200)).max(100).optional().describe(description);
export const CONVENTION_SETTINGS = record({
  wallLayers: names("The layers and groups in which everything is a wall"),
  wallTileProperties: names("The properties that make a tile a wall, as name or name=value"),
  wallProperties: names("The properties that make an object, a layer or a group a wall, as name or name=value"),
  wallObjects: names("The names and classes of the objects that are walls"),
  tileShapes: z.boolean().optional().describe("Whether the collision shapes of tiles are walls"),
  startLayers: names("The layers that hold the start"),
  startObjects: names("The names and classes of the objects that mark the start, in order of preference"),
  doorProperties: names("The properties that hold a door's destination"),
  soundProperties: names("The properties that hold a sound"),
  loopingSoundProperties: names("The properties that hold a sound that loops"),
} satisfies Record<keyof Conventions, z.ZodType>);

export const WORLD = record({
  $schema: z.string().optional(),
  marchland: z.literal(VERSION).describe("The version of this format"),
  conventions: CONVENTION_SETTINGS.optional().describe(
    "How the included Tiled maps mark things. * stands for any text",
  ),
  spaces: z
    .record(z.string().regex(/^[^#]{1,80}$/), space)
    .refine((spaces) => Object.keys(spaces).length > 0, "must have at least one space")
    .describe("By name. Players begin in the first"),
}).meta({ title: "Marchland world file" });

export type SpaceEntry = z.output<typeof space>;
export type ShapeEntry = z.output<typeof shape>;
export type Reference = z.output<typeof reference>;
