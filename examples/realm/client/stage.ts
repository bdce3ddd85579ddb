// Starts Phaser, and keeps its camera on the hero. Phaser's unit is a pixel of the art, and the game's is a metre.
import Phaser from "phaser";
import { ICONS, SHEETS } from "./art.ts";
import type { Point, Realm } from "./realm.ts";

export const PIXELS = 16;
/** A figure's depth is its y in pixels, which lies between `ground` and `roofs`. */
export const DEPTH = { map: -2, ground: -1, roofs: 1e5, air: 1e5 + 1 };

/** The nearest centre for a view that shows nothing beyond the map. Phaser's bounds would push a small map into a corner. */
const within = (centre: number, view: number, map: number): number =>
  view >= map ? map / 2 : Phaser.Math.Clamp(centre, view / 2, map - view / 2);

export class Stage extends Phaser.Scene {
  /** In pixels of the art. */
  mapSize: Point = { x: Infinity, y: Infinity };

  /** Calls a function before every frame is drawn, until the returned function is called. */
  everyFrame(draw: () => void): () => void {
    this.events.on(Phaser.Scenes.Events.POST_UPDATE, draw);
    return () => void this.events.off(Phaser.Scenes.Events.POST_UPDATE, draw);
  }

  /** From metres to the page's pixels. */
  toPage({ x, y }: Point): Point {
    const { scrollX, scrollY, zoom, centerX, centerY } = this.cameras.main;
    return {
      x: (x * PIXELS - scrollX - centerX) * zoom + centerX,
      y: (y * PIXELS - scrollY - centerY) * zoom + centerY,
    };
  }

  toMetres({ x, y }: Point): Point {
    const point = this.cameras.main.getWorldPoint(x, y);
    return { x: point.x / PIXELS, y: point.y / PIXELS };
  }
}

function addSheet(stage: Stage, name: string): void {
  const texture = stage.textures.get(name);
  const { width, height } = texture.getSourceImage();
  const size = width / 5;
  stage.textures.addSpriteSheet("", texture, {
    frameWidth: size,
    frameHeight: size,
    endFrame: (5 * height) / size - 1,
  });
}

export function startStage(client: Realm): Promise<Stage> {
  return new Promise((resolve) => {
    class RealmStage extends Stage {
      preload(): void {
        for (const [name, url] of Object.entries({ ...SHEETS, ...ICONS })) this.load.image(name, url);
      }

      create(): void {
        for (const name of Object.keys(SHEETS)) addSheet(this, name);
        resolve(this);
      }

      override update(): void {
        client.update();
        const { width, height } = this.scale;
        const zoom = Math.max(2, Math.round(Math.min(width, height) / 320));
        const x = within(client.me.x * PIXELS, width / zoom, this.mapSize.x);
        const y = within((client.me.y - 0.5) * PIXELS, height / zoom, this.mapSize.y);
        this.cameras.main.setZoom(zoom).centerOn(x, y);
      }
    }
    new Phaser.Game({
      parent: "stage",
      scene: RealmStage,
      scale: { mode: Phaser.Scale.RESIZE },
      render: { antialias: false },
      audio: { noAudio: true },
      // The page listens for input itself, so that its HTML panels and the game agree on who gets a key.
      input: { keyboard: false, mouse: false, touch: false },
      banner: false,
    });
  });
}
