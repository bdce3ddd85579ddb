import { setTimeout as sleep } from "node:timers/promises";
import { InputError, messageOf } from "../base/errors.ts";
import { between } from "../base/random.ts";
import { startClient } from "../client/client.ts";
import { type Platform, platformWith } from "../client/connection/socket.ts";
import { callPeer, openSocket } from "../client/connection/socket-node.ts";
import type { Client, Transport } from "../client/types.ts";
import type { World } from "../game/setup.ts";
import { BotScript, TURN_MS } from "../testing/bot-script.ts";
import { isConfirmation, socketUrlOf } from "./sockets.ts";

const JOINING_AT_ONCE = 32;
const WANDER_MS = [200, 1500] as const;

export interface BotsFlags {
  readonly world?: string;
  readonly count: number;
  readonly seconds: number;
  readonly token: string;
  readonly transport: Transport;
  readonly json?: boolean;
}

/** A real client that wanders or plays one of the world's bots, and times the server's answers. */
class Bot {
  client: Client | undefined;
  disconnects = 0;
  /** What its script threw, which ends its play. */
  failure: InputError | undefined;
  readonly #world: World | null;
  readonly #number: number;
  #longestWaitMs = 0;
  #waitingSinceMs = Infinity;
  #turning: NodeJS.Timeout | undefined;

  constructor(world: World | null, number: number) {
    this.#world = world;
    this.#number = number;
  }

  async join(url: string, tokenPrefix: string, transport: Transport): Promise<void> {
    const [name, token] = [`bot-${this.#number}`, `${tokenPrefix}${this.#number}`];
    const platform = { ...this.#platform(), call: callPeer };
    const client = await startClient(
      this.#world?.game ?? null,
      [url],
      { name, token, transport, atDoor: () => false },
      platform,
    );
    this.client = client;
    let connected = true;
    client.onStatus((status, reason) => {
      if (connected && reason?.code !== "left") this.disconnects += 1;
      connected = status === "connected";
    });
    const has = (name: string): boolean => client.me.input.includes(name);
    if (this.#world) this.#play(client, new BotScript(this.#world, this.#number, Math.random));
    else if ((has("x") && has("y")) || (has("forward") && has("yaw") && has("pitch"))) this.#turn(client);
  }

  /**
   * Disconnects, and returns the longest wait for a move to be confirmed. A move that was never confirmed counts too.
   */
  leave(): number {
    this.#confirmed();
    clearTimeout(this.#turning);
    this.client?.close();
    return this.#longestWaitMs;
  }

  #play(client: Client, script: BotScript): void {
    let turn: (() => void) | undefined;
    const play = (): void => {
      if (client.status === "closed") return;
      try {
        turn ??= script.start(client);
        turn();
        this.#turning = setTimeout(play, between(Math.random, ...TURN_MS));
      } catch (error) {
        this.failure = new InputError(`bots.${script.name} failed: ${messageOf(error)}`, { cause: error });
      }
    };
    play();
  }

  #turn(client: Client): void {
    // Whole numbers fit an input of any signed type.
    const heading = (Math.floor(Math.random() * 8) * Math.PI) / 4;
    const [x, y] = [Math.round(Math.cos(heading)), Math.round(Math.sin(heading))];
    client.me.move(client.me.input.includes("x") ? { x, y } : { forward: 1, yaw: x, pitch: y });
    this.#turning = setTimeout(() => this.#turn(client), between(Math.random, ...WANDER_MS));
  }

  #confirmed(): void {
    this.#longestWaitMs = Math.max(this.#longestWaitMs, performance.now() - this.#waitingSinceMs);
    this.#waitingSinceMs = Infinity;
  }

  #platform(): Platform {
    return platformWith((url, events) => {
      const socket = openSocket(url, {
        ...events,
        message: (data) => {
          if (isConfirmation(data)) this.#confirmed();
          events.message(data);
        },
      });
      return {
        send: (data) => {
          if (typeof data !== "string") this.#waitingSinceMs = Math.min(this.#waitingSinceMs, performance.now());
          socket.send(data);
        },
        close: (code) => socket.close(code),
      };
    });
  }
}

async function loadWorldWithBots(file: string): Promise<World> {
  const { world } = (await (await import("./world-file.ts")).loadWorldFile(file)).rules;
  if (Object.keys(world.options.bots ?? {}).length > 0) return world;
  throw new InputError(`${file} has no bots: give some to setup.world, or leave out --world for bots that wander`);
}

export async function botsCommand(address: string, flags: BotsFlags): Promise<void> {
  const { count, seconds, token, transport, json } = flags;
  const url = socketUrlOf(address);
  const world = flags.world ? await loadWorldWithBots(flags.world) : null;
  const bots = Array.from({ length: count }, (_, index) => new Bot(world, index + 1));
  const failures: string[] = [];
  const queue = bots.values();
  const joinRest = async (): Promise<void> => {
    for (const bot of queue) await bot.join(url, token, transport).catch((error) => failures.push(messageOf(error)));
  };
  await Promise.all(Array.from({ length: JOINING_AT_ONCE }, joinRest));
  if (failures.length < count) await sleep(seconds * 1000);

  const report = {
    connected: count - failures.length,
    overUdp: bots.filter(({ client }) => client?.transport === "udp").length,
    disconnects: bots.reduce((sum, bot) => sum + bot.disconnects, 0),
    maxGapMs: Math.round(bots.reduce((longest, bot) => Math.max(longest, bot.leave()), 0)),
    bytesReceived: bots.reduce((sum, bot) => sum + (bot.client?.stats.bytesReceived ?? 0), 0),
  };
  const { connected, disconnects, maxGapMs } = report;
  const how = transport === "udp" ? ` (${report.overUdp} over UDP)` : "";
  const summary = `${connected} of ${count} connected${how}, ${disconnects} disconnects, longest wait ${maxGapMs} ms`;
  console.log(json ? JSON.stringify(report, null, 2) : summary);
  if (failures.length > 0) throw new InputError(`${failures.length} of ${count} bots could not join: ${failures[0]}`);
  for (const { failure } of bots) if (failure) throw failure;
}
