import type { Id } from "../../base/ids.ts";
import { service } from "../../game/game.ts";
import type { Me } from "../../game/handlers/me.ts";
import type { Scope } from "../../game/handlers/scope.ts";
import type { EntityHandlers, Guest, Setup } from "../../game/setup.ts";
import { t } from "../../schema/t.ts";
import type { game } from "./game.ts";

const BOARDS = 2;
const NOTES = 12;

/** A notice board. Its notes slide along, so they travel as patches, and it is hidden from some while it is `covered`. */
export function boardService(serverMark: string) {
  return service({
    state: { notes: t.list(t.f64()), covered: t.bool(), secret: t.string(16, serverMark).server() },
    messages: { pin: { note: t.f64() } },
    events: { pinned: { note: t.f64() } },
  });
}

export function boardHandlers<Space extends string, T extends Scope["tasks"]>(
  setup: Setup<{ game: typeof game; space: Space; tasks: T }, Guest>,
): EntityHandlers {
  return setup.service("board", {
    messages: {
      pin: (me, { note }) => {
        if (me.state.notes.push(note) > NOTES) me.state.notes.shift();
        if (note < 0.2) me.state.covered = !me.state.covered;
        me.emit("pinned", { note });
        if (note > 0.9) me.despawn();
      },
    },
    visible: ({ state }, viewer) => !state.covered || (viewer !== null && viewer.state.gold % 2 === 0),
  });
}

/** A hero's action. It pins a note, and begins or ends watches of a board, and of things that wander off, log out or despawn. */
export function follow<Space extends string, T extends Scope["tasks"]>(
  me: Me<{ game: typeof game; space: Space; tasks: T }, "hero">,
): void {
  const board = me.service("board", String(Math.floor(me.random() * BOARDS)));
  const nearby = (["hero", "mule", "loot", "wolf"] as const).map((type): Id | undefined => me.nearest(type, 8)?.id);
  for (const id of [board, me.state.friend, ...nearby]) {
    if (me.random() < 0.7) me.watch(id ?? null);
    else me.unwatch(id ?? null);
  }
  me.send(board, "pin", { note: me.random() });
}
