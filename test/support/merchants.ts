import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { pick } from "../../src/base/random.ts";
import { type Client, type ConnectOptions, connect } from "../../src/client/index.ts";
import { type Finished, runCli, startServer, type TestServer } from "./cli.ts";
import { gameOf, SIDE, STARTING_GOLD, type Version } from "./deploy-world.ts";
import { scratchFolder } from "./scratch.ts";

export const PATIENT = { timeout: 40_000, interval: 50 };
export const ADMIN = { env: { MARCHLAND_ADMIN_TOKEN: "a-token-for-the-tests" } };
const SOURCE = fileURLToPath(new URL("deploy-world.ts", import.meta.url));
/** Every client is a page that was built for the first version. */
const game = gameOf({ handlers: 1 });

/** Writes a world module, in a new folder unless `file` is given. */
export function writeVersion(version: Version, file = join(scratchFolder(), "world.ts")): string {
  const source = `import { worldOf } from ${JSON.stringify(SOURCE)};\nexport default worldOf(${JSON.stringify(version)});\n`;
  writeFileSync(file, source);
  return file;
}

export async function serveVersion(file: string, ...flags: string[]): Promise<TestServer> {
  const server = await startServer([file, ...flags], ADMIN);
  onTestFinished(async () => void (await server.stop("SIGKILL")));
  return server;
}

export function reload({ url }: Pick<TestServer, "url">, ...flags: string[]): Promise<Finished> {
  return runCli(["reload", url, ...flags], ADMIN);
}

interface Merchant {
  readonly client: Client<typeof game>;
  readonly heard: { readonly paid: number[]; readonly shouted: number[]; receipts: number };
  turns: number;
}

/** Real clients that walk about and pay each other. The first of them also shouts each turn to the whole world. */
export class Market {
  readonly merchants: Merchant[];
  #timer: NodeJS.Timeout | undefined;

  static async open(urls: readonly string[], count: number, options: ConnectOptions = {}): Promise<Market> {
    const clients = await Promise.all(
      Array.from({ length: count }, async (_, number) => {
        const client = await connect(game, number % 2 ? urls : urls.toReversed(), {
          ...options,
          token: String(number),
        });
        onTestFinished(() => client.close());
        return client;
      }),
    );
    return new Market(clients);
  }

  constructor(clients: readonly Client<typeof game>[]) {
    this.merchants = clients.map((client) => {
      const heard: Merchant["heard"] = { paid: [], shouted: [], receipts: 0 };
      client.onEvent("paid", ({ turn }) => heard.paid.push(turn));
      client.onEvent("shouted", ({ turn }) => heard.shouted.push(turn));
      client.onEvent("received", () => heard.receipts++);
      return { client, heard, turns: 0 };
    });
    // The first takes a turn in every tick. Of the others, twenty do.
    let round = 0;
    const groups = Math.ceil(clients.length / 20);
    this.#timer = setInterval(() => {
      round++;
      for (const [n, merchant] of this.merchants.entries())
        if (n === 0 || (n + round) % groups === 0) this.#play(merchant);
    }, 60);
    onTestFinished(() => clearInterval(this.#timer));
  }

  /** Until every merchant has taken a new turn, under these handlers. */
  async untilPlaying(handlers: number): Promise<void> {
    const turns = this.merchants.map((merchant) => merchant.turns);
    const isBehind = ({ client: { me } }: Merchant, n: number): boolean =>
      me.state.turns <= turns[n]! || me.state.version !== handlers;
    const behind = (): string[] => this.merchants.filter(isBehind).map(({ client }) => client.status);
    await expect.poll(behind, PATIENT).toEqual([]);
  }

  /** Stops, and checks that nobody was logged out, that each action and event came once, and that gold is exact. */
  async audit(): Promise<void> {
    clearInterval(this.#timer);
    const upTo = (last: number): string => String(Array.from({ length: last }, (_, n) => n + 1));
    const faults = (): string[] => {
      const found = this.merchants.flatMap(({ client: { me, status }, heard, turns }, n) => {
        const checks = {
          connected: status === "connected",
          session: me.state.logins === 1 && me.state.logouts === 0,
          actions: me.state.turns === turns,
          ownEvents: String(heard.paid) === upTo(turns),
          receipts: heard.receipts === me.state.receipts,
          worldEvents: String(heard.shouted) === upTo(this.merchants[0]!.turns),
        };
        return Object.entries(checks).flatMap(([name, holds]) => (holds ? [] : `${name} of ${n}`));
      });
      const surplus = this.merchants.reduce((sum, { client }) => sum + client.me.state.gold - STARTING_GOLD, 0);
      return [...(surplus === 0 ? [] : [`${surplus} gold`]), ...found];
    };
    await expect.poll(faults, { ...PATIENT, timeout: 15_000 }).toEqual([]);
  }

  #play(merchant: Merchant): void {
    const { me, status } = merchant.client;
    if (status === "closed") return;
    const payee = pick(Math.random, this.merchants)!;
    const turn = ++merchant.turns;
    // Towards a spot that changes every few seconds.
    const leg = Math.floor(performance.now() / 3000) + this.merchants.indexOf(merchant);
    const [x, y] = [((leg * 37) % SIDE) - me.latest.x, ((leg * 59) % SIDE) - me.latest.y];
    me.move({ x: Math.sign(x) * Math.SQRT1_2, y: Math.sign(y) * Math.SQRT1_2 });
    me.actions.pay({ turn, to: payee.client.me.id, gold: 1 + (turn % 5), aloud: merchant === this.merchants[0] });
  }
}
