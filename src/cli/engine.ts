import { setFlagsFromString } from "node:v8";

/**
 * For a process that does nothing but serve a world. All regions commit in one tick, so a collection in that tick finds
 * all their rows alive. V8 would conclude that rows live long, and from then on put them straight into the old generation.
 */
export function tuneEngine(): void {
  setFlagsFromString("--no-allocation-site-pretenuring");
}
