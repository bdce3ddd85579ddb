import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { serve } from "../../src/server/index.ts";
import { SOON, TOKEN } from "../support/admin.ts";
import { runCli, startServer } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { available, startPostgres } from "../support/services.ts";
import { shop } from "../support/shop-world.ts";

const USER = "../a?b#%2F 🦉";

async function post(url: string, operation: string, body: unknown, token = TOKEN) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const response = await fetch(`${url}/admin/v1/${operation}`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}` },
    body: text,
  });
  return { status: response.status, ...(await response.json()) };
}

async function start(...flags: string[]) {
  const server = await startServer(["test/support/shop-world.ts", "--admin-token", TOKEN, ...flags]);
  onTestFinished(async () => void (await server.stop()));
  return server;
}

async function login(url: string) {
  const client = await connect(url, { token: USER, reconnectSeconds: 0 });
  onTestFinished(() => client.close());
  return client;
}

describe.each(["LMDB", "PostgreSQL"])("on %s", (store) => {
  test.skipIf(store === "PostgreSQL" && !available.postgres)(
    "an answered webhook survives kill -9, and pays once",
    async () => {
      const postgres = store === "PostgreSQL" ? await startPostgres() : null;
      onTestFinished(() => postgres?.stop());
      const flags = ["--no-restart", ...(postgres ? ["--store", postgres.url] : ["--data", scratchFolder()])];
      const pay = async (url: string) => {
        const order = (i: number) => ({
          target: { user: USER },
          message: "grant",
          payload: { gold: 10 ** (i % 4) },
          once: `order-${i % 4}`,
        });
        const answers = await Promise.all(Array.from({ length: 20 }, (_, i) => post(url, "send", order(i))));
        expect(answers.filter(({ status }) => status !== 200)).toEqual([]);
        return answers.filter(({ sent }) => sent).length;
      };
      const first = await start(...flags);
      await login(first.url);
      const sent = await pay(first.url);
      await first.stop("SIGKILL");

      const { url } = await start(...flags);
      const { me } = await login(url);
      await expect.poll(() => me.state.gold, SOON).toBe(1111);
      expect([sent, await pay(url)]).toEqual([4, 0]);
      await post(url, "send", { target: me.id, message: "grant", payload: { gold: 10_000 } });
      await expect.poll(() => me.state.gold, SOON).toBe(11_111);
      expect(await post(url, "erase-user", { user: USER })).toEqual({ status: 200, mentionedBy: [] });
    },
  );
});

test("the command line manages a world whose gateway and worker are forked", async () => {
  const { url } = await start("--workers", "1", "--gateways", "1");
  const cli = (...args: string[]) =>
    runCli(["admin", ...args, "--url", url], { env: { MARCHLAND_ADMIN_TOKEN: TOKEN } });
  const answer = async (...args: string[]) => JSON.parse((await cli(...args)).stdout);
  const client = await login(url);
  client.me.actions.order();
  expect(await answer("send", `@${USER}`, "grant", '{"gold":5}', "--once", "17")).toEqual({ sent: true });
  await expect.poll(() => client.me.state.gold, SOON).toBe(8);
  expect(await answer("kick", USER, "banned")).toEqual({});
  await expect.poll(() => client.status, SOON).toBe("closed");
  expect(await answer("ban", USER, "No cheating.", "--seconds", "600")).toEqual({});
  await expect(login(url)).rejects.toThrow("No cheating.");
  expect((await post(url, "export-user", { user: USER })).ban.until).toBeGreaterThan(Date.now() / 1000);
  expect(await answer("unban", USER)).toEqual({ lifted: true });
  const listed = () => answer("list", "account", "--by", "points", "--from", "1", "--descending", "--limit", "5");
  await expect.poll(listed, SOON).toMatchObject({ services: [{ key: USER }] });
  expect(await answer("read", client.me.id)).toMatchObject({ entity: { state: { gold: 8 } } });
  expect(await cli("erase-user", "007")).toMatchObject({ status: 1, stderr: 'marchland: there is no user "007"\n' });
});

test("running.admin and the HTTP API agree on Maps, and each error has its status", async () => {
  const running = await serve(shop(), {
    port: 0,
    path: "/game",
    data: scratchFolder(),
    adminToken: TOKEN,
    logLevel: "error",
  });
  onTestFinished(() => running.close());
  const { url, admin } = running;
  const { me } = await login(url);
  const bag = JSON.parse('{ "__proto__": [{ "7": 1 }] }');
  expect(await post(url, "send", { target: { user: USER }, message: "pack", payload: { bag } })).toEqual({
    status: 200,
    sent: true,
  });
  const stored = async () => (await admin.read(await admin.player(USER))).state.bag;
  await expect.poll(stored, SOON).toEqual(new Map([["__proto__", [new Map([["7", 1]])]]]));
  expect(JSON.stringify((await post(url, "read", { target: me.id })).entity.state.bag)).toBe(JSON.stringify(bag));
  expect(await post(url, "player", { user: USER })).toEqual({ status: 200, id: me.id });
  expect(await post(url, "service", { type: "guild", key: "007" })).toEqual({ status: 200, id: "guild.@007" });
  expect(await post(url, "read", { target: { type: "guild", key: "007" } })).toEqual({ status: 200, entity: null });
  expect(await post(url, "export-user", { user: USER })).toMatchObject({ characters: [{ id: me.id }] });

  const errors = [
    [401, "not the admin token", "erase-user", { user: USER }, "wrong"],
    [400, '"constructor"', "constructor", {}],
    [400, "must be JSON", "send", "{"],
    [400, '"onse"', "send", { target: me.id, message: "grant", onse: "1" }],
    [400, "grant.gold", "send", { target: me.id, message: "grant", payload: { gold: "5" } }],
    [400, "not 17", "kick", { user: 17 }],
    [404, '"nobody"', "send", { target: { user: "nobody" }, message: "grant" }],
    [413, "at most", "send", " ".repeat(1024 * 1024 + 1)],
  ];
  for (const [status, text, ...request] of errors) {
    expect(await post(url, ...request)).toEqual({ status, error: expect.stringContaining(text) });
  }
});
