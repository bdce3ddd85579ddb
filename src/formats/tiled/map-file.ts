import { type Box, boxAround, clamp } from "../../geometry/shapes.ts";
import { MAX_METRES } from "../limits.ts";
import { ConventionMatcher, isCollisionLayerName } from "./conventions/matcher.ts";
import { readGrid } from "./grid.ts";
import type { Library } from "./library.ts";
import { MAX_NESTING } from "./limits.ts";
import type { Layer, LayerTraits, NamedObject, TiledMap, TileUse } from "./model.ts";
import { TiledNode } from "./node.ts";
import { withInherited } from "./objects.ts";
import { readPicture } from "./pictures.ts";
import { flagSetting, readProperties, toColor, withClassDefaults } from "./properties.ts";
import { readChunks, tilesIn } from "./tile-data.ts";

const TOP: LayerTraits = { offset: { x: 0, y: 0 }, opacity: 1, drawn: true, groups: [], overhead: undefined };

interface Context {
  readonly library: Library;
  readonly infinite: boolean;
  readonly tileOf: (gid: number) => TileUse | null;
}

export function readMapFile(file: string, library: Library): TiledMap {
  const root = TiledNode.open(file, "map");
  library.reading.budget.spend("maps", 1, root.place);
  if (!root.xml && !root.has("layers")) root.fail("not a Tiled map: it has no layers");
  const infinite = root.flag("infinite", false);
  const size = (key: string): number =>
    infinite ? root.integer(key, 0, MAX_METRES, 0) : root.integer(key, 1, MAX_METRES);
  const stated = { minX: 0, minY: 0, maxX: size("width") || 1, maxY: size("height") || 1 };
  const grid = readGrid(root, stated.maxY);
  const tileOf = library.palette(root, root.list("tilesets", "tileset"));
  const layers = [...readLayers(root, TOP, 0, { library, infinite, tileOf })];
  const background = root.text("backgroundcolor", "");
  const className = root.text("class", "");
  const properties = library.project.withDefaults(className, ["map"], readProperties(root, library), root.place);
  return {
    file,
    grid,
    extent: (infinite ? boxAroundChunks(layers) : null) ?? stated,
    layers,
    conventions: new ConventionMatcher(library.reading.conventions, layers),
    properties: withClassDefaults(className, properties),
    background: background ? toColor(background, "backgroundcolor", root.place) : null,
  };
}

function* readLayers(group: TiledNode, inherited: LayerTraits, depth: number, context: Context): Generator<Layer> {
  if (depth > MAX_NESTING) group.fail(`groups are nested more than ${MAX_NESTING} deep`);
  const { library, infinite, tileOf } = context;
  const { budget, warnings } = library.reading;
  for (const node of group.list("layers", "layer", "objectgroup", "imagelayer", "group")) {
    budget.spend("layers", 1, node.place);
    const kind = node.xml?.name ?? node.choice("type", ["tilelayer", "objectgroup", "imagelayer", "group"]);
    const className = node.text("class", "");
    const named: NamedObject = {
      name: node.text("name", "").trim(),
      class: className,
      properties: library.project.withDefaults(className, ["layer"], readProperties(node, library), node.place),
      place: node.place,
    };
    const common = { ...named, ...readTraits(node, named, inherited, kind === "imagelayer") };
    if (kind === "group") {
      yield* readLayers(node, { ...common, groups: [named, ...common.groups] }, depth + 1, context);
    } else if (kind === "objectgroup") {
      const objects = Array.from(node.list("objects", "object"), (object) =>
        withInherited(library.object(object, tileOf), library),
      );
      const drawnByY = node.choice("draworder", ["topdown", "index"], "topdown") === "topdown";
      yield { ...common, kind: "objects", objects, drawnByY };
    } else if (kind === "imagelayer") {
      const picture = readPicture(node, warnings);
      const repeats = { repeatX: node.flag("repeatx", false), repeatY: node.flag("repeaty", false) };
      if (picture) yield { ...common, kind: "image", picture, ...repeats };
    } else {
      const chunks = readChunks(node, infinite, budget);
      yield { ...common, kind: "tiles", chunks, tiles: tilesIn(chunks, tileOf) };
    }
  }
}

function readTraits(node: TiledNode, named: NamedObject, group: LayerTraits, isImage: boolean): LayerTraits {
  // An image layer had a position before layers had offsets.
  const offset = (axis: "x" | "y"): number =>
    group.offset[axis] + node.number(`offset${axis}`, isImage ? node.number(axis, 0) : 0);
  return {
    offset: { x: offset("x"), y: offset("y") },
    opacity: group.opacity * clamp(node.number("opacity", 1), 0, 1),
    drawn: group.drawn && node.flag("visible", true) && !isCollisionLayerName(named.name),
    groups: group.groups,
    overhead: flagSetting(named, "overhead") ?? group.overhead,
  };
}

function boxAroundChunks(layers: readonly Layer[]): Box | null {
  const corners = layers
    .flatMap((layer) => (layer.kind === "tiles" ? layer.chunks : []))
    .flatMap(({ x, y, width, height, gids }) => (gids.length > 0 ? [x, y, x + width, y + height] : []));
  return corners.length > 0 ? boxAround(corners) : null;
}
