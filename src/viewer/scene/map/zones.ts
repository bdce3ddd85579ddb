import { DoubleSide, type Mesh, MeshBasicMaterial } from "three";
import { type Box, boxAround, type Outline, type Point } from "../../../geometry/shapes.ts";
import { Walls } from "../../../geometry/walls.ts";
import { sameValue } from "../../../schema/field.ts";
import type { Scene } from "../../../space/scene.ts";
import type { Labels } from "../../hud/labels.ts";
import { indexBoxes } from "../graphics/box-index.ts";
import { DECAL, RENDER_ORDER } from "../graphics/materials.ts";
import { FLAT_GROUND, type HeightSampler, MeshBuilder } from "../graphics/mesh-builder.ts";
import { outlinesOf, piecesOf, type Side, sidesOf, thicken } from "../graphics/outlines.ts";
import type { MapLayer } from "./visible-area.ts";

const DASH_PERIOD = 0.5;
const DASH_GAP = 0.4;
const DASH_WIDTH = 0.07;
const DOOR_FRAME_WIDTH = 0.12;
/** The approximate width of a letter and height of a line of a label, at the default zoom. */
const LETTER_METRES = 0.2;
const LINE_METRES = 0.625;

interface Outlined {
  readonly name: string;
  readonly isDoor: boolean;
  readonly outlines: readonly Outline[];
  readonly sides: readonly Side[];
  /** The pieces of a painted zone. Sides where two pieces meet are not part of the outline. */
  readonly pieces: Walls | null;
  /** Where the name goes: the middle of the lowest side. */
  readonly foot: Point;
}

function outline(
  { name, shape }: Pick<Scene["zones"][number], "name" | "shape">,
  isDoor: boolean,
  down: number,
): Outlined {
  const outlines = outlinesOf(shape, DASH_PERIOD);
  const sides = outlines.flatMap((points) => sidesOf(points, true));
  const pieces = outlines.map((points) => ({ points, solid: true }));
  const foot = sides
    .map(([ax, ay, bx, by]) => ({ x: (ax + bx) / 2, y: (ay + by) / 2 }))
    .reduce((lowest, middle) => (middle.y * down > lowest.y * down ? middle : lowest), { x: 0, y: -Infinity * down });
  return {
    name: name || (isDoor ? "door" : ""),
    isDoor,
    outlines,
    sides,
    foot,
    pieces: pieces.length > 1 ? new Walls(pieces, null) : null,
  };
}

/** Places each name on its zone's outline, or lower if another name is already there. */
function placeNames(zones: readonly Outlined[], down: number): Map<Outlined, Point> {
  const places = new Map<Outlined, Point>();
  for (const zone of zones.filter(({ name }) => name).sort((a, b) => (a.foot.y - b.foot.y) * down)) {
    const place = { x: zone.foot.x, y: zone.foot.y + (down * LINE_METRES) / 2 };
    for (const [other, { x, y }] of places) {
      const beside = Math.abs(x - place.x) < ((zone.name.length + other.name.length + 4) * LETTER_METRES) / 2;
      if (beside && Math.abs(y - place.y) < LINE_METRES) place.y = y + down * LINE_METRES;
    }
    places.set(zone, place);
  }
  return places;
}

/** Each zone's dashed outline and name. A door is filled and framed in violet, like a spherical door. */
export class Zones implements MapLayer {
  readonly doors: Scene["doors"];
  readonly #doorFill = new MeshBasicMaterial({ ...DECAL, color: "#9436ff", opacity: 0.55, side: DoubleSide });
  readonly #doorFrame = new MeshBasicMaterial({ ...DECAL, color: "#e2ccff", side: DoubleSide });
  readonly #material = new MeshBasicMaterial({ ...DECAL, color: "#fffbea", opacity: 0.6, side: DoubleSide });
  readonly #zones: readonly Outlined[];
  readonly #search: (area: Box) => number[];
  /** 1 if +y runs down the screen, and -1 if it runs up. */
  readonly #down: number;
  readonly #groundAt: HeightSampler;
  #names = new Map<Outlined, Point>();

  constructor({ zones, doors, northUp }: Scene, groundAt = FLAT_GROUND) {
    this.doors = doors;
    this.#groundAt = groundAt;
    this.#down = northUp ? -1 : 1;
    // In most map formats, a door is a zone as well.
    const others = zones.filter(
      (zone) => !doors.some(({ name, shape }) => name === zone.name && sameValue(shape, zone.shape)),
    );
    this.#zones = [
      ...doors.map((door) => outline(door, true, this.#down)),
      ...others.map((zone) => outline(zone, false, this.#down)),
    ].filter(({ sides }) => sides.length > 0);
    this.#search = indexBoxes(this.#zones.length, (i) => boxAround(this.#zones[i]!.sides.flat()));
  }

  build(area: Box): Mesh[] {
    const near = this.#search(area).map((i) => this.#zones[i]!);
    this.#names = placeNames(near, this.#down);
    const builder = (): MeshBuilder => new MeshBuilder(area, this.#groundAt);
    const [dashes, fills, frames] = [builder(), builder(), builder()];
    for (const { isDoor, outlines, sides, pieces } of near) {
      if (isDoor) for (const points of outlines) fills.addPolygon(points);
      for (const dash of sides.flatMap((side) => piecesOf(side, area, DASH_PERIOD, isDoor ? 0 : DASH_GAP))) {
        const box = thicken(dash, isDoor ? DOOR_FRAME_WIDTH : DASH_WIDTH);
        const inner = pieces?.blocked(box[0]!, box[1]!) && pieces.blocked(box[4]!, box[5]!);
        if (!inner) (isDoor ? frames : dashes).addPolygon(box);
      }
    }
    return [
      dashes.toMesh(this.#material, RENDER_ORDER.lines),
      fills.toMesh(this.#doorFill, RENDER_ORDER.doors),
      frames.toMesh(this.#doorFrame, RENDER_ORDER.doorFrames),
    ];
  }

  label(labels: Labels, groundZ: number): void {
    for (const [zone, { x, y }] of this.#names) {
      const z = this.#groundAt(x, y);
      if (z !== null) labels.show(zone, zone.isDoor ? "door" : "zone", zone.name, x, y, groundZ + z);
    }
  }

  dispose(): void {
    for (const material of [this.#material, this.#doorFill, this.#doorFrame]) material.dispose();
  }
}
