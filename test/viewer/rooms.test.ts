import { decode } from "fast-png";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { launchBrowser, openViewer, showOnly } from "../support/browser.ts";
import { startServer, type TestServer } from "../support/cli.ts";
import { available } from "../support/services.ts";

const PATIENCE = { timeout: 30_000 };
/** It is small because WebGL runs in software. A metre is 28 pixels across, and the player is in the middle. */
const VIEWPORT = { width: 400, height: 320 };

type Rgb = readonly [red: number, green: number, blue: number];

/** Names a colour by the channels that are bright in it: "r" is red, "rb" purple, and "rgb" pale. */
const hueOf = (pixel: Rgb): string => [..."rgb"].filter((_, channel) => pixel[channel]! > 100).join("");

/** The hue of the canvas at each point, in pixels right and down from the player. */
async function huesAt(page: Page, ...points: (readonly [number, number])[]): Promise<string[]> {
  const { data, channels, width, height } = decode(await page.screenshot());
  return points.map(([right, down]) => {
    const at = ((height / 2 + down) * width + width / 2 + right) * channels;
    return hueOf([data[at]!, data[at + 1]!, data[at + 2]!]);
  });
}

describe.skipIf(!available.chromium)("the viewer, in generated rooms", () => {
  let browser: Browser;
  let server: TestServer;

  beforeAll(async () => {
    [browser, server] = await Promise.all([
      launchBrowser(available.chromium!),
      startServer(["test/support/maze-world.ts"]),
    ]);
  });

  afterAll(async () => {
    await Promise.all([browser?.close(), server?.stop()]);
  });

  async function visit(name = "Ada"): Promise<Page> {
    const page = await openViewer(browser, `${server.url}?name=${name}`, { viewport: VIEWPORT });
    onTestFinished(() => page.evaluate(() => window.marchland.close()));
    await showOnly(page, "canvas");
    return page;
  }

  const reaches = (page: Page, cell: string): Promise<void> =>
    expect.poll(() => page.textContent("#cell"), PATIENCE).toBe(cell);

  test("the ground has its biomes' colours with north up, and a blocked exit has a wall", async () => {
    const page = await visit();
    await expect.poll(() => huesAt(page, [0, 50], [0, -145], [-175, 0]), PATIENCE).toEqual(["r", "b", "g"]);
    const [east, west] = await huesAt(page, [108, -12], [-108, -12]);
    expect(east).toBe("rgb");
    expect(west).not.toBe("rgb");
    expect(await page.locator("#labels > .npc").allTextContents()).toEqual(["tin × 3"]);
  });

  test("the room is described as text, beside a map of the biomes", async () => {
    const page = await visit();
    expect(await page.textContent("#description")).toBe("<b>hall</b>");
    expect(await page.locator("#exits > button").allTextContents()).toEqual(["se", "s", "sw", "w", "up"]);
    const northAndSouth = (): Promise<Rgb[]> =>
      page.locator("#biome-map").evaluate((map: HTMLCanvasElement) =>
        [0.1, 0.9].map((down): Rgb => {
          const [red, green, blue] = map.getContext("2d")!.getImageData(map.width / 2, map.height * down, 1, 1).data;
          return [red!, green!, blue!];
        }),
      );
    await expect.poll(async () => (await northAndSouth()).map(hueOf), PATIENCE).toEqual(["b", "g"]);
  });

  test("a player without a movement steps by keys and buttons, and the ground follows it upstairs", async () => {
    const page = await visit();
    await expect.poll(() => page.innerText("#help"), PATIENCE).toMatch(/to step.*to climb/);
    await page.keyboard.press("ArrowLeft");
    await reaches(page, "-1, 0");
    expect(await page.textContent("#biome")).toBe("moss");
    await page.keyboard.press("Numpad3");
    await reaches(page, "0, -1");
    await page.getByRole("button", { name: "n", exact: true }).click();
    await reaches(page, "0, 0");
    await page.keyboard.press("PageUp");
    await reaches(page, "0, 0, level 1");
    // Were the floor left on the level below, it would be drawn further down the screen.
    await expect.poll(() => huesAt(page, [30, -55], [0, -145], [0, 150]), PATIENCE).toEqual(["rb", "b", "g"]);
  });

  test("a player with a movement walks by the arrows, and a say of another shape gets no line", async () => {
    const page = await visit("Walker");
    await page.keyboard.press("Enter");
    expect([await page.isVisible("#speech"), await page.isVisible("#say")]).toEqual([false, false]);
    await page.keyboard.down("ArrowRight");
    await expect.poll(() => page.evaluate(() => window.marchland.me.x), PATIENCE).toBeGreaterThan(7);
    await page.keyboard.up("ArrowRight");
    await page.keyboard.press("Numpad2");
    await reaches(page, "0, -1");
  });

  test("Enter opens a line whose keys are not controls, and an event's text is a toast", async () => {
    const page = await visit();
    await page.keyboard.press("Enter");
    await page.keyboard.type("never mind");
    await page.keyboard.press("Escape");
    await page.locator("#say").click();
    await page.keyboard.type("<i>wase</i> and much more");
    await page.keyboard.press("Enter");
    await expect.poll(() => page.locator("#toasts > p").allTextContents(), PATIENCE).toEqual(["<i>wase</i> and"]);
    expect(await page.textContent("#cell")).toBe("0, 0");
    expect([await page.isVisible("#speech"), await page.isVisible("#bag")]).toEqual([false, false]);
  });

  test("E takes and G drops, and the bag is listed", async () => {
    const page = await visit();
    await page.keyboard.press("e");
    await page.keyboard.press("e");
    await expect.poll(() => page.textContent("#contents"), PATIENCE).toBe("tin × 2");
    await page.keyboard.press("g");
    await page.locator("#bag").waitFor({ state: "hidden" });
  });
});
