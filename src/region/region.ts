import type { Id, OwnershipVersion } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import type { WatchedCell } from "../feed/mirror.ts";
import type { Catalog } from "../game/catalog.ts";
import type { SpaceInfo } from "../game/places.ts";
import { type Box, boxContains, grow, overlap } from "../geometry/shapes.ts";
import type { EntityStep, RegionStep } from "../ports/host.ts";
import type { PlayerInput } from "../protocol/cluster/players.ts";
import { indexKeyOf, keyOf, type RegionRecord } from "../protocol/rows/rows.ts";
import type { RegionInfo } from "../space/grid/regions.ts";
import type { StepContext } from "../space/movement/movement.ts";
import type { Space } from "../space/space.ts";
import type { Terrain, TerrainChunk } from "../space/terrain/terrain.ts";
import { describeSpace, heightOf } from "../space/zones/search.ts";
import type { ZoneSet } from "../space/zones/zone-set.ts";
import type { RegionEntity } from "./entity.ts";
import { type Hold, Ledger } from "./ledger.ts";
import { Letters } from "./letters.ts";
import { Links } from "./links.ts";
import { Mail } from "./mail.ts";
import { LiveRooms } from "./rooms.ts";
import type { Site } from "./site.ts";
import { Spawners } from "./spawners.ts";

/** What became of an entity that was here. */
export interface Trail extends OwnershipVersion {
  /** Null if it despawned or went offline. */
  readonly region: string | null;
  /** The commit that says so, and the count of ticks run at the time. */
  readonly serial: number;
  readonly age: number;
}

/** All that the entities of a region can ask about. */
export function reachOf(space: Space, { box }: RegionInfo): Box {
  const reach = grow(box, space.strayMetres + space.queryRadius);
  return space.map.bounds ? overlap(reach, space.map.bounds) : reach;
}

/** The cells of this box have every mirror that the entities of a region can find or touch. */
function sightOf({ strayMetres, queryRadius, map }: Space, { box }: RegionInfo, { types }: Catalog): Box {
  // Two entities touch while their centres are still apart, and a rider may hang over the edge of the map.
  const reach = grow(box, strayMetres + queryRadius + 2 * Math.max(0, ...types.map(({ radius }) => radius)));
  return map.bounds ? overlap(reach, grow(map.bounds, strayMetres)) : reach;
}

const stepContexts = new WeakMap<Space | Terrain, StepContext>();

/** The regions of a space share it, so that it is in the cache for all but the first. */
function stepContextOf(space: Space, terrain: Terrain | null, tickRate: number): StepContext {
  const context = stepContexts.get(terrain ?? space) ?? {
    dt: 1 / tickRate,
    terrain: terrain && { heightAt: (x, y) => heightOf(terrain, x, y) },
    slide: (body, dx, dy, radius) => space.slide(body, dx, dy, radius),
  };
  stepContexts.set(terrain ?? space, context);
  return context;
}

/** The state of one region on the worker that holds it. The phases of its tick, in `tick.ts`, do the work. */
export class Region {
  readonly id: string;
  readonly site: Site;
  readonly space: Space;
  readonly square: RegionInfo;
  readonly indexKeys: { readonly arrivals: string; readonly post: string; readonly progress: string };
  /** An entity stays while it is inside the first of these, waits for a beat inside the second, and for its next region in the third. */
  readonly margin: Box;
  readonly leeway: Box;
  readonly stray: Box;
  readonly stepContext: StepContext;
  readonly zoneSet: ZoneSet;
  readonly info: SpaceInfo;
  /** Its instance has closed, so it only clears itself away. */
  condemned: boolean;
  /** It has been removed from its grid, so it only sends its occupants away. */
  retired = false;
  readonly watched: readonly WatchedCell[];
  readonly terrain: Terrain | null;
  readonly plots: readonly TerrainChunk[];
  readonly rooms: LiveRooms | null;
  readonly spawners: Spawners | null;

  readonly entities = new Map<string, RegionEntity>();
  playerCount = 0;
  /** These two are null while empty. A small region's tick is mostly a wait for memory, and that saves two visits. */
  unstarted: Set<RegionEntity> | null = null;
  drives: { readonly drive: PlayerInput; readonly untilMs: number }[] | null = null;
  readonly holds = new Map<string, Hold>();
  readonly trails = new Map<string, Trail>();
  readonly links: Links;
  readonly letters: Letters;
  readonly mail: Mail;

  /** Its row as of the last commit that was made, which has not landed while `committing`. */
  record: RegionRecord;
  ledger = new Ledger();
  committing = false;
  hurried = false;
  commitMs = 0;
  /** When it made the last commit that is known to have landed. */
  landedMs = -Infinity;
  /** When it made its latest commit. */
  sentMs = 0;
  /** The tag of its row of progress, if it has one once the commits made so far have landed. */
  progressTag: string | null = null;
  readonly progressKey: string;
  /** The time given to its last change to the zones or the terrain. */
  editMs = 0;
  /** Whether it may have letters, link items or holds. Most ticks of most regions need not look. */
  corresponding = true;
  /** Its shelves should be read now. */
  fetching = true;
  /** When its shelves were last read. */
  listedMs = -Infinity;
  /** How many transient entities it will take once their rows have been deleted. */
  adopting = 0;
  timerCount = 0;

