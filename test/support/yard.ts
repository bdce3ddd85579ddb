import { defineGame, entity, t, walk } from "marchland";
import { defineSetup, type Me } from "marchland/server";
import { type SimulateOptions, type Simulation, simulate } from "marchland/testing";
import { expect, onTestFinished } from "vitest";
import type { Client } from "../../src/client/index.ts";
import type { SpaceOptions, ZoneOptions } from "../../src/game/places.ts";
import type { Guest, WorldOptions } from "../../src/game/setup.ts";
import type { Shape } from "../../src/geometry/shapes.ts";
import type { Properties } from "../../src/space/map.ts";

export const game = defineGame({
  features: { pvp: t.bool(), toll: t.u8(1) },
  entities: {
    hero: entity({
      player: true,
      state: {
        name: t.string(24),
        gold: t.u32(7).private(),
        party: t.string(16, "red").server(),
        diary: t.list(t.string(80), 1000).private(),
      },
      movement: walk({ speed: 10 }),
      actions: { run: { job: t.u32() } },
    }),
    bullet: entity({ movement: walk({ speed: 1000 }) }),
    wolf: entity({ movement: walk({ speed: 10 }) }),
    cart: entity({ persistent: true, movement: walk({ speed: 20 }), messages: { smash: {} } }),
    chest: entity({ persistent: true, messages: { smash: {} } }),
  },
});

type G = typeof game;
type Scope = { game: G; space: string; tasks: Record<never, never> };
export type Hero = Me<Scope, "hero">;
export type Player = Client<G>;
export type Spaces = Record<string, SpaceOptions<G>>;
export type YardOptions = Partial<WorldOptions<Scope, Pick<Guest, "id">>> & {
  readonly sim?: SimulateOptions;
  readonly refused?: (me: Hero) => void;
};

export function box(minX: number, maxX: number, minY = 0, maxY = 16): Shape {
  return { kind: "polygon", points: [minX, minY, maxX, minY, maxX, maxY, minX, maxY] };
}

/** A zone whose enters and leaves go into the diary. */
export function noted(name: string, shape: Shape, properties: Properties = {}): ZoneOptions<G> {
  return { name, shape, properties: { onEnter: "note", onLeave: "note", ...properties } };
}

/**
 * A simulated world with regions of 16 m, in which a test can run code as a hero's handler. Heroes begin at (2, 8) of
 * `land`, and a token is a name. The test fails if a guarantee is broken.
 */
export class Yard {
  readonly sim: Simulation<G>;
  /** What the trigger `note` has seen, of every type. A hero's diary has only the history that survives. */
  readonly seen: string[] = [];
  readonly #jobs: ((me: Hero) => void)[] = [];

