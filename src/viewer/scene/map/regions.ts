import type { RegionDetails, SpaceDetails } from "../../../client/index.ts";
import { type Box, boxAround, boxContains, grow, overlap, type Point } from "../../../geometry/shapes.ts";
import type { Scene } from "../../../space/scene.ts";
import { fetchJson, urlWithin } from "../../fetch-json.ts";
import { indexBoxes } from "../graphics/box-index.ts";
import { overlapOf, type Side } from "../graphics/outlines.ts";
import { REACH_METRES } from "../terrain/lod-grid.ts";

/**
 * Regions can be added and removed while the world runs, so they are fetched again after this time or this distance.
 */
const STALE_MS = 5000;
const STALE_METRES = 256;

/** The regions around the player. */
export class NearbyRegions {
  readonly named: boolean;
  /** Incremented whenever the regions change. */
  version = 0;
  readonly #world: string;
  readonly #space: SpaceDetails;
  readonly #bounds: Box | null;
  readonly #signal: AbortSignal;
  readonly #fetchScene: () => Promise<Scene>;
  /** Null after a failure, since the URL stops working when the player gets a new session. */
  #gridUrl: string | null;
  #boxes: readonly Box[] = [];
  #search: (area: Box) => number[] = () => [];
  #lastFound: Box | undefined;
  #asked = { x: Infinity, y: Infinity, atMs: 0 };
  #asking = false;

  constructor(
    world: string,
    space: SpaceDetails,
    { bounds, namedRegions, gridUrl }: Scene,
    signal: AbortSignal,
    fetchScene: () => Promise<Scene>,
  ) {
    this.#gridUrl = gridUrl;
    this.#fetchScene = fetchScene;
    this.named = namedRegions;
    this.#world = world;
    this.#space = space;
    this.#bounds = bounds;
    this.#signal = signal;
  }

  /** Fetches the regions if they are stale. After a failure, the known regions are kept. */
  async follow({ x, y }: Point): Promise<void> {
    const asked = this.#asked;
    const fresh = performance.now() - asked.atMs < STALE_MS && Math.hypot(x - asked.x, y - asked.y) < STALE_METRES;
    if (!this.named || fresh || this.#asking) return;
    this.#asked = { x, y, atMs: performance.now() };
    this.#asking = true;
    try {
      const { minX, minY, maxX, maxY } = grow(boxAround([x, y]), REACH_METRES + STALE_METRES);
      const query = { range: [minX, minY, maxX, maxY].map(Math.round).join() };
      const url = urlWithin(this.#world, this.#gridUrl ?? (await this.#fetchScene()).gridUrl);
      if (!url) throw new Error("its grid is on another server");
      this.#gridUrl = null;
      const { regions } = await fetchJson<{ regions: RegionDetails[] }>(this.#world, url, query, this.#signal);
      this.#gridUrl = url;
      const boxes = regions.map(({ x, y, size }) => boxAround([x, y, x + size, y + size]));
      if (JSON.stringify(boxes) === JSON.stringify(this.#boxes)) return;
      this.#boxes = boxes;
      this.#search = indexBoxes(boxes.length, (i) => boxes[i]!);
      this.#lastFound = undefined;
      this.version++;
    } finally {
      this.#asking = false;
    }
  }

  covers(x: number, y: number): boolean {
    if (this.#bounds && !boxContains(this.#bounds, x, y)) return false;
    if (!this.named || (this.#lastFound && boxContains(this.#lastFound, x, y))) return true;
    const [found] = this.#search({ minX: x, minY: y, maxX: x, maxY: y });
    if (found !== undefined) this.#lastFound = this.#boxes[found];
    return found !== undefined;
  }

  /** The parts of an area that are in a region. */
  groundIn(area: Box): Box[] {
    const box = overlapOf(area, this.#bounds ?? area);
    if (!box) return [];
    return this.named ? this.#search(box).flatMap((i) => overlapOf(this.#boxes[i]!, box) ?? []) : [box];
  }

  /** The lines in an area along which two regions meet, each once. */
  bordersIn(area: Box): Side[] {
    const box = overlapOf(area, this.#bounds ?? area);
    if (!box) return [];
    if (this.named) return this.#search(box).flatMap((i) => this.#sharedSides(this.#boxes[i]!, box));
    const { unit } = this.#space;
    const lines: Side[] = [];
    for (let x = (Math.floor(box.minX / unit) + 1) * unit; x < box.maxX; x += unit)
      lines.push([x, box.minY, x, box.maxY]);
    for (let y = (Math.floor(box.minY / unit) + 1) * unit; y < box.maxY; y += unit)
      lines.push([box.minX, y, box.maxX, y]);
    return lines;
  }

  /** The sides that a region shares with its neighbours towards +x and +y. */
  #sharedSides(region: Box, area: Box): Side[] {
    return this.#search(region).flatMap((i): Side[] => {
      const other = this.#boxes[i]!;
      if (other.minX !== region.maxX && other.minY !== region.maxY) return [];
      const { minX, minY, maxX, maxY } = overlap(overlap(region, other), area);
      return minX <= maxX && minY <= maxY && (minX < maxX || minY < maxY) ? [[minX, minY, maxX, maxY]] : [];
    });
  }
}
