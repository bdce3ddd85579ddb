// Draws a hero or a villager: a walking sprite, with its name and speech as HTML above it.
import type { Entity } from "marchland/client";
import type Phaser from "phaser";
import { type game, LOOKS } from "../world/game.ts";
import { element } from "./hud.ts";
import { METRE } from "./map.ts";
import sheet from "./people.png?no-inline";

/** The sheet has a row for each look. A row has a walk for each facing: right, down, left and up. */
const [FACINGS, FRAMES] = [4, 4];
const SIZE = { frameWidth: 16, frameHeight: 24 };
/** How far the feet are from the top of a frame. */
const FEET = 20;
const SPEECH_MS = 6000;

export class Person {
  readonly sprite: Phaser.GameObjects.Sprite;
  readonly #entity: Entity<typeof game, "hero" | "villager">;
  readonly #label = element("labels").appendChild(document.createElement("div"));
  readonly #bubble = this.#label.appendChild(document.createElement("span"));
  readonly #name = this.#label.appendChild(document.createElement("span"));
  #speech?: Phaser.Time.TimerEvent;

  static preload(scene: Phaser.Scene): void {
    scene.load.spritesheet("people", sheet, SIZE);
  }

  static createAnimations({ anims }: Phaser.Scene): void {
    for (let start = 0; start < LOOKS * FACINGS * FRAMES; start += FRAMES) {
      const frames = anims.generateFrameNumbers("people", { start, end: start + FRAMES - 1 });
      anims.create({ key: `walk ${start}`, frames, frameRate: 8, repeat: -1 });
    }
  }

  constructor(scene: Phaser.Scene, entity: Entity<typeof game, "hero" | "villager">, isMe: boolean) {
    this.#entity = entity;
    this.sprite = scene.add.sprite(0, 0, "people").setOrigin(0.5, FEET / SIZE.frameHeight);
    this.sprite.setVertexRoundMode("full");
    this.#label.className = isMe ? "label me" : "label";
    this.#bubble.className = "bubble";
    this.#name.className = "name";
  }

  update(): void {
    const { x, y, vx, vy, heading, state } = this.#entity;
    // A diagonal counts as sideways.
    const [east, south] = [Math.cos(heading), Math.sin(heading)];
    const facing = Math.abs(east) > 0.7 ? (east > 0 ? 0 : 2) : south > 0 ? 1 : 3;
    const start = (state.look * FACINGS + facing) * FRAMES;
    this.sprite.setPosition(x * METRE, y * METRE).setDepth(y);
    if (Math.hypot(vx, vy) > 0.2) this.sprite.play({ key: `walk ${start}`, startFrame: 1 }, true);
    else this.sprite.stop().setFrame(start);
    if (this.#name.textContent !== state.name) this.#name.textContent = state.name;
  }

  /** Call it after the camera has moved, or the label would lag a frame behind. */
  placeLabel({ worldView, zoom }: Phaser.Cameras.Scene2D.Camera): void {
    const [x, y] = [this.sprite.x - worldView.x, this.sprite.y - FEET - worldView.y];
    this.#label.style.translate = `${Math.round(x * zoom)}px ${Math.round(y * zoom)}px`;
  }

  say(text: string): void {
    this.#bubble.textContent = text;
    this.#speech?.remove();
    this.#speech = this.sprite.scene.time.delayedCall(SPEECH_MS, () => this.#bubble.replaceChildren());
  }

  destroy(): void {
    this.sprite.destroy();
    this.#label.remove();
  }
}
