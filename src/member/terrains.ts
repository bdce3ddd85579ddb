import { messageOf } from "../base/errors.ts";
import { TIMES } from "../base/limits.ts";
import { TokenBucket } from "../base/token-bucket.ts";
import type { Box } from "../geometry/shapes.ts";
import { EVERYONE } from "../ports/bus.ts";
import { byKey, type Change, type Row, removeRow } from "../ports/store.ts";
import { indexKeyOf, keyOf } from "../protocol/rows/rows.ts";
import { cellKey } from "../space/grid/cells.ts";
import type { Space } from "../space/space.ts";
import { CombinedEdits, type PatchEdit } from "../space/terrain/edits.ts";
import { Terrain, type TerrainChunk } from "../space/terrain/terrain.ts";
import type { MemberBase } from "./member-base.ts";
import { SyncedTable } from "./synced-table.ts";

/** A patch's rows are merged into one when a listing finds this many. */
const MERGE_AT = 4;

/**
 * Keeps the terrain of the spaces that one member is using up to date. An edit is stored as a new row for each patch
 * that it touches, so the edits of two regions never conflict.
 */
export class Terrains {
  readonly #member: MemberBase;
  readonly #table: SyncedTable<TerrainChunk>;
  readonly #terrains = new Map<string, Terrain>();
  readonly #errorLogs = new TokenBucket(1, 1);

  /** Only workers merge rows. */
  constructor(member: MemberBase, mergesRows: boolean) {
    this.#member = member;
    this.#table = new SyncedTable(member.store, member.timers, {
      pollMs: TIMES.zonePollMs,
      reduce: (chunk, rows) => {
        const patches = groupByPatch(rows as Row<PatchEdit>[]);
        chunk.terrain.update(chunk, patches);
        return mergesRows ? patches.flatMap((patch) => this.#merge(patch)) : [];
      },
      append: (chunk, row) => chunk.terrain.append(chunk, row as Row<PatchEdit>),
      evicted: (chunk) => chunk.terrain.dropChunk(chunk),
    });
    member.timers.every(TIMES.zonePollMs, () => this.#dropEmpty());
    member.timers.every(TIMES.cacheMs, () => {
      for (const terrain of this.#terrains.values()) terrain.expire();
    });
  }

  /** Rises whenever some terrain may have changed. */
  get version(): number {
    return this.#table.version;
  }

  get tileCount(): number {
    return [...this.#terrains.values()].reduce((sum, { tileCount }) => sum + tileCount, 0);
  }

  /** Null for a space without terrain. A terrain is dropped once none of its chunks is held or used. */
  get({ name, key, template, baseTerrain }: Space): Terrain | null {
    if (!baseTerrain) return null;
    const terrain =
      this.#terrains.get(name) ??
      new Terrain(
        baseTerrain,
        key !== null,
        (error) => this.#reportError(template, error),
        (chunk) => this.#track(name, chunk),
      );
    this.#terrains.set(name, terrain);
    return terrain;
  }

  /** Calls `done` once the stored edits within a box have been read. */
  load(space: Space, box: Box, done: () => void): void {
    this.#table.load(this.get(space)?.chunksIn(box) ?? [], done);
  }

  /** Tells every member that these edits have been committed. */
  announce(space: string, edits: readonly (readonly [chunk: string, key: string])[]): void {
    this.markAdded(space, edits);
    this.#member.packets.post(EVERYONE, { kind: "terrain", space, edits });
  }

  markAdded(space: string, edits: readonly (readonly [chunk: string, key: string])[]): void {
    for (const [chunk, key] of edits) this.#table.markAdded(indexKeyOf.terrainEdits(space, chunk), key);
  }

  /** Reads the new edits, and the chunks that are new or stale. */
  sync(): void {
    this.#table.readStale();
  }

  /** A terrain that has been dropped must not displace the chunks of the terrain that replaced it. */
  #track(space: string, chunk: TerrainChunk): void {
    if (this.#terrains.get(space) !== chunk.terrain) return;
    this.#table.partitions.set(indexKeyOf.terrainEdits(space, chunk.name), chunk);
  }

  #dropEmpty(): void {
    for (const [space, terrain] of this.#terrains) if (terrain.chunks.size === 0) this.#terrains.delete(space);
  }

  /** The commit needs all the rows to exist still, so if two workers merge the same rows at once, one of them fails. */
  #merge(rows: readonly Row<PatchEdit>[]): Change[] {
    if (rows.length < MERGE_AT) return [];
    const { indexKey, value: first } = rows[0]!;
    const value = new CombinedEdits(rows.map((row) => row.value)).toEdit(first.column, first.row);
    const key = keyOf.terrainEdit(this.#member.mint("edit"));
    return [{ key, expect: null, put: { indexKey, version: "", value } }, ...rows.map(removeRow)];
  }

  #reportError(space: string, error: unknown): void {
    const { host } = this.#member;
    host.count("handler_errors");
    if (!this.#errorLogs.afford(1, host.steady())) return;
    host.log("error", `spaces.${space}.terrain failed: ${messageOf(error)}`);
  }
}

/** Each patch's rows are in the order in which they apply. */
function groupByPatch(rows: Row<PatchEdit>[]): Row<PatchEdit>[][] {
  const patches = new Map<number, Row<PatchEdit>[]>();
  for (const row of rows.sort((a, b) => a.value.ms - b.value.ms || byKey(a, b))) {
    const key = cellKey(row.value.column, row.value.row);
    if (patches.has(key)) patches.get(key)!.push(row);
    else patches.set(key, [row]);
  }
  return [...patches.values()];
}
