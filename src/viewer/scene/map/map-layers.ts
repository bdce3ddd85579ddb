import type { Client } from "../../../client/index.ts";
import type { Scene } from "../../../space/scene.ts";
import type { Labels } from "../../hud/labels.ts";
import type { Stage } from "../stage.ts";
import { NearbyRegions } from "./regions.ts";
import { type MapLayer, VisibleArea } from "./visible-area.ts";
import type { Zones } from "./zones.ts";

/** Fetches the scene of the client's space, and the regions near the player. */
export async function loadMap(client: Client, signal: AbortSignal): Promise<{ scene: Scene; regions: NearbyRegions }> {
  const { space, url } = client;
  const scene = await client.scene(space.name);
  const regions = new NearbyRegions(url, space, scene, signal, () => client.scene(space.name));
  await regions.follow(client.me.latest);
  signal.throwIfAborted();
  return { scene, regions };
}

/** The layers of one space's map. They are rebuilt when the view moves or the regions change. */
export class MapLayers {
  readonly regions: NearbyRegions;
  readonly #stage: Stage;
  readonly #zones: Zones;
  readonly #layers: readonly MapLayer[];
  readonly #visibleArea: VisibleArea;
  #version: number;

  constructor(stage: Stage, regions: NearbyRegions, zones: Zones, others: readonly MapLayer[]) {
    this.regions = regions;
    this.#stage = stage;
    this.#zones = zones;
    this.#layers = [zones, ...others];
    this.#visibleArea = new VisibleArea(stage, (area) => this.#layers.flatMap((layer) => layer.build(area)));
    this.#version = regions.version;
  }

  get doors(): Scene["doors"] {
    return this.#zones.doors;
  }

  /** Makes the next update rebuild the layers. */
  clear(): void {
    this.#visibleArea.clear();
  }

  update({ status, me }: Client, labels: Labels): void {
    // On failure, keep the known regions until the server answers again.
    if (status === "connected") this.regions.follow(me).catch(() => undefined);
    if (this.#version !== this.regions.version) this.clear();
    this.#version = this.regions.version;
    this.#visibleArea.update();
    this.#zones.label(labels, this.#stage.groundZ);
  }

  dispose(): void {
    this.clear();
    for (const layer of this.#layers) layer.dispose();
  }
}
