import { expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../../src/client/index.ts";
import { defineGame, entity, t, walk } from "../../src/index.ts";
import { INSPECTION_LIMITS } from "../../src/protocol/cluster/inspection.ts";
import type { InspectedSpace, LiveSnapshot, Overview } from "../../src/protocol/wire/inspector.ts";
import { defineSetup, serve } from "../../src/server/index.ts";
import { adminOf, EVERYWHERE, SOON, TOKEN } from "../support/admin.ts";
import { startServer } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { available, startNats, startPostgres } from "../support/services.ts";

const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { secret: t.string(16, "mine").server() },
      movement: walk({ speed: 6 }),
      actions: { descend: {} },
    }),
    pebble: entity({}),
  },
});
const shape = { kind: "circle", x: 0, y: 0, radius: 4 } as const;
const portals = [{ name: "window", x: 9000, y: 0, to: "ws://127.0.0.1:1", key: "the-other-worlds-secret" }] as const;
const setup = defineSetup(game, {
  spaces: {
    land: { zones: [{ name: "camp", shape, properties: { safe: true } }], portals },
    crypt: { instance: () => "red" },
    beach: {},
    wilds: { rooms: { size: 32, generate: () => {} } },
  },
});
const hero = setup.entity("hero", {
  start: (me) => me.setZone({ name: "fire", shape }),
  actions: { descend: (me) => me.travel("crypt") },
});
const world = setup.world({
  entities: [hero],
  join: ({ name }, enter) => enter("hero", { at: name === "beach" || name === "wilds" ? name : "land" }),
  populate: {
    beach: (beach) => {
      for (let i = 0; i < INSPECTION_LIMITS.entities + 9; i++)
        beach.spawn("pebble", { at: { x: 100 + i / 99, y: 100 } });
    },
  },
});

async function open() {
  const running = await serve(world, {
    ...{ port: 0, path: "/play", data: scratchFolder(), logLevel: "silent", udp: false, adminToken: TOKEN },
  });
  onTestFinished(running.close);
  const join = async (name: string) => {
    const client = await connect(game, running.url, { name });
    onTestFinished(() => client.close());
    return client;
  };
  return { url: running.url, ask: adminOf(running.url), join };
}

