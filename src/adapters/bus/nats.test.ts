import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { inspect } from "node:util";
import { nkeys } from "@nats-io/transport-node";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { inbox, until, untilLinked } from "../../../test/support/buses.ts";
import { certificate } from "../../../test/support/certificates.ts";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { available, freePort, type NatsService, startNats } from "../../../test/support/services.ts";
import { InputError } from "../../base/errors.ts";
import { type Bus, EVERYONE } from "../../ports/bus.ts";
import { openNatsBus } from "./nats.ts";

async function serve(...args: string[]): Promise<NatsService> {
  const server = await startNats(args);
  onTestFinished(() => server.stop());
  return server;
}

async function join(url: string, world = "world", logs: string[] = []): Promise<Bus> {
  const bus = await openNatsBus(url, world, (level, message) => logs.push(`${level}: ${message}`));
  onTestFinished(() => bus.close());
  return bus;
}

/** A way to the server whose connections can all fall silent, as behind a firewall that has forgotten them. */
async function relay(url: string): Promise<{ url: string; forget: () => void }> {
  const sockets: Socket[] = [];
  const server = createServer((near) => {
    const far = connect(Number(new URL(url).port), "127.0.0.1");
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const forget = () => sockets.map((socket) => socket.unpipe().pause());
  return { url: `nats://127.0.0.1:${server.address().port}`, forget };
}

function written(text: string, file = `${scratchFolder()}/file`): string {
  writeFileSync(file, text);
  return file;
}

/** A server's configuration with an operator and an account, and the credentials file of a user of that account. */
function decentralisedAuth(): { config: string; creds: string } {
  const [operator, account, user] = [nkeys.createOperator(), nkeys.createAccount(), nkeys.createUser()];
  const jwt = (issuer: typeof user, subject: typeof user, nats: object): string => {
    const claims = { iss: issuer.getPublicKey(), sub: subject.getPublicKey(), nats: { ...nats, version: 2 } };
    const parts = [{ typ: "JWT", alg: "ed25519-nkey" }, claims];
    const text = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    return `${text}.${Buffer.from(issuer.sign(Buffer.from(text))).toString("base64url")}`;
  };
  const limits = { subs: -1, data: -1, payload: -1 };
  const block = (name: string, text: string): string => `-----BEGIN ${name}-----\n${text}\n------END ${name}------\n\n`;
  return {
    config: written(`
      operator: "${jwt(operator, operator, { type: "operator" })}"
      resolver: MEMORY
      resolver_preload: { ${account.getPublicKey()}: "${jwt(operator, account, { type: "account", limits: { ...limits, conn: -1 } })}" }`),
    creds: written(
      block("NATS USER JWT", jwt(account, user, { type: "user", ...limits })) +
        block("USER NKEY SEED", Buffer.from(user.getSeed()).toString()),
    ),
  };
}

async function expectRefusal(url: string, cause: RegExp): Promise<void> {
  const error = await openNatsBus(url, "world").catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(inspect(error)).toMatch(cause);
  expect(inspect(error)).not.toContain("hunter2");
}

it("refuses a bad NATS URL or an absent server, without showing the password", async () => {
  const host = `127.0.0.1:${await freePort()}`;
  await expectRefusal(`nats://name:hunter2@${host}`, /NATS at 127.0.0.1:\d+: cannot connect: connection refused/);
  await expectRefusal(`nats://${host}/hunter2@${host}`, /percent-encoded/);
  await expectRefusal(`http://name:hunter2@${host}`, /not of the form/);
  await expectRefusal(`nats://a:hunter2@${host},nats://a:other@${host}`, /same password/);
  await expectRefusal(`nats://${host}?password=hunter2`, /may have only creds/);
  await expectRefusal(`nats://${host}?creds=${written("hunter2")}`, /as a NATS credentials file/);
  await expectRefusal("hunter2", /not of the form/);
});

describe.skipIf(!available.nats)("the NATS bus", () => {
  it.each([
    [["--user", "name", "--pass", "p@ss/word"], "name:p%40ss%2Fword"],
    [["--user", "name", "--pass", "one,two"], "name:one,two"],
    [["--auth", "token"], "token"],
  ])("signs in to a server started with %j", async (args, credentials) => {
    const { url } = await serve(...args);
    const signed = url.replace("//", `//${credentials}@`);
    await untilLinked(await join(signed), await join(signed));
    await expectRefusal(url.replace("//", "//name:hunter2@"), /authorization/i);
  });

  it("signs in with a credentials file, named in the URL or by NATS_CREDS", async () => {
    const { config, creds } = decentralisedAuth();
    const { url } = await serve("--config", config);
    await expectRefusal(url, /auth/i);
    const first = await join(`${url}?creds=${creds}`);
    vi.stubEnv("NATS_CREDS", creds);
    onTestFinished(() => void vi.unstubAllEnvs());
    await untilLinked(first, await join(url));
  });

  it.each(["tls", "nats"])("checks a certificate against the IP address in a %s:// URL", async (scheme) => {
    const urlFor = async (name: string): Promise<{ url: string; cert: string }> => {
      const { cert, key } = certificate(name);
      return { url: (await serve("--tls", "--tlscert", cert, "--tlskey", key)).url.replace("nats", scheme), cert };
    };
    const [right, wrong] = [await urlFor("IP:127.0.0.1"), await urlFor("DNS:localhost")];
    await join(`${right.url}?tlsca=${right.cert}`);
    await expectRefusal(right.url, /self.signed/);
    await expectRefusal(`${wrong.url}?tlsca=${wrong.cert}`, /IP: 127.0.0.1 is not in the cert's list/);
    await join(`${wrong.url.replace("127.0.0.1", "localhost")}?tlsca=${wrong.cert}`);
  });

  it("refuses a server without TLS at a tls:// URL", async () => {
    await expectRefusal((await serve()).url.replace("nats", "tls"), /does not support 'tls'/);
  });

  it("takes a list of servers, and moves to another when one fails", async () => {
    const [first, second] = [await serve(), await serve()];
    const list = `nats://127.0.0.1:${await freePort()}, ${first.url},${new URL(second.url).host}`;
    let bus!: Bus;
    await second.restart(async () => {
      bus = await join(list);
    });
    await first.stop();
    await untilLinked(bus, await join(second.url));
  });

  it("logs a lost connection once, and its return", async () => {
    const server = await serve();
    const logs: string[] = [];
    const bus = await join(server.url, "world", logs);
    await server.restart(() => until(() => logs.length > 0));
    await until(() => logs.length > 1);
    await bus.close();
    expect(logs).toEqual(["error: lost the connection to NATS", "info: connected to NATS again"]);
  });

  it("does not start without its permissions, logs their loss, and hears again when they return", async () => {
    const config = (publish: string, subscribe: string): string => `authorization { users: [
      { user: u, password: hunter2, permissions: { publish: "${publish}.>", subscribe: "${subscribe}.>" } }
      { user: writer, password: hunter2, permissions: { subscribe: "app.>" } }
      { user: reader, password: hunter2, permissions: { publish: "app.>" } }
    ] }`;
    const file = written(config("marchland", "marchland"));
    const server = await serve("--config", file);
    const as = (user: string): string => server.url.replace("//", `//${user}:hunter2@`);
    await expectRefusal(as("writer"), /Violation for Subscription.*"marchland.>"/);
    await expectRefusal(as("reader"), /Violation for Publish.*"marchland.>"/);

    const logs: string[] = [];
    const bus = await join(as("u"), "world", logs);
    const heard = inbox(bus, "test");
    const broadcast = (): void => bus.send(EVERYONE, "hello");
    written(config("app", "app"), file);
    server.signal("SIGHUP");
    await until(() => logs.length > 1, broadcast);
    heard.length = 0;
    written(config("marchland", "marchland"), file);
    server.signal("SIGHUP");
    await until(() => heard.length > 0, broadcast);
    expect(logs).toEqual(Array(2).fill("error: NATS denied a permission"));
  });

  it("keeps worlds apart, whatever their ids hold", async () => {
    const { url } = await serve();
    const worlds = ["a.b", "a.*", "> \r\n", ""];
    const buses = await Promise.all(worlds.map((world) => join(url, world)));
    const inboxes = buses.map((bus) => inbox(bus, "test"));
    for (const round of [1, 2]) {
      for (const [n, bus] of buses.entries()) bus.send(EVERYONE, worlds[n]);
      await until(() => inboxes.every((heard) => heard.length >= round));
    }
    expect(inboxes).toEqual(worlds.map((world) => [world, world]));
  });

  it("does not hear its own broadcasts while the server is down, and carries on after a restart", async () => {
    const server = await serve();
    const [one, two] = [await join(server.url), await join(server.url)];
    const [own, early] = [inbox(one, "one"), inbox(two, "early")];
    let late: unknown[] = [];
    await server.restart(async () => {
      await until(
        () => one.dropped > 2,
        () => one.send(EVERYONE, "lost"),
      );
      late = inbox(two, "late");
    });
    await untilLinked(one, two);
    one.send("late", "direct");
    one.send(EVERYONE, "back");
    await until(() => own.length > 0 && late.length > 1);
    expect({ own, early, late }).toEqual({ own: ["back"], early: ["back"], late: ["direct", "back"] });
  });

  it("G7: connects anew when its connection falls silent with data on the way", async () => {
    const { url, forget } = await relay((await serve()).url);
    const bus = await join(url);
    const heard = inbox(bus, "test");
    forget();
    bus.send("nobody", new Uint8Array(30 << 20));
    await until(
      () => heard.length > 0,
      () => bus.send(EVERYONE, "back"),
    );
  });

  it("G10: holds only so much for a server that has gone silent, can still close, and recovers", async () => {
    const server = await serve();
    const [bus, leaving] = [await join(server.url), await join(server.url)];
    const heard = inbox(bus, "test");
    server.signal("SIGSTOP");
    for (const each of [bus, leaving]) {
      for (let n = 0; n < 30; n++) each.send("nobody", new Uint8Array(1 << 20));
      expect(each.dropped).toBe(22);
    }
    await leaving.close();

    server.signal("SIGCONT");
    await until(
      () => heard.length > 0,
      () => bus.send(EVERYONE, "back"),
    );
  });
});
