import { Color, SRGBColorSpace } from "three";
import type { Client } from "../../../client/index.ts";
import { clamp } from "../../../geometry/shapes.ts";
import type { Scene } from "../../../space/scene.ts";
import { OverheadRig } from "../../cameras/overhead-rig.ts";
import { FROM_ABOVE, FROM_THE_SOUTH, viewAngleFor } from "../../cameras/view-angle.ts";
import { urlWithin } from "../../fetch-json.ts";
import type { Labels } from "../../hud/labels.ts";
import type { Lighting } from "../lights.ts";
import { Borders } from "../map/borders.ts";
import { loadMap, MapLayers } from "../map/map-layers.ts";
import { Portals } from "../map/portals.ts";
import type { NearbyRegions } from "../map/regions.ts";
import type { MapLayer } from "../map/visible-area.ts";
import { WallMeshes } from "../map/walls.ts";
import { Zones } from "../map/zones.ts";
import { RoomScene } from "../rooms/room-scene.ts";
import type { SpaceRenderer } from "../space-renderer.ts";
import { BACKDROP, type Stage } from "../stage.ts";
import { FogOverlay } from "./fog.ts";
import { Lawn } from "./lawn.ts";
import { loadPictureIfReadable } from "./picture.ts";
import { FlatScenery } from "./scenery.ts";
import { TileArt } from "./tile-art.ts";

/** With rooms larger than this, the camera zooms out, as far as `MIN_SCALE`, to keep the neighbouring rooms in view. */
const ROOM_METRES = 12;
const MIN_SCALE = 0.5;

/** Renders a 2D space without terrain from above: its tile art, its rooms, or a plain lawn. */
export class FlatRenderer implements SpaceRenderer {
  readonly #stage: Stage;
  readonly #client: Client;
  readonly #rig = new OverheadRig();
  readonly #fog: FogOverlay;
  readonly #scenery: FlatScenery;
  readonly #rooms: RoomScene;
  readonly #stopListening: () => void;
  #map: MapLayers | null = null;
  #portals: Portals | null = null;

  constructor(stage: Stage, client: Client) {
    this.#stage = stage;
    this.#client = client;
    this.#fog = new FogOverlay(stage);
    this.#scenery = new FlatScenery(stage);
    this.#rooms = new RoomScene(stage, client);
    this.#stopListening = client.onScenery((scenery) => this.#scenery.set(scenery));
    stage.rig = this.#rig;
  }

  get regions(): NearbyRegions | null {
    return this.#map?.regions ?? null;
  }

  get doors(): Scene["doors"] | undefined {
    return this.#map?.doors;
  }

  get lighting(): Lighting {
    return this.#client.environment;
  }

  leave(): void {
    this.#map?.dispose();
    this.#portals?.dispose();
    this.#map = this.#portals = null;
  }

  async enter(signal: AbortSignal): Promise<void> {
    const { scene, regions } = await loadMap(this.#client, signal);
    const urls = scene.art.images.map((url) => urlWithin(this.#client.url, url));
    const results = await Promise.allSettled(urls.map((url) => (url ? loadPictureIfReadable(url) : undefined)));
    const pictures = results.map((result) => (result.status === "fulfilled" ? result.value : undefined));
    signal.throwIfAborted();
    this.leave();

    const floor = new TileArt(scene.art, pictures, false);
    const layers: MapLayer[] = [floor, new TileArt(scene.art, pictures, true), new Borders(regions)];
    const background = floor.isEmpty ? null : scene.art.background;
    if (floor.isEmpty && !scene.hasRooms) layers.push(new WallMeshes(scene));
    if (!background && !scene.hasRooms) layers.push(new Lawn(regions));
    if (scene.northUp) this.#rig.viewAngle = FROM_THE_SOUTH;
    else this.#rig.viewAngle = floor.isEmpty ? FROM_ABOVE : viewAngleFor(scene.art);
    this.#stage.groundFollows = floor.isEmpty;
    this.#stage.scene.background = background ? new Color().setRGB(...background, SRGBColorSpace) : BACKDROP;
    this.#map = new MapLayers(this.#stage, regions, new Zones(scene), layers);
    this.#portals = new Portals(this.#stage, scene.portals);
    // The rest of the map stays on screen until the next attempt.
    for (const result of results) if (result.status === "rejected") throw result.reason;
  }

  update(seconds: number, ease: number, labels: Labels): void {
    this.#map?.update(this.#client, labels);
    this.#rig.scale = clamp(ROOM_METRES / (this.#client.room?.size ?? 1), MIN_SCALE, 1);
    this.#portals?.update(this.#client, seconds);
    this.#rooms.update();
    this.#scenery.update(seconds);
    this.#fog.update(this.#client.environment.fog, ease);
  }

  dispose(): void {
    this.#stopListening();
    for (const part of [this.#map, this.#portals, this.#rooms, this.#scenery, this.#fog]) part?.dispose();
  }
}
