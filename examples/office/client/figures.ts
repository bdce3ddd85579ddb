// People, the cat and labels. Each is drawn about the origin, in the map's pixels: 16 to a metre.
import type { Entity } from "marchland/client";
import type { game, Team } from "../game.ts";

type Pen = CanvasRenderingContext2D;

export const TEAM_COLORS: Record<Team, string> = {
  Design: "#f2789f",
  Engineering: "#5aa2f0",
  Sales: "#f2a541",
  Support: "#45c39c",
};
const SKINS = ["#f7d3b5", "#e3ad82", "#b97d52", "#835537"];
const HAIRS = ["#2e2530", "#6b4229", "#d9a441", "#b5502f", "#8d8fa0"];
export const INK = "#262a3a";
const BUBBLE_WIDTH = 84;

export function occupancy({ people, capacity, silent }: Entity<typeof game, "sign">["state"]): string {
  return `${people}${capacity ? ` / ${capacity}` : ""}${silent ? " · silent" : ""}`;
}

function box(pen: Pen, color: string, x: number, y: number, width: number, height: number, radius = 1): void {
  pen.fillStyle = color;
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
}

/** `stride` swings from -1 to 1 while it walks. */
export function drawPerson(pen: Pen, { state, heading }: Entity<typeof game, "person">, stride: number): void {
  const looks = [...state.name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)!) % 9973, 0);
  const [skin, hair] = [SKINS[looks % SKINS.length]!, HAIRS[looks % HAIRS.length]!];
  const [side, away] = [Math.cos(heading) * 1.5, Math.sin(heading) < -0.5];
  box(pen, "#23284a40", -6, -1, 12, 4, 2);
  for (const sign of [-1, 1]) {
    box(pen, "#39405a", sign * 2 - 1.5, -5, 3, 6 + sign * stride * 1.5);
    box(pen, skin, sign * 5 - 1.2, -9 - sign * stride, 2.4, 5);
  }
  box(pen, TEAM_COLORS[state.team], -4.5, -11.5, 9, 8.5, 2.5);
  box(pen, hair, -5.5, -21.5, 11, looks % 3 ? 9 : 12, 4);
  box(pen, away ? hair : skin, -4.2 + side / 2, -18, 8.4, 7.5, 3);
  if (!away) for (const x of [-2.4, 1.2]) box(pen, INK, x + side, -15.8, 1.2, 2);
}

export function drawCat(pen: Pen, heading: number, stride: number): void {
  pen.scale(Math.cos(heading) < 0 ? -1 : 1, 1);
  box(pen, "#23284a40", -6, -1, 12, 3, 2);
  for (const x of [-4 + stride, 2 - stride]) box(pen, "#fff3e0", x, -3, 2, 4);
  box(pen, "#c9712c", -7, -11, 2, 7);
  box(pen, "#e58c3c", -6, -7, 11, 5.5, 2.5);
  for (const x of [2, 6]) box(pen, "#c9712c", x, -12, 2, 3);
  box(pen, "#f0a050", 2, -10.5, 6.5, 6, 2);
  for (const x of [4, 6.5]) box(pen, INK, x, -8.5, 1, 1.4);
}

export function drawTag(pen: Pen, text: string, y: number, background = "#262a3ad8"): void {
  pen.font = "600 6px system-ui, sans-serif";
  const width = pen.measureText(text).width + 7;
  box(pen, background, -width / 2, y - 4.7, width, 9, 4.5);
  pen.fillStyle = "#fff";
  pen.fillText(text, 0, y + 2);
}

export function drawBubble(pen: Pen, text: string, bottom: number): void {
  pen.font = "6.5px system-ui, sans-serif";
  const lines: string[] = [];
  for (const word of text.match(/\S{1,22}/gu) ?? []) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && pen.measureText(longer).width <= BUBBLE_WIDTH) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  const width = Math.max(...lines.map((line) => pen.measureText(line).width)) + 10;
  const top = bottom - lines.length * 8 - 8;
  box(pen, "#262a3a50", -width / 2 - 0.5, top - 0.5, width + 1, bottom - top - 1.5, 4.5);
  box(pen, "#fff", -width / 2, top, width, bottom - top - 3, 4);
  pen.fill(new Path2D(`M-3 ${bottom - 3.5} l3 3.5 l3 -3.5`));
  pen.fillStyle = INK;
  for (const [i, line] of lines.entries()) pen.fillText(line, 0, top + 8.7 + i * 8);
}
