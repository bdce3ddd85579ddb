import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { decode } from "fast-png";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { launchBrowser, openViewer, showOnly } from "../support/browser.ts";
import { startServer, type TestServer } from "../support/cli.ts";
import { available } from "../support/services.ts";

const PATIENCE = { timeout: 30_000 };
/** It is small because WebGL runs in software. */
const VIEWPORT = { width: 240, height: 180 };
/** In grid units: 1,999,872 m. */
const FAR = 7812;

/** The player lands on a shore, facing a lake and a hill. */
function heightAt(x: number, y: number): number {
  const bump = (atX: number, atY: number, width: number): number =>
    Math.exp(-((x - atX) ** 2 + (y - atY) ** 2) / width ** 2);
  return 24 + Math.sin(x / 3) * Math.cos(y / 4) * 0.4 - 14 * bump(228, 160, 24) + 30 * bump(200, 250, 30);
}

function r32(size: number, height: (x: number, y: number) => number): Float32Array {
  return new Float32Array(size * size).map((_, i) => height(i % size, Math.floor(i / size)));
}

const region = (name: string, column: number, row: number, size: number): string => `
[${name}]
RegionUUID = 00000000-0000-0000-0000-${String(column + 1).padStart(12, "0")}
Location = ${column},${row}
SizeX = ${size}
SizeY = ${size}
Terrain = ${name}.r32
DefaultLanding = <228,128,0>
`;

/** The spire's first tile is 1,052 m east of the landing, so none of it is sent until the player comes nearer. */
const regionsAt = (at: number): string =>
  region("Shore", at, at, 256) + region("Downs", at + 1, at, 512) + region("Spire", at + 5, at, 256);

type Rgb = readonly [red: number, green: number, blue: number];
const isGrass = ([red, green, blue]: Rgb): boolean => green > red + 15 && green > blue + 30;
const isWater = ([red, green, blue]: Rgb): boolean => blue > red + 50 && green > red + 30;
const isSky = ([red, green, blue]: Rgb): boolean => blue > 215 && blue > green && green > red;
const share = (pixels: readonly Rgb[], is: (pixel: Rgb) => boolean): number => pixels.filter(is).length / pixels.length;

/** The rows between two fractions of the canvas's height, without the text that lies over it. */
async function pixelsOf(page: Page, top = 0, bottom = 1): Promise<Rgb[]> {
  const { data, channels, width, height } = decode(await page.screenshot());
  const all = Array.from({ length: width * height }, (_, i): Rgb => {
    const at = i * channels;
    return [data[at]!, data[at + 1]!, data[at + 2]!];
  });
  return all.slice(Math.round(top * height) * width, Math.round(bottom * height) * width);
}

describe.skipIf(!available.chromium)("the viewer, on terrain", () => {
  let folder: string;
  let browser: Browser;
  let servers: TestServer[] = [];

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "marchland-test-"));
    writeFileSync(join(folder, "Shore.r32"), r32(256, heightAt));
    writeFileSync(
      join(folder, "Downs.r32"),
      r32(512, () => 24),
    );
    writeFileSync(
      join(folder, "Spire.r32"),
      r32(256, () => 400),
    );
    const serve = (at: number): Promise<TestServer> => {
      writeFileSync(join(folder, `${at}.ini`), regionsAt(at));
      return startServer([join(folder, `${at}.ini`)]);
    };
    [browser, ...servers] = await Promise.all([launchBrowser(available.chromium!), serve(0), serve(FAR)]);
  });

  afterAll(async () => {
    await Promise.all([browser?.close(), ...servers.map((server) => server.stop())]);
    rmSync(folder, { recursive: true, force: true });
  });

  /** With reduced motion, the water stands still. */
  async function visit({ url }: TestServer): Promise<Page> {
    const page = await openViewer(browser, url, { viewport: VIEWPORT, reducedMotion: "reduce" });
    await showOnly(page, "canvas");
    return page;
  }

  test("land, water and sky are drawn, and look the same at x = 2,000,000 as at the origin", async () => {
    const [near, far] = await Promise.all([visit(servers[0]!), visit(servers[1]!)]);
    expect(await far.evaluate(() => window.marchland.me.x)).toBe(2_000_100);
    await expect.poll(async () => share(await pixelsOf(far, 0.7, 1), isGrass), PATIENCE).toBeGreaterThan(0.9);
    await expect.poll(async () => share(await pixelsOf(far, 0.45, 0.55), isWater), PATIENCE).toBeGreaterThan(0.4);
    expect(share(await pixelsOf(far, 0, 0.1), isSky)).toBeGreaterThan(0.9);

    const differing = async (): Promise<number> => {
      const [here, there] = await Promise.all([pixelsOf(near), pixelsOf(far)]);
      // Each player has clothes of its own, and stands in the middle.
      const beside = (i: number): boolean => Math.abs((i % VIEWPORT.width) - VIEWPORT.width / 2) > 12;
      return here.filter((pixel, i) => beside(i) && pixel.some((value, c) => Math.abs(value - there[i]![c]!) > 1))
        .length;
    };
    await expect.poll(differing, PATIENCE).toBeLessThan(10);
  });

  test("ground that was out of reach streams in on a drive across a border", async () => {
    const page = await visit(servers[1]!);
    const spireAt = (): Promise<number | null> =>
      page.evaluate((metres) => window.marchland.heightAt(metres + 5 * 256 + 8, metres + 128), FAR * 256);
    await expect.poll(() => page.textContent("#region"), PATIENCE).toBe("Shore · 256 × 256 m");
    expect(await page.textContent("#position")).toMatch(/^at 228, 128 · height 2\d m$/);

    // A quarter of a turn to the right, which is east.
    for (let drags = 0; drags < 2; drags++) {
      await page.mouse.move(50, 20);
      await page.mouse.down({ button: "right" });
      await page.mouse.move(181, 20);
      await page.mouse.up({ button: "right" });
    }
    await page.keyboard.press("e");
    await expect.poll(() => page.textContent("#verb"), PATIENCE).toBe("Get off");
    expect(await spireAt()).toBeNull();
    const sky = await pixelsOf(page, 0.05, 0.3);
    expect(share(sky, isSky)).toBe(1);

    await page.keyboard.down("w");
    await expect.poll(() => page.textContent("#region"), PATIENCE).toBe("Downs · 512 × 512 m");
    await expect.poll(spireAt, PATIENCE).toBe(400);
    // It looms out of the haze as something less blue than the sky that was there.
    const looming = async (): Promise<number> =>
      (await pixelsOf(page, 0.05, 0.3)).filter(([, , blue], i) => blue < sky[i]![2] - 2).length / sky.length;
    await expect.poll(looming, PATIENCE).toBeGreaterThan(0.05);
  });
});
