import { messageOf } from "../base/errors.ts";
import type { Character } from "../game/characters.ts";
import type { Game } from "../game/game.ts";
import type { Profile } from "../game/profiles.ts";
import { alignedName, alignSchema } from "../protocol/wire/alignment.ts";
import type { ControlMessage, Question } from "../protocol/wire/constants.ts";
import { describeGame, type Named, type Schema, type Welcome } from "../protocol/wire/welcome.ts";
import { checkCompatible } from "../schema/compatibility.ts";
import { fieldsOfVariant, type Plain } from "../schema/field.ts";
import type { Movement, Recipe } from "../space/movement/movement.ts";
import type { Scene } from "../space/scene.ts";
import { checkFrame, checkWelcome } from "./checks.ts";
import { CommandTable } from "./command-table.ts";
import type { Platform } from "./connection/socket.ts";
import { Traveller } from "./connection/traveller.ts";
import { type Decoders, decodersOf, showCharacters } from "./decoders.ts";
import { Knowledge } from "./knowledge.ts";
import { Listeners } from "./listeners.ts";
import { Pilot } from "./pilot.ts";
import { movementOf } from "./prediction.ts";
import { Profiles } from "./profiles.ts";
import { PendingRequests } from "./requests.ts";
import { fetchScene } from "./scene.ts";
import { StepCheck } from "./step-check.ts";
import type { ActionRefusal, Client, CloseReason, ConnectOptions, Status, Transport } from "./types.ts";
import { Datagrams } from "./udp/datagrams.ts";
import { Versions } from "./versions.ts";
import { type ClientEntity, View } from "./view.ts";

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
    const client = new LiveClient(game, urls, options, platform);
    const stop = client.onStatus((status, reason) => {
      if (status === "reconnecting") return;
      stop();
      if (reason) reject(new ConnectError(reason));
      else resolve(client as never);
    });
  });
}

/** Why the client cannot play the server's game, if `adopt` throws. */
function objectionTo(adopt: () => unknown): CloseReason | null {
  try {
    adopt();
    return null;
  } catch (error) {
    const message = `the server runs another game, or another version of it (${messageOf(error)}): reload`;
    return { code: "wrong_game", message };
  }
}

/** `Client`, without the game's types. */
export class LiveClient extends Knowledge {
  status: Status = "reconnecting";
  stalled = false;
  readonly stats = { bytesReceived: 0, framesReceived: 0, roundTripMs: 0, delayMs: 0, correctionMetres: 0 };
  /** With `ask`, it is how `marchland/voice` uses the connection. */
  readonly controls = new Listeners<[ControlMessage]>();
  readonly #platform: Platform;
  readonly #traveller: Traveller;
  readonly #profiles = new Profiles();
  readonly #requests = new PendingRequests();
  readonly #stops: ((() => void) | undefined)[];
  readonly #statuses = new Listeners<[Status, CloseReason?]>();
  readonly #stalls = new Listeners<[boolean]>();
  readonly #frames = new Listeners<[number]>();
  readonly #worlds = new Listeners<[string]>();
  readonly #failedDoors = new Listeners<[string, CloseReason]>();
  #datagrams: Datagrams | null = null;
  readonly #refusals = new Listeners<[ActionRefusal]>();
  readonly #mismatches = new Listeners<[string]>();
  readonly #stepCheck: StepCheck | null;
  readonly #versions = new Versions();
  readonly #game: Game | null;
  /** The schema of that game. */
  readonly #given: Schema | null;
  #predicts: boolean;
  /** The schema of the last welcome. Null while the player's world has yet to welcome it. */
  #serverSchema: Schema | null = null;
  #decoders!: Decoders;
  #table!: CommandTable;
  characters: readonly Character[] = [];
  /** Null while the player's world has yet to welcome it. */
  #id: string | null = null;
  #resumeKey = "";
  readonly #homeUrl: string;
  #view!: View;
  #pilot!: Pilot;

