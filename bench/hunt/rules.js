// The game that every contender runs. Servers and the load generator all read its numbers from here.

const layout = JSON.parse(process.env.BENCH_LAYOUT ?? "{}");

/** 200 players have 640 × 640 m, and any other number has the same density. */
export const sideFor = (players) => Math.round(640 * Math.sqrt(players / 200));
export const wolvesPerPlayer = 10;

export const players = layout.players ?? 200;
export const side = sideFor(players);
export const wolves = players * wolvesPerPlayer;

/** Whether heroes and wolves all block each other. */
export const blocking = layout.blocking ?? false;

export const viewRadius = 48;
export const bodyRadius = 0.4;
export const heroSpeed = 5;
export const heroHealth = 100;
export const strikesPerSecond = 2;
export const strikeMetres = 6;
export const wolfSpeed = 4;
export const wolfHealth = 4;
export const scentMetres = 12;
export const biteMetres = 2;
export const rewardGold = 5;
export const lootSeconds = 10;

/** `random` gives a number from 0 up to 1. */
export const anywhere = (random) => ({ x: 1 + random() * (side - 2), y: 1 + random() * (side - 2) });
