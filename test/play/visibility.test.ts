import { inspect } from "node:util";
import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { seededRandom } from "../../src/base/random.ts";
import { FLAG } from "../../src/feed/table.ts";
import { FrameWriter } from "../../src/gateway/snapshot/frame-writer.ts";

const KEY = "the key to the arena's window";
const state = { mode: t.u8(), team: t.u8(), health: t.u8(), friends: t.list(t.u8()) };
const changes = { field: t.enum(["mode", "team", "health", "friends", "lantern"]), value: t.u8() };
const game = defineGame({
  entities: {
    spy: entity({
      player: true,
      state: { ...state, lantern: t.u8().private() },
      movement: walk({ speed: 8 }),
      actions: { set: changes, jump: { x: t.u8(), y: t.u8() }, drop: { mode: t.u8() } },
    }),
    trap: entity({ state, timers: { rearm: {}, vanish: {} } }),
  },
});

type State = { mode: number; team: number; health: number; friends: readonly number[] };
type It = { id: string; type: string; state: State; distance: number };
type Viewer = { id: string; type: string; state: State & { lantern: number } } | null;
type Rule = (it: It, viewer: Viewer) => boolean;

const teams = new WeakMap<object, number>();
/** An entity's `mode` chooses one of these, so what the rule reads keeps changing. */
const RULES: Rule[] = [
  () => true,
  () => false,
  (it) => it.state.health % 2 === 0,
  (_, viewer) => viewer !== null,
  (it, viewer) => viewer?.state.team === it.state.team,
  (it, viewer) => it.state.health > 1 && it.state.friends.includes(viewer?.state.health ?? 0),
  (it, viewer) => it.distance < 5 * (viewer?.state.lantern ?? 1),
  ({ distance }) => distance > 12,
  (it, viewer) => it.id < (viewer?.id ?? ""),
  (it, viewer) => JSON.stringify({ ...it.state, ...viewer?.state }).includes('"team":1'),
  (it, viewer) => it.state.friends[viewer!.state.team]!.toFixed() === "1",
  (_, viewer) => {
    try {
      return viewer!.state.lantern > 1;
    } catch {
      return true;
    }
  },
  (it, viewer) => {
    if (viewer && !teams.has(viewer)) teams.set(viewer, viewer.state.team);
    return viewer !== null && teams.get(viewer) !== it.state.team;
  },
];
const rule: Rule = (it, viewer) => RULES[it.state.mode]!(it, viewer);

function afresh(it: It, viewer: Viewer): boolean {
  try {
    return rule(it, viewer);
  } catch {
    return false;
  }
}

/** An arena of nine regions that is wholly in view: from inside, through a portal, and through another world's portal. */
function arena(visible: Rule, { seed = 1, viewLimit = 400 } = {}) {
  const sizes = { unit: 8, viewRadius: 60, queryRadius: 4, viewLimit };
  const bounds = { minX: 0, minY: 0, maxX: 24, maxY: 24 };
  const window = { name: "window", x: 12, y: 12, radius: 20 };
  const setup = defineSetup(game, {
    auth: ({ token }) => ({ id: token }),
    spaces: {
      arena: { ...sizes, bounds, markers: [{ name: "mid", x: 12, y: 12 }], portalKeys: [{ key: KEY, marker: "mid" }] },
      gallery: { ...sizes, bounds, portals: [{ ...window, to: "arena#mid" }] },
      abroad: { ...sizes, bounds, portals: [{ ...window, to: "http://world.test/", key: KEY }] },
    },
  });
  const spy = setup.entity("spy", {
    visible,
    actions: {
      set: (me, { field, value }) => {
        if (field !== "friends") me.state[field] = value;
        else me.state.friends = [...me.state.friends.slice(-2), value];
      },
      jump: (me, place) => me.travel(place),
      drop: (me, { mode }) => me.spawn("trap", { state: { mode, team: me.state.team } }),
    },
  });
  const trap = setup.entity("trap", {
    visible,
    start: (me) => void [me.after(0.5, "rearm"), me.after(1, "vanish")],
    timers: { rearm: (me) => me.state.health++, vanish: (me) => me.despawn() },
  });
  const world = setup.world({
    entities: [spy, trap],
    join: ({ id }, enter) => enter("spy", { at: { space: id.split(" ")[0] as "arena", x: 7, y: 7 } }),
  });
  return simulate(world, { seed, workers: 3, gateways: 2 });
}

/** After each frame is written, compares the viewer's list with what the rule says afresh about each entity. */
function checkEveryFrame(viewLimit: number) {
  const result = { faults: [] as string[], shown: 0, hidden: 0, spectators: 0, images: 0 };
  const { write } = FrameWriter.prototype;
  const spy = vi.spyOn(FrameWriter.prototype, "write");
  onTestFinished(() => spy.mockRestore());
  spy.mockImplementation(function (this: FrameWriter, out, round, own, isTurn) {
    write.call(this, out, round, own, isTurn);
    const { mirrors, flags } = round.table;
    const { rows, visibility, portals } = this.interestSet;
    const { player } = visibility;
    const viewer = player && ({ id: player.id, type: player.type.name, state: player.fields.state } as Viewer);
    const space = player ? mirrors[own]?.space : "arena";
    if (!player) result.spectators++;
    for (const mirror of mirrors) {
      if (!mirror || mirror.row === own || flags[mirror.row]! & FLAG.gone) continue;
      const it = { id: mirror.id, type: mirror.type.name, state: mirror.state as State };
      // A change of distance may take four ticks, in which a teleport can lead anywhere.
      const [near, far] = [0, 99].map((distance) => afresh({ ...it, distance }, viewer));
      const middle = afresh({ ...it, distance: 13 }, viewer);
      if (near !== far || near !== middle) continue;
      const isListed = rows.includes(mirror.row);
      const isDue = mirror.space === space && (mirror.portal === null || portals.length > 0) && viewLimit > 100;
      if (isListed ? !near : near && isDue) {
        result.faults.push(`${player?.id} ${isListed ? "sees" : "misses"} ${inspect(it)} in tick ${round.tick}`);
      }
      result[isListed ? "shown" : "hidden"]++;
      if (isListed && mirror.portal !== null) result.images++;
    }
    if (player && rows.length > viewLimit) result.faults.push(`${player.id} sees ${rows.length} entities`);
  });
  return result;
}

