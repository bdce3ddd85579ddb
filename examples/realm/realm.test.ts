import { createHmac } from "node:crypto";
import { type SimulateOptions, simulate } from "marchland/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import type { Player } from "./bots.ts";
import { join } from "./characters.ts";
import { apart } from "./common.ts";
import { WAIT_SECONDS } from "./dungeon.ts";
import * as entities from "./features.ts";
import { OPEN_SECONDS } from "./gate.ts";
import { invariants } from "./ledger.ts";
import { populate } from "./populate.ts";
import { SCHEDULE } from "./schedule.ts";
import { type Point, setup } from "./setup.ts";
import { AUCTION, BAG_SLOTS, BLAST, FROST, GUILD_FEE, MONSTERS, SHOT, STARTING_GOLD, xpFor } from "./tables.ts";
import { TRADE_SECONDS } from "./trade.ts";
import { webhook } from "./webshop.ts";

const SQUARE = { x: 48, y: 63 };
const SHOP = { x: 43, y: 62 };
const AUCTIONEER = { x: 54, y: 62 };
const KEEPER = { x: 60, y: 62 };
const MEADOW = { x: 20, y: 63 };
const ARENA = { x: 48, y: 22 };
const ROAD = { x: 48, y: 42 };
const NOTHING = { gold: 0, item: "" };
const STILL = { x: 0, y: 0 };

/** The realm, except that a hero can begin anywhere and at any level, and a slime waits on the open road. */
const world = setup.world({
  entities,
  startServices: { schedule: ["golem"] },
  populate: {
    ...populate,
    realm: (realm) => {
      populate.realm(realm);
      realm.spawn("monster", { at: ROAD });
    },
  },
  invariants,
  characters: { max: 3 },
  join: (user, enter, admin) => {
    const { name, options } = enter.request;
    if (!("x" in options)) return join(user, enter, admin);
    const { x, y, level } = options as Record<"x" | "y" | "level", number>;
    return enter("hero", { at: { x, y }, state: { name, level, xp: xpFor(level) } });
  },
});

function start(options: SimulateOptions = {}) {
  const sim = simulate(world, { base: import.meta.dirname, workers: 2, ...options });
  onTestFinished(() => expect([sim.violations, sim.counters.handler_errors ?? 0]).toEqual([[], 0]));
  const login = (name: string, at = SQUARE, level = 1) =>
    sim.connect({ token: name, character: { name, options: { ...at, level } }, storage: storageOf(name) });
  /** Makes the requests at once, lets their consequences arrive, and returns their problems. */
  async function ask(...requests: Promise<{ problem: string }>[]): Promise<string> {
    const answers = await sim.settle(Promise.all(requests));
    await sim.advance(0.7);
    return answers.map(({ problem }) => problem || "ok").join(" | ");
  }
  async function bring(kind: "party" | "guild" | "trade", host: Player, guest: Player): Promise<void> {
    expect(await ask(host.me.requests.invite({ kind, to: guest.me.id }))).toBe("ok");
    expect(await ask(guest.me.requests.accept({ kind, from: host.me.id }))).toBe("ok");
  }
  async function walk({ me }: Player, to: Point): Promise<void> {
    await sim.until(() => {
      me.move({ x: to.x - me.x, y: to.y - me.y });
      return apart(me, to) < 0.6;
    });
    me.move(STILL);
  }
  const storages = new Map<string, Map<string, string>>();
  function storageOf(name: string) {
    const items = storages.get(name) ?? new Map<string, string>();
    storages.set(name, items);
    return {
      getItem: (key: string) => items.get(key) ?? null,
      setItem: (key: string, value: string) => void items.set(key, value),
    };
  }
  const grant = ({ me }: Player, gold: number) => sim.settle(sim.admin.send(me.id, "purchased", { gold }));
  return { sim, login, ask, bring, walk, grant };
}

const ids = ({ me }: Player) => me.state.bag.map(({ id }) => id);
const wealth = (...players: Player[]) =>
  players.map(({ me }) => `${me.state.gold}g ${me.state.bag.length}i`).join(", ");
