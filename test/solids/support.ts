import { defineGame, entity, fly, projectile, t, walk } from "marchland";
import { defineSetup, type Me } from "marchland/server";
import { type SimulateOptions, simulate } from "marchland/testing";
import type { SpaceOptions } from "../../src/game/places.ts";
import type { Populating } from "../../src/game/setup.ts";

const going = { go: t.list(t.f64()) };

export const game = defineGame({
  entities: {
    hero: entity({ player: true, movement: walk({ speed: 6, blockedBy: ["hero", "gate", "ram", "post", "cart"] }) }),
    gate: entity({
      persistent: true,
      state: { shut: t.bool(true), hidden: t.bool() },
      solid: { size: [1, 5], when: "shut" },
      messages: { toggle: {}, smash: {} },
    }),
    /** Thinner than a step, and longer than a cell. */
    fence: entity({ persistent: true, solid: { size: [0.02, 60] } }),
    ram: entity({ state: going, solid: { size: [0.1, 4] }, movement: walk({ speed: 100 }) }),
    crate: entity({ persistent: true, movement: walk({ speed: 1, blockedBy: ["ram"] }) }),
    post: entity({ radius: 0.5 }),
    hare: entity({ state: going, movement: walk({ speed: 2000, radius: 0.2, blockedBy: ["fence", "hare"] }) }),
    wolf: entity({ state: going, movement: walk({ speed: 8, blockedBy: ["gate", "wolf"] }) }),
    cart: entity({ state: going, movement: walk({ speed: 4, radius: 0.6, blockedBy: ["hero", "gate"] }) }),
    ship: entity({ state: going, movement: fly({ thrust: 200, blockedBy: ["ship"] }) }),
    arrow: entity({ movement: projectile({ speed: 40 }) }),
  },
});

type Yard = { game: typeof game; space: "land"; tasks: Record<never, never> };
type Hero = Me<Yard, "hero">;
type Land = Populating<Yard>;

/** A space of 16 m regions on three workers. `ask` runs code as a tick handler of the first hero. */
export async function openYard(
  land: SpaceOptions<typeof game, "land"> = {},
  options: SimulateOptions = {},
  populate?: (land: Land) => void,
) {
  const setup = defineSetup(game, { spaces: { land: { unit: 16, viewRadius: 30, queryRadius: 20, ...land } } });
  const orders: ((me: Hero) => void)[] = [];
  const hits: { x: number; target: string | null }[] = [];
  const guard = { admits: false };
  let first: string | undefined;
  const entities = [
    setup.entity("hero", {
      tick: (me) => {
        first ??= me.id;
        if (me.id === first) orders.shift()?.(me);
      },
    }),
    setup.entity("gate", {
      visible: ({ state }) => !state.hidden,
      messages: { toggle: ({ state }) => (state.shut = !state.shut), smash: (me) => me.despawn() },
    }),
    ...(["ram", "hare", "cart"] as const).map((type) =>
      setup.entity(type, { start: (me) => me.move({ x: me.state.go[0], y: me.state.go[1] }) }),
    ),
    setup.entity("wolf", {
      tick: (me) => me.state.go.length > 0 && me.chase({ x: me.state.go[0]!, y: me.state.go[1]! }),
    }),
    setup.entity("ship", { start: (me) => me.move({ up: me.state.go[0] }) }),
    setup.entity("arrow", { hit: (_, { x, entity }) => hits.push({ x, target: entity?.id ?? null }) }),
  ];
  const world = setup.world({
    entities,
    populate: { land: (space) => populate?.(space) },
    guards: { shut: () => guard.admits },
    join: (_, enter) => enter("hero", { at: { x: 10, y: 8 } }),
  });
  const sim = simulate(world, { workers: 3, ...options });
  // The client is given no game, so it knows only what the welcome says.
  Object.assign(sim.cluster.rules.world, { game: null });
  const connecting = sim.connect();
  Object.assign(sim.cluster.rules.world, { game });
  const client = await connecting;
  await sim.advance(2);
  async function ask<T>(question: (me: Hero) => T, thenSeconds = 0.3): Promise<T> {
    const answer = new Promise<T>((resolve, reject) =>
      orders.push((me) => {
        try {
          resolve(question(me));
        } catch (error) {
          reject(error);
        }
      }),
    );
    const value = await sim.settle(answer);
    await sim.advance(thenSeconds);
    return value;
  }
  const find = (id: string) => sim.entities().find((each) => each.id === id)!;
  /** Advances tick by tick. */
  async function watch(seconds: number, each: () => void): Promise<void> {
    for (let tick = 0; tick < seconds * 20; tick++) {
      await sim.advance(0.05);
      each();
    }
  }
  return { sim, client, ask, find, watch, hits, guard, hero: () => find(client.me.id) };
}

export const rectangle = (x0: number, y0: number, x1: number, y1: number) => [x0, y0, x1, y0, x1, y1, x0, y1];
export const apart = (a: { x: number; y: number }, b: typeof a) => Math.hypot(a.x - b.x, a.y - b.y);
