// Monsters, and what they share with bosses: finding prey, going home, and being wounded.
import type { Id } from "marchland";
import { apart, headingTo, ONLOOKERS } from "./common.ts";
import { type Point, type Self, setup } from "./setup.ts";
import { FROST, MONSTERS, type MonsterKind } from "./tables.ts";

type Foe = Self<"monster" | "boss">;
type Wound = { by: Id<"hero"> | null; damage: number; slowSeconds: number | null; push: Point | null };

const KINDS: Record<string, MonsterKind[]> = {
  meadow: ["slime"],
  forest: ["wolf", "spider"],
  ruins: ["skeleton", "skeleton", "wraith"],
  halls: ["skeleton", "wraith", "spider"],
};
/** A foe ignores a hero who is further than this from its home. */
const TERRITORY_METRES = 20;
const SIGHT_WHEN_ANGRY = 16;

export function awaken(me: Foe, kind: MonsterKind): void {
  const { health, speed } = MONSTERS[kind];
  Object.assign(me.state, { kind, health, maxHealth: health, speed, home: { x: me.x, y: me.y } });
}

export function findPrey(me: Foe) {
  const isAngry = me.time < me.state.angryUntil;
  const prey = me.near("hero", isAngry ? SIGHT_WHEN_ANGRY : MONSTERS[me.state.kind].sight).find((hero) => {
    if (apart(hero, me.state.home) > TERRITORY_METRES) return false;
    if (me.space.zonesAt(hero.x, hero.y).some(({ name }) => name === "town")) return false;
    return isAngry || !me.ray(hero, { types: [] });
  });
  if (prey && me.time > me.state.angryUntil - 1 && !me.ray(prey, { types: [] })) me.state.angryUntil = me.time + 4;
  return prey;
}

/** A foe without prey heals, so it cannot be killed from a place of safety. A boss heals slowly, so a hero can come back to it. */
export function goHome(me: Foe): void {
  const { state } = me;
  const healing = me.type === "boss" ? 2 : Math.ceil(state.maxHealth / 200);
  if (state.health < state.maxHealth) state.health = Math.min(state.maxHealth, state.health + healing);
  else if (state.attackers.length > 0) state.attackers = [];
  if (apart(me, state.home) > 3) me.chase(state.home);
  else if (me.random() < 0.03) me.move(me.random() < 0.6 ? { x: 0, y: 0 } : stroll(me));
}

const stroll = (me: Foe): Point => ({
  x: (me.state.home.x - me.x) / 12 + (me.random() - 0.5) / 2,
  y: (me.state.home.y - me.y) / 12 + (me.random() - 0.5) / 2,
});

/** Returns whether the wound has killed the foe. */
export function wound(me: Foe, { by, damage, slowSeconds, push }: Wound): boolean {
  const { state, x, y } = me;
  state.health = Math.max(0, state.health - damage);
  state.angryUntil = me.time + 8;
  if (!state.attackers.includes(by) && state.attackers.length < 64) state.attackers.push(by);
  me.emitTo(ONLOOKERS, "floated", { on: me.id, x, y, amount: damage, kind: "damage" });
  if (state.health > 0) {
    if (push) me.push(push, 0.3);
    if (slowSeconds) setSlowed(me, true);
    if (slowSeconds) me.after(slowSeconds, "thaw");
    return false;
  }
  // All who fought are rewarded in full, and so are their party members nearby, so nobody can steal a kill.
  const nearby = me.near("hero", SIGHT_WHEN_ANGRY);
  const parties = nearby.filter(({ id }) => state.attackers.includes(id)).map((hero) => hero.state.party);
  const friends = nearby.filter((hero) => hero.state.party && parties.includes(hero.state.party)).map(({ id }) => id);
  for (const id of new Set([...state.attackers, ...friends])) me.send(id, "slew", { kind: state.kind, x, y });
  me.emitTo(ONLOOKERS, "effect", { kind: "death", x, y, radius: me.type === "boss" ? 2 : 0.6, seconds: 0.5 });
  me.despawn();
  return true;
}

export function setSlowed({ state }: Foe, slowed: boolean): void {
  state.slowed = slowed;
  state.speed = MONSTERS[state.kind].speed * (slowed ? FROST.pace : 1);
}

export const monster = setup.entity("monster", {
  start: (me) => {
    const kinds = me.space.zonesAt(me.x, me.y).flatMap(({ name }) => KINDS[name] ?? []);
    awaken(me, kinds[Math.floor(me.random() * kinds.length)] ?? "slime");
  },
  tick: (me) => {
    const { kind, attacksAt } = me.state;
    const { damage } = MONSTERS[kind];
    const prey = findPrey(me);
    if (!prey) return goHome(me);
    if (prey.distance > (kind === "wraith" ? 7 : 1.3) || me.ray(prey, { types: [] })) return me.chase(prey);
    me.move({ x: 0, y: 0 });
    if (me.time < attacksAt) return;
    me.state.attacksAt = me.time + (kind === "wraith" ? 1.6 : 1);
    me.face(headingTo(me, prey));
    if (kind === "wraith") return me.spawn("hex", { heading: headingTo(me, prey), state: { damage } });
    me.send(prey.id, "hurt", { damage, slowSeconds: kind === "spider" ? 1.5 : null });
    me.emitTo(ONLOOKERS, "effect", { kind: "bite", x: prey.x, y: prey.y, radius: 0.5, seconds: 0.2 });
  },
  messages: { wound },
  timers: { thaw: (me) => setSlowed(me, false) },
});

export const hex = setup.entity("hex", {
  hits: ["hero"],
  hit: (me, { entity }) => {
    if (entity) me.send(entity.id, "hurt", { damage: me.state.damage });
  },
});
