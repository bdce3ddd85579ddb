import type { WatchedCell } from "../../feed/mirror.ts";
import { FLAG, POSE_SIZE, type Table } from "../../feed/table.ts";
import type { Position } from "../../geometry/spheres.ts";
import { localTo, seesThrough } from "../../space/portals/geometry.ts";
import { NO_PORTALS, type OpenPortal } from "../portals/portal.ts";
import type { Round } from "../snapshot/round.ts";
import { HYSTERESIS, InterestQuery, type ViewSphere } from "./interest-query.ts";
import { type ViewerSource, VisibilityCache } from "./visibility-cache.ts";

/** With more placed rows than this in one round, viewers do not check each row, and wait for their next query. */
const MAX_PLACED_ROWS = 32;
/** With more changes of visibility than this in one round, a query costs less than checking each. */
const MAX_VISIBILITY_CHANGES = 256;
/** Which entities are at the edge of a full view matters little, so a full view is queried only this often. */
const FULL_VIEW_ROUNDS = 8;
/** A view that its limit has cut short counts as full for as long as it has this share of the limit. */
const FULL_SHARE = 0.95;
/** The query of a full view first searches this much more area than the last query needed. */
const EDGE_MARGIN = 1.2;

/** Viewers run their queries one after another, so they share one result buffer. */
const query = new InterestQuery();

export interface ViewLimits {
  readonly viewRadius: number;
  /** The most entities in view. */
  readonly viewLimit: number;
  readonly viewBytesPerSecond: number;
}

/** Decides which entities one viewer sees. `ListWriter` encodes the result. */
export class InterestSet {
  /** The table rows of the entities that the client has, in the order of the client's list. */
  readonly rows: number[] = [];
  portals: readonly OpenPortal[] = NO_PORTALS;
  /** The last frame had bandwidth for more appearances than it could hold, so the next round queries again. */
  hasBacklog = false;
  /** How many visible entities have been left out of frames since the last query. */
  waiting = 0;
  /** The visible rows that the client does not have yet, after an `update` that has returned a mark. */
  readonly newRows: number[] = [];
  readonly visibility: VisibilityCache;
  readonly #view: ViewSphere = { x: 0, y: 0, z: 0, radius: 0, depth: 0 };
  #limit = 0;
  /**
   * The squared distance at which the limit cut the last query short, or Infinity if it did not. It is far beyond the
   * view if all players fitted.
   */
  #squaredEdge = Infinity;
  #spaceNumber = 0;
  #cellMetres = 1;
  #queriedRound = 0;
  #isStationary = false;

  /** `player` is null for a spectator. */
  constructor(player: ViewerSource | null) {
    this.visibility = new VisibilityCache(player);
  }

  /** Makes later queries search the space that these cells belong to. */
  setCells(cells: readonly WatchedCell[]): void {
    this.#spaceNumber = cells[0]?.spaceNumber ?? 0;
    this.#cellMetres = cells[0]?.side ?? 1;
  }

  /** For a spectator, which has no entity to look from. */
  standAt({ x, y, z }: Readonly<Position>): void {
    Object.assign(this.#view, { x, y, z });
    this.#isStationary = true;
  }

  reset({ viewRadius, viewLimit }: ViewLimits, depth: number): void {
    this.rows.length = 0;
    this.#view.radius = viewRadius;
    this.#view.depth = depth;
    this.#limit = viewLimit;
  }

  /**
   * Works out what the list should be after this round. Returns 0 if the list stays as it is, and otherwise a new value
   * that it has written in `round.marks` for the visible rows. `own` is the player's row, and `isTurn` says that a
   * routine query is due.
   */
  update(round: Round, own: number, forced: boolean, isTurn: boolean): number {
    const { table, placedRows, visibilityChanges } = round;
    if (this.#isStationary) return this.#query(round, own);
    if (own < 0 || this.#spaceNumber !== table.spaces[own]) {
      return forced || visibilityChanges.length > 0 ? this.#dropHidden(round) : 0;
    }
    const isUrgent = forced || this.hasBacklog || this.portals.length > 0 || table.flags[own]! & FLAG.jumped;
    if (isUrgent || (isTurn && this.#isDue(round)) || visibilityChanges.length > MAX_VISIBILITY_CHANGES) {
      return this.#query(round, own);
    }
    return placedRows.length + visibilityChanges.length > 0 ? this.#revise(round, own) : 0;
  }

  isHidden({ visibility }: Round, row: number, squaredDistance: number): boolean {
    return visibility.any && this.visibility.hides(visibility, row, squaredDistance);
  }

  /** Measured from where the viewer was when its list was last worked out. */
  squaredDistance({ poses }: Table, row: number): number {
    const view = this.#view;
    const dx = poses[row * POSE_SIZE]! - view.x;
    const dy = poses[row * POSE_SIZE + 1]! - view.y;
    const dz = poses[row * POSE_SIZE + 2]! - view.z;
    return dx * dx + dy * dy + view.depth * dz * dz;
  }

  get squaredRadius(): number {
    return this.#view.radius ** 2;
  }

  #isDue({ number }: Round): boolean {
    const isFull = this.#squaredEdge < Infinity && !this.#hasVacancies(this.rows.length);
    return !isFull || this.visibility.dependsOnDistance || number - this.#queriedRound >= FULL_VIEW_ROUNDS;
  }

  #hasVacancies(listed: number): boolean {
    return listed + this.waiting < FULL_SHARE * this.#limit;
  }

  #lookFrom({ poses }: Table, own: number): void {
    const view = this.#view;
    view.x = poses[own * POSE_SIZE]!;
    view.y = poses[own * POSE_SIZE + 1]!;
    view.z = poses[own * POSE_SIZE + 2]!;
  }

