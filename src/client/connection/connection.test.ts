import { expect, test, vi } from "vitest";
import { LIMITS } from "../../base/limits.ts";
import { CLOSE_CODES } from "../../protocol/wire/constants.ts";
import { Connection } from "./connection.ts";

const BROKEN = 1006;

/** A connection to gateways that do only what the test says. `told` has what it reports. */
function scripted(options = {}, entrance?: string, hidden = false) {
  let nowMs = 0;
  const [sockets, told] = [[], []];
  const open = (url, events) => {
    const socket = { url, events, atMs: nowMs, send: vi.fn(), close: vi.fn() };
    sockets.push(socket);
    return socket;
  };
  const connection = new Connection(
    ["ws://a/", "ws://b/"],
    entrance,
    options,
    { open, now: () => nowMs, random: () => 0.5, isThrottled: () => hidden },
    {
      welcome() {},
      control() {},
      frame() {},
      broken: ({ code }) => told.push(`broken ${code}`),
      closed: ({ code }) => told.push(`closed ${code}`),
    },
  );
  const pass = (ms: number) => {
    for (const endMs = nowMs + ms; nowMs < endMs; connection.poll()) nowMs += 50;
  };
  /** Lets the last socket play, and gives its hello. */
  const admit = () => {
    const { events, send } = sockets.at(-1);
    events.open();
    events.message(JSON.stringify({ resume: "key" }));
    events.message(new Uint8Array(1));
    return JSON.parse(send.mock.calls[0][0]);
  };
  const cut = (code = BROKEN, reason = "") => sockets.at(-1).events.close(code, reason);
  return { connection, sockets, told, pass, admit, cut };
}

test("a gateway that never answers a first connection is given up for the next, and the last for an error", () => {
  const { sockets, told, pass } = scripted();
  pass(60_000);
  expect(sockets.map(({ url }) => url)).toEqual(["ws://a/", "ws://b/"]);
  expect(told).toEqual(["broken unreachable", "closed unreachable"]);
});

test("G7: a silent gateway is left once it owes an answer, and is not told that the player has left", () => {
  const { connection, sockets, told, pass, admit } = scripted();
  admit();
  for (let second = 0; second < 13; second++) {
    connection.send(new Uint8Array(1));
    pass(1000);
  }
  expect([told, sockets[0].close.mock.calls]).toEqual([["broken unreachable"], [[4999]]]);
  expect(admit()).toMatchObject({ resume: "key" });
});

test("a socket that has been given up does nothing more", () => {
  const { sockets, told, pass } = scripted();
  pass(13_000);
  const { events, send } = sockets[0];
  events.open();
  events.message("not JSON");
  events.close(BROKEN, "");
  expect([told, send.mock.calls]).toEqual([["broken unreachable"], []]);
});

test("G7: the waits between attempts grow, and both they and the patience begin anew with each break", () => {
  const { sockets, told, pass, admit, cut } = scripted({ reconnectSeconds: 10 });
  admit();
  for (const breakMs of [0, 30_000]) {
    for (const waitMs of [100, 200, 400]) {
      cut();
      pass(waitMs);
    }
    expect(sockets.slice(-3).map(({ atMs }) => atMs - breakMs)).toEqual([100, 300, 700]);
    admit();
    for (let second = 0; second < 29; second++) {
      sockets.at(-1).events.message('{"pong":true}');
      pass(1000);
    }
    pass(300);
  }
  expect(told).not.toContain("closed unreachable");
});

test("a first connection that is told busy keeps trying, for as long as it would reconnect", () => {
  const [patient, hasty] = [scripted(), scripted({ reconnectSeconds: 10 })];
  for (const { cut, pass } of [patient, hasty]) {
    for (let count = 0; count < 20; count++) {
      cut(CLOSE_CODES.busy);
      pass(2000);
    }
  }
  expect([new Set(patient.told), hasty.told.at(-1)]).toEqual([new Set(["broken busy"]), "closed busy"]);
  patient.cut(CLOSE_CODES.full);
  expect(patient.told.at(-1)).toBe("closed full");
});

