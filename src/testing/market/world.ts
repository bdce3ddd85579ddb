import type { Id } from "../../base/ids.ts";
import { pick } from "../../base/random.ts";
import { defineGame } from "../../game/game.ts";
import type { Place } from "../../game/handlers/me.ts";
import type { ServiceMeOf } from "../../game/public-types.ts";
import { defineSetup, type World } from "../../game/setup.ts";
import { FIELDS, hills, PIT } from "./fields.ts";
import { DIVIDEND_SECONDS, FAR, PRIVATE_MARK, REMEMBERED_NONCES, UNIT } from "./game.ts";
import { type HuntLog, hunters, KENNELS, LAIR } from "./hunt.ts";
import { invariants } from "./invariants.ts";
import { MINE } from "./mine.ts";
import { jostle } from "./motion.ts";
import { CELLAR_PORTALS, FIELD_PORTALS, MARKET_PORTALS } from "./portals.ts";
import { penHandlers, populatePen } from "./rams.ts";
import { gameOf, migrationsOf, unitOf, wallsOf } from "./releases.ts";
import { SKY } from "./sky.ts";
import { snipe } from "./sniping.ts";
import { restock } from "./stock.ts";
import { passenger, ticketSeller, ticketTasks } from "./tickets.ts";
import { trader } from "./trader.ts";
import { boardHandlers, follow } from "./watching.ts";
import { DOORS, PAINTED, VAULT_CAPACITY, VAULT_ZONES, ZONES } from "./zones.ts";

const MULES = 4;
const GUILDS = 3;
const CRY_SECONDS = 12;

/** The spaces that a run may leave closed. The market and its cellar are always open. */
export const OPTIONAL_SPACES = ["fields", "sky", "mine", "vault"] as const;

/** What differs between the games of two runs. */
export interface GameVariant {
  readonly tickRate: number;
  readonly annexes: readonly (typeof OPTIONAL_SPACES)[number][];
}

/** Corners, where four regions meet. */
const CORNERS: readonly (Place<"market" | "cellar" | "fields" | "sky" | "mine"> & { space: string })[] = [
  { space: "market", x: 0, y: 0 },
  { space: "market", x: UNIT, y: 0 },
  { space: "market", x: 0, y: UNIT },
  { space: "market", x: UNIT, y: UNIT },
  { space: "cellar", x: FAR, y: -FAR },
  { space: "fields", x: -0.5, y: 0 },
  { space: "fields", x: -1, y: UNIT - 1 },
  { space: "sky", x: 0, y: 0 },
  { space: "mine", x: 0, y: 0 },
  { space: "mine", room: { x: 2, y: 1, z: -1 } },
];

/** The ordinary messages of one run, by number. This lies outside the world, so a crash does not roll it back. */
export type Pats = { readonly sentAt: number; readonly to: string; received: number }[];

interface Pulsing {
  readonly state: { pulses: number; complaint: string };
  random(): number;
  after(seconds: number, timer: "pulse", payload: { number: number }): void;
}

function onPulse(me: Pulsing, { number }: { number: number }): void {
  if (number !== me.state.pulses) me.state.complaint = `G2 got timer ${number} in place of ${me.state.pulses}`;
  me.after(0.3 + me.random(), "pulse", { number: ++me.state.pulses });
}

function wander(me: { random(): number; move(input: { x: number; y: number }): void }): void {
  me.move({ x: me.random() * 4 - 2, y: me.random() * 4 - 2 });
}

function spend(me: { state: { gold: number } }, wanted: number): { gold: number } {
  const gold = Math.min(me.state.gold, wanted % 16);
  me.state.gold -= gold;
  return { gold };
}

function earn(me: { state: { gold: number } }, { gold }: { gold: number }): void {
  me.state.gold += gold;
}

function refund(me: { state: { gold: number } }, { payload }: { payload: { gold: number } | { name: string } }): void {
  if ("gold" in payload) earn(me, payload);
}

