import type { Point } from "../../geometry/shapes.ts";

/** A node of a shortest-path tree: `metres` is its distance from the root, and `next` is the next waypoint. */
export interface TreeNode<Node> extends Point {
  /** Null for the root. */
  readonly node: Node | null;
  metres: number;
  next: TreeNode<Node> | null;
}

/** So that rounding cannot make a path seem shorter than the straight line. */
const SLACK_METRES = 1e-6;

/**
 * Dijkstra's algorithm, outwards from a goal, which runs only as far as it is asked to. No path is shorter than the
 * straight line, so a node is not looked at until the search has gone that far.
 */
export class PathTree<Node extends Point> {
  /** The nodes whose shortest paths are known, nearest first. The first is the root. */
  readonly settled: TreeNode<Node>[];
  readonly #nodes: readonly Node[];
  readonly #hasEdge: (from: TreeNode<Node>, to: TreeNode<Node>) => boolean;
  readonly #open: TreeNode<Node>[] = [];
  /** How many of `#nodes` are open or settled. */
  #opened = 0;
  #reachedMetres = 0;

  /** `nodes` must be in the order of their straight distance from the root. */
  constructor(root: Point, nodes: readonly Node[], hasEdge: (from: TreeNode<Node>, to: TreeNode<Node>) => boolean) {
    this.settled = [{ x: root.x, y: root.y, node: null, metres: 0, next: null }];
    this.#nodes = nodes;
    this.#hasEdge = hasEdge;
  }

  /** Settles every node whose path is at most this long. Returns a length that no unsettled node's path is under. */
  growTo(metres: number): number {
    const [open, root] = [this.#open, this.settled[0]!];
    while (this.#reachedMetres <= metres && this.#reachedMetres < Infinity) {
      let nearest = -1;
      let least = Infinity;
      for (let index = 0; index < open.length; index++) {
        if (open[index]!.metres >= least) continue;
        nearest = index;
        least = open[index]!.metres;
      }
      const node = this.#nodes[this.#opened];
      const straight = node ? metresBetween(node, root) - SLACK_METRES : Infinity;
      this.#reachedMetres = Math.min(least, straight);
      if (node && straight <= least) this.#openNode(node);
      else if (nearest >= 0) this.#settle(open.splice(nearest, 1)[0]!);
    }
    return this.#reachedMetres;
  }

  #openNode(node: Node): void {
    const stop: TreeNode<Node> = { x: node.x, y: node.y, node, metres: Infinity, next: null };
    for (const next of this.settled) this.#relax(stop, next);
    this.#open.push(stop);
    this.#opened++;
  }

  #settle(next: TreeNode<Node>): void {
    this.settled.push(next);
    for (const stop of this.#open) this.#relax(stop, next);
  }

  /** An edge is tested against the walls only if it would shorten a path. */
  #relax(stop: TreeNode<Node>, next: TreeNode<Node>): void {
    const metres = next.metres + metresBetween(stop, next);
    if (metres >= stop.metres || !this.#hasEdge(stop, next)) return;
    stop.metres = metres;
    stop.next = next;
  }
}

export function metresBetween(a: Point, b: Point): number {
  return Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);
}
