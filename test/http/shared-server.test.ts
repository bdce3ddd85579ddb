import { once } from "node:events";
import { createServer, request, type Server } from "node:http";
import { type AddressInfo, createConnection } from "node:net";
import { text } from "node:stream/consumers";
import { defineGame, entity } from "marchland";
import { connect } from "marchland/client";
import { defineSetup, type RunningWorld, type ServeOptions, serve } from "marchland/server";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { scratchFolder } from "../support/scratch.ts";

const game = defineGame({ entities: { hero: entity({ player: true }) } });
const world = defineSetup(game, { spaces: { land: {} } }).world({ join: (_, enter) => enter("hero") });
const H2C = { Connection: "Upgrade, HTTP2-Settings", Upgrade: "h2c", "HTTP2-Settings": "" };

async function listening(server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function open(options: ServeOptions): Promise<RunningWorld> {
  const running = await serve(world, { data: scratchFolder(), logLevel: "silent", udp: false, ...options });
  onTestFinished(running.close);
  return running;
}

async function h2c(url: string, body?: string): Promise<string> {
  const [response] = await once(request(url, { method: body ? "POST" : "GET", headers: H2C }).end(body), "response");
  return `${response.statusCode} ${await text(response)}`;
}

test.each([
  ["before", undefined, "/play"],
  ["after", undefined, "/play"],
  ["before", "/chat", "/play"],
  ["after", "/chat", "/"],
])("an app's WebSocketServer, added %s with the path %s, works beside a world at %s", async (when, path, prefix) => {
  const server = createServer();
  const url = await listening(server);
  const visitors: unknown[] = [];
  const add = (): unknown =>
    new WebSocketServer({ server, path }).on("connection", (socket, { url }) => [
      visitors.push(url),
      socket.close(4321),
    ]);
  if (when === "before") add();
  const running = await open({ server, path: prefix });
  if (when === "after") add();
  const chat = async (): Promise<number> => (await once(new WebSocket(`${url}/chat`), "close"))[0];
  (await connect(game, running.url)).close();
  expect([await chat(), await h2c(`${running.url}/healthz`)]).toEqual([4321, "200 ok\n"]);
  await running.close();
  expect([await chat(), visitors]).toEqual([4321, ["/chat", "/chat"]]);
});

test("Upgrade: h2c is ignored, by two worlds and by an app that is added after them", async () => {
  const server = createServer();
  const url = await listening(server);
  const [first, second] = [await open({ server, path: "/a" }), await open({ server, path: "/b" })];
  expect(await h2c(`${url}/api`)).toBe("404 ");
  server.on("request", async (incoming, response) => response.end(`the app got ${(await text(incoming)).length}`));
  expect([await h2c(`${url}/a/healthz`), await h2c(`${url}/b/healthz`)]).toEqual(["200 ok\n", "200 ok\n"]);
  expect(await h2c(`${url}/api`, "x".repeat(300_000))).toBe("200 the app got 300000");
  await first.close();
  (await connect(game, second.url)).close();
  expect(await h2c(`${url}/a/healthz`)).toBe("200 the app got 0");
  await second.close();
  expect([server.listenerCount("upgrade"), server.listenerCount("request")]).toEqual([0, 1]);
});

test("a world's own server ignores Upgrade: h2c, and outlasts one that is pipelined", async () => {
  const { url } = await open({ port: 0 });
  const socket = createConnection(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
  const head = "GET /readyz HTTP/1.1\r\nHost: a\r\n";
  socket.resume().write(`${head}\r\n${head}Connection: Upgrade\r\nUpgrade: h2c\r\n\r\n`);
  await new Promise((resolve) => socket.on("close", resolve));
  expect(await h2c(`${url}/healthz`)).toBe("200 ok\n");
});
