import { drop } from "./loot.ts";
import { type Self, setup } from "./setup.ts";

const SCENT_METRES = { calm: 12, angry: 32 };
const BITE_METRES = 1.6;

function hunt(me: Self<"wolf">): void {
  const { state } = me;
  const prey = me
    .near("hero", me.time < state.angryUntil ? SCENT_METRES.angry : SCENT_METRES.calm)
    .find(({ x, y }) => !me.space.zonesAt(x, y).some(({ name }) => name === "Town"));
  if (!prey) {
    // The wolf circles its home.
    const turn = me.time / 4 + state.home.x;
    const [x, y] = [state.home.x + 3 * Math.cos(turn) - me.x, state.home.y + 3 * Math.sin(turn) - me.y];
    me.move({ x: x / 8, y: y / 8 });
  } else if (prey.distance > BITE_METRES || me.ray(prey, { types: [] })) {
    me.chase(prey);
  } else {
    me.move({ x: 0, y: 0 });
    if (me.time < state.bitesAt) return;
    state.bitesAt = me.time + 1;
    me.send(prey.id, "bite", { damage: Math.round(8 * state.size) });
  }
}

export const wolf = setup.entity("wolf", {
  start: (me) => {
    me.state.home = { x: me.x, y: me.y };
  },
  tick: hunt,
  messages: {
    wound: (me, { by, damage }) => {
      me.state.angryUntil = me.time + 8;
      me.state.health = Math.max(0, me.state.health - damage);
      if (me.state.health > 0) return;
      // All new gold comes from here.
      const gold = Math.round((5 + 10 * me.random()) * me.state.size ** 3);
      drop(me, "gold", gold);
      drop(me, me.random() < 0.7 ? "pelt" : "potion", Math.round(me.state.size));
      me.send(by, "slew", { gold });
      me.despawn();
    },
  },
});
