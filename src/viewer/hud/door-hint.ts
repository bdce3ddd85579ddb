import type { Client, Scene } from "../../client/index.ts";
import { type Point, shapeContains } from "../../geometry/shapes.ts";
import { element, setText } from "./hud.ts";

/** A move of more than this between two frames is a teleport. */
const LONGEST_STRIDE_METRES = 4;

/** A door stays shut for a player who has arrived or logged in on it. This tells the player what to do. */
export class DoorHint {
  readonly #client: Client;
  #doors: Scene["doors"] | undefined;
  #last: Point = { x: Infinity, y: Infinity };
  #hasSteppedOff = false;

  constructor(client: Client) {
    this.#client = client;
  }

  /** `doors` is undefined while the map is loading. */
  update(doors: Scene["doors"] | undefined): void {
    const { me, status } = this.#client;
    const { x, y } = me.latest;
    const hasJumped = Math.hypot(x - this.#last.x, y - this.#last.y) > LONGEST_STRIDE_METRES;
    if (doors !== this.#doors || hasJumped) this.#hasSteppedOff = false;
    [this.#doors, this.#last] = [doors, { x, y }];
    this.#hasSteppedOff ||= !doors?.some(({ shape, onRequest }) => !onRequest && shapeContains(shape, x, y));
    const hint = element("hint");
    hint.toggleAttribute("hidden", this.#hasSteppedOff || status !== "connected");
    setText(hint, `To go through this door, step off it and back on${me.state.canUse ? ", or press Use" : ""}.`);
  }
}
