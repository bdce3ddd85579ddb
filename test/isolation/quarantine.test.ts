import { defineGame, entity, movement, t } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import { removeRow } from "../../src/ports/store.ts";
import { indexKeyOf } from "../../src/protocol/rows/rows.ts";
import { runningProbe } from "../../src/testing/simulator/probe.ts";

function pay(me, gold: number): void {
  me.state.gold += gold;
}

/** A world whose code hangs wherever `hangs` says so, and whose processes are replaced when they die. */
async function temple(hangs: (where: string, detail?: unknown) => boolean, idols = 1) {
  let isFixed = false;
  const ran: string[] = [];
  const pass = (where: string, detail?: unknown): true => {
    if (!isFixed && hangs(where, detail)) runningProbe().hang();
    else ran.push(where);
    return true;
  };
  const game = defineGame({
    entities: {
      hero: entity({
        player: true,
        state: { gold: t.u32() },
        actions: { dig: {}, act: {}, pray: { gold: t.u32() }, whisper: {}, enter: {}, work: {}, exit: {} },
      }),
      idol: entity({
        persistent: true,
        state: { gold: t.u32() },
        movement: movement({ input: {}, step: () => void pass("idol.movement") }),
        durable: { offer: { gold: t.u32() } },
        messages: { hear: {} },
        timers: { chime: { gold: t.u32() } },
      }),
      bat: entity({}),
    },
  });
  const shape = { kind: "circle", x: 40, y: 10, radius: 3 };
  const setup = defineSetup(game, {
    auth: ({ token }) => pass("auth", token) && { id: token },
    tasks: { slow: () => pass("tasks.slow") },
    spaces: { land: { zones: [{ name: "crypt", shape, properties: { guard: "door", onEnter: "trap" } }] } },
  });
  const hero = setup.entity("hero", {
    actions: {
      dig: (me) => void me.state.gold++,
      act: () => pass("hero.actions.act"),
      pray: (me, offer) => me.send(me.nearest("idol", 30).id, "offer", offer),
      whisper: (me) => me.send(me.nearest("idol", 30).id, "hear", {}),
      enter: (me) => me.travel({ x: 40, y: 10 }),
      work: (me) => me.task("slow"),
      exit: () => sim.cluster.workers.findLast(({ alive }) => alive).end({ how: "crashed" }),
    },
  });
  const idol = setup.entity("idol", {
    start: (me) => pass("idol.start") && me.after(2, "chime", { gold: 100 }),
    tick(me): void {
      pass("idol.tick", me.x);
      if (hangs("bats") && !me.nearest("bat", 30)) me.spawn("bat");
    },
    visible: () => pass("idol.visible"),
    timers: { chime: (me, { gold }) => pass("idol.timers.chime") && pay(me, gold) },
    messages: {
      offer: (me, { gold }) => pass("idol.messages.offer", gold) && pay(me, gold),
      hear: () => pass("idol.messages.hear"),
    },
  });
  const sim = simulate(
    setup.world({
      entities: [hero, idol, setup.entity("bat", { start: () => pass("bat.start") })],
      guards: { door: () => pass("hero.guards.door") },
      triggers: { trap: { enter: () => pass("hero.triggers.trap.enter") } },
      populate: {
        land(land): void {
          for (let index = 0; index < idols; index++) land.spawn("idol", { at: { x: 12 + index, y: 10 } });
        },
      },
      join: ({ id }, enter) => pass("join", id) && enter("hero", { at: { x: id === "far" ? 5000 : 10, y: 10 } }),
    }),
  );
  const { cluster } = sim;
  cluster.timeline.every(500, () => {
    if (!cluster.workers.some(({ alive }) => alive)) cluster.addWorker();
    if (!cluster.gateways[0].alive) cluster.addGateway(0);
  });
  const far = await sim.connect({ token: "far" });
  return {
    sim,
    ran,
    /** Without waiting, since the world may hang meanwhile. */
    call: (token: string) => cluster.call({ token }).joined.catch(() => null),
    gold: () => sim.entities("idol")[0].state.gold,
    async expectQuarantine(handler: string, deaths = 2): Promise<void> {
      await sim.until(() => cluster.crashes >= deaths, 40);
      await sim.advance(15);
      const { gold } = far.me.state;
      far.me.actions.dig({});
      await sim.until(() => far.me.state.gold > gold, 0.2);
      expect(cluster.crashes).toBe(deaths);
      const named = sim.logs.filter(({ message }) => /^\S+ for .* is quarantined/.test(message));
      expect(new Set(named.map(({ message }) => message.split(" ")[0]))).toEqual(new Set([handler]));
    },
    async fixAndRelease(): Promise<void> {
      const { rows } = cluster.storage;
      isFixed = true;
      ran.length = 0;
      rows.commit(rows.list([indexKeyOf.hangs]).map(removeRow));
      await sim.advance(5);
      expect(sim.violations).toEqual([]);
    },
  };
}

