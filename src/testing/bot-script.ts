import { InputError, quote } from "../base/errors.ts";
import { pick, type Random } from "../base/random.ts";
import { checkSync } from "../base/sync.ts";
import type { Client, Entity } from "../client/types.ts";
import type { Bot } from "../game/bots.ts";
import { type Catalog, clientRequestsOf, typeNamed } from "../game/catalog.ts";
import type { World } from "../game/setup.ts";
import { randomValue } from "./simulator/payloads.ts";

/** The least and the most time between two turns of a bot. */
export const TURN_MS = [20, 500] as const;

const RANDOM_BOT: Pick<Bot, "start"> = { start: (_, { actRandomly }) => actRandomly };

/** A client's own entity, for code that knows the game only by its catalog. */
export interface UntypedPlayer extends Pick<Entity, "id" | "type"> {
  move(input: unknown): void;
  readonly actions: Record<string, (payload: unknown) => void>;
  readonly requests: Record<string, (payload: unknown) => Promise<Record<string, unknown>>>;
}

/** How the bot of one number plays. The numbers take turns at the world's bots, and act at random if it has none. */
export class BotScript {
  /** Its key in the world's `bots`. */
  readonly name: string;
  readonly #bot: Pick<Bot, "start">;
  readonly #catalog: Catalog;
  readonly #number: number;
  readonly #random: Random;

  constructor({ game, options }: World, number: number, random: Random) {
    const bots = Object.entries(options.bots ?? {});
    [this.name, this.#bot] = bots[(number - 1) % bots.length] ?? ["random", RANDOM_BOT];
    this.#catalog = game.catalog;
    this.#number = number;
    this.#random = random;
  }

  /** For each login. Returns the function that plays one turn. Both throw whatever the world's bot throws. */
  start(client: Client): () => void {
    const context = { number: this.#number, random: this.#random, actRandomly: () => this.actRandomly(client) };
    const turn = checkSync(this.#bot.start(client, context));
    if (typeof turn !== "function") {
      throw new InputError(`it must return the function that plays one turn, not ${quote(turn)}`);
    }
    return () => {
      client.update();
      checkSync(turn());
    };
  }

  actRandomly(client: Client): void {
    const random = this.#random;
    const me: UntypedPlayer = client.me as never;
    const type = typeNamed(this.#catalog, me.type);
    const { input, actions } = type;
    const ids = [...client.entities.keys()];
    if (random() < 0.3) me.move(randomValue(input.descriptor, random, ids));
    do {
      const action = pick(random, [...actions.values(), ...clientRequestsOf(type)]);
      if (!action) continue;
      const payload = randomValue(action.codec.descriptor, random, ids);
      if (actions.has(action.name)) me.actions[action.name]!(payload);
      // A random request may well be refused.
      else me.requests[action.name]!(payload).catch(() => {});
    } while (random() < 0.2);
  }
}
