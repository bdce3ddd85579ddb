import { boxAround, boxOutline, type Point, type Shape } from "../../geometry/shapes.ts";
import type { EditableSpace, MapPlace, PlaceKind, PlaceValues } from "../../protocol/wire/inspector.ts";
import { fillBoundary } from "../../space/boundaries/checks.ts";
import type { MapView } from "../map.ts";
import type { Painter } from "../painter.ts";
import { ACCENT, INK, PAPER } from "../palette.ts";
import { placesAt, REACH_PIXELS } from "../places.ts";
import type { Drag, Gestures } from "../pointer.ts";
import { type Handle, handlesOf, headingTo, radiusTo, shifted } from "./reshape.ts";

export const HINTS = {
  Select: "Drag a handle to reshape, or the place itself to move it. Alt-click removes a corner.",
  Zone: "Click each corner and then the first again, or drag a rectangle.",
  Circle: "Drag from the zone's centre to its edge.",
  Marker: "Click to place it, or drag the way that it faces.",
  Door: "Click to place it, or drag to give its size.",
  Boundary: "Drag from its centre to its edge.",
} as const;
export type Tool = keyof typeof HINTS;

/** Points snap to the smallest power-of-two grid, in metres, whose lines are at least this many pixels apart. */
const SNAP_PIXELS = 4;
/** The size of a shape that is placed with a click instead of a drag. */
const CLICK_PIXELS = 24;

/** What the tools need of the editor. */
export interface ToolHost {
  readonly map: MapView;
  /** The selected place, if it can be edited. */
  readonly subject: MapPlace | undefined;
  /** The corners of the polygon that is being drawn in this space. */
  readonly corners: Point[];
  newKey(): string;
  /** Adds or replaces a place, and selects it. */
  put(place: MapPlace, gesture?: object): void;
  /** Called when the tool or the corners have changed. */
  redraw(): void;
  /** Called for a click that no tool handles. */
  pick(at: Point): void;
}

/** The drawing and reshaping tools of edit mode. */
export class Tools implements Gestures {
  readonly #host: ToolHost;
  readonly #editable: () => EditableSpace;
  #tool: Tool = "Select";
  #pointer: Point = { x: 0, y: 0 };

  constructor(host: ToolHost, editable: () => EditableSpace) {
    this.#host = host;
    this.#editable = editable;
  }

  get tool(): Tool {
    return this.#corners.length > 0 ? "Zone" : this.#tool;
  }

