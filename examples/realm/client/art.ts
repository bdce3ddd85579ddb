// The pictures that ../draw makes. A sheet has five square frames in a row, and one row or three.
import { h } from "./dom.ts";

const byName = (urls: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(urls).map(([path, url]) => [/(\w+)\.png$/.exec(path)![1], url]));

export const SHEETS = byName(import.meta.glob("./art/sheets/*.png", { eager: true, import: "default" }));
export const ICONS = byName(import.meta.glob("./art/icons/*.png", { eager: true, import: "default" }));

export const icon = (name: string): HTMLElement => Object.assign(h("img.icon"), { src: ICONS[name], alt: "" });

export function portrait(sheet: string): HTMLElement {
  const element = h("span.portrait");
  element.style.backgroundImage = `url("${SHEETS[sheet]}")`;
  return element;
}
