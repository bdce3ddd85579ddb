import type { Item } from "./game.ts";
import { type Self, setup } from "./setup.ts";

const LOOKS = { gold: "coins", pelt: "sack", potion: "flask" } as const;
const ROT_SECONDS = 600;

export function drop(me: Self<"hero"> | Self<"wolf">, item: Item, count: number, place?: "frontier#gate"): void {
  const at = place ?? { x: me.x + me.random() * 2 - 1, y: me.y + me.random() * 2 - 1 };
  if (count > 0) me.spawn("loot", { at, state: { name: item, count, look: LOOKS[item] } });
}

export const loot = setup.entity("loot", {
  start: (me) => me.after(ROT_SECONDS, "rot"),
  timers: { rot: (me) => me.despawn() },
  messages: {
    // Several heroes may claim the loot at once. The payment and the despawn are stored atomically, so only one hero is
    // paid.
    claim: (me, { by }) => {
      me.send(by, "receive", { item: me.state.name, count: me.state.count });
      me.despawn();
    },
  },
  returned: (me) => me.spawn("loot", { state: me.state }),
});
