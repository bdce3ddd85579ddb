import type { Client, RoomDetails } from "../../client/index.ts";
import type { Direction } from "../../space/rooms/compass.ts";
import { contentsOf, stepsOf } from "../conventions/conventions.ts";
import { step } from "../conventions/steps.ts";
import { element, setText } from "./hud.ts";

/** Shows the player's room, with its coordinates, description and exits, and the contents of the player's bag. */
export class RoomPanel {
  readonly #client: Client;

  constructor(client: Client) {
    this.#client = client;
    client.onRoom((room) => this.#show(room));
  }

  update(): void {
    const contents = contentsOf(this.#client.me.state.bag);
    element("bag").toggleAttribute("hidden", contents.length === 0);
    setText(element("contents"), contents.join("\n"));
  }

  #show(room: RoomDetails | null): void {
    element("room").hidden = !room;
    if (!room) return;
    setText(element("biome"), room.biome.name);
    setText(element("cell"), `${room.x}, ${room.y}${room.z === 0 ? "" : `, level ${room.z}`}`);
    setText(element("description"), room.description);
    element("exits").replaceChildren(...room.exits.map((exit) => this.#buttonFor(exit)));
  }

  #buttonFor(exit: Direction): HTMLButtonElement {
    const button = document.createElement("button");
    button.textContent = exit;
    button.disabled = !stepsOf(this.#client.me).includes(exit);
    button.classList.toggle("vertical", exit === "up" || exit === "down");
    button.addEventListener("click", () => step(this.#client, exit));
    return button;
  }
}
