import { type Attitude, wrap } from "../geometry/rotation.ts";
import type { Pose } from "../geometry/shapes.ts";
import type { Position } from "../geometry/spheres.ts";
import type { Wall } from "../geometry/walls.ts";
import type { WallNews } from "../protocol/wire/news.ts";
import { Track, type Velocity } from "../protocol/wire/playback/track.ts";
import { type Codec, type Plain, sameValue } from "../schema/field.ts";
import { t } from "../schema/t.ts";
import type { Boundary } from "../space/boundaries/boundary.ts";
import { advance } from "../space/movement/advance.ts";
import { fly } from "../space/movement/fly.ts";
import { levelHeight, limitShove, stopped } from "../space/movement/ground.ts";
import { afterStep, applyPushes, checkPredicted, isIdle, type Motion } from "../space/movement/motion.ts";
import type { Body, Movement, Recipe, StepContext } from "../space/movement/movement.ts";
import { walk } from "../space/movement/walk.ts";
import { catchUp } from "./catch-up.ts";
import type { ClientCollider } from "./collider.ts";
import type { Commands } from "./commands.ts";
import type { Codecs } from "./decoders.ts";
import type { SpaceDetails } from "./types.ts";
import type { MotionState } from "./view.ts";

/** What is left of a correction after this long is about a third. */
const SMOOTHING_MS = 80;
/** With no frame from the server, prediction goes on for this long and then stops. */
const LONGEST_MS = 1500;
const PARTS = ["x", "y", "z", "heading", "pitch", "roll"] as const;

type Placed = Pose & Attitude;

/** All that one step hands on to the next. */
interface Moment {
  readonly body: Body;
  readonly state: Plain;
  readonly motion: Motion;
}

/** The prediction for one drawn frame. */
interface Shown {
  readonly tick: number;
  readonly pose: Placed;
  readonly state: Plain;
  readonly isPushed: boolean;
}

/** What a prediction needs of its client. */
export interface PredictionSetting {
  readonly space: SpaceDetails;
  readonly boundaries: readonly Boundary[];
  readonly room: { readonly size: number } | null;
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
  readonly #setting: PredictionSetting;
  readonly #tickMs: number;
  readonly #intents: Commands;
  readonly #near = new Map<number, Wall>();
  readonly #track = new Track();
  /** An offset that hides a correction. It decays to zero. */
  readonly #offset: Placed = { x: 0, y: 0, z: 0, heading: 0, pitch: 0, roll: 0 };
  readonly #collider: ClientCollider;
  #walls: readonly Wall[] = [];
  #movement: Movement | null = null;
  #input!: Codec<Plain>;
  /** A vehicle's, in place of the player's own. */
  #boundaries: readonly Boundary[] | undefined;
  #fields: Codecs = [];
  #base: Moment | null = null;
  #baseTick = 0;
  #last: Shown | null = null;
  /** Set while the offset comes from something that the server did to the player: the velocity of its push, or zero. */
  #surprise: Position | null = null;

  constructor(setting: PredictionSetting, tickMs: number, intents: Commands, collider: ClientCollider) {
    this.#collider = collider;
    this.#setting = setting;
    this.#tickMs = tickMs;
    this.#intents = intents;
  }

  get hasMovement(): boolean {
    return this.#movement !== null;
  }

  /** The predicted fields as of the last drawn frame. */
  get shownState(): Plain {
    return this.#last?.state ?? {};
  }

  /** Says what to predict. Null is for a movement that this client does not know. */
  use(movement: Movement | null, boundaries?: readonly Boundary[]): void {
    this.#movement = movement;
    if (!movement) this.correctionMetres = 0;
    this.#boundaries = boundaries;
    this.#input = t.record(movement?.input ?? {}).codec;
  }

  takeWalls({ drop, add }: WallNews, anew: boolean): void {
    if (anew) this.#near.clear();
    for (const number of drop) this.#near.delete(number);
    for (const [number, wall] of add) this.#near.set(number, wall);
    this.#walls = [...this.#near.values()];
  }