const tradeOf = (player: Player) => player.watched.get(player.me.state.trade!)!.state;
const guildOf = (player: Player) => player.watched.get(player.me.state.guild!)!.state;
const confirm = (player: Player) => player.me.requests.confirm({ version: tradeOf(player).version });
const seen = <Type extends "monster" | "boss" | "loot" | "gate">(player: Player, type: Type) =>
  [...player.entities.values()]
    .filter((it): it is Extract<typeof it, { type: Type }> => it.type === type)
    .sort((a, b) => apart(a, player.me) - apart(b, player.me));

function heard<Name extends "told" | "said" | "floated" | "died">(player: Player, name: Name) {
  const events: Parameters<Parameters<typeof player.onEvent<Name>>[1]>[0][] = [];
  player.onEvent(name, (payload) => events.push(payload));
  return events;
}

/** Walks up to the nearest foe of a type, and shoots at it as fast as the rate allows. */
function fight(player: Player, type: "monster" | "boss"): void {
  const [foe] = seen(player, type);
  if (!foe) return;
  player.me.move(apart(foe, player.me) > 4 ? { x: foe.x - player.me.x, y: foe.y - player.me.y } : STILL);
  player.me.actions.shoot({ x: foe.x, y: foe.y });
}

test("a character needs a free, plain name and a real job", async () => {
  const { sim } = start();
  const create = (name: string, job = "mage") => sim.connect({ character: { name, options: { job } } });
  const { me } = await create("Merlin");
  await sim.advance(0.5);
  expect(me.state).toMatchObject({ name: "Merlin", job: "mage", health: 100, gold: STARTING_GOLD });
  for (const [name, job] of [["MERLIN"], ["<b>Bob</b>"], ["Wanderer 1234"], ["Мerlin"], ["Bob", "constructor"]]) {
    await expect(create(name!, job)).rejects.toMatchObject({ code: "refused" });
  }
});

describe("fighting", () => {
  test("a dash covers 4 m, and neither a held button nor a huge input is any faster", async () => {
    const { sim, login } = start();
    const { me } = await login("Ann", { x: 36, y: 63 });
    me.move({ x: 1e30, y: 0, dash: true });
    await sim.advance(1.2);
    me.move({ ...STILL, dash: false });
    await sim.advance(0.5);
    expect(me.x - 36).toBeCloseTo(4 + 5.5, 0);
  });

  test("frost slows a monster for a while, a blast knocks it back, and both have cooldowns", async () => {
    const { sim, login } = start();
    const ann = await login("Ann", { x: ROAD.x, y: ROAD.y + 3 });
    const refused: string[] = [];
    ann.onRefusal(({ action }) => refused.push(action));
    await sim.until(() => seen(ann, "monster").some((foe) => apart(foe, ann.me) < 2));
    const foe = seen(ann, "monster")[0]!;
    for (const _ of [1, 2]) ann.me.actions.frost({ x: foe.x, y: foe.y });
    await sim.until(() => foe.state.slowed);
    expect(foe.state.speed).toBeCloseTo(MONSTERS[foe.state.kind].speed * FROST.pace);
    const before = apart(foe, ann.me);
    for (const _ of [1, 2]) ann.me.actions.blast();
    await sim.advance(0.6);
    expect(apart(foe, ann.me) - before).toBeGreaterThan(BLAST.push / 2);
    expect(refused).toEqual(["frost", "blast"]);
    await sim.until(() => !foe.state.slowed);
  });

  test("a shot makes up for its shooter's lag, and a flood of shots is refused", async () => {
    const { sim, login } = start({ roundTripMs: 200 });
    const ann = await login("Ann", { x: 36, y: 63 });
    await sim.advance(1);
    ann.update();
    for (let i = 0; i < 20; i++) ann.me.actions.shoot({ x: 3e38, y: 63 });
    await sim.until(() => sim.entities("shot").some(({ x }) => x > 36.5));
    const flown = sim.entities("shot").map(({ x }) => x - 36);
    expect(flown).toHaveLength(2);
    expect(Math.min(...flown)).toBeGreaterThan(SHOT.speed * 0.2);
  });

  test("a lagging hero kills slimes, levels up, finishes a quest, and alone sees and takes its loot", async () => {
    const { sim, login } = start({ roundTripMs: 180 });
    const [ann, bob] = [await login("Ann", MEADOW), await login("Bob", { x: 33, y: 63 })];
    let seenByBob = 0;
    bob.each("loot", () => void seenByBob++);
    await sim.until(() => {
      const [loot] = seen(ann, "loot");
      if (loot) ann.me.move({ x: loot.x - ann.me.x, y: loot.y - ann.me.y });
      else fight(ann, "monster");
      return ann.me.state.quest === 1 && ann.me.state.bag.length > 2;
    }, 90);
    expect([ann.me.state.level > 1, seenByBob, bob.me.state.xp]).toEqual([true, 0, 0]);
  });

  test("a hero who dies loses a tenth of its gold, keeps its items and wakes in town", async () => {
    const { sim, login } = start();
    const ann = await login("Ann", ARENA);
    const deaths = heard(ann, "died");
    await sim.until(() => {
      const [foe] = seen(ann, "monster");
      if (foe) ann.me.move({ x: foe.x - ann.me.x, y: foe.y - ann.me.y });
      return deaths.length > 0;
    }, 30);
    await sim.advance(0.5);
    expect([wealth(ann), ann.environment.safe]).toEqual(["27g 2i", true]);
  });
});

