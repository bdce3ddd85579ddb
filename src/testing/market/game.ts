import { defineGame, entity, request, service } from "../../game/game.ts";
import { t } from "../../schema/t.ts";
import { fly } from "../../space/movement/fly.ts";
import { projectile } from "../../space/movement/projectile.ts";
import { walk } from "../../space/movement/walk.ts";
import { compass } from "../../space/rooms/compass.ts";
import { penEntities } from "./pen.ts";
import { boardService } from "./watching.ts";

export const STARTING_GOLD = 100;
/** The values of server fields and private fields begin with these, so that they can be found in a frame. */
export const SERVER_MARK = "server-only";
export const PRIVATE_MARK = "private-to-";

export const UNIT = 16;
export const FAR = 5_000_000;
export const REMEMBERED_NONCES = 24;
export const DIVIDEND_SECONDS = 3;

/** A handler that sees a guarantee broken writes that in `complaint`. */
const witness = {
  pulses: t.u32(),
  secret: t.string(16, SERVER_MARK).server(),
  complaint: t.string(80).server(),
  /** The zones that its triggers say it is in. */
  inside: t.list(t.string(16)).server(),
};
const pulse = { number: t.u32() };
const grant = { gold: t.u32() };
const holder = { holder: t.ref("hero") };
/** A withdrawal without an amount takes everything. */
const order = t.union("kind", { deposit: { gold: t.u8() }, withdraw: { gold: t.optional(t.u8()) } });

export const game = defineGame({
  features: { toll: t.u8() },
  entities: {
    hero: entity({
      player: true,
      state: {
        ...witness,
        gold: t.u32(STARTING_GOLD).private(),
        pin: t.string(64).private(),
        friend: t.ref("hero").server(),
        nonces: t.list(t.f64(), REMEMBERED_NONCES).server(),
        appraisals: t.u8().server(),
        /**
         * A closing instance would destroy a mule and its gold, so the stairs are shut to a hero who has chosen a mule.
         */
        choseMule: t.bool().server(),
        nuggets: t.list(t.string(16), 1000).server(),
        /** These two grow large enough to be sent as patches and stored as logs. `stock` is the sum of their numbers. */
        stores: t.map(t.record({ count: t.u8(), batches: t.list(t.u8()) })).private(),
        prices: t.list(t.f64()),
        stock: t.u32().server(),
        spadefuls: t.u32().server(),
        cloaked: t.bool(),
        muted: t.bool().private(),
        blocked: t.list(t.ref("hero"), 1).private(),
        cries: t.u32().server(),
        criedAt: t.f64().server(),
        punches: t.u32().server(),
        tickets: t.u32().server(),
        lastOrder: t.optional(order),
        pace: t.f32(1).predicted(),
      },
      movement: walk({ speed: 9, speedScale: "pace", jumpHeight: 1 }),
      actions: {
        pay: { to: t.ref("hero"), gold: t.u8() },
        tip: {},
        invest: { gold: t.u8() },
        drop: { gold: t.u8() },
        take: {},
        sign: { nonce: t.f64() },
        leap: { where: t.u8() },
        whistle: {},
        snipe: {},
        cloak: {},
        follow: {},
        cry: {},
        ride: { seat: t.u8() },
        dig: {},
        step: { direction: t.enum(compass) },
        delve: { key: t.u8() },
        surface: {},
        paint: { where: t.u8() },
        appraise: { gold: t.u8() },
        bank: { guild: t.u8(), order },
      },
      requests: {
        punch: request({}, { punches: t.u32() }),
        book: request({}, { sold: t.bool() }),
        enquire: request({}, holder),
      },
      events: { paid: grant, cried: { number: t.u32() } },
      durable: { grant, nugget: { name: t.string(16) } },
      timers: { pulse },
    }),
    mule: entity({
      persistent: true,
      state: { ...witness, gold: t.u32(), tickets: t.u32().server() },
      requests: { sell: request({}, { sold: t.bool() }), lookUp: request(holder, holder) },
      movement: walk({ speed: 7 }),
      messages: { pat: { number: t.u32() } },
      durable: { grant },
      timers: { pulse },
    }),
    loot: entity({
      persistent: true,
      state: { gold: t.u32(), claimed: t.bool() },
      messages: { claim: { by: t.ref("hero") } },
      durable: { grant },
    }),
    bond: entity({ persistent: true, state: { gold: t.u32(), owner: t.ref("hero") }, timers: { mature: {} } }),
    drone: entity({
      persistent: true,
      state: { ...witness, shield: t.u16(60_000) },
      movement: fly({ thrust: 60, drag: 1, turnRate: 3 }),
      timers: { pulse },
    }),
    seam: entity({
      persistent: true,
      state: { home: t.string(8), left: t.u8(2) },
      messages: { mine: { by: t.ref("hero") } },
    }),
    vole: entity({ state: { home: t.string(8) }, movement: walk({ speed: 5 }), messages: { stamp: {} } }),
    hound: entity({ movement: walk({ speed: 8 }), messages: { wound: {} }, timers: { bay: {} } }),
    bolt: entity({ movement: projectile({ speed: 30, range: 40, radius: 0.1 }) }),
    ...penEntities,
    idol: entity({ persistent: true }),
    wolf: entity({ state: witness, movement: walk({ speed: 12 }), timers: { pulse, die: {} } }),
  },
  services: {
    board: boardService(SERVER_MARK),
    guild: service({
      state: {
        gold: t.u32(),
        foundedAt: t.f64(),
        /** Who made the last deposit, and how much of it has been paid back. */
        patron: t.optional(t.record({ id: t.ref("hero"), repaid: t.u32() })),
      },
      messages: { withdraw: { by: t.ref("hero"), gold: t.optional(t.u8()) } },
      durable: { deposit: { by: t.ref("hero"), ...grant } },
      timers: { dividend: {} },
      indexes: ["gold"],
    }),
  },
});
