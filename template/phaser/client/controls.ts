// Turns the keyboard, and a drag with a finger or the mouse, into a direction to walk in.
import Phaser from "phaser";
import { element } from "./hud.ts";

/** A drag of this many pixels is full speed. */
const STICK_RADIUS = 48;

export class Controls {
  readonly #input: Phaser.Input.InputPlugin;
  readonly #keys: Record<string, Phaser.Input.Keyboard.Key>;

  constructor({ input }: Phaser.Scene) {
    this.#input = input;
    // Phaser must not capture these keys, or they could not be typed in the chat.
    this.#keys = input.keyboard!.addKeys("W,A,S,D,UP,LEFT,DOWN,RIGHT", false) as never;
  }

  /** Call it once a frame. */
  direction(): { x: number; y: number } {
    const dragged = this.#stick();
    if (dragged) return dragged;
    if (document.activeElement instanceof HTMLInputElement) return { x: 0, y: 0 };
    const held = (...names: string[]): number => Number(names.some((name) => this.#keys[name].isDown));
    return { x: held("D", "RIGHT") - held("A", "LEFT"), y: held("S", "DOWN") - held("W", "UP") };
  }

  /** The stick appears wherever a drag begins. */
  #stick(): { x: number; y: number } | null {
    const { isDown, downElement, downX, downY, x, y } = this.#input.activePointer;
    const stick = element("stick");
    stick.hidden = !(isDown && downElement instanceof HTMLCanvasElement);
    if (stick.hidden) return null;
    const knob = new Phaser.Math.Vector2(x - downX, y - downY).limit(STICK_RADIUS);
    stick.style.cssText = `left: ${downX}px; top: ${downY}px; --knob: ${knob.x}px ${knob.y}px`;
    return { x: knob.x / STICK_RADIUS, y: knob.y / STICK_RADIUS };
  }
}
