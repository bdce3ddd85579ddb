// A spell that slows, and one that knocks back. A hero cannot change a monster, so it sends a `wound`, and the monster
// slows or pushes itself: see monsters.ts.
import { apart, ONLOOKERS, towards } from "./common.ts";
import { type Hero, type Point, setup } from "./setup.ts";
import { BLAST, FROST, JOBS } from "./tables.ts";

/** The foes around a point, where the player saw them, that no wall hides from the hero. */
function foesAround(me: Hero, centre: Point, radius: number) {
  const reach = apart(me, centre) + radius + 1;
  return [...me.near("monster", reach, { asSeen: true }), ...me.near("boss", reach, { asSeen: true })].filter(
    (foe) => apart(foe, centre) < radius + 0.5 && !me.ray(foe, { types: [] }),
  );
}

const damageOf = ({ state }: Hero, spell: { damage: number }): number =>
  Math.round(state.attack * JOBS[state.job].spell * spell.damage);

/** The margin lets through a cast that the network has brought a little closer to the one before. */
const rateOf = ({ cooldownSeconds }: { cooldownSeconds: number }) => ({ times: 1, seconds: cooldownSeconds - 0.3 });

export const spells = setup.entity("hero", {
  rates: { frost: rateOf(FROST), blast: rateOf(BLAST) },
  actions: {
    frost: (me, aim) => {
      const offset = towards(me, aim, Math.min(FROST.range, apart(me, aim)));
      const centre = { x: me.x + offset.x, y: me.y + offset.y };
      for (const { id } of foesAround(me, centre, FROST.radius)) {
        me.send(id, "wound", { by: me.id, damage: damageOf(me, FROST), slowSeconds: FROST.seconds });
      }
      me.emitTo(ONLOOKERS, "effect", { kind: "frost", ...centre, radius: FROST.radius, seconds: 0.6 });
    },
    blast: (me) => {
      for (const foe of foesAround(me, me, BLAST.radius)) {
        const push = towards(me, foe, foe.type === "boss" ? BLAST.push / 4 : BLAST.push);
        me.send(foe.id, "wound", { by: me.id, damage: damageOf(me, BLAST), push });
      }
      me.emitTo(ONLOOKERS, "effect", { kind: "blast", x: me.x, y: me.y, radius: BLAST.radius, seconds: 0.4 });
    },
  },
});
