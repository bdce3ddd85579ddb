import type { BoundaryDetails, Client } from "../../client/index.ts";
import { element, setText } from "./hud.ts";
import { warningOf } from "./wording.ts";

/** The warning of the nearest boundary that gives one. */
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
    // Warnings follow the latest pose. Just after a door, the drawn one is still at the other end.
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
