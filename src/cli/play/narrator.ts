import type { Client, Entity, RoomDetails } from "../../client/types.ts";
import type { Notice } from "../../game/environment.ts";
import { listThings, nameOf, othersInRoom } from "./describe.ts";
import { drawMap } from "./map.ts";
import type { PlayerClient } from "./player-client.ts";
import type { Screen } from "./screen.ts";

/** Rooms wake, and a view is refreshed, over a few ticks. */
const QUIET_MS = 300;
const LONGEST_SETTLING_MS = 1500;

/** Tells the player where they are and what happens there. */
export class Narrator {
  /** How many texts the game has sent, and how often the player's own state has changed. */
  texts = 0;
  changes = 0;
  readonly #playerClient: PlayerClient;
  readonly #client: Client;
  readonly #screen: Screen;
  #described: RoomDetails | null | undefined;
  #companions = new Map<string, Entity>();
  #lastAppearanceMs = 0;

  constructor(playerClient: PlayerClient, screen: Screen) {
    const { client } = playerClient;
    this.#playerClient = playerClient;
    this.#client = client;
    this.#screen = screen;
    for (const [name] of client.me.payloads.events) client.onEvent(name, ({ text }) => this.#pass(text));
    client.onNotice((notice) => this.#pass(this.#textOf(notice)));
    client.onChange("*", ({ id }) => {
      if (id === client.me.id) this.changes++;
    });
    client.each("*", () => {
      this.#lastAppearanceMs = performance.now();
    });
    client.onFrame(() => this.#reportComingsAndGoings());
    client.onRefusal(({ action, retrySeconds }) =>
      screen.tell(`Too fast: ${action} was not done. Try again in ${Math.ceil(retrySeconds)} s.`),
    );
    client.onStall((stalled) => stalled && screen.tell("The server is not answering. Waiting…"));
    client.onStatus((status) => {
      if (status === "reconnecting") screen.tell("The connection broke. Trying again…");
      if (status === "connected") screen.tell("Connected again.");
    });
  }

  /** Whether the player is somewhere else than they were last told. */
  get behind(): boolean {
    return this.#described !== this.#client.room;
  }

  /** Waits until things have stopped coming into view. */
  async settle(): Promise<void> {
    this.#lastAppearanceMs = performance.now();
    await this.#playerClient.until(() => performance.now() - this.#lastAppearanceMs > QUIET_MS, LONGEST_SETTLING_MS);
  }

  look(): void {
    const { room, space } = this.#client;
    const screen = this.#screen;
    this.#described = room;
    this.#companions = this.#playersHere();
    if (!room) {
      screen.tell(`You are in ${space.name}, which has no rooms. Open the world in a browser to see it.`);
      return;
    }
    const level = room.z === 0 ? "" : `, level ${room.z}`;
    const title = { text: `${space.name}: ${room.biome.name}`, bold: true };
    screen.print([], ...drawMap(this.#client, room), [], [title, ` (${room.x}, ${room.y}${level})`]);
    for (const paragraph of room.description.split("\n").filter(Boolean)) screen.tell(paragraph);
    const things = othersInRoom(this.#client).filter(({ player }) => !player);
    if (things.length > 0) screen.tell(`You see: ${listThings(things)}.`);
    if (this.#companions.size > 0)
      screen.tell(`With you: ${Array.from(this.#companions.values(), nameOf).join(", ")}.`);
    screen.tell(`Exits: ${room.exits.join(" ") || "none"}`);
  }

  #pass(text: unknown): void {
    if (typeof text !== "string") return;
    this.texts++;
    this.#screen.tell(text);
  }

  #textOf({ player, properties }: Notice): unknown {
    if (player !== this.#client.me.id) return null;
    return properties.regionAction === "onLeave"
      ? properties.leaveMessage
      : (properties.enterMessage ?? properties.message);
  }

  #playersHere(): Map<string, Entity> {
    const players = othersInRoom(this.#client).filter(({ player }) => player);
    return new Map(players.map((player) => [player.id, player]));
  }

  #reportComingsAndGoings(): void {
    if (this.behind) return;
    const [before, now] = [this.#companions, this.#playersHere()];
    this.#companions = now;
    for (const [id, player] of before) if (!now.has(id)) this.#screen.tell(`${nameOf(player)} leaves.`);
    for (const [id, player] of now) if (!before.has(id)) this.#screen.tell(`${nameOf(player)} arrives.`);
  }
}
