import type { WatchedCell } from "../../feed/mirror.ts";
import { FLAG, POSE_SIZE, type Table } from "../../feed/table.ts";
import type { Position } from "../../geometry/spheres.ts";
import { localTo, seesThrough } from "../../space/portals/geometry.ts";
import { NO_PORTALS, type OpenPortal } from "../portals/portal.ts";
import type { Round } from "../snapshot/round.ts";
import { InterestQuery, type ViewSphere } from "./interest-query.ts";

/** With more urgent rows than this in one round, viewers do not check each row, and wait for their next query. */
const MAX_URGENT_ROWS = 32;
/** Which entities are at the edge of a full view matters little, so a full view is queried only this often. */
const FULL_VIEW_ROUNDS = 8;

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
  /** Some visible entities did not fit in the last frame, so the next round queries again. */
  hasBacklog = false;
  readonly #self: () => unknown;
  readonly #view: ViewSphere = { x: 0, y: 0, z: 0, radius: 0, depth: 0 };
  #limit = 0;
  #spaceNumber = 0;
  #cellMetres = 1;
  #queriedRound = 0;
  #isStationary = false;

  /** `self` returns the viewer, as the game's `visible` rules receive it. */
  constructor(self: () => unknown) {
    this.#self = self;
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

  /** Whether to run a query in this round. `own` is the player's row, and `isTurn` says that a routine query is due. */
  needsQuery(round: Round, own: number, forced: boolean, isTurn: boolean): boolean {
    if (this.#isStationary) return true;
    if (own < 0 || this.#spaceNumber !== round.table.spaces[own]) return false;
    return forced || (isTurn && this.#isDue(round)) || this.#isUrgent(round, own);
  }

  /** Finds the visible rows, and returns the new value that it has written for them in `round.marks`. */
  query(round: Round, own: number): number {
    const { marks, table } = round;
    const view = this.#view;
    if (own >= 0) {
      view.x = table.poses[own * POSE_SIZE]!;
      view.y = table.poses[own * POSE_SIZE + 1]!;
      view.z = table.poses[own * POSE_SIZE + 2]!;
    }
    this.#queriedRound = round.number;
    query.scan(round.spatialIndex, view, this.#spaceNumber, this.#cellMetres, own);
    if (round.visibility.any) query.drop((row, squared) => this.isHidden(round, row, squared));
    if (this.portals.length > 0) this.#addPortalImages(round, own);
    if (query.count > this.#limit) {
      const listed = ++round.lastMark;
      for (const row of this.rows) marks[row] = listed;
      query.keepNearest(this.#limit, marks, listed);
    }
    const mark = ++round.lastMark;
    const { rows, count } = query;
    for (let index = 0; index < count; index++) marks[rows[index]!] = mark;
    return mark;
  }

  /** The visible rows that the client does not have yet. Call it after `query`, and before another viewer's query. */
  newRows({ marks }: Round, mark: number): number[] {
    const { rows, count } = query;
    const found: number[] = [];
    if (count === this.rows.length) return found;
    for (const row of this.rows) marks[row] = 0;
    for (let index = 0; index < count; index++) if (marks[rows[index]!] === mark) found.push(rows[index]!);
    return found;
  }

  isHidden({ table, visibility }: Round, row: number, squaredDistance: number): boolean {
    return visibility.hides(table.mirrors[row]!, Math.sqrt(squaredDistance), this.#self);
  }

  /** Measured from where the viewer was at its last query. */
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

  #isDue({ number, visibility }: Round): boolean {
    return this.rows.length < this.#limit || visibility.any || number - this.#queriedRound >= FULL_VIEW_ROUNDS;
  }

  /** Whether something has happened that the viewer should see before its next routine query. */
  #isUrgent({ urgentRows, table, visibilityChanged }: Round, own: number): boolean {
    if (this.hasBacklog || this.portals.length > 0 || table.flags[own]! & FLAG.jumped) return true;
    if (urgentRows.length > MAX_URGENT_ROWS) return visibilityChanged;
    for (const row of urgentRows) {
      if (table.flags[row]! & FLAG.jumped || this.squaredDistance(table, row) <= this.squaredRadius) return true;
      // An entity that has just moved out of range is still listed, and may have become hidden.
      if (visibilityChanged && this.rows.includes(row)) return true;
    }
    return false;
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
