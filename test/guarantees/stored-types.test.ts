import { defineGame, entity, t } from "marchland";
import { defineSetup } from "marchland/server";
import { expect, test } from "vitest";
import { MemoryRows, memoryStore } from "../../src/adapters/store/memory.ts";
import { secret } from "../../src/server/host.ts";
import { loadRules } from "../../src/server/load/load.ts";
import { prepareWorld } from "../../src/server/migrate/prepare.ts";
import { Simulation } from "../../src/testing/simulation.ts";
import { Cluster } from "../../src/testing/simulator/cluster.ts";

/** One hero's saved game, through versions of its type. */
class Saved {
  readonly rows = new MemoryRows();
  warnings: string[] = [];

  /** Starts this version, runs `edit` as an action, takes the hero over a border, and gives the state that it had there. */
  async play(state, edit = (_state) => {}, migrations = []) {
    const game = defineGame({ entities: { hero: entity({ player: true, state, actions: { edit: {} } }) } });
    const setup = defineSetup(game, { auth: () => ({ id: "ann" }), spaces: { land: { unit: 16 } } });
    const act = (me) => {
      edit(me.state);
      me.travel({ x: me.x + 100, y: 0 });
    };
    const entities = [setup.entity("hero", { actions: { edit: act } })];
    const { rules } = loadRules(setup.world({ entities, migrations, join: (_, enter) => enter("hero") }));
    this.warnings = await prepareWorld(memoryStore(this.rows), rules, { secret, step: 1 });
    const cluster = new Cluster(rules, { seed: 1, workers: 2, gateways: 1, delayMs: 1, rows: this.rows });
    const sim = new Simulation(cluster, false);
    const client = await sim.connect();
    client.me.actions.edit();
    await sim.advance(2);
    const [hero] = sim.entities("hero");
    client.close();
    await sim.advance(15);
    expect(sim.counters.handler_errors).toBe(0);
    return hero.state;
  }

  async refuses(state, migrations, message: string) {
    const before = [...this.rows.rows()];
    await expect(this.play(state, undefined, migrations)).rejects.toThrow(message);
    expect([...this.rows.rows()]).toEqual(before);
  }
}

const purse = { gold: t.u32(), xp: t.u32() };

async function rich(): Promise<Saved> {
  const saved = new Saved();
  await saved.play(purse, (state) => Object.assign(state, { gold: 5000, xp: 7 }));
  return saved;
}

test("G12: a rename is refused until .was says that it is one", async () => {
  const saved = await rich();
  await saved.refuses({ coins: t.u32(), xp: t.u32() }, [], 'write .was("gold")');
  await saved.refuses({ coins: t.u32().was("glod"), xp: t.u32() }, [], 'write .was("gold")');
  await saved.refuses({ coins: t.u8().was("gold"), xp: t.u32() }, [], "was u32 and is now u8");
  await saved.refuses({ coins: t.u32(), xp: t.u32() }, [{ hero: (old) => ({ ...old, xp: 8 }) }], "has lost gold");
  const renamed = { gold: t.u8(1), coins: t.u32().was("gold").private(), xp: t.u32() };
  expect(await saved.play(renamed)).toEqual({ gold: 1, coins: 5000, xp: 7 });
  expect(await saved.play({ ...renamed, mana: t.u8() })).toEqual({ gold: 1, coins: 5000, xp: 7, mana: 0 });
});

test("G12: a removed field is kept through play, and is there again when it returns", async () => {
  const saved = await rich();
  expect(await saved.play({ xp: t.u32() }, (state) => state.xp++)).toEqual({ xp: 8 });
  expect(saved.warnings).toEqual([expect.stringContaining("no longer has hero.state.gold")]);
  await saved.play({ xp: t.u32(), mana: t.u8() }, undefined, [{ hero: (old) => ({ ...old, xp: 9 }) }]);
  await saved.refuses({ xp: t.u32(), mana: t.u8(), gold: t.bool() }, [{}], "gold must be one of");
  expect(await saved.play({ ...purse, mana: t.u8() }, undefined, [{}])).toEqual({ gold: 5000, xp: 9, mana: 0 });
});

