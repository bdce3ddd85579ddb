import { appendFileSync } from "node:fs";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { runCli, type TestServer } from "../support/cli.ts";
import { ADMIN, Market, PATIENT, reload, serveVersion, writeVersion } from "../support/merchants.ts";
import { freePorts } from "../support/ports.ts";
import { available, startNats, startPostgres } from "../support/services.ts";

vi.setConfig({ testTimeout: 120_000 });

const CLIENTS = 200;
const EXTENDED = { handlers: 2, isExtended: true };

async function untilCrossing(worker: TestServer): Promise<void> {
  await expect.poll(() => worker.metric("handoffs_total"), PATIENT).toBeGreaterThan(20);
}

async function storedState({ url }: TestServer): Promise<Record<string, number>> {
  const headers = { authorization: `Bearer ${ADMIN.env.MARCHLAND_ADMIN_TOKEN}` };
  const answer = await fetch(`${url}/admin/v1/read`, { method: "POST", headers, body: '{"target":{"user":"0"}}' });
  return (await answer.json()).entity.state;
}

/** Reloads amid payments and crossings, to a version that adds a field, renames one, adds a type and moves a wall. */
async function extend(
  market: Market,
  files: readonly string[],
  gateway: TestServer,
  worker: TestServer,
): Promise<void> {
  await market.untilPlaying(1);
  await untilCrossing(worker);
  for (const file of files) writeVersion(EXTENDED, file);
  const { status, stdout, stderr } = await reload(gateway);
  if (process.env.MEASURE) console.log(stdout);
  expect([status, stderr]).toEqual([0, ""]);
  await market.untilPlaying(2);
  await untilCrossing(worker);
  await market.audit();
  for (const change of [/luck/, /outlay/, /stall/, /paused for \d+ ms, and \d+ of 200/]) expect(stdout).toMatch(change);
  expect(await storedState(gateway)).toMatchObject({ luck: 7, outlay: expect.any(Number) });
  expect(await worker.metric("takeovers_total")).toBe(0);
}

it("G14: 200 clients play through a new definition in one process", async () => {
  const file = writeVersion({ handlers: 1 });
  const server = await serveVersion(file);
  await extend(await Market.open([server.url], CLIENTS), [file], server, server);
});

describe.skipIf(!available.nats || !available.postgres)("G14, with NATS and PostgreSQL", () => {
  async function clusterFlags(): Promise<string[]> {
    const [nats, postgres] = await Promise.all([startNats(), startPostgres()]);
    onTestFinished(async () => void (await Promise.all([nats.stop(), postgres.stop()])));
    return ["--store", postgres.url, "--bus", nats.url];
  }

  it("200 clients play through a new definition, which no machine takes until all can", async () => {
    const cluster = await clusterFlags();
    const files = [writeVersion({ handlers: 1 }), writeVersion({ handlers: 1 })] as const;
    const [both, worker] = await Promise.all([
      serveVersion(files[0], ...cluster),
      serveVersion(files[1], ...cluster, "--role", "worker"),
    ]);
    writeVersion(EXTENDED, files[0]);
    appendFileSync(files[1], "broken(");
    expect(await reload(both)).toMatchObject({ status: 1, stderr: expect.stringContaining(files[1]) });

    const metric = async (name: string): Promise<number> => (await both.metric(name)) + (await worker.metric(name));
    await extend(await Market.open([both.url], CLIENTS), files, both, { ...worker, metric });
    for (const server of [both, worker]) expect(server.logs().filter(({ msg }) => msg === "serving")).toHaveLength(2);
  });

  it("containers take over once there is a gateway and a worker, and the old ones exit and stay out", async () => {
    const cluster = [...(await clusterFlags()), "--no-restart"];
    const [before, after] = [writeVersion({ handlers: 1 }), writeVersion({ handlers: 2 })];
    const old = await serveVersion(before, ...cluster);
    const [port] = await freePorts(1);
    const url = `http://127.0.0.1:${port}`;
    const market = await Market.open([old.url, url], 6);

    const gateway = serveVersion(after, ...cluster, "--deploy-id", "v2", "--role", "gateway", "--port", String(port));
    await vi.waitFor(async () => expect((await fetch(`${url}/healthz`)).status).toBe(200), PATIENT);
    await expect.poll(() => old.errorOutput(), PATIENT).toContain("a deploy has begun");
    await market.untilPlaying(1);
    expect((await fetch(`${url}/readyz`)).status).toBe(503);

    const startWorker = (): Promise<TestServer> =>
      serveVersion(after, ...cluster, "--deploy-id", "v2", "--role", "worker");
    await Promise.all([gateway, startWorker(), startWorker()]);
    // That signal does nothing to a running process, so this only waits for its end.
    expect((await old.stop("SIGCONT")).status).toBe(0);
    await market.untilPlaying(2);

    const again = await runCli(["serve", before, ...cluster]);
    expect(again).toMatchObject({ status: 1, stderr: expect.stringContaining('the cluster runs the deploy "v2"') });
    await market.audit();
  });
});
