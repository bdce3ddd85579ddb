// Fair shots. The client sends only the point that it aimed at. With `asSeen`, the shot flies among the monsters as that
// player saw them, so lag does not spoil the aim.
import { headingTo } from "./common.ts";
import { setup } from "./setup.ts";
import { JOBS, SHOT } from "./tables.ts";

export const shooting = setup.entity("hero", {
  // A burst of two, because the network can bring two honest shots closer together.
  rates: { shoot: { times: 2, seconds: 2 * SHOT.cooldownSeconds } },
  actions: {
    shoot: (me, aim) => {
      const { job, attack } = me.state;
      const damage = Math.round(attack * JOBS[job].shot * (0.85 + 0.3 * me.random()));
      me.spawn("shot", { asSeen: true, heading: headingTo(me, aim), state: { job, by: me.id, damage } });
    },
  },
});

export const shot = setup.entity("shot", {
  hits: ["monster", "boss"],
  hit: (me, { entity }) => {
    if (entity) me.send(entity.id, "wound", { by: me.state.by, damage: me.state.damage });
  },
});
