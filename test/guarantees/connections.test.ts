import { expect, test } from "vitest";
import { LIMITS, TIMES } from "../../src/base/limits.ts";
import { between, seededRandom } from "../../src/base/random.ts";
import { CLOSE_CODES, type CloseName } from "../../src/protocol/wire/constants.ts";
import { commandFrame, f32, uint } from "../support/decoder.ts";
import { Meadow, type Player, SPEED, statusesOf, TICK_SECONDS, upTo } from "../support/meadow.ts";

const hello = (token: string): string => JSON.stringify({ protocol: 2, token });
const move = (x: number, y: number): number[] => [0, ...f32(x), ...f32(y)];
const say = (n: number): number[] => [2, ...uint(n)];

/** A connection with no client library behind it, beside a player who should notice nothing. */
async function rawBesideBystander(loggedIn: boolean) {
  const meadow = new Meadow();
  const { sim } = meadow;
  const bystander = await meadow.join("bystander");
  const statuses = statusesOf(bystander);
  const raw = sim.cluster.openRaw();
  if (loggedIn) {
    raw.send(hello("raw"));
    await sim.until(() => raw.received.length > 1);
  }
  async function expectClosed(name: CloseName): Promise<void> {
    bystander.me.actions.say({ n: 1 });
    await sim.advance(0.3);
    expect(raw.closes).toEqual([{ code: CLOSE_CODES[name], reason: expect.stringMatching(/^[ -~]{1,123}$/) }]);
    expect(bystander.me.state.said).toEqual([1]);
    expect(statuses).toEqual([]);
  }
  return { meadow, sim, raw, expectClosed };
}

/** A real client whose gateway can be told that it has stopped reading. */
async function reader(meadow: Meadow) {
  const { joined, lines } = meadow.sim.cluster.call({ token: "slow" });
  await meadow.sim.advance(2);
  const slow = (await joined) as unknown as Player;
  return { slow, line: lines[0]!, statuses: statusesOf(slow) };
}

test.each<[string, string | Uint8Array, CloseName]>([
  ["bytes", Uint8Array.of(1, 2, 3), "bad_frame"],
  ["text that is not JSON", "{", "bad_frame"],
  ["null", "null", "bad_frame"],
  ["no version", "{}", "bad_frame"],
  ["a token that is no string", '{"protocol":2,"token":{}}', "bad_frame"],
  ["another version", '{"protocol":1}', "wrong_protocol"],
])("G10: a hello of %s closes that connection alone", async (_, frame, code) => {
  const { raw, expectClosed } = await rawBesideBystander(false);
  raw.send(frame);
  await expectClosed(code);
});

test.each<[string, string | Uint8Array]>([
  ["no bytes", new Uint8Array()],
  ["a second hello", hello("other")],
  ["an unknown command", commandFrame(1, 0, [99])],
  ["a value cut short", commandFrame(1, 0, move(1, 1).slice(0, -1))],
  ["an input that is not finite", commandFrame(1, 0, move(Number.NaN, 0))],
  ["a number out of range", commandFrame(1, 0, say(2 ** 32))],
  ["a gap in the numbering", commandFrame(5, 0, say(1))],
  ["a number without end", new Uint8Array(64).fill(255)],
])("G10: a command frame with %s closes that connection alone, as bad_frame", async (_, frame) => {
  const { sim, raw, expectClosed } = await rawBesideBystander(true);
  raw.send(frame);
  await expectClosed("bad_frame");
  expect(sim.counters.clients_cut_off).toBe(1);
  expect(sim.entities("hero")).toHaveLength(1);
});

test("G10: random frames harm no gateway or worker", async () => {
  const { sim, raw, expectClosed } = await rawBesideBystander(true);
  const random = seededRandom(1);
  const lines = upTo(60).map(() => sim.cluster.openRaw());
  for (const [n, line] of lines.entries()) line.send(hello(`raw${n}`));
  await sim.until(() => lines.every(({ received }) => received.length > 1));
  for (const line of lines) {
    for (const n of upTo(5)) {
      const bytes = upTo(Math.floor(between(random, 0, 10))).map(() => Math.floor(random() * 256));
      line.send(commandFrame(n, 0, [2 * Math.round(random()), ...bytes]));
    }
  }
  raw.send(new Uint8Array());
  await expectClosed("bad_frame");
});

test("G10: too many frames a second are flooding", async () => {
  const { raw, expectClosed } = await rawBesideBystander(true);
  for (const _ of upTo(LIMITS.clientFramesPerSecond + 1)) raw.send(commandFrame(1, 0, say(1)));
  await expectClosed("flooding");
});

test("G10: too many unconfirmed commands are flooding", async () => {
  const { raw, expectClosed } = await rawBesideBystander(true);
  raw.send(commandFrame(1, 0, ...upTo(2 * LIMITS.commandsInFlight + 1).map(say)));
  await expectClosed("flooding");
});

test("G10: a connection that never says hello is closed", async () => {
  const { sim, expectClosed } = await rawBesideBystander(false);
  await sim.advance(TIMES.loginMs / 1000);
  await expectClosed("login_timeout");
});

test("G10: neither many inputs nor large ones buy speed", async () => {
  const { sim, raw } = await rawBesideBystander(true);
  for (const n of upTo(20)) {
    raw.send(commandFrame(10 * n - 9, 0, ...upTo(10).map(() => move(3e38, 0))));
    await sim.advance(TICK_SECONDS);
  }
  const metres = sim.entities("hero").find(({ state }) => state.name === "raw")!.x - 8;
  expect(metres).toBeGreaterThan(SPEED / 2);
  expect(metres).toBeLessThanOrEqual(SPEED + 1e-9);
});