test.each([
  { seed: 1, viewLimit: 400 },
  { seed: 2, viewLimit: 400 },
  { seed: 3, viewLimit: 400 },
  { seed: 4, viewLimit: 3 },
])("every frame shows what the rule would say afresh: %o", async ({ seed, viewLimit }) => {
  const random = seededRandom(seed);
  const below = (limit: number): number => Math.floor(random() * limit);
  const sim = arena(rule, { seed, viewLimit });
  const checked = checkEveryFrame(viewLimit);
  const clients = [];
  for (const [index, space] of [...Array(9).fill("arena"), "gallery", "gallery", "abroad"].entries()) {
    clients.push(await sim.connect({ token: `${space} ${index}` }));
  }
  for (let tick = 0; tick < 200; tick++) {
    for (const client of clients) {
      const { me } = client;
      const dice = below(60);
      if (dice < 3) me.actions.set({ field: "mode", value: below(RULES.length) });
      else if (dice < 11)
        me.actions.set({ field: (["team", "health", "friends", "lantern"] as const)[dice % 4]!, value: below(4) });
      else if (dice < 16) me.move({ x: random() - 0.5, y: random() - 0.5 });
      else if (dice === 16) me.actions.jump({ x: 1 + below(22), y: 1 + below(22) });
      else if (dice === 17) me.actions.drop({ mode: below(RULES.length) });
      if (seed % 2 === 0) client.update();
    }
    await sim.advance(0.05);
  }
  expect(checked.faults.slice(0, 3)).toEqual([]);
  expect(Math.min(checked.shown, checked.hidden, checked.spectators, checked.images)).toBeGreaterThan(200);
  expect(sim.counters.handoffs).toBeGreaterThan(20);

  // With everybody at rest, the distances are certain too, and the clients are compared with the workers.
  for (const { me } of clients) me.move({ x: 0, y: 0 });
  await sim.advance(2);
  const spies = sim.entities("spy");
  for (const client of clients.slice(0, 9)) {
    const viewer = spies.find(({ id }) => id === client.me.id)!;
    const due = spies
      .filter((other) => other.space === "arena" && other !== viewer)
      .filter((other) => afresh({ ...other, distance: Math.hypot(other.x - viewer.x, other.y - viewer.y) }, viewer))
      .map(({ id }) => id);
    const seen = [...client.entities.keys()].filter((id) => id !== viewer.id);
    expect(due).toEqual(expect.arrayContaining(seen));
    expect(seen).toHaveLength(Math.min(due.length, viewLimit));
  }
  expect(sim.violations).toEqual([]);
});

test("a rule is asked again only when something that it read has changed", async () => {
  const asked = new Set<string>();
  const sim = arena((it, viewer) => {
    asked.add(it.id);
    return rule(it, viewer);
  });
  const [ann, bob] = [await sim.connect({ token: "arena ann" }), await sim.connect({ token: "arena bob" })];
  const asksAfter = async (change: () => void): Promise<boolean> => {
    asked.clear();
    change();
    await sim.advance(1);
    expect(asked.has(bob.me.id)).toBe(false);
    return asked.has(ann.me.id);
  };
  const set = (client: typeof ann, field: "mode" | "team" | "health" | "lantern", value: number) =>
    asksAfter(() => client.me.actions.set({ field, value }));
  const step = (x: number) => asksAfter(() => bob.me.actions.jump({ x, y: 5 }));
  await sim.advance(1);

  expect([await set(ann, "health", 1), await set(bob, "team", 1), await step(1)]).toEqual([false, false, false]);
  expect(await set(ann, "mode", 4)).toBe(true);
  expect([await set(ann, "health", 2), await set(bob, "lantern", 1), await step(2)]).toEqual([false, false, false]);
  expect([await set(ann, "team", 2), await set(bob, "team", 2)]).toEqual([true, true]);
  expect(await set(ann, "mode", 6)).toBe(true);
  expect([await asksAfter(() => {}), await set(ann, "team", 3)]).toEqual([false, false]);
  expect([await set(bob, "lantern", 2), await step(3)]).toEqual([true, true]);
});

test("a rule can print its arguments, and cannot change them", async () => {
  const printed: string[] = [];
  const sim = arena((it, viewer) => {
    printed.push(inspect([it, viewer], { depth: 4, breakLength: Infinity, compact: true }));
    it.state.team = 1;
    return true;
  });
  const [ann] = [await sim.connect({ token: "arena ann" }), await sim.connect({ token: "arena bob" })];
  await sim.advance(1);
  expect(printed.at(-1)).toMatch(/type: 'spy', state: { mode: 0, .* distance: 0 }, .* lantern: 0/);
  expect([ann.entities.size, sim.counters.handler_errors > 0]).toEqual([1, true]);
});
