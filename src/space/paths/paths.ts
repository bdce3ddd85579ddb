import QuickLRU from "quick-lru";
import { LIMITS } from "../../base/limits.ts";
import { type Corner, isTangentAt } from "../../geometry/corners.ts";
import type { Point } from "../../geometry/shapes.ts";
import type { Position } from "../../geometry/spheres.ts";
import { cellKey, eachCell } from "../grid/cells.ts";
import type { Obstacles } from "./obstacles.ts";

/** The gap in metres that a path keeps between a disc and a wall. */
const GAP = 0.01;
/** A disc within this many metres of a corner has reached it. */
const REACHED = 1e-3;
const TILE_METRES = 16;
const CACHED_GRAPHS = 128;
const CACHED_TREES = 256;
/** A visibility graph is rebuilt once it has cached this many tiles, corners and edges. */
const MAX_CACHE_SIZE = 500_000;

interface Node extends Corner {
  /** Caches whether the straight line from each other node to this node is clear. */
  readonly visibleFrom: Map<Node, boolean>;
}

/** A node of a shortest-path tree: `metres` is its distance from the goal, and `next` is the next waypoint. */
interface TreeNode extends Point {
  readonly node: Node | null;
  metres: number;
  next: TreeNode | null;
}

/**
 * Pathfinding around the walls of one space. Everything that is cached derives from the walls alone, so a result never
 * depends on earlier queries and is the same on every worker.
 */
export class Paths {
  readonly #obstacles: Obstacles;
  readonly #graphs = new QuickLRU<string, VisibilityGraph>({ maxSize: CACHED_GRAPHS });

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
}

/** The visibility graph for one radius on one level of rooms. It is built lazily. */
class VisibilityGraph {
  cacheSize = 0;
  readonly #obstacles: Obstacles;
  readonly #radius: number;
  readonly #z: number;
  readonly #reach: number;
  readonly #tiles = new Map<number, Node[]>();
  readonly #trees = new QuickLRU<string, TreeNode[]>({ maxSize: CACHED_TREES });

  constructor(obstacles: Obstacles, radius: number, z: number) {
    this.#obstacles = obstacles;
    this.#radius = radius;
    this.#z = z;
    this.#reach = Math.min(LIMITS.pathMetres, LIMITS.pathRooms * (obstacles.rooms?.size ?? Infinity));
  }

  find(from: Point, to: Point): Point[] | undefined {
    if (metresBetween(from, to) > this.#reach) return undefined;
    if (this.#arrives(from, to)) return [to];
    const root = this.#rootFor(to);
    const candidates: { stop: TreeNode; metres: number }[] = [];
    for (const stop of this.#treeTo(root)) {
      const metres = metresBetween(from, stop);
      if (metres > REACHED && this.#isTangent(stop, from)) candidates.push({ stop, metres: metres + stop.metres });
    }
    const first = candidates.sort((a, b) => a.metres - b.metres).find(({ stop }) => this.#reaches(from, stop));
    if (!first) return undefined;
    const path: Point[] = [];
    for (let stop = first.stop; stop.next; stop = stop.next) path.push({ x: stop.x, y: stop.y });
    if (root !== to && !this.#arrives(path.at(-1) ?? from, to)) path.push(root);
    return [...path, to];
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

  #treeTo(root: Point): TreeNode[] {
    const key = `${root.x} ${root.y}`;
    const known = this.#trees.get(key);
    if (known) return known;
    const tree = this.#buildTree(root);
    this.#trees.set(key, tree);
    return tree;
  }

  /**
   * Dijkstra's algorithm, outwards from the goal. An edge is tested against the walls only if it would shorten a path.
   */
  #buildTree(root: Point): TreeNode[] {
    const open = this.#nodesNear(root).map(
      (node): TreeNode => ({ x: node.x, y: node.y, node, metres: Infinity, next: null }),
    );
    const tree: TreeNode[] = [];
    let last: TreeNode | undefined = { x: root.x, y: root.y, node: null, metres: 0, next: null };
    while (last) {
      tree.push(last);
      let [nearest, least] = [-1, Infinity];
      for (let index = 0; index < open.length; index++) {
        const stop = open[index]!;
        const metres = last.metres + metresBetween(stop, last);
        if (
          metres < stop.metres &&
          this.#isTangent(stop, last) &&
          this.#isTangent(last, stop) &&
          this.#hasEdge(stop, last)
        ) {
          stop.metres = metres;
          stop.next = last;
        }
        if (stop.metres < least) [nearest, least] = [index, stop.metres];
      }
      last = nearest < 0 ? undefined : open.splice(nearest, 1)[0];
    }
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

  #isTangent({ node, x, y }: TreeNode, other: Point): boolean {
    return !node || isTangentAt(node, other.x - x, other.y - y, this.#radius + 2 * GAP);
  }

  #hasEdge(from: TreeNode, to: TreeNode): boolean {
    let clear = to.node?.visibleFrom.get(from.node!);
    if (clear !== undefined) return clear;
    clear = this.#reaches(from, to);
    to.node?.visibleFrom.set(from.node!, clear);
    if (to.node) this.cacheSize++;
    return clear;
  }

  #reaches(from: Point, to: TreeNode): boolean {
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

function metresBetween(a: Point, b: Point): number {
  return Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);
}
