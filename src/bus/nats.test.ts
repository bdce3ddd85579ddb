import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { inspect } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { inbox, until, untilLinked } from "../../test/support/buses.ts";
import { available, freePort, type NatsService, startNats } from "../../test/support/services.ts";
import { InputError } from "../base/errors.ts";
import { type Bus, EVERYONE } from "../ports/bus.ts";
import { openNatsBus } from "./nats.ts";

async function serve(...args: string[]): Promise<NatsService> {
  const server = await startNats(args);
  onTestFinished(() => server.stop());
  return server;
}

async function join(url: string, world = "world"): Promise<Bus> {
  const bus = await openNatsBus(url, world);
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
  await expectRefusal("hunter2", /not of the form/);
});

describe.skipIf(!available.nats)("the NATS bus", () => {
  it.each([
    [["--user", "name", "--pass", "p@ss/word"], "name:p%40ss%2Fword"],
    [["--auth", "token"], "token"],
  ])("signs in to a server started with %j", async (args, credentials) => {
    const { url } = await serve(...args);
    const signed = url.replace("//", `//${credentials}@`);
    await untilLinked(await join(signed), await join(signed));
    await expectRefusal(url.replace("//", "//name:hunter2@"), /authorization/i);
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
