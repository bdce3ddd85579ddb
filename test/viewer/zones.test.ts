import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { decode } from "fast-png";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { launchBrowser, openViewer } from "../support/browser.ts";
import { startServer, type TestServer } from "../support/cli.ts";
import { available } from "../support/services.ts";

const PATIENCE = { timeout: 30_000 };
const VIEWPORT = { width: 480, height: 360 };

/** Millimetres, and north is -z. */
const strip = (name: string, fromY: number, toY: number, inside: string): string => {
  const corners = [-1, 1, 1, -1].map((x, i) => `<Point x="${x * 50_000}" y="0" z="${(i < 2 ? fromY : toY) * -1000}"/>`);
  return `<Boundary Name="${name}"><PointCollection>${corners.join("")}</PointCollection>${inside}</Boundary>`;
};
const pairs = (values: Record<string, string>): string => {
  const each = Object.entries(values).map(
    ([name, value]) => `<NameValuePair Name="${name}" Value="${value}" Type="string"/>`,
  );
  return `<NameValuePairs>${each.join("")}</NameValuePairs>`;
};
const sound = (file: string, gain: number): string => `<Sound Filename="${file}" Gain="${gain}" Loop="True"/>`;
const world = (...zones: string[]): string =>
  `<WorldObjectCollection Version="2">
    <Waypoint Name="spawn"><Position x="0" y="30000" z="0"/></Waypoint>${zones.join("")}
  </WorldObjectCollection>`;

function silence(seconds: number): Buffer {
  const header = Buffer.from(
    "RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data....",
    "latin1",
  );
  header.writeUInt32LE(36 + seconds * 8000, 4);
  header.writeUInt32LE(seconds * 8000, 40);
  return Buffer.concat([header, Buffer.alloc(seconds * 8000, 128)]);
}

/** A Tiled map with one door, which lies under its entry. */
const room = (exitUrl: string): string =>
  JSON.stringify({
    type: "map",
    orientation: "orthogonal",
    width: 8,
    height: 8,
    tilewidth: 32,
    tileheight: 32,
    tilesets: [],
    layers: [
      {
        type: "objectgroup",
        name: "things",
        objects: [
          { id: 1, name: "start", point: true, x: 128, y: 128 },
          {
            id: 2,
            name: "hatch",
            type: "door",
            x: 96,
            y: 96,
            width: 64,
            height: 64,
            properties: [
              { name: "exitUrl", type: "string", value: exitUrl },
              { name: "onRequest", type: "bool", value: true },
            ],
          },
        ],
      },
    ],
  });

const FILES: Record<string, string | Buffer> = {
  "fog.mwc": world(strip("mist", 2, 500, '<Fog Near="2000" Far="5000"><Color R="1" G="0" B="1"/></Fog>')),
  "dusk.mwc": world(
    strip("pond", 2, 50, '<Water Height="1000"/>'),
    strip("dusk", -500, -2, '<AmbientLight><Color R="0.6" G="0" B="0"/></AmbientLight>'),
  ),
  "sounds.mwc": world(
    strip("near", -2, 2, sound("hum.wav", 0.5) + sound("missing.wav", 1)),
    strip("far", 1, 500, sound("hum.wav", 0.5)),
  ),
  "notices.mwc": world(
    strip(
      "gate",
      1,
      3,
      pairs({
        onEnter: "enterMessage",
        onLeave: "leaveMessage",
        messageRegionProperties: "ALL",
        message: "&lt;img src=x&gt;",
      }),
    ),
    strip(
      "porch",
      3.5,
      4.5,
      pairs({ onEnter: "enterMessage", onLeave: "leaveMessage", enterMessage: "Hello", leaveMessage: "Goodbye" }),
    ),
  ),
  "hum.wav": silence(2),
  "attic.tmj": room("cellar.tmj"),
  "cellar.tmj": room("attic.tmj"),
};

