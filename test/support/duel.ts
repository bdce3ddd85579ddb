import { defineGame, entity, projectile, request, t, walk } from "marchland";
import type { Client } from "marchland/client";
import { defineSetup, type Me } from "marchland/server";
import { type SimulateOptions, type Simulation, simulate } from "marchland/testing";
import type { SpaceOptions } from "../../src/game/places.ts";

const point = { x: t.f64(), y: t.f64() };

export const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      movement: walk({ speed: 5 }),
      actions: { fire: point, leap: point, die: {}, wait: {} },
      requests: { aim: request(point, { hit: t.bool() }) },
    }),
    crate: entity({}),
    bullet: entity({ movement: projectile({ speed: 30, range: 30 }) }),
  },
});

export type Hero = Me<{ game: typeof game; space: "land"; tasks: Record<never, never> }, "hero">;
export type Duellist = Client<typeof game>;
type Point = { x: number; y: number };

export const FAR_AWAY = { roundTripMs: 150, jitterMs: 20, workers: 3 };

/** A space of 16 m regions, whose heroes begin where their names say, and whose `fire` does as the test says. */
export class Duel {
  readonly sim: Simulation<typeof game>;
  /** What each `fire` has given or thrown. */
  readonly results: unknown[] = [];
  readonly bulletHits: (string | null)[] = [];
  onFire = (me: Hero, at: Point): unknown => me.ray(at)?.entity?.id ?? null;
  onTick = (_: Hero): void => {};
  /** Runs before each drawn frame. */
  onFrame = (): void => {};
  readonly #clients: Duellist[] = [];

  constructor(options: SimulateOptions = FAR_AWAY, land: SpaceOptions<typeof game, "land"> = {}) {
    const setup = defineSetup(game, { spaces: { land: { unit: 16, viewRadius: 24, queryRadius: 20, ...land } } });
    const hero = setup.entity("hero", {
      tick: (me) => this.onTick(me),
      actions: {
        fire: (me, at) => {
          try {
            this.results.push(this.onFire(me, at));
          } catch (error) {
            this.results.push(error);
          }
        },
        leap: (me, at) => me.travel(at),
        die: (me) => me.despawn(),
      },
      requests: { aim: (me, at) => ({ hit: Boolean(me.ray(at)?.entity) }) },
    });
    const bullet = setup.entity("bullet", { hit: (_, { entity }) => this.bulletHits.push(entity?.id ?? null) });
    const world = setup.world({
      entities: [hero, bullet],
      join: ({ name }, enter) => {
        const [x, y] = name.split(" ").map(Number);
        return enter("hero", { at: { x: x!, y: y! } });
      },
    });
    this.sim = simulate(world, options);
  }

  async join(x: number, y: number): Promise<Duellist> {
    this.#clients.push(await this.sim.connect({ name: `${x} ${y}` }));
    return this.#clients.at(-1)!;
  }

  /** Lets time pass, and draws 60 frames a second. */
  async draw(seconds: number): Promise<void> {
    for (let frame = 0; frame < seconds * 60; frame++) {
      await this.sim.advance(1 / 60);
      this.onFrame();
      for (const client of this.#clients) client.update();
    }
  }

  /** Makes a player run to and fro along y, within about 3 m of `middle`. */
  strafe({ me }: Duellist, middle: number): void {
    me.move({ y: 1 });
    this.onFrame = () => Math.abs(me.y - middle) > 3 && me.move({ y: Math.sign(middle - me.y) });
  }

  /** As its worker has it. */
  onServer({ me }: Duellist) {
    return this.sim.entities("hero").find(({ id }) => id === me.id);
  }
}

/** Fires at a point this far to the side of where the shooter draws the target. */
export function fireAt(shooter: Duellist, target: Duellist, asideMetres = 0): void {
  const { x, y } = shooter.entities.get(target.me.id)!;
  const across = Math.atan2(y - shooter.me.y, x - shooter.me.x) + Math.PI / 2;
  shooter.me.actions.fire({ x: x + asideMetres * Math.cos(across), y: y + asideMetres * Math.sin(across) });
}
