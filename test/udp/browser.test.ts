import { describe, onTestFinished, test } from "vitest";
import type { Client } from "../../src/client/index.ts";
import { launchBrowser, openViewer } from "../support/browser.ts";
import { startProxy, startRelay } from "../support/relays.ts";
import { available } from "../support/services.ts";
import { join, portOf, serveTally, until } from "../support/tally.ts";

declare global {
  interface Window {
    marchland: Client;
  }
}

describe.skipIf(!available.chromium)("the viewer", () => {
  test("plays behind a reverse proxy and a lossy forwarder, and by UDP alone while TCP is held up", async () => {
    const relay = await startRelay(0.1);
    const running = await serveTally({ udpAddress: relay.address });
    relay.target = portOf(running);
    const proxy = await startProxy(running.url, "/games/tally");
    const browser = await launchBrowser(available.chromium!);
    onTestFinished(() => browser.close());
    // With these, Chromium uses the loopback interface, and announces no name of its own by multicast.
    const page = await openViewer(browser, `${proxy.url}?transport=udp`, {
      viewport: { width: 400, height: 300 },
      permissions: ["camera", "microphone"],
    });
    const other = await join(running.url, {});
    const { id } = other.me;
    await page.waitForFunction((id) => window.marchland.transport === "udp" && window.marchland.entities.has(id), id);
    const inPage = other.entities.get(await page.evaluate(() => window.marchland.me.id))!;

    const release = proxy.hold();
    other.me.move({ x: 1, y: 0 });
    await page.keyboard.down("w");
    await page.waitForFunction((id) => window.marchland.entities.get(id)!.x > 102, id);
    await until(() => Math.hypot(inPage.x - 100, inPage.y - 100) > 1);
    release();
    await page.waitForFunction(() => window.marchland.me.latest.y !== 100);
  });
});
