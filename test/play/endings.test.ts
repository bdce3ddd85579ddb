import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, onTestFinished, test } from "vitest";
import { upTo } from "../support/meadow.ts";

const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { health: t.u8(9), gold: t.u8(5).private() },
      movement: walk({ speed: 10 }),
      actions: { cheat: {}, die: {}, summon: { x: t.f32(), ticks: t.u8(), hides: t.bool(), walks: t.bool() } },
      events: { said: { text: t.string(20) } },
    }),
    wolf: entity({
      state: { health: t.u8(9), hidden: t.bool(), ticks: t.u8().server(), hides: t.bool().server() },
      movement: walk({ speed: 20 }),
    }),
  },
});

function forest({ gateways = 2, despawnsAtLogout = false } = {}) {
  const calls: string[] = [];
  const sizes = { unit: 16, viewRadius: 60, queryRadius: 8 };
  const setup = defineSetup(game, {
    auth: ({ token }) => ({ id: token }),
    spaces: {
      land: { ...sizes, markers: [{ name: "well", x: 2, y: 8 }] },
      moon: { ...sizes, portals: [{ name: "glass", x: 0, y: 0, to: "land#well" }] },
    },
  });
  const hero = setup.entity("hero", {
    login: () => void calls.push("login"),
    logout: (me) => {
      calls.push("logout");
      me.emit("said", { text: "bye" });
      if (despawnsAtLogout) me.despawn();
    },
    actions: {
      cheat: (me) => {
        for (const [text, to] of Object.entries({ own: me.id, near: { radius: 5 }, space: "space", world: "world" }))
          me.emitTo(to as never, "said", { text });
        me.state.gold = 0;
        me.kick("cheat");
      },
      die: (me) => {
        Object.assign(me.state, { health: 0, gold: 0 });
        me.emit("said", { text: "dead" });
        me.despawn();
      },
      summon: (me, { x, ticks, hides, walks }) =>
        void me.spawn("wolf", { at: { x, y: 8 }, state: { ticks, hides, health: walks ? 8 : 9 } }),
    },
  });
  const wolf = setup.entity("wolf", {
    start: (me) => me.move({ x: me.state.health === 8 ? 1 : 0, y: 0 }),
    tick: (me) => {
      if (--me.state.ticks > 0) return;
      Object.assign(me.state, { health: 0, hidden: me.state.hides });
      me.despawn();
    },
    visible: ({ state }) => !state.hidden,
  });
  const world = setup.world({
    entities: [hero, wolf],
    join: ({ id }, enter) => enter("hero", { at: { space: id === "moon" ? "moon" : "land", x: 2, y: 8 } }),
  });
  const sim = simulate(world, { workers: 3, gateways });
  onTestFinished(() => expect([sim.violations, sim.counters.handler_errors]).toEqual([[], 0]));
  /** `told` has all that the client tells its game about events, its status and entities of one type. */
  const join = async (token: string, watched: "hero" | "wolf" = "wolf", transport: "tcp" | "udp" = "tcp") => {
    const client = await sim.connect({ token, transport });
    const told: string[] = [];
    client.onEvent("said", ({ text }) => told.push(text));
    client.onStatus((_, reason) => told.push(`closed: ${reason?.code}`));
    client.onChange(watched, ({ state }) => told.push(`health ${state.health}`));
    client.each(watched, () => (reason) => told.push(`gone: ${reason}`));
    await sim.advance(1);
    return Object.assign(client, { told });
  };
  return { sim, join, calls };
}

test("a kicked player gets the events and the state of its last tick", async () => {
  const { sim, join } = forest();
  const ann = await join("ann");
  ann.me.actions.cheat();
  await sim.advance(3);
  expect(ann.told).toEqual(["own", "near", "space", "world", "bye", "closed: kicked"]);
  expect([ann.me.state.gold, sim.entities()]).toEqual([0, []]);
});

test("a despawned player and those who see it get its last change, and its logout runs", async () => {
  const { sim, join, calls } = forest();
  const [ann, bob] = [await join("ann"), await join("bob", "hero")];
  ann.me.actions.die();
  await sim.advance(1);
  expect([ann.me.state, ann.told]).toEqual([{ health: 0, gold: 0 }, ["dead", "bye", "closed: despawned"]]);
  expect([bob.told, calls]).toEqual([
    ["health 0", "gone: despawned"],
    ["login", "login", "logout"],
  ]);
});

test.each(["tcp", "udp"] as const)(
  "a last change shows on whichever tick of a handoff it is, by %s",
  async (transport) => {
    const { sim, join } = forest();
    const ann = await join("ann", "wolf", transport);
    for (const ticks of upTo(24)) {
      ann.me.actions.summon({ x: 12, ticks: ticks + 2, hides: false, walks: true });
      await sim.advance(2);
      expect([ticks, ann.told.splice(0)]).toEqual([ticks, ["health 0", "gone: despawned"]]);
    }
    expect(sim.counters.handoffs).toBeGreaterThan(5);
  },
);

test("a despawn shows through a portal", async () => {
  const { sim, join } = forest();
  const [ann, far] = [await join("ann"), await join("moon")];
  ann.me.actions.summon({ x: 4, ticks: 20, hides: false, walks: false });
  await sim.advance(2);
  expect(far.told).toEqual(["health 0", "gone: despawned"]);
});

test("an entity that walks away, logs out or hides as it despawns has only left the view", async () => {
  const { sim, join } = forest();
  const [ann, bob] = [await join("ann"), await join("bob", "hero")];
  ann.me.actions.summon({ x: 50, ticks: 60, hides: false, walks: true });
  ann.me.actions.summon({ x: 4, ticks: 20, hides: true, walks: false });
  await sim.advance(4);
  expect(ann.told).toEqual(["gone: out_of_view", "gone: out_of_view"]);
  ann.close();
  await sim.advance(1);
  expect(bob.told).toEqual(["gone: out_of_view"]);
});

test.each([1, 2])("login and logout pair when a second device takes over, with %i gateways", async (gateways) => {
  const { sim, join, calls } = forest({ gateways });
  await join("ann");
  const second = await join("ann");
  sim.breakConnection(second);
  await sim.advance(2);
  second.close();
  await sim.advance(20);
  expect(calls).toEqual(["login", "logout", "login", "logout"]);
  expect(second.told).not.toContain("bye");
});

test("a second device gets a new character if logout despawns the old one", async () => {
  const { sim, join, calls } = forest({ despawnsAtLogout: true });
  const [first, second] = [await join("ann"), await join("ann")];
  expect([calls, second.status]).toEqual([["login", "logout", "login"], "connected"]);
  expect(sim.entities().map(({ id }) => id === first.me.id)).toEqual([false]);
});