test("G12: a removed field of a list's items stays with its item, and game code does not see it", async () => {
  const saved = new Saved();
  const bags = (item) => ({ bags: t.map(t.list(t.record(item))) });
  const [full, plain] = [bags({ name: t.string(8), charm: t.u8() }), bags({ name: t.string(8) })];
  const items = ["axe", "bow", "cap"].map((name, index) => ({ name, charm: index + 1 }));
  await saved.play(full, (state) => state.bags.set("main", items));
  await saved.play(plain, ({ bags }) => {
    const main = bags.get("main");
    expect(Object.keys(main[0])).toEqual(["name"]);
    bags.set("spare", [{ name: "new" }, { ...main.pop(), name: "hat" }]);
    main.reverse();
  });
  const spare = [
    { name: "new", charm: 0 },
    { name: "hat", charm: 3 },
  ];
  expect((await saved.play(full)).bags).toEqual(new Map(Object.entries({ main: [items[1], items[0]], spare })));
});

test("G12: a removed field of a record outlasts a handler that replaces the record", async () => {
  const saved = new Saved();
  const full = { stats: t.map(t.record({ hp: t.u8(), gold: t.u32() })) };
  await saved.play(full, ({ stats }) => stats.set("own", { hp: 9, gold: 5000 }));
  await saved.play({ stats: t.map(t.record({ hp: t.u8() })) }, ({ stats }) => stats.set("own", { hp: 8 }));
  expect((await saved.play(full)).stats.get("own")).toEqual({ hp: 8, gold: 5000 });
});

test("G12: renames happen all at once, and never bury a value", async () => {
  const saved = await rich();
  await saved.refuses({ coins: t.u32().was("gold"), xp: t.u32() }, [{ hero: ({ xp }) => ({ xp }) }], "leaves out");
  await saved.refuses({ xp: t.u32().was("gold") }, [], "both xp and its former name gold");
  const chained = { xp: t.u32().was("gold"), level: t.u32().was("xp") };
  expect(await saved.play(chained)).toEqual({ xp: 5000, level: 7 });
  expect(await saved.play({ ...chained, mana: t.u8() })).toEqual({ xp: 5000, level: 7, mana: 0 });
});

test("G12: a number is not rounded unless a migration does it", async () => {
  const saved = new Saved();
  await saved.play({ n: t.f64(0.1) });
  await saved.refuses({ n: t.f32() }, [{ hero: (old) => old }], "cannot hold 0.1");
  await saved.play({ n: t.f32() }, undefined, [{ hero: ({ n }) => ({ n: Math.fround(n) }) }]);
});

test("G13: a start handler that a type gains runs for entities that were placed before", async () => {
  const [rows, started] = [new MemoryRows(), []];
  for (const handlers of [{}, { start: (me) => started.push(me.x) }]) {
    const setup = defineSetup(defineGame({ entities: { well: entity({ persistent: true }) } }), {
      spaces: { land: {} },
    });
    const populate = { land: (land) => land.spawn("well", { at: { x: 1000, y: 0 } }) };
    const { rules } = loadRules(
      setup.world({ entities: [setup.entity("well", handlers)], join: () => null, populate }),
    );
    await new Simulation(new Cluster(rules, { seed: 1, workers: 1, gateways: 1, delayMs: 1, rows }), false).advance(5);
  }
  expect(started).toEqual([1000]);
});

test("G12: a migration erases a field by leaving it out", async () => {
  const saved = await rich();
  const migrations = [{ hero: ({ gold: _, ...rest }) => rest }];
  await saved.play({ xp: t.u32(), gems: t.u8() }, undefined, migrations);
  expect(await saved.play({ ...purse, gems: t.u8() }, undefined, migrations)).toEqual({ gold: 0, xp: 7, gems: 0 });
});

test.each([
  ["gives a misspelt field", { hero: ({ gold, xp }) => ({ coin: gold, xp }) }, 'has no field "coin"'],
  ["reads a misspelt field", { hero: ({ glod, xp }) => ({ coins: glod, xp }) }, "undefined for hero.state.coins"],
  ["forgets the other fields", { hero: ({ gold }) => ({ coins: gold }) }, "leaves out hero.state.xp"],
  ["names a misspelt type", { heros: ({ gold, xp }) => ({ coins: gold, xp }) }, 'names "heros"'],
  ["deletes a misspelt type", { heros: () => null }, 'names "heros"'],
])("G12: a migration that %s is refused", async (_, migration, message) => {
  await (await rich()).refuses({ coins: t.u32(), xp: t.u32() }, [migration], message);
});

test("G12: an empty store refuses a misspelt type, and takes the migrations of a type that has been deleted", async () => {
  await new Saved().refuses(purse, [{ heros: (old) => old }], 'names "heros"');
  await new Saved().play(purse, undefined, [{ wolf: (old) => old, "wolf.bite": (old) => old }, { wolf: () => null }]);
});

