import { EventEmitter } from "node:events";
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { gunzipSync } from "node:zlib";
import { Hono } from "hono";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Addresses, networkOf } from "../../src/adapters/transport/addresses.ts";
import { LIMITS, TIMES } from "../../src/base/limits.ts";
import { CLOSE_CODES } from "../../src/protocol/wire/constants.ts";
import { packedOnce } from "../../src/server/http/compression.ts";
import { guardConnections } from "../../src/server/http/connection-limits.ts";
import { gridRoutes } from "../../src/server/http/grid-routes.ts";
import { urlOf } from "../../src/server/http/http.ts";
import { ListeningPort } from "../../src/server/http/port.ts";
import type { Grid } from "../../src/space/grid/grid.ts";
import { counterOf, logIn, openRude, openTcp } from "../support/rude.ts";
import { join, serveTally, until } from "../support/tally.ts";

// These addresses are only ever text, in a header or a mock.
const [ANN, BOB] = ["192.0.2.1", "192.0.2.2"];
const streamFrom = (remoteAddress: string) => Object.assign(new EventEmitter(), { remoteAddress }) as Socket;
const requestFrom = (address: string, headers = {}) => ({ socket: streamFrom(address), headers }) as IncomingMessage;

test.each([
  [ANN, ANN],
  [`${ANN}:4711`, ANN],
  [`::ffff:${ANN}`, ANN],
  ["2001:DB8:0:1:a:b:c:d", "2001:db8:0:1::/64"],
  ["[2001:db8:0:1::9]:443", "2001:db8:0:1::/64"],
  ["2001:db8::1%eth0", "2001:db8::/64"],
  ["127.9.9.9", null],
  ["::1", null],
  ["::ffff:127.0.0.1", null],
  ["unknown", undefined],
  ["", undefined],
])("%j counts as %j", (address, network) => {
  expect(networkOf(address)).toBe(network);
});

describe("G10: one address", () => {
  test("has only so many WebSockets, by the last entry of the trusted header", async () => {
    const { url } = await serveTally({ maxPerAddress: 2, addressHeader: "X-Forwarded-For", udp: false });
    const from = (list: string) => openRude(url, { headers: { "x-forwarded-for": list } });
    const first = await from(ANN);
    expect([await logIn(first), await logIn(await from(ANN))]).toEqual(["welcome", "welcome"]);
    expect(await (await from(`${BOB}, 127.0.0.1, ${ANN}`)).closed).toBe(CLOSE_CODES.busy);
    expect(await logIn(await from(`${ANN}, ${BOB}`))).toBe("welcome");
    first.socket.close();
    await first.closed;
    expect(await counterOf(url, "addresses_refused")).toBe(1);
    expect(await logIn(await from(ANN))).toBe("welcome");
  });

  test("is not counted on loopback, whatever an untrusted header says", async () => {
    const { url } = await serveTally({ maxPerAddress: 1, udp: false });
    const many = Array.from({ length: 6 }, () => openRude(url, { headers: { "x-forwarded-for": ANN } }).then(logIn));
    expect(await Promise.all(many)).toEqual(Array(6).fill("welcome"));
  });

  test("cannot pass for loopback by a header, or hide behind a bad one", () => {
    for (const [addressHeader, claim] of [
      [undefined, "127.0.0.1"],
      ["x-real-ip", "nobody"],
    ]) {
      const addresses = new Addresses({ maxPerAddress: 1, addressHeader }, () => {});
      const admits = () => addresses.admitsSocket(requestFrom(ANN, { "x-real-ip": claim }), streamFrom(ANN));
      expect([admits(), admits()]).toEqual([true, false]);
    }
  });

  test("has only so many TCP connections, unless it is a proxy", () => {
    const admitted = (addressHeader?: string): number => {
      const addresses = new Addresses({ addressHeader }, () => {});
      return Array.from({ length: 2000 }).filter((_, i) => addresses.admitsStream(streamFrom(`2001:db8::${i}`))).length;
    };
    expect([admitted(), admitted("x-real-ip")]).toEqual([1024, 2000]);
  });

  test("logs in only so often, though it holds nothing", () => {
    vi.useFakeTimers({ toFake: ["performance"] });
    onTestFinished(() => void vi.useRealTimers());
    const addresses = new Addresses({}, () => {});
    const visits = (): number =>
      Array.from({ length: 600 }, () => streamFrom(ANN)).filter(
        (stream) => addresses.admitsSocket(requestFrom(ANN), stream) && stream.emit("close"),
      ).length;
    expect(visits()).toBe(512);
    vi.advanceTimersByTime(1000);
    expect(visits()).toBe(16);
  });

  test("makes only so many requests", async () => {
    const { url } = await serveTally({ maxPerAddress: 1, addressHeader: "X-Real-IP", udp: false });
    const status = async (from: string) => (await fetch(`${url}/policy`, { headers: { "x-real-ip": from } })).status;
    const statuses = await Promise.all(Array.from({ length: 30 }, () => status(ANN)));
    expect(new Set(statuses)).toEqual(new Set([200, 429]));
    expect(await status(BOB)).toBe(200);
  });
});

