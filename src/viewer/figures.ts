import {
  BackSide,
  type BufferGeometry,
  type Color,
  Matrix4,
  MeshBasicMaterial,
  MeshLambertMaterial,
  Vector3,
} from "three";
import type { Client, Entity } from "../client/index.ts";
import { Buggies } from "./buggies.ts";
import { counted } from "./conventions.ts";
import { Copies } from "./copies.ts";
import { Figure, type Part } from "./figure.ts";
import { HALO, SHADOW, SHAPES } from "./figure-shapes.ts";
import type { Labels } from "./labels.ts";
import { slopeAt } from "./slope.ts";
import { MARK, STRATA, type Stage } from "./stage.ts";

/** Of the marks under a figure, above uneven ground. */
const MARK_LIFT = 0.04;
const INK_WIDTH = 0.04;
/** An ink line doubles a figure's triangles, so in a crowd only the nearest have one. */
const MOST_INKED = 32;

/** A slightly larger shape, whose inside shows round the real one as an ink line. */
function swollen(shape: BufferGeometry): BufferGeometry {
  const geometry = shape.clone();
  const positions = geometry.getAttribute("position").array;
  const normals = geometry.getAttribute("normal").array;
  positions.set(positions.map((value, i) => value + normals[i]! * INK_WIDTH));
  return geometry;
}

/** Draws every entity that is on the screen, in a number of draw calls that does not grow with the crowd. */
export class Figures {
  readonly #stage: Stage;
  readonly #client: Client;
  readonly #figures = new Set<Figure>();
  readonly #parts = new Map<Part, { fill: Copies; ink: Copies }>();
  readonly #shadows: Copies;
  readonly #halo: Copies;
  readonly #buggies: Buggies;

  constructor(stage: Stage, client: Client) {
    this.#stage = stage;
    this.#client = client;
    const fill = new MeshLambertMaterial({ vertexColors: true });
    const ink = new MeshBasicMaterial({ color: "#33242b", side: BackSide });
    for (const [part, shape] of Object.entries(SHAPES)) {
      this.#parts.set(part as Part, {
        fill: new Copies(stage.scene, shape, fill, STRATA.standing),
        ink: new Copies(stage.scene, swollen(shape), ink, STRATA.standing),
      });
    }
    const mark = (shape: BufferGeometry, color: string, opacity: number): Copies =>
      new Copies(stage.scene, shape, new MeshBasicMaterial({ ...MARK, color, opacity }), STRATA.shadows);
    this.#shadows = mark(SHADOW, "#23284a", 0.3);
    this.#halo = mark(HALO, "#ffd45e", 0.95);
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
    for (const { fill, ink } of this.#parts.values()) {
      fill.clear();
      ink.clear();
    }
    this.#shadows.clear();
    this.#halo.clear();
    for (const figure of this.#figures) figure.advance(seconds);
    this.#buggies.update(seconds);

    const { me } = this.#client;
    const { outlook } = this.#stage;
    const ground = (x: number, y: number): number | null => this.#client.heightAt(x, y);
    const distance = ({ entity }: Figure): number => Math.hypot(entity.x - me.x, entity.y - me.y);
    // In three dimensions they are ships.
    const shown = [...(this.#client.space.dimensions === 3 ? [] : this.#figures)]
      .filter(({ entity }) => this.#stage.project(entity.x, entity.y, entity.z + (outlook.immersed ? 1 : 0)))
      .sort((a, b) => distance(a) - distance(b));
    const feet = new Vector3();
    // Marks on the ground are flattened as the leaning figures make the ground seem to be.
    const flattened = new Matrix4().makeRotationY(outlook.yaw).scale(new Vector3(1, 1, 0.63 / Math.sin(outlook.pitch)));
    for (const [rank, figure] of shown.entries()) {
      const { entity } = figure;
      feet.set(entity.x, entity.z, entity.y).sub(this.#stage.focus);
      const draw = (part: Part, matrix: Matrix4, color: Color): void => {
        const { fill, ink } = this.#parts.get(part)!;
        fill.add(matrix, color);
        if (rank < MOST_INKED) ink.add(matrix);
      };
      const seat = this.#buggies.seatOf(entity);
      if (seat) figure.sit(seat, draw);
      else {
        const underfoot = outlook.immersed
          ? slopeAt(ground, entity.x, entity.y, 0.5).setPosition(feet.x, feet.y + MARK_LIFT, feet.z)
          : flattened.setPosition(feet);
        this.#shadows.add(underfoot);
        if (entity.id === me.id) this.#halo.add(underfoot);
        figure.pose(feet, outlook, draw);
      }
      const { name, count } = entity.state;
      const kind = entity.id === me.id ? "me" : entity.player ? "player" : "npc";
      if (typeof name !== "string") continue;
      labels.show(entity, kind, figure.isItem && name ? counted(name, Number(count)) : name, ...figure.crown(outlook));
    }
  }
}
