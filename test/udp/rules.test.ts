import { type Simulation, simulate } from "marchland/testing";
import { describe, expect, test } from "vitest";
import { LIMITS, TIMES } from "../../src/base/limits.ts";
import type { PeerEvents } from "../../src/ports/peer.ts";
import { CLOSE_CODES } from "../../src/protocol/wire/constants.ts";
import type { SimulatedWebSocket } from "../../src/testing/simulator/websocket.ts";
import { type game, type Player, world } from "../support/tally.ts";

type Sim = Simulation<typeof game>;

/** A client with a channel, and one without that it sees. */
async function pair(): Promise<{ sim: Sim; watcher: Player; line: SimulatedWebSocket; walker: Player }> {
  // A simulated channel fails now and then, as its seed draws. With this one it lasts.
  const sim = simulate(world, { seed: 3 });
  const walker = await sim.connect();
  const { joined, lines } = sim.cluster.call({ transport: "udp" });
  await sim.advance(2);
  const watcher = (await joined) as unknown as Player;
  expect(watcher.transport).toBe("udp");
  return { sim, watcher, line: lines[0]!, walker };
}

/** What is drawn of the walker's x, every 10 ms. */
async function film(sim: Sim, watcher: Player, walker: Player, seconds: number): Promise<number[]> {
  const xs: number[] = [];
  for (let at = 0; at < seconds * 100; at++) {
    await sim.advance(0.01);
    watcher.update();
    xs.push(watcher.entities.get(walker.me.id)!.x);
  }
  return xs;
}

describe("a client whose frames are held up", () => {
  test("draws a steady walk, before and after they come", async () => {
    const { sim, watcher, line, walker } = await pair();
    walker.me.move({ x: 1, y: 0 });
    await sim.advance(1);
    line.stall(2000);
    const xs = await film(sim, watcher, walker, 3);
    const steps = xs.slice(1).map((x, at) => x - xs[at]!);
    expect(Math.min(...steps)).toBeGreaterThanOrEqual(0);
    expect(Math.max(...steps)).toBeLessThan(0.5);
    expect(steps.filter((step) => step === 0).length).toBeLessThan(30);
  });

  test("draws a jump as a jump, and a stop where it was", async () => {
    const { sim, watcher, line, walker } = await pair();
    line.stall(2000);
    walker.me.actions.leap({ x: 110 });
    expect(new Set(await film(sim, watcher, walker, 1))).toEqual(new Set([100, 110]));
    expect(new Set(await film(sim, watcher, walker, 2))).toEqual(new Set([110]));
  });

  test("takes no pose from a space that it has not yet heard of", async () => {
    const { sim, watcher, line, walker } = await pair();
    line.stall(3000);
    for (const { me } of [walker, watcher]) me.actions.leave();
    walker.me.move({ x: 1, y: 0 });
    expect(Math.min(...(await film(sim, watcher, walker, 2.5)))).toBeGreaterThanOrEqual(100);
    await sim.advance(1);
    expect(watcher.space.name).toBe("cellar");
    expect(watcher.entities.get(walker.me.id)!.latest.x).toBeLessThan(20);
  });
});

test("a client says when its channel has gone, and opens another", async () => {
  const { sim, watcher, line } = await pair();
  for (const channel of line.channels.values()) channel.close();
  await sim.until(() => watcher.transport === "tcp");
  await sim.until(() => watcher.transport === "udp", 20);
  line.cut();
  await sim.until(() => watcher.status === "reconnecting");
  expect(watcher.transport).toBe("tcp");
  await sim.until(() => watcher.transport === "udp");
});

interface Bare {
  readonly answers: unknown[];
  closed?: number;
  channel?: PeerEvents;
  offer(): void;
}

/** Connections that have logged in and made an offer, with both their transports in the test's hands. */
async function bare(sim: Sim, count: number): Promise<Bare[]> {
  await sim.advance(1);
  const all = Array.from({ length: count }, () => {
    const client: Bare = { answers: [], offer: () => listener.message('{"udp":"an offer"}') };
    const listener = sim.cluster.gateways[0]!.member!.accept({
      buffered: 0,
      sendText: (text) => client.answers.push(JSON.parse(text).udp),
      sendFrame: () => {},
      close: (code) => Object.assign(client, { closed: code }),
      answer: (_offer, events) => {
        client.channel = events;
        return { send: () => {}, close: () => Object.assign(client, { channel: undefined }) };
      },
    });
    listener.message('{"protocol":2}');
    return client;
  });
  await sim.until(() => all.every(({ answers }) => answers.length > 0));
  for (const client of all) client.offer();
  return all;
}

/** A datagram with one frame for each number, which says that number. */
const saying = (...numbers: number[]): Uint8Array => new Uint8Array([0, ...numbers.flatMap((n) => [4, n, 0, 1, n])]);

describe("a gateway", () => {
  test("G4: ignores a datagram that leaves a gap, and what a datagram repeats", async () => {
    const sim = simulate(world);
    const [client] = await bare(sim, 1);
    for (const datagram of [saying(2), saying(1), saying(1, 2, 4), saying(2, 3)]) client!.channel!.message(datagram);
    await sim.advance(1);
    expect([sim.entities("hero")[0]!.state.said, client!.closed]).toEqual([[1, 2, 3], undefined]);
  });

  test("G10: cuts off a client for a bad datagram, or for too many", async () => {
    const [garbler, flooder] = await bare(simulate(world), 2);
    garbler!.channel!.message(new Uint8Array([0, 9]));
    for (let sent = 0; sent <= LIMITS.clientFramesPerSecond; sent++) flooder!.channel?.message(saying());
    expect(garbler).toMatchObject({ closed: CLOSE_CODES.bad_frame, channel: undefined });
    expect(flooder).toMatchObject({ closed: CLOSE_CODES.flooding, channel: undefined });
  });

  test("G10: bounds the channels that are half open, in number and in time, and how often a client offers", async () => {
    const sim = simulate(world);
    const all = await bare(sim, LIMITS.halfOpenChannels + 1);
    const open = (): Bare[] => all.filter(({ channel }) => channel);
    expect([open().length, all.at(-1)!.answers.at(-1)]).toEqual([LIMITS.halfOpenChannels, null]);
    all[0]!.channel!.message(saying());
    all[1]!.offer();
    expect(all[1]!.channel).toBeUndefined();
    await sim.advance(TIMES.halfOpenMs / 1000 + 1);
    expect(open()).toEqual([all[0]]);
  });
});
