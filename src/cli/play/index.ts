import { InputError, quote } from "../../base/errors.ts";
import type { CloseReason } from "../../client/types.ts";
import { socketUrlOf } from "../sockets.ts";
import { Turns } from "../turns.ts";
import { Commands } from "./commands.ts";
import { guestFile } from "./guest-file.ts";
import { Link } from "./link.ts";
import { Narrator } from "./narrator.ts";
import { Screen } from "./screen.ts";
import { nameOf } from "./sights.ts";
import { harmless } from "./text.ts";

export interface PlayFlags {
  readonly name?: string;
  readonly token?: string;
  readonly guestFile?: string;
}

export async function playCommand(address: string, { name, token, guestFile: path }: PlayFlags): Promise<void> {
  const url = socketUrlOf(address);
  const link = await Link.open(url, { name, token, storage: path ? guestFile(path) : undefined });
  const { client } = link;
  if (!client.room) {
    await link.close();
    const problem = `the space ${quote(client.space.name)} has no rooms, so it needs a browser and not a terminal`;
    throw new InputError(harmless(`${url}: ${problem}`));
  }
  const closed = new Promise<CloseReason>((resolve) => {
    client.onStatus((status, reason) => status === "closed" && resolve(reason!));
  });
  const screen = new Screen(() => client.close());
  try {
    await Promise.race([play(link, screen), closed]);
  } finally {
    screen.close();
    await link.close();
  }
  const { code, message } = await closed;
  if (code !== "left") throw new InputError(harmless(`${url}: the connection ended: ${message}`));
}

/** One thing at a time: a command, or the description of a room that the game itself has moved the player to. */
async function play(link: Link, screen: Screen): Promise<void> {
  const { client } = link;
  const narrator = new Narrator(link, screen);
  const commands = new Commands(link, screen, narrator);
  const catchUp = async (): Promise<void> => {
    if (!narrator.behind) return;
    await narrator.settle();
    if (client.status !== "closed") narrator.look();
  };
  const turns = new Turns();

  screen.tell(`Welcome, ${nameOf(client.me)}. Type "help" for the commands.`);
  // A failure is thrown by the next command.
  client.onRoom(() => void turns.take(catchUp).catch(() => {}));
  while (client.status !== "closed") {
    await turns.finished();
    const line = await screen.read();
    if (line === null || !(await turns.take(() => commands.run(line)))) return;
  }
}