test("a recall that a fight has refused does not count towards the cooldown", async () => {
  const { sim, login, ask } = start();
  const ann = await login("Ann", ROAD, 20);
  const { requests, state } = ann.me;
  await sim.until(() => state.health < state.maxHealth);
  expect(await ask(requests.recall(), requests.recall())).toMatch(/fight.*fight/);
  await sim.until(() => {
    fight(ann, "monster");
    return state.xp > xpFor(20);
  });
  await sim.advance(5);
  expect(await ask(requests.recall(), requests.recall())).toMatch(/^ok \| .*so soon/);
  expect(ann.environment.safe).toBe(true);
});

test("the gate stops a dash until the lever is pulled from close by, shuts again, and lets heroes out", async () => {
  const { sim, login, walk } = start();
  const [ann, bob] = [await login("Ann", { x: 48, y: 35 }, 20), await login("Bob", { x: 54, y: 36 })];
  ann.me.move({ x: 0, y: -1, dash: true });
  await sim.advance(1.5);
  ann.me.actions.pull();
  await sim.advance(2);
  expect(ann.me.y).toBeGreaterThan(31.5);
  bob.me.actions.pull();
  await sim.until(() => ann.me.y < 27);
  ann.me.move({ ...STILL, dash: false });
  await sim.until(() => seen(bob, "gate")[0]!.state.shut, OPEN_SECONDS + 1);
  await walk(ann, { x: 48, y: 35 });
});

test("the shop deals only at its counter, at its own prices, and once for each item", async () => {
  const { login, ask, walk, grant } = start();
  const ann = await login("Ann", KEEPER);
  const { requests, state } = ann.me;
  expect(await ask(requests.buy({ kind: "potion" }))).toMatch("too far");
  await walk(ann, SHOP);
  for (const kind of ["starStaff", "__proto__", ""]) expect(await ask(requests.buy({ kind }))).toMatch("not for sale");
  expect(await ask(requests.buy({ kind: "ashBow" }), requests.buy({ kind: "ashBow" }))).toMatch(/^ok \| .*afford/);
  const item = ids(ann)[2]!;
  await ask(requests.use({ item }));
  expect(state.attack).toBe(14);
  expect(await ask(requests.sell({ item }), requests.sell({ item }), requests.use({ item }))).toMatch(
    /^ok( \| You do not have that.){2}$/,
  );
  expect([wealth(ann), state.attack, state.worn.weapon]).toEqual(["10g 2i", 10, ""]);
  await grant(ann, 1000);
  await ask(...Array.from({ length: 40 }, () => requests.buy({ kind: "potion" })));
  expect(new Set(ids(ann)).size).toBe(BAG_SLOTS);
});

