import { InputError } from "../../base/errors.ts";
import type { Point } from "../../geometry/shapes.ts";
import { scaleOf } from "../../space/movement/motion.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";
import { checkPoint } from "./near.ts";

/** Nearer than this, a walker stands still, in place of twitching after what rounding has left. */
const THERE_METRES = 1e-4;

export function pathTo({ space, solids }: Region, entity: RegionEntity, to: Point): Point[] | undefined {
  const path = space.paths.find(entity.body, checkPoint(to), entity.type.radius);
  return path && solids ? solids.detours.around(entity, path) : path;
}

/** The intent that takes a walker one step along its path, or straight at the point if it has none. */
export function planChase(region: Region, entity: RegionEntity, to: Point): { input: Point; found: boolean } {
  const { body, type } = entity;
  const recipe = type.movement?.recipe;
  if (recipe?.kind !== "walk")
    throw new InputError(`${type.name} does not walk, so it cannot chase: steer it by me.pathTo`);
  const path = pathTo(region, entity, to);
  const next = path?.[0] ?? to;
  const [x, y] = [next.x - body.x, next.y - body.y];
  const metres = Math.hypot(x, y);
  // It stops on a corner. If it stepped past, it could miss a narrow door for ever.
  const speed = recipe.speed * scaleOf(entity, recipe.speedScale);
  const scale = metres < THERE_METRES ? 0 : 1 / Math.max(metres, speed * region.stepContext.dt);
  return { input: { x: x * scale, y: y * scale }, found: path !== undefined };
}
