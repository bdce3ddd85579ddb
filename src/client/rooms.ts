import { hashText } from "../base/random.ts";
import type { RoomNews } from "../protocol/wire/news.ts";
import { type Cell, cellsGained, isWithin, nameOfCell } from "../space/rooms/compass.ts";
import { eachOf, guarded, Listeners } from "./listeners.ts";
import type { BiomeDetails, RoomDetails } from "./types.ts";

/** The rooms and the biome map around the player. */
export class KnownRooms {
  room: RoomDetails | null = null;
  readonly #rooms = new Map<string, RoomDetails>();
  readonly #map = new Map<string, string | null>();
  readonly #appeared = new Listeners<[RoomDetails]>();
  readonly #gone = new Listeners<[RoomDetails]>();
  readonly #entered = new Listeners<[RoomDetails | null]>();
  #layout: RoomNews["layout"];
  #here: Cell | null = null;

  biomeAt(x: number, y: number): BiomeDetails | null {
    const name = this.#here && this.#map.get(nameOfCell({ x, y, z: this.#here.z }));
    return name ? this.#biomeNamed(name) : null;
  }

  eachRoom(appear: (room: RoomDetails) => unknown): () => void {
    return eachOf(this.#rooms.values(), this.#appeared, this.#gone, appear);
  }

  onRoom(listener: (room: RoomDetails | null) => void): () => void {
    guarded(() => listener(this.room));
    return this.#entered.add(listener);
  }

  /** With `anew`, the player is in another space, or has a new connection. */
  apply(news: RoomNews | undefined, anew: boolean): void {
    const before = anew ? null : this.#here;
    const here = news?.here ?? null;
    if (anew) {
      this.#layout = news?.layout;
      this.#map.clear();
    }
    const { size = 0, reach = 0, mapReach = 0 } = this.#layout ?? {};
    const gone = [...this.#rooms.values()].filter((room) => anew || !isWithin(here, reach, room));
    const appeared: RoomDetails[] = [];
    for (const room of gone) this.#rooms.delete(nameOfCell(room));
    if (news) {
      for (const cell of before ? cellsGained(here, before, mapReach) : []) this.#map.delete(nameOfCell(cell));
      for (const [index, cell] of cellsGained(before, news.here, mapReach).entries()) {
        this.#map.set(nameOfCell(cell), news.map[index]!);
      }
      for (const [index, cell] of cellsGained(before, news.here, reach).entries()) {
        const given = news.near[index];
        if (given) appeared.push({ ...cell, size, ...given, biome: this.#biomeNamed(given.biome) });
      }
    }
    for (const room of appeared) this.#rooms.set(nameOfCell(room), room);
    const left = this.room;
    this.#here = here;
    this.room = (here && this.#rooms.get(nameOfCell(here))) ?? null;
    for (const room of gone) this.#gone.call(room);
    for (const room of appeared) this.#appeared.call(room);
    if (this.room !== left) this.#entered.call(this.room);
  }

  /** One that the game has not described gets a colour from its name. */
  #biomeNamed(name: string): BiomeDetails {
    const { biomes } = this.#layout!;
    if (Object.hasOwn(biomes, name)) return { name, ...biomes[name]! };
    const part = (shift: number): number => 0.25 + ((hashText(name) >>> shift) & 255) / 425;
    return { name, color: [part(0), part(8), part(16)], symbol: [...name][0] ?? "?", closed: false };
  }
}
