import { between, pick } from "../../src/base/random.ts";
import { type Client, connect } from "../../src/client/index.ts";
import { game, SIDE, TICK_RATE } from "./traders-world.ts";

const TURN_MS = 500;

function somewhere(): { x: number; y: number } {
  return { x: between(Math.random, 0, SIDE), y: between(Math.random, 0, SIDE) };
}

/** A real client that walks from place to place, pays others at random, and notes what it suffers. */
export class Trader {
  readonly client: Client<typeof game>;
  paying = true;
  /** These three count from the last `forget`. */
  disconnects = 0;
  pauseMs = 0;
  rollbackMs = 0;
  /** When the last turn that has been answered was taken. */
  answeredMs = 0;
  readonly #unanswered: { turn: number; atMs: number }[] = [];
  #goal = somewhere();
  #turn = 0;
  #age = 0;
  #timer: NodeJS.Timeout | undefined;

  static async join(urls: readonly string[], number: number): Promise<Trader> {
    return new Trader(await connect(game, urls, { token: String(number) }));
  }

  constructor(client: Client<typeof game>) {
    this.client = client;
    client.onFrame(() => this.#observe());
    let connected = true;
    client.onStatus((status) => {
      if (connected && status !== "connected") this.disconnects += 1;
      connected = status === "connected";
    });
  }

  play(everyone: readonly Trader[], delayMs = Math.random() * TURN_MS): void {
    this.#timer = setTimeout(() => {
      this.#takeTurn(pick(Math.random, everyone)!);
      this.play(everyone, TURN_MS);
    }, delayMs);
  }

  forget(): void {
    this.disconnects = this.pauseMs = this.rollbackMs = 0;
  }

  leave(): void {
    clearTimeout(this.#timer);
    this.client.close();
  }

  #takeTurn(payee: Trader): void {
    const { me } = this.client;
    const [x, y] = [this.#goal.x - me.latest.x, this.#goal.y - me.latest.y];
    const distance = Math.hypot(x, y);
    if (distance < 8) this.#goal = somewhere();
    else me.move({ x: x / distance, y: y / distance });
    const to = this.paying && payee !== this ? payee.client.me.id : null;
    me.actions.pay({ turn: ++this.#turn, to, gold: 1 + (this.#turn % 5) });
    this.#unanswered.push({ turn: this.#turn, atMs: performance.now() });
  }

  #observe(): void {
    const { turn, age } = this.client.me.state;
    this.rollbackMs = Math.max(this.rollbackMs, ((this.#age - age) * 1000) / TICK_RATE);
    this.#age = age;
    while (this.#unanswered[0] && this.#unanswered[0].turn <= turn) {
      this.answeredMs = this.#unanswered.shift()!.atMs;
      this.pauseMs = Math.max(this.pauseMs, performance.now() - this.answeredMs);
    }
  }
}
