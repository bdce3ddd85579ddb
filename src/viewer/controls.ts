import { clamp, type Point } from "../geometry/shapes.ts";
import { element } from "./hud/hud.ts";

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
const TURN_KEYS: Readonly<Record<string, number>> = { KeyQ: 1, KeyR: -1 };
const FLIGHT_KEYS: Readonly<Record<string, readonly [keyof Flight, number]>> = {
  KeyW: ["forward", 1],
  KeyS: ["forward", -1],
  KeyA: ["yaw", 1],
  KeyD: ["yaw", -1],
  ArrowLeft: ["yaw", 1],
  ArrowRight: ["yaw", -1],
  ArrowUp: ["pitch", 1],
  ArrowDown: ["pitch", -1],
  KeyQ: ["roll", -1],
  KeyE: ["roll", 1],
};
const TURN_RADIANS_PER_SECOND = 2;
const TURN_RADIANS_PER_PIXEL = 0.006;
const STICK_REACH_PIXELS = 48;
const CLICK_SLACK_PIXELS = 14;
const STICK_SLACK_PIXELS = 6;
/** The virtual stick is quantized to this many steps, or a trembling thumb would send a new input every tick. */
const STICK_STEPS = 8;
/** Two fingers that go down within this time are a pinch, even if the first has already moved. */
const PINCH_MS = 250;

type Flight = Record<"forward" | "yaw" | "pitch" | "roll", number>;

interface Handlers {
  /** Whether the player is flying. E then rolls the ship, and F is the use key. */
  flies(): boolean;
  /** Whether the camera can be turned. */
  turns(): boolean;
  /** Called as soon as the direction changes, because a hidden tab draws no frames and its player must still stop. */
  steer(): void;
  zoom(factor: number): void;
  turn(left: number, down: number): void;
  use(): void;
  drop(): void;
  /** Called when the mouse or a finger goes down and up without dragging. */
  click(at: Point): void;
}

/** Whether a key event is for a text field, and so must not control the player. */
export const isTyping = ({ target }: Event): boolean => target instanceof HTMLInputElement;

/**
 * Reads the keyboard, the mouse wheel, the on-screen buttons, and a virtual stick that appears wherever a finger or the
 * mouse goes down. The right mouse button turns the camera, and so does a second finger while the first one walks.
 * Any other two fingers pinch.
 */
export class Controls {
  readonly #held = new Set<string>();
  /** Where each pointer went down, by pointer id, until it is dragged. */
  readonly #presses = new Map<number, Point>();
  /** Where each pointer that is down is now, by pointer id. */
  readonly #pointers = new Map<number, Point>();
  #stick: { pointer: number; sinceMs: number; fromX: number; fromY: number; x: number; y: number } | null = null;
  /** The pointer that turns the camera. */
  #grip: number | null = null;
  /** True from the start of a pinch until every finger has lifted. */
  #isPinching = false;

