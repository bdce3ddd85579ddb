// The numbers that the server and the page share.

/** What a new character may be. Connect with `character: { name, options: { job } }`. */
export const JOBS = {
  knight: { name: "Knight", about: "Outlasts anything", health: 160, shot: 1, spell: 1 },
  ranger: { name: "Ranger", about: "Shoots hardest", health: 100, shot: 1.3, spell: 1 },
  mage: { name: "Mage", about: "Casts the strongest spells", health: 100, shot: 1, spell: 2.4 },
};
export type Job = keyof typeof JOBS;
/** The name of a character. */
export const NAME_PATTERN = /^[A-Za-z][A-Za-z0-9]{2,15}$/;
/** The name of a guild. */
export const GUILD_PATTERN = /^(?=.{3,20}$)[A-Za-z0-9]+( [A-Za-z0-9]+)*$/;
export const MAX_CHARACTERS = 3;

/** Distances are in metres. `damage` multiplies the hero's attack. The server refuses a use within the cooldown. */
export const SHOT = { cooldownSeconds: 0.4, speed: 22, range: 13 };
export const FROST = { cooldownSeconds: 5, range: 10, radius: 3, damage: 1.2, pace: 0.35, seconds: 3.5 };
export const BLAST = { cooldownSeconds: 7, radius: 4, damage: 1.6, push: 5 };
export const POTION_COOLDOWN_SECONDS = 3;
export const RECALL_COOLDOWN_SECONDS = 20;

/** How near a hero must be to a townsperson or the lever, and to a hero whom it invites to trade. */
export const REACH = 3.5;
export const TRADE_REACH = 10;
/** A hero with this many items can pick up, buy and withdraw no more. What others send still arrives, so a bag may hold more. */
export const BAG_SLOTS = 24;
/** The most items on one side of a trade. */
export const TRADE_SLOTS = 6;
export const BANK_SLOTS = 48;
export const PARTY_SIZE = 4;
export const GUILD_SIZE = 50;
export const GUILD_FEE = 25;
export const STARTING_GOLD = 30;
export const AUCTION = { seconds: 90, lotsPerHero: 5, bidsPerHero: 10, pageSize: 20 };

export const MAX_LEVEL = 20;
/** The total experience at which a level begins. */
export const xpFor = (level: number): number => 35 * level * (level - 1);

// biome-ignore format: a table
/** `sight` is in metres and `speed` in m/s. The last two kinds are entities of the type `boss`. */
export const MONSTERS = {
  slime: { name: "Slime", level: 1, health: 38, damage: 9, speed: 2.4, sight: 4, xp: 10, gold: 4 },
  wolf: { name: "Wolf", level: 3, health: 100, damage: 15, speed: 5, sight: 7, xp: 24, gold: 9 },
  spider: { name: "Spider", level: 4, health: 125, damage: 13, speed: 3.8, sight: 6, xp: 28, gold: 11 },
  skeleton: { name: "Skeleton", level: 6, health: 260, damage: 27, speed: 4, sight: 7, xp: 55, gold: 18 },
  wraith: { name: "Wraith", level: 7, health: 180, damage: 25, speed: 3, sight: 8, xp: 60, gold: 22 },
  warden: { name: "The Warden", level: 9, health: 3000, damage: 45, speed: 3.4, sight: 9, xp: 500, gold: 200 },
  golem: { name: "The Stone King", level: 12, health: 6000, damage: 52, speed: 2.8, sight: 9, xp: 1000, gold: 400 },
};
export type MonsterKind = keyof typeof MONSTERS;

export interface Quest {
  text: string;
  /** What counts towards the quest: the death of a monster of that kind, or a deed. */
  deeds: (MonsterKind | "equip" | "lever")[];
  count: number;
  /** The name of the zone or public marker of the realm to point the player to. */
  where: string;
  gold: number;
  xp: number;
}

// biome-ignore format: a table
export const QUESTS: Quest[] = [
  { text: "Clear the meadow of slimes", deeds: ["slime"], count: 7, where: "meadow", gold: 25, xp: 40 },
  { text: "Buy or find some gear, and wear it", deeds: ["equip"], count: 1, where: "shopkeeper", gold: 20, xp: 40 },
  { text: "Hunt wolves and spiders in the forest", deeds: ["wolf", "spider"], count: 12, where: "forest", gold: 90, xp: 150 },
  { text: "Pull the lever that opens the ruins", deeds: ["lever"], count: 1, where: "lever", gold: 30, xp: 80 },
  { text: "Lay the dead of the ruins to rest", deeds: ["skeleton", "wraith"], count: 10, where: "ruins", gold: 160, xp: 350 },
  { text: "Enter the dungeon, and defeat the Warden", deeds: ["warden"], count: 1, where: "dungeonKeeper", gold: 250, xp: 600 },
  { text: "Topple the Stone King when he wakes", deeds: ["golem"], count: 1, where: "boss", gold: 500, xp: 1200 },
];
