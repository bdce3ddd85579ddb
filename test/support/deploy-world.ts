// Merchants who pay each other, in versions that a deploy can go between.
import { defineGame, entity, t, walk } from "marchland";
import { defineSetup, type World } from "marchland/server";

export const STARTING_GOLD = 100;
/** Sixteen regions. */
export const SIDE = 128;

export interface Version {
  /** What its handlers write to `version`. */
  readonly handlers: number;
  /** It adds a field, renames one, adds a type and moves a wall. */
  readonly isExtended?: boolean;
  /** The stored merchants do not fit it. */
  readonly isUnfit?: boolean;
  /** It loads and fits, but when the store is switched, its `populate` throws or ends the process. */
  readonly atSwitch?: "throws" | "dies";
}

export function gameOf({ isExtended, isUnfit }: Version) {
  const spent = isUnfit ? t.bool() : t.u32();
  return defineGame({
    entities: {
      merchant: entity({
        player: true,
        state: {
          gold: t.u32(STARTING_GOLD).private(),
          /** How many payments it has tried, and how many it has received. */
          turns: t.u32().private(),
          receipts: t.u32().private(),
          logins: t.u32().private(),
          logouts: t.u32().private(),
          version: t.u8().private(),
          ...(isExtended ? { outlay: spent.server().was("spent"), luck: t.u8(7) } : { spent: spent.server() }),
        },
        movement: walk({ speed: 8 }),
        actions: { pay: { turn: t.u32(), to: t.ref("merchant"), gold: t.u8(), aloud: t.bool() } },
        durable: { grant: { gold: t.u32() } },
        events: { paid: { turn: t.u32() }, received: {}, shouted: { turn: t.u32() } },
      }),
      ...(isExtended && { stall: entity({ persistent: true }) }),
    },
  });
}

export function worldOf(version: Version): World {
  if (version.atSwitch) Error.stackTraceLimit = 100;
  const wallX = version.isExtended ? 75 : 51;
  const walls = [[wallX, 42, wallX + 1, 42, wallX + 1, 46, wallX, 46]];
  const bounds = { minX: 0, minY: 0, maxX: SIDE, maxY: SIDE };
  const setup = defineSetup(gameOf(version), {
    auth: ({ token }) => ({ id: token ?? "" }),
    spaces: { land: { unit: 32, viewRadius: 12, queryRadius: 4, bounds, walls } },
  });
  const merchant = setup.entity("merchant", {
    login: (me) => me.state.logins++,
    logout: (me) => me.state.logouts++,
    actions: {
      pay: (me, { turn, to, gold, aloud }) => {
        me.state.turns++;
        me.state.version = version.handlers;
        me.emit("paid", { turn });
        if (aloud) me.emitTo("world", "shouted", { turn });
        if (to === null || gold > me.state.gold) return;
        me.state.gold -= gold;
        (me.state as unknown as Record<string, number>)[version.isExtended ? "outlay" : "spent"]! += gold;
        me.send(to, "grant", { gold });
      },
    },
    messages: {
      grant: (me, { gold }) => {
        me.state.gold += gold;
        me.state.receipts++;
        me.emit("received", {});
      },
    },
  });
  return setup.world({
    entities: [merchant],
    populate: {
      land: () => {
        if (!version.atSwitch || !new Error().stack!.includes("prepareWorld")) return;
        if (version.atSwitch === "dies") process.kill(process.pid, "SIGKILL");
        throw new Error("the land will not have it");
      },
    },
    // Merchants start spread over the land, by the number that is their token.
    join: ({ id }, enter) => {
      const [x, y] = [Number(id) % 15, Math.floor(Number(id) / 15) % 15];
      return enter("merchant", { at: { space: "land", x: 8 + 8 * x, y: 8 + 8 * y } });
    },
  });
}
