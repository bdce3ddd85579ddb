import type { Point } from "../geometry/shapes.ts";
import type { Camera } from "./camera.ts";

/** A drag shorter than this counts as a click. */
const DRAG_PIXELS = 4;

export interface Drag {
  move(to: Point): void;
  end?(): void;
}

/** What the pointer does on the map. Points are in metres. */
export interface Gestures {
  /** Starts a drag. If it returns null, the drag pans the map. */
  drag(from: Point): Drag | null;
  click(at: Point, event: PointerEvent): void;
  /** Returns the CSS cursor. */
  hover(at: Point): string;
}

export function watchPointer(canvas: HTMLCanvasElement, camera: Camera, gestures: () => Gestures): void {
  const pixelOf = ({ offsetX, offsetY }: MouseEvent): Point => ({ x: offsetX, y: offsetY });
  let press: { id: number; pixel: Point; at: Point; main: boolean; drag?: Drag | null } | null = null;

  canvas.onpointerdown = (event): void => {
    if (press) return;
    // Apply the focused field to its own place, before the click selects another place.
    (document.activeElement as HTMLElement | null)?.blur();
    canvas.setPointerCapture(event.pointerId);
    const pixel = pixelOf(event);
    press = { id: event.pointerId, pixel, at: camera.toWorld(pixel), main: event.button === 0 };
  };
  canvas.onpointermove = (event): void => {
    const pixel = pixelOf(event);
    if (!press) canvas.style.cursor = gestures().hover(camera.toWorld(pixel));
    if (press?.id !== event.pointerId) return;
    if (press.drag === undefined) {
      if (Math.hypot(pixel.x - press.pixel.x, pixel.y - press.pixel.y) < DRAG_PIXELS) return;
      press.drag = press.main ? gestures().drag(press.at) : null;
    }
    if (press.drag) press.drag.move(camera.toWorld(pixel));
    else camera.pin(press.at, pixel);
  };
  canvas.onpointerup = canvas.onpointercancel = (event): void => {
    if (press?.id !== event.pointerId) return;
    if (press.drag === undefined && press.main && event.type === "pointerup") gestures().click(press.at, event);
    press.drag?.end?.();
    press = null;
  };
  canvas.oncontextmenu = (event): void => event.preventDefault();
  canvas.onwheel = (event): void => {
    event.preventDefault();
    camera.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)), pixelOf(event));
  };
}
