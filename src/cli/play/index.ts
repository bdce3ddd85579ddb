import { InputError, quote } from "../../base/errors.ts";
import type { CloseReason } from "../../client/types.ts";
import { socketUrl } from "../sockets.ts";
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
  const url = socketUrl(address);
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
  let turn: Promise<unknown> = Promise.resolve();
  const inTurn = <T>(work: () => Promise<T>): Promise<T> => {
    const done = turn.then(work);
    turn = done;
    return done;
  };

  screen.tell(`Welcome, ${nameOf(client.me)}. Type "help" for the commands.`);
  // A failure stays in the chain of turns, and is thrown by the next command.
  client.onRoom(() => void inTurn(catchUp).catch(() => {}));
  while (client.status !== "closed") {
    await turn;
    const line = await screen.read();
    if (line === null || !(await inTurn(() => commands.run(line)))) return;
  }
}
