import type { Notice, Scenery } from "../world/environment.ts";
import type { Sound } from "../world/map.ts";

/** The section of a state frame that is JSON, since it is rare and its contents have no schema. */
export interface News {
  /** It is the connection's first, so any sound that it does not start has stopped. */
  first?: true;
  features?: Readonly<Record<string, unknown>>;
  started?: readonly Sound[];
  /** URLs. */
  stopped?: readonly string[];
  scenery?: Scenery;
  notices?: readonly Notice[];
}
