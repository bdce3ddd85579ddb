import { type Client, connect, type Scene } from "marchland/client";
import { serve } from "marchland/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { SOON, TOKEN } from "../support/admin.ts";
import { startServer } from "../support/cli.ts";
import { FLOOR, game, HUM, keep, writeVault } from "../support/keep-world.ts";
import { scratchFolder } from "../support/scratch.ts";
import { available, freePort, startNats, startPostgres } from "../support/services.ts";

type Player = Client<typeof game>;
const SOUND = "sounds/0/hum%20%231.wav";
const VAULT = ["scene?space=vault", "pictures/0?space=vault", "grid?space=vault", SOUND];

async function open(withAuth: boolean): Promise<string> {
  const world = keep(withAuth, writeVault(scratchFolder()));
  const options = { port: 0, path: "/play", data: scratchFolder(), udp: false, adminToken: TOKEN };
  const running = await serve(world, { ...options, logLevel: "silent" });
  onTestFinished(running.close);
  return `${running.url}/`;
}

async function join(url: string | string[], token = "ada"): Promise<Player> {
  const client = await connect(game, url, { token });
  onTestFinished(() => client.close());
  return client;
}

const statusOf = async (url: string, init?: RequestInit): Promise<number> => (await fetch(url, init)).status;
const bytesOf = async (url: string | URL): Promise<Buffer> => Buffer.from(await (await fetch(url)).arrayBuffer());

/** Asks for the scene in the very frame that brings the space, before the store has the player's key or its handoff. */
function enter(client: Player, to: string): Promise<Scene> {
  return new Promise((resolve) => {
    client.onSpace(({ name }) => name === to && resolve(client.scene()));
    client.me.actions.setKeys({ keys: 1 });
    client.me.actions.go({ to });
  });
}

async function expectVault(client: Player): Promise<string[]> {
  const { zones, art, gridUrl } = await enter(client, "vault");
  await expect.poll(() => client.environment.sounds.length, SOON).toBe(1);
  const sound = new URL(client.environment.sounds[0]!.url, gridUrl).href;
  expect([zones[0]!.name, await bytesOf(art.images[0]!), await bytesOf(sound)]).toEqual(["hoard", FLOOR, HUM]);
  expect(await statusOf(gridUrl)).toBe(200);
  return [art.images[0]!, sound, gridUrl];
}

test("with auth, a stranger gets no map, not even one that a player has just fetched", async () => {
  const url = await open(true);
  const ada = await join(url);
  expect((await ada.scene()).art.images.length).toBeGreaterThan(0);
  await expectVault(ada);
  const guess = { headers: { authorization: `Bearer ${ada.me.id}/${"0".repeat(32)}` } };
  for (const path of [
    ...VAULT,
    "scene?space=town",
    "pictures/0?space=town",
    "grid",
    "scene?space=none",
    "grid?space=none",
  ]) {
    const statuses = [
      await statusOf(url + path),
      await statusOf(url + path, guess),
      await statusOf(url + path, { method: "HEAD" }),
    ];
    expect([path, statuses]).toEqual([path, [401, 401, 401]]);
  }
  for (const path of VAULT)
    expect(await statusOf(url + path, { headers: { authorization: `Bearer ${TOKEN}` } })).toBe(200);
});

test.each([true, false])(
  "guards of spaces and of doors decide which scenes a player gets (auth: %s)",
  async (withAuth) => {
    const ada = await join(await open(withAuth));
    const spaces = ["town", "isles", "vault", "crypt", "ossuary", "cell", "none"];
    const allowed = async (): Promise<string[]> =>
      (
        await Promise.all(
          spaces.map((space) =>
            ada.scene(space).then(
              () => space,
              () => [],
            ),
          ),
        )
      ).flat();
    expect(await allowed()).toEqual(["town", "isles"]);
    await expect(ada.scene("vault")).rejects.toThrow(
      'the scene of "vault" could not be fetched: the player may not be there',
    );
    await enter(ada, "cell");
    await expect.poll(allowed, SOON).toEqual(spaces.slice(0, -1));
    // A player who is inside needs no key.
    ada.me.actions.setKeys({ keys: 0 });
    await expect.poll(allowed, SOON).toEqual(["town", "isles", "cell"]);
  },
);

