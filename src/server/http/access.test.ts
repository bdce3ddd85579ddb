import { once } from "node:events";
import { get } from "node:http";
import { Hono } from "hono";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { defineGame, entity } from "../../index.ts";
import { defineSetup, serve } from "../index.ts";
import { adminOnly } from "./access.ts";

const game = defineGame({ entities: { hero: entity({ player: true }) } });
const world = defineSetup(game, { spaces: { land: {} } }).world({ join: (_user, enter) => enter("hero") });
const TOKEN = "a-token-for-the-tests";
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

async function metricsOf(adminToken?: string) {
  const running = await serve(world, { port: 0, data: scratchFolder(), logLevel: "silent", udp: false, adminToken });
  onTestFinished(running.close);
  return async (headers: Record<string, string>) => {
    const [response] = await once(get(`${running.url}/metrics`, { headers }), "response");
    response.resume();
    expect(Object.keys(response.headers).filter((name) => /^(access-control|set-cookie)/.test(name))).toEqual([]);
    expect(response.headers["content-security-policy"]).toContain("frame-ancestors 'none'");
    return response.statusCode;
  };
}

test("/metrics needs a token that is set, even on loopback", async () => {
  const status = await metricsOf(TOKEN);
  expect([await status({}), await status({ host: "localhost:1" })]).toEqual([401, 401]);
  const names = ["forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "cf-connecting-ip", "origin"];
  for (const headers of [...names.map((name) => ({ [name]: "a" })), { host: "127.0.0.1.example" }]) {
    expect(await status(headers)).toBe(401);
    expect(await status({ ...headers, ...bearer(`${TOKEN}x`) })).toBe(401);
    expect(await status({ ...headers, cookie: `token=${TOKEN}` })).toBe(401);
    expect(await status({ ...headers, ...bearer(TOKEN) })).toBe(200);
  }
  expect(await status({ "sec-fetch-site": "same-site", ...bearer(TOKEN) })).toBe(403);
});

test("with no token, /metrics is free only on loopback, and nothing stands for a token", async () => {
  const status = await metricsOf("");
  expect([await status({}), await status({ host: "localhost:1" })]).toEqual([200, 200]);
  for (const name of ["forwarded", "x-forwarded-for", "x-real-ip", "origin", "host"])
    expect(await status({ [name]: "a" })).toBe(403);
  for (const token of ["", "undefined"]) expect(await status({ via: "a", ...bearer(token) })).toBe(403);
});

test("a peer that is not on loopback is refused, whatever host it names", async () => {
  const app = new Hono().get("/", adminOnly(undefined, { orLocal: true }), (c) => c.text("ok"));
  const status = async (remoteAddress: string) => {
    const incoming = { socket: { remoteAddress }, headers: {} };
    return (await app.request("/", { headers: { host: "localhost" } }, { incoming })).status;
  };
  expect([await status("::ffff:127.0.0.1"), await status("192.0.2.1")]).toEqual([200, 403]);
});

test("a weak token is refused without being quoted", async () => {
  const error = await serve(world, { adminToken: "hunter2" }).catch(String);
  expect(error).toContain("16 to 512");
  expect(error).not.toContain("hunter2");
});