  constructor(surface: HTMLElement, { flies, turns, steer, zoom, turn, use, drop, click }: Handlers) {
    const on = <K extends keyof WindowEventMap>(type: K, handle: (event: WindowEventMap[K]) => void): void =>
      addEventListener(type, (event) => {
        handle(event);
        steer();
      });
    on("keydown", (event) => {
      // macOS reports no release for a key that is let go while Command is down.
      if (event.metaKey) this.#held.clear();
      if (event.metaKey || event.ctrlKey || event.altKey || isTyping(event)) return;
      if (flies() ? event.code in FLIGHT_KEYS : event.code in KEYS || event.code in TURN_KEYS) {
        this.#held.add(event.code);
        event.preventDefault();
      } else if (event.code === (flies() ? "KeyF" : "KeyE") && !event.repeat) use();
      else if (event.code === "KeyG" && !event.repeat) drop();
    });
    element("use").addEventListener("click", use);
    element("drop").addEventListener("click", drop);
    // Do not focus a clicked button, or it would capture the Enter key.
    on(
      "mousedown",
      (event) => event.target instanceof HTMLElement && event.target.closest("button") && event.preventDefault(),
    );
    on("keyup", (event) => this.#held.delete(event.code));
    on("blur", () => {
      this.#held.clear();
      this.#pointers.clear();
      this.#grip = null;
      this.#isPinching = false;
      this.#release();
    });
    on("pointerdown", (event) => {
      // Capturing the pointer would take the click away from a link or a button.
      if (event.target !== surface) return;
      const { pointerId: pointer, clientX: x, clientY: y, button, timeStamp } = event;
      const stick = this.#stick;
      this.#pointers.set(pointer, { x, y });
      if (this.#isPinching) return;
      if (button === 0) this.#presses.set(pointer, { x, y });
      if (stick) {
        const isSteering = timeStamp - stick.sinceMs > PINCH_MS && (flies() || stick.x !== 0 || stick.y !== 0);
        if (isSteering) this.#grip = pointer;
        else this.#startPinch();
      } else if (button === 2) this.#grip = pointer;
      else if (button === 0) {
        surface.setPointerCapture(pointer);
        this.#stick = { pointer, sinceMs: timeStamp, fromX: x, fromY: y, x: 0, y: 0 };
        Object.assign(element("stick").style, { left: `${x}px`, top: `${y}px` });
        element("stick").hidden = false;
        this.#drag(event);
      }
    });
    on("pointermove", (event) => {
      const { pointerId: pointer, clientX: x, clientY: y } = event;
      const last = this.#pointers.get(pointer);
      if (!last) return;
      this.#pointers.set(pointer, { x, y });
      this.#drag(event);
      const press = this.#presses.get(pointer);
      if (press && Math.hypot(x - press.x, y - press.y) > CLICK_SLACK_PIXELS) {
        this.#presses.delete(pointer);
        // The second finger is neither a tap nor able to turn the camera.
        if (pointer === this.#grip && !turns()) this.#startPinch();
      }
      const other = this.#isPinching ? [...this.#pointers].find(([id]) => id !== pointer)?.[1] : undefined;
      const spread = (from: Point, to: Point): number => Math.max(1, Math.hypot(to.x - from.x, to.y - from.y));
      if (other) zoom(spread({ x, y }, other) / spread(last, other));
      // In a pinch, the camera follows the point between the fingers.
      const radiansPerPixel = TURN_RADIANS_PER_PIXEL / (other ? 2 : 1);
      if (other || pointer === this.#grip) turn((last.x - x) * radiansPerPixel, (y - last.y) * radiansPerPixel);
    });
    for (const type of ["pointerup", "pointercancel"] as const) {
      on(type, ({ pointerId: pointer, clientX: x, clientY: y }) => {
        if (this.#presses.delete(pointer) && type === "pointerup") click({ x, y });
        if (pointer === this.#stick?.pointer) this.#release();
        if (pointer === this.#grip) this.#grip = null;
        this.#pointers.delete(pointer);
        this.#isPinching &&= this.#pointers.size > 0;
      });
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

  /** The walking direction on the screen: x is right and y is down. Its length is at most 1. */
  direction(): { x: number; y: number } {
    let { x, y } = this.#stick ?? { x: 0, y: 0 };
    for (const code of this.#held) {
      x += KEYS[code]?.[0] ?? 0;
      y += KEYS[code]?.[1] ?? 0;
    }
    const length = Math.max(1, Math.hypot(x, y));
    return { x: x / length, y: y / length };
  }

  /** The inputs of a flight, each from -1 to 1. The stick thrusts for as long as it is held. */
  flight(): Flight {
    const stick = this.#stick;
    const flight = { forward: stick ? 1 : 0, yaw: 0 - (stick?.x ?? 0), pitch: 0 - (stick?.y ?? 0), roll: 0 };
    for (const code of this.#held) {
      const [input, amount] = FLIGHT_KEYS[code] ?? ["forward", 0];
      flight[input] += amount;
    }
    for (const [input] of Object.values(FLIGHT_KEYS)) flight[input] = clamp(flight[input], -1, 1);
    return flight;
  }

  /** How fast the keys are turning the camera to the left, in radians per second. */
  turning(): number {
    return [...this.#held].reduce((sum, code) => sum + (TURN_KEYS[code] ?? 0), 0) * TURN_RADIANS_PER_SECOND;
  }

  #startPinch(): void {
    this.#isPinching = true;
    this.#grip = null;
    this.#presses.clear();
    this.#release();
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
