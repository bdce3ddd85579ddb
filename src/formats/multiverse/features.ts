import { clamp } from "../../geometry/shapes.ts";
import type { DirectionalLight, Features, Fog, Forest, Grass, Plants, Sound } from "../../space/map.ts";
import { isRemote, resolveFrom } from "../files.ts";
import { MAX_PLANTS } from "../limits.ts";
import type { Element } from "./element.ts";
import type { WorldReading } from "./reading.ts";

const TREE_HEIGHT_MM = 10_000;
const PLANT_HEIGHT_MM = 1000;

export function worldFeatures(world: Element): Features {
  const ocean = world.child("Ocean");
  const sea = ocean?.flag("DisplayOcean", true) ? { water: { height: ocean.metres("SeaLevel") } } : {};
  return { ...fogAndLights(world, "Global"), ...sea };
}

export function zoneFeatures(boundary: Element, reading: WorldReading): Features {
  const sounds = boundary.children("Sound").flatMap((sound) => soundOf(sound, reading) ?? []);
  const forests = boundary.children("Forest").map(forestOf);
  const grasses = boundary.children("Grass");
  const water = boundary.child("Water");
  return {
    ...fogAndLights(boundary, ""),
    ...(sounds.length > 0 && { sounds }),
    ...(forests.length > 0 && { forests }),
    ...(grasses.length > 0 && { grass: grassOf(grasses) }),
    ...(water && { water: { height: water.metres("Height") } }),
  };
}

function fogAndLights(owner: Element, prefix: "Global" | ""): Features {
  const fog = owner.child(`${prefix}Fog`);
  const ambient = owner.child(`${prefix}AmbientLight`);
  const directional = owner.child(`${prefix}DirectionalLight`);
  return {
    ...(fog && { fog: fogOf(fog) }),
    ...(ambient && { ambientLight: { color: ambient.need("Color").color() } }),
    ...(directional && { directionalLight: directionalLightOf(directional) }),
  };
}

function fogOf(fog: Element): Fog {
  const near = fog.metres("Near");
  const far = fog.metres("Far");
  if (far < near) fog.fail(`Far must be at least Near (${fog.number("Near")}), not ${fog.number("Far")}`);
  return { near, far, color: fog.need("Color").color() };
}

function directionalLightOf(light: Element): DirectionalLight {
  return {
    direction: light.need("Direction").direction(),
    diffuse: light.need("Diffuse").color(),
    specular: light.need("Specular").color(),
  };
}

function soundOf(sound: Element, { folders, warnings }: WorldReading): Sound | null {
  const reference = sound.text("Filename").trim();
  if (reference === "") {
    warnings.add(sound.place, "Filename is empty, so the sound is left out");
    return null;
  }
  const url = isRemote(reference)
    ? reference
    : (folders.find(sound.file, reference) ??
      warnings.find(sound.file, "sound", reference) ??
      resolveFrom(sound.file, reference));
  return { url, volume: clamp(sound.number("Gain", 1), 0, 1), loop: sound.flag("Loop", true) };
}

function forestOf(forest: Element): Forest {
  return {
    name: forest.name,
    seed: forest.integer("Seed", -(2 ** 31), 2 ** 32 - 1, 0),
    windSpeed: forest.number("WindSpeed", 0),
    windDirection: forest.child("WindDirection")?.direction() ?? [1, 0, 0],
    trees: forest.children("Tree").map((tree) => {
      const height = tree.metres("Scale", TREE_HEIGHT_MM);
      const variance = tree.metres("ScaleVariance", 0);
      return plantsOf(tree, height - variance, height + variance);
    }),
  };
}

/** The format gives grass no seed. */
function grassOf(grasses: readonly Element[]): Grass {
  const plants = grasses
    .flatMap((grass) => grass.children("PlantType"))
    .map((plant) => ({
      ...plantsOf(
        plant,
        plant.metres("ScaleHeightLow", PLANT_HEIGHT_MM),
        plant.metres("ScaleHeightHi", PLANT_HEIGHT_MM),
      ),
      color: plant.color(1),
    }));
  return { name: grasses[0]!.name, seed: 0, plants };
}

function plantsOf(kind: Element, oneHeight: number, otherHeight: number): Plants {
  return {
    name: kind.name,
    count: kind.integer("Instances", 0, MAX_PLANTS),
    minHeight: Math.max(0, Math.min(oneHeight, otherHeight)),
    maxHeight: Math.max(0, oneHeight, otherHeight),
  };
}
