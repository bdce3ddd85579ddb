// The figures of the fight. The server, the clients and the checks all read them from here.

/** Walkers keep 5 m from the edge, so in a square of this side everybody stays within 20 m of the middle. */
export const side = 38;
export const bossHealth = 1_000_000_000;
export const fullHealth = 1000;
export const healMetres = 8;
/** A player gets about 60 heals between two blows, so heals and blows keep everybody's health changing. */
export const healing = 5;
export const blowDamage = 300;
export const blowSeconds = 2;

/** How many seconds a player leaves between two uses of each action. Only rogues sneak, which turns stealth on or off. */
export const actionSeconds = { hit: 0.5, heal: 10, chat: 30, sneak: 5 };
export const isRogue = (index) => index % 10 === 5;

/** Parties have ten players each, so each has one rogue. */
export const partyOf = (name) => Math.floor(Number(name.slice(1)) / 10);