/** The built-in game: small regions, so that everything crosses all the time, and gold that only changes hands. */
export function market(
  pats: Pats,
  hunt: HuntLog,
  { tickRate, annexes }: GameVariant,
  clocksAgree: () => boolean,
  release = 0,
): World {
  const corners = CORNERS.filter(({ space }) => ["market", "cellar", ...annexes].includes(space));
  const sizes = { unit: UNIT, viewRadius: 14, queryRadius: 8, voice: { radius: 11, maxPeers: 2, maxListeners: 2 } };
  const setup = defineSetup(defineGame({ ...gameOf(release), tickRate }), {
    tasks: {
      ...ticketTasks,
      appraise: async (gold: number) => (gold % 4 === 0 ? Promise.reject(new Error("no idea")) : gold),
    },
    spaces: {
      market: {
        ...sizes,
        unit: unitOf(release),
        bounds: { minX: -12, minY: -12, maxX: UNIT + 12, maxY: UNIT + 12 },
        walls: wallsOf(release),
        zones: ZONES,
        doors: annexes.includes("vault") ? DOORS : [],
        spawners: KENNELS.market,
        viewBytesPerSecond: 150,
        ...MARKET_PORTALS,
      },
      cellar: { ...sizes, ...CELLAR_PORTALS, bounds: { minX: FAR - 8, minY: -FAR - 8, maxX: FAR + 8, maxY: -FAR + 8 } },
      /** No player comes here, so only alarms wake its regions. */
      bank: { ...sizes, unit: unitOf(release) },
      fields: { ...sizes, ...FIELD_PORTALS, regions: FIELDS, terrain: hills },
      sky: { ...sizes, ...SKY },
      mine: { ...sizes, viewRadius: 8, voice: true, rooms: MINE, zones: [LAIR], spawners: KENNELS.mine },
      vault: {
        ...sizes,
        bounds: { minX: -6, minY: -6, maxX: 6, maxY: 6 },
        zones: VAULT_ZONES,
        spawners: KENNELS.vault,
        instance: () => "0",
        capacity: VAULT_CAPACITY,
        closeAfterSeconds: 2,
      },
    },
  });

  const hero = setup.entity("hero", {
    ...passenger,
    start: (me) => {
      me.state.pin = `${PRIVATE_MARK}${me.id};`;
      onPulse(me, { number: 0 });
    },
    timers: {
      pulse: (me, payload) => {
        onPulse(me, payload);
        restock(me);
        jostle(me);
      },
    },
    actions: {
      pay: (me, { to, gold }) => {
        me.state.friend = to === null || to === me.id ? me.state.friend : to;
        if (me.state.friend) me.send(me.state.friend, "grant", spend(me, gold));
        me.state.muted = gold % 5 === 0;
        me.state.blocked = gold % 7 === 0 ? [me.state.friend] : [];
      },
      tip: (me) => {
        const [mule, loot] = [me.nearest("mule", 8), me.nearest("loot", 8)];
        if (loot) me.send(loot.id, "grant", spend(me, 1));
        if (!mule) return;
        me.send(mule.id, "grant", spend(me, 2));
        me.send(mule.id, "pat", { number: pats.push({ sentAt: me.time, to: mule.id, received: 0 }) - 1 });
      },
      invest: (me, { gold }) => {
        const at = { space: "bank", x: (gold % 8) * UNIT, y: 0 } as const;
        if (gold % 2 === 0) me.spawn("bond", { at, state: { ...spend(me, gold), owner: me.id } });
      },
      drop: (me, { gold }) => {
        const at = gold % 3 === 0 ? pick(() => me.random(), corners) : undefined;
        // An instance takes what is in it along when it closes.
        if (me.space.instance === null && me.near("loot", 8).length < 2)
          me.spawn("loot", { at, state: spend(me, gold) });
      },
      take: (me) => {
        for (const { id } of me.near("loot", 8)) me.send(id, "claim", { by: me.id });
        for (const { id } of me.near("seam", 8)) me.send(id, "mine", { by: me.id });
      },
      sign: (me, { nonce }) => {
        if (me.state.nonces.includes(nonce)) me.state.complaint = "G4 applied one action twice";
        me.state.nonces = [...me.state.nonces, nonce].slice(-REMEMBERED_NONCES);
      },
      leap: (me, { where }) => me.travel(corners[where % corners.length]!),
      delve: (me, { key }) => annexes.includes("vault") && me.travel("vault", { instance: String(key % 3) }),
      surface: (me) => me.travelBack(),
      paint: (me, { where }) => {
        const zone = PAINTED[where % 9];
        if (zone) me.setZone(zone);
        else me.removeZone(PAINTED[where % 2]!.name);
      },
      cloak: ({ state }) => {
        state.cloaked = !state.cloaked;
      },
      cry: (me) => {
        if (clocksAgree() && me.time - me.state.criedAt < CRY_SECONDS - 0.001) me.state.complaint = "G4 outran a rate";
        me.state.criedAt = me.time;
        me.state.cries++;
        me.emitTo(me.state.cries % 2 ? "world" : { radius: 8 }, "cried", { number: me.state.cries });
      },
      follow,
      snipe: (me) => snipe(me, hunt),
      whistle: (me) => void me.spawn("wolf"),
      ride: (me, { seat }) => {
        const mount = me.nearest("drone", 8) ?? me.nearest(seat % 4 === 0 ? "wolf" : "mule", 8);
        if (me.vehicle) return me.dismount();
        if (!mount) return;
        me.state.choseMule = mount.type === "mule";
        me.ride(mount.id, { offset: { x: (seat % 3) - 1, z: 1 }, steer: seat % 2 === 1 });
      },
      step: (me, { direction }) => me.room !== null && me.step(direction),
      dig: (me) => {
        me.send(me.nearest("vole", 3)?.id ?? null, "stamp");
        if (me.space.name !== "fields") return;
        me.addHeight(PIT, -1);
        me.state.spadefuls++;
      },
      bank: (me, { guild, order }) => {
        const id = me.service("guild", `guild ${guild % GUILDS}`);
        me.state.lastOrder = guild === 0 ? null : order;
        if (order.kind === "deposit") me.send(id, "deposit", { by: me.id, ...spend(me, order.gold) });
        else me.send(id, "withdraw", { by: me.id, gold: order.gold });
      },
      appraise: (me, { gold }) => {
        if (me.state.appraisals >= 4) return;
        me.state.appraisals++;
        me.task("appraise", gold);
      },
    },
    spacing: 1,
    rates: { cry: { times: 1, seconds: CRY_SECONDS } },
    voice: { muted: "muted", blocked: "blocked" },
    visible: ({ state, distance }, viewer) => !state.cloaked || (distance < 5 && viewer?.state.cloaked === true),
    tasks: {
      appraise: (me) => {
        if (me.state.appraisals === 0) me.state.complaint = "G6 got the outcome of a task twice";
        else me.state.appraisals--;
      },
    },
    messages: {
      grant: (me, payload) => {
        earn(me, payload);
        me.emit("paid", payload);
      },
      nugget: (me, { name }) => me.state.nuggets.push(name),
    },
    returned: refund,
  });

  const mule = setup.entity("mule", {
    ...ticketSeller,
    start: (me) => onPulse(me, { number: 0 }),
    timers: {
      pulse: (me, payload) => {
        onPulse(me, payload);
        wander(me);
        const lucky = me.nearest("hero", 8);
        if (lucky && me.state.gold > 0) me.send(lucky.id, "grant", spend(me, 3));
      },
    },
    messages: { grant: earn, pat: (_, { number }) => pats[number]!.received++ },
    returned: refund,
  });

  const loot = setup.entity("loot", {
    messages: {
      claim: (me, { by }) => {
        if (me.state.claimed) return;
        me.send(by, "grant", { gold: me.state.gold });
        Object.assign(me.state, { gold: 0, claimed: true });
      },
      grant: earn,
    },
    delivered: (me) => {
      me.state.claimed = false;
      if (me.state.gold === 0) me.despawn();
    },
    returned: refund,
  });

  const bond = setup.entity("bond", {
    start: (me) => me.after(1 + 12 * me.random(), "mature"),
    timers: {
      // Half of them pay nobody, so that the gold has to return to a sender that has despawned.
      mature: (me) => {
        me.send(me.random() < 0.5 ? me.state.owner : null, "grant", { gold: me.state.gold });
        me.despawn();
      },
    },
    returned: (me, { payload }) => "gold" in payload && me.send(me.state.owner, "grant", payload),
  });

  /** A guild deletes itself when its last gold has gone, while other heroes' deposits may be on their way. */
  function payOut(me: ServiceMeOf<typeof setup, "guild">, to: Id<"hero"> | null, wanted: number): void {
    const gold = Math.min(me.state.gold, wanted);
    me.state.gold -= gold;
    if (gold > 0) me.send(to, "grant", { gold });
    if (me.state.gold === 0) me.despawn();
  }

  const guild = setup.service("guild", {
    start: (me) => {
      me.state.foundedAt = me.time;
      me.every(DIVIDEND_SECONDS, "dividend");
    },
    messages: {
      deposit: (me, { by, gold }) => {
        earn(me, { gold });
        me.state.patron = { id: by, repaid: 0 };
      },
      withdraw: (me, { by, gold }) => payOut(me, by, gold ?? Infinity),
    },
    timers: {
      // Some dividends go to nobody, so that the gold has to return, perhaps to a guild that has deleted itself.
      dividend: (me) => {
        const { patron } = me.state;
        payOut(me, patron && patron.repaid++ % 2 === 0 ? patron.id : null, 1);
      },
    },
    returned: refund,
  });

  const wolf = setup.entity("wolf", {
    start: (me) => {
      onPulse(me, { number: 0 });
      wander(me);
      me.after(2 + me.random() * 6, "die");
    },
    timers: {
      pulse: (me, payload) => {
        onPulse(me, payload);
        wander(me);
        if (me.random() < 0.1) me.travel(pick(() => me.random(), corners)!);
      },
      die: (me) => me.despawn(),
    },
  });

  const drone = setup.entity("drone", {
    start: (me) => onPulse(me, { number: 0 }),
    hurt: "shield",
    timers: {
      pulse: (me, payload) => {
        onPulse(me, payload);
        me.move({ forward: 1, yaw: me.random() - 0.5, pitch: me.random() - 0.5, roll: me.random() });
      },
    },
  });

  const seam = setup.entity("seam", {
    messages: {
      mine: (me, { by }) => {
        me.send(by, "nugget", { name: `${me.state.home}/${me.state.left--}` });
        if (me.state.left === 0) me.despawn();
      },
    },
  });
  const vole = setup.entity("vole", { start: wander, messages: { stamp: (me) => me.despawn() } });

  const watch = setup.trigger(["hero", "mule", "wolf", "drone"], {
    class: "watched",
    enter: ({ state }, { name }) => {
      if (state.inside.includes(name)) state.complaint = `G5 entered ${name} twice`;
      else state.inside.push(name);
    },
    leave: ({ state }, { name }) => {
      if (!state.inside.includes(name)) state.complaint = `G5 left ${name} without entering it`;
      state.inside = state.inside.filter((other) => other !== name);
    },
  });

  return setup.world({
    invariants,
    migrations: migrationsOf(release),
    bots: { trader },
    characters: { max: 2 },
    triggers: { watch },
    guards: { even: ({ state }) => state.gold % 2 === 0, muleless: ({ state }) => !state.choseMule },
    entities: [
      hero,
      mule,
      loot,
      bond,
      guild,
      wolf,
      drone,
      seam,
      vole,
      boardHandlers(setup),
      ...hunters(setup, hunt),
      ...penHandlers(setup),
    ],
    join: (_, enter) => enter("hero", { at: CORNERS[0] }),
    populate: {
      vault: (vault) => {
        vault.spawn("idol", { at: { x: -3, y: -3 } });
        vault.spawn("wolf");
      },
      market: (space) => {
        for (const at of CORNERS.slice(0, MULES)) space.spawn("mule", { at });
        populatePen(space);
      },
      sky: (space) => {
        if (annexes.includes("sky")) for (const heading of [0, -1.5]) space.spawn("drone", { heading });
      },
      fields: (space) => {
        if (annexes.includes("fields")) space.spawn("mule", { at: { x: -1, y: 1 } });
      },
    },
  });
}
