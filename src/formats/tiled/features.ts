import { quote } from "../../base/errors.ts";
import type { Vector } from "../../geometry/rotation.ts";
import { clamp } from "../../geometry/shapes.ts";
import { type Color, type Features, type Plants, VOICE_MODES } from "../../space/map.ts";
import { isRemote, refuse, resolveFrom } from "../files.ts";
import { MAX_METRES, MAX_PLANTS } from "../limits.ts";
import type { Warnings } from "../warnings.ts";
import { AMBIENT_LIGHT, DIRECTIONAL_LIGHT, FOG, FOREST, GRASS } from "./classes.ts";
import type { NamedObject, TiledMap } from "./model.ts";
import { flagSetting, numberSetting, setting, toColor } from "./properties.ts";

/** A zone, or a map as a whole. */
type Owner = Omit<NamedObject, "class">;

export function featuresOf(owner: Owner, map: TiledMap, warnings: Warnings): Features {
  return {
    ...fogOf(owner),
    ...ambientLightOf(owner),
    ...directionalLightOf(owner),
    ...soundsOf(owner, map, warnings),
    ...forestsOf(owner),
    ...grassOf(owner),
    ...waterOf(owner),
    ...voiceOf(owner, warnings),
  };
}

function fogOf(owner: Owner): Features {
  if (!setsAny(owner, FOG)) return {};
  const near = numberSetting(owner, "fogNear") ?? FOG.fogNear.value;
  const far = numberSetting(owner, "fogFar") ?? near + FOG.fogFar.value;
  if (far < near) refuse(owner.place, `fogFar must be at least fogNear (${near}), not ${far}`);
  return { fog: { near, far, color: colorOf(owner, FOG, "fogColor") } };
}

function ambientLightOf(owner: Owner): Features {
  if (!setsAny(owner, AMBIENT_LIGHT)) return {};
  return { ambientLight: { color: colorOf(owner, AMBIENT_LIGHT, "ambientColor") } };
}

function directionalLightOf(owner: Owner): Features {
  if (!setsAny(owner, DIRECTIONAL_LIGHT)) return {};
  const along = (axis: "X" | "Y" | "Z"): number =>
    numberSetting(owner, `lightDirection${axis}`) ?? DIRECTIONAL_LIGHT[`lightDirection${axis}`].value;
  const direction: Vector = [along("X"), along("Y"), along("Z")];
  if (direction.every((part) => part === 0)) refuse(owner.place, "lightDirectionX, Y and Z must not all be 0");
  const diffuse = colorOf(owner, DIRECTIONAL_LIGHT, "lightDiffuse");
  return { directionalLight: { direction, diffuse, specular: colorOf(owner, DIRECTIONAL_LIGHT, "lightSpecular") } };
}

function soundsOf(owner: Owner, { file, conventions }: TiledMap, warnings: Warnings): Features {
  const sound = conventions.sound(owner);
  if (!sound) return {};
  const reference = sound.url;
  const remote = isRemote(reference);
  if (!remote) warnings.find(file, "sound", reference);
  const url = remote ? reference : resolveFrom(file, reference);
  const volume = clamp(numberSetting(owner, "audioVolume") ?? 1, 0, 1);
  return { sounds: [{ url, volume, loop: flagSetting(owner, "audioLoop") ?? sound.loops }] };
}

function forestsOf(owner: Owner): Features {
  if (!setsAny(owner, FOREST)) return {};
  const trees = [plantsOf(owner, "forest")];
  return {
    forests: [{ name: owner.name, seed: seedOf(owner, "forest"), windSpeed: 0, windDirection: [1, 0, 0], trees }],
  };
}

function grassOf(owner: Owner): Features {
  if (!setsAny(owner, GRASS)) return {};
  const plants = [{ ...plantsOf(owner, "grass"), color: colorOf(owner, GRASS, "grassColor") }];
  return { grass: { name: owner.name, seed: seedOf(owner, "grass"), plants } };
}

function waterOf(owner: Owner): Features {
  const height = numberWithin(owner, "waterHeight", -MAX_METRES, MAX_METRES);
  return height === undefined ? {} : { water: { height } };
}

/** Another value is only a warning, since a map may use a property of this name for something else. */
function voiceOf(owner: Owner, warnings: Warnings): Features {
  const given = setting(owner, "voice");
  if (given === undefined) return {};
  const voice = VOICE_MODES.find((mode) => mode.toLowerCase() === String(given).trim().toLowerCase());
  if (!voice) warnings.add(owner.place, `voice is ignored, since ${quote(given)} is none of ${VOICE_MODES.join(", ")}`);
  return voice ? { voice } : {};
}

function plantsOf(owner: Owner, kind: "forest" | "grass"): Plants {
  const usual = { ...FOREST, ...GRASS };
  const count = wholeWithin(owner, `${kind}Count`, 0, MAX_PLANTS) ?? usual[`${kind}Count`].value;
  const low = numberWithin(owner, `${kind}MinHeight`, 0, MAX_METRES);
  const high = numberWithin(owner, `${kind}MaxHeight`, 0, MAX_METRES);
  const minHeight = low ?? Math.min(usual[`${kind}MinHeight`].value, high ?? Infinity);
  const maxHeight = high ?? Math.max(usual[`${kind}MaxHeight`].value, minHeight);
  if (maxHeight < minHeight)
    refuse(owner.place, `${kind}MaxHeight must be at least ${kind}MinHeight (${minHeight}), not ${maxHeight}`);
  return { name: kind === "forest" ? "tree" : "grass", count, minHeight, maxHeight };
}

function seedOf(owner: Owner, kind: "forest" | "grass"): number {
  return wholeWithin(owner, `${kind}Seed`, -(2 ** 31), 2 ** 32 - 1) ?? 0;
}

function setsAny(owner: Owner, members: object): boolean {
  return Object.keys(members).some((name) => setting(owner, name) !== undefined);
}

function colorOf<Name extends string>(
  owner: Owner,
  usual: Record<NoInfer<Name>, { value: string }>,
  name: Name,
): Color {
  return toColor(setting(owner, name) ?? usual[name].value, name, owner.place);
}

function numberWithin(owner: Owner, name: string, low: number, high: number): number | undefined {
  const value = numberSetting(owner, name);
  if (value === undefined || (value >= low && value <= high)) return value;
  refuse(owner.place, `${name} must be from ${low} to ${high}, not ${value}`);
}

function wholeWithin(owner: Owner, name: string, low: number, high: number): number | undefined {
  const value = numberWithin(owner, name, low, high);
  if (value === undefined || Number.isInteger(value)) return value;
  refuse(owner.place, `${name} must be a whole number, not ${value}`);
}
