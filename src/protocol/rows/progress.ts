import type { Id } from "../../base/ids.ts";
import type { Row } from "../../ports/store.ts";
import type { Plain } from "../../schema/field.ts";
import type { Motion } from "../../space/movement/motion.ts";
import type { EntityRecord } from "./entities.ts";

/** All that changes of an entity which only moves. `applied` and `silentMs` are a player's, and 0 for any other. */
export type ProgressEntry = readonly [
  id: Id,
  generation: number,
  hop: number,
  tick: number,
  applied: number,
  silentMs: number,
  input: Plain,
  ...body: number[],
];

/** What else the steps of an entity change: its predicted fields, and its pushes and presses. */
export interface MotionEntry {
  readonly state: Plain | null;
  readonly motion: Motion | null;
}

/** How far the entities of one region have got since their own rows were written. One row takes the place of all those. */
export interface ProgressRecord {
  /** The number of the region's commit that wrote it. */
  readonly serial: number;
  readonly strides: readonly ProgressEntry[];
  /** By id, for those of the entities that have any. */
  readonly motions?: Readonly<Record<string, MotionEntry>>;
  /** The time of the latest change to the zones that the entities have moved among. Older rows lack it. */
  readonly zonesAsOfMs?: number;
}

/** Gives a function that brings an entity's stored record up to date. The rows must be as of the same moment as that. */
export function withProgress(rows: readonly Row[]): (record: EntityRecord) => EntityRecord {
  const found = new Map<string, { serial: number; zonesAsOfMs: number; entry: ProgressEntry } & Partial<MotionEntry>>();
  for (const row of rows) {
    const { serial, strides, motions, zonesAsOfMs = 0 } = row.value as ProgressRecord;
    for (const entry of strides)
      found.set(`${entry[0]} ${entry[1]}.${entry[2]}`, { serial, zonesAsOfMs, entry, ...motions?.[entry[0]] });
  }
  return ({ serial: written, ...record }) => {
    // A claim raises the generation, so a row and an entry with the same ownership version were written in the same epoch.
    const later = found.get(`${record.id} ${record.generation}.${record.hop}`);
    if (!later || written === undefined || later.serial <= written) return record;
    const [, , , tick, applied, silentMs, input, ...body] = later.entry;
    const player = record.player && { ...record.player, applied, silentMs };
    const zonesAsOfMs = Math.max(record.whereabouts.zonesAsOfMs, later.zonesAsOfMs);
    const { motion: _, ...rest } = record;
    const stepped = { state: { ...record.state, ...later.state }, ...(later.motion && { motion: later.motion }) };
    return { ...rest, ...stepped, tick, input, body, player, whereabouts: { ...record.whereabouts, zonesAsOfMs } };
  };
}
