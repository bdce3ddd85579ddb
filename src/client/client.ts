import type { News, RegionDetails } from "../protocol/news.ts";
import { describeGame, type Schema, type Welcome } from "../protocol/welcome.ts";
import { type Codec, type Plain, sameValue } from "../schema/field.ts";
import { fieldFrom } from "../schema/t.ts";
import type { Environment, Notice, Scenery } from "../world/environment.ts";
import type { Game } from "../world/game.ts";
import { Boundaries } from "./boundaries.ts";
import { Clock } from "./clock.ts";
import { Commands } from "./commands.ts";
import { Connection } from "./connection.ts";
import { applyNews, NO_ENVIRONMENT } from "./environment.ts";
import { Ground } from "./ground.ts";
import { eachOf, guarded, Listeners } from "./listeners.ts";
import { Chart } from "./rooms.ts";
import type { Platform } from "./socket.ts";
import type {
  BiomeDetails,
  BoundaryDetails,
  Client,
  CloseReason,
  ConnectOptions,
  RoomDetails,
  SpaceDetails,
  Status,
  TerrainTile,
} from "./types.ts";
import { codecsOf, type FrameNews, type Shown, View } from "./view.ts";

const POLL_MS = 50;

/** Why `connect` failed. */
export class ConnectError extends Error {
  override name = "ConnectError";
  readonly code: CloseReason["code"];

  constructor({ code, message }: CloseReason) {
    super(message);
    this.code = code;
  }
}

export function startClient<G extends Game>(
  game: G | null,
  urls: readonly string[],
  options: ConnectOptions,
  platform: Platform,
): Promise<Client<G>> {
  return new Promise((resolve, reject) => {
    const client = new LiveClient(game && describeGame(game.catalog), urls, options, platform);
    const stop = client.onStatus((status, reason) => {
      if (status === "reconnecting") return;
      stop();
      if (reason) reject(new ConnectError(reason));
      else resolve(client as never);
    });
  });
}

/** `Client`, without the game's types. */
class LiveClient {
  status: Status = "reconnecting";
  space: SpaceDetails = { name: "", instanceId: null, unit: 0, viewRadius: 0, hasTerrain: false, dimensions: 2 };
  region: RegionDetails = { name: "", x: 0, y: 0, size: 0 };
  environment = NO_ENVIRONMENT;
  scenery: Scenery = { forests: [], grass: [], water: [] };
  readonly stats = { bytesReceived: 0, framesReceived: 0 };
  readonly entities = new Map<string, Shown>();
  readonly #platform: Platform;
  readonly #connection: Connection;
  readonly #commands = new Commands();
  readonly #stopPolling: () => void;
  readonly #appeared = new Listeners<[Shown]>();
  readonly #gone = new Listeners<[Shown]>();
  readonly #boundaries = new Boundaries(() => this.me);
  readonly #chart = new Chart();
  readonly #ground = new Ground();
  readonly #tileAppeared = new Listeners<[TerrainTile]>();
  readonly #tileGone = new Listeners<[TerrainTile]>();
  readonly #regions = new Listeners<[RegionDetails]>();
  readonly #changed = new Listeners<[Shown, string[]]>();
  readonly #events = new Listeners<[string, unknown]>();
  readonly #spaces = new Listeners<[SpaceDetails]>();
  readonly #environments = new Listeners<[Environment, string[]]>();
  readonly #sceneries = new Listeners<[Scenery]>();
  readonly #notices = new Listeners<[Notice]>();
  readonly #statuses = new Listeners<[Status, CloseReason?]>();
  readonly #frames = new Listeners<[number]>();
  /** Events and notices from before the game could listen: those that came with the first frame. */
  #early: (() => void)[] | null = [];
  #schema: Schema | null;
  #view!: View;
  #clock!: Clock;

