// Draws the scene that the server gives, and again in each new space and after a deploy that changes the map.
import { type PaintedScene, paintScene } from "marchland/canvas";
import { h } from "./dom.ts";
import { pin } from "./labels.ts";
import type { Point, Realm } from "./realm.ts";
import { DEPTH, PIXELS, type Stage } from "./stage.ts";

/** The middle of the zone with that name, or else the public marker. */
export function placeOf(map: PaintedScene | null, name: string): Point | undefined {
  const shape = map?.scene.zones.find((zone) => zone.name === name)?.shape;
  if (shape?.kind !== "polygon") return map?.scene.markers.find((marker) => marker.name === name);
  const mean = (axis: number): number =>
    shape.points.reduce((sum, value, i) => sum + (i % 2 === axis ? value : 0), 0) / (shape.points.length / 2);
  return { x: mean(0), y: mean(1) };
}

/** Returns a function that gives the map of the hero's space, or null while that loads. */
export function drawMap(client: Realm, stage: Stage): () => PaintedScene | null {
  const camera = stage.cameras.main;
  let map: PaintedScene | null = null;
  let latest = 0;
  let signs: (() => void)[] = [];

  function show(drawn: PaintedScene): void {
    for (const layer of ["below", "above"] as const) {
      stage.children.getByName(layer)?.destroy();
      if (stage.textures.exists(layer)) stage.textures.remove(layer);
      // `addCanvas` would also copy every pixel out of the canvas.
      stage.textures.addImage(layer, drawn[layer] as unknown as HTMLImageElement);
      const image = stage.add.image(0, 0, layer).setName(layer);
      image.setOrigin(0).setDepth(layer === "below" ? DEPTH.map : DEPTH.roofs);
    }
    stage.mapSize = { x: drawn.below.width, y: drawn.below.height };
    const [red, green, blue] = drawn.scene.art.background ?? [0, 0, 0];
    camera.setBackgroundColor(`rgb(${[red, green, blue].map((share) => Math.round(share * 255))})`);
    for (const remove of signs) remove();
    signs = drawn.scene.doors.flatMap(({ name, shape }) =>
      shape.kind === "circle" ? pin(stage, h("div.tag", name), shape, -0.25) : [],
    );
    map = drawn;
  }

  async function load(): Promise<void> {
    // The hero may have moved on before the pictures arrive.
    const turn = ++latest;
    try {
      const drawn = await paintScene(await client.scene(), { pixelsPerMetre: PIXELS });
      if (turn !== latest) return;
      if (!map) camera.resetFX().fadeIn(400);
      show(drawn);
    } catch (error) {
      console.warn(error);
      setTimeout(() => turn === latest && client.status !== "closed" && load(), 2000);
    }
  }

  client.onSpace(() => {
    map = null;
    camera.resetFX().fadeOut(1);
    void load();
  });
  client.onMapChange(load);
  return () => map;
}
