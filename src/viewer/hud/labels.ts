import type { Stage } from "../scene/stage.ts";

/** The most labels of each kind. More could not be read, and would slow the page. */
const MAX_SHOWN = 24;
const ROW_PIXELS = 19;

export type LabelKind = "me" | "player" | "npc" | "zone" | "door";

/** Text labels over points in the world. A label is removed in the first frame in which `show` is not called for it. */
export class Labels {
  readonly #parent: HTMLElement;
  readonly #stage: Stage;
  readonly #counts = new Map<LabelKind, number>();
  readonly #widths = new WeakMap<HTMLElement, number>();
  /** The labels placed so far in this frame. `x` and `y` are the centre of the bottom edge. */
  #placed: { x: number; y: number; width: number }[] = [];
  #previous = new Map<object, HTMLElement>();
  #current = new Map<object, HTMLElement>();

  constructor(parent: HTMLElement, stage: Stage) {
    this.#parent = parent;
    this.#stage = stage;
  }

  /**
   * Call it for the most important labels first, since later ones are dropped in a crowd. `part` fills a health bar,
   * from 0 to 1.
   */
  show(owner: object, kind: LabelKind, text: string, x: number, y: number, z: number, part?: number): void {
    const count = this.#counts.get(kind) ?? 0;
    const at = (text || part !== undefined) && count < MAX_SHOWN ? this.#stage.project(x, y, z) : null;
    if (!at) return;
    this.#counts.set(kind, count + 1);
    const label =
      this.#previous.get(owner) ??
      this.#parent.appendChild(Object.assign(document.createElement("div"), { className: kind }));
    this.#previous.delete(owner);
    this.#current.set(owner, label);
    label.classList.toggle("far", "portal" in owner && owner.portal !== null);
    label.classList.toggle("living", part !== undefined);
    if (part !== undefined) label.style.setProperty("--part", `${Math.round(part * 100)}%`);
    if (label.textContent !== text) {
      label.textContent = text;
      this.#widths.set(label, label.offsetWidth);
    }
    if (kind !== "zone" && kind !== "door") this.#avoidOverlap(label, at.x, at.y);
    // Text between pixels is blurred.
    label.style.transform = `translate(round(${at.x}px - 50%, 1px), round(${at.y}px - 100%, 1px))`;
  }

  finishFrame(): void {
    for (const label of this.#previous.values()) label.remove();
    this.#previous = this.#current;
    this.#current = new Map();
    this.#counts.clear();
    this.#placed = [];
  }

  /** Moves a label up one row if it would cover an earlier label, and hides it if that row is taken too. */
  #avoidOverlap(label: HTMLElement, x: number, y: number): void {
    const width = this.#widths.get(label) ?? 0;
    const lift = [0, ROW_PIXELS].find((lift) =>
      this.#placed.every(
        (other) => Math.abs(other.x - x) * 2 >= other.width + width || Math.abs(other.y - y + lift) >= ROW_PIXELS - 2,
      ),
    );
    label.style.opacity = lift === undefined ? "0" : "1";
    if (lift === undefined) return;
    label.style.translate = `0 ${-lift}px`;
    this.#placed.push({ x, y: y - lift, width });
  }
}
