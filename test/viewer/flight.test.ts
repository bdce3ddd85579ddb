import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { decode } from "fast-png";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { launchBrowser, openViewer, showOnly } from "../support/browser.ts";
import { startServer, type TestServer } from "../support/cli.ts";
import { available } from "../support/services.ts";

const PATIENCE = { timeout: 30_000 };
/** It is small because WebGL runs in software. */
const VIEWPORT = { width: 320, height: 240 };

/** Ahead is a wall that holds the ship. Behind is a door to another such room, 10 km away. */
const ROOMS = `<Level><Scene>
  <SpawnPoint position="0,0,0" lookat="1,0,0" />
  <SpaceBoundaries maxDistance="120" warnDistance="20" showDistance="80" />
  <SpaceBoundaries maxDistance="120" warnDistance="20" showDistance="80" position="-10000,0,0" />
  <PortalEndPoint id="1" position="-80,0,0" distance="20" />
  <PortalEndPoint id="2" position="-10000,0,0" distance="20" />
  <PortalLink name="&lt;b&gt;gate" fromID="1" toID="2" />
</Scene></Level>`;

const STORM = `<Level><Scene>
  <SpawnPoint position="0,0,0" lookat="1,0,0" />
  <SpaceBoundaries maxDistance="30" warnDistance="1" showDistance="30" reactionMode="1" healthDecrease="6" />
</Scene></Level>`;

type Rgb = readonly [red: number, green: number, blue: number];
const isNight = (pixel: Rgb): boolean => Math.max(...pixel) < 90;
const isStar = (pixel: Rgb): boolean => Math.min(...pixel) > 130;
const isWall = ([red, green, blue]: Rgb): boolean => blue > red + 80 && green > red + 50;
const isHit = ([red, green, blue]: Rgb): boolean => red > green + 40 && red > blue + 20;

/** The part of the picture's upper half, which is clear of the ship, that is of a kind. */
async function share(page: Page, is: (pixel: Rgb) => boolean): Promise<number> {
  const { data, channels, width, height } = decode(await page.screenshot());
  const pixels = Array.from({ length: (width * height) / 2 }, (_, i): Rgb => {
    const at = i * channels;
    return [data[at]!, data[at + 1]!, data[at + 2]!];
  });
  return pixels.filter(is).length / pixels.length;
}

describe.skipIf(!available.chromium)("the viewer, in flight", () => {
  let folder: string;
  let browser: Browser;
  let rooms: TestServer;
  let storm: TestServer;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "marchland-test-"));
    const serve = (name: string, level: string): Promise<TestServer> => {
      writeFileSync(join(folder, name), level);
      return startServer([join(folder, name)]);
    };
    [browser, rooms, storm] = await Promise.all([
      launchBrowser(available.chromium!),
      serve("rooms.oxw", ROOMS),
      serve("storm.oxw", STORM),
    ]);
  });

  afterAll(async () => {
    await Promise.all([browser?.close(), rooms?.stop(), storm?.stop()]);
    rmSync(folder, { recursive: true, force: true });
  });

  async function visit({ url }: TestServer): Promise<Page> {
    const page = await openViewer(browser, `${url}?name=Ada`, { viewport: VIEWPORT });
    onTestFinished(() => page.evaluate(() => window.marchland.close()));
    await showOnly(page, "canvas, #hit");
    return page;
  }

  test("among stars, the wall fades in and the warning turns urgent", async () => {
    const page = await visit(rooms);
    await expect.poll(() => share(page, isStar), PATIENCE).toBeGreaterThan(0.001);
    expect(await share(page, isNight)).toBeGreaterThan(0.9);
    expect(await share(page, isWall)).toBeLessThan(0.001);
    expect(await page.isVisible("#warning")).toBe(false);
    expect(await page.innerText("#help")).toMatch(/^W S thrust/);
    expect(await page.textContent("#labels > .me")).toBe("Ada");

    await page.keyboard.down("w");
    await expect.poll(() => page.textContent("#speed"), PATIENCE).toMatch(/^[1-9]\d+ m\/s$/);
    await expect
      .poll(() => page.textContent("#warning.urgent"), PATIENCE)
      .toMatch(/^Turn back: you will bounce off the wall \d+ m to the wall$/);
    await expect.poll(() => share(page, isWall), PATIENCE).toBeGreaterThan(0.02);
  });

  test("a pointer shows the door that is behind, and it leads 10 km away", async () => {
    const page = await visit(rooms);
    expect(await page.textContent("#beacons > .door.away")).toBe("<b>gate · 60 m");
    await page.keyboard.down("s");
    await expect.poll(() => page.textContent("#position"), PATIENCE).toMatch(/^at -10\d{3}, 0, 0$/);
    await expect.poll(() => page.textContent("#beacons > .door"), PATIENCE).toMatch(/· (9\.9|10\.0) km$/);
  });

  test.each([
    ["a", "heading", 1],
    ["ArrowUp", "pitch", 1],
    ["q", "roll", -1],
  ] as const)("the key %s changes the %s", async (key, angle, sign) => {
    const page = await visit(rooms);
    const first = await page.evaluateHandle((angle) => {
      const { marchland } = window;
      const turn = new Promise<number>((resolve) =>
        marchland.onFrame(() => marchland.me.latest[angle] && resolve(marchland.me.latest[angle])),
      );
      return { turn };
    }, angle);
    await page.keyboard.down(key);
    expect(Math.sign(await first.evaluate(({ turn }) => turn))).toBe(sign);
  });

  test("outside a damage boundary, health falls until the ship is destroyed and begins again", async () => {
    const page = await visit(storm);
    await expect.poll(() => page.textContent("#health"), PATIENCE).toBe("Health 100");
    expect(await share(page, isHit)).toBeLessThan(0.001);

    await page.mouse.move(160, 120);
    await page.mouse.down();
    await expect.poll(() => page.textContent("#health"), PATIENCE).toMatch(/^Health [1-9]\d?$/);
    await expect.poll(() => page.textContent("#headline"), PATIENCE).toBe("Taking damage: fly back");
    await expect.poll(() => share(page, isHit), PATIENCE).toBeGreaterThan(0.05);
    await expect.poll(() => page.isVisible("#destroyed"), PATIENCE).toBe(true);
    await page.mouse.up();
    await expect.poll(() => page.isVisible("#destroyed"), PATIENCE).toBe(false);
  });
});
