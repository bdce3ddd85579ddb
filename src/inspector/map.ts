import { boxAround, grow, overlap } from "../geometry/shapes.ts";
import type { InspectedSpace, MapPlace, PlaceKind } from "../protocol/wire/inspector.ts";
import type { Backdrop } from "./backdrop.ts";
import { Camera } from "./camera.ts";
import { button, byId } from "./dom.ts";
import { LiveView } from "./live-view.ts";
import { Painter } from "./painter.ts";
import { DIM, PAPER } from "./palette.ts";
import { boxOfAll, paintPlace } from "./places.ts";

const LAYERS = ["Art", "Walls", "Regions", "Zones", "Markers", "Doors", "Entities"] as const;
type Layer = (typeof LAYERS)[number];
const LAYER_OF: Readonly<Record<PlaceKind, Layer | null>> = {
  zone: "Zones",
  marker: "Markers",
  door: "Doors",
  portal: "Doors",
  boundary: null,
};
/** Region borders are not drawn if they would be closer together than this many pixels. */
const GRID_PIXELS = 12;

/** The map canvas, with everything that is drawn on it. */
export class MapView {
  readonly canvas = byId<HTMLCanvasElement>("map");
  readonly camera = new Camera(this.canvas);
  readonly #painter = new Painter(this.canvas, this.camera);
  readonly #hidden = new Set<Layer>();
  spaceMap: InspectedSpace | null = null;
  backdrop: Backdrop | null = null;
  live = new LiveView();
  places: readonly MapPlace[] = [];
  /** The keys of the places that match the search, or null if there is no search. */
  found: ReadonlySet<string> | null = null;
  /** The selected place's key or entity's id. A key always contains a space character, and an id never does. */
  selected: string | null = null;
  /** Draws the editor's handles. While it is set, the regions are not coloured, so that the art is visible. */
  overlay: ((painter: Painter) => void) | null = null;

  constructor() {
    for (const layer of LAYERS) {
      const toggle = button(layer, () => {
        if (!this.#hidden.delete(layer)) this.#hidden.add(layer);
        toggle.ariaPressed = String(!this.#hidden.has(layer));
      });
      toggle.ariaPressed = "true";
      byId("layers").append(toggle);
    }
    byId("zoom").append(
      Object.assign(
        button("−", () => this.camera.zoom(1 / 1.5)),
        { ariaLabel: "Zoom out" },
      ),
      Object.assign(
        button("+", () => this.camera.zoom(1.5)),
        { ariaLabel: "Zoom in" },
      ),
      button("Fit", () => this.fit()),
    );
  }

  get selectedPlace(): MapPlace | undefined {
    return this.places.find(({ key }) => key === this.selected);
  }

  get selectedEntity(): string | null {
    return this.selected?.includes(" ") ? null : this.selected;
  }

  get shownPlaces(): MapPlace[] {
    return this.places.filter(({ kind }) => !this.#hidden.has(LAYER_OF[kind]!));
  }

  entityAt(at: { x: number; y: number }): string | null {
    return this.#hidden.has("Entities") ? null : this.live.entityAt(at, this.camera.scale);
  }

  fit(): void {
    if (!this.spaceMap) return;
    const { bounds, regions, rooms, entry } = this.spaceMap;
    const named = regions && boxAround(regions.flatMap(({ box }) => [box.minX, box.minY, box.maxX, box.maxY]));
    // A generated space may have an edge, but its rooms are live only around its players.
    const near = rooms && grow(boxAround([entry.x, entry.y]), 8 * rooms.size);
    this.camera.fit(near ?? named ?? bounds ?? boxOfAll(this.places, entry));
  }

  paint(nowMs: number): void {
    const { spaceMap, backdrop, live } = this;
    const painter = this.#painter;
    const shows = (layer: Layer): boolean => !this.#hidden.has(layer);
    painter.begin();
    if (!spaceMap) return;
    if (spaceMap.bounds)
      painter.box(overlap(spaceMap.bounds, grow(this.camera.box, 1))).fill("#1a222d", +painter.sees(spaceMap.bounds));
    if (shows("Art")) backdrop?.paintArt(painter, shows("Regions") && !this.overlay);
    live.paintRooms(painter, spaceMap);
    if (shows("Walls")) backdrop?.paintWalls(painter, shows("Art"));
    if (shows("Regions")) this.#paintGrid(spaceMap);
    if (shows("Regions") && !this.overlay) live.paintRegions(painter);
    for (const place of this.shownPlaces) {
      if (place.key !== this.selected)
        paintPlace(painter, place, this.found?.has(place.key) === false ? "faint" : "plain");
    }
    const { selectedPlace } = this;
    if (selectedPlace) paintPlace(painter, selectedPlace, "selected");
    if (shows("Entities")) live.paintEntities(painter, this.selected, nowMs, !this.overlay);
    this.#paintRuler();
    painter.finish();
    this.overlay?.(painter);
  }

  #paintGrid({ regions, unit, bounds }: InspectedSpace): void {
    const [painter, { camera }] = [this.#painter, this];
    for (const { name, box } of regions?.filter(({ box }) => painter.sees(box)) ?? []) {
      painter.box(box).fill(PAPER, 0.03).stroke(PAPER, 1, 0.25);
      const { x, y } = camera.toScreen({ x: box.minX, y: camera.northUp ? box.minY : box.maxY });
      if ((box.maxX - box.minX) * camera.scale > 84) painter.label(name, { x: x + 5, y: y - 14 }, DIM, 2, "left");
    }
    const { minX, minY, maxX, maxY } = overlap(camera.box, bounds ?? camera.box);
    if (regions || unit * camera.scale < GRID_PIXELS || minX > maxX || minY > maxY) return;
    const lines: number[][] = [];
    for (let x = Math.ceil(minX / unit) * unit; x <= maxX; x += unit) lines.push([x, minY, x, maxY]);
    for (let y = Math.ceil(minY / unit) * unit; y <= maxY; y += unit) lines.push([minX, y, maxX, y]);
    painter.outlines(lines, false).stroke(PAPER, 1, 0.16);
  }

  #paintRuler(): void {
    const { camera } = this;
    const power = 10 ** Math.floor(Math.log10(110 / camera.scale));
    const metres = [5, 2, 1].map((step) => step * power).find((length) => length * camera.scale <= 110) ?? power;
    const end = camera.toWorld({ x: camera.width - 14, y: camera.height - 58 });
    this.#painter.outlines([[end.x - metres, end.y, end.x, end.y]], false).stroke(DIM, 2);
    const text = metres >= 1000 ? `${metres / 1000} km` : `${Number(metres.toPrecision(1))} m`;
    this.#painter.label(text, { x: camera.width - 14 - (metres * camera.scale) / 2, y: camera.height - 71 }, DIM, 9);
  }
}
