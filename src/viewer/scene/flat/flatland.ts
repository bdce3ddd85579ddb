import { Color, SRGBColorSpace } from "three";
import type { Client } from "../../../client/index.ts";
import { clamp } from "../../../geometry/shapes.ts";
import { FROM_ABOVE, FROM_THE_SOUTH, outlookOn } from "../../cameras/outlook.ts";
import { OverheadRig } from "../../cameras/overhead-rig.ts";
import { urlWithin } from "../../fetch-json.ts";
import type { Labels } from "../../hud/labels.ts";
import { Borders } from "../borders.ts";
import { MapFeatures, survey } from "../chart.ts";
import { FogOverlay } from "../fog.ts";
import type { Lighting } from "../lights.ts";
import type { Feature } from "../patch.ts";
import { loadPicture } from "../picture.ts";
import { Portals } from "../portals.ts";
import type { NearbyRegions } from "../regions.ts";
import type { Setting } from "../setting.ts";
import { BACKDROP, type Stage } from "../stage.ts";
import { Zones } from "../zones.ts";
import { Lawn } from "./ground.ts";
import { Nature } from "./nature.ts";
import { RoomScene } from "./rooms.ts";
import { Solids } from "./solids.ts";
import { TileArt } from "./tile-art.ts";

/** With rooms larger than this, the camera zooms out, as far as `MIN_SCALE`, to keep the neighbouring rooms in view. */
const ROOM_METRES = 12;
const LEAST_SCALE = 0.5;

/** Renders a 2D space without terrain from above: its tile art, its rooms, or a plain lawn. */
export class Flatland implements Setting {
  readonly #stage: Stage;
  readonly #client: Client;
  readonly #rig = new OverheadRig();
  readonly #fog: FogOverlay;
  readonly #nature: Nature;
  readonly #rooms: RoomScene;
  readonly #stopListening: () => void;
  #chart: MapFeatures | null = null;
  #portals: Portals | null = null;

  constructor(stage: Stage, client: Client) {
    this.#stage = stage;
    this.#client = client;
    this.#fog = new FogOverlay(stage);
    this.#nature = new Nature(stage);
    this.#rooms = new RoomScene(stage, client);
    this.#stopListening = client.onScenery((scenery) => this.#nature.set(scenery));
    stage.rig = this.#rig;
  }

  get regions(): NearbyRegions | null {
    return this.#chart?.regions ?? null;
  }

  get lighting(): Lighting {
    return this.#client.environment;
  }

  async enter(signal: AbortSignal): Promise<void> {
    this.#chart?.dispose();
    this.#portals?.dispose();
    this.#chart = this.#portals = null;
    const { scene, regions } = await survey(this.#client, signal);
    const urls = scene.art.images.map((url) => urlWithin(this.#client.url, url));
    // Tiled reads more image formats than browsers do, and one unreadable image should not fail the whole map.
    const pictures = await Promise.all(urls.map((url) => (url ? loadPicture(url).catch(() => undefined) : undefined)));
    signal.throwIfAborted();

    const floor = new TileArt(scene.art, pictures, false);
    const features: Feature[] = [floor, new TileArt(scene.art, pictures, true), new Borders(regions)];
    const background = floor.isEmpty ? null : scene.art.background;
    if (floor.isEmpty && !scene.hasRooms) features.push(new Solids(scene));
    if (!background && !scene.hasRooms) features.push(new Lawn(regions));
    if (scene.northUp) this.#rig.outlook = FROM_THE_SOUTH;
    else this.#rig.outlook = floor.isEmpty ? FROM_ABOVE : outlookOn(scene.art);
    this.#stage.groundFollows = floor.isEmpty;
    this.#stage.scene.background = background ? new Color().setRGB(...background, SRGBColorSpace) : BACKDROP;
    this.#chart = new MapFeatures(this.#stage, regions, new Zones(scene), features);
    this.#portals = new Portals(this.#stage, scene.portals);
  }

  update(seconds: number, ease: number, labels: Labels): void {
    this.#chart?.update(this.#client, labels);
    this.#rig.scale = clamp(ROOM_METRES / (this.#client.room?.size ?? 1), LEAST_SCALE, 1);
    this.#portals?.update(this.#client, seconds);
    this.#rooms.update();
    this.#nature.update(seconds);
    this.#fog.update(this.#client.environment.fog, ease);
  }

  dispose(): void {
    this.#stopListening();
    for (const part of [this.#chart, this.#portals, this.#rooms, this.#nature, this.#fog]) part?.dispose();
  }
}