  constructor(game: Game | null, urls: readonly string[], options: ConnectOptions, platform: Platform) {
    super();
    const given = game && describeGame(game.catalog);
    this.#game = game;
    this.#given = given;
    this.#predicts = options.predict !== false;
    this.#stepCheck = game && new StepCheck(game.catalog);
    this.#platform = platform;
    this.#traveller = new Traveller(urls, options, platform, {
      welcome: (welcome) => {
        this.#welcome(welcome);
        if (options.transport === "udp") this.#renewDatagrams();
      },
      control: (control) => {
        this.#control(control);
        this.controls.call(control);
      },
      frame: (bytes) => this.#frame(bytes),
      broken: (reason) => this.#setStatus("reconnecting", reason),
      closed: (reason) => {
        for (const stop of this.#stops) stop?.();
        this.releaseEarlyEvents();
        this.#requests.fail("disconnected");
        this.#setStatus("closed", reason);
      },
      objection: (schema) => given && objectionTo(() => alignSchema(schema, given)),
      leaving: () => {
        this.#serverSchema = this.#id = null;
        this.#versions.maps.clear();
        this.#profiles.forget();
      },
      arrived: () => this.#worlds.call(this.url),
      stayed: (url, reason) => this.#failedDoors.call(url, reason),
    });
    this.#homeUrl = this.url;
    const stopPolling = platform.every(POLL_MS, () => {
      this.#traveller.poll();
      this.#checkStall();
      this.#requests.fail("timed_out", platform.now());
      if (this.stats.framesReceived > 0) this.releaseEarlyEvents();
      this.#flush();
    });
    const stopWatching = platform.onLeave?.(() => {
      this.#flush();
      this.#traveller.suspend();
    });
    this.#stops = [stopPolling, stopWatching];
  }

  get me(): ClientEntity {
    return this.#view.own;
  }

  get updateAvailable(): boolean {
    return this.#versions.updateAvailable;
  }

  get url(): string {
    return this.#traveller.url;
  }

  get transport(): Transport {
    return this.#datagrams?.working ? "udp" : "tcp";
  }

  get time(): number {
    return this.#pilot.clock.serverMs(this.#platform.now()) / 1000;
  }

  fieldsOf(type: string): Named {
    return this.#decoders.schema.types.find(({ name }) => name === type)?.fields ?? [];
  }

  profile(id: string | null): Profile | null {
    return id === null ? null : this.#profiles.get(id);
  }

  scene(space: string = this.space.name): Promise<Scene> {
    const where = { space, arrived: space === this.space.name, foreign: this.url !== this.#homeUrl };
    const request = { url: this.#traveller.connection.url, id: this.me.id, key: this.#resumeKey, ...where };
    return (this.#platform.scene ?? fetchScene)(request);
  }

  onProfile(listener: (id: string, profile: Profile | null) => void): () => void {
    const stops = [
      this.#profiles.changes.add(listener),
      this.each("*", ({ id, player }) => player && this.profile(id)),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }

  onWorld(listener: (url: string) => void): () => void {
    return this.#worlds.add(listener);
  }

  onDoorFailed(listener: (url: string, reason: CloseReason) => void): () => void {
    return this.#failedDoors.add(listener);
  }

  onRefusal(listener: (refusal: ActionRefusal) => void): () => void {
    return this.#refusals.add(listener);
  }

  onMovementMismatch(listener: (type: string) => void): () => void {
    return this.#mismatches.add(listener);
  }

  onUpdateAvailable(listener: () => void): () => void {
    return this.#versions.onUpdateAvailable(listener);
  }

  onMapChange(listener: () => void): () => void {
    return this.#versions.mapChanges.add(listener);
  }

  onStall(listener: (stalled: boolean) => void): () => void {
    return this.#stalls.add(listener);
  }

  onStatus(listener: (status: Status, reason?: CloseReason) => void): () => void {
    return this.#statuses.add(listener);
  }

  onFrame(listener: (tick: number) => void): () => void {
    return this.#frames.add(listener);
  }

  update(nowMs: number = this.#platform.now()): void {
    this.#flush();
    this.#pilot.update(nowMs);
  }

  /** Returns false, and sends nothing, unless the connection is up and has room. */
  ask(question: Question): boolean {
    const { connection } = this.#traveller;
    const canSend = this.status === "connected" && connection.hasRoom;
    if (canSend) connection.ask(question);
    return canSend;
  }

  close(): void {
    this.#flush();
    this.#traveller.close();
  }

  #welcome(welcome: Welcome): void {
    checkWelcome(welcome);
    const { schema, id, type } = welcome;
    const { connection } = this.#traveller;
    const json = JSON.stringify(schema);
    const isNewSchema = json !== JSON.stringify(this.#serverSchema);
    const isNewPlayer = this.#id !== id;
    const objection = objectionTo(() => {
      // A client without the game sees all that the server has gained, but keeps the names that it has seen.
      const known = this.#given ?? (this.#serverSchema && this.#decoders.schema);
      const aligned = known ? alignSchema(schema, known) : schema;
      if (isNewSchema) this.#decoders = decodersOf(aligned, this.#given ?? aligned);
      const own = this.#decoders.types[type];
      checkCompatible(!own?.isHidden, `the player's type ${own?.name}`, "is new");
    });
    if (objection) {
      connection.end(objection);
      return;
    }
    this.#serverSchema = schema;
    this.#resumeKey = welcome.resume;
    this.characters = showCharacters(connection.characters, schema, this.#decoders);
    this.#profiles.restart();
    if (isNewPlayer || !welcome.resumed) this.#requests.fail("disconnected");
    if (isNewPlayer) this.#createPlayer(welcome);
    this.#view.use(this.#decoders, type);
    this.#pilot.welcomed(welcome, connection.helloMs);
    // After a deploy that goes back, an unconfirmed command may not fit any more.
    const misfit = (isNewPlayer || isNewSchema) && objectionTo(() => this.#useControls(type));
    if (misfit) connection.end(misfit);
    else if (this.url === this.#homeUrl)
      this.#versions.welcomed(welcome.version, this.#given !== null && json !== JSON.stringify(this.#given));
  }

  /** For the first welcome of a world, or one for a new character because the old one is gone. */
  #createPlayer({ id, type }: Welcome): void {
    const interpolating = this.#view?.interpolating ?? false;
    this.#id = id;
    this.forgetEntities();
    this.#view = new View(this.#decoders, id, type, this.entities, this.ground);
    this.#view.interpolating = interpolating;
    this.#pilot = new Pilot((index, recipe) => this.#movementOf(index, recipe), this.#view, this);
    this.#table = new CommandTable(this.#pilot.commands);
  }

  /** Gives `me` its methods. Those that the page has kept from before a deploy go on working. */
  #useControls(type: number): void {
    const table = this.#table;
    const description = this.#decoders.schema.types[type]!;
    const known = this.#given?.types.find(({ name }) => name === description.name) ?? description;
    table.use(description, known);
    const request = (name: string, payload: unknown): Promise<Plain> => {
      const isOpen = this.status !== "closed" && table === this.#table;
      const answer = this.#requests.make(isOpen ? table : null, name, payload, this.#platform.now());
      this.#flush();
      return answer;
    };
    Object.assign(this.me, {
      input: fieldsOfVariant(known.input).map(([name]) => name),
      payloads: { actions: known.actions, events: known.events },
      move: (intent: unknown) => this.#command(() => table.move(intent)),
      press: (button: string) => this.#command(() => table.press(button)),
      predicted: (field: string) => this.#pilot.predicted(field),
      actions: Object.fromEntries(
        known.actions.map(([name]) => [name, (payload: unknown) => this.#command(() => table.act(name, payload))]),
      ),
      requests: Object.fromEntries(
        known.requests.map(([name]) => [name, (payload: unknown) => request(name, payload)]),
      ),
    });
  }

  /** The server gives the options of a built-in movement. Any other movement is the page's own code. */
  #movementOf(type: number, recipe?: Recipe): Movement | null {
    if (!this.#predicts) return null;
    const { name, fields } = this.#decoders.schema.types[type]!;
    if (!recipe) return this.#game?.catalog.byName.get(name)?.movement ?? null;
    const speedScale =
      recipe.speedScale && alignedName(this.#serverSchema!.types[type]!.fields, fields, recipe.speedScale);
    return movementOf({ ...recipe, speedScale });
  }

  #renewDatagrams(): void {
    const { connection, url } = this.#traveller;
    this.#datagrams?.close();
    if (connection.ended) return;
    this.#datagrams = new Datagrams(this.#platform, {
      url,
      view: this.#view,
      offer: (udp) => connection.ask({ udp }),
      heard: (tick) => this.#pilot.clock.heard(tick, this.#platform.now()),
    });
  }

  #command(queue: () => void): void {
    if (this.status === "closed") return;
    queue();
    this.#flush();
  }

  #flush(): void {
    if (this.status !== "connected") return;
    const { connection } = this.#traveller;
    this.#pilot.flush(connection, this.#datagrams, this.#frames.size > 0, this.#platform.now());
    const profiles = connection.hasRoom && this.#profiles.nextQuestion();
    if (profiles) connection.ask({ profiles });
  }

  #control({ profiles, door, udp, refused, step, barrier }: ControlMessage): void {
    const mismatched = step && this.#stepCheck?.check(step, this.#decoders.types[step.type]?.name);
    if (mismatched) this.#stopPredicting(mismatched);
    if (barrier) this.#pilot.collider.addBarrier(barrier);
    if (udp !== undefined) this.#datagrams?.answer(udp);
    if (refused) {
      const { action, retrySeconds, number } = refused;
      this.#refusals.call({ action, retrySeconds, payload: this.#pilot.commands.payloadOf(number) });
    }
    if (profiles) this.#profiles.take(profiles);
    if (door) void this.#traveller.goThrough(door);
  }

  #stopPredicting(type: string): void {
    this.#predicts = false;
    this.#pilot.stopPredicting(this.#traveller.connection);
    if (this.#mismatches.size === 0) console.warn(`the movement of ${type} differs from the server's: reload`);
    this.#mismatches.call(type);
  }

  #frame(bytes: Uint8Array): void {
    this.stats.bytesReceived += bytes.length;
    this.stats.framesReceived++;
    this.#datagrams?.frame();
    const news = this.#view.apply(bytes);
    checkFrame(this.#view, news);
    const announceWatched = this.watchedItems.read(news, this.#decoders.types);
    this.#traveller.connection.advance(news.cursors);
    const pilot = this.#pilot;
    if (news.ack) this.#datagrams?.confirm(news.ack.number);
    pilot.heard(news, this.#platform.now());
    this.stats.roundTripMs = pilot.clock.roundTripMs;
    this.stats.delayMs = pilot.clock.delayMs;
    this.stats.correctionMetres = pilot.correctionMetres;
    if (this.#stepCheck?.wantsReports(pilot.correctionMetres, this.#platform.now()))
      this.#traveller.connection.ask({ reportSteps: true });
    for (const answer of news.answers) this.#requests.take(answer, this.#table);
    this.announce(news, announceWatched);
    if (this.status === "reconnecting") this.#setStatus("connected");
    if (news.zones?.map) this.#versions.entered(this.space.name, news.zones.map);
    this.#frames.call(news.tick);
    this.#flush();
  }

  #checkStall(): void {
    const stalled = this.status === "connected" && this.#traveller.connection.isStalled;
    if (stalled === this.stalled) return;
    this.stalled = stalled;
    this.#stalls.call(stalled);
  }

  #setStatus(status: Status, reason?: CloseReason): void {
    if (status !== "connected") this.#datagrams?.close();
    if (status === this.status) return;
    this.status = status;
    this.#checkStall();
    this.#statuses.call(status, reason);
  }
}
