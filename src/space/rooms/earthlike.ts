import { checkKeys, checkRange } from "../../base/options.ts";
import { pick } from "../../base/random.ts";
import type { Biome, Spot } from "./types.ts";

/** `views` and `details` are the first and second sentences of a room's description. */
export const EARTH: Readonly<Record<string, Biome & { views: readonly string[]; details: readonly string[] }>> = {
  sea: {
    color: [0.16, 0.38, 0.66],
    symbol: "~",
    closed: true,
    views: ["Deep water rolls away to the horizon.", "A slow swell lifts and drops the open sea."],
    details: ["Something large turns far below.", "Gulls sit on it in loose rafts."],
  },
  beach: {
    color: [0.89, 0.82, 0.58],
    symbol: ".",
    views: ["Pale sand slopes down to the water.", "A shingle bank curves along the shore."],
    details: ["A line of weed marks the last tide.", "Driftwood lies bleaching in heaps.", "The air tastes of salt."],
  },
  grassland: {
    color: [0.47, 0.7, 0.32],
    symbol: '"',
    views: ["Knee-high grass runs on in every direction.", "Open meadow rises and falls in long waves."],
    details: ["The wind draws stripes across it.", "Insects saw away out of sight.", "A game trail wanders through."],
  },
  forest: {
    color: [0.16, 0.45, 0.24],
    symbol: "T",
    views: ["Tall trunks hold up a green roof.", "Old trees crowd together over a floor of moss."],
    details: ["Light comes down in narrow shafts.", "A fallen giant is going soft.", "Something drums, and stops."],
  },
  swamp: {
    color: [0.33, 0.43, 0.3],
    symbol: "%",
    views: ["Reeds stand in black, still water.", "The ground quakes and seeps at every step."],
    details: ["Bubbles rise and burst.", "Midges hang in columns.", "It smells of old leaves."],
  },
  desert: {
    color: [0.87, 0.68, 0.4],
    symbol: ":",
    views: ["Dunes march away under a white sky.", "Cracked clay stretches flat and bare."],
    details: ["The distance shimmers.", "Sand hisses over the stones.", "One thorn bush holds on."],
  },
  tundra: {
    color: [0.66, 0.72, 0.68],
    symbol: ",",
    views: ["Lichen and frost cover the hard ground.", "A treeless plain lies grey and wide."],
    details: ["Thin ice skins the puddles.", "The cold finds every seam.", "Stones have sorted themselves into rings."],
  },
  mountain: {
    color: [0.52, 0.48, 0.46],
    symbol: "^",
    views: ["Bare rock climbs in broken steps.", "A ridge of scree falls away on both sides."],
    details: ["A loose stone clatters down.", "Cloud tears on the crags above.", "Veins of quartz catch the light."],
  },
  snow: {
    color: [0.93, 0.95, 0.98],
    symbol: "*",
    views: ["Hard snow creaks underfoot.", "A white slope runs up into the sky."],
    details: ["Spindrift smokes off the crest.", "Nothing else has left a track.", "The silence rings."],
  },
  cave: {
    color: [0.3, 0.25, 0.28],
    symbol: "o",
    views: ["The passage opens into a low chamber.", "Wet stone closes in on all sides."],
    details: ["Water drips somewhere.", "A draught comes from deeper down.", "Every sound comes back twice."],
  },
  sky: {
    color: [0.68, 0.84, 0.96],
    symbol: "'",
    views: ["There is only air here, and the land far below.", "Shreds of cloud drift by at eye level."],
    details: ["The wind never drops.", "A bird passes underneath."],
  },
};

export function describeBiome(biome: string, random: () => number): string {
  const known = Object.hasOwn(EARTH, biome) ? EARTH[biome] : undefined;
  return known ? `${pick(random, known.views)} ${pick(random, known.details)}` : "";
}

interface Climate {
  /** The sea level, from 0 to 1. Land below it is sea. Default: 0.25. */
  readonly sea?: number;
  /** `warmth` and `moisture` are from -1 to 1. Default: 0. */
  readonly warmth?: number;
  readonly moisture?: number;
  /** The approximate width of a continent, in rooms. Default: 24. */
  readonly scale?: number;
}

/** The default biome map: seas, shores, lowlands by warmth and moisture, and peaks. Below them are caves, and above them sky. */
export function earthlike(climate: Climate = {}): (spot: Spot) => string {
  checkKeys(climate, ["sea", "warmth", "moisture", "scale"], "a climate");
  const sea = checkRange(climate.sea ?? 0.25, 0, 1, "a climate's sea");
  const warmth = checkRange(climate.warmth ?? 0, -1, 1, "a climate's warmth");
  const moisture = checkRange(climate.moisture ?? 0, -1, 1, "a climate's moisture");
  const scale = checkRange(climate.scale ?? 24, 1, 1e6, "a climate's scale");
  return ({ z, noise }) => {
    if (z !== 0) return z < 0 ? "cave" : "sky";
    const height = noise(scale, "height");
    if (height < sea) return "sea";
    const warm = noise(1.5 * scale, "warmth") + warmth / 2;
    const wet = noise(0.6 * scale, "moisture") + moisture / 2;
    if (height > 0.82) return height + (0.5 - warm) / 4 > 0.95 ? "snow" : "mountain";
    if (warm < 0.2) return warm < 0 ? "snow" : "tundra";
    if (sea > 0 && height < sea + 0.04) return "beach";
    if (wet > 0.7 && height < sea + 0.2) return "swamp";
    if (wet > 0.55) return "forest";
    return wet < 0.35 && warm > 0.5 ? "desert" : "grassland";
  };
}
