import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, createServer as createRelay, connect as dial, type Socket } from "node:net";
import { resolve } from "node:path";
import type { Browser, Page } from "playwright-core";
import { build } from "vite";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { Client, connect } from "../../src/client/index.ts";
import { launchBrowser } from "../support/browser.ts";
import { available } from "../support/services.ts";
import { join, portOf, serveTally, until } from "../support/tally.ts";

declare const library: { connect: typeof connect };
declare let client: Client;

/** A name that is not localhost, so its pages have no secure context. The browser is told that it is 127.0.0.1. */
const INSECURE_HOST = "game.test";

/** Another address of the same world. It can be taken down. */
async function relayTo(world: { url: string }) {
  const sockets: Socket[] = [];
  const relay = { url: "", down: false, cut: () => sockets.splice(0).map((socket) => socket.destroy()) };
  const server = createRelay((near) => {
    if (relay.down) return void near.destroy();
    const far = dial(portOf(world), "127.0.0.1");
    sockets.push(...[near, far].map((end) => end.on("error", () => {})));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void [relay.cut(), server.close()]);
  relay.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  return relay;
}

/** Connects, and gives the id of the page's character. */
function play(page: Page, ...urls: string[]): Promise<string> {
  return page.evaluate(async (urls) => {
    Object.assign(window, { client: await library.connect(urls) });
    return client.me.id;
  }, urls);
}

describe.skipIf(!available.chromium)("a page", () => {
  let browser: Browser;
  let script = "";
  const site = createServer((_, response) =>
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(`<script>${script}</script>`),
  );
  beforeAll(async () => {
    const built = await build({
      configFile: false,
      logLevel: "silent",
      resolve: { alias: { "#socket": resolve("src/client/connection/socket-browser.ts") } },
      build: { write: false, lib: { entry: "src/client/index.ts", formats: ["iife"], name: "library" } },
    });
    script = [built].flat().flatMap((bundle) => ("output" in bundle ? bundle.output[0].code : []))[0]!;
    await once(site.listen(0, "127.0.0.1"), "listening");
    const args = [`--host-resolver-rules=MAP ${INSECURE_HOST} 127.0.0.1`, "--no-proxy-server"];
    browser = await launchBrowser(available.chromium!, { webGl: false, args });
  });
  afterAll(async () => {
    await browser.close();
    site.close().closeAllConnections();
  });

  /** Gives the function that opens a tab of one browser profile. */
  async function profile(host = "127.0.0.1") {
    const context = await browser.newContext();
    onTestFinished(() => context.close());
    return async () => {
      const page = await context.newPage();
      await page.goto(`http://${host}:${(site.address() as AddressInfo).port}/`);
      expect(await page.evaluate(() => isSecureContext)).toBe(host !== INSECURE_HOST);
      return page;
    };
  }

  describe.each(["127.0.0.1", INSECURE_HOST])("from %s", (host) => {
    test("keeps its guest after the tab has closed, and other tabs that are open are other guests", async () => {
      const [{ url }, openTab] = [await serveTally(), await profile(host)];
      const [first, second] = [await openTab(), await openTab()];
      const ids = [await play(first, url), await play(second, url)];
      const [copy] = await Promise.all([first.waitForEvent("popup"), first.evaluate(() => void open(location.href))]);
      await copy.waitForFunction(() => "library" in window && sessionStorage.length > 0);
      ids.push(await play(copy, url));
      expect([new Set(ids).size, await first.evaluate(() => client.status)]).toEqual([3, "connected"]);

      await first.close();
      await second.reload();
      expect(await play(second, url)).toBe(ids[1]);
      await Promise.all([second.close(), copy.close()]);
      const tabs = [await openTab(), await openTab()];
      const again = await Promise.all(tabs.map((tab) => play(tab, url)));
      expect(again.sort()).toEqual(ids.slice(0, 2).sort());
    });

    test("keeps its guest after the tab has crashed", async () => {
      const [{ url }, openTab] = [await serveTally(), await profile(host)];
      const tab = await openTab();
      const id = await play(tab, url);
      // The browser has the keys once another tab can read them.
      const next = await openTab();
      await next.waitForFunction(() => localStorage.length > 0);
      const session = await tab.context().newCDPSession(tab);
      session.send("Page.crash").catch(() => {});
      await tab.waitForEvent("crash");
      expect(await play(await openTab(), url)).toBe(id);
    });
  });

  test("finds its guest as the list of gateways changes, and shows the key to no other world", async () => {
    const [world, other, openTab] = [await serveTally(), await serveTally(), await profile()];
    const [a, b, c] = [world.url, (await relayTo(world)).url, (await relayTo(world)).url];
    const visit = async (...urls: string[]) => {
      const tab = await openTab();
      const hellos: { guest?: string }[] = [];
      tab.on("websocket", (socket) => socket.once("framesent", ({ payload }) => hellos.push(JSON.parse(`${payload}`))));
      const id = await play(tab, ...urls);
      await until(() => hellos.length > 0);
      await tab.close();
      return { id, shown: hellos[0]!.guest !== undefined };
    };
    const { id } = await visit(a);
    for (const urls of [[b, a], [c, b], [c]]) expect(await visit(...urls)).toEqual({ id, shown: true });
    expect((await visit(other.url)).shown).toBe(false);
  });

  test("takes over a key that is only in sessionStorage", async () => {
    const [{ url }, openTab] = [await serveTally(), await profile()];
    const key = "0123456789abcdefghijklmnopqrstuv";
    const { me } = await join(url, { storage: { getItem: () => key, setItem() {} } });
    const old = await openTab();
    await old.evaluate(([item, key]) => sessionStorage.setItem(item!, key!), [`marchland guest ${new URL(url)}`, key]);
    expect(await play(old, url)).toBe(me.id);
    await old.close();
    expect(await play(await openTab(), url)).toBe(me.id);
  });

  test.each(["closed", "left"])("logs out at once when it is %s", async (how) => {
    const [{ url }, openTab] = [await serveTally(), await profile()];
    const [tab, watcher] = [await openTab(), await join(url, {})];
    const id = await play(tab, url);
    await until(() => watcher.entities.has(id));
    await (how === "closed" ? tab.close() : tab.goto("about:blank"));
    await expect.poll(() => watcher.entities.has(id), { timeout: 5000 }).toBe(false);
  });

  test("resumes in time while it is hidden", async () => {
    const [relay, openTab] = [await relayTo(await serveTally()), await profile()];
    const tab = await openTab();
    // Chrome's rules for a tab that has been hidden for five minutes. A headless tab is never hidden.
    await tab.evaluate(() => {
      const [timeout, interval] = [setTimeout, setInterval];
      let depth = 0;
      const throttled = (run: () => void, ms: number) => {
        const own = depth + 1;
        const nested = () => {
          depth = own;
          run();
          depth = 0;
        };
        return timeout(nested, Math.max(ms, own > 1 ? 60_000 : 1000));
      };
      Object.assign(window, { setTimeout: throttled, setInterval: (run: () => void) => interval(run, 60_000) });
      Object.defineProperty(document, "hidden", { value: true });
    });
    await play(tab, relay.url);
    const status = () => tab.evaluate(() => client.status);
    const failed = new Promise((resolve) => tab.once("websocket", (socket) => socket.once("close", resolve)));
    relay.down = true;
    relay.cut();
    await failed;
    expect(await status()).toBe("reconnecting");
    relay.down = false;
    await expect.poll(status, { timeout: 10_000 }).toBe("connected");
  });
});
