import { defineGame, entity, fly, t } from "marchland";
import type { Client } from "marchland/client";
import { defineSetup, type Me } from "marchland/server";
import { type SimulateOptions, type Simulation, simulate } from "marchland/testing";
import { expect, onTestFinished } from "vitest";
import type { SpaceOptions } from "../../src/game/places.ts";

/** Its top speed is 200 m/s. */
export const flight = fly({ thrust: 200, drag: 1, turnRate: Math.PI / 2 });

const gameAt = (tickRate: number) =>
  defineGame({
    tickRate,
    entities: {
      ship: entity({ player: true, state: { lost: t.f64() }, movement: flight, actions: { run: { job: t.u32() } } }),
      shell: entity({ persistent: true, state: { hull: t.u16(1000) }, movement: fly({ thrust: 0, drag: 0 }) }),
      buoy: entity({ state: { paint: t.f64(50) } }),
    },
  });

type G = ReturnType<typeof gameAt>;
type Ship = Me<{ game: G; space: string; tasks: Record<never, never> }, "ship">;
export type Pilot = Client<G>;

/** A simulated space of three dimensions, in which a test can run code as a ship's handler. Ships begin at the origin. */
export class Hangar {
  readonly sim: Simulation<G>;
  readonly #jobs: ((me: Ship) => void)[] = [];

  constructor(sky: SpaceOptions<G>, { tickRate = 20, ...options }: SimulateOptions & { tickRate?: number } = {}) {
    const setup = defineSetup(gameAt(tickRate), { spaces: { sky: { dimensions: 3, ...sky }, dock: {} } });
    const world = setup.world({
      entities: [
        setup.entity("ship", {
          actions: { run: (me, { job }) => this.#jobs[job]!(me) },
          hurt: (me, { amount }) => {
            me.state.lost += amount;
          },
        }),
        setup.entity("shell", { hurt: "hull" }),
        setup.entity("buoy", { hurt: "paint" }),
      ],
      guards: { nobody: () => false },
      join: (_, enter) => enter("ship", { at: "sky" }),
    });
    this.sim = simulate(world, { workers: 3, ...options });
    onTestFinished(() => expect([this.sim.violations, this.sim.counters.handler_errors]).toEqual([[], 0]));
  }

  /** Runs this as an action of the pilot's ship, lets half a second pass, and gives what it gave. */
  async run<T>({ me }: Pilot, job: (me: Ship) => T): Promise<T> {
    const results: T[] = [];
    me.actions.run({ job: this.#jobs.push((ship) => void results.push(job(ship))) - 1 });
    await this.sim.until(() => results.length > 0);
    await this.sim.advance(0.5);
    return results[0]!;
  }
}

export function distance(a: { x: number; y: number; z: number }, [x, y, z]: readonly number[] = [0, 0, 0]): number {
  return Math.hypot(a.x - x!, a.y - y!, a.z - z!);
}
