// The definition, which the server and the page share. Times are in seconds since 1970, and distances in metres.
import { defineGame, entity, projectile, request, service, t, walk } from "marchland";
import { dashState, walkAndDash } from "./dash.ts";
import { ICONS, RARITIES, SLOTS } from "./items.ts";
import { AUCTION, BANK_SLOTS, GUILD_SIZE, PARTY_SIZE, SHOT, TRADE_SLOTS } from "./tables.ts";

const name = t.string(24);
const key = t.string(64);
const line = t.string(200);
const hero = t.ref("hero");
const point = { x: t.f32(), y: t.f32() };
const job = t.enum(["knight", "ranger", "mage"]);
const monsterKind = t.enum(["slime", "wolf", "spider", "skeleton", "wraith", "warden", "golem"]);
const invitationKind = t.enum(["party", "guild", "trade"]);
const channel = t.enum(["near", "party", "guild", "world"]);

/** What items.ts says of a kind. It is all that the page needs to show an item. */
const ware = { kind: t.string(24), name, slot: t.enum(SLOTS), icon: t.enum(ICONS), power: t.u16(), price: t.u32() };
/** One item, with an `id` that no other has. Its rarity has raised its power, and its `price` is what the shop pays for it. */
const item = t.record({ id: key, ...ware, rarity: t.enum(RARITIES) });
/**
 * A sum of gold. A `u32` could overflow, and the payment would then fail after the payer has paid. A client names its amounts
 * as `u32`, so every sum is whole.
 */
const purse = t.f64();
/** Gold and items that have left one owner for another. */
const goods = { gold: purse, items: t.list(item, TRADE_SLOTS) };
/** Some gold, or the id of an item, or both. Give 0 and "" for what is left out. */
const choice = { gold: t.u32(), item: key };
/** The answer to most requests: "" for success, or else a sentence for the player. */
const outcome = { problem: line };
const member = { id: hero, name };
/** `bid` is 0 and `bidder` is null until somebody bids. `price` is the least next bid, and a bid of `buyout` wins at once. */
const lot = {
  item: t.optional(item),
  seller: hero,
  sellerName: name,
  price: t.u32(),
  buyout: t.u32(),
  bid: t.u32(),
  bidder: hero,
  endsAt: t.f64(),
};
/** A blow, which may also slow its target for some seconds, and push it by some metres. */
const blow = { damage: t.u16(), slowSeconds: t.optional(t.f32()), push: t.optional(t.record(point)) };

const foe = {
  state: {
    /** Its row in `MONSTERS`. */
    kind: monsterKind,
    health: t.u32(),
    maxHealth: t.u32(),
    /** Whether frost has slowed it. */
    slowed: t.bool(),
    /** Its speed in m/s when it runs. */
    speed: t.f32().predicted(),
    home: t.record(point).server(),
    /** The heroes who have hurt it, and share its rewards. */
    attackers: t.list(hero, 64).server(),
    angryUntil: t.f64().server(),
    attacksAt: t.f64().server(),
  },
  messages: { wound: { by: hero, ...blow } },
};

