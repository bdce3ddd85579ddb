import type { PaintedScene } from "marchland/canvas";
import { QUESTS } from "../tables.ts";
import { find, h } from "./dom.ts";
import { placeOf } from "./map.ts";
import type { Point, Realm } from "./realm.ts";
import { PIXELS } from "./stage.ts";

const SIZE = 384;
const DOTS: Record<string, [color: string, radius: number]> = {
  hero: ["#8cc2f2", 6],
  monster: ["#f2554a", 4],
  boss: ["#f2554a", 11],
};

export function showMinimap(client: Realm, map: () => PaintedScene | null): void {
  const [ground, dots] = [0, 1].map(
    () => Object.assign(document.createElement("canvas"), { width: SIZE, height: SIZE }).getContext("2d")!,
  ) as [CanvasRenderingContext2D, CanvasRenderingContext2D];
  find("right").prepend(h("div#minimap.card", ground.canvas, dots.canvas));
  let shown: PaintedScene | null = null;

  setInterval(() => {
    const drawn = map();
    if (!drawn) return;
    const { width, height } = drawn.below;
    const scale = SIZE / Math.max(width, height);
    const [left, top] = [(SIZE - width * scale) / 2, (SIZE - height * scale) / 2];
    if (drawn !== shown) {
      shown = drawn;
      ground.reset();
      ground.imageSmoothingQuality = "high";
      for (const layer of [drawn.below, drawn.above]) ground.drawImage(layer, left, top, width * scale, height * scale);
    }
    const dot = ({ x, y }: Point, color: string, radius: number): void => {
      Object.assign(dots, { fillStyle: color, strokeStyle: "#1b1829", lineWidth: 2.5 }).beginPath();
      dots.arc(left + x * PIXELS * scale, top + y * PIXELS * scale, radius, 0, 2 * Math.PI);
      dots.fill();
      dots.stroke();
    };
    dots.reset();
    const goal = placeOf(drawn, QUESTS[client.me.state.quest]?.where ?? "");
    if (goal) dot(goal, "#ffd45e", 10);
    for (const entity of client.entities.values()) if (DOTS[entity.type]) dot(entity, ...DOTS[entity.type]!);
    dot(client.me, "#ffffff", 8);
  }, 200);
}