  get #corners(): Point[] {
    return this.#host.corners;
  }

  use(tool: Tool): void {
    if (tool !== "Zone") this.#corners.length = 0;
    this.#tool = tool;
    this.#host.redraw();
  }

  /** Removes the last vertex of the polygon that is being drawn. Returns false if there is none. */
  dropCorner(): boolean {
    if (!this.#corners.pop()) return false;
    this.#host.redraw();
    return true;
  }

  closePolygon(): void {
    if (this.#corners.length < 3) return;
    const points = this.#corners.flatMap(({ x, y }) => [x, y]);
    this.#host.put(this.#zone(this.#host.newKey(), { kind: "polygon", points }));
    this.use("Select");
  }

  drag(from: Point): Drag | null {
    const host = this.#host;
    const start = this.#snap(from);
    const { subject } = host;
    let make: ((to: Point) => MapPlace) | undefined = this.#handleAt(from)?.moved;
    if (this.#corners.length > 0) return null;
    if (this.tool !== "Select") {
      const key = host.newKey();
      make = (to) => this.#drawn(key, start, to);
    } else if (!make && subject && this.#isOver(subject, from)) {
      make = (to) => shifted(subject, to.x - start.x, to.y - start.y);
    }
    if (!make) return null;
    const drag: Drag = { move: (to) => host.put(make(this.#snap(to)), drag), end: () => this.use("Select") };
    return drag;
  }

  click(at: Point, { altKey }: PointerEvent): void {
    const host = this.#host;
    const point = this.#snap(at);
    if (this.tool === "Zone") {
      // The second click of a double click is on the last corner.
      const ends = [this.#corners[0], this.#corners.at(-1)];
      if (ends.some((end) => end && this.#isNear(end, at))) this.closePolygon();
      else this.#corners.push(point);
      host.redraw();
    } else if (this.tool !== "Select") {
      const size = CLICK_PIXELS / host.map.camera.scale;
      const to = this.#snap({ x: at.x + size, y: at.y + (this.tool === "Door" ? size : 0) });
      host.put(this.#drawn(host.newKey(), point, to));
      this.use("Select");
    } else {
      const handle = this.#handleAt(at);
      if (!handle) host.pick(at);
      else if (altKey && handle.removed) host.put(handle.removed());
    }
  }

  hover(at: Point): string {
    const { subject } = this.#host;
    this.#pointer = this.#snap(at);
    if (this.tool !== "Select" || this.#handleAt(at)) return "crosshair";
    return subject && this.#isOver(subject, at) ? "move" : "grab";
  }

  paint(painter: Painter): void {
    if (this.#corners.length > 0) {
      const points = [...this.#corners, this.#pointer].flatMap(({ x, y }) => [x, y]);
      painter.outlines([points], false).fill(ACCENT, 0.15).stroke(ACCENT, 2);
    }
    const dots: (Point & { minor?: boolean })[] = [...this.#corners, ...this.#handles];
    for (const dot of dots)
      painter
        .dot(dot, dot.minor ? 3.5 : 5)
        .fill(dot.minor ? ACCENT : PAPER)
        .stroke(INK, 1.5);
  }

  get #handles(): Handle[] {
    const { subject, map } = this.#host;
    return subject && this.tool === "Select" ? handlesOf(subject, map.camera.scale) : [];
  }

  #handleAt(at: Point): Handle | undefined {
    const distance = ({ x, y }: Point): number => Math.hypot(x - at.x, y - at.y);
    return this.#handles.filter((handle) => this.#isNear(handle, at)).sort((a, b) => distance(a) - distance(b))[0];
  }

  #isNear(a: Point, b: Point): boolean {
    return Math.hypot(a.x - b.x, a.y - b.y) * this.#host.map.camera.scale < REACH_PIXELS;
  }

  #isOver(place: MapPlace, at: Point): boolean {
    return placesAt([place], at, this.#host.map.camera.scale).length > 0;
  }

  get #step(): number {
    return 2 ** Math.ceil(Math.log2(SNAP_PIXELS / this.#host.map.camera.scale));
  }

  #snap({ x, y }: Point): Point {
    const step = this.#step;
    return { x: Math.round(x / step) * step + 0, y: Math.round(y / step) * step + 0 };
  }

  #drawn(key: string, from: Point, to: Point): MapPlace {
    const { dimensions, names } = this.#editable();
    const radius = radiusTo(from, to);
    const center = [from.x, from.y, 0] as const;
    // Give the rectangle at least one snap step in each direction.
    const box = boxAround([
      from.x,
      from.y,
      to.x + (to.x === from.x ? this.#step : 0),
      to.y + (to.y === from.y ? this.#step : 0),
    ]);
    const shape = { kind: "polygon", points: boxOutline(box) } as const;
    const way = { to: names.destinations[0]!, properties: {} };
    if (this.tool === "Marker") {
      return this.#new("marker", key, (name) => ({
        name,
        class: "",
        ...from,
        z: 0,
        heading: headingTo(from, to),
        properties: {},
      }));
    }
    if (this.tool === "Door") {
      return this.#new("door", key, (name) =>
        dimensions === 3 ? { name, center, radius, delay: 0, ...way } : { name, shape, ...way },
      );
    }
    // Default to keep-out, since a new keep-in boundary would affect every entity around it.
    if (this.tool === "Boundary")
      return this.#new("boundary", key, (name) => fillBoundary({ name, center, radius, reaction: "keep-out" }));
    return this.#zone(key, this.tool === "Circle" ? { kind: "circle", ...from, radius } : shape);
  }

  #zone(key: string, shape: Shape): MapPlace {
    return this.#new("zone", key, (name) => ({ name, class: "", priority: 0, shape, features: {}, properties: {} }));
  }

  #new<Kind extends PlaceKind>(kind: Kind, key: string, make: (name: string) => PlaceValues[Kind]): MapPlace<Kind> {
    const taken = new Set(this.#host.map.places.flatMap((place) => (place.key === key ? [] : place.value.name)));
    let number = 1;
    while (taken.has(`${kind} ${number}`)) number++;
    return { kind, key, source: "map", value: make(`${kind} ${number}`) };
  }
}
