import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { defineGame, entity, projectile, t, walk } from "marchland";
import { defineSetup, type Me } from "marchland/server";
import { type SimulateOptions, type Simulation, simulate } from "marchland/testing";
import type { SpaceOptions } from "../../src/game/places.ts";
import { scratchFolder } from "./scratch.ts";

export const game = defineGame({
  entities: {
    hero: entity({ player: true, movement: walk({ speed: 5 }) }),
    post: entity({ radius: 0.5 }),
    boulder: entity({ radius: 2 }),
    ghost: entity({}),
    wolf: entity({ movement: walk({ speed: 12 }), state: { goal: t.list(t.f64()) }, messages: { die: {} } }),
    hare: entity({ movement: walk({ speed: 60, radius: 0.3 }), state: { goal: t.list(t.f64()) } }),
    arrow: entity({ movement: projectile({ speed: 40, range: 150 }) }),
    spear: entity({ persistent: true, movement: projectile({ speed: 40, range: 150, radius: 0.1 }) }),
    stone: entity({ movement: projectile({ speed: 20, gravity: 10 }) }),
  },
});

type Hero = Me<{ game: typeof game; space: "land"; tasks: Record<never, never> }, "hero">;
type Land = SpaceOptions<typeof game, "land">;

/** A Tiled map of 64 m by 64 m with thin walls, each given as x, y, x, y, … in metres. */
export function mapWith(...walls: number[][]): string {
  const objects = walls.map((points, id) => ({
    ...{ id: id + 1, x: 0, y: 0, properties: [{ name: "collides", type: "bool", value: true }] },
    polyline: points.flatMap((x, i) => (i % 2 === 0 ? { x: x * 32, y: points[i + 1]! * 32 } : [])),
  }));
  const size = { width: 64, height: 64, tilewidth: 32, tileheight: 32 };
  const layers = [{ type: "objectgroup", name: "walls", objects }];
  const file = join(scratchFolder(), "land.tmj");
  writeFileSync(file, JSON.stringify({ type: "map", orientation: "orthogonal", ...size, tilesets: [], layers }));
  return file;
}

/** A space of 16 m regions, with one hero who does as the test says. */
export class Range {
  readonly sim: Simulation<typeof game>;
  readonly hits: { id: string; x: number; y: number; z: number; distance: number; target: string | null }[] = [];
  readonly #orders: ((me: Hero) => void)[] = [];

  constructor(land: Land = {}, options: SimulateOptions = {}) {
    const setup = defineSetup(game, { spaces: { land: { unit: 16, viewRadius: 48, queryRadius: 20, ...land } } });
    const shots = (["arrow", "spear", "stone"] as const).map((type) =>
      setup.entity(type, {
        hit: ({ id }, { entity, ...at }) => this.hits.push({ id, ...at, target: entity?.id ?? null }),
      }),
    );
    const entities = [
      ...shots,
      setup.entity("hero", { tick: (me) => this.#orders.shift()?.(me) }),
      setup.entity("wolf", {
        tick: (me) => me.state.goal.length > 0 && me.chase({ x: me.state.goal[0]!, y: me.state.goal[1]! }),
        messages: { die: (me) => me.despawn() },
      }),
      setup.entity("hare", { start: (me) => me.move({ x: me.state.goal[0], y: me.state.goal[1] }) }),
    ];
    const world = setup.world({ entities, join: (_, enter) => enter("hero", { at: { x: 4, y: 4 } }) });
    this.sim = simulate(world, { workers: 3, ...options });
  }

  /** Wakes the regions around, and gives them time to spread over the workers. */
  async open(): Promise<this> {
    await this.sim.connect();
    await this.sim.advance(3);
    return this;
  }

  /** Runs this as the hero's next tick handler. */
  async ask<T>(question: (me: Hero) => T): Promise<T> {
    let answer: (() => T) | undefined;
    this.#orders.push((me) => {
      try {
        const value = question(me);
        answer = () => value;
      } catch (error) {
        answer = () => {
          throw error;
        };
      }
    });
    await this.sim.until(() => answer);
    return answer!();
  }
}
