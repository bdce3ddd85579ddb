import { element } from "./hud.ts";

/** By position on the keyboard, so that WASD has the same shape in every layout. */
const KEYS: Readonly<Record<string, readonly [number, number]>> = {
  KeyW: [0, -1],
  KeyA: [-1, 0],
  KeyS: [0, 1],
  KeyD: [1, 0],
  ArrowUp: [0, -1],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, 1],
  ArrowRight: [1, 0],
};
const STICK_REACH_PIXELS = 48;
const STICK_SLACK_PIXELS = 6;
/** The stick moves in steps, since a trembling thumb would otherwise send a new input every tick. */
const STICK_STEPS = 8;

interface Handlers {
  /** Called at once when the direction changes: a hidden tab draws no frames, and its player must still stop. */
  steer(): void;
  zoom(factor: number): void;
  use(): void;
}

/** The keyboard, the wheel, the button, and a stick that appears wherever a finger or the mouse goes down. */
export class Controls {
  readonly #held = new Set<string>();
  #stick: { pointer: number; fromX: number; fromY: number; x: number; y: number } | null = null;

  constructor(surface: HTMLElement, { steer, zoom, use }: Handlers) {
    const on = <K extends keyof WindowEventMap>(type: K, handle: (event: WindowEventMap[K]) => void): void =>
      addEventListener(type, (event) => {
        handle(event);
        steer();
      });
    on("keydown", (event) => {
      // macOS reports no release for a key that is let go while Command is down.
      if (event.metaKey) this.#held.clear();
      else if (event.code in KEYS && !event.ctrlKey && !event.altKey) {
        this.#held.add(event.code);
        event.preventDefault();
      } else if (event.code === "KeyE" && !event.repeat && !event.ctrlKey && !event.altKey) use();
    });
    element("use").addEventListener("click", use);
    on("keyup", (event) => this.#held.delete(event.code));
    on("blur", () => {
      this.#held.clear();
      this.#release();
    });
    on("pointerdown", (event) => {
      if (this.#stick || event.button !== 0 || event.composedPath().includes(element("use"))) return;
      surface.setPointerCapture(event.pointerId);
      this.#stick = { pointer: event.pointerId, fromX: event.clientX, fromY: event.clientY, x: 0, y: 0 };
      Object.assign(element("stick").style, { left: `${event.clientX}px`, top: `${event.clientY}px` });
      element("stick").hidden = false;
      this.#drag(event);
    });
    on("pointermove", (event) => this.#drag(event));
    for (const type of ["pointerup", "pointercancel"] as const) {
      on(type, (event) => event.pointerId === this.#stick?.pointer && this.#release());
    }
    surface.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        zoom(Math.exp(-event.deltaY / 800));
      },
      { passive: false },
    );
  }

  /** Right and down the screen, and no longer than 1. */
  direction(): { x: number; y: number } {
    let { x, y } = this.#stick ?? { x: 0, y: 0 };
    for (const code of this.#held) {
      x += KEYS[code]![0];
      y += KEYS[code]![1];
    }
    const length = Math.max(1, Math.hypot(x, y));
    return { x: x / length, y: y / length };
  }

  #drag(event: PointerEvent): void {
    const stick = this.#stick;
    if (event.pointerId !== stick?.pointer) return;
    const dx = event.clientX - stick.fromX;
    const dy = event.clientY - stick.fromY;
    const distance = Math.hypot(dx, dy);
    const scale = distance < STICK_SLACK_PIXELS ? 0 : 1 / Math.max(distance, STICK_REACH_PIXELS);
    stick.x = Math.round(dx * scale * STICK_STEPS) / STICK_STEPS;
    stick.y = Math.round(dy * scale * STICK_STEPS) / STICK_STEPS;
    element("knob").style.translate = `${dx * scale * STICK_REACH_PIXELS}px ${dy * scale * STICK_REACH_PIXELS}px`;
  }

  #release(): void {
    this.#stick = null;
    element("stick").hidden = true;
  }
}
