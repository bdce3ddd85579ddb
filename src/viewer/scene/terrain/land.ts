import { BufferGeometry, type Material, Mesh } from "three";
import type { Client } from "../../../client/index.ts";
import { boxAround, boxContains, grow, type Point } from "../../../geometry/shapes.ts";
import type { NearbyRegions } from "../regions.ts";
import { STRATA, type Stage } from "../stage.ts";
import type { Lie } from "../triangles.ts";
import { shapeLand } from "./land-shape.ts";
import { buildLattice, REACH_METRES, STRIDE_METRES, stepAt } from "./lattice.ts";

/**
 * Tiles arrive every tick and a rebuild can cost a frame, so rebuilds are delayed by this much: less for nearby tiles.
 */
const GATHER_MS = { near: 200, far: 1000 };
const NEAR_METRES = 48;
const HAIR_METRES = 1e-4;

/** The terrain around the player, as one mesh. Each vertex takes its height from the finest tile that has arrived. */
export class Land {
  /** The origin of the mesh: the multiple of `STRIDE_METRES` that is near the player. */
  centre: Point = { x: Infinity, y: Infinity };
  readonly #client: Client;
  readonly #water: Lie;
  readonly #lattice = buildLattice();
  readonly #mesh: Mesh;
  readonly #stopListening: () => void;
  #regions: NearbyRegions | null = null;
  #version = 0;
  #gatherMs = Infinity;
  #builtMs = 0;

  constructor(stage: Stage, client: Client, water: Lie, material: Material) {
    this.#client = client;
    this.#water = water;
    this.#mesh = Object.assign(new Mesh(new BufferGeometry(), material), {
      frustumCulled: false,
      renderOrder: STRATA.ground,
    });
    stage.world.add(this.#mesh);
    this.#stopListening = client.eachTile(({ x, y, size }) => {
      const near = grow(boxAround([x, y, x + size, y + size]), NEAR_METRES);
      const spoil = (): void => this.spoil(boxContains(near, client.me.x, client.me.y) ? "near" : "far");
      spoil();
      return spoil;
    });
  }

  /** Schedules a rebuild. */
  spoil(where: keyof typeof GATHER_MS): void {
    this.#gatherMs = Math.min(this.#gatherMs, GATHER_MS[where]);
  }

  /** The height as drawn, which in the distance is coarser than the client's data. */
  readonly heightAt: Lie = (x, y) => {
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
    if (!moved && !regridded && performance.now() - this.#builtMs < this.#gatherMs) return false;
    const snap = (metres: number): number => Math.round(metres / STRIDE_METRES) * STRIDE_METRES;
    this.centre = { x: snap(x), y: snap(y) };
    this.#regions = regions;
    this.#version = regions?.version ?? 0;
    this.#gatherMs = Infinity;
    this.#mesh.geometry.dispose();
    this.#mesh.geometry = shapeLand(this.#lattice, this.centre, {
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
  readonly #sample: Lie = (x, y) =>
    this.#client.heightAt(x, y) ??
    this.#client.heightAt(x - HAIR_METRES, y) ??
    this.#client.heightAt(x, y - HAIR_METRES) ??
    this.#client.heightAt(x - HAIR_METRES, y - HAIR_METRES);
}
