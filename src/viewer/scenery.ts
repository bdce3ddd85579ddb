import { Color, SRGBColorSpace } from "three";
import type { SpaceDetails } from "../client/index.ts";
import type { Scene } from "../world/scene.ts";
import { Borders } from "./borders.ts";
import { Ground } from "./ground.ts";
import type { Labels } from "./labels.ts";
import { FROM_ABOVE, FROM_THE_SOUTH, outlookOn } from "./outlook.ts";
import { type Feature, Patch } from "./patch.ts";
import { loadPicture } from "./picture.ts";
import { Solids } from "./solids.ts";
import { BACKDROP, type Stage } from "./stage.ts";
import { TileArt } from "./tile-art.ts";
import { Zones } from "./zones.ts";

/** All that the map of one space shows. */
export interface Scenery {
  update(labels: Labels): void;
  dispose(): void;
}

/** Leaves the stage untouched if `signal` is aborted, as it is when the player has moved on to another space. */
export async function loadScenery(stage: Stage, space: SpaceDetails, signal: AbortSignal): Promise<Scenery> {
  const response = await fetch(`scene?${new URLSearchParams({ space: space.name })}`, { signal });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const scene: Scene = await response.json();
  // Tiled reads more formats than browsers do, and one such picture should not cost the whole map.
  const pictures = await Promise.all(scene.art.images.map((url) => loadPicture(url).catch(() => undefined)));
  signal.throwIfAborted();

  const floor = new TileArt(scene.art, pictures, false);
  const zones = new Zones(scene);
  const features: Feature[] = [
    floor,
    new TileArt(scene.art, pictures, true),
    zones,
    new Borders(space.unit, scene.bounds),
  ];
  const background = floor.isEmpty ? null : scene.art.background;
  if (floor.isEmpty) features.push(new Solids(scene));
  if (!background) features.push(new Ground(scene.bounds));
  if (scene.northUp) stage.outlook = FROM_THE_SOUTH;
  else stage.outlook = floor.isEmpty ? FROM_ABOVE : outlookOn(scene.art);
  stage.groundFollows = floor.isEmpty;
  stage.scene.background = background ? new Color().setRGB(...background, SRGBColorSpace) : BACKDROP;

  const patch = new Patch(stage, (area) => features.flatMap((feature) => feature.build(area)));
  return {
    update(labels: Labels): void {
      patch.update();
      zones.label(labels, stage.groundZ);
    },
    dispose(): void {
      patch.clear();
      for (const feature of features) feature.dispose();
    },
  };
}
