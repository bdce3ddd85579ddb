import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { exportJWK, generateKeyPair, type JWTPayload, SignJWT } from "jose";
import { expect, onTestFinished, test, vi } from "vitest";
import { jwtAuth } from "./jwt.ts";

const secret = "a secret that has thirty-two characters";

test("other players are never shown the subject or an e-mail address", async () => {
  const nameFor = async (claims: JWTPayload): Promise<string> => {
    const jwt = new SignJWT({ sub: "ada@example.com", ...claims }).setProtectedHeader({ alg: "HS256" });
    return (await jwtAuth({ secret })({ token: await jwt.setExpirationTime("1m").sign(Buffer.from(secret)) }))!.name;
  };
  const fallback = await nameFor({});
  expect(fallback).toMatch(/^Player [0-9a-f]{4}$/);
  for (const name of ["ada@example.com", "Ada <ada@work.example>", " ", 7])
    expect(await nameFor({ name })).toBe(fallback);
  expect([await nameFor({ name: "Ada @ home" }), await nameFor({ sub: "bob" })]).toEqual([
    "Ada @ home",
    expect.not.stringMatching(fallback),
  ]);
});

test.each(["issuer", "audience"])("an %s that is given but empty is refused", (option) => {
  for (const value of [undefined, null, "", " ", [], [undefined]]) {
    expect(() => jwtAuth({ secret, [option]: value })).toThrow(`jwtAuth needs text as its ${option}`);
  }
});

test("logins outlast a failed request for keys and an outage, but not the withdrawal of a key", async () => {
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  const provider = { failures: 1, requests: 0, keys: [{ ...(await exportJWK(publicKey)), kid: "one" }] };
  const server = createServer((_, response) => {
    provider.requests++;
    response.writeHead(provider.failures-- > 0 ? 503 : 200).end(JSON.stringify({ keys: provider.keys }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => {
    vi.useRealTimers();
    server.close().closeAllConnections();
  });
  const auth = jwtAuth({ jwks: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, audience: "game" });
  const logIn = async (afterMinutes: number, kid = "one"): Promise<string | undefined> => {
    vi.setSystemTime(Date.now() + afterMinutes * 60_000);
    const jwt = new SignJWT({ sub: "ada", aud: "game" }).setProtectedHeader({ alg: "ES256", kid });
    return (await auth({ token: await jwt.setExpirationTime("1m").sign(privateKey) }))?.id;
  };

  expect(await logIn(0)).toBe("ada");
  provider.failures = Infinity;
  expect([await logIn(60), await logIn(0), provider.requests]).toEqual(["ada", "ada", 3]);
  // The client tries again after a throw, and gives up after a refusal.
  await expect(logIn(0, "a new key")).rejects.toThrow();
  await expect(logIn(24 * 60)).rejects.toThrow();
  provider.failures = 0;
  expect(await logIn(0)).toBe("ada");
  provider.keys = [];
  expect(await logIn(11)).toBeUndefined();
});
