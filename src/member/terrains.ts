import { messageOf } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import type { Box } from "../geometry/shapes.ts";
import { EVERYONE } from "../ports/bus.ts";
import type { Host } from "../ports/host.ts";
import { byKey, type Change, type Row, removeRow } from "../ports/store.ts";
import type { PacketWriter } from "../protocol/cluster/packet-writer.ts";
import { indexKeyOf, keyOf } from "../protocol/rows/rows.ts";
import { cellKey } from "../space/grid/cells.ts";
import type { Space } from "../space/space.ts";
import { Earthwork, type PatchEdit } from "../space/terrain/edits.ts";
import { Terrain, type TerrainChunk } from "../space/terrain/terrain.ts";

/** A patch's rows are merged into one when there are this many. */
const MERGE_AT = 4;

/**
 * Keeps the terrain of the spaces that one member is using up to date. An edit is a row for each patch that it
 * touches, which a region can insert with no fear of a conflict.
 */
export class Terrains {
  /** Rises whenever some terrain may have changed. */
  version = 0;
  readonly #host: Host;
  readonly #packets: PacketWriter;
  readonly #mint: ((prefix: string) => Id) | null;
  readonly #terrains = new Map<string, Terrain>();
  #waiting: { readonly plots: readonly TerrainChunk[]; readonly done: (loaded: boolean) => void }[] = [];
  #reading = false;
  #sweptMs = 0;
  #blamedMs = -Infinity;

  /** With `mint`, it also merges rows. */
  constructor(host: Host, packets: PacketWriter, mint: ((prefix: string) => Id) | null) {
    this.#host = host;
    this.#packets = packets;
    this.#mint = mint;
  }

  get tileCount(): number {
    return [...this.#terrains.values()].reduce((sum, { tileCount }) => sum + tileCount, 0);
  }

  /** It is dropped once none of its plots is held or used. */
  get({ name, key, template, relief }: Space): Terrain | null {
    if (!relief) return null;
    const terrain =
      this.#terrains.get(name) ?? new Terrain(relief, key !== null, (error) => this.#blame(template, error));
    this.#terrains.set(name, terrain);
    return terrain;
  }

  /** Fetches the edits within a box, and says whether the store answered. */
  load(space: Space, box: Box, done: (loaded: boolean) => void): void {
    const plots = this.get(space)?.plotsIn(box) ?? [];
    if (plots.every(({ loaded }) => loaded)) done(true);
    else {
      for (const plot of plots) plot.holders++;
      this.#waiting.push({ plots, done });
      this.#read();
    }
  }

  announce(space: string, plots: readonly string[]): void {
    this.changed(space, plots);
    this.#packets.post(EVERYONE, { kind: "terrain", space, plots });
  }

  changed(space: string, plots: readonly string[]): void {
    const terrain = this.#terrains.get(space);
    for (const name of plots) {
      const plot = terrain?.plots.get(name);
      if (terrain && plot) terrain.stale = plot.stale = true;
    }
  }

  pump(steadyMs: number): void {
    if (steadyMs - this.#sweptMs >= TIMES.zonePollMs && !this.#reading) {
      this.#sweptMs = steadyMs;
      for (const [space, terrain] of this.#terrains) {
        terrain.sweep();
        if (terrain.plots.size === 0) this.#terrains.delete(space);
      }
    }
    this.#read();
  }

  /** One listing at a time, so that an older answer never follows a newer. */
  #read(): void {
    if (this.#reading) return;
    const due = new Map<string, { terrain: Terrain; plot: TerrainChunk; patches: Map<number, Row<PatchEdit>[]> }>();
    for (const [space, terrain] of this.#terrains) {
      for (const plot of terrain.stale ? terrain.plots.values() : []) {
        if (plot.stale) due.set(indexKeyOf.terrainEdits(space, plot.name), { terrain, plot, patches: new Map() });
        plot.stale = false;
      }
      terrain.stale = false;
    }
    if (due.size === 0) return;
    this.#reading = true;
    this.#host.list([...due.keys()], (listed) => {
      const rows = (listed ?? []) as Row<PatchEdit>[];
      for (const row of rows.sort((a, b) => a.value.ms - b.value.ms || byKey(a, b))) {
        const [{ patches }, key] = [due.get(row.indexKey)!, cellKey(row.value.column, row.value.row)];
        if (patches.has(key)) patches.get(key)!.push(row);
        else patches.set(key, [row]);
      }
      for (const { terrain, plot, patches } of due.values()) {
        if (listed) terrain.update(plot, [...patches.values()]);
        else terrain.stale = plot.stale = true;
        this.#merge([...patches.values()].filter(({ length }) => length >= MERGE_AT));
      }
      this.version++;
      this.#reading = false;
      this.#answer(listed !== null);
    });
  }

  #answer(listed: boolean): void {
    for (const waiter of this.#waiting.splice(0)) {
      const loaded = waiter.plots.every((plot) => plot.loaded);
      if (listed && !loaded) this.#waiting.push(waiter);
      else {
        for (const plot of waiter.plots) plot.holders--;
        waiter.done(loaded);
      }
    }
    if (this.#waiting.length > 0) this.#read();
  }

  /** The rows must all still be there, so of two workers that try at once, one fails. */
  #merge(patches: readonly Row<PatchEdit>[][]): void {
    const mint = this.#mint;
    if (!mint || patches.length === 0) return;
    const changes = patches.flatMap((rows): Change[] => {
      const { indexKey, value: first } = rows[0]!;
      const value = new Earthwork(rows.map((row) => row.value)).merged(first.column, first.row);
      const merged = { key: keyOf.terrainEdit(mint("edit")), expect: null, put: { indexKey, version: "", value } };
      return [merged, ...rows.map(removeRow)];
    });
    this.#host.commit(changes, () => {});
  }

  #blame(space: string, error: unknown): void {
    const host = this.#host;
    host.count("handler_errors");
    if (host.steady() - this.#blamedMs < TIMES.pollMs) return;
    this.#blamedMs = host.steady();
    host.log("error", `spaces.${space}.terrain failed: ${messageOf(error)}`);
  }
}
