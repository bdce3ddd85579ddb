import { isInDialog } from "./dom.ts";
import type { Session } from "./session.ts";

/** The keys and the pointer that the player is holding down. */
export class Controls {
  pointer: PointerEvent | null = null;
  readonly #held = new Set<string>();

  constructor(canvas: HTMLCanvasElement, { client, signal }: Session) {
    const held = this.#held;
    const press = (event: KeyboardEvent): void => {
      if (!(event.target instanceof HTMLInputElement || isInDialog(event))) held.add(event.code);
    };
    addEventListener("keydown", press, { signal });
    addEventListener("keyup", ({ code }) => held.delete(code), { signal });
    const stop = (): void => {
      held.clear();
      // Stop now, since a hidden tab draws no more frames.
      client.me.move({ x: 0, y: 0 });
    };
    addEventListener("blur", stop, { signal });
    const point = (event: PointerEvent): void => {
      this.pointer = event.buttons === 1 && event.type !== "pointerleave" ? event : null;
    };
    for (const type of ["pointerdown", "pointermove", "pointerup", "pointerleave"] as const) {
      canvas.addEventListener(type, point, { signal });
    }
  }

  direction(): { x: number; y: number } {
    const holds = (...codes: string[]): number => Number(codes.some((code) => this.#held.has(code)));
    return {
      x: holds("KeyD", "ArrowRight") - holds("KeyA", "ArrowLeft"),
      y: holds("KeyS", "ArrowDown") - holds("KeyW", "ArrowUp"),
    };
  }
}
