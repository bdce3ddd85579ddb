import QuickLRU from "quick-lru";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { type Corner, isTangentAt } from "../../geometry/corners.ts";
import type { Point } from "../../geometry/shapes.ts";
import type { Position } from "../../geometry/spheres.ts";
import { cellAt, cellKey, eachCell } from "../grid/cells.ts";
import type { Obstacles } from "./obstacles.ts";
import { metresBetween, PathTree, type TreeNode } from "./tree.ts";

/** The gap in metres that a path keeps between a disc and a wall. */
const GAP = 0.01;
/** A disc within this many metres of a corner has reached it. */
const REACHED = 1e-3;
const TILE_METRES = 16;
/** A search that has found no way yet goes on to this many times its distance from the goal. */
const GROWTH = 1.25;
const CACHED_GRAPHS = 128;
const CACHED_TREES = 256;
/** A visibility graph is rebuilt once it has cached this many tiles, corners and edges. */
const MAX_CACHE_SIZE = 500_000;
/** A graph that is not small is also rebuilt when less than this share of it is in use. */
const SMALL_CACHE_SIZE = 10_000;
const LEAST_USED_SHARE = 0.25;

interface Node extends Corner {
  /** Caches whether the straight line from each other node to this node is clear. */
  readonly visibleFrom: Map<Node, boolean>;
}

type Stop = TreeNode<Node>;

/**
 * Pathfinding around the walls of one space. Everything that is cached derives from the walls alone, so a result never
 * depends on earlier queries and is the same on every worker.
 */
export class Paths {
  readonly #obstacles: Obstacles;
  readonly #graphs = new QuickLRU<string, VisibilityGraph>({ maxSize: CACHED_GRAPHS });
  #expiredMs = -Infinity;

  constructor(obstacles: Obstacles) {
    this.#obstacles = obstacles;
  }

