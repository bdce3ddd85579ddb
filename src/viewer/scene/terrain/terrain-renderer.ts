import type { Material } from "three";
import type { Client } from "../../../client/index.ts";
import type { AmbientLight, DirectionalLight } from "../../../space/map.ts";
import type { Scene } from "../../../space/scene.ts";
import { OrbitRig } from "../../cameras/orbit-rig.ts";
import type { Labels } from "../../hud/labels.ts";
import type { HeightSampler } from "../graphics/mesh-builder.ts";
import type { Lighting } from "../lights.ts";
import { Borders } from "../map/borders.ts";
import { loadMap, MapLayers } from "../map/map-layers.ts";
import { Portals } from "../map/portals.ts";
import type { NearbyRegions } from "../map/regions.ts";
import { Vegetation } from "../map/vegetation.ts";
import { VisibleArea } from "../map/visible-area.ts";
import { WallMeshes } from "../map/walls.ts";
import { Zones } from "../map/zones.ts";
import type { SpaceRenderer } from "../space-renderer.ts";
import type { Stage } from "../stage.ts";
import { Atmosphere } from "./atmosphere.ts";
import { terrainMaterial } from "./material.ts";
import { TerrainMesh } from "./mesh.ts";
import { NoiseTexture } from "./noise-texture.ts";
import { WaterSurfaces } from "./water.ts";

// A low sun from the side shows the shape of hills. Together these give level ground a light of 1.
const SKYLIGHT: AmbientLight = { color: [0.42, 0.45, 0.52] };
const SUN: DirectionalLight = { direction: [0.77, 0.3, -0.56], diffuse: [1.05, 1, 0.87], specular: [0, 0, 0] };
/** Lines are raised by this much, since they are straight between their points and the ground is not. */
const LINE_LIFT_METRES = 0.05;

/** Renders a space with terrain: land and water under a sky, seen from behind the player. */
export class TerrainRenderer implements SpaceRenderer {
  readonly #stage: Stage;
  readonly #client: Client;
  readonly #noise = new NoiseTexture();
  readonly #atmosphere: Atmosphere;
  readonly #waterSurfaces: WaterSurfaces;
  readonly #material: Material;
  readonly #terrain: TerrainMesh;
  readonly #rig: OrbitRig;
  readonly #plants: VisibleArea;
  readonly #stopListening: () => void;
  #vegetation: Vegetation | undefined;
  #map: MapLayers | null = null;
  #portals: Portals | null = null;

  constructor(stage: Stage, client: Client) {
    this.#stage = stage;
    this.#client = client;
    this.#atmosphere = new Atmosphere(stage);
    this.#waterSurfaces = new WaterSurfaces(stage, this.#atmosphere, this.#noise);
    this.#material = terrainMaterial(this.#atmosphere, this.#noise);
    this.#terrain = new TerrainMesh(stage, client, this.#waterSurfaces.levelAt, this.#material);
    this.#rig = new OrbitRig(this.#terrain.heightAt, this.#waterSurfaces.levelAt);
    this.#plants = new VisibleArea(stage, (area) => this.#vegetation?.build(area) ?? []);
    this.#stopListening = client.onScenery((scenery) => {
      this.#waterSurfaces.set(scenery);
      this.#terrain.invalidate("near");
      this.#plants.clear();
      this.#vegetation?.dispose();
      this.#vegetation = new Vegetation(scenery, this.#dryGround);
    });
    stage.rig = this.#rig;
    stage.groundFollows = false;
  }

  get regions(): NearbyRegions | null {
    return this.#map?.regions ?? null;
  }

  get doors(): Scene["doors"] | undefined {
    return this.#map?.doors;
  }

  get lighting(): Lighting {
    const { ambientLight, directionalLight } = this.#client.environment;
    return { ambientLight: ambientLight ?? SKYLIGHT, directionalLight: directionalLight ?? SUN };
  }

  leave(): void {
    this.#map?.dispose();
    this.#portals?.dispose();
    this.#map = this.#portals = null;
  }

  async enter(signal: AbortSignal): Promise<void> {
    const { scene, regions } = await loadMap(this.#client, signal);
    this.#rig.face(scene.northUp);
    const layers = [new Borders(regions, this.#surface), new WallMeshes(scene, this.#terrain.heightAt)];
    this.#map = new MapLayers(this.#stage, regions, new Zones(scene, this.#surface), layers);
    this.#portals = new Portals(this.#stage, scene.portals);
  }

  update(seconds: number, ease: number, labels: Labels): void {
    if (this.#terrain.update(this.regions)) {
      this.#noise.anchor(this.#terrain.centre);
      this.#waterSurfaces.build(this.#terrain.centre);
      this.#plants.clear();
      this.#map?.clear();
    }
    this.#plants.update();
    this.#map?.update(this.#client, labels);
    this.#portals?.update(this.#client, seconds);
    this.#waterSurfaces.advance(seconds);
    this.#atmosphere.update(this.#client.environment.fog, this.#waterSurfaces, ease);
  }

  dispose(): void {
    this.#stopListening();
    this.#plants.clear();
    this.#portals?.dispose();
    const parts = [
      this.#map,
      this.#vegetation,
      this.#terrain,
      this.#material,
      this.#waterSurfaces,
      this.#atmosphere,
      this.#noise,
    ];
    for (const part of parts) part?.dispose();
  }

  /** The height that lines are drawn at: the ground, or the water above it. */
  readonly #surface: HeightSampler = (x, y) => {
    const ground = this.#terrain.heightAt(x, y);
    return ground === null ? null : Math.max(ground, this.#waterSurfaces.levelAt(x, y) ?? ground) + LINE_LIFT_METRES;
  };

  readonly #dryGround: HeightSampler = (x, y) => {
    const ground = this.#terrain.heightAt(x, y);
    return ground !== null && ground >= (this.#waterSurfaces.levelAt(x, y) ?? ground) ? ground : null;
  };
}
