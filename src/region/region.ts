import { TIMES } from "../base/limits.ts";
import type { WatchedCell } from "../feed/mirror.ts";
import type { SpaceInfo } from "../game/places.ts";
import type { RequestOutcome } from "../game/requests.ts";
import { hasSolids } from "../game/solids.ts";
import type { LeaveReason } from "../game/triggers.ts";
import type { Box } from "../geometry/shapes.ts";
import { boxContains, grow } from "../geometry/shapes.ts";
import { findDespawned } from "../member/despawned.ts";
import type { RegionMessage, ShardMessage } from "../protocol/cluster/shard.ts";
import type { BaseRecord, EntityRecord } from "../protocol/rows/entities.ts";
import { isStored } from "../protocol/rows/entities.ts";
import type { ClientCaller } from "../protocol/rows/requests.ts";
import type { DurableRecord, ShardRecord } from "../protocol/rows/rows.ts";
import { indexKeyOf } from "../protocol/rows/rows.ts";
import { DIRTY } from "../shard/entity.ts";
import type { Call } from "../shard/handlers/call.ts";
import { Shard } from "../shard/shard.ts";
import type { Location } from "../space/atlas.ts";
import type { RegionInfo } from "../space/grid/regions.ts";
import { levelHeight } from "../space/movement/ground.ts";
import type { StepContext } from "../space/movement/movement.ts";
import type { Space } from "../space/space.ts";
import type { Terrain, TerrainChunk } from "../space/terrain/terrain.ts";
import { describeSpace, heightOf } from "../space/zones/search.ts";
import type { ZoneSet } from "../space/zones/zone-set.ts";
import type { RegionContext } from "./context.ts";
import { despawn, handOffFromRegion, land, liftAboveGround, takeOffline } from "./departures.ts";
import { RegionEntity } from "./entity.ts";
import { reachOf, watchedBoxOf } from "./extent.ts";
import { RegionMe } from "./me.ts";
import { ridersHere } from "./mount-groups.ts";
import { answerClient } from "./players/answers.ts";
import { PlayerInputs } from "./players/inputs.ts";
import { Progress } from "./progress.ts";
import { suspend } from "./publishing.ts";
import { WarmUp } from "./queries/warm-up.ts";
import { Solids } from "./solids/solids.ts";
import { markModified } from "./spawning/generated.ts";
import { LiveRooms } from "./spawning/live-rooms.ts";
import { Spawners } from "./spawning/spawners.ts";
import type { StepEvent } from "./step-events.ts";
import { leaveZones, reconcileZones } from "./zones/membership.ts";

/**
 * A shard with a square of space. `tick.ts` runs it. The features in the sub-folders do not import each other: where one
 * needs another, it calls one of the methods here, or queues a `StepEvent`.
 */
export class Region extends Shard<RegionEntity, RegionContext> {
  readonly space: Space;
  readonly square: RegionInfo;
  /** An entity is handed off once it is outside `margin`. While its next region cannot take it, it waits within `stray`. */
  readonly margin: Box;
  readonly stray: Box;
  readonly zoneSet: ZoneSet;
  readonly terrain: Terrain | null;
  readonly stepContext: StepContext;
  /** What handlers get as `me.space`. */
  readonly info: SpaceInfo;
  readonly rooms: LiveRooms | null;
  readonly spawners: Spawners | null;
  /** Null in a game in which no entity is solid or blocked. */
  readonly solids: Solids | null;
  readonly inputs: PlayerInputs;
  readonly warmUp: WarmUp;
  readonly players = new Set<RegionEntity>();
  /** What has happened that game code has yet to hear of. */
  readonly events: StepEvent[] = [];

  /** Its instance has closed, so it only clears itself away. */
  instanceClosed: boolean;
  /** It has been removed from its grid, so it only sends its occupants away. */
  retired = false;
  /** The place in `entities` at which the last tick ran out of time for timers and `tick` handlers, or 0. */
  nextTurn = 0;

  readonly #progress: Progress;
  readonly #watched: readonly WatchedCell[];
  readonly #chunks: readonly TerrainChunk[];

