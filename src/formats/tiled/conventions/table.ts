import type { Conventions } from "../../../space/map.ts";

export type ConventionLists = Required<Omit<Conventions, "tileShapes">>;
export type ConventionName = keyof ConventionLists;

/**
 * Tiled has no notion of a wall, a start, a door or a sound, so each game has its own way to mark one. `own` holds
 * Marchland's names, which always count. `usual` holds those of other games, which the setting of that name replaces.
 */
export const CONVENTIONS = {
  // Reldens and smaller games. A plain "walls" is missing on purpose: it often holds backdrops and open doorways.
  wallLayers: { own: ["collision", "collisions"], usual: ["*collision*", "*collider*", "WallLayer*"] },
  // RPG-JS and Kaetram.
  wallTileProperties: { own: ["collides"], usual: ["collision", "c"] },
  wallProperties: { own: ["collides"], usual: ["collision"] },
  wallObjects: { own: [], usual: [] },
  startLayers: { own: ["start"], usual: [] },
  // RPG-JS, whose "start" is a class, and Phaser's tutorials.
  startObjects: { own: ["start"], usual: ["start", "Spawn Point", "Player Start", "Player Spawn", "Player"] },
  // WorkAdventure.
  doorProperties: { own: ["exitUrl"], usual: ["exitSceneUrl"] },
  soundProperties: { own: ["playAudio"], usual: [] },
  loopingSoundProperties: { own: [], usual: ["playAudioLoop"] },
} as const satisfies Record<ConventionName, { own: readonly string[]; usual: readonly string[] }>;

/** A layer that fits a usual name for walls, and says the opposite. */
export const DENIES_COLLISION = /(^|[^a-z])(no|non|not|without)[\s_-]*colli/i;

/** WorkAdventure draws players in the object layer of this name. */
export const FLOOR_LAYER = "floorLayer";

/** WorkAdventure blocks by `collides` alone, and some of its floor tiles have collision shapes. */
export const WORKADVENTURE: Conventions = {
  wallLayers: [],
  wallTileProperties: [],
  wallProperties: [],
  tileShapes: false,
};