export const game = defineGame({
  /** Nobody is hurt where `client.environment.safe` is true, and heroes heal quickly there. */
  features: { safe: t.bool() },
  entities: {
    hero: entity({
      player: true,
      movement: walkAndDash,
      state: {
        ...dashState,
        name,
        job,
        level: t.u8(1),
        health: t.u16(),
        maxHealth: t.u16(),
        /** False for a watched party member who has logged out. */
        online: t.bool(),
        /** The total experience. `xpFor` says where each level begins. */
        xp: t.u32().private(),
        /** The damage of a plain hit, and the percentage of damage that the hero's armor absorbs. */
        attack: t.u16().private(),
        defense: t.u8().private(),
        gold: purse.private(),
        /** Every item that the hero has, including those that it wears. */
        bag: t.list(item, 256).private(),
        /** The ids of the items in the bag that are worn, or "". */
        worn: t.record({ weapon: key, armor: key, charm: key }).private(),
        /** The index of the present quest in `QUESTS`, which is past the end when all are done, and the count so far. */
        quest: t.u8().private(),
        progress: t.u8().private(),
        /** Invitations that wait for `accept` or `decline`. They lapse after 30 seconds. */
        invitations: t.list(t.record({ kind: invitationKind, from: hero, name, key }), 8).private(),
        /** The hero's party, or null. */
        party: t.ref("party"),
        /** The other members of the party. Each is in `client.watched`, with its name and health, wherever it is. */
        companions: t.list(hero, PARTY_SIZE).private(),
        /** The hero's guild and its open trade, or null. Each is in `client.watched`. */
        guild: t.ref("guild").private(),
        trade: t.ref("trade").private(),
        /** The name of the guild, or "". */
        guildName: name,
        /** Whether the hero waits for the dungeon. Meanwhile the `queue` is in `client.watched`. */
        queued: t.bool().private(),
        /** How many lots the hero has at auction. */
        lots: t.u8().private(),
        /** How many of its bids are still open. */
        bids: t.u8().private(),
        /** All that has entered and left the economy through this hero. */
        ledger: t.record({ goldMade: t.f64(), goldSpent: t.f64(), itemsMade: t.u32(), itemsUsed: t.u32() }).server(),
        /** Counts the keys that this hero has made for items and services. */
        serial: t.u32().server(),
        partyKey: key.server(),
        partyVersion: t.u32().server(),
        awaitsGuild: t.bool().server(),
        hurtAt: t.f64().server(),
        drankAt: t.f64().server(),
        recalledAt: t.f64().server(),
      },
      actions: {
        /** Shoots towards a point. See `SHOT`. */
        shoot: point,
        /** Hurts and slows the monsters around a point, which is brought within range. See `FROST`. */
        frost: point,
        /** Hurts and knocks back the monsters around the hero. See `BLAST`. */
        blast: {},
        /** Pulls the lever, if it is within `REACH`. */
        pull: {},
        /** Says a line, which arrives as the event `said`. The rate is 4 lines in 6 seconds. */
        say: { channel, text: line },
      },
      requests: {
        /** Wears an item or takes it off, or drinks a potion. */
        use: request({ item: key }, outcome),
        /** Destroys an item. */
        discard: request({ item: key }, outcome),
        /** Returns to town, unless the hero has just been hurt, or within `RECALL_COOLDOWN_SECONDS`. */
        recall: request({}, outcome),
        /** The ten heroes with the most experience, best first. The rate is 3 in 3 seconds. */
        ranking: request({}, { rows: t.list(t.record({ name, job, level: t.u8(), xp: t.u32() }), 10) }),
        /**
         * A page of lots, of which the first ends soonest. `after` is "" for the first page, or the last page's `next`, which is ""
         * on the last page. The rate is 3 in 3 seconds.
         */
        browse: request(
          { after: t.string(400) },
          { lots: t.list(t.record({ key, ...lot }), AUCTION.pageSize), next: t.string(400) },
        ),

        /** Lists what the shop sells. Ask whenever the shop opens, since a reload can add to it. */
        wares: request({}, { wares: t.list(t.record(ware)) }),
        /** Buys and sells, within `REACH` of the shopkeeper. */
        buy: request({ kind: ware.kind }, outcome),
        sell: request({ item: key }, outcome),

        /** Invites a hero to the party (which is made if there is none), to the guild, or to trade (within `TRADE_REACH`). */
        invite: request({ kind: invitationKind, to: hero }, outcome),
        /** Answers one of `invitations`. */
        accept: request({ kind: invitationKind, from: hero }, outcome),
        decline: request({ kind: invitationKind, from: hero }, outcome),
        invited: request({ kind: invitationKind, from: hero, name, key }, outcome).server(),

        /** Moves gold or an item from the bag to the hero's side of the trade. Only cancelling takes it back. */
        offer: request(choice, outcome),
        /** Agrees to the trade as it is at that `version`. When both have agreed, the goods are swapped. */
        confirm: request({ version: t.u32() }, outcome),
        /** Ends the trade, and gives both sides their goods back. So does logging out. */
        cancelTrade: request({}, outcome),

        leaveParty: request({}, outcome),

        /** Founds a guild for `GUILD_FEE`. The name must match `GUILD_PATTERN`, and be free. */
        foundGuild: request({ name }, outcome),
        leaveGuild: request({}, outcome),
        /** Moves gold or an item to or from the guild's bank, anywhere in town. */
        deposit: request(choice, outcome),
        withdraw: request(choice, outcome),

        /** Puts an item up for auction, within `REACH` of the auctioneer. It needs 1 ≤ `price` ≤ `buyout`. */
        auction: request({ item: key, price: t.u32(), buyout: t.u32() }, outcome),
        /** Bids on the lot with that `key`, within `REACH` of the auctioneer. The gold comes back if the hero is outbid. */
        bid: request({ lot: key, gold: t.u32() }, outcome),

        /** Joins the queue for the dungeon, within `REACH` of its keeper. The hero is teleported when its group is ready. */
        joinQueue: request({}, outcome),
        leaveQueue: request({}, outcome),
      },
      events: {
        /** A sentence for the player: `news` is for all and deserves a banner, as does `quest`. */
        told: { text: line, tone: t.enum(["info", "loot", "quest", "news"]) },
        /** A line of chat. A guild's lines are also kept in its `chat`. */
        said: { channel, from: hero, name, text: line },
        /** A number to float above the entity with the id `on`, which is at that point. */
        floated: { on: key, ...point, amount: t.f64(), kind: t.enum(["damage", "hurt", "heal", "gold", "xp"]) },
        /** Something to draw at a point. A `warning` marks the ground where a `slam` lands after `seconds`. */
        effect: {
          kind: t.enum(["frost", "blast", "bite", "warning", "slam", "death", "levelUp"]),
          ...point,
          radius: t.f32(),
          seconds: t.f32(),
        },
        /** This hero has died, has lost some gold, and wakes in town. */
        died: { lost: purse },
      },
      messages: { hurt: blow, enterDungeon: { instance: key } },
      durable: {
        receive: { ...goods, note: line },
        slew: { kind: monsterKind, ...point },
        found: { kind: ware.kind, rarity: t.enum(RARITIES) },
        purchased: { gold: t.u32() },
        tradeBegan: { trade: t.ref("trade") },
        tradeEnded: { trade: t.ref("trade"), note: line },
        partyChanged: { party: t.ref("party"), version: t.u32(), members: t.list(hero, PARTY_SIZE) },
        bidEnded: { ...goods, note: line },
        lotEnded: { ...goods, price: t.u32() },
      },
      asks: { found: { name }, enrol: { name } },
      timers: { rest: {}, recover: {}, forgetInvitations: {}, requeue: {} },
    }),

    monster: entity({
      ...foe,
      movement: walk({ speed: 1, speedScale: "speed", radius: 0.45, blockedBy: ["gate"] }),
      timers: { thaw: {} },
    }),
    /** The Warden and the Stone King. */
    boss: entity({
      ...foe,
      persistent: true,
      movement: walk({ speed: 1, speedScale: "speed", radius: 1, blockedBy: ["gate"] }),
      timers: { thaw: {}, slam: point, leave: {} },
    }),
    /** A hero's shot. `job` says how to draw it. */
    shot: entity({
      state: { job, by: hero.server(), damage: t.u16().server() },
      movement: projectile({ speed: SHOT.speed, range: SHOT.range, radius: 0.25 }),
    }),
    /** A monster's shot, which is slow enough to dodge. */
    hex: entity({ state: { damage: t.u16().server() }, movement: projectile({ speed: 8, range: 12, radius: 0.2 }) }),
    /** An item on the ground. Only its owner sees it, and picks it up by walking near. */
    loot: entity({
      state: { owner: hero, kind: ware.kind, name, icon: ware.icon, rarity: t.enum(RARITIES) },
      messages: { claim: {} },
      timers: { rot: {} },
    }),
    /** A townsperson, who stands at the marker that is named like its role. */
    npc: entity({ persistent: true, state: { name, role: t.enum(["shopkeeper", "auctioneer", "dungeonKeeper"]) } }),
    /** It is `pulled` for as long as it holds the gate open. */
    lever: entity({
      persistent: true,
      state: { pulled: t.bool(), gate: t.ref("gate").server() },
      messages: { pull: {} },
      timers: { reset: {} },
    }),
    /** It lies east to west. It also opens for a hero who comes from the north. */
    gate: entity({
      persistent: true,
      state: { shut: t.bool(true) },
      solid: { size: [4.4, 1], when: "shut" },
      durable: { open: {} },
      timers: { shut: {} },
    }),
  },

  services: {
    trade: service({
      state: {
        /** The two heroes, what each has put in, and whether each has agreed. */
        sides: t.list(t.record({ ...member, ...goods, confirmed: t.bool() }), 2),
        /** It rises with every offer, which also undoes both confirmations. */
        version: t.u32(),
      },
      durable: { begin: { heroes: t.list(t.record(member), 2) }, put: { by: hero, ...goods }, cancel: { by: hero } },
      requests: { confirm: request({ by: hero, version: t.u32() }, outcome) },
      timers: { expire: {} },
    }),
    party: service({
      state: { members: t.list(hero, PARTY_SIZE), version: t.u32() },
      durable: { form: { by: hero }, join: { by: hero, inviter: hero }, leave: { by: hero } },
    }),
    guild: service({
      state: {
        name,
        members: t.list(t.record(member), GUILD_SIZE),
        /** The bank. */
        gold: purse,
        items: t.list(item, BANK_SLOTS),
        /** The last 50 lines, oldest first. */
        chat: t.list(t.record({ name, text: line, at: t.f64() }), 50),
      },
      messages: { post: { by: hero, text: line } },
      durable: { store: { by: hero, ...goods } },
      requests: {
        found: request({ by: t.record(member), name }, outcome),
        enrol: request({ by: t.record(member), inviter: hero }, outcome),
        quit: request({ by: hero }, outcome),
        withdraw: request({ by: hero, ...choice }, outcome),
      },
      timers: { rollCall: {} },
    }),
    /** One hero's row of the leaderboard. */
    score: service({
      state: { name, job, level: t.u8(), xp: t.u32() },
      messages: { record: { name, job, level: t.u8(), xp: t.u32() } },
      indexes: ["xp"],
    }),
    /** One item at auction. */
    lot: service({
      state: lot,
      durable: {
        list: { item, seller: hero, sellerName: name, price: lot.price, buyout: lot.buyout },
        raise: { by: hero, gold: t.u32() },
      },
      timers: { end: {} },
      indexes: ["endsAt"],
    }),
    queue: service({
      /** Who waits for the dungeon, and when they go in even if their group is not full. */
      state: { waiting: t.list(hero, PARTY_SIZE), startsAt: t.f64() },
      messages: { join: { by: hero }, leave: { by: hero } },
      timers: { depart: {} },
    }),
    /** The world boss's schedule. Every hero has it in `client.watched`. */
    schedule: service({
      /** Whether the Stone King is at the marker `boss` now, and when he next wakes. */
      state: { awake: t.bool(), wakesAt: t.f64() },
      durable: { gone: { slain: t.bool() } },
      timers: { wake: {} },
    }),
  },
});
