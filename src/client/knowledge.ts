import type { Environment, Notice, Scenery } from "../game/environment.ts";
import type { News, RegionDetails } from "../protocol/wire/news.ts";
import { sameValue } from "../schema/field.ts";
import { Boundaries } from "./boundaries.ts";
import { applyNews, NO_ENVIRONMENT } from "./environment.ts";
import { Ground } from "./ground.ts";
import { eachOf, guarded, Listeners } from "./listeners.ts";
import { KnownRooms } from "./rooms.ts";
import type { BiomeDetails, BoundaryDetails, GoneReason, RoomDetails, SpaceDetails, TerrainTile } from "./types.ts";
import type { ClientEntity, FrameChanges } from "./view.ts";
import { type WatchedItem, WatchedItems } from "./watched.ts";

/** The half of a client that holds what it has been told of the world, and tells the game. */
export abstract class Knowledge {
  space: SpaceDetails = { name: "", instanceId: null, unit: 0, viewRadius: 0, hasTerrain: false, dimensions: 2 };
  region: RegionDetails = { name: "", x: 0, y: 0, size: 0 };
  environment = NO_ENVIRONMENT;
  scenery: Scenery = { forests: [], grass: [], water: [] };
  readonly entities = new Map<string, ClientEntity>();
  protected readonly ground = new Ground();
  protected readonly watchedItems = new WatchedItems();
  readonly watched = this.watchedItems.items;
  readonly #appeared = new Listeners<[ClientEntity]>();
  readonly #gone = new Listeners<[ClientEntity, GoneReason]>();
  readonly #boundaries = new Boundaries(() => this.me);
  readonly #chart = new KnownRooms();
  readonly #tileAppeared = new Listeners<[TerrainTile]>();
  readonly #tileGone = new Listeners<[TerrainTile]>();
  readonly #regions = new Listeners<[RegionDetails]>();
  readonly #changed = new Listeners<[ClientEntity, string[]]>();
  readonly #events = new Listeners<[string, unknown, ...string[]]>();
  readonly #spaces = new Listeners<[SpaceDetails]>();
  readonly #environments = new Listeners<[Environment, string[]]>();
  readonly #sceneries = new Listeners<[Scenery]>();
  readonly #notices = new Listeners<[Notice]>();
  /** Events and notices from before the game could listen: those that came with the first frame. */
  #early: (() => void)[] | null = [];

  abstract get me(): ClientEntity;

  each(type: string, appear: (entity: ClientEntity) => unknown): () => void {
    const wanted = (entity: ClientEntity): unknown => (type === "*" || entity.type === type) && appear(entity);
    return eachOf(this.entities.values(), this.#appeared, this.#gone, wanted);
  }

  get boundaries(): readonly BoundaryDetails[] {
    return this.#boundaries.list;
  }

  eachWarning(start: (boundary: BoundaryDetails) => unknown): () => void {
    return this.#boundaries.eachWarning(start);
  }

  get room(): RoomDetails | null {
    return this.#chart.room;
  }

  onRoom(listener: (room: RoomDetails | null) => void): () => void {
    return this.#chart.onRoom(listener);
  }

  eachRoom(appear: (room: RoomDetails) => unknown): () => void {
    return this.#chart.eachRoom(appear);
  }

  biomeAt(x: number, y: number): BiomeDetails | null {
    return this.#chart.biomeAt(x, y);
  }

  eachTile(appear: (tile: TerrainTile) => unknown): () => void {
    return eachOf(this.ground.tiles.values(), this.#tileAppeared, this.#tileGone, appear);
  }

  heightAt(x: number, y: number): number | null {
    return this.ground.heightAt(x, y);
  }

  onRegion(listener: (region: RegionDetails) => void): () => void {
    guarded(() => listener(this.region));
    return this.#regions.add(listener);
  }

  onChange(type: string, listener: (entity: ClientEntity, fields: string[]) => void): () => void {
    return this.#changed.add((entity, fields) => (type === "*" || entity.type === type) && listener(entity, fields));
  }

  onEvent(event: string, listener: (payload: unknown, sender?: string) => void): () => void {
    return this.#events.add((name, payload, ...sender) => name === event && listener(payload, ...sender));
  }

  eachWatched(type: string, appear: (item: WatchedItem) => unknown): () => void {
    const { items, appeared, gone } = this.watchedItems;
    return eachOf(items.values(), appeared, gone, (item) => (type === "*" || item.type === type) && appear(item));
  }

  onWatchedChange(type: string, listener: (item: WatchedItem, fields: string[]) => void): () => void {
    return this.watchedItems.changed.add(
      (item, fields) => (type === "*" || item.type === type) && listener(item, fields),
    );
  }

  onSpace(listener: (space: SpaceDetails) => void): () => void {
    guarded(() => listener(this.space));
    return this.#spaces.add(listener);
  }

  onEnvironment(listener: (environment: Environment, changed: string[]) => void): () => void {
    guarded(() => listener(this.environment, Object.keys(this.environment)));
    return this.#environments.add(listener);
  }

  onScenery(listener: (scenery: Scenery) => void): () => void {
    guarded(() => listener(this.scenery));
    return this.#sceneries.add(listener);
  }

  onNotice(listener: (notice: Notice) => void): () => void {
    return this.#notices.add(listener);
  }

  protected forgetEntities(): void {
    const lost = [...this.entities.values()];
    this.entities.clear();
    this.watchedItems.clear();
    for (const entity of lost) this.#gone.call(entity, "out_of_view");
  }

  protected announce(
    { space, gone, appeared, changed, events, zones, tiles }: FrameChanges,
    announceWatched: () => void,
  ): void {
    if (space) this.space = space;
    const anew = Boolean(space || zones?.first);
    if (anew || zones?.boundaries) this.#boundaries.set(zones?.boundaries ?? []);
    const inView = (entity: ClientEntity): boolean => this.entities.get(entity.id) === entity;
    for (const [entity, fields] of changed) if (!inView(entity)) this.#changed.call(entity, fields);
    for (const [entity, reason] of gone) this.#gone.call(entity, reason);
    for (const tile of tiles?.gone ?? []) this.#tileGone.call(tile);
    if (space) this.#spaces.call(space);
    for (const tile of tiles?.appeared ?? []) this.#tileAppeared.call(tile);
    for (const entity of appeared) this.#appeared.call(entity);
    for (const [entity, fields] of changed) if (inView(entity)) this.#changed.call(entity, fields);
    if (zones) this.#surround(zones);
    if (anew || zones?.rooms) this.#chart.apply(zones?.rooms, anew || zones?.rooms?.layout !== undefined);
    this.#boundaries.check(this.me.latest);
    announceWatched();
    for (const event of events) this.tell(() => this.#events.call(...event));
    for (const notice of zones?.notices ?? []) this.tell(() => this.#notices.call(notice));
  }

  protected tell(call: () => void): void {
    if (this.#early) this.#early.push(call);
    else call();
  }

  protected releaseEarlyEvents(): void {
    const events = this.#early;
    this.#early = null;
    for (const call of events ?? []) call();
  }

  #surround(news: News): void {
    if (news.region && !sameValue(news.region, this.region)) {
      this.region = news.region;
      this.#regions.call(news.region);
    }
    const { environment, changed } = applyNews(this.environment, news);
    if (changed.length > 0) {
      this.environment = environment;
      this.#environments.call(environment, changed);
    }
    if (!news.scenery || sameValue(news.scenery, this.scenery)) return;
    this.scenery = news.scenery;
    this.#sceneries.call(news.scenery);
  }
}
