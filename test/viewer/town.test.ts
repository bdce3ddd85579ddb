import { readFileSync } from "node:fs";
import { decode } from "fast-png";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Client } from "../../src/client/index.ts";
import { launchBrowser, openViewer } from "../support/browser.ts";
import { startServer } from "../support/cli.ts";
import { available } from "../support/services.ts";

declare global {
  interface Window {
    marchland: Client;
  }
}

const BORDER_X = 64;
const PATIENCE = { timeout: 30_000 };

describe.skipIf(!available.chromium)("the viewer, in the town", () => {
  let server: Awaited<ReturnType<typeof startServer>>;
  let browser: Browser;

  beforeAll(async () => {
    server = await startServer(["examples/town/world.ts"]);
    browser = await launchBrowser(available.chromium!);
  });

  afterAll(async () => {
    await browser?.close();
    await server?.stop();
  });

  const untilReady = (page: Page): Promise<void> => page.locator("#status").waitFor({ state: "hidden" });
  const whoAmI = (page: Page): Promise<{ id: string; x: number; y: number }> =>
    page.evaluate(() => ({ id: window.marchland.me.id, x: window.marchland.me.x, y: window.marchland.me.y }));

  /** The window is small because WebGL runs in software. */
  function join(name: string, options: BrowserContextOptions = {}): Promise<Page> {
    const url = `${server.url}?${new URLSearchParams({ name })}`;
    return openViewer(browser, url, { viewport: { width: 400, height: 300 }, ...options });
  }

  test("G3: one tab walks across a border, and another sees it move without a gap", async () => {
    const [walker, watcher] = [await join("Walker"), await join("Watcher")];
    const { id } = await whoAmI(walker);
    await watcher.waitForFunction((id) => window.marchland.entities.has(id), id);
    // Steps are measured against the server's ticks, which a slow machine does not distort.
    const seen = await watcher.evaluateHandle((id) => {
      const seen = { appeared: 0, gone: 0, track: [] as { tick: number; x: number }[] };
      window.marchland.each("*", (entity) => {
        if (entity.id !== id) return undefined;
        seen.appeared++;
        return () => seen.gone++;
      });
      window.marchland.onFrame((tick) => seen.track.push({ tick, x: window.marchland.entities.get(id)!.latest.x }));
      return seen;
    }, id);
    expect(await walker.textContent("#region")).toBe("region 1, 1");

    await walker.keyboard.down("d");
    await watcher.waitForFunction(([id, x]) => window.marchland.entities.get(id)!.x > x, [id, BORDER_X + 3] as const);
    await walker.keyboard.up("d");
    const { appeared, gone, track } = await seen.jsonValue();

    expect({ appeared, gone }).toEqual({ appeared: 1, gone: 0 });
    const steps = track
      .slice(1)
      .map(({ tick, x }, i) => ({ x, metres: x - track[i]!.x, ticks: tick - track[i]!.tick }));
    const crossing = steps.filter(({ x }) => Math.abs(x - BORDER_X) < 3);
    expect(crossing.length).toBeGreaterThan(2);
    for (const { metres, ticks } of crossing) {
      expect(metres).toBeGreaterThanOrEqual(0);
      expect(metres / Math.max(1, ticks)).toBeLessThan(1);
    }
    await expect.poll(() => walker.textContent("#region"), PATIENCE).toBe("region 2, 1");
  });

  test("a finger walks the player, who stops when it lifts", async () => {
    const page = await join("Thumb", { hasTouch: true, isMobile: true, viewport: { width: 320, height: 480 } });
    const start = await whoAmI(page);
    const moves = await page.evaluateHandle(() => {
      const { me } = window.marchland;
      const move = me.move.bind(me);
      const moves = { last: {} };
      me.move = (input) => {
        moves.last = input;
        move(input);
      };
      return moves;
    });
    const touch = await page.context().newCDPSession(page);
    await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 200, y: 350 }] });
    await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: 120, y: 350 }] });
    await page.waitForFunction((x) => window.marchland.me.x < x - 2, start.x);
    expect(await page.isVisible("#stick")).toBe(true);
    expect((await whoAmI(page)).y).toBeCloseTo(start.y, 1);

    await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await expect.poll(() => moves.jsonValue(), PATIENCE).toEqual({ last: { x: 0, y: 0 } });
    expect(await page.isVisible("#stick")).toBe(false);
  });

  test("a name that looks like markup stays text", async () => {
    const name = "<img src=x>";
    const [named, other] = [await join(name), await join("Reader")];
    for (const page of [named, other]) {
      await expect.poll(() => page.locator("#labels > div").allTextContents(), PATIENCE).toContain(name);
      expect(await page.locator("img").count()).toBe(0);
    }
  });

  test("a reload keeps the character, where it stood", async () => {
    const page = await join("Sleeper");
    const start = await whoAmI(page);
    await page.keyboard.down("ArrowLeft");
    await page.waitForFunction((x) => window.marchland.me.x < x - 3, start.x);
    await page.keyboard.up("ArrowLeft");
    await page.reload();
    await untilReady(page);
    const after = await whoAmI(page);
    expect(after.id).toBe(start.id);
    expect(after.x).toBeLessThan(start.x - 2);
  });

  test("the canvas shows the town's own pixels, and the page names the zone", async () => {
    const page = await join("Painter", { viewport: { width: 640, height: 480 } });
    await expect.poll(() => page.locator("#labels > .zone").allTextContents(), PATIENCE).toContain("market");
    const palette = new Set(colorsOf(readFileSync("examples/town/tiles.png")));
    const fromArt = colorsOf(await page.screenshot()).filter((color) => palette.has(color));
    // The rest are figures, labels, shadows, and the blends where two texels meet.
    expect(fromArt.length / (640 * 480)).toBeGreaterThan(0.25);
    expect(new Set(fromArt).size).toBeGreaterThan(50);
  });

  test("the page says why it is disconnected", async () => {
    const page = await join("Leaver");
    await page.evaluate(() => window.marchland.close());
    expect(await page.getByRole("status").textContent()).toContain("Disconnected: you left");
    expect(await page.getByRole("button", { name: "Reload" }).isVisible()).toBe(true);
  });
});

function colorsOf(png: Uint8Array): number[] {
  const { data, channels, width, height } = decode(png);
  return Array.from({ length: width * height }, (_, i) => {
    const at = i * channels;
    return (data[at]! << 16) | (data[at + 1]! << 8) | data[at + 2]!;
  });
}
