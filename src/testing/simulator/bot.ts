import { messageOf } from "../../base/errors.ts";
import { between } from "../../base/random.ts";
import type { Client, CloseReason, Entity, Status, Transport } from "../../client/types.ts";
import { type EntityType, typeNamed } from "../../game/catalog.ts";
import type { Welcome } from "../../protocol/wire/welcome.ts";
import { RequestAudit } from "../audits/requests.ts";
import { BotScript, TURN_MS, type UntypedPlayer } from "../bot-script.ts";
import type { Cluster } from "./cluster.ts";
import { VoiceBot } from "./voice-bot.ts";
import type { SimulatedWebSocket } from "./websocket.ts";

const LOGOUT_CHANCE = 0.01;
const STALL_CHANCE = 0.05;
const SIGNAL_CHANCE = 0.1;
const VOICE_TOGGLE_CHANCE = 0.02;

/** One user, who plays by a script, logs out and comes back. It reports what no client should ever see. */
export class SimulatedBot {
  /** Null between logins. */
  client: Client | null = null;
  /** That of `client`, if some space has voice. */
  voice: VoiceBot | null = null;
  /** How many actions the bot has sent since its session began. */
  actionsSent = 0;
  /** Why its last login failed, if it did. */
  refusal: string | null = null;
  onFrame: (bytes: Uint8Array, viewer: string) => void = () => {};
  readonly requests = new RequestAudit();
  readonly #cluster: Cluster;
  readonly #name: string;
  readonly #transport: Transport;
  /** Whether it changes its character at each login. */
  readonly #hasTwoCharacters: boolean;
  readonly #script: BotScript;
  /** The players whose actions are being counted. */
  readonly #counted = new WeakSet<UntypedPlayer>();
  readonly #kept = new Map<string, string>();
  /** Connections that may end without a guarantee being broken. */
  readonly #brokenOnPurpose = new WeakSet<SimulatedWebSocket>();
  #lines: SimulatedWebSocket[] = [];
  /** Plays one turn with the present client. */
  #turn: () => void = () => {};
  #logins = 0;
  #resting = false;

  constructor(cluster: Cluster, number: number, transport: Transport, hasTwoCharacters = false) {
    this.#hasTwoCharacters = hasTwoCharacters;
    this.#transport = transport;
    this.#cluster = cluster;
    this.#name = `bot-${number}`;
    this.#script = new BotScript(cluster.rules.world, number, cluster.random);
    this.#logIn();
    this.#play();
  }

  /** From now on the bot does nothing but stay logged in. */
  rest(): void {
    this.#resting = true;
  }

  /** For a bot that rests. */
  actOnce(): void {
    this.#resting = false;
    if (this.client) this.#script.actRandomly(this.client);
    this.#resting = true;
  }

  breakConnection(): void {
    const line = this.#lines.at(-1);
    if (!line || !this.client) return;
    this.#note("connection broken");
    this.#brokenOnPurpose.add(line);
    line.cut();
  }

  /** Logs in again while the first client is still connected. */
  logInTwice(): void {
    if (this.client?.status !== "connected") return;
    this.#note("logs in a second time");
    this.#logIn();
  }

