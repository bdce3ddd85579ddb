import { InputError, quote } from "../base/errors.ts";
import { buttonsOf } from "../game/catalog.ts";
import type { Character } from "../game/characters.ts";
import type { Game } from "../game/game.ts";
import type { Profile } from "../game/profiles.ts";
import type { ActionRefusal, ControlMessage } from "../protocol/wire/constants.ts";
import { describeGame, type Schema, type Welcome } from "../protocol/wire/welcome.ts";
import type { Codec, Plain } from "../schema/field.ts";
import { fieldFrom } from "../schema/t.ts";
import type { Movement } from "../space/movement/movement.ts";
import type { Scene } from "../space/scene.ts";
import { checkFrame, checkWelcome } from "./checks.ts";
import type { Platform } from "./connection/socket.ts";
import { Traveller } from "./connection/traveller.ts";
import { Knowledge } from "./knowledge.ts";
import { Listeners } from "./listeners.ts";
import { Pilot } from "./pilot.ts";
import { Profiles } from "./profiles.ts";
import { type KnownRequest, PendingRequests, requestsOf } from "./requests.ts";
import { fetchScene } from "./scene.ts";
import { StepCheck } from "./step-check.ts";
import type { Client, CloseReason, ConnectOptions, Status, Transport } from "./types.ts";
import { Datagrams } from "./udp/datagrams.ts";
import { type ClientEntity, codecsOf, View } from "./view.ts";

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

function objectionTo(schema: Schema, known: Schema | null): CloseReason | null {
  if (!known || JSON.stringify(known) === JSON.stringify(schema)) return null;
  return { code: "wrong_game", message: "the server runs another game, or another version of it: reload" };
}

/** `Client`, without the game's types. */
export class LiveClient extends Knowledge {
  status: Status = "reconnecting";
  readonly stats = { bytesReceived: 0, framesReceived: 0, roundTripMs: 0, delayMs: 0, correctionMetres: 0 };
  readonly #platform: Platform;
  readonly #traveller: Traveller;
  readonly #profiles = new Profiles();
  readonly #requests = new PendingRequests();
  readonly #stops: ((() => void) | undefined)[];
  readonly #statuses = new Listeners<[Status, CloseReason?]>();
  readonly #frames = new Listeners<[number]>();
  readonly #worlds = new Listeners<[string]>();
  readonly #failedDoors = new Listeners<[string, CloseReason]>();
  #datagrams: Datagrams | null = null;
  readonly #refusals = new Listeners<[ActionRefusal]>();
  readonly #mismatches = new Listeners<[string]>();
  readonly #stepCheck: StepCheck | null;
  /** The movement of each type, or false if the client is not to predict. */
  #movementOf: (type: number) => Movement | null | false;
  /** That of the game that was given, or else of the world that the player is in. */
  #schema: Schema | null;
  /** Null while the player's world has yet to welcome it. */
  #id: string | null = null;
  #resumeKey = "";
  readonly #homeUrl: string;
  #view!: View;
  #pilot!: Pilot;

