import { InputError, messageOf, quote } from "../../base/errors.ts";
import { choices } from "../../base/options.ts";
import { isWorldUrl } from "../../base/urls.ts";
import { isFile, isRemote, resolveFrom, whyMissing } from "../../formats/files.ts";
import { ITEMS } from "../../formats/world/schema.ts";
import { type DocumentPath, validate } from "../../formats/world/validate.ts";
import type { Rules } from "../../game/rules.ts";
import type { FieldWarning, MapPlace, PlaceQuery } from "../../protocol/wire/inspector.ts";
import type { Zone } from "../../space/map.ts";
import { checkWorldUrl } from "../../space/portals/checks.ts";
import { compileZone } from "../../space/zones/area.ts";
import { instanceEntryOf } from "../../space/zones/built-in.ts";
import { namesIn, settingOf } from "../../space/zones/settings.ts";

const BLANK_ZONE = { name: "", class: "", priority: 0, shape: { kind: "tiles", pieces: [] }, features: {} } as const;

export interface WarningContext {
  readonly rules: Rules;
  /** The world file that the place is saved in. */
  readonly file: string;
  /** The world's name for a space, which that file may call something else. */
  spaceNamed(name: string): string;
}

/** What is wrong with a place that may not be saved yet, and in which of its fields. */
export function warningsOf(context: WarningContext, { list, place, markers }: PlaceQuery): FieldWarning[] {
  const warnings: FieldWarning[] = [];
  const warn = (path: DocumentPath, text: string): void => void warnings.push({ path, text });
  const attempt = (path: DocumentPath, check: () => void): void => {
    try {
      check();
    } catch (error) {
      warn(path, messageOf(error));
    }
  };
  try {
    validate<unknown>(ITEMS[list], place.value, (path, text) => {
      // The message begins with the path, and the field's own name is enough beside the field.
      warn(path, text.replace(/^\S*\./, ""));
      throw new Error(text);
    });
  } catch {
    return warnings;
  }

  if (place.kind === "door") attempt(["to"], () => checkDestination(context, place.value.to, markers));
  for (const [name, value] of settingsOf(place)) {
    const path = ["properties", name];
    compileZone(context.rules, "", { ...BLANK_ZONE, properties: { [name]: value } }, (text) => warn(path, text));
  }
  if (place.kind === "zone") {
    const { features, properties = {} } = place.value;
    for (const [index, { url }] of (features?.sounds ?? []).entries()) {
      const [path, sound] = [["features", "sounds", index, "url"], resolveFrom(context.file, url)];
      if (isRemote(url)) warn(path, "the viewer does not play a remote sound");
      else if (!isFile(sound)) warn(path, `the sound ${quote(url)} ${whyMissing(sound)}`);
    }
    if (namesIn(settingOf(properties, "onEnter")).includes("instanceEntry")) {
      const name = Object.keys(properties).find((key) => /^locMarker$/i.test(key)) ?? "onEnter";
      attempt(["properties", name], () => checkDestination(context, instanceEntryOf(place.value), markers));
    }
  }
  if (place.kind === "boundary") {
    const unknown = place.value.entities?.filter(
      (type) => !context.rules.catalog.types.some(({ name }) => name === type),
    );
    for (const type of unknown ?? []) warn(["entities"], `the game has no entity ${quote(type)}`);
  }
  return warnings;
}

/** The properties that the engine may act on. Each is compiled by itself, to learn which one a warning is about. */
function settingsOf({ kind, value }: MapPlace): [string, Zone["properties"][string]][] {
  if (kind !== "zone" && kind !== "door") return [];
  return Object.entries(value.properties ?? {}).filter(([name]) => kind === "zone" || /^(guard|capacity)$/i.test(name));
}

function checkDestination({ rules, spaceNamed }: WarningContext, to: string, markers: PlaceQuery["markers"]): void {
  if (isWorldUrl(to)) return void checkWorldUrl(to);
  const [given = "", ...rest] = to.split("#");
  const { name, map, grid } = rules.atlas.declared(spaceNamed(given));
  if (rest.length === 0) return;
  const running = [...map.markers, ...(grid.regions ?? [])].map((each) => `${name}#${each.name}`);
  const known = [...running.filter((each) => !markers.removed.includes(each)), ...markers.present]
    .filter((each) => each.startsWith(`${name}#`))
    .flatMap((each) => each.slice(name.length + 1) || []);
  const marker = rest.join("#");
  if (known.includes(marker)) return;
  throw new InputError(`the space ${quote(name)} has no marker ${quote(marker)}; ${choices(new Set(known))}`);
}
