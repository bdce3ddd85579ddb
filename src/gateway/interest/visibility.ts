import { messageOf } from "../../base/errors.ts";
import { TIMES } from "../../base/limits.ts";
import type { Mirror } from "../../feed/mirror.ts";
import type { Behaviour } from "../../game/handlers.ts";
import type { Rules } from "../../game/rules.ts";
import type { Host } from "../../ports/host.ts";

/** The game's rules of who may see whom. */
export class VisibilityFilters {
  readonly any: boolean;
  /** By entity type. */
  readonly #rules: readonly Behaviour["visible"][];
  readonly #host: Host;
  #loggedMs = -Infinity;

  constructor({ catalog, world }: Rules, host: Host) {
    this.#rules = catalog.types.map(({ name }) => world.behaviours.get(name)?.visible);
    this.#host = host;
    this.any = this.#rules.some(Boolean);
  }

  covers({ type }: Mirror): boolean {
    return this.#rules[type.index] !== undefined;
  }

  /** An entity is hidden if its rule throws, or returns anything but true. */
  hides(mirror: Mirror, distance: number, viewer: () => unknown): boolean {
    const { id, type } = mirror;
    const rule = this.#rules[type.index];
    try {
      return rule !== undefined && rule({ id, type: type.name, state: mirror.state, distance }, viewer()) !== true;
    } catch (error) {
      const host = this.#host;
      host.count("handler_errors");
      if (host.steady() - this.#loggedMs < TIMES.pollMs) return true;
      this.#loggedMs = host.steady();
      host.log("error", `${type.name}.visible failed: ${messageOf(error)}`, { entity: id });
      return true;
    }
  }
}
