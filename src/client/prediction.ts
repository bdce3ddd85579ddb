import { type Attitude, wrap } from "../geometry/rotation.ts";
import type { Pose } from "../geometry/shapes.ts";
import { Sweep } from "../geometry/sweep.ts";
import type { Wall } from "../geometry/walls.ts";
import type { WallNews } from "../protocol/wire/news.ts";
import { Track, type Velocity } from "../protocol/wire/playback/track.ts";
import { type Plain, sameValue } from "../schema/field.ts";
import type { Boundary } from "../space/boundaries/boundary.ts";
import { advance } from "../space/movement/advance.ts";
import { fly } from "../space/movement/fly.ts";
import type { Body, Movement, Recipe, StepContext } from "../space/movement/movement.ts";
import { walk } from "../space/movement/walk.ts";
import type { Commands } from "./commands.ts";
import type { SpaceDetails } from "./types.ts";

/** What is left of a correction after this long is about a third. */
const SMOOTHING_MS = 80;
/** With no frame from the server, prediction goes on for this long and then stops. */
const LONGEST_MS = 1500;
const PARTS = ["x", "y", "z", "heading", "pitch", "roll"] as const;

type Placed = Pose & Attitude;

/** What a prediction needs of its client. */
export interface PredictionSetting {
  readonly space: SpaceDetails;
  readonly boundaries: readonly Boundary[];
  heightAt(x: number, y: number): number | null;
}

export function movementOf(recipe: Recipe): Movement {
  if (recipe.kind === "walk") return walk(recipe);
  const { kind: _, ...options } = recipe;
  return fly(options);
}

/** Runs the player's own steps ahead of the server, from the last pose that the server has vouched for. */
export class Prediction {
  /** How far from what had been predicted that pose was. */
  correctionMetres = 0;
  readonly #movement: Movement;
  readonly #setting: PredictionSetting;
  readonly #tickMs: number;
  readonly #intents: Commands;
  readonly #rest: Plain;
  readonly #near = new Map<number, Wall>();
  readonly #track = new Track();
  /** An offset that hides a correction. It decays to zero. */
  readonly #offset: Placed = { x: 0, y: 0, z: 0, heading: 0, pitch: 0, roll: 0 };
  readonly #sweep = new Sweep();
  #walls: readonly Wall[] = [];
  #base: Body | null = null;
  #baseTick = 0;
  #last: { readonly tick: number; readonly pose: Placed } | null = null;

  constructor(movement: Movement, setting: PredictionSetting, tickMs: number, intents: Commands) {
    this.#movement = movement;
    this.#setting = setting;
    this.#tickMs = tickMs;
    this.#intents = intents;
    this.#rest = Object.fromEntries(Object.entries(movement.input).map(([name, { codec }]) => [name, codec.initial()]));
  }

  takeWalls({ drop, add }: WallNews, anew: boolean): void {
    if (anew) this.#near.clear();
    for (const number of drop) this.#near.delete(number);
    for (const [number, wall] of add) this.#near.set(number, wall);
    this.#walls = [...this.#near.values()];
  }

  /** Call it before the commands that this pose includes are confirmed. */
  reconcile(pose: Readonly<Placed>, { vx, vy, vz }: Readonly<Omit<Body, keyof Placed>>, tick: number): void {
    const { x, y, z, heading, pitch, roll } = pose;
    const guess = this.#base && this.#bodiesAt(tick)[1];
    this.correctionMetres = guess ? Math.hypot(guess.x - x, guess.y - y, guess.z - z) : 0;
    this.#base = { x, y, z, heading, pitch, roll, vx, vy, vz };
    this.#baseTick = tick;
  }

  /** The next pose will be shown at once. Until there is one, nothing is predicted. */
  forget(): void {
    this.#base = this.#last = null;
    for (const part of PARTS) this.#offset[part] = 0;
  }

  show(tick: number, into: Placed & Velocity): void {
    if (!this.#base) return;
    const [last, offset] = [this.#last, this.#offset];
    const revised = last && this.#poseAt(last.tick);
    const pose = this.#poseAt(tick);
    this.#track.velocityAt(tick, 1000 / this.#tickMs, into);
    const kept = last ? Math.exp((-Math.max(0, tick - last.tick) * this.#tickMs) / SMOOTHING_MS) : 0;
    const tilted = pose.pitch !== 0 || pose.roll !== 0;
    PARTS.forEach((part, index) => {
      let gap = last && revised ? offset[part] + last.pose[part] - revised[part] : 0;
      // The angles themselves leap when the nose passes straight up.
      if (index >= 3) gap = tilted && Math.abs(wrap(gap)) > 0.5 ? 0 : wrap(gap);
      offset[part] = Math.abs(gap) < 1e-6 ? 0 : gap * kept;
      into[part] = pose[part] + offset[part];
    });
    this.#last = { tick, pose };
  }

  #poseAt(tick: number): Placed {
    const [track, from] = [this.#track, Math.floor(tick)];
    const pose = { ...this.#offset };
    track.clear();
    for (const [index, body] of this.#bodiesAt(from + 1).entries()) track.add(from + index, body, false);
    track.poseAt(tick, pose);
    return pose;
  }

  /** As it is a tick before this one, and at this one. */
  #bodiesAt(tick: number): [Body, Body] {
    const { space, boundaries } = this.#setting;
    const confines = { boundaries, level: space.dimensions === 2 };
    let [before, body] = [this.#base!, this.#base!];
    const context: StepContext = {
      dt: this.#tickMs / 1000,
      terrain: space.hasTerrain ? { heightAt: (x, y) => this.#setting.heightAt(x, y) ?? before.z } : null,
      slide: (moved, dx, dy, radius) => this.#sweep.slide(moved, dx, dy, radius, this.#walls),
    };
    let left = LONGEST_MS / this.#tickMs;
    for (let at = this.#baseTick + 1; at <= tick; at++) {
      const intent = this.#intents.intentAt(at) ?? this.#rest;
      [before, body] = [body, { ...body }];
      if (left-- <= 0) return [body, body];
      try {
        advance(this.#movement, body, intent, context, confines);
      } catch {
        // The server stops it too, and has the log to say why.
        return [before, before];
      }
      // No frame comes while it stands still, and it stays so until the intent changes.
      if (sameValue(before, body)) at = Math.max(at, Math.min(tick, this.#intents.changeAfter(at) - 1));
    }
    return [before, body];
  }
}
