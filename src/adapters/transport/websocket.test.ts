import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { type ClientOptions, WebSocket } from "ws";
import { LIMITS, TIMES } from "../../base/limits.ts";
import type { Socket } from "../../ports/host.ts";
import { WebSockets } from "./websocket.ts";

interface Pair {
  readonly client: WebSocket;
  readonly socket: Socket;
  readonly stream: Duplex;
  /** Messages, close codes and "cut off", as the gateway hears them. */
  readonly heard: unknown[];
}

async function open(options?: ClientOptions): Promise<Pair> {
  const heard: unknown[] = [];
  let socket!: Socket;
  const sockets = new WebSockets({
    accept(accepted) {
      socket = accepted;
      return { message: (data) => heard.push(data), closed: (code) => heard.push(code) };
    },
    cutOff: () => heard.push("cut off"),
  });
  const server = createServer().on("upgrade", (request, stream, head) => sockets.upgrade(request, stream, head));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const upgraded = once(server, "upgrade");
  const client = new WebSocket(`ws://127.0.0.1:${(server.address() as AddressInfo).port}`, options);
  onTestFinished(async () => {
    vi.useRealTimers();
    await sockets.close(1001, "");
    server.close();
  });
  await once(client, "open");
  return { client, socket, stream: (await upgraded)[1], heard };
}

test("frames of every header size arrive whole and in order with text, though their buffer is reused", async () => {
  const { client, socket } = await open();
  const received: unknown[] = [];
  client.on("message", (data: Buffer, binary) => received.push(binary ? data.toString("hex") : `text ${data}`));
  const bytes = new Uint8Array(70_000);
  const expected = [0, 1, 125, 126, 65_535, 65_536, 70_000].flatMap((length, index) => {
    socket.sendFrame(bytes.fill(index), 0, length);
    socket.sendText(String(length));
    return [`0${index}`.repeat(length), `text ${length}`];
  });
  await expect.poll(() => received.length).toBe(expected.length);
  expect(received).toEqual(expected);
  expect(client.extensions).toBe("");
});

test("nothing is sent after a close, whose code and reason reach the client", async () => {
  const { client, socket } = await open();
  const onMessage = vi.fn();
  client.on("message", onMessage);
  socket.close(4007, "flooding");
  socket.sendFrame(new Uint8Array(1), 0, 1);
  expect((await once(client, "close")).map(String)).toEqual(["4007", "flooding"]);
  expect(onMessage).not.toHaveBeenCalled();
});

test("nothing is sent after the answer to a client's close", async () => {
  const { client, socket, stream } = await open();
  const read: Buffer[] = [];
  (client as unknown as { _socket: Duplex })._socket.on("data", (bytes) => read.push(bytes));
  stream.on("data", () => socket.sendFrame(new Uint8Array(1), 0, 1));
  client.close(1000);
  await once(client, "close");
  expect(Buffer.concat(read).toString("hex")).toBe("880203e8");
});

test("G10: a frame over the limit closes its connection, and is counted", async () => {
  const { client, heard } = await open();
  client.send("hello");
  client.send(new Uint8Array(LIMITS.clientFrameBytes + 1));
  expect((await once(client, "close"))[0]).toBe(1009);
  expect(heard.slice(0, 2)).toEqual(["hello", "cut off"]);
});

test("what a client does not read shows as buffered", async () => {
  const { client, socket } = await open();
  client.pause();
  for (let i = 0; i < 400; i++) socket.sendFrame(new Uint8Array(60_000), 0, 60_000);
  expect(socket.buffered).toBeGreaterThan(LIMITS.socketBufferBytes);
  client.resume();
  await expect.poll(() => socket.buffered, { timeout: 10_000 }).toBe(0);
});

test("a client that only answers pings stays, as a hidden tab does", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const { client } = await open();
  for (let round = 0; round < 4; round++) {
    vi.advanceTimersByTime(TIMES.silentClientMs / 2);
    await once(client, "ping");
    // The answer to this shows that the pong before it has been read.
    client.ping();
    await once(client, "pong");
  }
  expect(client.readyState).toBe(WebSocket.OPEN);
});

test("a client that answers no ping is cut off", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const { client } = await open({ autoPong: false });
  vi.advanceTimersByTime(TIMES.silentClientMs * 1.2);
  expect((await once(client, "close"))[0]).toBe(1006);
});