test("a player who was online at an upgrade is logged out before it is logged in again", async () => {
  const [rows, calls] = [new MemoryRows(), []];
  for (const unit of [16, 32]) {
    const setup = defineSetup(defineGame({ entities: { hero: entity({ player: true }) } }), {
      auth: () => ({ id: "ann" }),
      spaces: { land: { unit } },
    });
    const entities = [setup.entity("hero", { login: () => calls.push("login"), logout: () => calls.push("logout") })];
    const { rules } = loadRules(setup.world({ entities, join: (_, enter) => enter("hero") }));
    const sim = new Simulation(new Cluster(rules, { seed: 1, workers: 1, gateways: 1, delayMs: 1, rows }), false);
    await sim.connect();
    await sim.advance(1);
  }
  expect(calls).toEqual(["login", "logout", "login"]);
});

test("G12: changes that lose nothing start, and keep every value", async () => {
  const saved = new Saved();
  const value = { mood: "b", n: 200, bag: [{ kind: "b", name: "ab" }] };
  const type = (moods, number, max) => ({
    mood: t.enum(moods),
    n: number,
    bag: t.list(t.record({ kind: t.enum(moods), name: t.string(max) }), max),
  });
  await saved.play(type(["a", "b"], t.u8(), 2), (state) => Object.assign(state, value));
  expect(await saved.play({ added: t.u8(3), ...type(["z", "a", "b"], t.f32(), 9) })).toEqual({ added: 3, ...value });
});

test("G12: a field can become optional, and only a migration makes it required again", async () => {
  const saved = await rich();
  const optional = { gold: t.optional(t.f64()), xp: t.optional(t.u32()) };
  await saved.refuses({ ...optional, gold: t.optional(t.u8()) }, [], "was u32 and is now optional(u8)");
  expect(await saved.play(optional, (state) => (state.xp = null))).toEqual({ gold: 5000, xp: null });
  const required = { ...optional, xp: t.u32() };
  await saved.refuses(required, [], "was optional(u32) and is now u32");
  await saved.refuses(required, [{ hero: (old) => old }], "xp must be a whole number");
  const migrations = [{ hero: (old) => ({ ...old, xp: old.xp ?? 1 }) }];
  expect(await saved.play(required, undefined, migrations)).toEqual({ gold: 5000, xp: 1 });
});

const [sword, potion] = [{ power: t.u8(), charm: t.u8() }, { power: t.u8() }];
const holding = (variants, tag = "kind") => ({ held: t.optional(t.union(tag, variants)) });

async function armed(): Promise<Saved> {
  const saved = new Saved();
  await saved.play(holding({ sword, potion }), (state) => (state.held = { kind: "sword", power: 9, charm: 2 }));
  return saved;
}

test("G12: a union can gain variants, and loses or renames one only by a migration", async () => {
  const saved = await armed();
  const { held } = await saved.play(holding({ key: {}, potion, sword: { ...sword, power: t.u16() } }));
  expect(held).toEqual({ kind: "sword", power: 9, charm: 2 });
  await saved.refuses(holding({ key: {}, potion, sword }), [], "held.power was u16 and is now u8");
  await saved.refuses(holding({ key: {}, potion, sword }, "type"), [], "is now optional(union(type:");
  const renamed = holding({ key: {}, potion, blade: { ...sword, power: t.u16() } });
  await saved.refuses(renamed, [], "was optional(union(kind: key, potion, sword))");
  await saved.refuses(renamed, [{ hero: (old) => old }], 'not "sword"');
  await saved.refuses(renamed, [{ hero: () => ({ held: { kind: "blade" } }) }], "leaves out hero.state.held.power");
  const migrations = [{ hero: (old) => ({ held: { ...old.held, kind: "blade" } }) }];
  expect((await saved.play(renamed, undefined, migrations)).held).toEqual({ ...held, kind: "blade" });
});

test("G12: a removed field of a variant is kept, and does not pass to another variant", async () => {
  const saved = await armed();
  const [plain, charmed] = [holding({ sword: potion, potion }), holding({ sword, potion: sword })];
  await saved.play(plain, (state) => (state.held = { kind: "sword", power: 8 }));
  expect(saved.warnings).toEqual([expect.stringContaining("no longer has hero.state.held.charm")]);
  expect((await saved.play(charmed)).held).toEqual({ kind: "sword", power: 8, charm: 2 });
  await saved.play(plain, (state) => (state.held = { kind: "potion", power: 1 }));
  expect((await saved.play(charmed)).held).toEqual({ kind: "potion", power: 1, charm: 0 });
});