  constructor(game: Game | null, urls: readonly string[], options: ConnectOptions, platform: Platform) {
    super();
    const given = game && describeGame(game.catalog);
    this.#movementOf = (type) => options.predict !== false && (game?.catalog.types[type]?.movement ?? null);
    this.#schema = given;
    this.#stepCheck = game && new StepCheck(game.catalog);
    this.#platform = platform;
    this.#traveller = new Traveller(urls, options, platform, {
      welcome: (welcome) => {
        this.#welcome(welcome);
        if (options.transport === "udp") this.#renewDatagrams();
      },
      control: (control) => this.#control(control),
      frame: (bytes) => this.#frame(bytes),
      broken: (reason) => this.#setStatus("reconnecting", reason),
      closed: (reason) => {
        for (const stop of this.#stops) stop?.();
        this.releaseEarlyEvents();
        this.#requests.fail("disconnected");
        this.#setStatus("closed", reason);
      },
      objection: (schema) => objectionTo(schema, given),
      leaving: () => {
        [this.#schema, this.#id] = [given, null];
        this.#profiles.forget();
      },
      arrived: () => this.#worlds.call(this.url),
      stayed: (url, reason) => this.#failedDoors.call(url, reason),
    });
    this.#homeUrl = this.url;
    const stopPolling = platform.every(POLL_MS, () => {
      this.#traveller.poll();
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

  get characters(): readonly Character[] {
    return this.#traveller.connection.characters;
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

  close(): void {
    this.#flush();
    this.#traveller.close();
  }

  #welcome(welcome: Welcome): void {
    checkWelcome(welcome);
    const { schema, id } = welcome;
    const objection = objectionTo(schema, this.#schema);
    if (objection) {
      this.#traveller.connection.end(objection);
      return;
    }
    this.#schema = schema;
    this.#resumeKey = welcome.resume;
    this.#profiles.restart();
    if (this.#id !== id || !welcome.resumed) this.#requests.fail("disconnected");
    if (this.#id !== id) this.#createPlayer(welcome);
    this.#pilot.welcomed(welcome, this.#traveller.connection.helloMs);
  }

  /** For the first welcome of a world, or one for a new character because the old one is gone. */
  #createPlayer(welcome: Welcome): void {
    const { schema, id, type } = welcome;
    const interpolating = this.#view?.interpolating ?? false;
    this.#id = id;
    this.forgetEntities();
    this.#view = new View(schema, id, type, this.entities, this.ground);
    this.#view.interpolating = interpolating;
    this.#pilot = new Pilot(welcome, this.#movementOf, this.#view, this);
    const { commands } = this.#pilot;
    const description = schema.types[type]!;
    const input = fieldFrom(description.input).codec as Codec<Plain>;
    const actions = codecsOf(description.actions).map(({ name, codec }, index) => [
      name,
      (payload: unknown) => this.#command(() => commands.act(index, codec as Codec<Plain>, payload)),
    ]);
    const request = (known: KnownRequest, payload: unknown): Promise<Plain> => {
      const isOpen = this.status !== "closed" && commands === this.#pilot.commands;
      const answer = this.#requests.make(isOpen ? commands : null, known, payload, this.#platform.now());
      this.#flush();
      return answer;
    };
    Object.assign(this.me, {
      input: Object.keys(input.initial()),
      payloads: { actions: description.actions, events: description.events },
      move: (intent: unknown) => this.#command(() => commands.move(input, intent)),
      press: (button: string) => {
        const index = buttonsOf({ input }).indexOf(button);
        if (index < 0) throw new InputError(`the input has no boolean ${quote(button)}`);
        this.#command(() => commands.press(actions.length + description.requests.length + index, button));
      },
      predicted: (field: string) => this.#pilot.predicted(field),
      actions: Object.fromEntries(actions),
      requests: Object.fromEntries(
        requestsOf(description).map((each) => [each.name, (payload: unknown) => request(each, payload)]),
      ),
    });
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
    const mismatched = step && this.#stepCheck?.check(step);
    if (mismatched) this.#stopPredicting(mismatched);
    if (barrier) this.#pilot.collider.addBarrier(barrier);
    if (udp !== undefined) this.#datagrams?.answer(udp);
    if (refused) this.#refusals.call(refused);
    if (profiles) this.#profiles.take(profiles);
    if (door) void this.#traveller.goThrough(door);
  }

  #stopPredicting(type: string): void {
    this.#movementOf = () => false;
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
    const announceWatched = this.watchedItems.read(news, this.#schema!);
    this.#traveller.connection.advance(news.cursors);
    const pilot = this.#pilot;
    if (news.ack) this.#datagrams?.confirm(news.ack.number);
    pilot.heard(news, this.#platform.now());
    this.stats.roundTripMs = pilot.clock.roundTripMs;
    this.stats.delayMs = pilot.clock.delayMs;
    this.stats.correctionMetres = pilot.correctionMetres;
    if (this.#stepCheck?.wantsReports(pilot.correctionMetres, this.#platform.now()))
      this.#traveller.connection.ask({ reportSteps: true });
    for (const answer of news.answers) this.#requests.take(answer);
    this.announce(news, announceWatched);
    if (this.status === "reconnecting") this.#setStatus("connected");
    this.#frames.call(news.tick);
    this.#flush();
  }

  #setStatus(status: Status, reason?: CloseReason): void {
    if (status !== "connected") this.#datagrams?.close();
    if (status === this.status) return;
    this.status = status;
    this.#statuses.call(status, reason);
  }
}
