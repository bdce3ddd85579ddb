export interface Biome {
  readonly color: readonly [number, number, number];
  readonly symbol: string;
  readonly closed?: boolean;
  /** The first sentence of a room's description. */
  readonly view: string;
}

const open = (symbol: string, color: Biome["color"], view: string): Biome => ({ symbol, color, view });
const closed = (symbol: string, color: Biome["color"]): Biome => ({ symbol, color, view: "", closed: true });

/** The biomes that this game adds to the built-in biomes. */
export const BIOMES: Readonly<Record<string, Biome>> = {
  "launch pad": open("A", [0.95, 0.55, 0.15], "A shuttle waits on a scorched concrete pad. Go up to fly to orbit."),
  shaft: open("O", [0.42, 0.33, 0.27], "An old mine shaft opens at your feet, with a ladder going down."),
  bedrock: closed("#", [0.13, 0.12, 0.14]),

  reef: open("=", [0.3, 0.78, 0.76], "You wade over coral in warm, knee-deep water."),
  palms: open("Y", [0.22, 0.62, 0.33], "Palms lean together over white sand."),

  "salt flat": open("_", [0.93, 0.9, 0.84], "A crust of salt cracks into plates underfoot."),
  mesa: open("n", [0.72, 0.36, 0.22], "Red rock stands in layers, flat as a table on top."),

  crevasse: closed("/", [0.12, 0.25, 0.45]),
  glacier: open("-", [0.62, 0.82, 0.93], "Blue ice groans on its slow way downhill."),

  lava: closed("~", [0.95, 0.3, 0.06]),
  ash: open(".", [0.45, 0.42, 0.42], "Warm ash lies ankle-deep, and more is falling."),
  basalt: open("^", [0.24, 0.22, 0.26], "Black six-sided columns climb like stairs."),

  tar: closed("~", [0.12, 0.14, 0.12]),
  toadstools: open("P", [0.62, 0.36, 0.62], "Toadstools as tall as houses drip on the path."),

  quicksilver: closed("~", [0.7, 0.73, 0.8]),
  shards: open(";", [0.85, 0.62, 0.85], "Splinters of glass chime with every step."),
  spires: open("!", [0.52, 0.4, 0.88], "Crystal spires split the sunlight into bands."),

  acid: closed("~", [0.6, 0.8, 0.15]),
  scrap: open("&", [0.62, 0.38, 0.22], "Dead machines lie rusting in drifts."),
  ruins: open("H", [0.55, 0.55, 0.52], "Roofless towers line what used to be a street."),

  crater: open("u", [0.38, 0.38, 0.42], "You stand in a bowl of shadow under a sharp rim."),
  dust: open(".", [0.68, 0.67, 0.65], "Grey dust keeps every footprint for ever."),
  highlands: open("^", [0.86, 0.85, 0.8], "Rounded white hills stand against a black sky."),
};
