import { Writer } from "../../base/bytes.ts";
import type { OwnerUpdate } from "../../protocol/cluster/players.ts";
import { encodeWhole } from "../../protocol/wire/field-value.ts";
import { type FieldBytes, writeFields } from "../../protocol/wire/fields.ts";
import { MOTION_CODEC, type Seat } from "../../protocol/wire/motion.ts";
import { DIRTY } from "../../shard/entity.ts";
import { NO_MOTION } from "../../space/movement/motion.ts";
import type { RegionEntity } from "../entity.ts";
import { isRiding, ridersOf, vehicleOf } from "../mount-groups.ts";
import type { Region } from "../region.ts";

const scratch = new Writer();

/** The part of a player's owner updates that its client predicts from, and what was last sent of it. */
export class MotionReports {
  readonly #player: RegionEntity;
  /** The entity that the player's input moves: the player, or the vehicle that it steers. */
  #mover: RegionEntity;
  #version = 0;
  #riders: readonly string[] | null = null;
  #vz = Number.NaN;

  constructor(player: RegionEntity) {
    this.#player = this.#mover = player;
  }

  isDue(region: Region): boolean {
    const mover = this.#findMover(region);
    if (!mover) return false;
    if (mover !== this.#mover || mover.motionVersion !== this.#version || this.#hasNewFallSpeed(mover)) return true;
    if (mover !== this.#player && mover.where.riders !== this.#riders) return true;
    return this.#player.isDirty(DIRTY.pose) && keepsVelocity(mover);
  }

  take(region: Region, full: boolean): Pick<OwnerUpdate, "velocity" | "motion" | "vehicle"> {
    const [player, mover] = [this.#player, this.#findMover(region)];
    if (!mover) return { velocity: null };
    const { body, type, motion, motionVersion } = mover;
    const isAnother = mover !== this.#mover;
    const pressed = player.player!.stored.pressed ?? 0;
    const hasState = motion !== null || type.predicted.length > 0 || pressed > player.player!.applied;
    const sendsState = isAnother || motionVersion !== this.#version || (full && hasState);
    const sendsVelocity = keepsVelocity(mover) || this.#hasNewFallSpeed(mover) || ((full || isAnother) && falls(mover));
    this.#mover = mover;
    this.#version = motionVersion;
    this.#vz = body.vz;
    return {
      velocity: sendsVelocity ? [body.vx, body.vy, body.vz] : null,
      ...(sendsState && { motion: encodeMotion(mover, pressed) }),
      ...(mover === player ? isRiding(player) && { vehicle: null } : this.#describe(region, mover)),
    };
  }

  /** Null while the player has arrived and its vehicle has not. */
  #findMover(region: Region): RegionEntity | null {
    const player = this.#player;
    const { ride } = player.where;
    if (!ride?.steer || !isRiding(player)) return player;
    const vehicle = vehicleOf(region, player);
    // In a handoff, the vehicle leaves just before its riders.
    if (!vehicle) return this.#mover.id === ride.on ? this.#mover : null;
    const driver = vehicle.where.riders.find((id) => region.entities.get(id)?.where.ride?.steer);
    return vehicle.type.movement && driver === player.id ? vehicle : player;
  }

  #hasNewFallSpeed(mover: RegionEntity): boolean {
    return falls(mover) && mover.body.vz !== this.#vz;
  }

  /** Nothing while a member of the group is missing, so the gateway goes by what it last heard. */
  #describe(region: Region, vehicle: RegionEntity): Pick<OwnerUpdate, "vehicle"> {
    const riders = ridersOf(region, vehicle);
    if (!riders) return {};
    this.#riders = vehicle.where.riders;
    const seatOf = ({ id, where }: RegionEntity): Seat => [id, where.ride!.offset];
    const others = riders.filter((rider) => rider !== this.#player).map(seatOf);
    return { vehicle: { type: vehicle.type.index, seats: [seatOf(this.#player), [vehicle.id, [0, 0, 0]], ...others] } };
  }
}

/** A client needs the velocity to predict any movement but a walk. */
function keepsVelocity({ type: { movement } }: RegionEntity): boolean {
  return movement !== null && movement.recipe?.kind !== "walk";
}

/** Of a walk with gravity, a client needs only the vertical velocity. */
function falls({ type: { movement } }: RegionEntity): boolean {
  return movement?.recipe?.kind === "walk" && movement.recipe.gravity !== undefined;
}

/** The predicted fields go here as well as with the other fields, which a handoff can delay by a tick. */
function encodeMotion({ type, state, motion }: RegionEntity, pressed: number): Uint8Array {
  const fields: FieldBytes = [];
  for (const { index, name, codec } of type.predicted) fields[index] = encodeWhole(codec, state[name]);
  const { pushes, presses } = motion ?? NO_MOTION;
  scratch.uint(type.index);
  MOTION_CODEC.write(scratch, { pushes: [...pushes], presses: [...presses], pressed });
  writeFields(scratch, fields);
  return scratch.take();
}
