// Draws the map that the server has read, so the page needs no copy of the Tiled files.
import type { Scene } from "marchland/client";
import Phaser from "phaser";

const { Rectangle } = Phaser.Geom;
type Art = Scene["art"];
type Picture = Pick<Art["stamps"][number], "image" | "source">;

/** Phaser's pixels in a metre, which is the width of a tile. */
export const METRE = 16;
/** Tiles are laid out this far beyond the camera's view, so that it can move before they are laid out again. */
const MARGIN = 4 * METRE;
/** The depth of a person is its y, which is between these. */
const DEPTHS = { ground: -1e9, overhead: 1e9 };

export class MapView {
  readonly #scene: Phaser.Scene;
  readonly #art: Art;
  readonly #textures: Phaser.Textures.Texture[];
  /** How far a tile can reach from its cell, since a tile may be a whole house. */
  readonly #reach: number;
  /** Only the tiles near the camera have images, and these are reused as it moves. */
  readonly #pools = { ground: [] as Phaser.GameObjects.Image[], overhead: [] as Phaser.GameObjects.Image[] };
  #animated: { image: Phaser.GameObjects.Image; frames: Art["animations"][number] }[] = [];
  #covered = new Rectangle();

  static async load(scene: Phaser.Scene, art: Art): Promise<MapView> {
    const images = art.images.map((src) => Object.assign(new Image(), { crossOrigin: "anonymous", src }));
    await Promise.all(images.map((image) => image.decode()));
    return new MapView(scene, art, images);
  }

  private constructor(scene: Phaser.Scene, art: Art, images: HTMLImageElement[]) {
    this.#scene = scene;
    this.#art = art;
    this.#textures = images.map((image) => scene.textures.addImage(Phaser.Utils.String.UUID(), image)!);
    const sizes = art.stamps.map(({ corner, across, down }) => 2 * Math.hypot(...corner, ...across, ...down));
    this.#reach = METRE * sizes.reduce((most, size) => Math.max(most, size), 0);
  }

  update(view: Phaser.Geom.Rectangle, timeMs: number): void {
    if (!Rectangle.ContainsRect(this.#covered, view)) this.#layOut(view);
    for (const { image, frames } of this.#animated) {
      let leftMs = timeMs % frames.reduce((sum, { durationMs }) => sum + durationMs, 0);
      let index = 0;
      while (index < frames.length - 1 && leftMs >= frames[index].durationMs) leftMs -= frames[index++].durationMs;
      const { displayWidth, displayHeight } = image;
      this.#show(image, frames[index]).setDisplaySize(displayWidth, displayHeight);
    }
  }

  destroy(): void {
    for (const each of [...this.#pools.ground, ...this.#pools.overhead, ...this.#textures]) each.destroy();
  }

  #layOut(view: Phaser.Geom.Rectangle): void {
    this.#covered = Rectangle.Inflate(Rectangle.Clone(view), MARGIN, MARGIN);
    const near = Rectangle.Inflate(Rectangle.Clone(this.#covered), this.#reach, this.#reach);
    const used = { ground: 0, overhead: 0 };
    this.#animated = [];
    for (const image of [...this.#pools.ground, ...this.#pools.overhead]) image.setVisible(false);
    for (const { cells, overhead, opacity } of this.#art.layers) {
      const level = overhead ? "overhead" : "ground";
      for (let i = 0; i < cells.length; i += 3) {
        const [x, y] = [cells[i + 1] * METRE, cells[i + 2] * METRE];
        if (!near.contains(x, y)) continue;
        const stamp = this.#art.stamps[cells[i]];
        const pool = this.#pools[level];
        if (used[level] === pool.length) pool.push(this.#newImage(DEPTHS[level]));
        const image = this.#show(pool[used[level]++], stamp)
          .setVisible(true)
          .setAlpha(opacity);
        // The two sides of a stamp give its size, its rotation, and whether it is flipped.
        const { corner, across, down, animation } = stamp;
        const width = Math.hypot(...across);
        const height = (across[0] * down[1] - across[1] * down[0]) / width;
        image.setPosition(x + corner[0] * METRE, y + corner[1] * METRE).setRotation(Math.atan2(across[1], across[0]));
        image.setDisplaySize(width * METRE, height * METRE);
        if (animation !== undefined) this.#animated.push({ image, frames: this.#art.animations[animation] });
      }
    }
  }

  /** Corners are rounded to whole pixels of the screen, or there would be seams between the tiles. */
  #newImage(depth: number): Phaser.GameObjects.Image {
    return this.#scene.add.image(0, 0, "__DEFAULT").setOrigin(0).setDepth(depth).setVertexRoundMode("full");
  }

  #show(image: Phaser.GameObjects.Image, picture: Picture): Phaser.GameObjects.Image {
    const texture = this.#textures[picture.image];
    const frame = picture.source?.join() ?? "__BASE";
    if (picture.source && !texture.has(frame)) texture.add(frame, 0, ...picture.source);
    return image.setTexture(texture.key, frame);
  }
}
