import { clamp, overlap, type Point } from "../geometry/shapes.ts";
import type { HandoffSummary } from "../protocol/cluster/inspection.ts";
import type { InspectedSpace, LiveSnapshot } from "../protocol/wire/inspector.ts";
import type { Painter } from "./painter.ts";
import { ACCENT, colorOfWorker, DIM, hexOf, INK, PAPER, percent } from "./palette.ts";
import { REACH_PIXELS } from "./places.ts";

export const SNAPSHOT_MS = 200;
const RIPPLE_MS = 1200;
/**
 * How long a handoff is remembered. It is longer than a worker keeps reporting the handoff, so none is counted twice.
 */
const REMEMBER_MS = 5000;
const NAMED_ENTITIES = 30;

interface Dot {
  readonly id: string;
  readonly name: string;
  readonly player: boolean;
  readonly heading: number;
  readonly from: Point;
  readonly to: Point;
  /** True if the last snapshot lacked the entity. It is kept for one more snapshot, in case it is being handed off. */
  readonly missed: boolean;
}

/** The live state of the space on screen: its entities, regions, rooms and handoffs, from the last snapshot. */
export class LiveView {
  snapshot: LiveSnapshot | null = null;
  /** The most recent handoffs, newest first. */
  latest: HandoffSummary[] = [];
  readonly #handoffs = new Map<string, { readonly handoff: HandoffSummary; readonly seenMs: number }>();
  #entities = new Map<string, Dot>();
  #snapshotMs = 0;
  #gapMs = SNAPSHOT_MS;
  #animatesUntilMs = 0;

  get handoffsPerSecond(): number {
    return this.#handoffs.size / (REMEMBER_MS / 1000);
  }

  isAnimating(nowMs: number): boolean {
    return nowMs < this.#animatesUntilMs;
  }

  update(snapshot: LiveSnapshot, nowMs: number): void {
    const entities = new Map<string, Dot>();
    for (const old of this.#entities.values()) {
      if (!old.missed) entities.set(old.id, { ...old, from: this.#at(old, nowMs), missed: true });
    }
    for (const [id, x, y, heading, name, player] of snapshot.entities) {
      const from = entities.get(id)?.from ?? this.#entities.get(id)?.to ?? { x, y };
      entities.set(id, { id, name, player, heading, from, to: { x, y }, missed: false });
    }
    const moves = ({ from, to }: Dot): boolean => Math.hypot(to.x - from.x, to.y - from.y) > 0.01;
    if (snapshot.handoffs.length > 0 || [...entities.values()].some(moves)) this.#animatesUntilMs = nowMs + RIPPLE_MS;
    this.#gapMs = clamp(nowMs - this.#snapshotMs, SNAPSHOT_MS, 1000);
    [this.snapshot, this.#entities, this.#snapshotMs] = [snapshot, entities, nowMs];

    const fresh = snapshot.handoffs.filter(({ key }) => !this.#handoffs.has(key)).sort((a, b) => b.ms - a.ms);
    for (const handoff of fresh) this.#handoffs.set(handoff.key, { handoff, seenMs: nowMs });
    for (const [key, { seenMs }] of this.#handoffs) if (nowMs - seenMs > REMEMBER_MS) this.#handoffs.delete(key);
    if (fresh.length > 0) this.latest = [...fresh, ...this.latest].slice(0, 8);
  }

  entityAt({ x, y }: Point, scale: number): string | null {
    let [nearest, least] = [null as string | null, REACH_PIXELS / scale];
    for (const entity of this.#entities.values()) {
      const at = this.#at(entity, performance.now());
      const distance = Math.hypot(at.x - x, at.y - y);
      if (distance < least) [nearest, least] = [entity.id, distance];
    }
    return nearest;
  }

  paintRooms(painter: Painter, { rooms }: InspectedSpace): void {
    if (!rooms) return;
    const { size, colors } = rooms;
    // Where levels overlap, the level nearest to the ground is drawn on top.
    for (const [x, y, , biome] of this.snapshot?.rooms.toSorted((a, b) => Math.abs(b[2]) - Math.abs(a[2])) ?? []) {
      painter.box({ minX: x * size, minY: y * size, maxX: (x + 1) * size, maxY: (y + 1) * size });
      painter
        .fill(INK)
        .fill(Object.hasOwn(colors, biome) ? hexOf(colors[biome]!) : DIM, 0.6)
        .stroke(INK, 1, 0.6);
    }
  }

  /** Colours each region by its worker. The higher a region's load, the stronger the colour. */
  paintRegions(painter: Painter): void {
    const { camera } = painter;
    const regions = this.snapshot?.regions ?? [];
    const most = Math.max(0.002, ...regions.map(({ load }) => load));
    for (const { box, worker, load, running } of regions) {
      const color = colorOfWorker(worker);
      const inset = 1.5 / camera.scale;
      painter.box({ minX: box.minX + inset, minY: box.minY + inset, maxX: box.maxX - inset, maxY: box.maxY - inset });
      painter.fill(color, running ? 0.1 + (0.32 * load) / most : 0.04).stroke(color, 1.5, 0.9, running ? [] : [4, 4]);
      const seen = overlap(box, camera.box);
      const { x, y } = camera.toScreen({ x: seen.minX, y: camera.northUp ? seen.maxY : seen.minY });
      if ((seen.maxX - seen.minX) * camera.scale < 84 || (seen.maxY - seen.minY) * camera.scale < 24) continue;
      painter.drawText(`${worker}  ${running ? percent(load) : "idle"}`, { x: x + 8, y: y + 13 }, PAPER);
    }
  }

  paintEntities(painter: Painter, selected: string | null, nowMs: number, named: boolean): void {
    const { camera } = painter;
    for (const { handoff, seenMs } of this.#handoffs.values()) {
      const age = (nowMs - seenMs) / RIPPLE_MS;
      if (age < 0 || age > 1) continue;
      painter.dot(handoff, 7 + 17 * Math.sqrt(age)).fill(colorOfWorker(handoff.toWorker), 0.45 * (1 - age));
      painter.stroke(PAPER, 2, 1 - age);
    }
    const radius = clamp(camera.scale * 0.4, 3, 8);
    for (const entity of this.#entities.values()) {
      const at = this.#at(entity, nowMs);
      const isSelected = entity.id === selected;
      if (entity.player) painter.teardrop(at, entity.heading, radius + 0.5).fill(PAPER);
      else painter.dot(at, radius).fill("#8ee06a");
      painter.stroke(INK, 1.25);
      if (isSelected) painter.dot(at, radius + 6).stroke(ACCENT, 2.5);
      if (!isSelected && (!named || this.#entities.size > NAMED_ENTITIES)) continue;
      const { x, y } = camera.toScreen(at);
      const text = entity.name || (isSelected ? entity.id : "");
      painter.label(
        text,
        { x, y: y - radius - (isSelected ? 18 : 12) },
        isSelected ? ACCENT : PAPER,
        isSelected ? 6 : 1,
      );
    }
  }

  #at({ from, to }: Dot, nowMs: number): Point {
    const part = clamp((nowMs - this.#snapshotMs) / this.#gapMs, 0, 1);
    return { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
  }
}
