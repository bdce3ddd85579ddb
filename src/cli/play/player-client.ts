import { InputError, messageOf } from "../../base/errors.ts";
import { startClient } from "../../client/client.ts";
import { type ClientSocket, platformWith, type SocketEvents } from "../../client/connection/socket.ts";
import { openSocket } from "../../client/connection/socket-node.ts";
import type { Client, ConnectOptions } from "../../client/types.ts";
import { until } from "../../server/until.ts";
import { isConfirmation } from "../sockets.ts";
import { sanitize } from "./text.ts";

const CONFIRM_MS = 30_000;
const GOODBYE_MS = 1000;
const RECONNECT_SECONDS = 15;

/** A client, plus something that only its socket shows: when a command has been applied. */
export class PlayerClient {
  client!: Client;
  #confirmations = 0;
  #sockets = 0;

  static async open(url: string, options: ConnectOptions): Promise<PlayerClient> {
    const playerClient = new PlayerClient();
    const platform = platformWith((address, events) => playerClient.#open(address, events));
    try {
      playerClient.client = await startClient(
        null,
        [url],
        { ...options, reconnectSeconds: RECONNECT_SECONDS },
        platform,
      );
    } catch (error) {
      throw new InputError(sanitize(`cannot join ${url}: ${messageOf(error)}`));
    }
    return playerClient;
  }

  /** Resolves once the action's handler has run. Effects that the handler started may take longer. */
  async act(action: string, payload: Readonly<Record<string, string>>): Promise<void> {
    const before = this.#confirmations;
    this.client.me.actions[action]!(payload);
    await this.until(() => this.#confirmations > before, CONFIRM_MS);
  }

  /** Gives whether the condition came to hold before the time was up or the client closed. */
  until(condition: () => boolean, limitMs: number): Promise<boolean> {
    return until(() => condition() || this.client.status === "closed", limitMs).then(condition);
  }

  /**
   * Waits until the server has seen the close. Otherwise the player would stay in the world until the session expired.
   */
  async close(): Promise<void> {
    this.client.close();
    await until(() => this.#sockets === 0, GOODBYE_MS);
  }

  #open(url: string, events: SocketEvents): ClientSocket {
    this.#sockets++;
    return openSocket(url, {
      open: () => events.open(),
      message: (data) => {
        if (isConfirmation(data)) this.#confirmations++;
        events.message(data);
      },
      close: (code, reason) => {
        this.#sockets--;
        events.close(code, reason);
      },
    });
  }
}