describe("a trade", () => {
  async function trading(options?: SimulateOptions) {
    const realm = start(options);
    const [ann, bob] = [await realm.login("Ann", { x: 62, y: 63 }), await realm.login("Bob", { x: 66, y: 63 })];
    await realm.bring("trade", ann, bob);
    const item = ids(ann)[0]!;
    await realm.ask(ann.me.requests.offer({ gold: 0, item }), bob.me.requests.offer({ gold: 7, item: "" }));
    return { ...realm, ann, bob, item };
  }

  test("swaps the goods across a border, once both have confirmed what they saw", async () => {
    const { ask, ann, bob, item } = await trading();
    expect(
      await ask(ann.me.requests.offer({ gold: 0, item }), ann.me.requests.offer({ gold: 31, item: "" })),
    ).not.toMatch("ok");
    const { version } = tradeOf(bob);
    await ask(confirm(ann));
    await ask(bob.me.requests.offer({ gold: 1, item: "" }));
    expect(await ask(bob.me.requests.confirm({ version }))).toMatch("has changed");
    await ask(confirm(bob));
    expect(wealth(ann, bob)).toBe("30g 1i, 22g 2i");
    await ask(confirm(ann), confirm(ann));
    expect([wealth(ann, bob), ids(bob).at(-1), ann.me.state.trade]).toEqual(["38g 1i, 22g 3i", item, null]);
  });

  test("that is not finished in time gives everything back, and leaves both free to trade again", async () => {
    const { sim, login, ask, bring } = start({ workers: 1 });
    const [ann, bob] = [await login("Ann"), await login("Bob")];
    const [before, bag, told] = [wealth(ann, bob), ids(ann), heard(bob, "told")];
    await bring("trade", ann, bob);
    await ask(ann.me.requests.offer({ gold: 0, item: bag[0]! }), bob.me.requests.offer({ gold: 7, item: "" }));
    await ask(confirm(ann));
    await sim.advance(TRADE_SECONDS - 5);
    expect(wealth(ann, bob)).toBe("30g 1i, 23g 2i");
    await sim.advance(5);
    expect([wealth(ann, bob), ids(ann).sort()]).toEqual([before, bag.sort()]);
    expect(told.map(({ text }) => text)).toContain("The trade took too long.");
    expect([ann.me.state.trade, bob.me.state.trade, sim.services("trade")]).toEqual([null, null, []]);
    await bring("trade", bob, ann);
  });

  test("cannot be forced on a hero, or joined by a third", async () => {
    const { login, ask, ann } = await trading();
    const { me } = await login("Eve", KEEPER);
    expect(await ask(me.requests.accept({ kind: "trade", from: ann.me.id }))).toMatch("lapsed");
    expect(await ask(me.requests.confirm({ version: 2 }), me.requests.offer(NOTHING))).not.toMatch("ok");
    const { trade } = ann.me.state;
    await ask(me.requests.invite({ kind: "trade", to: ann.me.id }));
    expect(await ask(ann.me.requests.accept({ kind: "trade", from: me.id }))).toMatch("already");
    expect(ann.me.state.trade).toBe(trade);
  });

  const cases = ["logout", "cancel", "crash"].flatMap((how) => [0, 0.15].map((delay) => [how, delay] as const));
  test.each(cases)("happens wholly or not at all with a %s %f s after the last confirmation", async (how, delay) => {
    const { sim, login, ask, ann, bob } = await trading({ seed: 1 + delay * 100 });
    await ask(confirm(ann));
    confirm(bob).catch(() => {});
    await sim.advance(delay);
    if (how === "crash") sim.crashWorker(sim.services("trade")[0]?.worker ?? 0);
    if (how === "cancel") ann.me.requests.cancelTrade().catch(() => {});
    if (how === "logout") ann.close();
    await sim.advance(how === "crash" ? 6 : 1);
    for (const player of [ann, bob]) player.close();
    const again = [await login("Ann"), await login("Bob")];
    await sim.advance(2);
    expect(["30g 2i, 30g 2i", "37g 1i, 23g 3i"]).toContain(wealth(...again));
  });
});

test("party members see each other's health from afar, share kills, and stop when they leave", async () => {
  const { sim, login, ask, bring } = start();
  const [ann, bob, cat] = [await login("Ann", KEEPER), await login("Bob", MEADOW), await login("Cat", MEADOW, 20)];
  await bring("party", ann, bob);
  await bring("party", bob, cat);
  expect(ann.me.state.companions).toEqual([bob.me.id, cat.me.id]);
  expect(ann.entities.has(bob.me.id)).toBe(false);
  const bar = ann.watched.get(bob.me.id)!.state;
  await sim.until(() => {
    const [foe] = seen(bob, "monster");
    for (const { me } of [bob, cat]) me.move({ x: foe!.x - me.x, y: foe!.y - me.y });
    return bar.health < bar.maxHealth;
  });
  await sim.until(() => {
    fight(cat, "monster");
    return bob.me.state.xp > 0;
  });
  expect(ann.me.state.xp).toBe(0);
  await ask(bob.me.requests.leaveParty());
  expect([ann.watched.has(bob.me.id), bob.watched.has(ann.me.id), ann.me.state.companions]).toEqual([
    false,
    false,
    [cat.me.id],
  ]);
});

