import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../../test/support/scratch.ts";
import { connect } from "../client/index.ts";
import { defineGame, entity } from "../index.ts";
import { defineSetup, serve } from "./index.ts";

const game = defineGame({ entities: { hero: entity({ player: true }) } });
const world = defineSetup(game, { spaces: { land: {} } }).world({ join: (_user, enter) => enter("hero") });

test("a world shares an app's server, takes only its own path, and gives that back", async () => {
  const server = createServer((_request, response) => response.end("the app"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const running = await serve(world, { server, path: "/play", data: scratchFolder(), logLevel: "silent" });
  onTestFinished(running.close);
  const text = async (path: string): Promise<string> => (await fetch(new URL(path, running.url))).text();

  expect(await text("/play/healthz")).toBe("ok\n");
  expect(await text("/play/scene?space=land")).toContain("walls");
  expect((await fetch(`${running.url}?name=a`)).url).toBe(`${running.url}/?name=a`);
  expect(await text("/play/")).toContain("<html");
  expect(await text("/playground")).toBe("the app");
  for (const url of [running.url, `${running.url}/`]) (await connect(game, url)).close();
  await expect(connect(game, new URL("/other", running.url))).rejects.toMatchObject({ code: "unreachable" });

  await running.close();
  await running.closed;
  expect(await text("/play/healthz")).toBe("the app");
});

test("/metrics has the store's latency and queue", async () => {
  const running = await serve(world, { port: 0, data: scratchFolder(), logLevel: "silent" });
  onTestFinished(running.close);
  (await connect(game, running.url)).close();
  const metrics = await (await fetch(`${running.url}/metrics`)).text();
  expect(metrics).toMatch(/^marchland_store_seconds_count\S* [1-9]/m);
  expect(metrics).toMatch(/^marchland_queued_store_calls\S* \d/m);
});

test("a start that fails leaves its data folder free", async () => {
  const options = { port: 0, logLevel: "silent" } as const;
  const first = await serve(world, { ...options, data: scratchFolder() });
  onTestFinished(first.close);
  const data = scratchFolder();
  const port = Number(new URL(first.url).port);
  await expect(serve(world, { ...options, data, port })).rejects.toThrow("the port is in use");
  await (await serve(world, { ...options, data })).close();
});

test("options that cannot work are refused", async () => {
  await expect(serve(world, { prot: 1 } as never)).rejects.toThrow('has no "prot"');
  await expect(serve(world, { path: "play" })).rejects.toThrow('not "play"');
  await expect(serve(world, { role: "worker" })).rejects.toThrow("needs a bus");
  await expect(serve(game as never)).rejects.toThrow("setup.world");
});
