import type { Scope } from "../../game/handlers/scope.ts";
import type { SpawnerOptions, ZoneOptions } from "../../game/places.ts";
import type { EntityHandlers, Guest, Setup } from "../../game/setup.ts";
import type { Point } from "../../geometry/shapes.ts";
import type { Position } from "../../geometry/spheres.ts";
import type { game } from "./game.ts";

/** By space. Each zone spans a corner, and the vault's is in every instance. */
export const KENNELS = {
  market: [{ zone: "west", type: "hound", count: 3, respawn: 1 }],
  mine: [{ zone: "lair", type: "hound", count: 2 }],
  vault: [{ zone: "hoard", type: "hound", count: 1, respawn: 0.5 }],
} as const satisfies Record<string, readonly SpawnerOptions<typeof game>[]>;

export const LAIR: ZoneOptions<typeof game> = {
  name: "lair",
  class: "watched",
  shape: { kind: "circle", x: 0, y: 0, radius: 6 },
};

/** What hounds and bolts have done. This lies outside the world, so a crash does not roll it back. */
export interface HuntLog {
  readonly shots: Map<string, { readonly by: string; readonly space: string }>;
  readonly starts: Map<string, Point>;
  readonly hits: (Point & { readonly bolt: string; readonly target: string | null; readonly distance: number })[];
  readonly paths: { readonly from: Position; readonly to: Point; readonly path: Point[] | undefined }[];
}

/** Hounds chase heroes round the walls of the mine, and shoot at whatever they can see. A bolt kills a hound. */
export function hunters<Space extends string, T extends Scope["tasks"]>(
  setup: Setup<{ game: typeof game; space: Space; tasks: T }, Guest>,
  log: HuntLog,
): EntityHandlers[] {
  const hound = setup.entity("hound", {
    start: (me) => me.after(me.random(), "bay"),
    tick: (me) => {
      const prey = me.nearest("hero", 8);
      if (prey) me.chase(prey);
    },
    timers: {
      bay: (me) => {
        me.after(0.5 + me.random(), "bay");
        const from = { x: me.x, y: me.y, z: me.z };
        const to = { x: me.x + me.random() * 16 - 8, y: me.y + me.random() * 16 - 8 };
        if (me.space.name === "mine") log.paths.push({ from, to, path: me.pathTo(to) });
        me.chase(to);
        const mark = me.nearest("hound", 7) ?? me.nearest("hero", 7);
        const aim = mark && me.ray(mark, { types: [], radius: 0.1 }) === undefined ? mark : to;
        const heading = Math.atan2(aim.y - me.y, aim.x - me.x) + me.random() - 0.5;
        // From half a metre to more than a region in a tick.
        const speed = 10 * 50 ** me.random();
        const bolt = me.spawn("bolt", { velocity: [speed * Math.cos(heading), speed * Math.sin(heading), 0] });
        log.shots.set(bolt, { by: me.id, space: me.space.name });
      },
    },
    messages: { wound: (me) => me.despawn() },
  });

  const bolt = setup.entity("bolt", {
    hits: ["hound", "mule"],
    // A bolt begins beside its shooter, if that touches a wall or hangs over the edge of the map.
    start: (me) => void log.starts.set(me.id, { x: me.x, y: me.y }),
    hit: (me, { x, y, distance, entity }) => {
      log.hits.push({ bolt: me.id, target: entity?.id ?? null, x, y, distance });
      if (entity?.type === "hound") me.send(entity.id, "wound");
    },
  });
  return [hound, bolt];
}
