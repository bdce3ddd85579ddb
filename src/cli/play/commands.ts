import { messageOf, quote } from "../../base/errors.ts";
import type { Descriptor } from "../../schema/field.ts";
import { type Cell, compass, type Direction, OFFSETS } from "../../space/rooms/compass.ts";
import { describeBag, listPlayers } from "./describe.ts";
import type { Narrator } from "./narrator.ts";
import type { PlayerClient } from "./player-client.ts";
import type { Screen } from "./screen.ts";
import { walk } from "./walk.ts";

/** The longest waits, from when the server has run an action, for what usually follows from it. */
const EFFECT_MS = 5000;
const FOLLOW_UP_MS = 1000;

const SHORT_FORMS = new Map([
  ...Object.entries({ north: "n", northeast: "ne", east: "e", southeast: "se", u: "up", d: "down" }),
  ...Object.entries({ south: "s", southwest: "sw", west: "w", northwest: "nw" }),
  ...Object.entries({ l: "look", get: "take", i: "bag", inventory: "bag", "?": "help", exit: "quit", q: "quit" }),
]);

const HELP = [
  "look (l)             the map, and what is in this room",
  "n ne e se s sw w nw  go that way; north is at the top",
  "up (u), down (d)     where the exits list them",
  "take, drop           pick something up, put something down",
  "bag (i)              what you carry",
  "say TEXT             speak to those near you",
  "who                  the players in view",
  "help, quit",
];

/** Carries out what the player types. */
export class CommandRunner {
  readonly #playerClient: PlayerClient;
  readonly #screen: Screen;
  readonly #narrator: Narrator;

  constructor(playerClient: PlayerClient, screen: Screen, narrator: Narrator) {
    this.#playerClient = playerClient;
    this.#screen = screen;
    this.#narrator = narrator;
  }

  /** Resolves once the command has taken effect, with whether to go on playing. */
  async run(line: string): Promise<boolean> {
    const [, word = "", rest = ""] = /^(?:go\s+)?(\S+)\s*(.*)$/is.exec(line.trim()) ?? [];
    const verb = SHORT_FORMS.get(word.toLowerCase()) ?? word.toLowerCase();
    const direction = compass.find((way) => way === verb);
    const { client } = this.#playerClient;
    const screen = this.#screen;
    if (verb === "quit") return false;
    if (direction) await this.#go(direction);
    else if (verb === "take" || verb === "drop" || verb === "say") await this.#do(verb, rest);
    else if (verb === "look") this.#narrator.look();
    else if (verb === "bag") screen.tell(describeBag(client.me.state.bag));
    else if (verb === "who") screen.print(["Players in view:"], ...listPlayers(client).map((who) => ["  ", who]));
    else if (verb === "help") screen.print(...HELP.map((text) => [text]));
    else if (verb) screen.tell(`There is no command ${quote(word)}. Try "help".`);
    return true;
  }

  async #go(direction: Direction): Promise<void> {
    const [playerClient, narrator] = [this.#playerClient, this.#narrator];
    const { client } = playerClient;
    const { room, space } = client;
    const { texts } = narrator;
    const open = room?.exits.includes(direction) === true;
    const moved = (): boolean => client.room !== room;
    const told = (): boolean => narrator.texts > texts;
    if (this.#fieldsOf("step")) {
      // A direction that looks shut is tried anyway: the game may have its own use for it, or its own message.
      if (!(await this.#send("step", direction))) return;
      await playerClient.until(() => moved() || (!open && told()), open ? EFFECT_MS : FOLLOW_UP_MS);
    } else if (room && open && OFFSETS[direction].z === 0 && ["x", "y"].every((to) => client.me.input.includes(to))) {
      await walk(playerClient, room, direction);
    }
    if (moved()) {
      // The entities of an adjacent room were in view already, so there is no need to wait for them.
      if (client.space !== space || !room || !client.room || distance(room, client.room) > 1) await narrator.settle();
      narrator.look();
    } else if (!told() && client.status !== "closed") {
      this.#screen.tell("You cannot go that way.");
    }
  }

  async #do(action: string, words: string): Promise<void> {
    const [playerClient, narrator] = [this.#playerClient, this.#narrator];
    const { texts, changes } = narrator;
    const changed = (): boolean => narrator.changes > changes;
    const told = (): boolean => narrator.texts > texts;
    if (!(await this.#send(action, words))) return;
    if (!told() && !changed()) {
      await playerClient.until(() => changed() || told(), action === "say" ? FOLLOW_UP_MS : EFFECT_MS);
      // A late text may be somebody else's talk, with the answer still on its way.
      if (told() && action !== "say") await playerClient.until(changed, FOLLOW_UP_MS);
    }
    if (action === "say" || playerClient.client.status === "closed") return;
    if (changed()) await narrator.settle();
    if (!told()) this.#screen.tell(changed() ? "Done." : "Nothing happens.");
  }

  /** The words go into the action's one field, if it has one. Gives whether the action was sent. */
  async #send(action: string, words: string): Promise<boolean> {
    const fields = this.#fieldsOf(action);
    if (words && fields?.length === 0) this.#screen.tell(`(This world chooses what you ${action}.)`);
    try {
      await this.#playerClient.act(action, payloadOf(action, fields, words));
      return true;
    } catch (error) {
      this.#screen.tell(messageOf(error));
      return false;
    }
  }

  #fieldsOf(action: string): Fields | null {
    const payload = this.#playerClient.client.me.payloads.actions.find(([name]) => name === action)?.[1];
    return payload?.kind === "record" ? payload.fields : null;
  }
}

type Fields = readonly (readonly [string, Descriptor])[];

/** Throws what to tell the player if the words do not fit. */
function payloadOf(action: string, fields: Fields | null, words: string): Record<string, string> {
  if (!fields || fields.length > 1) throw new Error(`You cannot ${action} in this world.`);
  const [name, field] = fields[0] ?? [];
  if (!name) return {};
  if (!words) throw new Error(`What do you want to ${action}?`);
  if (field?.kind === "string" && words.length > field.max) {
    throw new Error(`That is too long: ${field.max} characters at most.`);
  }
  return { [name]: words };
}

function distance(from: Cell, to: Cell): number {
  return from.z === to.z ? Math.max(Math.abs(from.x - to.x), Math.abs(from.y - to.y)) : Infinity;
}
