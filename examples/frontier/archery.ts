import { type Self, setup } from "./setup.ts";

const BOW_HEIGHT = 1.1;
const SIGHT_METRES = 20;
const BEST_BOW = 5;

const damageOf = (bow: number): number => 10 + 4 * bow;
/** The gold that the smith charges to improve a bow of this level. */
export const feeFor = (bow: number): number => 30 * (bow + 1);

export function shoot(me: Self<"hero">, heading: number): void {
  // The arrow follows the slope ahead.
  const ahead = me.space.heightAt(me.x + SIGHT_METRES * Math.cos(heading), me.y + SIGHT_METRES * Math.sin(heading));
  me.face(heading);
  me.spawn("arrow", {
    at: { x: me.x, y: me.y, z: me.z + BOW_HEIGHT },
    heading,
    pitch: Math.atan2(ahead - me.z, SIGHT_METRES),
    state: { by: me.id, damage: damageOf(me.state.bow) },
  });
}

/** Improves the hero's bow if it can, and returns the message to show to the player. */
export function forge(me: Self<"hero">): string {
  const { bag, bow } = me.state;
  if (!me.environment.safe) return "The smith is in town.";
  if (bow >= BEST_BOW) return "No smith can better that bow.";
  if (bag.gold < feeFor(bow) || bag.pelt < 2) return `A better bow costs ${feeFor(bow)} gold and 2 pelts.`;
  bag.gold -= feeFor(bow);
  bag.pelt -= 2;
  me.state.bow++;
  return `Your arrows now do ${damageOf(me.state.bow)} damage.`;
}

export const arrow = setup.entity("arrow", {
  hits: ["wolf"],
  hit: (me, { entity }) => {
    if (entity) me.send(entity.id, "wound", { by: me.state.by, damage: me.state.damage });
  },
});
