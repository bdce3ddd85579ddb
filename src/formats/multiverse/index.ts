import { realpathSync } from "node:fs";
import { quote } from "../../base/errors.ts";
import { type MapSet, type Marker, NO_ART, type SpaceMap, type Zone } from "../../space/map.ts";
import { extensionOf, isFile, shown } from "../files.ts";
import { spaceName } from "../names.ts";
import { gather } from "./collections.ts";
import { worldFeatures } from "./features.ts";
import { markerOf, zoneOf } from "./places.ts";
import { WorldReading } from "./reading.ts";

export const MULTIVERSE_EXTENSIONS: readonly string[] = [".mvw", ".mwc"];

/** A space that has its name, and may not have been read yet. */
interface Source {
  readonly name: string;
  readonly file: string;
}

/** Reads a world or a collection, given by its absolute path, and every world that `instanceName` leads to from there. */
export function readMultiverse(file: string): MapSet {
  return new Worlds().read(file);
}

class Worlds {
  readonly #reading = new WorldReading();
  /** By real path, so that a cycle of worlds ends even through symbolic links. */
  readonly #sources = new Map<string, Source>();

  read(file: string): MapSet {
    const maps: SpaceMap[] = [];
    this.#sourceAt(file);
    // Instance entries add further sources along the way.
    for (const source of this.#sources.values()) maps.push(this.#readSpace(source));
    return { maps, warnings: this.#reading.warnings.list() };
  }

  #sourceAt(file: string): Source {
    const real = isFile(file) ? realpathSync.native(file) : file;
    if (!this.#sources.has(real)) this.#sources.set(real, { name: spaceName(file, [...this.#sources.values()]), file });
    return this.#sources.get(real)!;
  }

  #readSpace({ name, file }: Source): SpaceMap {
    const root = this.#reading.open(file, extensionOf(file) === ".mvw" ? "World" : "WorldObjectCollection");
    const zones: Zone[] = [];
    const markersByName = new Map<string, Marker>();
    for (const element of gather(root, this.#reading)) {
      if (element.tag === "Waypoint") {
        markersByName.set(element.name, this.#linked(markerOf(element), file, element.place));
      } else {
        const zone = zoneOf(element, this.#reading);
        if (zone) zones.push(this.#linked(zone, file, element.place));
      }
    }
    const markers = [...markersByName.values()];
    const start = markersByName.get("spawn") ?? markers[0];
    const { x, y, z, heading } = start ?? { x: 0, y: 0, z: 0, heading: 0 };
    return {
      name,
      file,
      bounds: null,
      northUp: true,
      walls: [],
      zones,
      markers,
      paths: [],
      doors: [],
      entry: { x, y, z, heading },
      entrySource: `${shown(file)}, ${start ? `waypoint ${quote(start.name)}` : "the origin, since it has no waypoint"}`,
      properties: {},
      features: worldFeatures(root),
      art: () => NO_ART,
    };
  }

  /** Adds the world that `instanceName` names to those being read, and rewrites the property to that space's name. */
  #linked<Owner extends Zone | Marker>(owner: Owner, from: string, place: string): Owner {
    const wanted = String(owner.properties.instanceName ?? "").trim();
    if (wanted === "") return owner;
    const file = this.#reading.folders.find(from, `${wanted}.mvw`);
    if (!file) {
      const cause = `there is no ${quote(`${wanted}.mvw`)} beside the world, so instanceName brings in no space`;
      this.#reading.warnings.add(place, cause);
      return owner;
    }
    return { ...owner, properties: { ...owner.properties, instanceName: this.#sourceAt(file).name } };
  }
}
