import { defineGame, entity, t } from "marchland";
import { defineSetup } from "marchland/server";
import { expect, test } from "vitest";
import { startClient } from "../../src/client/client.ts";
import type { SocketEvents } from "../../src/client/connection/socket.ts";
import { loadRules } from "../../src/server/load/load.ts";
import { Simulation } from "../../src/testing/simulation.ts";
import { Cluster } from "../../src/testing/simulator/cluster.ts";

const game = defineGame({
  entities: { guest: entity({ player: true, state: { waves: t.u8() }, actions: { wave: {} } }) },
});
const setup = defineSetup(game, { spaces: { land: {} } });
const world = setup.world({
  entities: [setup.entity("guest", { actions: { wave: (me) => me.state.waves++ } })],
  join: ({ name }, enter) => enter("guest", { at: { x: name === "far" ? 5000 : 100, y: 100 } }),
});

async function gateways(options: object) {
  const cluster = new Cluster(loadRules(world).rules, { seed: 1, workers: 1, gateways: 2, delayMs: 1, ...options });
  const sim = new Simulation<typeof game>(cluster, false);
  await sim.advance(1);
  const connect = async (name = "near") => {
    const client = await sim.connect({ name });
    await sim.advance(1.5);
    return client;
  };
  return { sim, connect, players: () => cluster.gateways.map(({ member }) => member!.gauges().players) };
}

test("a joining client is sent to the gateway that already watches its part of the world, and is one character", async () => {
  const { sim, connect, players } = await gateways({ redirects: true });
  for (const name of ["near", "near", "near", "far"]) await connect(name);
  expect([players(), sim.counters.redirects, sim.entities().length]).toEqual([[3, 1], 1, 4]);
});

test("without public addresses there are no redirects", async () => {
  const { sim, connect, players } = await gateways({});
  for (const name of ["near", "near"]) await connect(name);
  sim.cluster.gateways[0]!.drain();
  await sim.advance(3);
  expect([players()[1], sim.counters.redirects]).toEqual([2, 0]);
});

test("a full gateway sends a client to one with room, and when all are full says so", async () => {
  const { connect, players } = await gateways({ redirects: true, maxClients: 2 });
  for (let count = 0; count < 4; count++) await connect();
  expect(players()).toEqual([2, 2]);
  await expect(connect()).rejects.toMatchObject({ code: "full" });
});

test("a full gateway lets a client resume while its old socket seems open, and nobody else in by that key", async () => {
  const { sim, players } = await gateways({ gateways: 1, maxClients: 1 });
  const knock = async (hello: object) => {
    const line = sim.cluster.openRaw();
    line.send(JSON.stringify({ protocol: 2, ...hello }));
    await sim.advance(1.5);
    return line.received.length > 0 ? JSON.parse(line.received[0] as string) : line.closes[0]!.reason;
  };
  const { id, guest, resume } = await knock({});
  expect(await knock({ guest, resume: "another key" })).toMatch("full");
  expect(await knock({ guest, resume })).toMatchObject({ id, resumed: true });
  for (const _ of [1, 2]) await knock({ resume });
  expect(players()).toEqual([1]);
});

test("a draining gateway sends its clients on, and no action is lost", async () => {
  const { sim, connect, players } = await gateways({ redirects: true });
  const ann = await connect();
  sim.cluster.gateways[0]!.drain();
  for (let count = 0; count < 20; count++) {
    ann.me.actions.wave();
    await sim.advance(0.02);
  }
  await sim.advance(1);
  expect([ann.me.state.waves, players()[1], sim.counters.redirects]).toEqual([20, 1, 1]);
});

test.each([
  [
    "a loop",
    { "wss://a/": "https://b/", "wss://b/": "https://a/" },
    ["wss://a/", "wss://b/", "wss://b/ stay"],
    "redirect_loop",
  ],
  [
    "no end",
    { "wss://a/": "wss://b", "wss://b/": "wss://c", "wss://c/": "wss://d", "wss://d/": "wss://e" },
    ["wss://a/", "wss://b/", "wss://c/", "wss://d/", "wss://d/ stay"],
    "redirect_loop",
  ],
  ["a way out of TLS", { "wss://a/": "http://b/" }, ["wss://a/", "wss://a/ stay"], "redirect_loop"],
  [
    "a gateway that is down",
    { "wss://a/": "https://b/" },
    ["wss://a/", "wss://b/", "wss://a/ stay", "wss://b/ stay"],
    "unreachable",
  ],
])("a client that is redirected into %s stops", async (_, ways: Record<string, string>, expected, code) => {
  const { timeline } = (await gateways({})).sim.cluster;
  const tried: string[] = [];
  const open = (url: string, events: SocketEvents) => {
    timeline.after(1, events.open);
    const send = (hello: unknown) => {
      tried.push(JSON.parse(String(hello)).stay ? `${url} stay` : url);
      timeline.after(1, () => events.close(ways[url] ? 4012 : 1006, ways[url] ?? ""));
    };
    return { send, close() {} };
  };
  const platform = { open, now: () => timeline.now, every: timeline.every.bind(timeline), random: () => 0 };
  const refused = expect(startClient(null, ["wss://a/"], {}, platform)).rejects.toMatchObject({ code });
  await timeline.run(5000);
  await refused;
  expect(tried).toEqual(expected);
});
