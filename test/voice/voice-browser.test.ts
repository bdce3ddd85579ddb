import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { coturn, serve } from "marchland/server";
import type { Browser, Page } from "playwright-core";
import { build } from "vite";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { launchBrowser } from "../support/browser.ts";
import { startServer, type TestServer } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { available, startCoturn } from "../support/services.ts";
import type { TestPage } from "./page.ts";
import { office } from "./world.ts";

const PATIENT = { timeout: 30_000, interval: 25 };

let browser: Browser;
let server: TestServer;
let site: Server;

/** One user's tab. */
class Tab {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  static async open(token: string, url = server.url, permissions = ["camera", "microphone"]): Promise<Tab> {
    const page = await browser.newPage({ permissions });
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.text().includes("Error") && errors.push(message.text()));
    onTestFinished(async () => {
      await page.close({ runBeforeUnload: true });
      expect(errors).toEqual([]);
    });
    const { port } = site.address() as AddressInfo;
    await page.goto(`http://127.0.0.1:${port}/?${new URLSearchParams({ server: url, token })}`);
    const tab = new Tab(page);
    await tab.run(() => {});
    return tab;
  }

  run<T, A>(code: (page: TestPage, argument: A) => T, argument?: A): Promise<Awaited<T>> {
    return this.page.evaluate(`started.then((page) => (${code})(page, ${JSON.stringify(argument)}))`);
  }

  async until(holds: (page: TestPage) => unknown): Promise<void> {
    await expect.poll(() => this.run(holds), { ...PATIENT, message: String(holds) }).toBeTruthy();
  }

  join(): Promise<void> {
    return this.run(({ voice }) => voice.join({ camera: true }));
  }

  act(name: string, payload: object): Promise<void> {
    return this.run(({ client }, [name, payload]) => client.me.actions[name]!(payload), [name, payload] as const);
  }

  /** Until more audio packets and video frames have arrived than by now. */
  async receives(): Promise<void> {
    const before = await this.run(({ received }) => received());
    const hasMore = async (): Promise<boolean> => {
      const { audio, frames } = await this.run(({ received }) => received());
      return audio > before.audio && frames > before.frames;
    };
    await expect.poll(hasMore, PATIENT).toBe(true);
  }

  hasNoCall(): Promise<void> {
    return this.until(({ voice, connections }) => {
      return voice.peers.size === 0 && connections.every(({ signalingState }) => signalingState === "closed");
    });
  }
}

const each = (tabs: Tab[], step: (tab: Tab) => Promise<unknown>): Promise<unknown[]> => Promise.all(tabs.map(step));
const negotiations = ({ connections, counts }: TestPage): number[] => [connections.length, counts.offers];

