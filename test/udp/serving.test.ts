import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { runCli, startServer } from "../support/cli.ts";
import { udpSocket } from "../support/relays.ts";
import { scratchFolder } from "../support/scratch.ts";
import { join, portOf, serveTally, until } from "../support/tally.ts";

const OFFER = [
  ...["v=0", "o=- 1 0 IN IP4 127.0.0.1", "s=-", "t=0 0", "m=application 9 UDP/DTLS/SCTP webrtc-datachannel"],
  ...["c=IN IP4 127.0.0.1", "a=mid:0", "a=sctp-port:5000", "a=setup:actpass", "a=ice-ufrag:abcd"],
  ...[`a=ice-pwd:${"p".repeat(22)}`, `a=fingerprint:sha-256 ${Array(32).fill("AB").join(":")}`, ""],
].join("\r\n");

/** Logs in with no client library, and gives the gateway's answer to the offer. */
async function answerTo(url: string, offer: string): Promise<string | null> {
  const socket = new WebSocket(url);
  onTestFinished(() => socket.close());
  await once(socket, "open");
  socket.send('{"protocol":2}');
  await once(socket, "message");
  socket.send(JSON.stringify({ udp: offer }));
  return new Promise((resolve) =>
    socket.on("message", (data, binary) => binary || resolve(JSON.parse(String(data)).udp)),
  );
}

const candidatesIn = (answer: string | null): string[] =>
  [...answer!.matchAll(/^a=candidate:.* (\S+) (\d+) typ/gm)].map(([, address, port]) => `${address}:${port}`);

describe("an offer", () => {
  test("is answered with the TCP port's number, and what it names is sent nothing", async () => {
    const running = await serveTally();
    const bystander = await udpSocket();
    let packets = 0;
    bystander.on("message", () => packets++);
    const candidate = `a=candidate:1 1 UDP 2130706431 127.0.0.1 ${bystander.address().port} typ host\r\n`;
    expect(candidatesIn(await answerTo(running.url, OFFER + candidate))).toEqual([`127.0.0.1:${portOf(running)}`]);
    // A whole handshake that began later has ended, so the first one's checks would have gone out.
    const later = await join(running.url);
    await until(() => later.transport === "udp");
    expect(packets).toBe(0);
  });

  test("that is bad is refused, and harms nobody", async () => {
    const { url } = await serveTally();
    const bad = ["", "v=0", OFFER.replace("abcd", "a"), OFFER.replace("AB:", ""), OFFER.replace("mid:0", "mid:\0")];
    expect(await Promise.all(bad.map((offer) => answerTo(url, offer)))).toEqual(bad.map(() => null));
    const client = await join(url);
    await until(() => client.transport === "udp");
  });

  test("is refused by a world without UDP, which leaves the port free", async () => {
    const running = await serveTally({ udp: false });
    expect(await answerTo(running.url, OFFER)).toBeNull();
    await udpSocket(portOf(running));
  });

  test("is also answered with the address that a STUN server has seen", async () => {
    const stun = await udpSocket();
    stun.on("message", (request, { port }) => {
      // A binding response whose XOR-MAPPED-ADDRESS is 127.0.0.1:4242.
      const mapped = Buffer.from("0020000800010000" + "5e12a443", "hex");
      mapped.writeUInt16BE(4242 ^ 0x2112, 6);
      stun.send(Buffer.concat([Buffer.from("0101000c", "hex"), request.subarray(4, 20), mapped]), port, "127.0.0.1");
    });
    const running = await serveTally({ stun: `stun:127.0.0.1:${stun.address().port}`, udpAddress: "localhost" });
    expect(candidatesIn(await answerTo(running.url, OFFER))).toEqual([
      `127.0.0.1:${portOf(running)}`,
      "127.0.0.1:4242",
    ]);
  });
});

test("a shared server gets UDP once it listens", async () => {
  const server = createServer();
  onTestFinished(() => server.close().closeAllConnections());
  const running = await serveTally({ server, path: "/play" });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const client = await join(running.url);
  await until(() => client.transport === "udp");
});

test("a server holds its UDP port until it is closed, and no longer", async () => {
  const running = await serveTally();
  const port = portOf(running);
  await expect(udpSocket(port)).rejects.toThrow("EADDRINUSE");
  const client = await join(running.url);
  await until(() => client.transport === "udp");
  await running.close();
  await udpSocket(port);
});

test("settings that cannot work are refused", async () => {
  await expect(serveTally({ udpAddress: "127.0.0.1:0" })).rejects.toThrow('not "127.0.0.1:0"');
  await expect(serveTally({ stun: "turn:127.0.0.1" })).rejects.toThrow('not "turn:127.0.0.1"');
});

test("without node-datachannel, a world is served with one warning", async () => {
  const hook = `export function resolve(name, context, next) { return next(name === "node-datachannel" ? "absent" : name); }`;
  const asUrl = (code: string): string => `data:text/javascript,${encodeURIComponent(code)}`;
  const register = `import { register } from "node:module"; register(${JSON.stringify(asUrl(hook))});`;
  const env = { NODE_OPTIONS: `--import=${asUrl(register)}` };
  const server = await startServer(["examples/town/world.ts"], { env });
  onTestFinished(async () => void (await server.stop()));
  const bots = await runCli(["bots", server.url, "--count=1", "--seconds=0.3", "--transport=udp", "--json"], { env });
  expect(JSON.parse(bots.stdout)).toMatchObject({ connected: 1, overUdp: 0, disconnects: 0 });
  expect(server.logs().filter(({ msg }) => /UDP/.test(String(msg)))).toHaveLength(1);
});

test("a process that has played over UDP ends by itself", () => {
  const script = `
    import { defineGame, entity } from "marchland";
    import { connect } from "marchland/client";
    import { defineSetup, serve } from "marchland/server";
    const game = defineGame({ entities: { hero: entity({ player: true }) } });
    const world = defineSetup(game, { spaces: { land: {} } }).world({ join: (_user, enter) => enter("hero") });
    const running = await serve(world, { port: 0, data: ${JSON.stringify(scratchFolder())} });
    const client = await connect(running.url, { transport: "udp" });
    while (client.transport !== "udp") await new Promise(setImmediate);
    client.close();
    await running.close();`;
  expect(spawnSync(process.execPath, ["--input-type=module", "-e", script], { timeout: 30_000 }).status).toBe(0);
});

test.runIf(process.platform === "linux")("bots use UDP with --workers, and no worker holds the socket", async () => {
  const server = await startServer(["examples/town/world.ts", "--workers", "1"]);
  onTestFinished(async () => void (await server.stop()));
  const workers = (): number[] => server.logs().flatMap(({ child }) => (typeof child === "number" ? child : []));
  await until(() => workers().length === 1);
  process.kill(workers()[0]!, "SIGKILL");
  await until(() => workers().length === 2);
  const local = `0100007F:${portOf(server).toString(16).toUpperCase().padStart(4, "0")}`;
  const rows = readFileSync("/proc/net/udp", "utf8").split("\n");
  const inode = rows.map((row) => row.trim().split(/\s+/)).find((row) => row[1] === local)![9];
  const holds = (pid: number): boolean =>
    readdirSync(`/proc/${pid}/fd`).some((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`) === `socket:[${inode}]`);
  expect([holds(server.pid), holds(workers()[1]!)]).toEqual([true, false]);

  const { stdout } = await runCli(["bots", server.url, "--count=3", "--seconds=2", "--transport=udp", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({ connected: 3, overUdp: 3, disconnects: 0 });
  expect((await server.stop()).status).toBe(0);
});
