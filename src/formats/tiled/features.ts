import { clamp } from "../../geometry/shapes.ts";
import type { Features } from "../../world/map.ts";
import { isRemote, refuse, resolveFrom } from "../files.ts";
import type { Warnings } from "../warnings.ts";
import type { Named } from "./model.ts";
import { flagSetting, numberSetting, setting, textSetting, toColor } from "./properties.ts";

const FOG_DEPTH_METRES = 100;
const FOG_COLOR = "#cccccc";

/** `file` is the map, to which sounds are relative. */
export function featuresOf(zone: Named, file: string, warnings: Warnings): Features {
  return { ...fogOf(zone), ...soundsOf(zone, file, warnings) };
}

function fogOf(zone: Named): Features {
  if (["fogNear", "fogFar", "fogColor"].every((name) => setting(zone, name) === undefined)) return {};
  const near = numberSetting(zone, "fogNear") ?? 0;
  const far = numberSetting(zone, "fogFar") ?? near + FOG_DEPTH_METRES;
  if (far < near) refuse(zone.place, `fogFar must be at least fogNear (${near}), not ${far}`);
  return { fog: { near, far, color: toColor(setting(zone, "fogColor") ?? FOG_COLOR, "fogColor", zone.place) } };
}

function soundsOf(zone: Named, file: string, warnings: Warnings): Features {
  const reference = textSetting(zone, "playAudio");
  if (reference === undefined) return {};
  const remote = isRemote(reference);
  if (!remote) warnings.find(file, "sound", reference);
  const url = remote ? reference : resolveFrom(file, reference);
  const volume = clamp(numberSetting(zone, "audioVolume") ?? 1, 0, 1);
  return { sounds: [{ url, volume, loop: flagSetting(zone, "audioLoop") ?? false }] };
}
