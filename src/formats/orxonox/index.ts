import { quote } from "../../base/errors.ts";
import { type MapSet, type Marker, NO_ART, type Properties, type SpaceMap } from "../../space/map.ts";
import { refuse } from "../files.ts";
import { spaceName } from "../names.ts";
import { boundariesOf } from "./boundaries.ts";
import { Names } from "./names.ts";
import { facingOf, UNTURNED } from "./orientation.ts";
import { portalsOf } from "./portals.ts";
import { LevelScene } from "./scene.ts";
import { LevelSource } from "./source.ts";

export const ORXONOX_EXTENSIONS: readonly string[] = [".oxw", ".xml"];

const ORIGIN = { x: 0, y: 0, z: 0, ...facingOf(UNTURNED) };
const SIGNS_OF_A_LEVEL = ["Level", "SpaceBoundaries", "SpawnPoint", "TeamSpawnPoint", "PortalEndPoint", "PortalLink"];

/** Reads a level, given by its absolute path. */
export function readOrxonox(file: string): MapSet {
  const source = new LevelSource(file);
  const scene = new LevelScene(source);
  if (SIGNS_OF_A_LEVEL.every((name) => scene.find(name).length === 0)) {
    refuse(source.shownFile, `not an Orxonox level: it has none of the elements ${SIGNS_OF_A_LEVEL.join(", ")}`);
  }
  const name = spaceName(file, []);
  const markerNames = new Names();
  const boundaries = boundariesOf(scene);
  const spawns = spawnsOf(scene, markerNames);
  const { exits, doors } = portalsOf(scene, name, markerNames);
  const start = spawns.find(({ properties }) => properties.active);
  const { x, y, z, heading, pitch, roll } = start ?? ORIGIN;
  const map: SpaceMap = {
    name,
    file,
    bounds: null,
    northUp: true,
    dimensions: 3,
    boundaries,
    sphericalDoors: doors,
    walls: [],
    zones: [],
    markers: [...spawns, ...exits],
    paths: [],
    doors: [],
    entry: { x, y, z, heading, pitch, roll },
    entrySource: `${source.shownFile}, ${start ? `spawn point ${quote(start.name)}` : "the origin, since it has no active spawn point"}`,
    properties: propertiesOf(scene),
    features: {},
    art: () => NO_ART,
  };
  return { maps: [map], warnings: source.warnings.list() };
}

function spawnsOf(scene: LevelScene, names: Names): Marker[] {
  return scene.find("SpawnPoint", "TeamSpawnPoint").map((element, index) => {
    const { position, rotation } = scene.frameOf(element);
    const [x, y, z] = position;
    const team = element.integer("team");
    const properties = { active: element.flag("active", true), ...(team !== null && { team }) };
    return {
      name: names.of(element, `spawn ${index + 1}`),
      class: "spawn",
      x,
      y,
      z,
      ...facingOf(rotation),
      properties,
    };
  });
}

/** `LevelInfo` is what Orxonox's menu shows. Where `Level` has these too, they are often left over from a sample. */
function propertiesOf(scene: LevelScene): Properties {
  const owners = [...scene.find("LevelInfo"), ...scene.find("Level")];
  const entries = ["name", "description"].map((key) => [key, owners.map((owner) => owner.text(key)).find(Boolean)]);
  return Object.fromEntries(entries.filter(([, text]) => text));
}
