import { type Attitude, quaternionOf, rotate } from "../geometry/rotation.ts";
import type { Pose } from "../geometry/shapes.ts";
import { POSE_AGE } from "../protocol/wire/constants.ts";
import type { Seat, VehicleNews } from "../protocol/wire/motion.ts";
import { Clock } from "../protocol/wire/playback/clock.ts";
import type { Welcome } from "../protocol/wire/welcome.ts";
import type { Movement, Recipe } from "../space/movement/movement.ts";
import { ClientCollider } from "./collider.ts";
import { Commands } from "./commands.ts";
import type { Connection } from "./connection/connection.ts";
import { Prediction, type PredictionSetting } from "./prediction.ts";
import type { Datagrams } from "./udp/datagrams.ts";
import { type FrameChanges, NO_MOTION_STATE, type View } from "./view.ts";

/**
 * After a correction larger than this, the client asks for every frame for a while. Otherwise the next corrections
 * would be four times as large.
 */
const MISPREDICTION_METRES = 0.02;
const MISPREDICTION_MS = 1000;

/** The pose of a seat from that of its vehicle or, with a `sign` of -1, the other way round. */
function shifted({ x, y, z, heading, pitch, roll }: Pose & Attitude, [, offset]: Seat, sign: number): Pose & Attitude {
  const [dx, dy, dz] = rotate(quaternionOf({ heading, pitch, roll }), offset);
  return { x: x + sign * dx, y: y + sign * dy, z: z + sign * dz, heading, pitch, roll };
}

/** Steers one character: its commands, the clock that stamps them, and the prediction of what they will do. */
export class Pilot {
  readonly commands = new Commands();
  readonly clock: Clock;
  readonly collider: ClientCollider;
  readonly #view: View;
  readonly #prediction: Prediction;
  readonly #movementOf: (type: number, recipe?: Recipe) => Movement | null;
  #ownMovement: () => Movement | null = () => null;
  /** While the player steers a vehicle, it is the vehicle that is predicted. */
  #vehicle: VehicleNews | null = null;
  #hasStopped = false;
  /** Only a client that draws predicts, and each connection is asked for the walls once. */
  #wallsAsked = false;
  /** What the gateway has last been told about extrapolation. */
  #extrapolates = false;
  #mispredictedMs = -Infinity;

  /** `movementOf` gives the movement to predict for a type, if there is one. */
  constructor(movementOf: (type: number, recipe?: Recipe) => Movement | null, view: View, setting: PredictionSetting) {
    this.#movementOf = (type, recipe) => (this.#hasStopped ? null : movementOf(type, recipe));
    this.clock = new Clock(view.schema.tickRate);
    this.#view = view;
    this.collider = new ClientCollider(view);
    this.#prediction = new Prediction(setting, this.clock.tickMs, this.commands, this.collider);
  }

  get correctionMetres(): number {
    return this.#prediction.correctionMetres;
  }

  predicted(field: string): unknown {
    const state = this.#vehicle ? {} : this.#prediction.shownState;
    return (Object.hasOwn(state, field) ? state : this.#view.own.state)[field];
  }

  /** For each new connection, whose hello was sent at this time. */
  welcomed({ resumed, helloMs, type, movement }: Welcome, sentMs: number): void {
    // The first frame puts it to use.
    this.#ownMovement = () => this.#movementOf(type, movement);
    this.commands.restart(resumed);
    this.clock.arrived(sentMs, helloMs);
    this.#wallsAsked = this.#extrapolates = false;
    this.#view.motion = NO_MOTION_STATE;
  }

  heard({ tick, ack, jumped, poseOmitted, zones }: FrameChanges, nowMs: number): void {
    const [view, prediction] = [this.#view, this.#prediction];
    this.clock.heard(tick, nowMs);
    if (zones?.first || zones?.walls) prediction.takeWalls(zones.walls ?? { drop: [], add: [] }, zones.first === true);
    if (zones?.first || zones?.vehicle !== undefined) this.#steer(zones.vehicle ?? null);
    if (jumped || view.poseAge === POSE_AGE.riding || !view.interpolating) prediction.forget();
    const sure = !poseOmitted && (view.poseAge < POSE_AGE.riding || (jumped && view.poseAge === POSE_AGE.guess));
    const pose = this.#vehicle ? shifted(view.own.latest, this.#vehicle.seats[0]!, -1) : view.own.latest;
    if (sure) prediction.reconcile(pose, view.velocity, tick - (view.poseAge % POSE_AGE.guess), view.motion);
    if (sure && this.correctionMetres > MISPREDICTION_METRES) this.#mispredictedMs = nowMs;
    const last = ack && this.commands.confirm(ack.number);
    if (sure || view.poseAge === POSE_AGE.riding) this.commands.settle(view.motion.pressed);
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
    const predicts = this.#prediction.hasMovement && this.#view.interpolating;
    if (predicts && !this.#wallsAsked) connection.ask({ walls: true });
    this.#wallsAsked ||= predicts;
    // Datagrams repeat the poses of frames, so a client with datagrams needs a frame on every tick.
    const extrapolates = predicts && !datagrams && !listens && nowMs - this.#mispredictedMs > MISPREDICTION_MS;
    if (this.#extrapolates === extrapolates) return;
    this.#extrapolates = extrapolates;
    connection.ask({ extrapolates });
  }

  /** From now on the player is drawn like any other entity, which takes every frame. */
  stopPredicting(connection: Connection): void {
    this.#hasStopped = true;
    this.#prediction.use(null);
    this.#prediction.forget();
    connection.ask({ extrapolates: false });
  }

  update(nowMs: number): void {
    this.#view.interpolate(this.clock.shownTick(nowMs));
    const { own, entities } = this.#view;
    if (!this.#prediction.show(this.clock.aheadTick(nowMs), own) || !this.#vehicle) return;
    // The vehicle and its passengers are drawn at the driver's moment, or the driver would be drawn ahead of them.
    const pose = { ...own };
    const { vx, vy, vz } = own;
    for (const seat of this.#vehicle.seats)
      Object.assign(entities.get(seat[0]) ?? {}, shifted(pose, seat, 1), { vx, vy, vz });
  }

  #steer(vehicle: VehicleNews | null): void {
    if (vehicle?.type !== this.#vehicle?.type) this.#prediction.forget();
    this.#vehicle = vehicle;
    this.collider.vehicle = vehicle;
    this.#prediction.use(
      vehicle ? this.#movementOf(vehicle.type, vehicle.movement) : this.#ownMovement(),
      vehicle?.boundaries,
    );
  }
}
