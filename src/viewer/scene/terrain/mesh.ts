import { BufferGeometry, type Material, Mesh } from "three";
import type { Client } from "../../../client/index.ts";
import { boxAround, boxContains, grow, type Point } from "../../../geometry/shapes.ts";
import { RENDER_ORDER } from "../graphics/materials.ts";
import type { HeightSampler } from "../graphics/mesh-builder.ts";
import type { NearbyRegions } from "../map/regions.ts";
import type { Stage } from "../stage.ts";
import { buildTerrainGeometry } from "./geometry.ts";
import { buildLodGrid, REACH_METRES, STRIDE_METRES, stepAt } from "./lod-grid.ts";

/**
 * Tiles arrive every tick and a rebuild can cost a frame, so rebuilds are delayed by this much: less for nearby tiles.
 */
const REBUILD_DELAY_MS = { near: 200, far: 1000 };
const NEAR_METRES = 48;
const EPSILON_METRES = 1e-4;

/** The terrain around the player, as one mesh. Each vertex takes its height from the finest tile that has arrived. */
export class TerrainMesh {
  /** The origin of the mesh: the multiple of `STRIDE_METRES` that is near the player. */
  centre: Point = { x: Infinity, y: Infinity };
  readonly #client: Client;
  readonly #water: HeightSampler;
  readonly #lodGrid = buildLodGrid();
  readonly #mesh: Mesh;
  readonly #stopListening: () => void;
  #regions: NearbyRegions | null = null;
  #version = 0;
  #rebuildDelayMs = Infinity;
  #builtMs = 0;

  constructor(stage: Stage, client: Client, water: HeightSampler, material: Material) {
    this.#client = client;
    this.#water = water;
    this.#mesh = Object.assign(new Mesh(new BufferGeometry(), material), {
      frustumCulled: false,
      renderOrder: RENDER_ORDER.ground,
    });
    stage.world.add(this.#mesh);
    this.#stopListening = client.eachTile(({ x, y, size }) => {
      const near = grow(boxAround([x, y, x + size, y + size]), NEAR_METRES);
      const invalidate = (): void => this.invalidate(boxContains(near, client.me.x, client.me.y) ? "near" : "far");
      invalidate();
      return invalidate;
    });
  }

  /** Schedules a rebuild. */
  invalidate(where: keyof typeof REBUILD_DELAY_MS): void {
    this.#rebuildDelayMs = Math.min(this.#rebuildDelayMs, REBUILD_DELAY_MS[where]);
  }

  /** The height as drawn, which in the distance is coarser than the client's data. */
  readonly heightAt: HeightSampler = (x, y) => {
    const [dx, dy] = [x - this.centre.x, y - this.centre.y];
    if (Math.hypot(dx, dy) > REACH_METRES || !this.#regions?.covers(x, y)) return null;
    const step = stepAt(dx, dy);
    const [west, south] = [Math.floor(x / step) * step, Math.floor(y / step) * step];
    const [u, v] = [(x - west) / step, (y - south) / step];
    const low = this.#sample(west, south);
    const middle = u >= v ? this.#sample(west + step, south) : this.#sample(west, south + step);
    const high = this.#sample(west + step, south + step);
    if (low === null || middle === null || high === null) return null;
    return low + (middle - low) * Math.max(u, v) + (high - middle) * Math.min(u, v);
  };

  /** Rebuilds the mesh if necessary, and returns whether it did. With null for `regions`, nothing is drawn. */
  update(regions: NearbyRegions | null): boolean {
    const { x, y } = this.#client.me;
    const moved = Math.max(Math.abs(x - this.centre.x), Math.abs(y - this.centre.y)) > STRIDE_METRES * 0.75;
    const regridded = regions !== this.#regions || (regions?.version ?? 0) !== this.#version;
    if (!moved && !regridded && performance.now() - this.#builtMs < this.#rebuildDelayMs) return false;
    const snap = (metres: number): number => Math.round(metres / STRIDE_METRES) * STRIDE_METRES;
    this.centre = { x: snap(x), y: snap(y) };
    this.#regions = regions;
    this.#version = regions?.version ?? 0;
    this.#rebuildDelayMs = Infinity;
    this.#mesh.geometry.dispose();
    this.#mesh.geometry = buildTerrainGeometry(this.#lodGrid, this.centre, {
      ground: this.#sample,
      water: this.#water,
      covers: (x, y) => regions?.covers(x, y) ?? false,
    });
    this.#mesh.position.set(this.centre.x, 0, this.centre.y);
    this.#builtMs = performance.now();
    return true;
  }

  dispose(): void {
    this.#stopListening();
    this.#mesh.removeFromParent().geometry.dispose();
  }

  /** A point on a tile's far edge belongs to the next tile, which is missing where the land ends. */
  readonly #sample: HeightSampler = (x, y) =>
    this.#client.heightAt(x, y) ??
    this.#client.heightAt(x - EPSILON_METRES, y) ??
    this.#client.heightAt(x, y - EPSILON_METRES) ??
    this.#client.heightAt(x - EPSILON_METRES, y - EPSILON_METRES);
}
