import type { Client } from "../../client/index.ts";
import type { Direction } from "../../space/rooms/compass.ts";
import { isTyping } from "../controls.ts";
import { stepsOf } from "./conventions.ts";

const KEYS: Readonly<Record<string, Direction>> = {
  Numpad8: "n",
  Numpad9: "ne",
  Numpad6: "e",
  Numpad3: "se",
  Numpad2: "s",
  Numpad1: "sw",
  Numpad4: "w",
  Numpad7: "nw",
  PageUp: "up",
  PageDown: "down",
};
/** These keys step between rooms only if the player has no movement for them to steer. */
const SPARE_KEYS: Readonly<Record<string, Direction>> = {
  ArrowUp: "n",
  ArrowRight: "e",
  ArrowDown: "s",
  ArrowLeft: "w",
  KeyW: "n",
  KeyD: "e",
  KeyS: "s",
  KeyA: "w",
};
/** Limits the repeat rate of a held key, so that there is time to read each room's description. */
const REPEAT_MS = 300;

export function step(client: Client, direction: Direction): void {
  if (client.status !== "connected" || !client.room || !stepsOf(client.me).includes(direction)) return;
  client.me.actions.step?.({ direction });
}

/** Whether the player has a `step` action and no movement, so that the arrow keys step. */
export function onlySteps({ me }: Client): boolean {
  return me.input.length === 0 && stepsOf(me).length > 0;
}

/** Sends the action `step` for the keys that mean a direction. */
export function listenForSteps(client: Client): void {
  let lastMs = 0;
  addEventListener("keydown", (event) => {
    if (event.metaKey || event.ctrlKey || event.altKey || isTyping(event)) return;
    const direction = KEYS[event.code] ?? (onlySteps(client) ? SPARE_KEYS[event.code] : undefined);
    if (!direction || (event.repeat && event.timeStamp - lastMs < REPEAT_MS)) return;
    lastMs = event.timeStamp;
    step(client, direction);
  });
}
