import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { type Client, type ConnectOptions, connect } from "../src/client/index.ts";
import { CLOSE_CODES } from "../src/protocol/wire/constants.ts";
import { runCli, startServer, type TestServer } from "./support/cli.ts";
import { scratchFolder } from "./support/scratch.ts";
import { available, startNats, startPostgres } from "./support/services.ts";

const PATIENT = { timeout: 20_000, interval: 20 };

function worldFile(): string {
  const file = join(scratchFolder(), "world.ts");
  writeFileSync(
    file,
    `import { defineGame, entity, t, walk } from "marchland";
    import { defineSetup } from "marchland/server";
    const game = defineGame({ entities: {
      hero: entity({ player: true, state: { gold: t.u32() }, movement: walk({ speed: 8 }), actions: { dig: {} } }),
    } });
    const setup = defineSetup(game, { auth: ({ token }) => ({ id: token }), spaces: { land: {} } });
    export default setup.world({
      entities: [setup.entity("hero", { actions: { dig: (me) => { me.state.gold += 1; } } })],
      join: (_user, enter) => enter("hero", { at: { space: "land", x: 8, y: 8 } }),
    });`,
  );
  return file;
}

async function serve(...args: string[]): Promise<TestServer> {
  const server = await startServer([worldFile(), "--gateways", "2", ...args]);
  onTestFinished(async () => void (await server.stop()));
  await expect.poll(async () => (await fetch(`${server.url}/healthz`)).status, PATIENT).toBe(200);
  return server;
}

function login(server: TestServer, tokens: string[], options: ConnectOptions = {}): Promise<Client[]> {
  return Promise.all(
    tokens.map(async (token) => {
      const client = await connect(server.url, { token, ...options });
      onTestFinished(() => client.close());
      return client;
    }),
  );
}

function dig(clients: Client[]): void {
  for (const { me } of clients) me.actions.dig!({});
}

/** Until each sees that everybody has that much. */
async function untilGold(clients: Client[], gold: number): Promise<void> {
  const seen = () => clients.map(({ entities }) => [...entities.values()].map(({ state }) => state.gold));
  await expect.poll(seen, PATIENT).toEqual(clients.map(() => clients.map(() => gold)));
}

function gatewaysOf(server: TestServer): number[] {
  return server.logs().flatMap(({ msg, child }) => (msg === "gateway started" ? [Number(child)] : []));
}

function warningsOf(server: TestServer): Record<string, unknown>[] {
  return server.logs().filter(({ level }) => level !== "info");
}

async function playersByGateway({ url }: TestServer): Promise<number[]> {
  const text = await (await fetch(`${url}/metrics`)).text();
  return [...text.matchAll(/^marchland_players\{.*process="gateway\d".*\} (\d+)$/gm)].map(([, count]) => Number(count));
}

describe("--gateways", () => {
  it("shares clients out, gives each gateway UDP and its own limits, and drains on SIGTERM", async () => {
    const data = ["--data", scratchFolder()];
    const server = await serve(...data, "--max-clients", "2");
    const clients = await login(server, ["a", "b", "c", "d"], { transport: "udp", reconnectSeconds: 0 });
    expect(await playersByGateway(server)).toEqual([2, 2]);
    await expect(login(server, ["e"])).rejects.toMatchObject({ code: "full" });
    // With the warnings, a failure says whether a port was taken or a gateway was killed.
    const transports = () => [...clients.map(({ transport }) => transport), ...warningsOf(server)];
    await expect.poll(transports, PATIENT).toEqual(clients.map(() => "udp"));
    dig(clients);
    await untilGold(clients, 1);

    expect((await server.stop()).status).toBe(0);
    expect(warningsOf(server)).toEqual([]);
    const again = await serve(...data, "--address-header", "X-Forwarded-For", "--max-per-address", "1");
    await untilGold(await login(again, ["a", "b", "c", "d"]), 1);

    // Each gateway lets the address have one.
    const headers = { "X-Forwarded-For": "203.0.113.5" };
    const sockets = [1, 2, 3].map(() => new WebSocket(again.url, { headers }));
    expect((await Promise.race(sockets.map((socket) => once(socket, "close"))))[0]).toBe(CLOSE_CODES.busy);
    expect(await again.metric("addresses_refused_total")).toBe(1);
  });

  it("G4, G7: replaces a gateway that dies, is stopped or hangs, and no action is lost", async () => {
    const server = await serve("--workers", "1");
    const clients = await login(server, ["a", "b", "c", "d"]);
    for (const [turn, signal] of (["SIGKILL", "SIGTERM", "SIGSTOP"] as const).entries()) {
      const broken = Promise.race(clients.map((client) => new Promise((done) => client.onStatus(done))));
      dig(clients);
      // The oldest has clients: its own, or those of the one before.
      process.kill(gatewaysOf(server)[turn]!, signal);
      dig(clients);
      // At least one of these is lent to the gateway that hangs.
      const late = signal === "SIGSTOP" ? await login(server, ["e", "f", "g", "h", "i", "j"]) : [];
      for (const client of late) client.close();
      await broken;
      await expect.poll(() => gatewaysOf(server), PATIENT).toHaveLength(3 + turn);
      await untilGold(clients, 2 * (turn + 1));
    }
    expect(await server.metric("gateway_restarts_total")).toBe(3);
    expect(await server.metric("worker_restarts_total")).toBe(0);

    // This waits for the end of all that share its standard error.
    await server.stop("SIGKILL");
  });

  it.skipIf(!available.nats || !available.postgres)("works on NATS, and its gateways share a public URL", async () => {
    const [nats, postgres] = await Promise.all([startNats(), startPostgres()]);
    onTestFinished(async () => void (await Promise.all([nats.stop(), postgres.stop()])));
    const server = await serve("--bus", nats.url, "--store", postgres.url, "--public-url", "http://127.0.0.1:1");
    const clients = await login(server, ["a", "b"]);
    expect(await playersByGateway(server)).toEqual([1, 1]);
    process.kill(gatewaysOf(server)[0]!, "SIGKILL");
    dig(clients);
    await untilGold(clients, 1);
    expect(await server.metric("redirects_total")).toBe(0);
  });

  it("is refused for a worker", async () => {
    const flags = ["--role", "worker", "--bus", "nats://127.0.0.1:1", "--store", "postgres://127.0.0.1:1/x"];
    const refused = await runCli(["serve", worldFile(), "--gateways", "2", ...flags]);
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("runs no gateways") });
  });
});
