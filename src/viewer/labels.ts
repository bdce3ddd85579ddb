import { setText } from "./hud.ts";
import type { Stage } from "./stage.ts";

/** For each kind. More than this cannot be read, and would slow the page. */
const MOST_SHOWN = 24;

export type LabelKind = "me" | "player" | "npc" | "zone";

/** Text over points of the world. A label lasts for as long as it is shown in every frame. */
export class Labels {
  readonly #parent: HTMLElement;
  readonly #stage: Stage;
  readonly #counts = new Map<LabelKind, number>();
  #previous = new Map<object, HTMLElement>();
  #current = new Map<object, HTMLElement>();

  constructor(parent: HTMLElement, stage: Stage) {
    this.#parent = parent;
    this.#stage = stage;
  }

  /** Show the most important first, since the last are left out of a crowd. */
  show(owner: object, kind: LabelKind, text: string, x: number, y: number, z: number): void {
    const count = this.#counts.get(kind) ?? 0;
    const at = text && count < MOST_SHOWN ? this.#stage.project(x, y, z) : null;
    if (!at) return;
    this.#counts.set(kind, count + 1);
    const label =
      this.#previous.get(owner) ??
      this.#parent.appendChild(Object.assign(document.createElement("div"), { className: kind }));
    this.#previous.delete(owner);
    this.#current.set(owner, label);
    setText(label, text);
    // Text between pixels is blurred.
    label.style.transform = `translate(round(${at.x}px - 50%, 1px), round(${at.y}px - 100%, 1px))`;
  }

  finishFrame(): void {
    for (const label of this.#previous.values()) label.remove();
    this.#previous = this.#current;
    this.#current = new Map();
    this.#counts.clear();
  }
}
