import type { Id } from "../../base/ids.ts";
import type { Row } from "../../ports/store.ts";
import type { Plain } from "../../schema/field.ts";
import type { EntityRecord } from "./entities.ts";

/** All that changes of an entity which only moves. `applied` and `silentMs` are a player's, and 0 for any other. */
export type Stride = readonly [
  id: Id,
  generation: number,
  hop: number,
  tick: number,
  applied: number,
  silentMs: number,
  input: Plain,
  ...body: number[],
];

/** How far the entities of one region have got since their own rows were written. One row takes the place of all those. */
export interface ProgressRecord {
  /** The region's commit that wrote it or, if it was written alone, the next. */
  readonly serial: number;
  readonly strides: readonly Stride[];
}

/** Gives a function that brings an entity's stored record up to date. The rows must be as of the same moment as that. */
export function withProgress(rows: readonly Row[]): (record: EntityRecord) => EntityRecord {
  const found = new Map<string, { serial: number; stride: Stride }>();
  for (const row of rows) {
    const { serial, strides } = row.value as ProgressRecord;
    for (const stride of strides) found.set(`${stride[0]} ${stride[1]}.${stride[2]}`, { serial, stride });
  }
  return ({ serial: written, ...record }) => {
    // A claim raises the generation, so the commits of a row and a stride with one stamp are numbered in one epoch.
    const later = found.get(`${record.id} ${record.generation}.${record.hop}`);
    if (!later || written === undefined || later.serial <= written) return record;
    const [, , , tick, applied, silentMs, input, ...body] = later.stride;
    return { ...record, tick, input, body, player: record.player && { ...record.player, applied, silentMs } };
  };
}