describe.skipIf(!available.chromium)("voice in a browser", () => {
  beforeAll(async () => {
    const bundling = build({
      configFile: false,
      logLevel: "silent",
      resolve: { alias: { "#socket": resolve("src/client/connection/socket-browser.ts") } },
      build: { write: false, minify: false, lib: { entry: "test/voice/page.ts", formats: ["iife"], name: "page" } },
    });
    const args = ["--use-fake-device-for-media-stream=device-count=3", "--deny-permission-prompts"];
    [browser, server] = await Promise.all([
      launchBrowser(available.chromium!, { webGl: false, args }),
      startServer(["test/voice/world.ts", "--gateways", "2"]),
    ]);
    const [code] = [await bundling].flat().flatMap((bundle) => ("output" in bundle ? [bundle.output[0].code] : []));
    site = createServer((_, response) => {
      response.setHeader("content-type", "text/html; charset=utf-8").end(`<script>${code}</script>`);
    });
    await once(site.listen(0, "127.0.0.1"), "listening");
    await vi.waitUntil(async () => (await fetch(`${server.url}/healthz`)).ok, PATIENT);
  });
  afterAll(async () => {
    await Promise.all([browser?.close(), server?.stop()]);
    site?.close();
  });

  test("two people on two gateways meet, talk through faults, and part", async ({ annotate }) => {
    const [ann, bob] = [await Tab.open("ann 14 0"), await Tab.open("bob 22 0")];
    const both = [ann, bob];
    expect(await ann.run(({ counts }) => counts.captures)).toBe(0);
    await each(both, (tab) => tab.join());
    await bob.run(({ client }) => client.me.move({ x: -1, y: 0 }));
    await bob.until(({ client }) => client.me.latest.x <= 19);
    const metMs = performance.now();
    await bob.run(({ client }) => client.me.move({ x: 0, y: 0 }));
    await each(both, (tab) => tab.receives());
    await annotate(`audio and video arrived ${Math.round(performance.now() - metMs)} ms after they met`);
    await each(both, (tab) => tab.until(({ voice }) => [...voice.peers.values()][0]!.speaking));
    await bob.act("go", { x: 19.5, y: 0 });
    await ann.until(({ voice }) => Math.abs([...voice.peers.values()][0]!.volume - 0.24) < 0.01);

    // One gateway crashes. Only one of the two reconnects, which shows that they were on different gateways.
    const before = await each(both, (tab) => tab.run(negotiations));
    process.kill(Number(server.logs().find(({ msg }) => msg === "gateway started")!.child), "SIGKILL");
    const reconnected = async (): Promise<unknown[]> =>
      (await each(both, (tab) => tab.run(({ sockets, client }) => sockets.length > 1 && client.status))).sort();
    await expect.poll(reconnected, PATIENT).toEqual(["connected", false]);
    await bob.run(({ voice }) => voice.setCamera(false));
    await ann.until(({ voice }) => [...voice.peers.values()][0]!.stream.getVideoTracks().length === 0);
    await bob.run(async ({ voice }) => {
      // The second fake camera gives depth images, which cannot be sent.
      await voice.setDevice("camera", (await voice.devices("camera"))[2]!.deviceId);
      await voice.setCamera(true);
    });
    await ann.until(({ voice }) => [...voice.peers.values()][0]!.camera);
    expect(await bob.run(({ voice }) => voice.stream.getVideoTracks()[0]!.label)).toBe("fake_device_2");
    await each(both, (tab) => tab.receives());
    expect(await each(both, (tab) => tab.run(negotiations))).toEqual(before);

    await bob.act("go", { x: 16, y: 0 });
    await bob.page.reload();
    await bob.join();
    await bob.receives();
    await ann.receives();

    await bob.act("go", { x: 28, y: 0 });
    await each(both, (tab) => tab.hasNoCall());
    await ann.act("go", { x: 29, y: 0 });
    await ann.receives();
    await ann.act("go", { x: 31, y: 0 });
    await each(both, (tab) => tab.hasNoCall());
    expect(await ann.run(({ voice }) => voice.group)).toBeNull();
  });

  test("an outsider who asks gets nothing, a refused microphone is shown, and a muted player sends nothing", async () => {
    const [cat, dan] = [await Tab.open("cat 51 0"), await Tab.open("dan 69 0", server.url, ["camera"])];
    const eve = await Tab.open("eve 49 0");
    await each([cat, dan], (tab) => tab.join());
    await dan.receives();
    expect(await dan.run(({ voice }) => voice.errors)).toMatchObject([{ source: "microphone", code: "denied" }]);

    const [id, dropped] = [await cat.run(({ client }) => client.me.id), await server.metric("signals_dropped_total")];
    await eve.run(async ({ voice, sockets }, id) => {
      await voice.join({ microphone: false });
      sockets[0]!.send(JSON.stringify({ voice: [id] }));
    }, id);
    await eve.until(({ voice }) => voice.group);
    await eve.run(({ sockets }, id) => sockets[0]!.send(JSON.stringify({ signal: [id, "eve  0 0 "] })), id);
    await expect.poll(() => server.metric("signals_dropped_total"), PATIENT).toBeGreaterThan(dropped);
    expect(await eve.run(({ voice, connections }) => [voice.peers.size, connections.length])).toEqual([0, 0]);
    expect(await cat.run(({ voice, connections }) => [voice.peers.size, connections.length])).toEqual([1, 1]);

    await cat.run(({ voice }) => voice.setMuted(true));
    await dan.until(({ voice }) => [...voice.peers.values()].every(({ microphone, camera }) => !microphone && camera));
    await cat.act("mute", { on: true });
    await cat.until(({ connections }) => connections[0]!.getSenders().every(({ track }) => track === null));
    await dan.until(({ voice }) => [...voice.peers.values()].every(({ hear, stream }) => !hear && !stream.active));
  });

  test.skipIf(!available.coturn)("a call goes through coturn, and outlasts its credentials", async () => {
    const turn = await startCoturn("the right secret");
    onTestFinished(turn.stop);
    let secret = "the right secret";
    const world = office({}, (request) => coturn({ urls: turn.url, secret, ttlSeconds: 4 })(request));
    const running = await serve(world, { port: 0, data: scratchFolder(), logLevel: "silent" });
    onTestFinished(running.close);
    const both = [await Tab.open("ann 0 0", running.url), await Tab.open("bob 1 0", running.url)];
    await each(both, (tab) => tab.join());
    await each(both, (tab) => tab.receives());
    const candidates = ({ connections }: TestPage): Promise<string[]> =>
      connections[0]!.getStats().then((stats) => {
        const all = [...stats.values()].filter(({ type }) => type.endsWith("-candidate"));
        return [...new Set(all.map(({ candidateType, address }) => `${candidateType} ${address}`))];
      });
    expect(await both[0]!.run(candidates)).toEqual(["relay 127.0.0.1"]);
    await each(both, (tab) => tab.until(({ counts, connections }) => counts.offers > 1 && connections.length === 1));
    await each(both, (tab) => tab.receives());

    secret = "a wrong secret";
    await each(both, (tab) => tab.page.reload().then(() => tab.join()));
    await expect
      .poll(async () => (await each(both, (tab) => tab.run(({ voice }) => voice.errors))).flat(), PATIENT)
      .toContainEqual(expect.objectContaining({ source: "peer", code: "failed" }));
    expect(await both[0]!.run(({ client }) => client.status)).toBe("connected");
  });
});
