import { setTimeout as sleep } from "node:timers/promises";
import { InputError, messageOf } from "../base/errors.ts";
import { between } from "../base/random.ts";
import { startClient } from "../client/client.ts";
import { type Platform, platformWith } from "../client/connection/socket.ts";
import { callPeer, openSocket } from "../client/connection/socket-node.ts";
import type { Client, Transport } from "../client/types.ts";
import { isConfirmation, socketUrlOf } from "./sockets.ts";

const JOINING_AT_ONCE = 32;
const TURN_MS = [200, 1500] as const;

export interface BotsFlags {
  readonly count: number;
  readonly seconds: number;
  readonly token: string;
  readonly transport: Transport;
  readonly json?: boolean;
}

/** A real client that wanders, and times the server's answers. */
class Bot {
  client: Client | undefined;
  disconnects = 0;
  #longestWaitMs = 0;
  #waitingSinceMs = Infinity;
  #turning: NodeJS.Timeout | undefined;

  async join(url: string, name: string, token: string, transport: Transport): Promise<void> {
    const platform = { ...this.#platform(), call: callPeer };
    const client = await startClient(null, [url], { name, token, transport, atDoor: () => false }, platform);
    this.client = client;
    let connected = true;
    client.onStatus((status, reason) => {
      if (connected && reason?.code !== "left") this.disconnects += 1;
      connected = status === "connected";
    });
    const has = (name: string): boolean => client.me.input.includes(name);
    if ((has("x") && has("y")) || (has("forward") && has("yaw") && has("pitch"))) this.#turn(client);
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

  #turn(client: Client): void {
    // Whole numbers fit an input of any signed type.
    const heading = (Math.floor(Math.random() * 8) * Math.PI) / 4;
    const [x, y] = [Math.round(Math.cos(heading)), Math.round(Math.sin(heading))];
    client.me.move(client.me.input.includes("x") ? { x, y } : { forward: 1, yaw: x, pitch: y });
    this.#turning = setTimeout(() => this.#turn(client), between(Math.random, ...TURN_MS));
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

export async function botsCommand(address: string, flags: BotsFlags): Promise<void> {
  const { count, seconds, token, transport, json } = flags;
  const url = socketUrlOf(address);
  const bots = Array.from({ length: count }, () => new Bot());
  const failures: string[] = [];
  const queue = bots.entries();
  const joinRest = async (): Promise<void> => {
    for (const [index, bot] of queue) {
      await bot
        .join(url, `bot-${index + 1}`, `${token}${index + 1}`, transport)
        .catch((error) => failures.push(messageOf(error)));
    }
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
}
