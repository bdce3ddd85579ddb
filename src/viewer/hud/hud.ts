import type { Client } from "../../client/index.ts";
import { isOffered, stepsOf, usageOf } from "../conventions/conventions.ts";

export function element(id: string): HTMLElement {
  return document.getElementById(id)!;
}

/** Sets text, never HTML, since names come from other players. Skipping an unchanged text avoids a layout. */
export function setText(target: HTMLElement, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

/** Whether it is safe to send what the player has typed. If the outage is long, unconfirmed actions are dropped. */
export function isAnswering({ status, stalled }: Client): boolean {
  return status === "connected" && !stalled;
}

interface HudState {
  /** Names the world that the player is in. Empty in the page's own world. */
  readonly world: string;
  /** Whether the space has named regions. Undefined until the map has loaded. */
  readonly named: boolean | undefined;
  /** The player can turn the camera. */
  readonly turns: boolean;
  readonly riding: boolean;
  readonly flies: boolean;
  /** The arrow keys step from room to room. */
  readonly steps: boolean;
  readonly speed: number | undefined;
}

/** Shows the player's position, the buttons for using and dropping, and the help for the controls. */
export function showPlace({ me, space, region, room, entities, status }: Client, state: HudState): void {
  const { world, named, turns, riding, flies, steps, speed } = state;
  let players = 0;
  for (const entity of entities.values()) if (entity.player) players++;
  const name = named ? region.name : `region ${Math.floor(me.x / space.unit)}, ${Math.floor(me.y / space.unit)}`;
  // Use the latest pose, since the smoothed pose is still outside the new region just after a border.
  const { x, y, z } = me.latest;
  const position = `at ${Math.floor(x - region.x)}, ${Math.floor(y - region.y)} · height ${Math.round(z)} m`;
  const showsPosition = named || space.hasTerrain;
  element("place").toggleAttribute("hidden", false);
  element("help").toggleAttribute("hidden", status !== "connected");
  setText(element("space"), space.name);
  setText(element("world"), world);
  const size = showsPosition ? ` · ${region.size} × ${region.size} m` : "";
  setText(element("region"), named === undefined ? "" : name + size);
  if (space.dimensions === 3) setText(element("position"), `at ${[x, y, z].map(Math.round).join(", ")}`);
  else setText(element("position"), showsPosition ? position : "");
  setText(element("speed"), `${Math.round(speed ?? 0)} m/s`);
  element("speed").toggleAttribute("hidden", speed === undefined);
  setText(element("use-key"), flies ? "F" : "E");
  setText(element("company"), `${players} ${players === 1 ? "player" : "players"} in view`);
  const usage = usageOf(me);
  setText(element("verb"), { drive: riding ? "Get off" : "Drive", use: "Use", take: "Take" }[usage ?? "use"]);
  element("drop").toggleAttribute("hidden", status !== "connected" || !isOffered(me, "drop"));
  element("use").toggleAttribute("hidden", status !== "connected" || !usage || !isOffered(me, usage));
  element("turning").toggleAttribute("hidden", !turns || flies);
  element("walking").toggleAttribute("hidden", flies || steps);
  element("stepping").toggleAttribute("hidden", !steps);
  const climbs = stepsOf(me).some((way) => (way === "up" || way === "down") && room?.exits.includes(way));
  element("climbing").toggleAttribute("hidden", !climbs);
  element("flying").toggleAttribute("hidden", !flies);
  element("legend").toggleAttribute("hidden", space.dimensions === 3);
}
