import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";

/** Version 2 moves the wall and adds an action. Version 3 has lost the action again. */
const version = Number(process.env.WORLD_VERSION);
const x = version === 1 ? -5 : 3;
const hero = entity({
  player: true,
  movement: walk({ speed: 4 }),
  state: { ...(version > 1 && { waves: t.u8() }) },
  actions: { ...(version === 2 && { wave: {} }) },
});
const walls = [[x, -4, x + 2, -4, x + 2, 4, x, 4]];

export default defineSetup(defineGame({ entities: { hero } }), { spaces: { land: { walls } } }).world({
  join: (_, enter) => enter("hero"),
});
