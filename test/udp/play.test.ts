import { expect, test } from "vitest";
import { startProxy, startRelay } from "../support/relays.ts";
import { join, type Player, portOf, serveTally, until } from "../support/tally.ts";

const COUNT = 60;
const NUMBERS = Array.from({ length: COUNT }, (_, n) => n);

function heroIn(viewer: Player, { me }: Player): Player["me"] {
  return viewer.entities.get(me.id) as Player["me"];
}

/** Each walks, and says two numbers a frame. Then all must agree on what was said, and on where everyone stands. */
async function playTogether(players: readonly Player[]): Promise<void> {
  for (const [index, player] of players.entries()) {
    const unsaid = [...NUMBERS];
    player.me.move({ x: 1, y: index });
    player.onFrame(() => {
      for (const n of unsaid.splice(0, 2)) player.me.actions.say({ n });
      if (unsaid.length === 0) player.me.move({ x: 0, y: 0 });
    });
  }
  const pairs = players.flatMap((viewer) => players.map((other) => [viewer, other] as const));
  await until(() => pairs.every(([viewer, other]) => heroIn(viewer, other)?.state.said.length >= COUNT));
  await until(() =>
    pairs.every(([viewer, other]) => {
      const [seen, own] = [heroIn(viewer, other).latest, other.me.latest];
      return own.x > 101 && Math.hypot(seen.x - own.x, seen.y - own.y) < 1 / 64;
    }),
  );
  for (const [viewer, other] of pairs) expect(heroIn(viewer, other).state.said).toEqual(NUMBERS);
}

async function behindRelay(loss: number): Promise<{ url: string; relay: Awaited<ReturnType<typeof startRelay>> }> {
  const relay = await startRelay(loss);
  const running = await serveTally({ udpAddress: relay.address });
  relay.target = portOf(running);
  return { url: running.url, relay };
}

test("G4, G8: through a relay that drops 10% of datagrams, views converge and each action applies once", async () => {
  const { url, relay } = await behindRelay(0.1);
  const players = [await join(url), await join(url)];
  await until(() => players.every(({ transport }) => transport === "udp"));
  const plain = await join(url, {});
  const before = relay.dropped;
  await playTogether([...players, plain]);
  expect(relay.dropped).toBeGreaterThan(before);
  expect(plain.transport).toBe("tcp");
});

test("through a relay that drops every datagram, play goes on over TCP", async () => {
  const { url, relay } = await behindRelay(1);
  const players = [await join(url), await join(url)];
  await until(() => relay.dropped > 0);
  await playTogether(players);
  for (const player of players) expect(player).toMatchObject({ status: "connected", transport: "tcp" });
});

test("with TCP held up in a proxy, others still move, actions still apply, and nobody is pulled back", async () => {
  const { url } = await serveTally();
  const proxy = await startProxy(url, "/games/tally");
  const [watcher, walker] = [await join(proxy.url), await join(url, {})];
  await until(() => watcher.transport === "udp" && heroIn(watcher, walker));
  const seen = heroIn(watcher, walker);
  const xs: number[] = [];
  watcher.onFrame(() => xs.push(seen.latest.x));

  const release = proxy.hold();
  walker.me.move({ x: 1, y: 0 });
  for (const n of NUMBERS) watcher.me.actions.say({ n });
  await until(() => seen.x > 103 && heroIn(walker, watcher).state.said.length === COUNT);
  expect(watcher.me.state.said).toEqual([]);

  xs.splice(0, xs.length, seen.latest.x);
  release();
  watcher.me.actions.say({ n: COUNT });
  await until(() => watcher.me.state.said.length > COUNT);
  expect(watcher.me.state.said).toEqual([...NUMBERS, COUNT]);
  expect(xs.length).toBeGreaterThan(10);
  expect(xs).toEqual(xs.toSorted((a, b) => a - b));
});

test("in a crowd, a datagram fits one packet and holds the nearest", async () => {
  const { url, relay } = await behindRelay(0);
  const proxy = await startProxy(url, "/play");
  const watcher = await join(proxy.url);
  watcher.me.actions.herd({ count: 200 });
  await until(() => watcher.transport === "udp" && watcher.entities.size === 201);
  const sheep = [...watcher.entities.values()].filter(({ type }) => type === "sheep").sort((a, b) => a.x - b.x);
  const release = proxy.hold();
  relay.largest = 0;
  await until(() => sheep[40]!.y > sheep.at(-1)!.y + 0.4);
  release();
  expect(relay.largest).toBeGreaterThan(1000);
  expect(relay.largest).toBeLessThanOrEqual(1280 - 48);
});