  constructor(schema: Schema | null, urls: readonly string[], options: ConnectOptions, platform: Platform) {
    this.#schema = schema;
    this.#platform = platform;
    this.#connection = new Connection(urls, options, platform, {
      welcome: (welcome) => this.#welcome(welcome),
      frame: (bytes) => this.#frame(bytes),
      broken: (reason) => this.#setStatus("reconnecting", reason),
      closed: (reason) => {
        this.#stopPolling();
        this.#setStatus("closed", reason);
      },
    });
    this.#stopPolling = platform.every(POLL_MS, () => {
      this.#connection.poll();
      this.#releaseEarlyEvents();
      this.#flush();
    });
  }

  get me(): Shown {
    return this.#view.own;
  }

  each(type: string, appear: (entity: Shown) => unknown): () => void {
    const wanted = (entity: Shown): unknown => (type === "*" || entity.type === type) && appear(entity);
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
    return eachOf(this.#ground.tiles.values(), this.#tileAppeared, this.#tileGone, appear);
  }

  heightAt(x: number, y: number): number | null {
    return this.#ground.heightAt(x, y);
  }

  onRegion(listener: (region: RegionDetails) => void): () => void {
    guarded(() => listener(this.region));
    return this.#regions.add(listener);
  }

  onChange(type: string, listener: (entity: Shown, fields: string[]) => void): () => void {
    return this.#changed.add((entity, fields) => (type === "*" || entity.type === type) && listener(entity, fields));
  }

  onEvent(event: string, listener: (payload: unknown) => void): () => void {
    return this.#events.add((name, payload) => name === event && listener(payload));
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

  onStatus(listener: (status: Status, reason?: CloseReason) => void): () => void {
    return this.#statuses.add(listener);
  }

  onFrame(listener: (tick: number) => void): () => void {
    return this.#frames.add(listener);
  }

  update(nowMs: number = this.#platform.now()): void {
    this.#view.interpolate(this.#clock.shownTick(nowMs));
  }

  close(): void {
    this.#flush();
    this.#connection.end({ code: "left", message: "you left" });
  }

  #welcome({ schema, id, type, resumed }: Welcome): void {
    if (this.#schema && JSON.stringify(this.#schema) !== JSON.stringify(schema)) {
      this.#connection.end({ code: "wrong_game", message: "the server runs another version of the game: reload" });
      return;
    }
    this.#schema = schema;
    this.#clock ??= new Clock(schema.tickRate);
    this.#commands.restart(resumed);
    if (this.#view?.own.id === id) return;
    // The first welcome, or one for a new character because the old one is gone.
    const lost = [...this.entities.values()];
    this.entities.clear();
    for (const entity of lost) this.#gone.call(entity);
    this.#view = new View(schema, id, type, this.entities, this.#ground);
    const description = schema.types[type]!;
    const input = fieldFrom(description.input).codec as Codec<Plain>;
    const actions = codecsOf(description.actions).map(({ name, codec }, index) => [
      name,
      (payload: unknown) => this.#command(() => this.#commands.act(index, codec as Codec<Plain>, payload)),
    ]);
    Object.assign(this.me, {
      input: Object.keys(input.initial()),
      payloads: { actions: description.actions, events: description.events },
      move: (intent: unknown) => this.#command(() => this.#commands.move(input, intent)),
      actions: Object.fromEntries(actions),
    });
  }

  #command(queue: () => void): void {
    if (this.status === "closed") return;
    queue();
    this.#flush();
  }

  #flush(): void {
    if (this.status !== "connected") return;
    const now = this.#platform.now();
    const tick = this.#clock.commandTick(now);
    for (let frame = this.#commands.nextFrame(tick, now); frame; frame = this.#commands.nextFrame(tick, now)) {
      this.#connection.send(frame);
    }
  }

  #frame(bytes: Uint8Array): void {
    this.stats.bytesReceived += bytes.length;
    this.stats.framesReceived++;
    const news = this.#view.apply(bytes);
    this.#clock.heard(news.tick, this.#platform.now());
    if (news.ack) {
      this.#commands.confirm(news.ack.number);
      this.#clock.confirmed(news.ack.earlyTicks);
    }
    this.#announce(news);
    this.#flush();
  }

  #announce({ space, gone, appeared, changed, events, zones, tiles, tick }: FrameNews): void {
    if (space) this.space = space;
    const anew = Boolean(space || zones?.first);
    if (anew || zones?.boundaries) this.#boundaries.set(zones?.boundaries ?? []);
    for (const entity of gone) this.#gone.call(entity);
    for (const tile of tiles?.gone ?? []) this.#tileGone.call(tile);
    if (space) this.#spaces.call(space);
    for (const tile of tiles?.appeared ?? []) this.#tileAppeared.call(tile);
    for (const entity of appeared) this.#appeared.call(entity);
    for (const [entity, fields] of changed) this.#changed.call(entity, fields);
    if (zones) this.#surround(zones);
    if (anew || zones?.rooms) this.#chart.apply(zones?.rooms, anew || zones?.rooms?.layout !== undefined);
    this.#boundaries.check(this.me.latest);
    for (const event of events) this.#tell(() => this.#events.call(...event));
    for (const notice of zones?.notices ?? []) this.#tell(() => this.#notices.call(notice));
    if (this.status === "reconnecting") this.#setStatus("connected");
    this.#frames.call(tick);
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

  #tell(call: () => void): void {
    if (this.#early) this.#early.push(call);
    else call();
  }

  #releaseEarlyEvents(): void {
    if (!this.#early || this.stats.framesReceived === 0) return;
    const events = this.#early;
    this.#early = null;
    for (const call of events) call();
  }

  #setStatus(status: Status, reason?: CloseReason): void {
    if (status === this.status) return;
    this.status = status;
    this.#statuses.call(status, reason);
  }
}