  constructor(spaces: Spaces, { sim, triggers, refused, ...options }: YardOptions = {}) {
    const setup = defineSetup(game, {
      auth: ({ token }) => ({ id: token }),
      spaces: Object.fromEntries(
        Object.entries(spaces).map(([name, space]) => [name, { unit: 16, viewRadius: 20, queryRadius: 8, ...space }]),
      ),
    });
    const note = (who: Hero | Me<Scope, "wolf" | "bullet">, text: string): void => {
      this.seen.push(`${who.type} ${text}`);
      if (who.type === "hero") who.state.diary.push(text);
    };
    const world = setup.world({
      entities: [
        setup.entity("hero", {
          actions: { run: (me, { job }) => this.#jobs[job]!(me) },
          refused: (me, { reason, space, zone, region }) => {
            note(me, `refused ${reason} ${space} ${region ?? zone}`);
            refused?.(me);
          },
        }),
        setup.entity("bullet", { start: (me) => me.move({ x: 1 }) }),
        setup.entity("wolf", { start: (me) => me.move({ x: 1 }) }),
        setup.entity("cart", { messages: { smash: (me) => me.despawn() } }),
        setup.entity("chest", { messages: { smash: (me) => me.despawn() } }),
      ],
      join: ({ id }, enter) => enter("hero", { at: { space: "land", x: 2, y: 8 }, state: { name: id } }),
      triggers: {
        note: {
          enter: (who, zone, reason) => note(who, `enter ${zone.name} ${reason}`),
          leave: (who, zone, reason) => note(who, `leave ${zone.name} ${reason}`),
        },
        beasts: setup.trigger(["wolf", "bullet"], {
          enter: (who, zone, reason) => note(who, `enter ${zone.name} ${reason}`),
          leave: (who, zone, reason) => note(who, `leave ${zone.name} ${reason}`),
        }),
        ...triggers,
      },
      ...options,
    });
    this.sim = simulate(world, { workers: 3, ...sim });
    // An upgrade rewrites rows while no worker runs, which the audit of a running world does not allow for.
    const broken = (): unknown[] => this.sim.violations.filter(({ message }) => !message.includes(" s, start-up "));
    onTestFinished(() => expect(broken()).toEqual([]));
  }

  connect(token = "ann"): Promise<Player> {
    return this.sim.connect({ token });
  }

  async connectAll(count: number): Promise<Player[]> {
    const players: Player[] = [];
    while (players.length < count) players.push(await this.connect(`p${players.length}`));
    return players;
  }

  /** Has the player's hero run this as an action, once time passes. */
  order({ me }: Player, job: (me: Hero) => void): void {
    me.actions.run({ job: this.#jobs.push(job) - 1 });
  }

  /** Runs this as an action of the player's hero, lets its effects settle, and gives what it gave. */
  async run<T>(player: Player, job: (me: Hero) => T): Promise<T> {
    const results: T[] = [];
    this.order(player, (me) => void results.push(job(me)));
    await this.sim.advance(1.5);
    if (results.length === 0) throw new Error(this.errors.at(-1) ?? "the action never ran");
    return results[0]!;
  }

  /** Walks along x until it is past `x` or the player is in another space, and stops within a metre or two. */
  async walk(player: Player, x: number): Promise<void> {
    const { me, space } = player;
    const way = Math.sign(x - me.latest.x);
    me.move({ x: way, y: 0 });
    await this.sim.until(() => (me.latest.x - x) * way >= 0 || player.space.name !== space.name, 30);
    me.move({ x: 0, y: 0 });
    await this.sim.advance(1);
  }

  /** Walks along x for a time, whatever is in the way. */
  async push(players: readonly Player[], way: 1 | -1, seconds: number): Promise<void> {
    for (const { me } of players) me.move({ x: way, y: 0 });
    await this.sim.advance(seconds);
    for (const { me } of players) me.move({ x: 0, y: 0 });
    await this.sim.advance(1);
  }

  async logOut(player: Player): Promise<void> {
    player.close();
    await this.sim.advance(2);
  }

  get errors(): string[] {
    return this.sim.logs.filter(({ level }) => level === "error").map(({ message }) => message);
  }

  get warnings(): string[] {
    return this.sim.logs.filter(({ level }) => level === "warn").map(({ message }) => message);
  }

  /** The keys of the store's rows that mention this text. */
  rowsAbout(text: string): string[] {
    const rows = [...this.sim.cluster.storage.rows.rows()];
    return rows.filter((row) => row.key !== "world" && JSON.stringify(row).includes(text)).map(({ key }) => key);
  }

  /** Stops in order, and starts another world on the same store. */
  async restart(spaces: Spaces, options?: YardOptions): Promise<Yard> {
    const { workers, storage } = this.sim.cluster;
    for (const worker of workers.keys()) this.sim.drainWorker(worker);
    await this.sim.until(() => workers.every(({ alive }) => !alive), 30);
    const next = new Yard(spaces, options);
    next.sim.cluster.storage.rows.commit(
      Array.from(storage.rows.rows(), ({ key, ...put }) => ({ key, expect: null, put })),
    );
    await next.sim.advance(this.sim.time - next.sim.time);
    return next;
  }
}
