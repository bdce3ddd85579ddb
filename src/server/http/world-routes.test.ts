import { expect, onTestFinished, test, vi } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { defineGame, entity } from "../../index.ts";
import { runWithDeadline } from "../deadline.ts";
import { defineSetup, type HttpRoute, serve } from "../index.ts";
import { loadRules } from "../load/load.ts";
import { viewerRoutes } from "./viewer.ts";
import { worldRoutes } from "./world-routes.ts";

const setup = defineSetup(defineGame({ entities: { hero: entity({ player: true }) } }), { spaces: { land: {} } });
const worldWith = (routes: Record<string, HttpRoute>) => setup.world({ routes, join: (_, enter) => enter("hero") });

test("a world answers its routes below its path, with the admin object and a limit on the body", async () => {
  const world = worldWith({
    "POST /shop/unban": async (request, admin) =>
      Response.json(await admin.unban(await request.text()), { status: 201, headers: { "X-Url": request.url } }),
    "GET /away": () => Response.redirect("http://127.0.0.1/there"),
  });
  const running = await serve(world, { port: 0, path: "/play", data: scratchFolder(), logLevel: "silent" });
  onTestFinished(running.close);
  await running.admin.ban("ada");
  const url = `${running.url}/shop/unban?a=1`;
  const post = (body: BodyInit) => fetch(url, { method: "POST", body, duplex: "half" } as RequestInit);
  const answer = await post("ada");
  expect([answer.status, answer.headers.get("X-Url"), await answer.json()]).toEqual([201, url, true]);
  expect(await (await post(new Blob(["ada"]).stream())).json()).toBe(false);
  expect((await fetch(url)).status).toBe(404);
  expect((await fetch(`${running.url}/away`, { method: "HEAD", redirect: "manual" })).status).toBe(302);
  const large = new Blob([new Uint8Array(LIMITS.routeRequestBytes + 1)]);
  for (const body of [large, large.stream()]) expect((await post(body)).status).toBe(413);
});

test("the admin API takes a chunked body too", async () => {
  const adminToken = "a-token-for-the-test";
  const running = await serve(worldWith({}), { port: 0, adminToken, data: scratchFolder(), logLevel: "silent" });
  onTestFinished(running.close);
  const [headers, body] = [{ Authorization: `Bearer ${adminToken}` }, new Blob(['{"user":"ada"}']).stream()];
  const init = { method: "POST", headers, body, duplex: "half" } as RequestInit;
  expect(await (await fetch(`${running.url}/admin/v1/unban`, init)).json()).toEqual({ lifted: false });
});

/** Calls a route with a deadline that the test ends by hand. */
function call(route: HttpRoute, body: BodyInit = "") {
  const [log, timer] = [vi.fn(), vi.fn((_expire: () => void, _ms: number) => () => {})];
  const app = worldRoutes(
    { "POST /a": route },
    { admin: null as never, log, count() {}, run: (work, ms, done) => runWithDeadline(work, ms, timer, done) },
  );
  const response = app.request("/a", { method: "POST", body, duplex: "half" } as RequestInit);
  return { response, log, timer };
}

test.each<[string, HttpRoute]>([
  ["swordfish", () => Promise.reject(new Error("swordfish"))],
  ["swordfish", () => new Response(new ReadableStream({ pull: (stream) => stream.error(new Error("swordfish")) }))],
  ["must return a Response", () => "paid" as never],
])("a route's error is logged, and the caller does not see it: %s", async (message, route) => {
  const { response, log } = call(route);
  expect((await response).status).toBe(500);
  expect(await (await response).text()).not.toContain(message);
  expect(log.mock.calls).toEqual([["error", expect.stringContaining(message), { stack: expect.any(String) }]]);
});

test("a route that is late is aborted and logged, and a body that is late never reaches its route", async () => {
  const route = vi.fn<HttpRoute>(() => new Promise(() => {}));
  const [slowRoute, slowBody] = [call(route), call(route, new ReadableStream())];
  await vi.waitFor(() => expect(route).toHaveBeenCalled());
  for (const { timer } of [slowRoute, slowBody]) {
    expect(timer.mock.calls[0]![1]).toBe(TIMES.routeMs);
    timer.mock.calls[0]![0]();
  }
  expect([(await slowRoute.response).status, slowRoute.log.mock.calls.length]).toEqual([504, 1]);
  expect([(await slowBody.response).status, slowBody.log.mock.calls.length]).toEqual([408, 0]);
  expect(route.mock.calls.map(([request]) => request.signal.aborted)).toEqual([true]);
});

test("a route that is malformed, or has one of the server's own paths, is an error at start-up", () => {
  const load = (name: string, route: HttpRoute = () => new Response()) => loadRules(worldWith({ [name]: route }));
  const viewers = viewerRoutes(new Map()).routes.map(({ path }) => `/${path.split("/")[1]}`);
  for (const path of [...viewers, "/admin/v1/send", "/healthz", "/readyz", "/metrics", "/inspector/api"]) {
    expect(() => load(`POST ${path}`)).toThrow("the server itself answers");
  }
  for (const name of ["/shop", "post /shop", "GET shop", "GET /*", "GET /:id", "GET /a/../scene", "GET /a/"]) {
    expect(() => load(name)).toThrow("a method and an exact path");
  }
  expect(() => load("GET /shop", "text" as never)).toThrow("must be a function");
  for (const name of ["GET /scenes", "GET /.well-known/security.txt"]) load(name);
});