test("the page is open but cannot be framed, its data needs the token, and only a dev server edits", async () => {
  const { url, ask } = await open();
  const page = await fetch(`${url}/inspector`);
  expect([page.status, page.url]).toEqual([200, `${url}/inspector/`]);
  expect(page.headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
  for (const route of ["GET overview", "GET chart", "GET look", "PUT drained/w2", "OPTIONS drained/w2"]) {
    const [method, path] = route.split(" ");
    const response = await fetch(`${url}/inspector/api/${path}?token=${TOKEN}`, { method });
    expect([response.status, response.headers.get("access-control-allow-origin")]).toEqual([401, null]);
  }
  const headers = { authorization: `Bearer ${TOKEN}` };
  for (const method of ["GET", "POST"]) {
    expect((await fetch(`${url}/inspector/api/sheet?space=land`, { method, headers })).status).toBe(404);
  }
  await expect(ask("look?space=land&box=1,2")).rejects.toThrow('"1,2" is not');
  await expect(ask("chart?space=moon")).rejects.toThrow('no space "moon"');
  await expect(ask("drained/w99", "PUT")).rejects.toThrow('no worker "w99"');
});

test("looking wakes nothing, and shows whole states, zones set while running, instances and rooms", async () => {
  const { ask, join } = await open();
  const look = (space: string, more = "") =>
    ask<LiveSnapshot>(`look?space=${encodeURIComponent(space)}&${EVERYWHERE}${more}`);
  const before = await ask<InspectedSpace>("chart?space=land");
  expect(await ask(`chart?space=land&known=${before.version}`)).toBeNull();
  expect(JSON.stringify(before)).not.toContain("secret");
  await look("wilds");

  const { me } = await join("land");
  await expect.poll(async () => (await look("land")).entities.map(([id]) => id), SOON).toEqual([me.id]);
  expect((await look("wilds")).regions).toEqual([]);
  expect((await look("wilds", `&entity=${me.id}`)).chosen?.record.state).toEqual({ secret: "mine" });
  expect((await ask<LiveSnapshot>("look?space=land&box=50,50,60,60")).entities).toEqual([]);
  const places = async () =>
    (await ask<InspectedSpace>("chart?space=land")).places.map(({ key, source }) => `${key} ${source}`);
  await expect.poll(places, SOON).toEqual(["zone camp#0 code", "zone fire#0 running", "portal window#0 code"]);

  me.actions.descend({});
  const instance = async () => (await ask<Overview>("overview")).spaces.find(({ label }) => label === "crypt · red");
  await expect.poll(instance, SOON).toBeDefined();
  const { name } = (await instance())!;
  await expect.poll(async () => (await look(name)).entities.length, SOON).toBe(1);
  expect((await ask<InspectedSpace>(`chart?space=${encodeURIComponent(name)}`)).template).toBe("crypt");

  await join("wilds");
  await expect.poll(async () => (await look("wilds")).rooms.length, SOON).toBeGreaterThan(0);
});

test("an answer is bounded, and keeps the players", async () => {
  const { ask, join } = await open();
  const { me } = await join("beach");
  const look = () => ask<LiveSnapshot>(`look?space=beach&${EVERYWHERE}`);
  await expect.poll(async () => (await look()).omitted, SOON).toBe(10);
  const { entities } = await look();
  expect([entities.length, entities[0]![0]]).toEqual([INSPECTION_LIMITS.entities, me.id]);
});

test("a forked worker is drained with nobody cut off, and takes regions again when it is the last", async () => {
  const args = ["examples/town/world.ts", "--workers", "2", "--gateways", "1", "--unit", "16"];
  const server = await startServer(args, { env: { MARCHLAND_ADMIN_TOKEN: TOKEN } });
  onTestFinished(() => void server.stop());
  const ask = adminOf(server.url);
  const look = () => ask<LiveSnapshot>(`look?space=town&${EVERYWHERE}`);
  const holders = async () => [...new Set((await look()).regions.map(({ worker }) => worker))];
  const { game: town } = await import("../../examples/town/game.ts");
  const client = await connect(town, server.url);
  onTestFinished(() => client.close());
  client.me.move({ x: 1, y: 0 });
  await expect.poll(() => server.metric("handoffs_total"), SOON).toBeGreaterThan(0);
  // Nobody was looking, so none was noted.
  expect((await look()).handoffs).toEqual([]);
  client.me.move({ x: -1, y: 0 });
  await expect.poll(async () => (await look()).handoffs.length, SOON).toBeGreaterThan(0);

  const { members, regions } = await look();
  expect(members.map(({ address }) => address[0]).sort()).toEqual(["g", "w", "w"]);
  const drained = regions[0]!.worker;
  const heir = members.find(({ address }) => address[0] === "w" && address !== drained)!.address;
  await ask(`drained/${drained}`, "PUT");
  await expect.poll(holders, SOON).toEqual([heir]);
  await expect(ask(`drained/${heir}`, "PUT")).rejects.toThrow("no other worker");

  process.kill(server.logs().find(({ member, child }) => member === heir && child)!.child as number, "SIGKILL");
  await expect.poll(holders, SOON).toContain(drained);
  expect(await server.metric("logins_total")).toBe(1);
  client.close();
  expect(JSON.stringify(await server.stop())).not.toContain(TOKEN);
}, 60_000);

test.skipIf(!available.nats || !available.postgres)("over a bus, a worker is seen, drained and resumed", async () => {
  const [nats, postgres] = await Promise.all([startNats(), startPostgres()]);
  onTestFinished(async () => void (await Promise.all([nats.stop(), postgres.stop()])));
  const options = { port: 0, store: postgres.url, bus: nats.url, logLevel: "silent", udp: false } as const;
  const first = await serve(world, options);
  onTestFinished(first.close);
  const client = await connect(game, first.url);
  onTestFinished(() => client.close());
  const second = await serve(world, { ...options, adminToken: TOKEN });
  onTestFinished(second.close);
  const ask = adminOf(second.url);
  const look = () => ask<LiveSnapshot>(`look?space=land&${EVERYWHERE}&entity=${client.me.id}`);
  const owner = async () => (await look()).chosen?.worker;
  const draining = async () => (await look()).members.flatMap(({ address, draining }) => (draining ? address : []));

  await expect.poll(async () => (await look()).members.length, SOON).toBe(4);
  const drained = await vi.waitUntil(owner, SOON);
  await ask(`drained/${drained}`, "PUT");
  await expect.poll(async () => (await owner()) ?? drained, SOON).not.toBe(drained);
  expect([await draining(), (await fetch(`${first.url}/healthz`)).status]).toEqual([[drained], 200]);
  await ask(`drained/${drained}`, "DELETE");
  await expect.poll(draining, SOON).toEqual([]);
});