  #logIn(): void {
    const login = ++this.#logins;
    const current = (): boolean => login === this.#logins;
    const storage = {
      getItem: (key: string) => this.#kept.get(key) ?? null,
      setItem: (key: string, value: string) => void this.#kept.set(key, value),
    };
    let viewer = "";
    const character = this.#hasTwoCharacters ? `${this.#name}/${login % 2}` : undefined;
    const { joined, lines } = this.#cluster.call(
      { name: this.#name, token: this.#name, character, storage, transport: this.#transport, atDoor: () => false },
      (data) => {
        this.#cluster.journal.addToHash(data);
        if (typeof data !== "string") return this.onFrame(data, viewer);
        const { id, resumed }: Partial<Welcome> = JSON.parse(data);
        if (id === undefined) return;
        viewer = id;
        this.#cluster.journal.note(id, `${this.#name} is welcomed to ${resumed ? "its session" : "a new session"}`);
        if (current() && !resumed) this.actionsSent = 0;
      },
    );
    this.client = null;
    this.#lines = lines;
    joined.then(
      (client) => {
        this.client = client;
        this.refusal = null;
        const hasVoice = [...this.#cluster.rules.atlas.spaces.values()].some(({ voice }) => voice);
        this.voice = hasVoice ? new VoiceBot(this.#cluster, client) : null;
        client.each("*", (entity) => this.#checkFields(client, entity));
        client.onChange("*", (entity) => this.#checkFields(client, entity));
        client.onStatus((status, reason) => current() && this.#statusChanged(status, reason));
        client.onMovementMismatch((type) => this.#movementDiffers(type));
        this.#countActions(client);
        this.#turn = () => {};
        this.#runScript(() => {
          this.#turn = this.#script.start(client);
        });
      },
      (error) => {
        this.refusal = messageOf(error);
        this.#comeBack();
      },
    );
  }

  #comeBack(): void {
    this.client = null;
    this.#cluster.timeline.after(this.#cluster.random() ** 2 * 3000, () => this.#logIn());
  }

  #statusChanged(status: Status, reason: CloseReason | undefined): void {
    this.#note(`client ${status}${reason ? `: ${reason.code}, ${reason.message}` : ""}`);
    // The player is another object if its character has been replaced.
    this.#countActions(this.client!);
    if (status === "connected") return;
    // After these two codes, the client may have opened its next line already.
    const hasMovedOn =
      reason?.code === "redirected" ||
      (reason?.code === "restarting" && this.#lines.at(-1)!.gateway.draining === false);
    const line = this.#lines.at(hasMovedOn ? -2 : -1) ?? this.#lines[0]!;
    const excused =
      status === "closed"
        ? ["left", "despawned", "kicked"].includes(reason?.code ?? "")
        : this.#brokenOnPurpose.has(line) || !line.gateway.alive || line.gateway.draining;
    const { id } = this.#me;
    if (!excused) this.#cluster.journal.violate("G7", `${id} was disconnected: ${reason?.message}`, id);
    if (status === "closed") this.#comeBack();
  }

  #movementDiffers(type: string): void {
    // The game is frozen while the bots rest, so a step that the server took just before has another result now.
    if (this.#resting) return;
    const message = `${type}.movement gave a client another result than the server. A step must depend only on its arguments`;
    this.#cluster.journal.violate("error", message, `${type}.movement`);
  }

  #checkFields(client: Client, { id, type, state }: Entity): void {
    const { fields, publicCount, ownCount } = this.#typeNamed(type);
    const { id: viewer } = client.me as Entity;
    const hidden = fields.slice(id === viewer ? ownCount : publicCount).find(({ name }) => name in state);
    if (hidden)
      this.#cluster.journal.violate("G9", `the client of ${viewer} holds ${hidden.name} of ${id}`, id, viewer);
  }

  #play(): void {
    const { random, timeline } = this.#cluster;
    if (this.#resting) return;
    timeline.after(between(random, ...TURN_MS), () => this.#play());
    const { client } = this;
    if (!client) return;
    this.#runScript(this.#turn);
    if (client.transport === "udp" && random() < STALL_CHANCE) this.#lines.at(-1)!.stall(random() * 1500);
    if (this.voice && random() < SIGNAL_CHANCE) this.voice.signalEverybody();
    this.voice?.channel.setJoined(random() >= VOICE_TOGGLE_CHANCE);
    if (random() < LOGOUT_CHANCE) client.close();
  }

  #runScript(run: () => void): void {
    const { id } = this.#me;
    try {
      run();
    } catch (error) {
      const where = `bots.${this.#script.name}`;
      const message = `${where} failed: ${messageOf(error)}`;
      this.#cluster.journal.violateWithStack("error", message, (error as Error | null)?.stack, [where, id]);
    }
  }

  /** A script may also act in a listener. That must not go on while the bot rests, or after it has logged in again. */
  #countActions(client: Client): void {
    const me = this.#me;
    if (this.#counted.has(me)) return;
    this.#counted.add(me);
    for (const [name, send] of Object.entries(me.actions)) {
      me.actions[name] = (payload) => {
        if (this.#resting || this.client !== client) return;
        send(payload);
        this.actionsSent++;
      };
    }
    const isActive = (): boolean => !this.#resting && this.client === client;
    this.requests.follow(me, this.#typeNamed(me.type), isActive, () => this.actionsSent++);
  }

  get #me(): UntypedPlayer {
    return this.client!.me as never;
  }

  #typeNamed(name: string): EntityType {
    return typeNamed(this.#cluster.rules.catalog, name);
  }

  #note(text: string): void {
    this.#cluster.journal.note(this.#me.id, text);
  }
}
