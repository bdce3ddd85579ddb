import type { Box } from "../../geometry/shapes.ts";
import type { EntityRecord } from "../rows/entities.ts";

/** The most that one worker lists in one answer. */
export const INSPECTION_LIMITS = { regions: 1024, entities: 2000, rooms: 2048, handoffs: 256, instances: 500 } as const;

/** From the inspector to every member. Each sends back an `InspectionAnswer`. */
export interface InspectionQuery {
  readonly kind: "inspect";
  readonly space: string;
  readonly box: Box;
  /** An entity whose whole record is wanted, wherever it is. */
  readonly entity: string | null;
  /** Asks for the first players, by user id and after this one, whose name or id contains the search. */
  readonly players?: { readonly search: string; readonly after: string; readonly limit: number };
}

/** To a worker: hand every region over and take none, or take them again. It stays in the cluster. */
export interface DrainRequest {
  readonly kind: "drain";
  readonly draining: boolean;
}

export interface InspectionAnswer {
  readonly kind: "inspected";
  readonly member: MemberSummary;
  /** The members that it knows of, so that the asker knows when all have answered. */
  readonly peers: readonly string[];
  /** Null from a gateway. */
  readonly snapshot: WorkerSnapshot | null;
}

export interface MemberSummary {
  readonly address: string;
  readonly draining: boolean;
  readonly gauges: Readonly<Record<string, number>>;
}

export interface RegionSummary {
  readonly id: string;
  readonly name: string;
  readonly box: Box;
  readonly worker: string;
  /** In cores. */
  readonly load: number;
  readonly entities: number;
  readonly running: boolean;
}

export type EntitySummary = readonly [id: string, x: number, y: number, heading: number, name: string, player: boolean];
export type RoomSummary = readonly [x: number, y: number, z: number, biome: string];

export interface PlayerSummary {
  readonly id: string;
  readonly user: string;
  readonly name: string;
}

export interface HandoffSummary {
  /** The same in every answer that lists this handoff. */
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
export interface WorkerSnapshot {
  readonly regions: readonly RegionSummary[];
  readonly entities: readonly EntitySummary[];
  readonly rooms: readonly RoomSummary[];
  readonly handoffs: readonly HandoffSummary[];
  /** The players that the query asked for, inside the box or not. */
  readonly players: readonly PlayerSummary[];
  /** All the instances that are awake, inside the box or not. */
  readonly instances: readonly string[];
  /** How many regions, entities and rooms were beyond the limits. */
  readonly omitted: number;
  readonly chosen: { readonly region: string; readonly worker: string; readonly record: EntityRecord } | null;
}
