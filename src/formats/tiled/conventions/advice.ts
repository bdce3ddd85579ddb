import { quote } from "../../../base/errors.ts";
import type { Properties } from "../../../space/map.ts";
import type { Layer, TiledMap, TiledObject } from "../model.ts";
import { isOn } from "./matcher.ts";
import type { ConventionName } from "./table.ts";

const LIKE_A_WALL = /wall|colli|block|solid|obstac|barrier|impass|hard|fence|bound/i;
const LIKE_A_START = /start|spawn|player|hero|entr[ya]|begin|arriv/i;
const MOST_NAMED = 5;
const WHERE = "in the conventions of the world file or the space";

/** Names in a map that a setting could list. */
interface Candidates {
  readonly setting: ConventionName;
  readonly what: string;
  readonly names: readonly string[];
}

/** The warning for maps without walls. Undefined if an empty `wallLayers` says that they are meant to have none. */
export function noWallsAdvice(maps: readonly TiledMap[]): string | undefined {
  if (maps[0]!.conventions.given.wallLayers?.length === 0) return undefined;
  const layers = maps.flatMap((map) => map.layers);
  const objects = objectsIn(layers);
  const tiles = layers.flatMap((layer) => (layer.kind === "tiles" ? [...layer.tiles.values()] : []));
  const groups = layers.flatMap((layer) => layer.groups);
  const flags = (owners: readonly { properties: Properties }[]): string[] =>
    owners.flatMap(({ properties }) => Object.keys(properties).filter((name) => isOn(properties[name]!)));
  const plain: Candidates[] = [
    { setting: "wallTileProperties", what: "tile property", names: flags(tiles.flatMap((use) => use?.tile ?? [])) },
    { setting: "wallLayers", what: "layer", names: [...layers, ...groups].map(({ name }) => name) },
  ];
  const others: Candidates[] = [
    { setting: "wallProperties", what: "property", names: flags([...layers, ...groups, ...objects]) },
    { setting: "wallObjects", what: "object", names: labelsOf(objects) },
  ];
  const advice = adviceOn(only(LIKE_A_WALL, [...plain, ...others]), plain);
  return `it has no walls. ${advice}If it needs none, set wallLayers: []${advice ? "" : ` ${WHERE}`}`;
}

/** The warning for maps without a start. Undefined if an empty `startObjects` says that they are meant to have none. */
export function noStartAdvice(maps: readonly TiledMap[]): string | undefined {
  if (maps[0]!.conventions.given.startObjects?.length === 0) return undefined;
  const layers = maps.flatMap((map) => map.layers);
  const objects = objectsIn(layers);
  const all: Candidates[] = [
    { setting: "startObjects", what: "object", names: labelsOf(objects) },
    { setting: "startLayers", what: "layer", names: layers.map(({ name }) => name) },
  ];
  const points: Candidates = { ...all[0]!, names: labelsOf(objects.filter(({ form }) => form === "point")) };
  const advice = adviceOn(only(LIKE_A_START, all), [points]);
  const remedy = `Add a point named "start", or to keep this, set startObjects: []${advice ? "" : ` ${WHERE}`}`;
  return `it has no start, so players begin in its largest open area. ${advice}${remedy}`;
}

function objectsIn(layers: readonly Layer[]): TiledObject[] {
  return layers.flatMap((layer) => (layer.kind === "objects" ? layer.objects : []));
}

function labelsOf(objects: readonly TiledObject[]): string[] {
  return objects.flatMap((object) => [object.class, object.name]);
}

function only(likely: RegExp, all: readonly Candidates[]): Candidates[] {
  return all.map((each) => ({ ...each, names: each.names.filter((name) => likely.test(name)) }));
}

/** Names the likely candidates, or else the possible ones, each kind with the setting that would use it. */
function adviceOn(likely: readonly Candidates[], possible: readonly Candidates[]): string {
  const list = (all: readonly Candidates[]): string[] =>
    all.flatMap(({ setting, what, names }) => {
      const distinct = [...new Set(names)].filter(Boolean).slice(0, MOST_NAMED).map(quote);
      return distinct.length > 0 ? `the ${what} ${distinct.join(" or ")}, set ${setting}: [${distinct[0]}]` : [];
    });
  const ways = [list(likely), list(possible)].find((each) => each.length > 0);
  return ways ? `To use ${ways.join("; to use ")} ${WHERE}. ` : "";
}
