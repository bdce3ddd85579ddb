// What a hero's job, level and gear add up to.
import { float, ONLOOKERS, tell } from "./common.ts";
import { recordScore } from "./leaderboard.ts";
import type { Hero } from "./setup.ts";
import { JOBS, MAX_LEVEL, xpFor } from "./tables.ts";

export function updateStats({ state }: Hero): void {
  const powerOf = (id: string): number => state.bag.find((item) => item.id === id)?.power ?? 0;
  state.attack = 8 + 2 * state.level + powerOf(state.worn.weapon);
  state.defense = Math.min(75, powerOf(state.worn.armor));
  state.maxHealth = Math.round(JOBS[state.job].health * (0.9 + 0.1 * state.level)) + powerOf(state.worn.charm);
  state.health = Math.min(state.health, state.maxHealth);
}

export function gainXp(me: Hero, xp: number): void {
  const { state } = me;
  const before = state.level;
  state.xp += xp;
  while (state.level < MAX_LEVEL && state.xp >= xpFor(state.level + 1)) state.level++;
  float(me, "xp", xp);
  recordScore(me);
  if (state.level === before) return;
  updateStats(me);
  state.health = state.maxHealth;
  tell(me, `You reach level ${state.level}.`, "quest");
  me.emitTo(ONLOOKERS, "effect", { kind: "levelUp", x: me.x, y: me.y, radius: 1, seconds: 1 });
}
