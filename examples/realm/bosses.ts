// A boss marks the ground and then slams it, so a player who dashes away in time is not hurt.
import { apart, headingTo, ONLOOKERS, towards } from "./common.ts";
import { awaken, findPrey, goHome, setSlowed, wound } from "./monsters.ts";
import { reportGone } from "./schedule.ts";
import { setup } from "./setup.ts";
import { MONSTERS } from "./tables.ts";

const SLAM = { range: 8, radius: 3, warningSeconds: 0.9, push: 4 };

export const boss = setup.entity("boss", {
  importance: 4,
  start: (me) => awaken(me, me.state.kind),
  tick: (me) => {
    const { state } = me;
    const prey = findPrey(me);
    if (!prey) return goHome(me);
    if (prey.distance > 2) me.chase(prey);
    else me.move({ x: 0, y: 0 });
    if (me.time < state.attacksAt || me.ray(prey, { types: [] })) return;
    const isEnraged = state.health < state.maxHealth / 2;
    state.attacksAt = me.time + (isEnraged ? 1.6 : 2.4);
    if (prey.distance < SLAM.range && me.random() < 0.7) {
      const at = { x: prey.x, y: prey.y };
      me.after(SLAM.warningSeconds, "slam", at);
      me.emitTo(ONLOOKERS, "effect", { kind: "warning", ...at, radius: SLAM.radius, seconds: SLAM.warningSeconds });
      return;
    }
    const damage = Math.round(MONSTERS[state.kind].damage * 0.6);
    for (const turn of isEnraged ? [-0.6, -0.3, 0, 0.3, 0.6] : [-0.3, 0, 0.3]) {
      me.spawn("hex", { heading: headingTo(me, prey) + turn, state: { damage } });
    }
  },
  messages: {
    wound: (me, blow) => {
      if (wound(me, blow) && me.state.kind === "golem") reportGone(me, true);
    },
  },
  timers: {
    thaw: (me) => setSlowed(me, false),
    slam: (me, at) => {
      const { damage } = MONSTERS[me.state.kind];
      for (const hero of me.near("hero", 16)) {
        if (apart(hero, at) < SLAM.radius) me.send(hero.id, "hurt", { damage, push: towards(me, hero, SLAM.push) });
      }
      me.emitTo(ONLOOKERS, "effect", { kind: "slam", ...at, radius: SLAM.radius, seconds: 0.4 });
    },
  },
});
