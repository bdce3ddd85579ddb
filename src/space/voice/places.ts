import type { VoiceGroup } from "../../game/voice.ts";
import { type Box, boxAround, boxOfShape, boxOutline, type Shape } from "../../geometry/shapes.ts";
import type { Position } from "../../geometry/spheres.ts";
import { VOICE_MODES, type VoiceMode, type Zone } from "../map.ts";
import { nameOfCell } from "../rooms/compass.ts";
import type { Space } from "../space.ts";
import { settingOf } from "../zones/settings.ts";
import { ShapeIndex } from "../zones/shape-index.ts";
import type { ZoneSnapshot } from "../zones/zone-set.ts";

/** What the zones at a point mean for voice. */
export interface VoicePlace extends Pick<VoiceGroup, "mode" | "name" | "onStage"> {
  /** Names the group within its space. */
  readonly key: string;
  /** Contains all of the room. Null if the group has no edge. */
  readonly box: Box | null;
}

/** A zone, a generated room or a space, with the mode that it sets. */
interface Source extends Pick<VoicePlace, "name" | "key" | "box"> {
  readonly mode: VoiceMode;
}

const OPEN_FLOOR: VoicePlace = { mode: "open", name: "", key: "", box: null, onStage: false };
const indexes = new WeakMap<ZoneSnapshot, ShapeIndex<Source & { readonly shape: Shape }>>();

/** Returns null in a silent zone. As with any feature, zones come first, then a generated room, and then the space. */
export function voicePlaceAt({ rooms }: Space, snapshot: ZoneSnapshot, at: Readonly<Position>): VoicePlace | null {
  const zones = indexOf(snapshot);
  const sources: Source[] = zones.items.length > 0 ? zones.at(at.x, at.y) : [];
  if (sources.length === 0 && !rooms && snapshot.defaults.voice === undefined) return OPEN_FLOOR;
  const cell = rooms?.cellAt(at);
  const roomMode = cell && asMode(rooms!.get(cell)?.features.voice);
  if (roomMode) {
    const { size } = rooms!;
    const box = { minX: cell.x * size, minY: cell.y * size, maxX: (cell.x + 1) * size, maxY: (cell.y + 1) * size };
    sources.push({ mode: roomMode, name: "", key: `cell ${nameOfCell(cell)}`, box });
  }
  sources.push({ mode: asMode(snapshot.defaults.voice) ?? "open", name: "", key: "", box: null });
  // A stage is part of whatever lies beneath it.
  const onStage = sources[0]!.mode === "stage";
  const { mode, name, key, box } = sources.find((source) => source.mode !== "stage") ?? sources.at(-1)!;
  const level = cell ? `${cell.z} ` : "";
  if (mode === "silent") return null;
  if (mode === "open" || mode === "stage") return { ...OPEN_FLOOR, key: level, onStage };
  return { mode, name, key: `${level}${mode} ${key}`, box, onStage };
}

/** The id is a hash, since the name of an instance holds its key, which may come from a server field. */
export function voiceGroupOf(
  space: Space,
  { mode, name, key, onStage }: VoicePlace,
  muted: boolean,
  host: { hash(text: string): string },
): VoiceGroup {
  return { id: host.hash(`${space.name}\n${key}`), mode, name, onStage, muted };
}

/** A stored zone may have any value here, from when a game could define its own feature of this name. */
function asMode(value: unknown): VoiceMode | undefined {
  return VOICE_MODES.find((mode) => mode === value);
}

/** Maps of offices commonly mark their zones by a class, or by the property `silent`. */
function modeOf(zone: Zone): VoiceMode | undefined {
  const isSilent = String(settingOf(zone.properties, "silent")).toLowerCase() === "true";
  const ofClass = zone.class === "room" || zone.class === "stage" ? zone.class : undefined;
  return asMode(zone.features.voice) ?? (isSilent ? "silent" : ofClass);
}

function indexOf(snapshot: ZoneSnapshot): ShapeIndex<Source & { readonly shape: Shape }> {
  const known = indexes.get(snapshot);
  if (known) return known;
  const boxes = new Map<string, Box>();
  const zones = snapshot.zones.items.flatMap(({ key: areaKey, zone }) => {
    const { name, shape, priority } = zone;
    const mode = modeOf(zone);
    if (!mode) return [];
    // Zones of one name are one room.
    const key = name === "" ? areaKey : `named ${name}`;
    const box = boxOfShape(shape);
    boxes.set(key, boxAround([...boxOutline(box), ...boxOutline(boxes.get(key) ?? box)]));
    return { mode, name, key, shape, priority };
  });
  zones.sort((a, b) => b.priority - a.priority || VOICE_MODES.indexOf(a.mode) - VOICE_MODES.indexOf(b.mode));
  const index = new ShapeIndex(zones.map((zone) => ({ ...zone, box: boxes.get(zone.key)! })));
  indexes.set(snapshot, index);
  return index;
}
