import { guarded, Listeners } from "./listeners.ts";

/** Notices that the server has a newer version of the game, or of a map. */
export class Versions {
  updateAvailable = false;
  readonly mapChanges = new Listeners<[]>();
  /** By space, for the world that the player is in. */
  readonly maps = new Map<string, string>();
  readonly #updates = new Listeners<[]>();
  #first: string | undefined;
  #last: string | undefined;

  onUpdateAvailable(listener: () => void): () => void {
    if (this.updateAvailable) guarded(listener);
    return this.#updates.add(listener);
  }

  /** For each welcome of the page's own world. */
  welcomed(version: string | undefined, hasOtherTypes: boolean): void {
    const isNew = version !== this.#last;
    this.#first ??= version;
    this.#last = version;
    this.updateAvailable = hasOtherTypes || version !== this.#first;
    if (this.updateAvailable && isNew) this.#updates.call();
  }

  entered(space: string, version: string): void {
    const before = this.maps.get(space) ?? version;
    this.maps.set(space, version);
    if (version !== before) this.mapChanges.call();
  }
}
