import QuickLRU from "quick-lru";
import { LIMITS } from "../../base/limits.ts";
import { isInBox } from "../../geometry/oriented-box.ts";
import type { Point } from "../../geometry/shapes.ts";
import { Sweep } from "../../geometry/sweep.ts";
import { Walls } from "../../geometry/walls.ts";
import { Obstacles } from "../../space/paths/obstacles.ts";
import { Paths } from "../../space/paths/paths.ts";
import { metresBetween } from "../../space/paths/tree.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";
import type { Blockers } from "./blockers.ts";

const CACHED_LAYOUTS = 8;
/** Goals in one tile of this size have the same solids around them, so their chasers share a search. */
const TILE_METRES = 16;

const sweep = new Sweep();

/** Paths around solids. The space's own caches derive from its walls alone, so each layout of solids has its own. */
export class Detours {
  readonly #region: Region;
  readonly #blockers: Blockers;
  readonly #layouts = new QuickLRU<string, { readonly walls: Walls; readonly paths: Paths }>({
    maxSize: CACHED_LAYOUTS,
  });

  constructor(region: Region, blockers: Blockers) {
    this.#region = region;
    this.#blockers = blockers;
  }

  /** Takes the shortest path around the walls, and returns it unless a solid that blocks the entity is in its way. */
  around(entity: RegionEntity, path: Point[]): Point[] | undefined {
    const { body, type } = entity;
    const types = this.#blockers.solidsFor[type.index]!;
    if (types.length === 0) return path;
    const to = path.at(-1)!;
    const middle = (value: number): number => (Math.floor(value / TILE_METRES) + 0.5) * TILE_METRES;
    const centre = { x: middle(to.x), y: middle(to.y), z: body.z };
    const boxes = this.#blockers
      .boxesNear(types, centre, LIMITS.pathMetres + TILE_METRES, entity)
      .filter((box) => !isInBox(box, body));
    const isClear = (end: Point, index: number): boolean => {
      const start = path[index - 1] ?? body;
      const metres = metresBetween(start, end) + type.radius;
      const near = boxes.filter((box) => metresBetween(start, box) < metres + box.halfX + box.halfY);
      return sweep.cast(start, end.x - start.x, end.y - start.y, type.radius, near) === 1;
    };
    if (path.every(isClear)) return path;

    const { walls, rooms } = this.#region.space;
    boxes.sort((a, b) => (a.mirror.id < b.mirror.id ? -1 : 1));
    const key = boxes.map(({ x, y, heading, mirror }) => `${mirror.type.index} ${x} ${y} ${heading}`).join();
    let layout = this.#layouts.get(key);
    if (layout?.walls !== walls) {
      layout = { walls, paths: new Paths(new Obstacles(new Walls(boxes, null, undefined, walls), rooms)) };
      this.#layouts.set(key, layout);
    }
    return layout.paths.find(body, to, type.radius);
  }
}