test("G7: in a queue it sends nothing, and uses up none of its time for reconnecting", () => {
  const { sockets, told, pass, admit, cut } = scripted();
  admit();
  cut(CLOSE_CODES.restarting);
  pass(100);
  for (let count = 0; count < 30; count++) {
    sockets[1].events.message('{"queued":true}');
    pass(5000);
  }
  cut();
  expect([told, sockets[1].send.mock.calls]).toEqual([["broken restarting", "broken unreachable"], []]);
});

test("a gateway that was slow to accept the socket has the whole time to answer the hello", () => {
  const { sockets, told, pass } = scripted();
  pass(10_000);
  sockets[0].events.open();
  pass(10_000);
  expect(told).toEqual([]);
});

test("a hidden tab tries each address once without waiting for a timer", () => {
  const { sockets, admit, cut } = scripted({}, undefined, true);
  admit();
  for (let count = 0; count < 3; count++) cut();
  expect(sockets.map(({ url }) => url)).toEqual(["ws://a/", "ws://b/", "ws://a/"]);
});

test("a redirect is followed at once, however many there have been while it played", () => {
  const { sockets, admit, cut } = scripted();
  for (let count = 0; count < 2 * LIMITS.redirects; count++) {
    expect(admit().stay).toBeUndefined();
    cut(CLOSE_CODES.redirected, `ws://c${count % 2}/`);
    expect(sockets.at(-1).url).toBe(`ws://c${count % 2}/`);
  }
});

test("a client that had to ask to stay may be redirected again after it has played", () => {
  const { pass, admit, cut } = scripted();
  cut(CLOSE_CODES.redirected, "nowhere");
  expect(admit().stay).toBe(true);
  cut();
  pass(100);
  expect(admit().stay).toBeUndefined();
});

test("an entrance is asked for only until the first welcome", () => {
  const { pass, admit, cut } = scripted({}, "gate");
  const first = admit();
  cut();
  pass(100);
  expect([first.entrance, admit().entrance]).toEqual(["gate", undefined]);
});

test("what cannot be read ends it once, and tells the gateway that the player has left", () => {
  const { connection, sockets, told, admit } = scripted();
  admit();
  sockets[0].events.message("not JSON");
  connection.end({ code: "left", message: "" });
  expect([told, sockets[0].close.mock.calls]).toEqual([["closed bad_frame"], [[CLOSE_CODES.left]]]);
});

test("once ended it opens no socket, though an attempt was due or a token was on its way", async () => {
  const [waiting, asking] = [scripted(), scripted({ token: async () => "late" })];
  waiting.cut();
  for (const { connection, pass } of [waiting, asking]) {
    connection.end({ code: "left", message: "" });
    pass(60_000);
  }
  await new Promise(setImmediate);
  expect([waiting.sockets.length, asking.sockets.length]).toEqual([1, 0]);
});

test("G10: it has no room after a second's worth of bytes, until time has passed", () => {
  const { connection, pass, admit } = scripted();
  admit();
  connection.send(new Uint8Array(LIMITS.libraryBytesPerSecond));
  expect(connection.hasRoom).toBe(false);
  pass(50);
  expect(connection.hasRoom).toBe(true);
});

test("G14: after a restart the client dials at once, and backs off only when the restart has taken two seconds", () => {
  const { sockets, pass, admit, cut } = scripted();
  admit();
  cut(CLOSE_CODES.restarting);
  expect(sockets).toHaveLength(2);
  for (let seen = 1, ms = 0; ms < 6000; ms += 50) {
    if (sockets.length > seen) cut();
    seen = sockets.length;
    pass(50);
  }
  const times = sockets.slice(1).map(({ atMs }) => atMs);
  expect(times).toEqual([...Array.from({ length: 21 }, (_, n) => 100 * n), 4000, 6000]);
});

test("G14: a first connection that meets a deploy tries again", () => {
  const { told, pass, admit, cut } = scripted();
  for (let tries = 0; tries < 3; tries++) {
    cut(CLOSE_CODES.restarting);
    pass(1000);
  }
  admit();
  expect(told).toEqual(Array(3).fill("broken restarting"));
});