  /** Call it before the commands that this pose includes are confirmed. */
  reconcile(
    pose: Readonly<Placed>,
    { vx, vy, vz }: Readonly<Omit<Body, keyof Placed>>,
    tick: number,
    { state, fields, pushes, presses }: MotionState,
  ): void {
    if (!this.#movement) return;
    const { x, y, z, heading, pitch, roll } = pose;
    const body = { x, y, z, heading, pitch, roll, vx, vy, vz };
    const guess = this.#base && this.#momentsAt(tick)[1];
    this.correctionMetres = guess ? Math.hypot(guess.body.x - x, guess.body.y - y, guess.body.z - z) : 0;
    if (guess && !sameValue(guess.state, state)) this.#surprise ??= { x: 0, y: 0, z: 0 };
    if (guess && !sameValue(guess.motion.pushes, pushes)) {
      // The newest push, as the walls let it go.
      const [to, context] = [{ ...body }, this.#context(state, z)];
      const newest = pushes.slice(-1).map((push) => ({ ...push, ticks: 1 }));
      applyPushes(to, newest, context, this.#movement.radius);
      limitShove(to, body, context, this.#movement);
      this.#surprise = { x: (to.x - x) / context.dt, y: (to.y - y) / context.dt, z: (to.z - z) / context.dt };
    }
    this.#collider.moved(this.#base?.body ?? null, pose);
    this.#base = { body, state, motion: { pushes, presses } };
    this.#fields = fields;
    this.#baseTick = tick;
  }

  /** The next pose will be shown at once. Until there is one, nothing is predicted. */
  forget(): void {
    this.#base = this.#last = this.#surprise = null;
    for (const part of PARTS) this.#offset[part] = 0;
  }

  /** Gives whether there is a prediction to show. */
  show(tick: number, into: Placed & Velocity): boolean {
    if (!this.#base) return false;
    const [last, offset] = [this.#last, this.#offset];
    const revised = last && this.#shownAt(last.tick);
    const now = this.#shownAt(tick);
    const { pose } = now;
    this.#track.velocityAt(tick, 1000 / this.#tickMs, into);
    const kept = last ? Math.exp((-Math.max(0, tick - last.tick) * this.#tickMs) / SMOOTHING_MS) : 0;
    const tilted = pose.pitch !== 0 || pose.roll !== 0;
    PARTS.forEach((part, index) => {
      let gap = last && revised ? offset[part] + last.pose[part] - revised.pose[part] : 0;
      // The angles themselves leap when the nose passes straight up.
      if (index >= 3) gap = tilted && Math.abs(wrap(gap)) > 0.5 ? 0 : wrap(gap);
      offset[part] = Math.abs(gap) < 1e-6 ? 0 : gap * (index < 3 && this.#surprise ? 1 : kept);
    });
    if (revised && this.#surprise) this.#catchUp(revised, now, 1 - kept);
    for (const part of PARTS) into[part] = pose[part] + offset[part];
    this.#last = now;
    return true;
  }

  #catchUp(before: Shown, { tick, pose, state, isPushed }: Shown, fading: number): void {
    const offset = this.#offset;
    const isAhead = offset.x * Math.cos(pose.heading) + offset.y * Math.sin(pose.heading) > 0;
    catchUp(offset, this.#surprise!, {
      seconds: (Math.max(0, tick - before.tick) * this.#tickMs) / 1000,
      metres: Math.hypot(pose.x - before.pose.x, pose.y - before.pose.y, pose.z - before.pose.z),
      fading,
      isPushed: isPushed || before.isPushed,
      mayCreep: !isAhead || sameValue(this.#input.initial(), this.#intentAt(tick + 1)),
    });
    // The offset lasts long enough to be seen, so it must not reach into a wall.
    const drawn = { ...this.#base!.body, ...pose };
    this.#context(state, pose.z).slide(drawn, offset.x, offset.y, this.#movement!.radius);
    [offset.x, offset.y] = [drawn.x - pose.x, drawn.y - pose.y];
    if (Math.hypot(offset.x, offset.y, offset.z) < 1e-3) this.#surprise = null;
  }

  #shownAt(tick: number): Shown {
    const [track, from] = [this.#track, Math.floor(tick)];
    const [pose, moments] = [{ ...this.#offset }, this.#momentsAt(from + 1)];
    track.clear();
    for (const [index, { body }] of moments.entries()) track.add(from + index, body, false);
    track.poseAt(tick, pose);
    return { tick, pose, state: moments[1].state, isPushed: moments[1].motion.pushes.length > 0 };
  }

  /** A vehicle takes those fields of its driver's input that it has too. */
  #intentAt(tick: number): Plain | null {
    try {
      return this.#input.check(this.#intents.intentAt(tick) ?? {}, true);
    } catch {
      return null;
    }
  }

  /** `z` stands in for the height of terrain that has not come yet. */
  #context(state: Plain, z: number): StepContext {
    const { space, room } = this.#setting;
    return {
      state,
      roomSize: levelHeight(room?.size, space.dimensions, space.hasTerrain),
      dt: this.#tickMs / 1000,
      terrain: space.hasTerrain ? { heightAt: (x, y) => this.#setting.heightAt(x, y) ?? z } : null,
      slide: (moved, dx, dy, radius) => this.#collider.slide(moved, dx, dy, radius),
      collider: this.#collider,
    };
  }

  /** As it is a tick before this one, and at this one. */
  #momentsAt(tick: number): [Moment, Moment] {
    const { space, boundaries } = this.#setting;
    const confines = { boundaries: this.#boundaries ?? boundaries, level: space.dimensions === 2 };
    let [before, now] = [this.#base!, this.#base!];
    let left = LONGEST_MS / this.#tickMs;
    for (let at = this.#baseTick + 1; at <= tick; at++) {
      const intent = this.#intentAt(at);
      if (left-- <= 0 || !intent) return [now, now];
      before = now;
      // A press that is late applies at the next tick.
      const pressed = this.#intents.pressesIn(before === this.#base ? 0 : at - 1, at);
      const motion = { ...before.motion, presses: [...before.motion.presses, ...pressed] };
      now = { body: { ...before.body }, state: Object.seal({ ...before.state }), motion: afterStep(motion) };
      try {
        this.#collider.prepare(at, this.#walls, space.dimensions);
        advance(this.#movement!, now.body, intent, this.#context(now.state, now.body.z), confines, motion);
        checkPredicted(this.#fields, now.state);
        if (this.#collider.refuses(before.body, now.body))
          now = {
            ...now,
            body: stopped(before.body, now.body, this.#movement, this.#context(now.state, before.body.z)),
          };
      } catch {
        // The server stops it too, and has the log to say why.
        return [before, before];
      }
      // No frame comes while it stands still, and it stays so until the intent changes.
      if (isIdle(motion) && sameValue(before, now))
        at = Math.max(at, Math.min(tick, this.#intents.changeAfter(at) - 1));
    }
    return [before, now];
  }
}
