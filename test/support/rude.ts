import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { onTestFinished } from "vitest";
import { type ClientOptions, WebSocket } from "ws";

export interface Rude {
  readonly socket: WebSocket;
  /** The close code. */
  readonly closed: Promise<number>;
}

/** A WebSocket with no client library behind it, which lasts as long as the running test. */
export async function openRude(url: string, options: ClientOptions = {}): Promise<Rude> {
  const socket = new WebSocket(url, options).on("error", () => {});
  onTestFinished(() => socket.terminate());
  const closed = new Promise<number>((resolve) => socket.once("close", resolve));
  await once(socket, "open");
  return { socket, closed };
}

/** Gives "welcome", or the code with which it was closed. */
export function logIn({ socket, closed }: Rude): Promise<number | "welcome"> {
  socket.send('{"protocol":2}');
  return Promise.race([closed, new Promise<"welcome">((resolve) => socket.once("message", () => resolve("welcome")))]);
}

export async function openTcp(url: string): Promise<Socket> {
  const stream = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
  onTestFinished(() => void stream.destroy());
  await once(stream, "connect");
  return stream;
}

export async function counterOf(url: string, name: string): Promise<number> {
  const text = await (await fetch(`${url}/metrics`)).text();
  return Number(new RegExp(`^marchland_${name}_total\\S* (\\d+)`, "m").exec(text)![1]);
}
