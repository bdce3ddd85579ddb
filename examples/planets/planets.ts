import { earthlike, type Spot } from "marchland/server";

export interface Planet {
  /** How it looks from orbit. */
  readonly look: string;
  readonly color: readonly [number, number, number];
  /** Chosen so that room 0, 0, where shuttles land, is on a wide stretch of dry ground. */
  readonly seed: number;
  readonly land: (spot: Spot) => string;
  /** What can be gathered, by biome. */
  readonly resources: Readonly<Record<string, string>>;
  readonly creatures: readonly string[];
  /** Second sentences, for the biomes that are not built in. */
  readonly details: readonly string[];
}

/** A land of three biomes, from the lowest ground to the highest. */
function layers(low: string, middle: string, high: string, shore = 0.28): Planet["land"] {
  return ({ noise }) => {
    const height = noise(12, "height");
    if (height < shore) return low;
    return height < shore + 0.33 ? middle : high;
  };
}

/** In the order of the orbit's rooms: three rows from north to south, each from west to east. */
export const PLANETS = {
  Rime: {
    look: "a ball of cracked ice",
    color: [0.75, 0.9, 1],
    seed: 5,
    land: layers("crevasse", "glacier", "snow", 0.2),
    resources: { glacier: "blue ice", snow: "meteorite", cave: "sapphire" },
    creatures: ["frost bear", "snow hare"],
    details: ["Your breath falls as snow.", "Green light ripples overhead."],
  },
  Pale: {
    look: "grey, airless and still",
    color: [0.7, 0.7, 0.7],
    seed: 1,
    land: layers("crater", "dust", "highlands"),
    resources: { crater: "nickel", dust: "helium", highlands: "moonstone", cave: "platinum" },
    creatures: ["dust mite", "lost rover"],
    details: ["The stars do not twinkle.", "You hear only your own pulse."],
  },
  Prism: {
    look: "glittering like a cut gem",
    color: [0.7, 0.5, 0.95],
    seed: 5,
    land: layers("quicksilver", "shards", "spires"),
    resources: { shards: "quartz", spires: "amethyst", cave: "diamond" },
    creatures: ["glass moth", "mirror crab"],
    details: ["You cast seven shadows.", "One long note hangs in the air."],
  },
  Pelagia: {
    look: "all ocean, with threads of reef",
    color: [0.2, 0.55, 0.85],
    seed: 1,
    land: layers("sea", "reef", "palms", 0.38),
    resources: { reef: "pearl", palms: "coconut", cave: "amber" },
    creatures: ["turtle", "walking fish"],
    details: ["Surf booms a long way off.", "A warm rain comes and goes."],
  },
  Verdant: {
    look: "green and blue, and much like home",
    color: [0.35, 0.7, 0.35],
    seed: 85,
    land: earthlike({ scale: 14 }),
    resources: { beach: "shell", grassland: "flax", forest: "timber", swamp: "peat", mountain: "iron", cave: "silver" },
    creatures: ["deer", "fox", "heron"],
    details: ["A lark sings somewhere above.", "Clover grows in the cracks."],
  },
  Ochre: {
    look: "one desert from pole to pole",
    color: [0.87, 0.65, 0.3],
    seed: 1,
    land: layers("salt flat", "desert", "mesa"),
    resources: { "salt flat": "salt", desert: "cactus fruit", mesa: "copper", cave: "gold" },
    creatures: ["sand skink", "dune strider"],
    details: ["Two suns beat down.", "A dust devil wanders past."],
  },
  Mire: {
    look: "wrapped in yellow mist",
    color: [0.5, 0.55, 0.25],
    seed: 4,
    land: layers("tar", "swamp", "toadstools"),
    resources: { swamp: "reed", toadstools: "glowcap", cave: "truffle" },
    creatures: ["bog toad", "giant snail"],
    details: ["Spores drift by like smoke.", "Everything is slightly damp."],
  },
  Cinder: {
    look: "black, and veined with fire",
    color: [0.9, 0.3, 0.1],
    seed: 4,
    land: layers("lava", "ash", "basalt"),
    resources: { ash: "sulphur", basalt: "obsidian", cave: "ruby" },
    creatures: ["salamander", "ember beetle"],
    details: ["The ground trembles.", "The horizon glows red."],
  },
  Rust: {
    look: "a city that nobody switched off",
    color: [0.65, 0.4, 0.25],
    seed: 1,
    land: layers("acid", "scrap", "ruins"),
    resources: { scrap: "cog", ruins: "circuit", cave: "battery" },
    creatures: ["sweeper robot", "wire rat"],
    details: ["A loose sheet of metal bangs in the wind.", "One lamp still blinks."],
  },
} as const satisfies Record<string, Planet>;

export type PlanetName = keyof typeof PLANETS;
export const NAMES = Object.keys(PLANETS) as PlanetName[];