test("in a guest world, only the spaces that have an unguarded way in are public", async () => {
  const url = await open(false);
  for (const path of ["scene?space=town", "pictures/0?space=town", "grid", "grid?space=isles"])
    expect(await statusOf(url + path)).toBe(200);
  for (const path of [...VAULT, "scene?space=ossuary", "grid?space=none"]) expect(await statusOf(url + path)).toBe(401);
  for (const query of ["%73pace=vault&space=town", "space=town&space=vault", "space=vault&space=town"]) {
    for (const route of ["grid", "scene"])
      expect(await (await fetch(`${url}${route}?${query}`)).text()).not.toMatch(/vault|hoard/);
  }
  const policy = await fetch(`${url}policy`);
  expect(await policy.text()).not.toContain("secret");
  expect(policy.headers.get("content-security-policy")).toContain("connect-src 'self' https: wss:;");
  await expectVault(await join(url));
});

test("a signed URL opens one thing, holds no resume key, is kept by no cache, and ends with its session", async () => {
  const url = await open(true);
  const ada = await join(url);
  const spy = vi.spyOn(globalThis, "fetch");
  onTestFinished(() => spy.mockRestore());
  const urls = await expectVault(ada);
  const [scene, init] = spy.mock.calls[0] as [string, RequestInit];
  const key = new Headers(init.headers).get("authorization")!.split("/")[1]!;
  expect([key.length, urls.join().includes(key)]).toEqual([32, false]);
  for (const response of [await fetch(scene, init), ...(await Promise.all(urls.map((each) => fetch(each))))]) {
    expect([response.status, response.headers.get("cache-control")]).toEqual([200, "private, no-store"]);
  }
  const signature = new URL(urls[0]!).searchParams.get("signature")!;
  for (const path of ["pictures/0?space=town&", "scene?space=vault&", `${SOUND}?`]) {
    const headers = { authorization: `Bearer ${signature}` };
    expect(await statusOf(`${url}${path}${new URLSearchParams({ signature })}`, { headers })).toBe(401);
  }

  const statuses = (all: string[]): Promise<number[]> => Promise.all(all.map((each) => statusOf(each)));
  const second = await join(url);
  expect([...(await statuses(urls)), await statusOf(scene, init)]).toEqual([401, 401, 401, 401]);
  const { images } = (await second.scene()).art;
  expect(await statuses(images)).toEqual([200]);
  second.close();
  await expect.poll(() => statuses(images), SOON).toEqual([401]);
});

test("the scene comes from the gateway that answered, and a busy answer is tried again", async () => {
  const ada = await join([`http://127.0.0.1:${await freePort()}/`, await open(true)]);
  const spy = vi.spyOn(globalThis, "fetch").mockResolvedValueOnce(new Response(null, { status: 503 }));
  onTestFinished(() => spy.mockRestore());
  expect(await statusOf((await ada.scene()).art.images[0]!)).toBe(200);
});

async function startKeep(folder: string, ...args: string[]): Promise<string> {
  const server = await startServer(["test/support/keep-world.ts", ...args], { env: { KEEP_FOLDER: folder } });
  onTestFinished(async () => void (await server.stop()));
  return server.url;
}

test("the parent process serves the players of forked gateways", async () => {
  await expectVault(await join(await startKeep(writeVault(scratchFolder()), "--gateways", "2", "--workers", "1")));
});

test.skipIf(!available.nats || !available.postgres)("any gateway of a cluster honours a signed URL", async () => {
  const services = await Promise.all([startNats(), startPostgres()]);
  onTestFinished(async () => void (await Promise.all(services.map((service) => service.stop()))));
  const args = [writeVault(scratchFolder()), "--bus", services[0].url, "--store", services[1].url] as const;
  const [first, second] = [await startKeep(...args), await startKeep(...args, "--role", "gateway")];
  for (const url of await expectVault(await join(first))) expect(await statusOf(url.replace(first, second))).toBe(200);
});
