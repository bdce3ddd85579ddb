import {
  BackSide,
  type BufferGeometry,
  type Color,
  Matrix4,
  MeshBasicMaterial,
  MeshLambertMaterial,
  Vector3,
} from "three";
import type { Client, Entity } from "../../../client/index.ts";
import { counted, nameOf } from "../../conventions/conventions.ts";
import type { Labels } from "../../hud/labels.ts";
import { InstanceBatch } from "../graphics/instance-batch.ts";
import { DECAL, RENDER_ORDER } from "../graphics/materials.ts";
import { slopeAt } from "../graphics/slope.ts";
import type { Stage } from "../stage.ts";
import { Avatars } from "./avatars.ts";
import { Buggies } from "./buggies.ts";
import { Figure, type FigurePart } from "./figure.ts";
import { HALO, SHADOW, SHAPES } from "./figure-shapes.ts";

/** Raises a figure's shadow and halo above uneven ground. */
const DECAL_LIFT = 0.04;
const OUTLINE_WIDTH = 0.04;
/** An outline doubles a figure's triangles, so in a crowd only this many of the nearest have one. */
const MAX_OUTLINED = 32;
/** At eye level, names beyond this distance would crowd the horizon, so only players' names are shown there. */
const LEGIBLE_METRES = 40;

/** A slightly enlarged copy of a shape. Its back faces show around the original as an outline. */
function inflated(shape: BufferGeometry): BufferGeometry {
  const geometry = shape.clone();
  const positions = geometry.getAttribute("position").array;
  const normals = geometry.getAttribute("normal").array;
  positions.set(positions.map((value, i) => value + normals[i]! * OUTLINE_WIDTH));
  return geometry;
}

/** The batches for one group of figures: those in this space, or those seen through portals. */
interface FigureBatches {
  readonly parts: ReadonlyMap<string, { readonly fill: InstanceBatch; readonly outline: InstanceBatch }>;
  readonly shadows: InstanceBatch;
  readonly renderOrder: number;
}

function batchesOf({ scene }: Stage, outlineColor: string, renderOrder: number, shadows: InstanceBatch): FigureBatches {
  const fill = new MeshLambertMaterial({ vertexColors: true });
  const outline = new MeshBasicMaterial({ color: outlineColor, side: BackSide });
  const parts = Object.entries(SHAPES).map(([part, shape]) => {
    const batch = {
      fill: new InstanceBatch(scene, shape, fill, renderOrder),
      outline: new InstanceBatch(scene, inflated(shape), outline, renderOrder),
    };
    return [part, batch] as const;
  });
  return { parts: new Map(parts), shadows, renderOrder };
}

function decal(
  { scene }: Stage,
  shape: BufferGeometry,
  color: string,
  opacity: number,
  renderOrder: number,
): InstanceBatch {
  return new InstanceBatch(scene, shape, new MeshBasicMaterial({ ...DECAL, color, opacity }), renderOrder);
}

/** Draws every entity that is on the screen, in a number of draw calls that does not grow with the crowd. */
export class Figures {
  readonly #stage: Stage;
  readonly #client: Client;
  readonly #figures = new Set<Figure>();
  readonly #here: FigureBatches;
  /** The figures seen through portals, whose outlines and shadows are blue. */
  readonly #far: FigureBatches;
  readonly #avatars: Avatars;
  readonly #halo: InstanceBatch;
  readonly #buggies: Buggies;

