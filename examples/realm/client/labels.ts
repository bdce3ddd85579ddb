import { find } from "./dom.ts";
import type { Point } from "./realm.ts";
import type { Stage } from "./stage.ts";

/** Keeps an element so many metres above a point, until the returned function is called. HTML stays sharp at any zoom. */
export function pin(stage: Stage, element: HTMLElement, point: Point, metres: number): () => void {
  const follow = (): void => {
    const { x, y } = stage.toPage({ x: point.x, y: point.y - metres });
    element.style.translate = `calc(${Math.round(x)}px - 50%) calc(${Math.round(y)}px - 100%)`;
  };
  follow();
  find("labels").append(element);
  const stop = stage.everyFrame(follow);
  return () => {
    stop();
    element.remove();
  };
}
