import type { Box } from "../../geometry/shapes.ts";
import type { EntityRecord } from "../rows/entities.ts";

/** The most that one worker tells of in one answer. */
export const SURVEY_LIMITS = { regions: 1024, entities: 2000, rooms: 2048, handoffs: 256, instances: 500 } as const;

/** To everyone, from the inspector, which is no member. Each answers with a `Sight`. */
export interface Look {
  readonly kind: "look";
  readonly space: string;
  readonly box: Box;
  /** Its whole record is wanted, wherever it is. */
  readonly entity: string | null;
}

/** To a worker: hand every region over and take none, or take them again. It stays in the cluster. */
export interface StandAside {
  readonly kind: "aside";
  readonly aside: boolean;
}

export interface Sight {
  readonly kind: "sight";
  readonly member: MemberSight;
  /** The members that it knows of, so that the asker knows when all have answered. */
  readonly peers: readonly string[];
  /** Null from a gateway. */
  readonly survey: Survey | null;
}

export interface MemberSight {
  readonly address: string;
  readonly draining: boolean;
  readonly gauges: Readonly<Record<string, number>>;
}

export interface RegionSight {
  readonly id: string;
  readonly name: string;
  readonly box: Box;
  readonly worker: string;
  /** In cores. */
  readonly load: number;
  readonly entities: number;
  readonly running: boolean;
}

export type EntitySight = readonly [id: string, x: number, y: number, heading: number, name: string, player: boolean];
export type RoomSight = readonly [x: number, y: number, z: number, biome: string];

export interface HandoffSight {
  /** The same in every answer that tells of this handoff. */
  readonly key: string;
  readonly id: string;
  readonly name: string;
  readonly ms: number;
  readonly x: number;
  readonly y: number;
  readonly from: string;
  readonly to: string;
  readonly fromWorker: string;
  /** Null if nobody holds that region yet. */
  readonly toWorker: string | null;
}

/** What is going on in the box that was asked about. */
export interface Survey {
  readonly regions: readonly RegionSight[];
  readonly entities: readonly EntitySight[];
  readonly rooms: readonly RoomSight[];
  readonly handoffs: readonly HandoffSight[];
  /** All the instances that are awake, wherever the look was. */
  readonly instances: readonly string[];
  /** How many regions, entities and rooms were beyond the limits. */
  readonly omitted: number;
  readonly chosen: { readonly region: string; readonly worker: string; readonly record: EntityRecord } | null;
}
