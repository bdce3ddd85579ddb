import type { Client } from "../../client/index.ts";
import type { Scene } from "../../space/scene.ts";
import type { Labels } from "../hud/labels.ts";
import { type Feature, Patch } from "./patch.ts";
import { NearbyRegions } from "./regions.ts";
import type { Stage } from "./stage.ts";
import type { Zones } from "./zones.ts";

/** Fetches the scene of the client's space, and the regions near the player. */
export async function survey(client: Client, signal: AbortSignal): Promise<{ scene: Scene; regions: NearbyRegions }> {
  const { space, url } = client;
  const scene = await client.scene(space.name);
  const regions = new NearbyRegions(url, space, scene, signal, () => client.scene(space.name));
  await regions.follow(client.me.latest);
  signal.throwIfAborted();
  return { scene, regions };
}

/** The layers of one space's map. They are rebuilt when the view moves or the regions change. */
export class MapFeatures {
  readonly regions: NearbyRegions;
  readonly #stage: Stage;
  readonly #zones: Zones;
  readonly #features: readonly Feature[];
  readonly #patch: Patch;
  #version: number;

  constructor(stage: Stage, regions: NearbyRegions, zones: Zones, others: readonly Feature[]) {
    this.regions = regions;
    this.#stage = stage;
    this.#zones = zones;
    this.#features = [zones, ...others];
    this.#patch = new Patch(stage, (area) => this.#features.flatMap((feature) => feature.build(area)));
    this.#version = regions.version;
  }

  /** Makes the next update rebuild the layers. */
  clear(): void {
    this.#patch.clear();
  }

  update({ status, me }: Client, labels: Labels): void {
    // On failure, keep the known regions until the server answers again.
    if (status === "connected") this.regions.follow(me).catch(() => undefined);
    if (this.#version !== this.regions.version) this.clear();
    this.#version = this.regions.version;
    this.#patch.update();
    this.#zones.label(labels, this.#stage.groundZ);
  }

  dispose(): void {
    this.clear();
    for (const feature of this.#features) feature.dispose();
  }
}
