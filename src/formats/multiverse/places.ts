import { quote } from "../../base/errors.ts";
import type { Marker, Properties, Property, Zone } from "../../space/map.ts";
import type { Element } from "./element.ts";
import { zoneFeatures } from "./features.ts";
import type { WorldReading } from "./reading.ts";

/** In Multiverse the lowest number wins, and this is the number of a zone that states none. */
const USUAL_PRIORITY = 100;
const MAX_UINT = 2 ** 32 - 1;

/** Returns null, after a warning, if the boundary has no area. */
export function zoneOf(boundary: Element, reading: WorldReading): Zone | null {
  const corners = boundary.child("PointCollection")?.children("Point") ?? [];
  const points = corners.flatMap((corner) => corner.position().slice(0, 2));
  if (corners.length < 3) {
    const cause = `a polygon needs three points and this has ${corners.length}, so it is not a zone`;
    reading.warnings.add(boundary.place, cause);
    return null;
  }
  return {
    name: boundary.name,
    class: "",
    priority: USUAL_PRIORITY - boundary.number("Priority", USUAL_PRIORITY),
    shape: { kind: "polygon", points },
    features: zoneFeatures(boundary, reading),
    properties: propertiesOf(boundary),
  };
}

export function markerOf(waypoint: Element): Marker {
  const [x, y, z] = waypoint.need("Position").position();
  const spawner = waypoint.child("SpawnGen");
  const properties = { ...propertiesOf(waypoint), ...(spawner && { spawnGen: spawnGenOf(spawner) }) };
  return { name: waypoint.name, class: "", x, y, z, heading: headingOf(waypoint.child("Orientation")), properties };
}

/**
 * Without rotation, an object faces the file's +z. The quaternion need not have unit length, and in real files often
 * does not.
 */
function headingOf(orientation: Element | undefined): number {
  if (!orientation) return -Math.PI / 2;
  const parts = ["x", "y", "z", "w"].map((key) => orientation.number(key));
  const length = Math.hypot(...parts) || 1;
  const [x = 0, y = 0, z = 0, w = 1] = parts.map((part) => part / length);
  return Math.atan2(2 * (x * x + y * y) - 1, 2 * (x * z + w * y));
}

function spawnGenOf(spawner: Element): Properties {
  return {
    templateName: spawner.text("TemplateName", ""),
    spawnRadius: spawner.metres("SpawnRadius", 0),
    numSpawns: spawner.integer("NumSpawns", 0, MAX_UINT, 1),
    respawnTime: spawner.number("RespawnTime", 0) / 1000,
  };
}

/** Names come from the user, so the object is built by `Object.fromEntries`, to which `__proto__` is an ordinary name. */
function propertiesOf(owner: Element): Properties {
  const pairs = owner.children("NameValuePairs").flatMap((list) => list.children("NameValuePair"));
  return Object.fromEntries(pairs.map((pair) => [pair.text("Name").trim(), typedValue(pair)]));
}

function typedValue(pair: Element): Property {
  const type = pair.text("Type", "");
  switch (type.trim().toLowerCase()) {
    case "":
    case "string":
    case "enum":
      return pair.text("Value");
    case "boolean":
      return pair.flag("Value");
    case "int":
      return pair.integer("Value", -(2 ** 31), 2 ** 31 - 1);
    case "uint":
      return pair.integer("Value", 0, MAX_UINT);
    case "float":
      return pair.number("Value");
    default:
      return pair.fail(`Type must be one of string, enum, boolean, int, uint, float, not ${quote(type)}`);
  }
}
