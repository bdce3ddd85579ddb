import type { Properties } from "../../space/map.ts";

interface Member<Value = string | number | boolean> {
  readonly type: "string" | "file" | "color" | "int" | "float" | "bool";
  readonly value: Value;
}
export type ClassMembers = Readonly<Record<string, Member>>;

const TEXT: Member<string> = { type: "string", value: "" };
const int = (value: number): Member<number> => ({ type: "int", value });
const float = (value: number): Member<number> => ({ type: "float", value });
const color = (rgb: string): Member<string> => ({ type: "color", value: `#ff${rgb}` });

export const FOG = { fogNear: float(0), fogFar: float(100), fogColor: color("cccccc") };
export const AMBIENT_LIGHT = { ambientColor: color("808080") };
export const DIRECTIONAL_LIGHT = {
  lightDirectionX: float(0),
  lightDirectionY: float(0),
  lightDirectionZ: float(-1),
  lightDiffuse: color("ffffff"),
  lightSpecular: color("ffffff"),
};
export const FOREST = {
  forestSeed: int(0),
  forestCount: int(20),
  forestMinHeight: float(4),
  forestMaxHeight: float(8),
};
export const GRASS = {
  grassSeed: int(0),
  grassCount: int(200),
  grassMinHeight: float(0.2),
  grassMaxHeight: float(0.5),
  grassColor: color("4c9a2a"),
};
const RANK = { priority: int(0) };
const GATE = { guard: TEXT, capacity: int(0) };

/** The custom types of `tiled/propertytypes.json`. A test checks that the file matches this table. */
export const CLASSES: Readonly<Record<string, ClassMembers>> = {
  fog: { ...FOG, ...RANK },
  light: { ...AMBIENT_LIGHT, ...DIRECTIONAL_LIGHT, ...RANK },
  ambientLight: { ...AMBIENT_LIGHT, ...RANK },
  directionalLight: { ...DIRECTIONAL_LIGHT, ...RANK },
  sound: { playAudio: { type: "file", value: "" }, audioVolume: float(1), audioLoop: { type: "bool", value: true } },
  water: { waterHeight: float(0.25) },
  forest: FOREST,
  grass: GRASS,
  door: { exitUrl: TEXT, ...GATE, onRequest: { type: "bool", value: false } },
  trigger: { enterMessage: TEXT, leaveMessage: TEXT, onEnter: TEXT, onLeave: TEXT },
  gate: GATE,
  voice: { voice: { type: "string", value: "room" }, ...RANK },
};

const BY_LOWER_CASE = new Map(Object.entries(CLASSES).map(([name, members]) => [name.toLowerCase(), members]));

const ZERO_IS_UNSET: ReadonlySet<string> = new Set(
  [...Object.values(CLASSES).flatMap(Object.keys), "collides", "overhead", "portalRadius", "portalOpening"].map(
    (name) => name.toLowerCase(),
  ),
);

/** Whether Marchland acts on a property even at 0 or false, so that such a default of a class must not set it. */
export function isZeroUnset(property: string): boolean {
  return ZERO_IS_UNSET.has(property.trim().toLowerCase());
}

export function classNamed(name: string): ClassMembers | undefined {
  return BY_LOWER_CASE.get(name.trim().toLowerCase());
}

/** Empty text, 0 and false are left out: they stand for "not set", which Tiled's types cannot otherwise say. */
export function defaultsOf(members: ClassMembers): Properties {
  return Object.fromEntries(Object.entries(members).flatMap(([name, { value }]) => (value ? [[name, value]] : [])));
}