  constructor(stage: Stage, client: Client) {
    this.#stage = stage;
    this.#client = client;
    this.#here = batchesOf(
      stage,
      "#33242b",
      RENDER_ORDER.standing,
      decal(stage, SHADOW, "#23284a", 0.3, RENDER_ORDER.shadows),
    );
    this.#far = batchesOf(
      stage,
      "#3f7fb5",
      RENDER_ORDER.farStanding,
      decal(stage, SHADOW, "#2f6ea5", 0.35, RENDER_ORDER.farShadows),
    );
    this.#halo = decal(stage, HALO, "#ffd45e", 0.95, RENDER_ORDER.shadows);
    this.#avatars = new Avatars(stage.scene, client);
    this.#buggies = new Buggies(stage, client);
    client.each("*", (entity: Entity) => {
      if (entity.type === "buggy") return this.#buggies.add(entity);
      const figure = new Figure(entity);
      this.#figures.add(figure);
      return () => this.#figures.delete(figure);
    });
  }

  get riding(): boolean {
    return this.#buggies.seatOf(this.#client.me) !== null;
  }

  update(seconds: number, labels: Labels): void {
    for (const { parts, shadows } of [this.#here, this.#far]) {
      for (const { fill, outline } of parts.values()) {
        fill.clear();
        outline.clear();
      }
      shadows.clear();
    }
    this.#halo.clear();
    for (const figure of this.#figures) figure.advance(seconds);
    this.#buggies.update(seconds);

    const { me } = this.#client;
    const { viewAngle } = this.#stage;
    const ground = (x: number, y: number): number | null => this.#client.heightAt(x, y);
    const distance = ({ entity }: Figure): number => Math.hypot(entity.x - me.x, entity.y - me.y);
    // In a 3D space, `Ships` draws the entities instead.
    const shown = [...(this.#client.space.dimensions === 3 ? [] : this.#figures)]
      .filter(
        ({ entity, isLarge }) =>
          isLarge || this.#stage.project(entity.x, entity.y, entity.z + (viewAngle.atEyeLevel ? 1 : 0)),
      )
      .sort((a, b) => distance(a) - distance(b));
    const feet = new Vector3();
    // Squash shadows and halos to match the angle that the leaning figures suggest.
    const flattened = new Matrix4()
      .makeRotationY(viewAngle.yaw)
      .scale(new Vector3(1, 1, 0.63 / Math.sin(viewAngle.pitch)));
    for (const [rank, figure] of shown.entries()) {
      const { entity } = figure;
      const { parts, shadows, renderOrder } = entity.portal === null ? this.#here : this.#far;
      const name = nameOf(this.#client, entity);
      figure.chooseAppearance(name);
      feet.set(entity.x, entity.z, entity.y).sub(this.#stage.focus);
      const draw = (part: FigurePart, matrix: Matrix4, color: Color): void => {
        const { fill, outline } = parts.get(part)!;
        fill.add(matrix, color);
        if (rank < MAX_OUTLINED) outline.add(matrix);
      };
      const seat = this.#buggies.seatOf(entity);
      if (seat) {
        if (!this.#avatars.show(entity, seat, renderOrder)) figure.sit(seat, draw);
      } else {
        const underfoot = viewAngle.atEyeLevel
          ? slopeAt(ground, entity.x, entity.y, 0.5).setPosition(feet.x, feet.y + DECAL_LIFT, feet.z)
          : flattened.setPosition(feet);
        if (figure.castsShadow) shadows.add(underfoot);
        if (entity.id === me.id) this.#halo.add(underfoot);
        const place = figure.stand(feet, viewAngle);
        if (!this.#avatars.show(entity, place, renderOrder)) figure.pose(place, draw);
      }
      const { count } = entity.state;
      const kind = entity.id === me.id ? "me" : entity.player ? "player" : "npc";
      const text = figure.isItem && name ? counted(name, Number(count)) : name;
      if (entity.player || entity.portal !== null || !viewAngle.atEyeLevel || distance(figure) < this.#legibleMetres) {
        labels.show(
          entity,
          kind,
          text,
          ...figure.labelPosition(viewAngle),
          kind === "me" ? undefined : figure.healthIn(this.#client),
        );
      }
    }
    this.#avatars.finishFrame();
  }

  /** A name is hidden at the distance at which fog hides its entity. */
  get #legibleMetres(): number {
    return Math.min(LEGIBLE_METRES, this.#client.environment.fog?.far ?? Infinity);
  }
}
