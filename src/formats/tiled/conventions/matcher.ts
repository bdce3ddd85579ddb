import { quote } from "../../../base/errors.ts";
import type { Conventions, Property } from "../../../space/map.ts";
import type { Layer, NamedObject, Tile, TiledObject } from "../model.ts";
import { flagSetting, sameName, textSetting } from "../properties.ts";
import { CONVENTIONS, type ConventionName, DENIES_COLLISION, FLOOR_LAYER, WORKADVENTURE } from "./table.ts";

type Owner = Pick<NamedObject, "properties" | "place">;

/** A property that holds a path. */
export interface Link {
  readonly property: string;
  readonly url: string;
}

/** Applies the table of conventions, and the settings that replace its rows, to the things in one map. */
export class ConventionMatcher {
  /** What the game has set. */
  readonly given: Conventions;
  readonly usesTileShapes: boolean;
  readonly #settings: Conventions;
  readonly #squeezed = new Map<string, string>();

  constructor(given: Conventions, layers: readonly Layer[]) {
    this.given = given;
    this.#settings = layers.some(isFloorLayer) ? { ...WORKADVENTURE, ...given } : given;
    this.usesTileShapes = this.#settings.tileShapes ?? true;
  }

  // These three say what makes a thing a wall, such as `its name`, or return null if it is no wall.

  layerWall(layer: Layer): string | null {
    for (const owner of [layer, ...layer.groups]) {
      const property = this.#wallProperty("wallProperties", owner);
      if (property === null) return null;
      if (property === undefined && !this.#isWallLayerName(owner.name)) continue;
      return owner === layer ? (property ?? "its name") : `its group ${quote(owner.name)}`;
    }
    return null;
  }

  tileWall(tile: Tile): string | null {
    return this.#wallProperty("wallTileProperties", tile) ?? null;
  }

  objectWall(object: TiledObject): string | null {
    const cause = this.#wallProperty("wallProperties", object);
    if (cause !== undefined) return cause;
    const label = [object.name, object.class].find((each) => this.#indexIn("wallObjects", each) >= 0);
    if (label !== undefined) return `the name or class ${quote(label)}`;
    return object.form === "tile" ? (this.#wallProperty("wallTileProperties", object) ?? null) : null;
  }

  /** Of the things that mark a start, the one with the lowest rank counts. Infinity if this marks none. */
  startRank(setting: "startLayers" | "startObjects", { name, class: kind }: NamedObject): number {
    const labels = setting === "startObjects" ? [name, kind] : [name];
    const index = Math.min(...labels.map((label) => this.#indexIn(setting, label)).filter((each) => each >= 0));
    // What the game names comes before Marchland's own name, and what is only usual comes after it.
    const rank = this.given[setting] && index < Infinity ? index - this.#list(setting).length : index + 1;
    return CONVENTIONS[setting].own.some((own) => sameName(name, own)) ? Math.min(rank, 0) : rank;
  }

  door(owner: Owner): Link | undefined {
    return this.#link("doorProperties", owner);
  }

  sound(owner: Owner): (Link & { readonly loops: boolean }) | undefined {
    const once = this.#link("soundProperties", owner);
    const link = once ?? this.#link("loopingSoundProperties", owner);
    return link && { ...link, loops: !once };
  }

  /** Null if `collides` is false, which overrules every other convention. Undefined if no property says. */
  #wallProperty(setting: "wallProperties" | "wallTileProperties", owner: Owner): string | null | undefined {
    const [own] = CONVENTIONS[setting].own;
    const collides = flagSetting(owner, own);
    if (collides !== undefined) return collides ? `the property ${quote(own)}` : null;
    for (const [name, value] of Object.entries(owner.properties)) {
      for (const pattern of this.#list(setting)) {
        const [key, wanted] = pattern.split(/=(.*)/s);
        if (!this.#matches(key!, name) || typeof value === "object") continue;
        if (wanted === undefined ? isOn(value) : this.#matches(wanted, String(value)))
          return `the property ${quote(name)}`;
      }
    }
    return undefined;
  }

  #isWallLayerName(name: string): boolean {
    if (isCollisionLayerName(name)) return true;
    return this.#indexIn("wallLayers", name) >= 0 && (!!this.given.wallLayers || !DENIES_COLLISION.test(name));
  }

  /** A wrong value is an error only under Marchland's own name, since a game may use the others for anything. */
  #link(setting: "doorProperties" | "soundProperties" | "loopingSoundProperties", owner: Owner): Link | undefined {
    for (const property of CONVENTIONS[setting].own) {
      const url = textSetting(owner, property);
      if (url !== undefined) return { property, url };
    }
    for (const [property, value] of Object.entries(owner.properties)) {
      if (typeof value === "string" && value.trim() !== "" && this.#indexIn(setting, property) >= 0)
        return { property, url: value.trim() };
    }
    return undefined;
  }

  #list(setting: ConventionName): readonly string[] {
    return this.#settings[setting] ?? CONVENTIONS[setting].usual;
  }

  #indexIn(setting: ConventionName, name: string): number {
    return name === "" ? -1 : this.#list(setting).findIndex((pattern) => this.#matches(pattern, name));
  }

  #matches(pattern: string, name: string): boolean {
    return fitsWildcards(this.#squeeze(pattern), this.#squeeze(name));
  }

  /** So that `Spawn Point`, `spawn_point` and `spawnPoint` are one name. */
  #squeeze(name: string): string {
    if (!this.#squeezed.has(name)) this.#squeezed.set(name, name.toLowerCase().replace(/[\s_-]/g, ""));
    return this.#squeezed.get(name)!;
  }
}

export function isFloorLayer(layer: Layer): boolean {
  return layer.kind === "objects" && sameName(layer.name, FLOOR_LAYER);
}

/** Only such a layer is never drawn. Other games' wall layers often hold the rocks and rivers themselves. */
export function isCollisionLayerName(name: string): boolean {
  return CONVENTIONS.wallLayers.own.some((own) => sameName(name, own));
}

/** Some games mark a tile by the mere presence of a property, and leave it empty. */
export function isOn(value: Property): boolean {
  return typeof value !== "object" && ["true", "yes", "1", ""].includes(String(value).trim().toLowerCase());
}

/** `*` stands for any text. A regular expression of several could backtrack for years. */
function fitsWildcards(pattern: string, text: string): boolean {
  if (!pattern.includes("*")) return pattern === text;
  const parts = pattern.split("*");
  const [first, last] = [parts.shift()!, parts.pop()!];
  let at = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}
