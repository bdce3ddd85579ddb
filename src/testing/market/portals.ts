import type { Game } from "../../game/game.ts";
import type { SpaceOptions } from "../../game/places.ts";
import { SIMULATED_URL } from "../simulator/cluster.ts";
import { FAR, UNIT } from "./game.ts";

const KEY = "the key to the cellar's grating";

/** A turned window with a door, which goes both ways, and an open portal that faces its own far side. */
export const MARKET_PORTALS: Pick<SpaceOptions<Game, "market" | "cellar">, "portals" | "markers"> = {
  markers: [{ name: "well", x: UNIT, y: UNIT, heading: 1 }],
  portals: [
    { name: "hatch", x: UNIT + 3, y: 5, to: "cellar#hatch", radius: 10, opening: 9, door: true, bothWays: true },
    { name: "mirage", x: -2, y: UNIT, heading: 2.5, to: "market#well", radius: 7, bothWays: true },
  ],
};

export const CELLAR_PORTALS: Pick<SpaceOptions, "portalKeys" | "markers"> = {
  markers: [{ name: "hatch", x: FAR - 2, y: -FAR, heading: 0.7 }],
  portalKeys: [{ key: KEY, marker: "hatch", radius: 9 }],
};

/** To this portal, its own world is another one. */
export const FIELD_PORTALS: Pick<SpaceOptions<Game, never>, "portals"> = {
  portals: [{ name: "grating", x: -3, y: 3, heading: -1, to: SIMULATED_URL, key: KEY }],
};
