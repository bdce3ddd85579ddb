import { InputError, quote } from "../../base/errors.ts";
import type { CloseReason } from "../../client/types.ts";
import { SerialQueue } from "../serial-queue.ts";
import { socketUrlOf } from "../sockets.ts";
import { CommandRunner } from "./commands.ts";
import { nameOf } from "./describe.ts";
import { guestFile } from "./guest-file.ts";
import { Narrator } from "./narrator.ts";
import { PlayerClient } from "./player-client.ts";
import { Screen } from "./screen.ts";
import { sanitize } from "./text.ts";

export interface PlayFlags {
  readonly name?: string;
  readonly token?: string;
  readonly guestFile?: string;
}

export async function playCommand(address: string, { name, token, guestFile: path }: PlayFlags): Promise<void> {
  const url = socketUrlOf(address);
  const playerClient = await PlayerClient.open(url, { name, token, storage: path ? guestFile(path) : undefined });
  const { client } = playerClient;
  if (!client.room) {
    await playerClient.close();
    const problem = `the space ${quote(client.space.name)} has no rooms, so it needs a browser and not a terminal`;
    throw new InputError(sanitize(`${url}: ${problem}`));
  }
  const closed = new Promise<CloseReason>((resolve) => {
    client.onStatus((status, reason) => status === "closed" && resolve(reason!));
  });
  const screen = new Screen(() => client.close());
  try {
    await Promise.race([play(playerClient, screen), closed]);
  } finally {
    screen.close();
    await playerClient.close();
  }
  const { code, message } = await closed;
  if (code !== "left") throw new InputError(sanitize(`${url}: the connection ended: ${message}`));
}

/** Does one thing at a time: runs a command, or describes a room that the game itself has moved the player to. */
async function play(playerClient: PlayerClient, screen: Screen): Promise<void> {
  const { client } = playerClient;
  const narrator = new Narrator(playerClient, screen);
  const commands = new CommandRunner(playerClient, screen, narrator);
  const catchUp = async (): Promise<void> => {
    if (!narrator.behind) return;
    await narrator.settle();
    if (client.status !== "closed") narrator.look();
  };
  const queue = new SerialQueue();

  screen.tell(`Welcome, ${nameOf(client.me)}. Type "help" for the commands.`);
  // A failure is thrown by the next command.
  client.onRoom(() => void queue.add(catchUp).catch(() => {}));
  while (client.status !== "closed") {
    await queue.finished();
    const line = await screen.read();
    if (line === null || !(await queue.add(() => commands.run(line)))) return;
  }
}