  #markListed(round: Round): number {
    const { marks } = round;
    const { rows } = this;
    const listed = ++round.lastMark;
    for (let index = 0; index < rows.length; index++) marks[rows[index]!] = listed;
    if (this.newRows.length > 0) this.newRows.length = 0;
    return listed;
  }

  /** Looks at every row that could be in view. */
  #query(round: Round, own: number): number {
    if (own >= 0) this.#lookFrom(round.table, own);
    this.#queriedRound = round.number;
    this.waiting = 0;
    const listed = this.#markListed(round);
    // In a crowd, most rows in range are far beyond the edge. A smaller search has the same result if it finds a new
    // edge that no row outside could beat.
    const squared = (EDGE_MARGIN * this.#squaredEdge) / HYSTERESIS;
    const isSmaller = squared < this.squaredRadius && this.portals.length === 0;
    if (isSmaller) this.#search(round, own, { ...this.#view, radius: Math.sqrt(squared) }, listed);
    if (!isSmaller || this.#squaredEdge >= HYSTERESIS * squared) this.#search(round, own, this.#view, listed);
    return this.#markResult(round, listed);
  }

  /** Leaves the nearest visible rows of the sphere in `query`. */
  #search(round: Round, own: number, sphere: ViewSphere, listed: number): void {
    const { visibility, marks } = round;
    query.scan(round.spatialIndex, sphere, this.#spaceNumber, this.#cellMetres, own);
    if (visibility.any) this.visibility.filter(visibility, query);
    if (this.portals.length > 0) this.#addPortalImages(round, own);
    this.#squaredEdge =
      query.count > this.#limit ? query.keepNearest(this.#limit, round.isPlayer, marks, listed) : Infinity;
  }

  /** Gives a new mark to the rows in `query`, and notes those that were not `listed`. */
  #markResult(round: Round, listed: number): number {
    const { marks } = round;
    const mark = ++round.lastMark;
    const { rows, count } = query;
    for (let index = 0; index < count; index++) {
      const row = rows[index]!;
      if (marks[row] !== listed) this.newRows.push(row);
      marks[row] = mark;
    }
    return mark;
  }

  /** Looks only at the rows that have been placed in this round, or whose visibility has changed. */
  #revise(round: Round, own: number): number {
    const { marks, table, placedRows, visibilityChanges } = round;
    const { rows, newRows } = this;
    this.#lookFrom(table, own);
    const listed = this.#markListed(round);
    let removals = 0;
    for (const row of visibilityChanges) removals += this.#reviseRow(round, own, row, listed);
    if (placedRows.length <= MAX_PLACED_ROWS) {
      for (const row of placedRows) removals += this.#reviseRow(round, own, row, listed);
    }
    if (removals + newRows.length === 0) return 0;
    const count = rows.length - removals + newRows.length;
    // The places that have come free are for entities beyond the edge.
    if (this.#squaredEdge < Infinity && this.#hasVacancies(count)) return this.#query(round, own);
    if (count <= this.#limit) return listed;
    query.clear(count);
    for (const row of rows) {
      if (marks[row] === listed && table.spaces[row] !== 0) query.add(row, this.squaredDistance(table, row));
    }
    for (const row of newRows.splice(0)) {
      marks[row] = 0;
      query.add(row, this.squaredDistance(table, row));
    }
    if (query.count > this.#limit) this.#squaredEdge = query.keepNearest(this.#limit, round.isPlayer, marks, listed);
    return this.#markResult(round, listed);
  }

  /** Gives the row the mark `listed` or takes it away, and returns 1 if it has taken it away. */
  #reviseRow(round: Round, own: number, row: number, listed: number): number {
    const { marks, table } = round;
    const isListed = marks[row] === listed;
    const squared = this.squaredDistance(table, row);
    const isInRange = squared <= this.squaredRadius && table.spaces[row] === this.#spaceNumber && row !== own;
    const mayFit = isListed || squared < this.#squaredEdge || this.rows.length + this.waiting < this.#limit;
    const isWanted = isInRange && mayFit && !this.isHidden(round, row, squared);
    if (isWanted === isListed) return 0;
    marks[row] = isWanted ? listed : 0;
    if (isWanted) this.newRows.push(row);
    return Number(isListed);
  }

  /** A player that is between two spaces keeps its list, except for the entities that it may no longer see. */
  #dropHidden(round: Round): number {
    const listed = this.#markListed(round);
    for (const row of this.rows) {
      if (this.isHidden(round, row, this.squaredDistance(round.table, row))) round.marks[row] = 0;
    }
    return listed;
  }

  /** An id is listed once: as the entity itself if that is in view, or else through the first portal that shows it. */
  #addPortalImages(round: Round, own: number): void {
    const { table } = round;
    const listed = new Set([own, ...query.rows.subarray(0, query.count)].map((row) => table.mirrors[row]!.id));
    for (const { portalLink, images } of this.portals) {
      const [eyeAhead, eyeLeft] = localTo(portalLink, this.#view);
      for (const { mirror, ahead, left } of images.values()) {
        if (portalLink.opening !== undefined && !seesThrough(portalLink.opening, eyeAhead, eyeLeft, ahead, left))
          continue;
        const squared = this.squaredDistance(table, mirror.row);
        if (squared > this.squaredRadius || listed.has(mirror.id) || this.isHidden(round, mirror.row, squared))
          continue;
        listed.add(mirror.id);
        query.add(mirror.row, squared);
      }
    }
  }
}