  constructor(context: RegionContext, id: string, record: ShardRecord, instanceClosed: boolean) {
    super(context, id, record);
    const { rules } = context;
    const { space, square } = rules.atlas.region(id);
    const terrain = context.terrains.get(space);
    this.space = space;
    this.square = square;
    this.margin = grow(square.box, space.grid.margin);
    this.stray = grow(square.box, space.strayMetres);
    this.zoneSet = context.zoneSets.get(space.name);
    this.terrain = terrain;
    this.stepContext = {
      state: Object.freeze({}),
      roomSize: levelHeight(space.rooms?.size, space.dimensions, Boolean(terrain)),
      dt: 1 / rules.catalog.tickRate,
      terrain: terrain && { heightAt: (x, y) => heightOf(terrain, x, y) },
      slide: (body, dx, dy, radius) => space.slide(body, dx, dy, radius),
    };
    this.info = describeSpace(space, () => this.zoneSet.snapshot, terrain);
    this.rooms = space.rooms && new LiveRooms(this, space.rooms);
    this.spawners = rules.spawnPoints.get(space.template)?.length ? new Spawners(this) : null;
    this.inputs = new PlayerInputs(this);
    this.instanceClosed = instanceClosed;
    this.#progress = new Progress(this);
    const interior = grow(square.box, -2 * space.strayMetres);
    const watchedBox = watchedBoxOf(space, square, rules.catalog);
    this.#watched = context.replica.watch(space.name, watchedBox, interior);
    const hasSpacing = [...rules.world.behaviours.values()].some(({ spacing }) => spacing);
    this.solids = hasSolids(rules.catalog) || hasSpacing ? new Solids(this, watchedBox, this.#watched) : null;
    this.warmUp = new WarmUp(this, this.#watched);
    this.#chunks = terrain?.chunksIn(reachOf(space, square)) ?? [];
    for (const chunk of this.#chunks) chunk.holders++;
  }

  /** With no player near, nothing moves: the region only takes arrivals and messages and fires timers, until it can sleep. */
  get running(): boolean {
    return this.players.size > 0 || this.steadyMs - this.nearMs < TIMES.idleMs;
  }

  /** Whether it is worth moving to another worker. A move begins its wait for sleep anew. */
  get isInDemand(): boolean {
    return this.players.size > 0 || this.context.host.steady() - this.nearMs < 2 * TIMES.pollMs;
  }

  override get quiet(): boolean {
    return super.quiet && this.players.size === 0 && (this.rooms?.idle ?? true);
  }

  override receive(message: RegionMessage | ShardMessage): void {
    if (message.kind === "input" || message.kind === "dismiss") this.inputs.add(message);
    else if (message.kind === "rooms") this.rooms?.want(message.cell, message.reach);
    else super.receive(message);
  }

  /** Whether any region has this point. */
  hasGround(x: number, y: number): boolean {
    const { grid } = this.space;
    const here = grid.regions !== null && !this.retired && boxContains(this.square.box, x, y);
    return grid.contains(x, y, here ? this.square : undefined);
  }

  // What one feature may ask of the others.

  /** Makes the entity's zone memberships agree with where it stands. That may run triggers. */
  reconcileZones(entity: RegionEntity): void {
    reconcileZones(this, entity);
  }

  /** Leaves every zone that does not also cover `to`. That may run triggers. */
  leaveZones(entity: RegionEntity, reason: LeaveReason, to?: Location): void {
    leaveZones(this, entity, reason, to);
  }

  /** Puts the entity at its destination, if it has one. */
  land(entity: RegionEntity): void {
    land(this, entity);
  }

  handOff(entity: RegionEntity, to: string): void {
    handOffFromRegion(this, entity, to);
  }

  /** A generated entity that `fades` goes only because nobody is near, and is generated again later. */
  despawn(entity: RegionEntity, fades = false): void {
    despawn(this, entity, fades);
  }

  takeOffline(entity: RegionEntity): void {
    takeOffline(this, entity);
  }

  // What the kernel asks of a shard.

  createEntity(record: BaseRecord, jumped?: boolean): RegionEntity {
    return new RegionEntity(this.context.rules, record as EntityRecord, jumped);
  }

  createMe(call: Call<RegionEntity>): RegionMe {
    return new RegionMe(this, call);
  }

  isStored(record: BaseRecord): boolean {
    return isStored(this.context.rules.catalog, record as EntityRecord);
  }

  placeOf({ space, body: { x, y, z, heading } }: RegionEntity): Location {
    return { space, x, y, z, heading };
  }

  /** That is where the message was sent from, or the entry of that space if the region there has been removed. */
  findDespawned(message: DurableRecord): { shard: string; standIn: BaseRecord } | null {
    const home = findDespawned(this.context.rules, message);
    return home?.shard === this.id && this.instanceClosed ? null : home;
  }

  /** The regions of an instance must be found when it closes. */
  override sleepingIndexKey(): string | null {
    if (this.instanceClosed && this.entities.size === 0) return null;
    return this.space.key === null ? super.sleepingIndexKey() : indexKeyOf.asleep(this.space.name);
  }

  override answerClient(entity: RegionEntity, caller: ClientCaller, outcome: RequestOutcome): void {
    answerClient(this, entity, caller, outcome);
  }

  override persist(entity: RegionEntity): void {
    markModified(this, entity);
  }

  override prepareCommit(releasing: boolean): void {
    this.#progress.prepareCommit(releasing);
    // A vehicle and its riders are stored as of one moment.
    for (const entity of this.entities.values()) {
      if (entity.where.riders.length === 0) continue;
      const group = [entity, ...ridersHere(this, entity)];
      if (group.some((member) => member.isDirty(DIRTY.row) && member.stored))
        for (const member of group) member.requireRow();
    }
  }

  override unloading(entity: RegionEntity): void {
    suspend(this, entity);
  }

  override closed(): void {
    this.context.replica.unwatch(this.#watched);
    this.context.publisher.removeRegion(this.id);
    for (const chunk of this.#chunks) chunk.holders--;
  }

  protected override added(entity: RegionEntity): void {
    if (entity.where.arriving) liftAboveGround(this, entity);
    if (entity.where.arriving) this.solids?.place(entity);
    if (entity.player) this.players.add(entity);
    this.rooms?.added(entity);
  }

  protected override removed(entity: RegionEntity): void {
    this.players.delete(entity);
    this.rooms?.removed(entity);
  }
}