test("G10: a durable message that hangs is kept, others pass it, and it takes effect once after its release", async () => {
  const world = await temple((where, gold) => where === "idol.messages.offer" && gold === 13);
  const { me } = await world.sim.connect({ token: "ann" });
  await world.sim.advance(3);
  me.actions.pray({ gold: 13 });
  await world.expectQuarantine("idol.messages.offer");
  me.actions.pray({ gold: 1 });
  await world.sim.advance(2);
  expect(world.gold()).toBe(101);
  await world.fixAndRelease();
  expect(world.gold()).toBe(114);
});

test.each(["idol.timers.chime", "idol.start"])("G10: %s is kept, and runs after its release", async (handler) => {
  const world = await temple((where) => where === handler);
  void world.call("ann");
  await world.expectQuarantine(handler);
  expect(world.gold()).toBe(0);
  await world.fixAndRelease();
  expect(world.gold()).toBe(100);
});

test.each(["idol.tick", "idol.movement", "idol.visible"])("G10: %s is left out until its release", async (handler) => {
  const world = await temple((where) => where === handler);
  void world.call("ann");
  await world.sim.advance(5);
  void world.call("bob");
  await world.expectQuarantine(handler);
  const client = await world.sim.connect({ token: "cy" });
  const seesIdol = (): boolean => [...client.entities.values()].some(({ type }) => type === "idol");
  await world.sim.advance(1);
  expect([world.gold(), seesIdol()]).toEqual([100, handler !== "idol.visible"]);
  await world.fixAndRelease();
  expect([world.ran.includes(handler), seesIdol()]).toEqual([true, true]);
});

test.each([
  ["act", "hero.actions.act"],
  ["enter", "hero.guards.door"],
  ["enter", "hero.triggers.trap.enter"],
  ["whisper", "idol.messages.hear"],
  ["work", "tasks.slow"],
])("G10: after the action %s, %s is quarantined, and no other action is lost", async (action, handler) => {
  const world = await temple((where) => where === handler);
  const { me } = await world.sim.connect({ token: "ann" });
  await world.sim.advance(1);
  for (let times = 0; times < 2; times++) {
    me.actions[action]({});
    await world.sim.advance(8);
  }
  await world.expectQuarantine(handler);
  me.actions[action]({});
  me.actions.dig({});
  await world.sim.advance(1);
  expect([me.state.gold, world.sim.counters.commands_dropped, world.sim.cluster.crashes]).toEqual([1, 0, 2]);
});

test.each(["auth", "join"])("G10: when %s hangs for one user, the others still log in", async (hook) => {
  const world = await temple((where, user) => where === hook && user === "eve");
  for (let times = 0; times < 3; times++) {
    void world.call("eve");
    await world.sim.advance(5);
  }
  await world.expectQuarantine(hook);
  await world.sim.connect({ token: "ann" });
  await expect(world.sim.connect({ token: "eve" })).rejects.toThrow();
});

test("G10: the other entities of a type keep a handler that hangs for only one", async () => {
  const world = await temple((where, x) => where === "idol.tick" && x === 12, 2);
  void world.call("ann");
  await world.expectQuarantine("idol.tick");
  world.ran.length = 0;
  await world.sim.advance(1);
  expect(world.ran.filter((where) => where === "idol.tick")).toHaveLength(20);
});

test("G10: a handler that hangs for every entity is quarantined for all of them", async () => {
  const world = await temple((where) => where === "idol.tick", 10);
  void world.call("ann");
  await world.expectQuarantine("idol.tick", 5);
});

test("G10: two deaths are enough for transient entities, whose ids are new each time, and none piles up", async () => {
  const world = await temple((where) => where === "bats" || where === "bat.start");
  void world.call("ann");
  await world.expectQuarantine("bat.start");
  expect(world.sim.entities("bat")).toEqual([]);
});

test("G10: an action that ends its worker at once is given up", async () => {
  const { sim } = await temple(() => false);
  const { me } = await sim.connect({ token: "ann" });
  me.actions.exit({});
  await sim.advance(40);
  me.actions.dig({});
  await sim.advance(1);
  expect([sim.cluster.crashes, sim.counters.commands_dropped, me.state.gold]).toEqual([4, 1, 1]);
});