test("a header that holds no plain addresses is refused", async () => {
  for (const addressHeader of ["Forwarded", "a b", ""])
    await expect(serveTally({ addressHeader })).rejects.toThrow("the address header must be");
});

test("G10: a connection that never finishes a request is closed, and a player's is not", async () => {
  const wait = vi.spyOn(TIMES, "requestMs", "get").mockReturnValue(1000 as never);
  onTestFinished(() => wait.mockRestore());
  const { url } = await serveTally({ udp: false });
  const player = await join(url, {});
  const [silent, dripping, second] = [await openTcp(url), await openTcp(url), await openTcp(url)];
  dripping.write("GET / HTTP/1.1\r\nUpgrade: websocket\r\nX: ");
  second.write("GET /healthz HTTP/1.1\r\nHost: a\r\n\r\nGET / HTTP/1.1\r\nX: ");
  for (const stream of [silent, dripping, second]) stream.resume();
  await until(() => {
    for (const stream of [dripping, second]) if (stream.writable) stream.write("x");
    return silent.closed && dripping.closed && second.closed;
  });
  expect(await counterOf(url, "requests_dropped")).toBe(3);
  player.me.actions.say({ n: 1 });
  await until(() => player.me.state.said.length === 1);
});

test("G10: requests that pile up on one connection close it", async () => {
  const { url } = await serveTally({ udp: false });
  const stream = (await openTcp(url)).resume();
  stream.write("GET /metrics HTTP/1.1\r\nHost: a\r\n\r\n".repeat(20 * LIMITS.pipelinedRequests));
  await until(() => stream.closed);
  expect(await counterOf(url, "requests_dropped")).toBe(1);
});

test("G10: an answer that is not read closes its connection", async () => {
  const wait = vi.spyOn(TIMES, "silentClientMs", "get").mockReturnValue(100 as never);
  onTestFinished(() => wait.mockRestore());
  const port = new ListeningPort("127.0.0.1", 0);
  const { server } = port;
  await port.acquire();
  onTestFinished(() => server.close().closeAllConnections());
  server.on("request", (request, response) => response.end(request.url === "/large" ? Buffer.alloc(2 ** 25) : ""));
  server.keepAliveTimeout = 1;
  const dropped = vi.fn();
  guardConnections(server, new Addresses({}, () => {}), dropped);
  const [idle, deaf] = [await openTcp(urlOf(server, "")), await openTcp(urlOf(server, ""))];
  idle.resume().write("GET / HTTP/1.1\r\nHost: a\r\n\r\n");
  deaf.write("GET /large HTTP/1.1\r\nHost: a\r\n\r\n");
  await until(() => idle.closed && dropped.mock.calls.length > 0);
  expect(dropped).toHaveBeenCalledOnce();
});

test("G10: questions about the grid share one read, and get only a share of the time", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const slow = {
    get regions() {
      vi.advanceTimersByTime(60);
      return [];
    },
  };
  const [grid, refused] = [vi.fn(async () => slow as unknown as Grid), vi.fn()];
  const routes = gridRoutes({ grid }, "land", refused);
  const answers = await Promise.all(Array.from({ length: 10 }, () => routes.request("/grid")));
  expect(answers.map(({ status }) => status)).toEqual([...Array(4).fill(200), ...Array(6).fill(503)]);
  expect([grid.mock.calls.length, refused.mock.calls.length]).toEqual([1, 6]);
  vi.advanceTimersByTime(1000);
  expect((await routes.request("/grid")).status).toBe(200);
});

test("an answer that never changes is made and compressed once", async () => {
  const make = vi.fn((c) => c.text("the same", 200, { "Content-Length": "8" }));
  const routes = new Hono().get(
    "/",
    packedOnce(() => "key"),
    make,
  );
  for (const _ of [1, 2, 3]) {
    const answer = await routes.request("/", { headers: { "Accept-Encoding": "br, gzip;q=0.5" } });
    const bytes = await answer.arrayBuffer();
    expect([String(gunzipSync(bytes)), answer.headers.get("Content-Length"), answer.headers.get("Vary")]).toEqual([
      "the same",
      `${bytes.byteLength}`,
      "Accept-Encoding",
    ]);
  }
  expect(make).toHaveBeenCalledOnce();
  expect(await (await routes.request("/", { headers: { "Accept-Encoding": "gzip;q=0" } })).text()).toBe("the same");
});
