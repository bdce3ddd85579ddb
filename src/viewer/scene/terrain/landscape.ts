import type { Material } from "three";
import type { Client } from "../../../client/index.ts";
import type { AmbientLight, DirectionalLight } from "../../../space/map.ts";
import { OrbitRig } from "../../cameras/orbit-rig.ts";
import type { Labels } from "../../hud/labels.ts";
import { Borders } from "../borders.ts";
import { MapFeatures, survey } from "../chart.ts";
import { Greenery } from "../flat/plants.ts";
import { Solids } from "../flat/solids.ts";
import type { Lighting } from "../lights.ts";
import { Patch } from "../patch.ts";
import { Portals } from "../portals.ts";
import type { NearbyRegions } from "../regions.ts";
import type { Setting } from "../setting.ts";
import type { Stage } from "../stage.ts";
import type { Lie } from "../triangles.ts";
import { Zones } from "../zones.ts";
import { Air } from "./air.ts";
import { Grain } from "./grain.ts";
import { Land } from "./land.ts";
import { Seas } from "./seas.ts";
import { soilMaterial } from "./soil.ts";

// A low sun from the side shows the shape of hills. Together these give level ground a light of 1.
const SKYLIGHT: AmbientLight = { color: [0.42, 0.45, 0.52] };
const SUN: DirectionalLight = { direction: [0.77, 0.3, -0.56], diffuse: [1.05, 1, 0.87], specular: [0, 0, 0] };
/** Lines are raised by this much, since they are straight between their points and the ground is not. */
const LINE_LIFT_METRES = 0.05;

/** Renders a space with terrain: land and water under a sky, seen from behind the player. */
export class Landscape implements Setting {
  readonly #stage: Stage;
  readonly #client: Client;
  readonly #grain = new Grain();
  readonly #air: Air;
  readonly #seas: Seas;
  readonly #soil: Material;
  readonly #land: Land;
  readonly #rig: OrbitRig;
  readonly #plants: Patch;
  readonly #stopListening: () => void;
  #greenery: Greenery | undefined;
  #chart: MapFeatures | null = null;
  #portals: Portals | null = null;

  constructor(stage: Stage, client: Client) {
    this.#stage = stage;
    this.#client = client;
    this.#air = new Air(stage);
    this.#seas = new Seas(stage, this.#air, this.#grain);
    this.#soil = soilMaterial(this.#air, this.#grain);
    this.#land = new Land(stage, client, this.#seas.levelAt, this.#soil);
    this.#rig = new OrbitRig(this.#land.heightAt, this.#seas.levelAt);
    this.#plants = new Patch(stage, (area) => this.#greenery?.build(area) ?? []);
    this.#stopListening = client.onScenery((scenery) => {
      this.#seas.set(scenery);
      this.#land.spoil("near");
      this.#plants.clear();
      this.#greenery?.dispose();
      this.#greenery = new Greenery(scenery, this.#dryGround);
    });
    stage.rig = this.#rig;
    stage.groundFollows = false;
  }

  get regions(): NearbyRegions | null {
    return this.#chart?.regions ?? null;
  }

  get lighting(): Lighting {
    const { ambientLight, directionalLight } = this.#client.environment;
    return { ambientLight: ambientLight ?? SKYLIGHT, directionalLight: directionalLight ?? SUN };
  }

  async enter(signal: AbortSignal): Promise<void> {
    this.#chart?.dispose();
    this.#portals?.dispose();
    this.#chart = this.#portals = null;
    const { scene, regions } = await survey(this.#client, signal);
    this.#rig.face(scene.northUp);
    const features = [new Borders(regions, this.#surface), new Solids(scene, this.#land.heightAt)];
    this.#chart = new MapFeatures(this.#stage, regions, new Zones(scene, this.#surface), features);
    this.#portals = new Portals(this.#stage, scene.portals);
  }

  update(seconds: number, ease: number, labels: Labels): void {
    if (this.#land.update(this.regions)) {
      this.#grain.anchor(this.#land.centre);
      this.#seas.build(this.#land.centre);
      this.#plants.clear();
      this.#chart?.clear();
    }
    this.#plants.update();
    this.#chart?.update(this.#client, labels);
    this.#portals?.update(this.#client, seconds);
    this.#seas.advance(seconds);
    this.#air.update(this.#client.environment.fog, this.#seas, ease);
  }

  dispose(): void {
    this.#stopListening();
    this.#plants.clear();
    this.#portals?.dispose();
    const parts = [this.#chart, this.#greenery, this.#land, this.#soil, this.#seas, this.#air, this.#grain];
    for (const part of parts) part?.dispose();
  }

  /** The height that lines are drawn at: the ground, or the water above it. */
  readonly #surface: Lie = (x, y) => {
    const ground = this.#land.heightAt(x, y);
    return ground === null ? null : Math.max(ground, this.#seas.levelAt(x, y) ?? ground) + LINE_LIFT_METRES;
  };

  readonly #dryGround: Lie = (x, y) => {
    const ground = this.#land.heightAt(x, y);
    return ground !== null && ground >= (this.#seas.levelAt(x, y) ?? ground) ? ground : null;
  };
}