describe.skipIf(!available.chromium)("the viewer, among zones", () => {
  let folder: string;
  let browser: Browser;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "marchland-test-"));
    for (const [name, contents] of Object.entries(FILES)) writeFileSync(join(folder, name), contents);
    browser = await launchBrowser(available.chromium!);
  });

  afterAll(async () => {
    await browser?.close();
    rmSync(folder, { recursive: true, force: true });
  });

  async function visit(map: string): Promise<Page> {
    const server: TestServer = await startServer([join(folder, map)]);
    onTestFinished(async () => void (await server.stop()));
    return openViewer(browser, server.url, { viewport: VIEWPORT, missing: "missing.wav" });
  }

  async function walkTo(page: Page, y: number): Promise<void> {
    const north = y > (await page.evaluate(() => window.marchland.me.y));
    await page.keyboard.down(north ? "w" : "s");
    await page.waitForFunction(([y, north]) => window.marchland.me.y > y === north, [y, north] as const);
    await page.keyboard.up(north ? "w" : "s");
  }

  /** The colour at an offset from the player, in rough words. */
  async function colorAt(page: Page, right: number, down: number): Promise<string> {
    const clip = { x: VIEWPORT.width / 2 + right, y: VIEWPORT.height / 2 + down, width: 1, height: 1 };
    const [red = 0, green = 0, blue = 0] = decode(await page.screenshot({ clip })).data;
    if (red > 240 && green < 15 && blue > 240) return "magenta";
    return ["red", "green", "blue"][[red, green, blue].indexOf(Math.max(red, green, blue))]!;
  }

  test("fog hides what is far from the player, spares what is near, and lifts", async () => {
    const page = await visit("fog.mwc");
    await expect.poll(() => colorAt(page, 200, 20), PATIENCE).toBe("green");
    await walkTo(page, 4);
    await expect.poll(() => colorAt(page, 200, 20), PATIENCE).toBe("magenta");
    expect(await colorAt(page, 35, 0)).toBe("green");
    await walkTo(page, 0);
    await expect.poll(() => colorAt(page, 200, 20), PATIENCE).toBe("green");
  });

  test("a pond to the north lies up the screen, and a zone's light tints the ground", async () => {
    const page = await visit("dusk.mwc");
    await expect.poll(() => colorAt(page, 100, -100), PATIENCE).toBe("blue");
    expect(await colorAt(page, 100, 100)).toBe("green");
    await walkTo(page, -4);
    await expect.poll(() => colorAt(page, 100, 100), PATIENCE).toBe("red");
  });

  test("a sound starts with the first gesture, goes on into a zone that shares it, and stops outside", async () => {
    const page = await visit("sounds.mwc");
    const hum = await page.waitForSelector('audio[src$="hum.wav"]', { state: "attached" });
    const state = (): Promise<object> =>
      hum.evaluate(({ paused, volume, loop, played }: HTMLAudioElement) => ({
        paused,
        volume,
        loop,
        heard: played.length > 0,
      }));
    expect(await state()).toMatchObject({ paused: true, heard: false });
    await page.keyboard.press("x");
    await expect.poll(state, PATIENCE).toEqual({ paused: false, volume: 0.5, loop: true, heard: true });
    await walkTo(page, 4);
    await expect.poll(() => page.locator("audio").count(), PATIENCE).toBe(1);
    expect(await state()).toMatchObject({ paused: false });
    await walkTo(page, -4);
    await expect.poll(state, PATIENCE).toMatchObject({ paused: true });
  });

  test("notices show as text, and go", async () => {
    const page = await visit("notices.mwc");
    const shown = await page.evaluateHandle(() => {
      const shown: string[] = [];
      new MutationObserver((changes) => {
        for (const { addedNodes } of changes) addedNodes.forEach((node) => void shown.push(node.textContent!));
      }).observe(document.getElementById("toasts")!, { childList: true });
      return shown;
    });
    await walkTo(page, 5);
    await expect.poll(() => shown.jsonValue(), PATIENCE).toEqual(["<img src=x>", "You left gate", "Hello", "Goodbye"]);
    await expect.poll(() => page.locator("#toasts > *").count(), PATIENCE).toBe(0);
  });

  test("the key E opens a door that waits to be asked, and so does the button", async () => {
    const page = await visit("attic.tmj");
    await expect.poll(() => page.textContent("#space"), PATIENCE).toBe("attic");
    await page.keyboard.press("e");
    await expect.poll(() => page.textContent("#space"), PATIENCE).toBe("cellar");
    await page.getByRole("button", { name: "Use" }).click();
    await expect.poll(() => page.textContent("#space"), PATIENCE).toBe("attic");
  });
});
