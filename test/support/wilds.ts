import { compass, defineGame, entity, t, walk } from "marchland";
import type { Client } from "marchland/client";
import { defineSetup, type Me } from "marchland/server";
import { type SimulateOptions, type Simulation, simulate } from "marchland/testing";
import { expect, onTestFinished } from "vitest";
import type { RoomOptions } from "../../src/game/generators.ts";
import type { SpaceOptions } from "../../src/game/places.ts";

const game = defineGame({
  features: { pvp: t.bool() },
  entities: {
    hero: entity({
      player: true,
      state: { ore: t.u32() },
      movement: walk({ speed: 20 }),
      actions: { run: { job: t.u32() }, step: { direction: t.enum(compass) } },
      durable: { grant: { ore: t.u32() } },
    }),
    rock: entity({
      persistent: true,
      state: { ore: t.u32(1), label: t.string(32) },
      messages: { mine: { by: t.ref("hero") } },
      durable: { add: { ore: t.u32() } },
    }),
    wolf: entity({
      state: { home: t.string(32) },
      movement: walk({ speed: 10 }),
      messages: { chase: { x: t.f32() }, kill: {} },
    }),
    caravan: entity({ persistent: true, wakesRooms: true, movement: walk({ speed: 10 }) }),
  },
});

type G = typeof game;
type Hero = Me<{ game: G; space: string; tasks: Record<never, never> }, "hero">;
export type Walker = Client<G>;
export type Rooms = RoomOptions<G>;
export type WildsOptions = SimulateOptions & { readonly space?: SpaceOptions<G> };

function wildWorld(rooms: Rooms, space: SpaceOptions<G> = {}, jobs: readonly ((me: Hero) => void)[] = []) {
  const setup = defineSetup(game, {
    auth: ({ token }) => ({ id: token }),
    spaces: {
      wilds: {
        unit: 32,
        viewRadius: 16,
        queryRadius: 16,
        rooms: { size: 16, grace: 5, biome: () => "grassland", ...rooms },
        ...space,
      },
      inn: {},
    },
  });
  return setup.world({
    entities: [
      setup.entity("hero", {
        actions: { run: (me, { job }) => jobs[job]!(me), step: (me, { direction }) => me.step(direction) },
        messages: {
          grant: (me, { ore }) => {
            me.state.ore += ore;
          },
        },
      }),
      setup.entity("rock", {
        messages: {
          mine: (me, { by }) => {
            if (me.state.ore === 0) return;
            me.send(by, "grant", { ore: 1 });
            if (--me.state.ore === 0) me.despawn();
          },
          add: (me, { ore }) => {
            me.state.ore += ore;
          },
        },
      }),
      setup.entity("wolf", { messages: { chase: (me, { x }) => me.move({ x }), kill: (me) => me.despawn() } }),
      setup.entity("caravan", { start: (me) => me.move({ x: 1 }) }),
    ],
    join: (_, enter) => enter("hero", { at: space.instance ? "inn" : "wilds" }),
  });
}

/** A simulated space of 16 m rooms, four to a region, of which a player keeps nine live. */
export class Wilds {
  readonly sim: Simulation<G>;
  readonly #jobs: ((me: Hero) => void)[] = [];

  constructor(rooms: Rooms, { space, ...options }: WildsOptions = {}) {
    this.sim = simulate(wildWorld(rooms, space, this.#jobs), { workers: 3, ...options });
    const broken = (): unknown[] => this.sim.violations.filter(({ message }) => !message.includes(" s, start-up "));
    onTestFinished(() => expect(broken()).toEqual([]));
  }

  async connect(token = "ann"): Promise<Walker> {
    const client = await this.sim.connect({ token });
    await this.sim.advance(1);
    return client;
  }

  /** Has the player's hero run this as an action, once time passes. */
  order({ me }: Walker, job: (me: Hero) => void): void {
    me.actions.run({ job: this.#jobs.push(job) - 1 });
  }

  /** Runs this as an action of the player's hero, lets its effects settle, and gives what it gave. */
  async run<T>(player: Walker, job: (me: Hero) => T): Promise<T> {
    const results: T[] = [];
    this.order(player, (me) => void results.push(job(me)));
    await this.sim.advance(1.5);
    if (results.length === 0) throw new Error(this.errors.at(-1) ?? "the action never ran");
    return results[0]!;
  }

  goTo(player: Walker, x: number, y: number, z = 0): Promise<void> {
    return this.run(player, (me) => me.travel({ space: "wilds", room: { x, y, z } }));
  }

  /** Goes far away until the rooms here are gone and their regions asleep, and comes back. */
  async goAwayAndBack(player: Walker): Promise<void> {
    const { x, y, z } = player.room!;
    await this.run(player, (me) => me.travel("inn"));
    await this.sim.advance(20);
    expect(this.sim.rooms()).toEqual([]);
    await this.goTo(player, x, y, z);
  }

  get errors(): string[] {
    return this.sim.logs.filter(({ level }) => level === "error").map(({ message }) => message);
  }

  /** The keys of the store's rows, other than those that every world has. */
  get stored(): string[] {
    const keys = Array.from(this.sim.cluster.storage.rows.rows(), ({ key }) => key);
    return keys.filter((key) => !/^(world|members|populated|user\/|entity\/hero|region\/)/.test(key)).sort();
  }

  /** Stops in order, and starts another world on the same store. */
  async restart(rooms: Rooms, options?: WildsOptions): Promise<Wilds> {
    const { workers, storage } = this.sim.cluster;
    for (const worker of workers.keys()) this.sim.drainWorker(worker);
    await this.sim.until(() => workers.every(({ alive }) => !alive), 30);
    const next = new Wilds(rooms, options);
    const rows = Array.from(storage.rows.rows(), ({ key, ...put }) => ({ key, expect: null, put }));
    next.sim.cluster.storage.rows.commit(rows);
    await next.sim.advance(this.sim.time - next.sim.time);
    return next;
  }
}
