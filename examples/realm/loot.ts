// Rewards. What lies on the ground is only a right to an item, which is made when its owner picks it up. So loot can rot,
// or go with a dungeon that closes, and no item is lost.
import { float, tell } from "./common.ts";
import { hasRoom } from "./inventory.ts";
import { ITEMS, RARITIES } from "./items.ts";
import { makeGold, makeItem } from "./ledger.ts";
import { gainXp } from "./levels.ts";
import { advanceQuest } from "./quests.ts";
import { type Hero, type Item, type Point, setup } from "./setup.ts";
import { MONSTERS } from "./tables.ts";

const DROP_CHANCE = 0.55;
const PICK_UP_METRES = 1.6;

function drop(me: Hero, kind: string, rarity: Item["rarity"], at?: Point): void {
  const { name, icon } = ITEMS[kind]!;
  me.spawn("loot", { at, state: { owner: me.id, kind, name, icon, rarity } });
}

export const looting = setup.entity("hero", {
  tick: (me) => {
    const loot = me.near("loot", PICK_UP_METRES).find(({ state }) => state.owner === me.id);
    if (loot && hasRoom(me)) me.send(loot.id, "claim");
  },
  messages: {
    slew: (me, { kind: monster, x, y }) => {
      const gold = Math.round(MONSTERS[monster].gold * (0.7 + 0.6 * me.random()));
      makeGold(me, gold);
      float(me, "gold", gold);
      gainXp(me, MONSTERS[monster].xp);
      advanceQuest(me, monster);

      const isBoss = monster === "warden" || monster === "golem";
      const kinds = Object.keys(ITEMS).filter((kind) => ITEMS[kind]!.from?.includes(monster));
      // A boss drops all that it has.
      const dropped = isBoss ? kinds : me.random() < DROP_CHANCE ? kinds.splice(me.random() * kinds.length, 1) : [];
      // The hero may have left the place since, even for another space. The loot then falls at its feet.
      const at = Math.hypot(x - me.x, y - me.y) < 20 && !me.space.blocked(x, y) ? { x, y } : undefined;
      for (const kind of dropped) drop(me, kind, RARITIES[Math.floor(4 * me.random() ** (isBoss ? 0.7 : 3))]!, at);
    },
    found: (me, { kind, rarity }) => {
      // A reload may have removed the kind.
      if (!Object.hasOwn(ITEMS, kind)) return;
      if (!hasRoom(me)) return drop(me, kind, rarity);
      const { name } = makeItem(me, kind, rarity);
      tell(
        me,
        `Found: ${name}${rarity === "common" ? "" : ` (${rarity})`}.${hasRoom(me) ? "" : " Your bag is full."}`,
        "loot",
      );
    },
  },
});

export const loot = setup.entity("loot", {
  visible: (it, viewer) => it.state.owner === viewer?.id,
  start: (me) => me.after(120, "rot"),
  messages: {
    claim: (me) => {
      const { owner, kind, rarity } = me.state;
      me.send(owner, "found", { kind, rarity });
      me.despawn();
    },
  },
  timers: { rot: (me) => me.despawn() },
});
