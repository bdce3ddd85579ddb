import type { BoundaryDetails, Client } from "../../client/index.ts";
import { warningOf } from "./boundary-warning.ts";
import { element, setText } from "./hud.ts";

/** Shows the warning of the nearest boundary that is warning the player. */
export class Banner {
  readonly #client: Client;
  readonly #warning = new Set<BoundaryDetails>();

  constructor(client: Client) {
    this.#client = client;
    client.eachWarning((boundary) => {
      this.#warning.add(boundary);
      return () => this.#warning.delete(boundary);
    });
  }

  update(): void {
    // Use the latest pose, as warnings do. Just after a door, the interpolated pose is still on the other side.
    const [nearest] = [...this.#warning]
      .map((boundary) => ({ ...warningOf(boundary, this.#client.me.latest), reaction: boundary.reaction }))
      .sort((a, b) => a.metres - b.metres);
    const banner = element("warning");
    banner.toggleAttribute("hidden", !nearest);
    if (!nearest) return;
    banner.dataset.reaction = nearest.reaction;
    banner.classList.toggle("urgent", nearest.urgent);
    setText(element("headline"), nearest.headline);
    setText(element("detail"), nearest.detail);
  }
}
