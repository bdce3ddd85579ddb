import type { Id } from "../../base/ids.ts";
import { LIMITS } from "../../base/limits.ts";
import type { ScheduledTimer } from "../../base/timer-queue.ts";
import { Mirror } from "../../feed/mirror.ts";
import type { ReplicatedFields } from "../../feed/replicated-fields.ts";
import { FLAG, POSE_SIZE, type Table } from "../../feed/table.ts";
import type { EntityType } from "../../game/catalog.ts";
import { type Attitude, wrap } from "../../geometry/rotation.ts";
import type { Pose } from "../../geometry/shapes.ts";
import type { FieldBytes } from "../../protocol/wire/fields.ts";
import { carry, type Frame, localTo } from "../../space/portals/geometry.ts";
import type { PortalLink } from "../../space/portals/links.ts";
import type { Interest } from "../interest/interest.ts";
import type { WorldLink } from "./world-link.ts";

interface Original extends Readonly<Pose & Attitude> {
  readonly id: Id;
  readonly type: EntityType;
  readonly fields: ReplicatedFields;
}

/** An entity as a portal shows it. It has a row like a mirror's, but is in no cell, so no portal can show it again. */
export interface Image {
  readonly mirror: Mirror;
  readonly original: Original;
  /** Where it is, as seen from the portal. */
  ahead: number;
  readonly left: number;
  readonly turn: number;
}

function copyFields(fields: Readonly<FieldBytes> | null, image: Mirror): void {
  for (const [index, bytes] of fields?.entries() ?? []) if (bytes) image.setField(index, bytes);
}

export const NO_PORTALS: readonly OpenPortal[] = [];

/** One direction of a portal. It is open while one of this gateway's players is near it. */
export class OpenPortal {
  readonly portalLink: PortalLink;
  readonly space: string;
  readonly images = new Map<string, Image>();
  /** The cells of the far side, or the connection to its world. */
  source: Interest | WorldLink;
  viewers = 0;
  /** Runs while the portal has no viewers. */
  closeTimer: ScheduledTimer | null = null;
  readonly #table: Table;
  #turn = 0;

  constructor(table: Table, portalLink: PortalLink, space: string, source: Interest | WorldLink) {
    this.#table = table;
    this.portalLink = portalLink;
    this.space = space;
    this.source = source;
  }

  /** Brings the images up to date, for a round of frames. */
  updateImages(steadyMs: number): void {
    const { source, portalLink } = this;
    const { mirrors, flags } = this.#table;
    this.#turn++;
    if ("cells" in source) {
      for (const { rows } of source.cells) {
        for (const row of rows) {
          const mirror = mirrors[row]!;
          const image = this.#show(mirror, portalLink.far!, source.space.depth, flags[row]!);
          // The entity has just come through the door. Its image stays visible until the entity itself arrives.
          if (image && portalLink.door && mirror.feed === null) image.ahead = Math.max(0, image.ahead);
        }
      }
    } else if (source.remoteEntities) {
      source.remoteEntities.advance(steadyMs);
      for (const remote of source.remoteEntities.shown.values()) {
        this.#show(remote, source.remoteEntities.spot, 0, 0);
        remote.fields.changes = null;
      }
    }
    this.#removeStaleImages();
  }

  clear(): void {
    this.#turn++;
    this.#removeStaleImages();
  }

  #show(original: Original, far: Frame, depth: number, flags: number): Image | null {
    const { portalLink } = this;
    const table = this.#table;
    const [ahead, left] = localTo(far, original);
    const pose = carry(original, far, portalLink);
    const within = ahead ** 2 + left ** 2 + depth * (original.z - far.z) ** 2 <= portalLink.radius ** 2;
    if (!within || !(Math.abs(pose.z) <= LIMITS.coordinateMetres)) return null;
    const known = this.images.get(original.id);
    const mirror = known?.mirror ?? table.add((row) => new Mirror(table, row, original.id, original.type, this.space));
    const image = { mirror, original, ahead, left, turn: this.#turn };
    this.images.set(original.id, image);
    mirror.portal = portalLink.name;
    mirror.setTilt(wrap(original.pitch), wrap(original.roll));
    table.poses.set([pose.x, pose.y, pose.z, wrap(pose.heading)], mirror.row * POSE_SIZE);
    if (flags & FLAG.jumped) table.flag(mirror.row, FLAG.jumped);
    copyFields(known?.original === original ? original.fields.changes : original.fields.whole(), mirror);
    return image;
  }

  #removeStaleImages(): void {
    for (const [id, { mirror, original, turn }] of this.images) {
      if (turn === this.#turn) continue;
      const { flags, mirrors } = this.#table;
      if (original instanceof Mirror && mirrors[original.row] === original && flags[original.row]! & FLAG.despawned) {
        copyFields(original.fields.changes, mirror);
        this.#table.flag(mirror.row, FLAG.despawned);
      }
      this.#table.flag(mirror.row, FLAG.gone);
      this.images.delete(id);
    }
  }
}