  /** Returns the waypoints in order, ending with `to`, or undefined if there is no path. */
  find(from: Readonly<Position>, to: Point, radius: number): Point[] | undefined {
    const { rooms } = this.#obstacles;
    const z = rooms ? rooms.centerOf(rooms.cellAt(from)).z : 0;
    const key = `${radius} ${z}`;
    let graph = this.#graphs.get(key);
    if (!graph || graph.cacheSize > MAX_CACHE_SIZE) {
      graph = new VisibilityGraph(this.#obstacles, radius, z);
      this.#graphs.set(key, graph);
    }
    return graph.find(from, to);
  }

  /** Drops the graphs that are mostly about places where no path has been searched for lately. */
  expire(steadyMs: number): void {
    if (steadyMs - this.#expiredMs < TIMES.cacheMs) return;
    this.#expiredMs = steadyMs;
    for (const [key, graph] of [...this.#graphs]) if (graph.expire()) this.#graphs.delete(key);
  }
}

/** The visibility graph for one radius on one level of rooms. It is built lazily. */
class VisibilityGraph {
  cacheSize = 0;
  readonly #obstacles: Obstacles;
  readonly #radius: number;
  readonly #z: number;
  readonly #reach: number;
  readonly #tiles = new Map<number, Node[]>();
  /** The tiles that have had the goal of a search: all of them, and those since the last `expire`. */
  readonly #goalTiles = new Set<number>();
  readonly #recentGoalTiles = new Set<number>();
  readonly #trees = new QuickLRU<string, PathTree<Node>>({ maxSize: CACHED_TREES });

  constructor(obstacles: Obstacles, radius: number, z: number) {
    this.#obstacles = obstacles;
    this.#radius = radius;
    this.#z = z;
    this.#reach = Math.min(LIMITS.pathMetres, LIMITS.pathRooms * (obstacles.rooms?.size ?? Infinity));
  }

  /** Returns whether it should be dropped. Its nodes refer to each other, so a part of it cannot be freed. */
  expire(): boolean {
    const isMostlyUnused = this.#recentGoalTiles.size < this.#goalTiles.size * LEAST_USED_SHARE;
    this.#recentGoalTiles.clear();
    return isMostlyUnused && this.cacheSize > SMALL_CACHE_SIZE;
  }

  find(from: Point, to: Point): Point[] | undefined {
    if (metresBetween(from, to) > this.#reach) return undefined;
    if (this.#arrives(from, to)) return [to];
    const root = this.#rootFor(to);
    const first = this.#firstStop(from, root);
    if (!first) return undefined;
    const path: Point[] = [];
    for (let stop = first; stop.next; stop = stop.next) path.push({ x: stop.x, y: stop.y });
    if (root !== to && !this.#arrives(path.at(-1) ?? from, to)) path.push(root);
    return [...path, to];
  }

  /** The node that begins the shortest way to the root. The tree grows until no node outside it could be better. */
  #firstStop(from: Point, root: Point): Stop | undefined {
    const tree = this.#treeTo(root);
    let best: { stop: Stop; metres: number } | undefined;
    let [seen, wanted] = [0, metresBetween(from, root)];
    for (;;) {
      const reached = tree.growTo(wanted);
      const candidates: { stop: Stop; metres: number }[] = [];
      for (; seen < tree.settled.length; seen++) {
        const stop = tree.settled[seen]!;
        const away = metresBetween(from, stop);
        const metres = away + stop.metres;
        if (away > REACHED && metres < (best?.metres ?? Infinity) && this.#isTangent(stop, from))
          candidates.push({ stop, metres });
      }
      best = candidates.sort((a, b) => a.metres - b.metres).find(({ stop }) => this.#reaches(from, stop)) ?? best;
      if (reached >= (best?.metres ?? Infinity)) return best?.stop;
      wanted = best?.metres ?? reached * GROWTH;
    }
  }

  /** Snaps the goal to a nearby whole-metre point, so that all entities that chase one target share one search. */
  #rootFor(to: Point): Point {
    const [x, y] = [Math.floor(to.x), Math.floor(to.y)];
    const around = [0, 1, 2, 3].map((index) => ({ x: x + (index % 2), y: y + (index >> 1) }));
    const fits = (at: Point): boolean =>
      !this.#obstacles.walls.blocked(at.x, at.y, this.#radius + GAP) &&
      !this.#touchesRoomSide(at) &&
      this.#arrives(at, to);
    return around.find(fits) ?? to;
  }

  #touchesRoomSide({ x, y }: Point): boolean {
    const size = this.#obstacles.rooms?.size;
    return size !== undefined && [x, y].some((at) => Math.abs(at - Math.round(at / size) * size) <= this.#radius + GAP);
  }

  #treeTo(root: Point): PathTree<Node> {
    const [key, tile] = [`${root.x} ${root.y}`, cellAt(root.x, root.y, TILE_METRES)];
    this.#goalTiles.add(tile);
    this.#recentGoalTiles.add(tile);
    const known = this.#trees.get(key);
    if (known) return known;
    const tree = new PathTree(root, this.#nodesNear(root), (from, to) => this.#hasEdge(from, to));
    this.#trees.set(key, tree);
    return tree;
  }

  #nodesNear(root: Point): Node[] {
    const reach = this.#reach;
    const found: { node: Node; metres: number }[] = [];
    const box = { minX: root.x - reach, minY: root.y - reach, maxX: root.x + reach, maxY: root.y + reach };
    eachCell(box, TILE_METRES, (column, row) => {
      for (const node of this.#tile(column, row)) {
        const metres = metresBetween(node, root);
        if (metres <= reach) found.push({ node, metres });
      }
    });
    found.sort((a, b) => a.metres - b.metres);
    return found.slice(0, LIMITS.pathCorners).map(({ node }) => node);
  }

  #tile(column: number, row: number): Node[] {
    let nodes = this.#tiles.get(cellKey(column, row));
    if (nodes) return nodes;
    const [minX, minY] = [column * TILE_METRES, row * TILE_METRES];
    const box = { minX, minY, maxX: minX + TILE_METRES, maxY: minY + TILE_METRES };
    const corners = this.#obstacles.corners(box, this.#z, this.#radius, GAP);
    nodes = corners.map(({ x, y, vertex, normals }) => ({ x, y, vertex, normals, visibleFrom: new Map() }));
    this.#tiles.set(cellKey(column, row), nodes);
    this.cacheSize += 1 + nodes.length;
    return nodes;
  }

  #isTangent({ node, x, y }: Stop, other: Point): boolean {
    return !node || isTangentAt(node, other.x - x, other.y - y, this.#radius + 2 * GAP);
  }

  #hasEdge(from: Stop, to: Stop): boolean {
    if (!this.#isTangent(from, to) || !this.#isTangent(to, from)) return false;
    let clear = to.node?.visibleFrom.get(from.node!);
    if (clear !== undefined) return clear;
    clear = this.#reaches(from, to);
    to.node?.visibleFrom.set(from.node!, clear);
    if (to.node) this.cacheSize++;
    return clear;
  }

  #reaches(from: Point, to: Stop): boolean {
    return to.node ? this.#obstacles.cast(from, to, this.#z, this.#radius) > 1 : this.#arrives(from, to);
  }

  /**
   * A goal may be closer to a wall than the disc can get. Stopping just short of it, with no wall between, counts as
   * arriving.
   */
  #arrives(from: Point, to: Point): boolean {
    const time = this.#obstacles.cast(from, to, this.#z, this.#radius);
    if (time > 1) return true;
    const stop = { x: from.x + (to.x - from.x) * time, y: from.y + (to.y - from.y) * time };
    return metresBetween(stop, to) <= 2 * this.#radius && this.#obstacles.cast(stop, to, this.#z, 0) > 1;
  }
}