test("G10: the client library queues a burst of actions, which apply a few a tick", async () => {
  const meadow = new Meadow();
  const ann = await meadow.join("ann");
  const all = upTo(LIMITS.commandsWaitingInClient);
  for (const n of all) ann.me.actions.say({ n });
  expect(() => ann.me.actions.say({ n: 0 })).toThrow("already waiting");
  await meadow.sim.until(() => ann.me.state.said.length === all.length, 20);
  const perTick = new Map<number, number>();
  for (const { time, handler } of meadow.calls) if (handler === "say") perTick.set(time, (perTick.get(time) ?? 0) + 1);
  expect(ann.me.state.said).toEqual(all);
  expect(Math.max(...perTick.values())).toBe(LIMITS.actionsPerTick);
});

/** Overfills the socket's buffer, and lets the frames that are already on their way arrive. */
async function clog(meadow: Meadow, slow, line: { buffered: number }): Promise<void> {
  // A buffer fills only when something is written to it, which here is the ack of this action.
  line.buffered = LIMITS.socketBufferBytes + 1;
  meadow.order(slow, () => {});
  await meadow.sim.advance(0.3);
}

test("G10: a slow reader's frames are skipped, and it catches up with all its events", async () => {
  const meadow = new Meadow();
  const { slow, line, statuses } = await reader(meadow);
  const bob = await meadow.join("bob");
  const echoes: number[] = [];
  slow.onEvent("echo", ({ n }) => echoes.push(n));
  await clog(meadow, slow, line);
  const before = slow.stats.bytesReceived;
  bob.me.move({ x: 0.1, y: 0 });
  for (const n of upTo(5)) {
    slow.me.actions.say({ n });
    await meadow.sim.advance(1);
  }
  bob.me.move({ x: 0, y: 0 });
  expect(slow.stats.bytesReceived).toBe(before);
  expect(meadow.sim.counters.frames_skipped).toBeGreaterThan(90);

  line.buffered = 0;
  await meadow.sim.advance(1);
  expect(slow.entities.get(bob.me.id)!.latest.x).toBeCloseTo(bob.me.latest.x, 1);
  expect([echoes, slow.me.state.said, statuses]).toEqual([upTo(5), upTo(5), []]);
});

test("G10: a client that reads nothing is closed as too_slow, and resumes", async () => {
  const meadow = new Meadow();
  const { slow, line, statuses } = await reader(meadow);
  await clog(meadow, slow, line);
  await meadow.sim.advance(TIMES.silentClientMs / 1000 + 2);
  expect(statuses).toEqual(["reconnecting: too_slow", "connected"]);
  expect(meadow.seen(slow.me.id, "login")).toHaveLength(1);
  expect(meadow.sim.counters.clients_cut_off).toBe(1);
});

test("G10: a slow reader is closed early if its events pile up", async () => {
  const meadow = new Meadow();
  const { slow, line, statuses } = await reader(meadow);
  await clog(meadow, slow, line);
  const text = "x".repeat(4096);
  meadow.order(slow, (me) => upTo(LIMITS.eventBytesPerClient / text.length + 1).map(() => me.emit("story", { text })));
  await meadow.sim.advance(1);
  expect(statuses[0]).toBe("reconnecting: too_slow");
});

test("G10: a crowd appears over several frames, nearest first", async () => {
  const meadow = new Meadow();
  const { sim } = meadow;
  const ann = await meadow.join("ann");
  const random = seededRandom(1);
  const spots = upTo(700).map(() => ({ x: between(random, -4, 20), y: between(random, -4, 20) }));
  meadow.order(ann, (me) => spots.map((at) => me.spawn("stone", { at })));
  await sim.advance(1);

  const sizes: number[] = [];
  const bob = await meadow.join("bob");
  sizes.push(bob.entities.size - 1);
  bob.onFrame(() => sizes.push(bob.entities.size - 1));
  await sim.advance(1);
  const distances = [...bob.entities.values()].map(({ latest }) => Math.hypot(latest.x - 8, latest.y - 8));
  expect(sizes).toEqual([LIMITS.appearancesPerFrame, LIMITS.entitiesInView]);
  expect(distances.filter((metres, index) => metres < distances[index - 1]! - 0.05)).toEqual([]);
});

test("G10: many joins at once queue for the hooks, and all get in", async () => {
  const waiting: (() => void)[] = [];
  let most = 0;
  const meadow = new Meadow({
    beforeJoin: () => new Promise<void>((resolve) => (most = Math.max(most, waiting.push(resolve)))),
  });
  const lines = upTo(300).map(() => meadow.sim.cluster.openRaw());
  for (const [n, line] of lines.entries()) line.send(hello(`p${n}`));
  for (const _ of upTo(12)) {
    await meadow.sim.advance(0.25);
    for (const resolve of waiting.splice(0)) resolve();
  }
  expect(most).toBe(LIMITS.loginHooksAtOnce);
  expect(lines.filter(({ closes, received }) => closes.length > 0 || received.length < 2)).toHaveLength(0);
});

test("G10: logins beyond the queue are refused as busy", async () => {
  const meadow = new Meadow({ auth: () => new Promise(() => {}) });
  const lines = upTo(LIMITS.loginsAtOnce + LIMITS.loginsWaiting + 3).map(() => meadow.sim.cluster.openRaw());
  for (const line of lines) line.send(hello("anyone"));
  await meadow.sim.advance(0.2);
  expect(lines.flatMap(({ closes }) => closes.map(({ code }) => code))).toEqual(upTo(3).map(() => CLOSE_CODES.busy));
  expect(meadow.sim.counters.logins_refused).toBe(3);
});
