import Flatbush from "flatbush";
import type { Marker } from "./map.ts";

/** So that rounding cannot leave out a marker that is exactly at the radius. */
const SLACK_METRES = 1e-6;

/** The markers of a map, indexed by name and by position. */
export class Markers {
  readonly #all: readonly Marker[];
  readonly #byName: ReadonlyMap<string, Marker>;
  #index: Flatbush | undefined;

  constructor(all: readonly Marker[]) {
    this.#all = all;
    this.#byName = new Map(all.map((marker) => [marker.name, marker]));
  }

  /** If several markers have the name, it returns the last. */
  named(name: string): Marker | undefined {
    return this.#byName.get(name);
  }

  /** Nearest first. Markers at the same distance keep the map's order. */
  within(x: number, y: number, radius: number): Marker[] {
    const all = this.#all;
    if (all.length === 0) return [];
    if (!this.#index) {
      this.#index = new Flatbush(all.length);
      for (const marker of all) this.#index.add(marker.x, marker.y);
      this.#index.finish();
    }
    const reach = radius + SLACK_METRES;
    return this.#index
      .search(x - reach, y - reach, x + reach, y + reach)
      .map((number) => ({ number, metres: Math.hypot(all[number]!.x - x, all[number]!.y - y) }))
      .filter(({ metres }) => metres <= radius)
      .sort((a, b) => a.metres - b.metres || a.number - b.number)
      .map(({ number }) => all[number]!);
  }
}