  tick = 0;
  /** The time of `tick`. */
  nowMs = 0;
  /** When that tick began, by the steady clock. The times that stay in this worker are by that one. */
  steadyMs = 0;
  /** How many ticks it has run. */
  age = 0;
  /** Whether its mirrors have come. Until then, a projectile would fly through them. */
  sighted = false;
  /** When a player was last near, and when it last had anything to do. */
  nearMs = -Infinity;
  busyMs: number;
  /** The share of a core that it takes, smoothed. */
  load = 0;
  /** A leaving region takes nothing new from its neighbours. A closed one does nothing more. */
  phase: "open" | "leaving" | "closed" = "open";

  constructor(site: Site, id: string, record: RegionRecord, condemned: boolean) {
    const { space, square } = site.rules.atlas.region(id);
    this.id = id;
    this.site = site;
    this.space = space;
    this.square = square;
    this.indexKeys = {
      arrivals: indexKeyOf.arrivals(id),
      post: indexKeyOf.post(id),
      progress: indexKeyOf.progress(id),
    };
    this.progressKey = keyOf.progress(id);
    this.margin = grow(square.box, space.grid.margin);
    this.leeway = grow(this.margin, space.grid.margin);
    this.stray = grow(square.box, space.strayMetres);
    const terrain = site.terrains.get(space);
    this.terrain = terrain;
    this.plots = terrain?.plotsIn(reachOf(space, square)) ?? [];
    for (const plot of this.plots) plot.holders++;
    this.stepContext = stepContextOf(space, terrain, site.rules.catalog.tickRate);
    this.rooms = space.rooms && new LiveRooms(this, space.rooms);
    this.spawners = site.rules.spawnPoints.get(space.template)?.length ? new Spawners(this) : null;
    const seen = sightOf(space, square, site.rules.catalog);
    this.watched = site.replica.watch(space.name, seen, grow(square.box, -2 * space.strayMetres));
    this.zoneSet = site.zoneSets.get(space.name);
    this.info = describeSpace(space, () => this.zoneSet.plan, terrain);
    this.condemned = condemned;
    this.record = record;
    this.busyMs = site.host.steady();
    this.links = new Links(site, id, record.life);
    this.letters = new Letters(this);
    this.mail = new Mail(this);
  }

  /** With no player near, nothing moves: the region only takes arrivals and messages and fires timers, until it can sleep. */
  get running(): boolean {
    return this.playerCount > 0 || this.steadyMs - this.nearMs < TIMES.idleMs;
  }

  /** Whether any region has this point. */
  hasGround(x: number, y: number): boolean {
    const { grid } = this.space;
    const here = grid.regions !== null && !this.retired && boxContains(this.square.box, x, y);
    return grid.contains(x, y, here ? this.square : undefined);
  }

  /** Nothing arrives under the ground. */
  lift({ body, space }: RegionEntity): void {
    if (this.terrain && space === this.space.name) body.z = Math.max(body.z, this.terrain.heightAt(body.x, body.y));
  }

  add(entity: RegionEntity, step: EntityStep): void {
    if (entity.where.arriving) this.lift(entity);
    this.entities.set(entity.id, entity);
    entity.tally = this;
    this.timerCount += entity.timers.length;
    this.trails.delete(entity.id);
    if (entity.player) this.playerCount++;
    if (!entity.started) this.unstarted = (this.unstarted ?? new Set<RegionEntity>()).add(entity);
    this.rooms?.added(entity);
    this.trace(step, entity);
  }

  remove(entity: RegionEntity): void {
    entity.present = false;
    if (this.entities.delete(entity.id) && entity.player) this.playerCount--;
    if (entity.tally) this.timerCount -= entity.timers.length;
    entity.tally = null;
    this.unstarted?.delete(entity);
    this.rooms?.removed(entity);
    this.ledgerOf(entity).entities.delete(entity);
  }

  leaveTrail({ id, generation, hop }: OwnershipVersion & { id: Id }, region: string | null): void {
    this.trails.set(id, { generation, hop, region, serial: this.record.serial + 1, age: this.age });
  }

  ledgerOf(entity: RegionEntity): Ledger {
    return entity.hold?.ledger ?? this.ledger;
  }

  /** Puts the entity in the next commit. */
  touch(entity: RegionEntity): void {
    if (entity.stored && entity.present) this.ledgerOf(entity).entities.add(entity);
  }

  trace(kind: RegionStep | EntityStep, entity: (OwnershipVersion & { id: Id }) | null, detail?: string): void {
    if (!this.site.host.trace) return;
    const { id, generation, hop } = entity ?? {};
    this.site.host.trace({ kind, region: this.id, epoch: this.record.epoch, id, generation, hop, detail });
  }
}
