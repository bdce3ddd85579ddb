import { POSE_AGE } from "../protocol/wire/constants.ts";
import { Clock } from "../protocol/wire/playback/clock.ts";
import type { Welcome } from "../protocol/wire/welcome.ts";
import type { Movement } from "../space/movement/movement.ts";
import { Commands } from "./commands.ts";
import type { Connection } from "./connection/connection.ts";
import { movementOf, Prediction, type PredictionSetting } from "./prediction.ts";
import type { Datagrams } from "./udp/datagrams.ts";
import type { FrameChanges, View } from "./view.ts";

/**
 * After a correction larger than this, the client asks for every frame for a while. Otherwise the next corrections
 * would be four times as large.
 */
const MISPREDICTION_METRES = 0.02;
const MISPREDICTION_MS = 1000;

/** Steers one character: its commands, the clock that stamps them, and the prediction of what they will do. */
export class Pilot {
  readonly commands = new Commands();
  readonly clock: Clock;
  readonly #view: View;
  #prediction: Prediction | null;
  /** Only a client that draws predicts, and each connection is asked for the walls once. */
  #wallsAsked = false;
  /** What the gateway has last been told about extrapolation. */
  #extrapolates = false;
  #mispredictedMs = -Infinity;

  /** `own` is the game's movement, or false for no prediction. */
  constructor(
    { schema, movement: recipe }: Welcome,
    own: Movement | null | false,
    view: View,
    setting: PredictionSetting,
  ) {
    const movement = own !== false && (recipe ? movementOf(recipe) : own);
    this.clock = new Clock(schema.tickRate);
    this.#view = view;
    this.#prediction = movement ? new Prediction(movement, setting, this.clock.tickMs, this.commands) : null;
  }

  get correctionMetres(): number {
    return this.#prediction?.correctionMetres ?? 0;
  }

  /** For each new connection, whose hello was sent at this time. */
  welcomed({ resumed, helloMs }: Welcome, sentMs: number): void {
    this.commands.restart(resumed);
    this.clock.arrived(sentMs, helloMs);
    this.#wallsAsked = this.#extrapolates = false;
  }

  heard({ tick, ack, jumped, poseOmitted, zones }: FrameChanges, nowMs: number): void {
    const [view, prediction] = [this.#view, this.#prediction];
    this.clock.heard(tick, nowMs);
    if (zones?.first || zones?.walls) prediction?.takeWalls(zones.walls ?? { drop: [], add: [] }, zones.first === true);
    if (jumped || view.poseAge === POSE_AGE.riding || !view.interpolating) prediction?.forget();
    const sure = !poseOmitted && (view.poseAge < POSE_AGE.riding || (jumped && view.poseAge === POSE_AGE.guess));
    if (sure) prediction?.reconcile(view.own.latest, view.velocity, tick - (view.poseAge % POSE_AGE.guess));
    if (sure && this.correctionMetres > MISPREDICTION_METRES) this.#mispredictedMs = nowMs;
    const last = ack && this.commands.confirm(ack.number);
    if (sure || view.poseAge === POSE_AGE.riding) this.commands.settle();
    if (last) this.clock.arrived(last.sentMs, last.tick * this.clock.tickMs - ack.earlyMs);
  }

  /** A game that `listens` for frames gets them all. */
  flush(connection: Connection, datagrams: Datagrams | null, listens: boolean, nowMs: number): void {
    const tick = this.clock.commandTick(nowMs);
    while (connection.hasRoom) {
      const frame = this.commands.nextFrame(tick, nowMs, this.clock.lastShownTick ?? this.#view.tick);
      if (!frame) break;
      connection.send(frame);
      datagrams?.repeat(frame, this.commands.lastSent);
    }
    datagrams?.flush();
    if (!this.#prediction || !this.#view.interpolating) return;
    if (!this.#wallsAsked) connection.ask({ walls: true });
    this.#wallsAsked = true;
    // Datagrams repeat the poses of frames, so a client with datagrams needs a frame on every tick.
    const extrapolates = !datagrams && !listens && nowMs - this.#mispredictedMs > MISPREDICTION_MS;
    if (this.#extrapolates === extrapolates) return;
    this.#extrapolates = extrapolates;
    connection.ask({ extrapolates });
  }

  /** From now on the player is drawn like any other entity, which takes every frame. */
  stopPredicting(connection: Connection): void {
    this.#prediction = null;
    connection.ask({ extrapolates: false });
  }

  update(nowMs: number): void {
    this.#view.interpolate(this.clock.shownTick(nowMs));
    this.#prediction?.show(this.clock.aheadTick(nowMs), this.#view.own);
  }
}