test("a guild has a unique name, a bank that pays out once, and chat that later members can read", async () => {
  const { sim, login, ask, bring } = start();
  const [ann, bob] = [await login("Ann"), await login("Bob")];
  const found = ({ me }: Player, name: string) => me.requests.foundGuild({ name });
  expect(await ask(found(ann, "Owls"), found(ann, "Foxes"))).toMatch(/^ok \| Wait/);
  expect(await ask(found(bob, "OWLS"))).toMatch("taken");
  expect(wealth(ann, bob)).toBe(`${STARTING_GOLD - GUILD_FEE}g 2i, 30g 2i`);
  const item = ids(ann)[0]!;
  ann.me.actions.say({ channel: "guild", text: "Hoot\n\u202ehoot" });
  await ask(ann.me.requests.deposit({ gold: 5, item }));
  expect(await ask(bob.me.requests.withdraw({ gold: 5, item }), ann.me.requests.leaveGuild())).toMatch(
    /no guild.*empty the bank/,
  );

  await bring("guild", ann, bob);
  expect(guildOf(bob)).toMatchObject({
    name: "Owls",
    gold: 5,
    items: [{ id: item }],
    chat: [{ name: "Ann", text: "Hoot hoot" }],
  });
  const answers = await ask(...[ann, bob, bob].map(({ me }) => me.requests.withdraw({ gold: 5, item })));
  expect(answers.match(/ok/g)).toHaveLength(1);
  const said = heard(ann, "said");
  bob.me.actions.say({ channel: "guild", text: "Bye" });
  await ask(bob.me.requests.leaveGuild());
  expect([said.map(({ text }) => text), [...bob.watched.values()].map(({ type }) => type)]).toEqual([
    ["Bye"],
    ["schedule"],
  ]);
  await ask(ann.me.requests.leaveGuild());
  expect(await sim.settle(sim.admin.list("guild"))).toEqual([]);
});

test("no purse, trade or bank overflows", async () => {
  const { sim, login, ask, bring, grant } = start();
  const [ann, bob] = [await login("Ann"), await login("Bob")];
  const most = { gold: 2 ** 32 - 1, item: "" };
  for (const _ of [1, 2]) await grant(ann, most.gold);
  await sim.advance(0.5);
  await bring("trade", ann, bob);
  await ask(ann.me.requests.offer(most), ann.me.requests.offer(most));
  await ask(confirm(ann), confirm(bob));
  await ask(bob.me.requests.foundGuild({ name: "Owls" }));
  await ask(bob.me.requests.deposit(most), bob.me.requests.deposit(most));
  expect([wealth(ann, bob), guildOf(bob).gold]).toEqual(["30g 2i, 5g 2i", 2 * most.gold]);
});

test("an erased user costs the others nothing, and leaves its party and its guild", async () => {
  const { sim, login, ask, bring } = start({ startTime: new Date("2030-01-01T03:59:30Z") });
  const [ann, bob, cat] = [await login("Ann", AUCTIONEER), await login("Bob", AUCTIONEER), await login("Cat")];
  for (const { me } of [ann, cat]) await ask(me.requests.foundGuild({ name: `${me.state.name} and Co` }));
  for (const kind of ["party", "guild", "trade"] as const) await bring(kind, ann, bob);
  await ask(ann.me.requests.offer({ gold: 1, item: ids(ann)[0]! }));
  await ask(bob.me.requests.auction({ item: ids(bob)[0]!, price: 2, buyout: 2 }));
  await sim.settle(sim.admin.eraseUser(sim.userId(bob)));
  await sim.settle(sim.admin.eraseUser(sim.userId(cat)));
  const { lots } = await sim.settle(ann.me.requests.browse({ after: "" }));
  await ask(ann.me.requests.bid({ lot: lots[0]!.key, gold: 2 }));
  const dan = await login("Dan");
  await sim.advance(0.5);
  await bring("party", ann, dan);
  await sim.until(() => guildOf(ann).members.length === 1, 30);
  await sim.advance(1);
  expect([wealth(ann), ann.me.state.companions]).toEqual(["3g 3i", [dan.me.id]]);
  expect(await ask(dan.me.requests.foundGuild({ name: "Cat and Co" }))).toBe("ok");
  // What the erased heroes had is gone with them, and so are their ledgers.
  for (const { message } of sim.violations.splice(0))
    expect(message).toMatch(new RegExp(`conserved|to ${bob.me.id} is a dead`));
});

