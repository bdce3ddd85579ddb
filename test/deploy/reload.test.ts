import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { connect as dial } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { serve } from "../../src/server/index.ts";
import { runCli } from "../support/cli.ts";
import { worldOf } from "../support/deploy-world.ts";
import { ADMIN, Market, PATIENT, reload, serveVersion, writeVersion } from "../support/merchants.ts";
import { scratchFolder } from "../support/scratch.ts";

vi.setConfig({ testTimeout: 90_000 });

/** Opens one TCP connection after another while `work` runs, and gives the errors. */
async function refusalsDuring(url: string, work: () => Promise<void>): Promise<string[]> {
  const refusals: string[] = [];
  let isWorking = true;
  const knocking = (async () => {
    for (; isWorking; await sleep(2)) {
      const socket = dial(Number(new URL(url).port), "127.0.0.1");
      await once(socket, "connect").catch(({ code }) => refusals.push(code));
      socket.destroy();
    }
  })();
  await work().finally(() => (isWorking = false));
  await knocking;
  return refusals;
}

test("G14: new handlers reach forked workers and gateways, with the port open throughout, and UDP comes back", async () => {
  const [file, data] = [writeVersion({ handlers: 1 }), scratchFolder()];
  const server = await serveVersion(file, "--data", data, "--workers", "2", "--gateways", "1");
  const market = await Market.open([server.url], 6, { transport: "udp" });
  await market.untilPlaying(1);
  const oldPid = server.pid;

  // The old children have to start again from the code that they have loaded.
  writeVersion({ handlers: 2, atSwitch: "throws" }, file);
  expect(await reload(server)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("the land will not have it"),
  });
  await market.untilPlaying(1);

  writeVersion({ handlers: 3 }, file);
  const refusals = await refusalsDuring(server.url, async () => {
    const { status, stdout } = await reload(server);
    expect([status, stdout]).toEqual([
      0,
      expect.stringMatching(/unchanged.*\n.*paused for \d+ ms, and 6 of 6 players/),
    ]);
  });
  expect(refusals).toEqual([]);
  await market.untilPlaying(3);
  await market.audit();
  await expect.poll(() => server.metric("datagrams_sent_total"), PATIENT).toBeGreaterThan(0);
  await expect.poll(() => server.errorOutput()).not.toContain("UDP is not available");
  await vi.waitFor(() => expect(() => process.kill(oldPid, 0)).toThrow(), PATIENT);

  const rival = await runCli(["serve", file, "--data", data]);
  expect(rival).toMatchObject({ status: 1, stderr: expect.stringContaining("is using this data folder") });
  expect((await server.stop()).status).toBe(0);
});

test("G14: the old version runs on after a broken module, one that does not fit, and a crash at the switch", async () => {
  const file = writeVersion({ handlers: 1 });
  const server = await serveVersion(file);
  const market = await Market.open([server.url], 4);
  const expectRefusal = async (reason: RegExp): Promise<void> => {
    expect(await reload(server)).toEqual({ status: 1, stdout: "", stderr: expect.stringMatching(reason) });
    await market.untilPlaying(1);
  };
  const stranger = await runCli(["reload", server.url, "--admin-token", "not-the-token-of-this-world"]);
  expect(stranger).toMatchObject({ status: 1, stderr: "marchland: that is not the admin token\n" });

  appendFileSync(file, "broken(");
  await expectRefusal(/^marchland: .*world\.ts/);
  writeVersion({ handlers: 2, isUnfit: true }, file);
  await expectRefusal(/spent/);
  expect(await server.metric("logins_total")).toBe(4);
  writeVersion({ handlers: 2, atSwitch: "dies" }, file);
  await expectRefusal(/ended with SIGKILL/);

  writeVersion({ handlers: 2 }, file);
  const outcomes = await Promise.all([reload(server, "--json"), reload(server, "--json")]);
  expect(outcomes.map(({ stderr }) => stderr).sort()).toEqual(["", "marchland: another deploy is under way\n"]);
  expect(JSON.parse(outcomes.find(({ status }) => status === 0)!.stdout)).toMatchObject({ changes: [], resumed: 4 });
  await market.untilPlaying(2);

  // The supervisor looks after the new process as it did after the first.
  await market.audit();
  const { pid } = server;
  process.kill(pid, "SIGKILL");
  await expect.poll(() => server.pid, PATIENT).not.toBe(pid);
  expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
});

test("G14: serve() cannot reload, but is replaced by a process with a deploy id, on its folder and its port", async () => {
  const data = scratchFolder();
  const options = { data, adminToken: ADMIN.env.MARCHLAND_ADMIN_TOKEN, logLevel: "silent" } as const;
  const first = await serve(worldOf({ handlers: 1 }), { ...options, port: 0, deployId: "v1" });
  onTestFinished(first.close);
  const { url } = first;
  const market = await Market.open([url], 4);
  await market.untilPlaying(1);
  expect(await reload(first)).toMatchObject({ status: 1, stderr: expect.stringContaining("--deploy-id") });

  const flags = ["--data", data, "--port", new URL(url).port, "--no-restart"];
  const second = await serveVersion(writeVersion({ handlers: 2 }), ...flags, "--deploy-id", "v2");
  await first.closed;
  await market.untilPlaying(2);
  await market.audit();

  // The old version stays out even when nothing is running.
  await second.stop();
  const again = serve(worldOf({ handlers: 1 }), { ...options, port: 0, deployId: "v1" });
  await expect(again).rejects.toThrow('the deploy "v1" has been replaced');
});
