// Being hurt, slowed and knocked back, and resting, dying and going home.
import { DONE, float, ONLOOKERS, refuse } from "./common.ts";
import { spendGold } from "./ledger.ts";
import { type Hero, setup } from "./setup.ts";
import { RECALL_COOLDOWN_SECONDS } from "./tables.ts";

const CALM_SECONDS = 5;
const isCalm = (me: Hero): boolean => me.time > me.state.hurtAt + CALM_SECONDS;

export function heal(me: Hero, most: number): number {
  const amount = Math.min(Math.ceil(most), me.state.maxHealth - me.state.health);
  me.state.health += amount;
  return amount;
}

function die(me: Hero): void {
  const lost = Math.floor(me.state.gold / 10);
  spendGold(me, lost);
  me.state.health = me.state.maxHealth;
  me.emit("died", { lost });
  me.emitTo(ONLOOKERS, "effect", { kind: "death", x: me.x, y: me.y, radius: 0.5, seconds: 0.5 });
  me.travel("realm#start");
}

export const health = setup.entity("hero", {
  start: (me) => me.every(1, "rest"),
  requests: {
    recall: (me) => {
      if (!isCalm(me)) return refuse("You cannot go home in the middle of a fight.");
      // A rate would also count the tries that are refused above.
      if (me.time < me.state.recalledAt + RECALL_COOLDOWN_SECONDS) return refuse("You cannot go home again so soon.");
      me.state.recalledAt = me.time;
      me.travel("realm#start");
      return DONE;
    },
  },
  messages: {
    hurt: (me, { damage, slowSeconds, push }) => {
      if (me.environment.safe) return;
      const amount = Math.ceil(damage * (1 - me.state.defense / 100));
      me.state.hurtAt = me.time;
      me.emitTo(ONLOOKERS, "floated", { on: me.id, x: me.x, y: me.y, amount, kind: "hurt" });
      if (amount >= me.state.health) return die(me);
      me.state.health -= amount;
      if (push) me.push(push, 0.3);
      if (!slowSeconds) return;
      me.state.pace = 0.55;
      me.after(slowSeconds, "recover");
    },
  },
  timers: {
    recover: (me) => (me.state.pace = 1),
    rest: (me) => {
      if (me.environment.safe) float(me, "heal", heal(me, me.state.maxHealth / 5));
      else if (isCalm(me)) heal(me, me.state.maxHealth / 25);
    },
  },
});
