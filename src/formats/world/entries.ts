import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Boundary } from "../../space/boundaries/boundary.ts";
import { fillBoundary } from "../../space/boundaries/checks.ts";
import type { Features } from "../../space/map.ts";
import { isRemote } from "../files.ts";
import type { List } from "./schema.ts";

export type EntryFields = Record<string, unknown>;

const USUAL: EntryFields = {
  name: "",
  class: "",
  priority: 0,
  z: 0,
  heading: 0,
  delay: 0,
  features: {},
  properties: {},
};

/** How the world file `from` names another file, on any system. */
export function pathFrom(from: string, file: string): string {
  const relative = path.relative(path.dirname(from), file).replaceAll(path.sep, "/");
  return relative === "" || isRemote(relative) ? `./${relative}` : relative;
}

export function featuresFrom(from: string, features: Features): Features {
  const sounds = features.sounds?.map((sound) =>
    path.isAbsolute(sound.url) && !isRemote(sound.url) ? { ...sound, url: pathFrom(from, sound.url) } : sound,
  );
  return sounds ? { ...features, sounds } : features;
}

/** Converts an item of a map to plain data, with paths relative to the world file `from`. */
export function fieldsOf(from: string, item: object): EntryFields {
  const features = "features" in item && item.features ? featuresFrom(from, item.features) : undefined;
  return JSON.parse(JSON.stringify({ name: undefined, ...item, ...(features && { features }) }));
}

/** Omits the fields that have their default values. */
export function withoutDefaults(list: List | "paths", fields: EntryFields): EntryFields {
  let usual = USUAL;
  if (list === "boundaries") {
    const { radius, reaction } = fields as Partial<Boundary>;
    const { warnDistance, showDistance, damage } = fillBoundary({ name: "", radius: radius!, reaction });
    usual = { warnDistance, showDistance, damage };
  }
  return Object.fromEntries(Object.entries(fields).filter(([key, value]) => !isDeepStrictEqual(value, usual[key])));
}
