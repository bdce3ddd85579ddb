import { type PerspectiveCamera, Vector3 } from "three";
import type { Vector } from "../../geometry/rotation.ts";
import { clamp } from "../../geometry/shapes.ts";
import type { Position } from "../../geometry/spheres.ts";
import { TO_STAGE } from "../cameras/chase-rig.ts";
import { lengthText } from "./boundary-warning.ts";
import { setText } from "./hud.ts";

/** Beacons stay within this fraction of the screen from its centre, clear of the panels. */
const FRAME = { x: 0.76, y: 0.76 } as const;

export interface Beacon {
  readonly kind: "door" | "safety";
  readonly name: string;
  readonly center: Vector;
  /** The distance that is shown in the label. */
  readonly metres: number;
  /** The label is this many metres above the centre. */
  readonly lift: number;
}

/** Labels for places to fly to. If a place is off screen, its label stays at the edge and points towards it. */
export class Beacons {
  readonly #parent: HTMLElement;

  constructor(parent: HTMLElement) {
    this.#parent = parent;
  }

  show(beacons: readonly Beacon[], me: Readonly<Position>, camera: PerspectiveCamera): void {
    const parent = this.#parent;
    while (parent.childElementCount > beacons.length) parent.lastElementChild!.remove();
    for (const [index, { kind, name, center, metres, lift }] of beacons.entries()) {
      const label = parent.querySelectorAll("div")[index] ?? parent.appendChild(document.createElement("div"));
      const seen = new Vector3(...center).sub(me).applyQuaternion(TO_STAGE).applyMatrix4(camera.matrixWorldInverse);
      const { elements: lens } = camera.projectionMatrix;
      // A place that is directly behind the camera is pointed to downwards.
      const [x, y] = [seen.x * lens[0], seen.y * lens[5] || -1e-6];
      const edge = Math.max(Math.abs(x) / FRAME.x, Math.abs(y) / FRAME.y);
      const away = edge > -seen.z;
      const depth = Math.max(edge, -seen.z);
      const up = clamp((y + (away ? 0 : lift * lens[5])) / depth, -FRAME.y, FRAME.y);
      setText(label, `${name} · ${lengthText(metres)}`);
      label.className = away ? `${kind} away` : kind;
      label.style.setProperty("--x", `${Math.round(((1 + x / depth) * innerWidth) / 2)}px`);
      label.style.setProperty("--y", `${Math.round(((1 - up) * innerHeight) / 2)}px`);
      label.style.setProperty("--way", `${Math.atan2(seen.x, seen.y || -1e-6)}rad`);
    }
  }

  dispose(): void {
    this.#parent.replaceChildren();
  }
}