test("the leaderboard lists the best first, also when they are offline", async () => {
  const { sim, login } = start();
  const [ann, bob] = [await login("Ann", SQUARE, 3), await login("Bob", SQUARE, 9), await login("Cat", SQUARE, 5)];
  bob.close();
  await sim.advance(1);
  const { rows } = await sim.settle(ann.me.requests.ranking());
  expect(rows.map(({ name, level }) => `${name} ${level}`)).toEqual(["Bob 9", "Cat 5", "Ann 3"]);
});

test("an auction refunds every bid but the best, and ends on time with everybody offline", async () => {
  const { sim, login, ask } = start();
  const everybody = async () =>
    [await login("Ann", AUCTIONEER), await login("Bob", AUCTIONEER), await login("Cat", AUCTIONEER)] as const;
  const [ann, bob, cat] = await everybody();
  const list = ({ me }: Player, index: number, price: number) =>
    me.requests.auction({ item: me.state.bag[index]!.id, price, buyout: 20 });
  expect(await ask(list(ann, 0, 0), list(ann, 0, 5), list(ann, 0, 5))).toMatch(/first bid.* \| ok \| You do not/);
  await ask(list(ann, 0, 5));
  await ask(list(cat, 0, 6), list(cat, 1, 19));
  const { lots } = await sim.settle(bob.me.requests.browse({ after: "" }));
  const [first, second] = lots.map(({ key }) => key) as [string, string];
  const bid = ({ me }: Player, lot: string, gold: number) => me.requests.bid({ lot, gold });

  await ask(
    bid(ann, first, 9),
    bid(bob, first, 4),
    bid(bob, "nothing", 9),
    bid(bob, "\0", 1),
    bid(bob, first, 2 ** 32 - 1),
  );
  expect(wealth(ann, bob, cat)).toBe("30g 0i, 30g 2i, 30g 0i");
  await ask(bid(bob, first, 20), bid(cat, first, 20));
  expect(["50g 0i, 10g 3i, 30g 0i", "50g 0i, 30g 2i, 10g 1i"]).toContain(wealth(ann, bob, cat));
  const catsGold = cat.me.state.gold;
  const catsItems = ids(cat).length;
  await ask(bid(cat, second, 5));
  await ask(bid(bob, second, 8));
  const bobsItems = ids(bob).length;
  for (const player of [ann, bob, cat]) player.close();
  await sim.advance(AUCTION.seconds);
  expect(await sim.settle(sim.admin.list("lot"))).toEqual([]);
  const [seller, winner, loser] = await everybody();
  await sim.advance(1);
  // The collector has bought Cat's cheap lot, and her dear one has come back.
  expect([wealth(seller, loser), ids(winner).length]).toEqual([
    `58g 0i, ${catsGold + 6}g ${catsItems + 1}i`,
    bobsItems + 1,
  ]);
});

test("the queue sends a full group into one dungeon at once, and a lone hero into another after a short wait", async () => {
  const { sim, login, ask, walk } = start();
  const group: Player[] = [];
  for (const name of ["Ann", "Bob", "Cat", "Dan"]) group.push(await login(name, KEEPER));
  const [eve, far] = [await login("Eve", KEEPER), await login("Far", SHOP)];
  expect(await ask(far.me.requests.joinQueue())).toMatch("too far");
  await ask(...group.map(({ me }) => me.requests.joinQueue()));
  await sim.until(() => group.every(({ space }) => space.name === "dungeon"), 2);
  await ask(eve.me.requests.joinQueue(), eve.me.requests.joinQueue());
  await sim.until(() => eve.space.name === "dungeon", WAIT_SECONDS + 1);
  expect(new Set([...group, eve].map(({ space }) => space.instanceId)).size).toBe(2);
  await walk(eve, { x: 21, y: 50 });
  eve.me.move({ x: 1, y: 1 });
  await sim.until(() => eve.space.name === "realm");
});

