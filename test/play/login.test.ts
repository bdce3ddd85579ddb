import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { createAdaptorServer } from "@hono/node-server";
import express from "express";
import { Hono } from "hono";
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { defineGame, entity } from "marchland";
import { connect } from "marchland/client";
import { defineSetup, jwtAuth, serve } from "marchland/server";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { court } from "../support/court.ts";
import { scratchFolder } from "../support/scratch.ts";

const SECRET = "a secret that has thirty-two characters";
const bytesOf = (text: string) => new TextEncoder().encode(text);
const claims = (more = {}) => ({
  sub: "ann",
  name: "Ann",
  iss: "us",
  aud: "game",
  exp: Date.now() / 1000 + 60,
  ...more,
});
const signed = (more = {}, secret = SECRET) =>
  new SignJWT(claims(more)).setProtectedHeader({ alg: "HS256" }).sign(bytesOf(secret));

async function listening(server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as { port: number }).port}`;
}

test("jwtAuth takes a good token, and refuses every other", async () => {
  const auth = jwtAuth({ secret: SECRET, issuer: "us", audience: "game" });
  expect(await auth({ token: await signed({ role: "admin" }) })).toMatchObject({
    id: "ann",
    name: "Ann",
    claims: { role: "admin" },
  });
  const bad = [{ exp: 1 }, { exp: undefined }, { sub: undefined }, { iss: "them" }, { aud: "shop" }].map((more) =>
    signed(more),
  );
  for (const token of [...bad, signed({}, `not ${SECRET}`), new UnsecuredJWT(claims()).encode(), "", "a.b.c"]) {
    expect(await auth({ token: await token })).toBeNull();
  }
  for (const options of [{ secret: undefined }, { secret: "short" }, { jwks: "https://keys.test/" }]) {
    expect(() => jwtAuth(options as never)).toThrow("jwtAuth needs");
  }
});

test("jwtAuth fetches a provider's public keys, and fails aloud when it cannot", async () => {
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  const keys = [await exportJWK(publicKey)];
  const url = await listening(
    createServer((request, response) =>
      response.writeHead(request.url === "/keys" ? 200 : 503).end(JSON.stringify({ keys })),
    ),
  );
  const token = await new SignJWT(claims()).setProtectedHeader({ alg: "ES256" }).sign(privateKey);
  const auth = jwtAuth({ jwks: `${url}/keys`, audience: "game" });
  expect([(await auth({ token }))?.id, await auth({ token: await signed() })]).toEqual(["ann", null]);
  await expect(jwtAuth({ jwks: `${url}/down`, audience: "game" })({ token })).rejects.toThrow();
});

test("a token that is a function is asked for again on reconnecting, also after it has failed", async () => {
  const { sim, join } = court();
  let asked = 0;
  const ann = await join(async () => (++asked === 2 ? Promise.reject(new Error("offline")) : `ann ${asked}`));
  const { id } = ann.me;
  sim.breakConnection(ann);
  await sim.advance(3);
  expect([asked, ann.status, ann.me.id]).toEqual([3, "connected", id]);
  await expect(join(() => "expired")).rejects.toMatchObject({ code: "refused" });
});

test("a kicked player is told why, does nothing more, and leaves the world", async () => {
  const { sim, join, run } = court();
  const [ann, bob] = [await join("ann"), await join("bob")];
  const reasons: unknown[] = [];
  ann.onStatus((status, reason) => reasons.push([status, reason]));
  await run(ann, (me) => me.kick(`Zu viel Lärm\n${"é".repeat(200)}`), 0);
  ann.spy.actions.shout();
  await sim.advance(1);
  expect(reasons).toEqual([["closed", { code: "kicked", message: `Zu viel Lärm ${"é".repeat(53)}` }]]);
  expect([bob.entities.size, (await join("ann")).spy.state.shouts]).toEqual([1, 0]);
});

const game = defineGame({ entities: { hero: entity({ player: true }) } });
const world = defineSetup(game, { auth: jwtAuth({ secret: SECRET }), spaces: { land: {} } }).world({
  join: (_, enter) => enter("hero"),
});

test("a kick holds although the word of it is lost", async () => {
  const { sim, join, run } = court();
  const ann = await join("ann");
  const reasons: unknown[] = [];
  let lost = 0;
  ann.onStatus((_, reason) => reasons.push(reason));
  sim.cluster.network.cuts.add((_from, _to, packet) => JSON.stringify(packet).includes("be gone") && lost++ === 0);
  await run(ann, (me) => me.kick("be gone"), 6);
  expect([reasons, sim.entities()]).toEqual([[{ code: "kicked", message: "be gone" }], []]);
  expect((await join("ann")).me.id).toBe(ann.me.id);
});

test("only the pages of the allowed origins, and the viewer's own, may connect", async () => {
  const running = await serve(world, {
    port: 0,
    data: scratchFolder(),
    logLevel: "silent",
    origins: ["https://game.test"],
  });
  onTestFinished(running.close);
  const token = await signed();
  const answerTo = (origin?: string) =>
    new Promise((resolve) => {
      const socket = new WebSocket(running.url, { origin });
      socket.on("open", () => socket.send(JSON.stringify({ protocol: 2, token })));
      socket
        .on("message", () => [resolve("welcome"), socket.close(1000)])
        .on("close", resolve)
        .on("error", () => {});
    });
  const answers = [];
  for (const origin of ["https://game.test", running.url, undefined, "https://game.test.evil.test", "null"])
    answers.push(await answerTo(origin));
  expect(answers).toEqual(["welcome", "welcome", "welcome", 4002, 4002]);
  await expect(serve(world, { origins: ["game.test"] })).rejects.toThrow('not "game.test"');
});

test.each([
  [
    "Express",
    () =>
      createServer(
        express()
          .use(express.json())
          .get("/token", (_, response) => signed().then((token) => response.send(token))),
      ),
  ],
  [
    "Hono",
    () =>
      createAdaptorServer({
        ...new Hono().get("/token", async (c) => c.text(await signed())),
        overrideGlobalObjects: false,
      }) as Server,
  ],
])("a world lives inside an app of %s, which outlives it", async (_, make) => {
  const server = make();
  const running = await serve(world, { server, path: "/play", data: scratchFolder(), logLevel: "silent" });
  onTestFinished(running.close);
  const url = await listening(server);
  const token = async () => (await fetch(`${url}/token`)).text();
  const client = await connect(game, `${url}/play`, { token, reconnectSeconds: 0 });
  await expect.poll(() => client.profile(client.me.id)?.name).toBe("Ann");
  await running.close();
  await expect.poll(() => client.status).toBe("closed");
  expect([(await fetch(`${url}/play/healthz`)).status, (await token()).split(".").length]).toEqual([404, 3]);
});
