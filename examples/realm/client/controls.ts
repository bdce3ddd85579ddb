// Walking, with the keys or by dragging a finger, and aiming with the mouse.
import { find, h, isGameKey } from "./dom.ts";
import type { Point, Realm } from "./realm.ts";
import type { Stage } from "./stage.ts";

/** How far a finger must move for full speed, in the page's pixels. */
const STICK_REACH = 40;

export interface Controls {
  /** The codes of the keys that are down, and "Mouse" for the left button. */
  readonly held: Set<string>;
  /** The point under the mouse, or null if no mouse is over the map. */
  aim(): Point | null;
}

export function steer(client: Realm, stage: Stage): Controls {
  const held = new Set<string>();
  const stick = h("div#stick", h("i"));
  let mouse: Point | null = null;
  let touch: { id: number; from: Point; x: number; y: number } | null = null;

  // This runs on input and not on frames, so that the hero stops even in a tab that has just been hidden.
  function move(): void {
    const axis = (...codes: string[]): number => Number(codes.some((code) => held.has(code)));
    client.me.move({
      x: touch?.x ?? axis("KeyD", "ArrowRight") - axis("KeyA", "ArrowLeft"),
      y: touch?.y ?? axis("KeyS", "ArrowDown") - axis("KeyW", "ArrowUp"),
    });
  }
  function on<Name extends keyof WindowEventMap>(name: Name, listener: (event: WindowEventMap[Name]) => unknown): void {
    addEventListener(name, (event) => {
      listener(event);
      move();
    });
  }
  const isOnMap = (event: Event): boolean => find("stage").contains(event.target as Node);

  on("keydown", (event) => isGameKey(event) && held.add(event.code));
  on("keyup", ({ code }) => held.delete(code));
  on("blur", () => held.clear());
  on("contextmenu", (event) => isOnMap(event) && event.preventDefault());
  on("pointerdown", (event) => {
    if (!isOnMap(event)) return;
    if (event.pointerType === "mouse") return held.add(event.button === 0 ? "Mouse" : "RightMouse");
    touch ??= { id: event.pointerId, from: { x: event.x, y: event.y }, x: 0, y: 0 };
    stick.style.cssText = `left: ${touch.from.x}px; top: ${touch.from.y}px`;
    return document.body.append(stick);
  });
  on("pointermove", (event) => {
    if (event.pointerType === "mouse") mouse = isOnMap(event) ? { x: event.x, y: event.y } : null;
    if (event.pointerId !== touch?.id) return;
    const [x, y] = [event.x - touch.from.x, event.y - touch.from.y];
    const length = Math.max(STICK_REACH, Math.hypot(x, y));
    Object.assign(touch, { x: x / length, y: y / length });
    stick.style.setProperty("--knob", `${touch.x * STICK_REACH}px ${touch.y * STICK_REACH}px`);
  });
  for (const name of ["pointerup", "pointercancel"] as const) {
    on(name, ({ pointerId, pointerType }) => {
      if (pointerType === "mouse") for (const code of ["Mouse", "RightMouse"]) held.delete(code);
      if (pointerId !== touch?.id) return;
      touch = null;
      stick.remove();
    });
  }
  return { held, aim: () => mouse && stage.toMetres(mouse) };
}
