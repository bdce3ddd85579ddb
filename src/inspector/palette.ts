import type { PlaceKind } from "../protocol/wire/inspector.ts";
import type { Color } from "../space/map.ts";

export const INK = "#10151c";
export const PAPER = "#f4f7fb";
export const ACCENT = "#ffd45e";
export const DIM = "#94a1b4";

export const PLACE_COLORS: Readonly<Record<PlaceKind, string>> = {
  zone: "#c9b3ff",
  marker: "#7fe3c4",
  door: "#ffb168",
  boundary: "#ff8d85",
  portal: "#6fd8ff",
};

const WORKER_COLORS = ["#4da3ff", "#ff7eb3", "#ffc247", "#45d9a6", "#b18cff", "#ff8a57", "#4fd8ea", "#b9de52"];
const workers = new Map<string, string>();

/** A worker keeps its colour for as long as the page is open. */
export function colorOfWorker(address: string | null): string {
  if (address === null) return DIM;
  if (!workers.has(address)) workers.set(address, WORKER_COLORS[workers.size % WORKER_COLORS.length]!);
  return workers.get(address)!;
}

export function hexOf(color: Color): string {
  const byte = (part: number): number => Math.round(Math.max(0, Math.min(part, 1)) * 255);
  return `#${color.map((part) => byte(part).toString(16).padStart(2, "0")).join("")}`;
}

/** Formats a fraction of a CPU core as a percentage. */
export function percent(share: number): string {
  return `${(share * 100).toFixed(share < 0.01 ? 2 : share < 0.1 ? 1 : 0)}%`;
}
