import { quote } from "../../base/errors.ts";
import type { Outline } from "../../geometry/shapes.ts";
import { toNumber } from "../values.ts";
import type { TiledObject, TileUse } from "./model.ts";
import type { TiledNode } from "./node.ts";
import { type PropertyScope, readProperties } from "./properties.ts";
import { MAX_GID } from "./tile-data.ts";

const FORMS = ["ellipse", "capsule", "point", "polygon", "polyline", "text"] as const;

const BLANK: TiledObject = {
  name: "",
  class: "",
  properties: {},
  place: "",
  form: "rectangle",
  x: 0,
  y: 0,
  width: 0,
  height: 0,
  rotation: 0,
  visible: true,
  points: [],
  use: null,
};

/** Tiled 1.9 alone wrote `class`. */
export function classOf(node: TiledNode): string {
  return node.text("type", "") || node.text("class", "");
}

/** Takes whatever the node leaves out from the template, except the position. */
export function readObject(
  node: TiledNode,
  scope: PropertyScope,
  tileOf: (gid: number) => TileUse | null,
  template: TiledObject = BLANK,
): TiledObject {
  const gid = node.integer("gid", 0, MAX_GID, 0);
  const form = gid ? "tile" : FORMS.find((name) => (node.xml ? node.child(name) : node.get(name)));
  return {
    name: node.text("name", template.name).trim(),
    class: classOf(node) || template.class,
    properties: { ...template.properties, ...readProperties(node, scope) },
    place: node.place,
    form: form ?? template.form,
    x: node.number("x", 0),
    y: node.number("y", 0),
    width: node.number("width", template.width),
    height: node.number("height", template.height),
    rotation: node.number("rotation", template.rotation),
    visible: node.flag("visible", template.visible),
    points: form === "polygon" || form === "polyline" ? readPoints(node, form) : template.points,
    use: gid ? tileOf(gid) : template.use,
  };
}

/**
 * Adds what an object inherits from its tile and its class. Comes after the template, since an instance may show
 * another tile than its template does.
 */
export function withInherited(object: TiledObject, { project }: PropertyScope): TiledObject {
  const { use, place } = object;
  if (!use) return { ...object, properties: project.withDefaults(object.class, ["object"], object.properties, place) };
  const { tile } = use;
  const className = object.class || tile.class;
  const saved = { ...tile.savedProperties, ...object.properties };
  return {
    ...object,
    class: className,
    properties: project.withDefaults(className, ["object", "tile"], saved, place),
    width: object.width || tile.width,
    height: object.height || tile.height,
  };
}

function readPoints(object: TiledNode, form: "polygon" | "polyline"): Outline {
  if (!object.xml) return [...object.list(form, "point")].flatMap((point) => [point.number("x"), point.number("y")]);
  const node = object.child(form)!;
  const pairs = node.text("points").match(/[^\s,]+(\s*,\s*[^\s,]*)*/g) ?? [];
  return pairs.flatMap((pair) => {
    const parts = pair.split(",");
    if (parts.length !== 2) node.fail(`a point must be x,y, not ${quote(pair)}`);
    return parts.map((part) => toNumber(part, "a point's coordinate", node.place));
  });
}
