import { quote } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { compose, type Quaternion, rotate, type Vector } from "../../geometry/rotation.ts";
import { LevelElement } from "./element.ts";
import { rotationOf, UNTURNED, vectorOf } from "./orientation.ts";
import type { LevelSource } from "./source.ts";
import { parseTags, type Tag } from "./tree.ts";

/** The limit for each of boundaries, spawn points, end points and links. */
export const MAX_OBJECTS = 4096;

const MOTIONS = ["velocity", "acceleration", "angularVelocity", "rotationRate"];

/** Where an object is when the level starts, in Marchland's axes. */
export interface SceneFrame {
  readonly position: Vector;
  readonly rotation: Quaternion;
  readonly scale: Vector;
  /** The nearest object that carries it and moves. */
  readonly carrier: LevelElement | null;
}

const WORLD: SceneFrame = { position: [0, 0, 0], rotation: UNTURNED, scale: [1, 1, 1], carrier: null };

/** A level's objects. Only those that are asked for are read, so a fault in the scenery does no harm. */
export class LevelScene {
  readonly #source: LevelSource;
  readonly #tags: Tag[] = [];
  readonly #steered = new Set<Tag | undefined>();
  /** What each parent gives to the objects that are attached to it. */
  readonly #inherited = new Map<Tag, SceneFrame>();

  constructor(source: LevelSource) {
    this.#source = source;
    const inTemplates = new Set<Tag | undefined>();
    for (const tag of parseTags(source)) {
      if (tag.kind === "template" || inTemplates.has(tag.parent)) inTemplates.add(tag);
      else this.#tags.push(tag);
      if (tag.kind === "controller") this.#steered.add(tag.parent);
    }
  }

  /** Those with any of these names, at any depth but not in templates, in the file's order. */
  find(...names: string[]): LevelElement[] {
    const kinds = names.map((name) => name.toLowerCase());
    const found = this.#tags
      .filter(({ kind }) => kinds.includes(kind))
      .map((tag) => new LevelElement(tag, this.#source));
    found[MAX_OBJECTS]?.fail(`more than ${MAX_OBJECTS} of these, which is the limit`);
    return found;
  }

  frameOf(element: LevelElement): SceneFrame {
    const { parent: list, scripted } = element.tag;
    const outer = list?.kind === "attached" && list.parent ? this.#inheritedFrom(list.parent) : WORLD;
    if (scripted) element.warn("Lua among the attributes is not run, so any that it prints are missing");
    if (element.has("template")) {
      element.warn(`the template ${quote(element.text("template"))} is not applied`, "template");
    }
    const local = vectorOf(element, "position");
    const offset = rotate(outer.rotation, times(outer.scale, local));
    const along = (axis: 0 | 1 | 2): number => Number((outer.position[axis] + offset[axis]).toFixed(9)) + 0;
    const position: Vector = [along(0), along(1), along(2)];
    if (!position.every((metres) => Math.abs(metres) <= LIMITS.coordinateMetres)) {
      const cause = `position ${quote(element.text("position"))} is more than ${LIMITS.coordinateMetres} m from the origin`;
      element.fail(`${cause} once its parents have placed it`, "position");
    }
    return { ...outer, position, rotation: compose(outer.rotation, rotationOf(element, local)) };
  }

  /** The frame of an object that would move with its parent in Orxonox, but is stationary here. */
  fixedFrameOf(element: LevelElement): SceneFrame {
    const frame = this.frameOf(element);
    if (frame.carrier) {
      const { tag, line } = frame.carrier;
      element.warn(`it is attached to the moving ${quote(tag.name)} of line ${line}, and stays where that starts`);
    }
    return frame;
  }

  #inheritedFrom(tag: Tag): SceneFrame {
    const known = this.#inherited.get(tag);
    if (known) return known;
    const parent = new LevelElement(tag, this.#source);
    const own = this.frameOf(parent);
    const moves =
      this.#steered.has(tag) ||
      parent.text("collisionType").toLowerCase() === "dynamic" ||
      MOTIONS.some((key) => parent.heldLua(key) || /[1-9]/.test(parent.text(key)));
    const frame = { ...own, scale: times(own.scale, scaleOf(parent)), carrier: moves ? parent : own.carrier };
    this.#inherited.set(tag, frame);
    return frame;
  }
}

function scaleOf(element: LevelElement): Vector {
  if (element.has("scale")) {
    const scale = element.number("scale", 1);
    return [scale, scale, scale];
  }
  const [x, y, z] = element.numbers<Vector>("scale3D", [1, 1, 1]);
  return [x, z, y];
}

function times(a: Vector, b: Vector): Vector {
  return [a[0] * b[0], a[1] * b[1], a[2] * b[2]];
}
