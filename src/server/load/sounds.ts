import { basename, isAbsolute } from "node:path";
import type { Features, SpaceMap } from "../../space/map.ts";

export function soundUrlOf(index: string, name: string): string {
  return `sounds/${index}/${encodeURIComponent(name)}`;
}

/** The URLs of all the sounds that a map names. */
export function soundsOf(map: SpaceMap): Set<string> {
  return new Set([map, ...map.zones].flatMap(({ features }) => features?.sounds?.map(({ url }) => url) ?? []));
}

/** Gives the sound files that maps name URLs of their own, so that no client learns a path on the server. */
export class Sounds {
  /** By URL, relative to the world's own. */
  readonly files = new Map<string, string>();
  readonly #urls = new Map<string, string>();

  publish(map: SpaceMap): SpaceMap {
    const zones = map.zones.map((zone) => ({ ...zone, features: this.#rewrite(zone.features) }));
    return { ...map, zones, features: this.#rewrite(map.features) };
  }

  #rewrite(features: Features): Features {
    const sounds = features.sounds?.map((sound) => ({ ...sound, url: this.#urlOf(sound.url) }));
    return sounds ? { ...features, sounds } : features;
  }

  #urlOf(file: string): string {
    if (!isAbsolute(file)) return file;
    const url = this.#urls.get(file) ?? soundUrlOf(String(this.files.size), basename(file));
    this.#urls.set(file, url);
    this.files.set(url, file);
    return url;
  }
}
