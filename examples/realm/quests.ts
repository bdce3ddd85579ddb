// A chain of goals, which are listed in tables.ts.
import { float, tell } from "./common.ts";
import { makeGold } from "./ledger.ts";
import { gainXp } from "./levels.ts";
import type { Hero } from "./setup.ts";
import { QUESTS, type Quest } from "./tables.ts";

export function advanceQuest(me: Hero, deed: Quest["deeds"][number]): void {
  const { state } = me;
  const quest = QUESTS[state.quest];
  if (!quest?.deeds.includes(deed) || ++state.progress < quest.count) return;
  state.quest++;
  state.progress = 0;
  const next = QUESTS[state.quest];
  tell(me, next ? `Quest done! Next: ${next.text}.` : "The realm is safe, and you are its champion!", "quest");
  if (!next) me.emitTo("world", "told", { text: `${state.name} is a champion of the realm.`, tone: "news" });
  makeGold(me, quest.gold);
  float(me, "gold", quest.gold);
  gainXp(me, quest.xp);
  if (state.worn.weapon || state.worn.armor || state.worn.charm) advanceQuest(me, "equip");
}