test("the Stone King wakes on time after a crash, leaves if ignored, and rewards all who fight him", async () => {
  const { sim, login } = start();
  const scout = await login("Scout");
  await sim.advance(1);
  scout.close();
  sim.crashWorker(sim.services("schedule")[0]!.worker);
  const isAwake = async () => (await sim.settle(sim.admin.read(sim.admin.service("schedule", "golem"))))!.state.awake;
  await sim.advance(SCHEDULE.everySeconds - 3);
  expect(await isAwake()).toBe(false);
  await sim.advance(4);
  expect(await isAwake()).toBe(true);
  await sim.advance(SCHEDULE.staySeconds);
  expect(await isAwake()).toBe(false);
  await sim.advance(SCHEDULE.everySeconds - SCHEDULE.staySeconds);

  const heroes: Player[] = [];
  for (const name of ["Ann", "Bob", "Cat", "Dan"]) heroes.push(await login(name, ARENA, 20));
  const told = heard(heroes[0]!, "told");
  await sim.until(() => {
    for (const hero of heroes) fight(hero, "boss");
    return told.some(({ text }) => text.includes("has fallen"));
  }, 60);
  await sim.advance(1);
  for (const { me } of heroes) expect(me.state.xp).toBeGreaterThanOrEqual(xpFor(20) + MONSTERS.golem.xp);
});

test("the webhook pays a signed order exactly once, also to a hero who is offline, and nothing else", async () => {
  const { sim, login } = start();
  const ann = await login("Ann");
  ann.close();
  const key = Buffer.alloc(32, "key");
  const route = webhook(`whsec_${key.toString("base64")}`);
  async function post(
    order: object,
    { signWith = key, age = 0, tamper = (body: string) => body } = {},
  ): Promise<number> {
    const [body, time] = [
      JSON.stringify({ order: "17", hero: ann.me.id, gold: 500, ...order }),
      Math.floor(Date.now() / 1000) - age,
    ];
    const signature = createHmac("sha256", signWith).update(`msg_1.${time}.${body}`).digest("base64");
    const headers = {
      "webhook-id": "msg_1",
      "webhook-timestamp": `${time}`,
      "webhook-signature": `v1,old v1,${signature}`,
    };
    return (
      await route(new Request("http://127.0.0.1/webhook", { method: "POST", headers, body: tamper(body) }), sim.admin)
    ).status;
  }
  const refusals = [
    post({}, { signWith: Buffer.alloc(32) }),
    post({}, { age: 3600 }),
    post({}, { tamper: (body) => body.replace("500", "900") }),
    post({ gold: -5 }),
    post({ order: undefined }),
    post({ hero: "nobody" }),
    post({ hero: sim.admin.service("guild", "owls") }),
  ];
  expect(await sim.settle(Promise.all(refusals))).toEqual([401, 401, 401, 400, 400, 404, 404]);
  expect(await sim.settle(post({ hero: "hero.none.0" }))).toBe(404);
  // A shop may give up after a 404, so an outage must not look like a missing hero.
  sim.stopStore();
  await expect(sim.settle(post({}))).rejects.toMatchObject({ name: "UnavailableError" });
  sim.startStore();
  expect(await sim.settle(Promise.all([post({}), post({}), post({ order: "18", gold: 1 })]))).toEqual([200, 200, 200]);
  const { me } = await login("Ann");
  await sim.advance(1);
  expect(me.state.gold).toBe(STARTING_GOLD + 501);
  expect(() => webhook("")).toThrow("secret");
});

test.each([
  ["gold", (state: { gold: number }) => void state.gold++],
  ["items", (state: { bag: unknown[] }) => void state.bag.pop()],
] as const)("the invariant notices %s that the ledger has not counted", async (what, tamper) => {
  const leak = setup.entity("hero", { logout: ({ state }) => tamper(state) });
  const leaky = setup.world({ entities: { ...entities, leak }, join, invariants });
  const sim = simulate(leaky, { base: import.meta.dirname });
  (await sim.connect()).close();
  await sim.advance(1);
  expect(sim.violations.map(({ message }) => message)).toEqual([
    expect.stringContaining(`${what} ${what === "gold" ? "is" : "are"} conserved`),
  ]);
});
